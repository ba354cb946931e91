//! The monitors as RandR has them now. winit's list goes stale while it runs.

use x11rb::connection::Connection;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, Window};
use x11rb::rust_connection::RustConnection;

use super::{Request, server};
use crate::error::{Context, Result};
use crate::platform::ENDED;
use crate::platform::monitor::Monitor;

/// Each with a number that stays the same while it is plugged in.
pub fn all(server: &RustConnection, root: Window) -> Request<Vec<(u64, Monitor)>> {
    let mut monitors: Vec<(u64, Monitor)> = Vec::new();
    for (output, monitor) in with_mirrors(server, root)? {
        let place = (monitor.position, monitor.extent);
        // Monitors that mirror each other share one window.
        match monitors.iter_mut().find(|(_, other)| (other.position, other.extent) == place) {
            Some((_, mirror)) => mirror.is_primary |= monitor.is_primary,
            None => monitors.push((output, monitor)),
        }
    }
    Ok(monitors)
}

/// Through a connection of its own. Monitors that mirror each other are all listed.
pub fn of_display() -> Result<Vec<Monitor>> {
    let (server, screen) = x11rb::connect(None).context("there is no X display")?;
    let root = server.setup().roots.get(screen).map_or(0, |screen| screen.root);
    Ok(with_mirrors(&server, root).context(ENDED)?.into_iter().map(|(_, monitor)| monitor).collect())
}

/// A host's window, with the name and the refresh rate of the monitor that its middle is on.
pub fn of_host(server: &RustConnection, host: Window) -> Request<Monitor> {
    let (window, beneath) = (whole(server, host)?, beneath(server, host));
    Ok(beneath.map_or(window, |Monitor { name, refresh_hz, .. }| Monitor { name, refresh_hz, ..window }))
}

/// The monitor that the window's middle is on. winit's refresh rate goes stale when the mode changes.
pub fn beneath(server: &RustConnection, window: Window) -> Option<Monitor> {
    let shape = server.get_geometry(window).ok()?.reply().ok()?;
    let [x, y] = [shape.width, shape.height].map(|side| (side / 2) as i16);
    let middle = server.translate_coordinates(window, shape.root, x, y).ok()?.reply().ok()?;
    let holds = |monitor: &Monitor, axis: usize, at: i16| {
        (0..monitor.extent[axis] as i32).contains(&(i32::from(at) - monitor.position[axis]))
    };
    let mut monitors = from_randr(server, shape.root).ok()?.into_iter().map(|(_, monitor)| monitor);
    monitors.find(|monitor| holds(monitor, 0, middle.dst_x) && holds(monitor, 1, middle.dst_y))
}

fn with_mirrors(server: &RustConnection, root: Window) -> Request<Vec<(u64, Monitor)>> {
    match from_randr(server, root) {
        Ok(monitors) if !monitors.is_empty() => Ok(monitors),
        _ => Ok(vec![(0, whole(server, root)?)]),
    }
}

pub fn whole(server: &RustConnection, window: Window) -> Request<Monitor> {
    let geometry = server.get_geometry(window)?.reply()?;
    Ok(Monitor::unscaled([0; 2], [geometry.width.into(), geometry.height.into()]))
}

fn from_randr(server: &RustConnection, root: Window) -> Request<Vec<(u64, Monitor)>> {
    let resources = server.randr_get_screen_resources_current(root)?.reply()?;
    let primary = server.randr_get_output_primary(root)?.reply()?.output;
    let mut monitors: Vec<(u64, Monitor)> = Vec::new();
    for &crtc in &resources.crtcs {
        let info = server.randr_get_crtc_info(crtc, resources.config_timestamp)?.reply()?;
        let Some(&output) = info.outputs.first().filter(|_| info.width > 0 && info.height > 0) else { continue };
        let name = server.randr_get_output_info(output, resources.config_timestamp)?.reply()?.name;
        let monitor = Monitor {
            refresh_hz: resources.modes.iter().find(|mode| mode.id == info.mode).and_then(server::refresh_hz),
            is_primary: info.outputs.contains(&primary),
            ..Monitor::unscaled([info.x.into(), info.y.into()], [info.width.into(), info.height.into()])
        };
        monitors.push((output.into(), monitor.named(&String::from_utf8_lossy(&name))));
    }
    Ok(monitors)
}
