//! The exact refresh rate of a monitor's signal.

/// `name` is like `\\.\DISPLAY1`.
#[expect(unsafe_code, reason = "Win32 is a C API")]
pub fn signal_of(name: &str) -> Option<[u32; 2]> {
    use windows_sys::Win32::Devices::Display::*;
    const MOST_PATHS: usize = 32;
    let mut paths = [DISPLAYCONFIG_PATH_INFO::default(); MOST_PATHS];
    let mut modes = [DISPLAYCONFIG_MODE_INFO::default(); 3 * MOST_PATHS];
    let (mut count, mut mode_count) = (paths.len() as u32, modes.len() as u32);
    // SAFETY: each count is the length of its array.
    let status = unsafe {
        QueryDisplayConfig(
            QDC_ONLY_ACTIVE_PATHS,
            &mut count,
            paths.as_mut_ptr(),
            &mut mode_count,
            modes.as_mut_ptr(),
            std::ptr::null_mut(),
        )
    };
    let is_named = |path: &&DISPLAYCONFIG_PATH_INFO| {
        let header = DISPLAYCONFIG_DEVICE_INFO_HEADER {
            r#type: DISPLAYCONFIG_DEVICE_INFO_GET_SOURCE_NAME,
            size: size_of::<DISPLAYCONFIG_SOURCE_DEVICE_NAME>() as u32,
            adapterId: path.sourceInfo.adapterId,
            id: path.sourceInfo.id,
        };
        let mut source = DISPLAYCONFIG_SOURCE_DEVICE_NAME { header, ..Default::default() };
        // SAFETY: the header comes first in the structure, and says its type and size.
        let status = unsafe { DisplayConfigGetDeviceInfo((&raw mut source).cast()) };
        status == 0 && source.viewGdiDeviceName.into_iter().take_while(|&unit| unit != 0).eq(name.encode_utf16())
    };
    let rate = paths.iter().take(if status == 0 { count as usize } else { 0 }).find(is_named)?.targetInfo.refreshRate;
    Some([rate.Numerator, rate.Denominator])
}
