//! Listing the monitors with their real pixels, without opening a window.

use super::monitor::Monitor;
use crate::error::Result;

/// Each with its name. A process can call this only once, and only on its main thread.
pub fn all() -> Result<Vec<(String, Monitor)>> {
    #[cfg(target_os = "linux")]
    if crate::system::display::is_wayland()? {
        return super::wayland::monitors::all();
    }
    #[cfg(not(any(target_os = "linux", windows)))]
    return super::macos::screens::all();
    #[cfg(any(target_os = "linux", windows))]
    super::portable::monitors::ask(|events| {
        let describe = |monitor: winit::monitor::MonitorHandle| {
            let is_primary = events.primary_monitor().as_ref() == Some(&monitor);
            let unscaled = Monitor::unscaled(monitor.position().into(), monitor.size().into());
            (monitor.name().unwrap_or_default(), Monitor { is_primary, ..unscaled })
        };
        events.available_monitors().map(describe).collect()
    })
}
