//! A monitor's exact refresh rate.

use winit::monitor::MonitorHandle;
use winit::window::Window;

/// Remembers the last answer, because on Windows each takes a millisecond.
#[derive(Default)]
pub struct RefreshRate(Option<((Option<String>, u32), f64)>);

impl RefreshRate {
    pub fn beneath(&mut self, window: &Window) -> Option<f64> {
        #[cfg(target_os = "linux")]
        if let Some((server, id)) = super::xserver::of(window) {
            return super::xserver::refresh_beneath(server, id);
        }
        self.of(&window.current_monitor()?)
    }

    pub fn of(&mut self, monitor: &MonitorHandle) -> Option<f64> {
        let reported = (monitor.name(), monitor.refresh_rate_millihertz()?);
        self.0.take_if(|(earlier, _)| *earlier != reported);
        let (_, hz) = self.0.get_or_insert_with(|| {
            let hz = f64::from(reported.1) / 1000.0;
            #[cfg(windows)]
            let hz = unrounded(hz, reported.0.as_deref().and_then(signal_of));
            (reported, hz)
        });
        Some(*hz)
    }
}

/// Windows tells winit whole hertz, rounded down. `signal` is the rate as a fraction, if that is known.
#[cfg(any(windows, test))]
fn unrounded(whole_hz: f64, signal: Option<[u32; 2]>) -> f64 {
    let is_televisions = [24.0, 30.0, 48.0, 60.0, 120.0, 144.0, 240.0].contains(&(whole_hz + 1.0));
    let exact = signal.map(|[frames, seconds]| f64::from(frames) / f64::from(seconds));
    exact.filter(|hz| (hz - whole_hz).abs() < 1.0).unwrap_or(if is_televisions {
        (whole_hz + 1.0) / 1.001
    } else {
        whole_hz
    })
}

/// `name` is like `\\.\DISPLAY1`.
#[cfg(windows)]
#[expect(unsafe_code, reason = "Win32 is a C API")]
fn signal_of(name: &str) -> Option<[u32; 2]> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_whole_hertz_become_the_signals_rate() {
        for (whole, signal, expected) in [
            (59.0, Some([60_000, 1001]), 59.940),
            (59.0, Some([59_951, 1000]), 59.951),
            (165.0, Some([164_835, 1000]), 164.835),
            (59.0, None, 59.940),
            (119.0, Some([0, 0]), 119.880),
            (75.0, Some([1, 1]), 75.0),
        ] {
            assert!((unrounded(whole, signal) - expected).abs() < 1e-3, "{whole} {signal:?}");
        }
    }
}
