//! Listing the monitors, and choosing one.

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::WindowId;

use crate::error::{Context, Error, Result};
use crate::platform::connection;
use crate::platform::monitor::MonitorName;

/// A line for each, beginning with its number and its name.
/// It runs an event loop, and a process can make only one.
pub fn list() -> Result<Vec<String>> {
    struct MonitorLister(Vec<String>);

    impl ApplicationHandler for MonitorLister {
        fn resumed(&mut self, events: &ActiveEventLoop) {
            self.0 = describe(events);
            events.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }

    let mut lister = MonitorLister(Vec::new());
    connection::connect::<()>()?.run_app(&mut lister).context(crate::platform::ENDED)?;
    Ok(lister.0)
}

/// `wanted` is a name in any letter case, or a number from 1.
pub fn choose(events: &ActiveEventLoop, wanted: &str) -> Result<MonitorHandle> {
    let is_wanted = |(monitor, number): &(MonitorHandle, usize)| {
        wanted.trim() == number.to_string()
            || monitor.name().is_some_and(|name| MonitorName::new(&name) == MonitorName::new(wanted))
    };
    let unknown =
        || Error::Input(format!("--monitor: there is no `{wanted}`; there are {}", describe(events).join("; ")));
    events.available_monitors().zip(1..).find(is_wanted).map(|(monitor, _)| monitor).ok_or_else(unknown)
}

fn describe(events: &ActiveEventLoop) -> Vec<String> {
    // On Wayland, winit rounds a monitor's scale up to a whole number.
    #[cfg(target_os = "linux")]
    let exact = crate::platform::wayland::monitors::by_name();
    let line = |(monitor, number): (MonitorHandle, usize)| {
        let (size, name) = (monitor.size(), monitor.name().unwrap_or_default());
        let rate = monitor.refresh_rate_millihertz().map(|rate| format!(", {:.0} Hz", f64::from(rate) / 1000.0));
        let scale = monitor.scale_factor();
        #[cfg(target_os = "linux")]
        let scale = exact
            .get(&MonitorName::new(&name))
            .map_or(scale, |exact| f64::from(exact.pixels[0]) / f64::from(exact.extent[0]));
        format!("{number} {name}, {}x{}{}, scale {scale:.2}", size.width, size.height, rate.unwrap_or_default())
    };
    events.available_monitors().zip(1..).map(line).collect()
}
