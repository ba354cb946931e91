//! A monitor's exact refresh rate.

use winit::monitor::MonitorHandle;
use winit::window::Window;

/// Remembers the last answer, because on Windows each takes a millisecond.
#[derive(Default)]
pub struct RefreshRate(Option<((Option<String>, u32), f64)>);

impl RefreshRate {
    pub fn beneath(&mut self, window: &Window) -> Option<f64> {
        #[cfg(target_os = "linux")]
        if let Some((server, id)) = crate::platform::x11::server::of(window) {
            return crate::platform::x11::monitors::beneath(server, id)?.refresh_hz;
        }
        self.of(&window.current_monitor()?)
    }

    pub fn of(&mut self, monitor: &MonitorHandle) -> Option<f64> {
        let reported = (monitor.name(), monitor.refresh_rate_millihertz()?);
        self.0.take_if(|(earlier, _)| *earlier != reported);
        let (_, hz) = self.0.get_or_insert_with(|| {
            let hz = f64::from(reported.1) / 1000.0;
            #[cfg(windows)]
            let hz = unrounded(hz, reported.0.as_deref().and_then(crate::platform::windows::refresh::signal_of));
            (reported, hz)
        });
        Some(*hz)
    }
}

/// Windows tells winit whole hertz, rounded down. `signal` is the rate as a fraction, if that is known.
#[cfg(any(windows, test))]
fn unrounded(whole_hz: f64, signal: Option<[u32; 2]>) -> f64 {
    let is_ntsc_rate = [24.0, 30.0, 48.0, 60.0, 120.0, 144.0, 240.0].contains(&(whole_hz + 1.0));
    let exact = signal.map(|[frames, seconds]| f64::from(frames) / f64::from(seconds));
    exact.filter(|hz| (hz - whole_hz).abs() < 1.0).unwrap_or(if is_ntsc_rate {
        (whole_hz + 1.0) / 1.001
    } else {
        whole_hz
    })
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
