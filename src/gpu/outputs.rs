//! Which GPUs have a monitor plugged in. The graphics APIs do not say.

/// A GPU's vendor and device numbers on the PCI bus.
pub type PciId = [u32; 2];

/// Empty where that is not known.
#[cfg(not(windows))]
pub fn with_a_monitor() -> Vec<PciId> {
    in_sysfs("/sys/class/drm".as_ref())
}

/// Linux has a folder for each card, like `card1`, and for each of its sockets, like `card1-DP-2`.
#[cfg(not(windows))]
fn in_sysfs(drm: &std::path::Path) -> Vec<PciId> {
    let read = |folder: &str, file: &str| std::fs::read_to_string(drm.join(folder).join(file)).ok();
    let card_of = |socket: &str| {
        let (card, _) = socket.split_once('-').filter(|_| read(socket, "enabled").as_deref() == Some("enabled\n"))?;
        let number = |file: &str| u32::from_str_radix(read(card, file)?.trim().strip_prefix("0x")?, 16).ok();
        Some([number("device/vendor")?, number("device/device")?])
    };
    crate::system::files::list(drm).filter_map(|socket| card_of(socket.file_name()?.to_str()?)).collect()
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "Win32 is a C API")]
pub fn with_a_monitor() -> Vec<PciId> {
    use windows_sys::Win32::Graphics::Gdi::{DISPLAY_DEVICE_ATTACHED_TO_DESKTOP, DISPLAY_DEVICEW, EnumDisplayDevicesW};
    let numbered = |number: u32| {
        let mut display = DISPLAY_DEVICEW { cb: size_of::<DISPLAY_DEVICEW>() as u32, ..Default::default() };
        // SAFETY: the structure is a local, and says its own size.
        (unsafe { EnumDisplayDevicesW(std::ptr::null(), number, &mut display, 0) } != 0).then_some(display)
    };
    let attached =
        (0..).map_while(numbered).filter(|display| display.StateFlags & DISPLAY_DEVICE_ATTACHED_TO_DESKTOP != 0);
    attached.filter_map(|display| in_device_id(&String::from_utf16_lossy(&display.DeviceID))).collect()
}

#[cfg(any(windows, test))]
fn in_device_id(id: &str) -> Option<PciId> {
    let number = |key: &str| u32::from_str_radix(id.split_once(key)?.1.get(..4)?, 16).ok();
    Some([number("VEN_")?, number("DEV_")?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(not(windows))]
    #[test]
    fn linux_names_the_card_whose_socket_is_in_use() {
        let drm = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("card0/device/vendor", "0x8086\n"),
            ("card0/device/device", "0xa780\n"),
            ("card0-HDMI-A-1/enabled", "disabled\n"),
            ("card1/device/vendor", "0x1002\n"),
            ("card1/device/device", "0x744c\n"),
            ("card1-DP-2/enabled", "enabled\n"),
            ("version", "drm 1.1.0\n"),
        ] {
            std::fs::create_dir_all(drm.path().join(file).parent().unwrap()).unwrap();
            std::fs::write(drm.path().join(file), text).unwrap();
        }
        assert_eq!(in_sysfs(drm.path()), [[0x1002, 0x744c]]);
    }

    #[test]
    fn windows_names_it_in_a_device_id() {
        assert_eq!(in_device_id(r"PCI\VEN_10DE&DEV_2684&SUBSYS_165B10DE&REV_A1"), Some([0x10de, 0x2684]));
        assert_eq!(in_device_id(r"ROOT\BasicDisplay"), None);
    }
}
