//! The monitors as RandR has them now. winit's list goes stale while it runs.

use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, Window};
use x11rb::rust_connection::RustConnection;

use super::{Request, server};
use crate::platform::monitor::Monitor;

/// Each with a number that stays the same while it is plugged in.
pub fn all(server: &RustConnection, root: Window) -> Request<Vec<(u64, Monitor)>> {
    match from_randr(server, root) {
        Ok(monitors) if !monitors.is_empty() => Ok(monitors),
        _ => Ok(vec![(0, whole(server, root)?)]),
    }
}

pub fn of_host(server: &RustConnection, host: Window) -> Request<Monitor> {
    Ok(Monitor { refresh_hz: server::refresh_beneath(server, host), ..whole(server, host)? })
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
        let monitor = Monitor {
            refresh_hz: resources.modes.iter().find(|mode| mode.id == info.mode).and_then(server::refresh_hz),
            is_primary: info.outputs.contains(&primary),
            ..Monitor::unscaled([info.x.into(), info.y.into()], [info.width.into(), info.height.into()])
        };
        // Monitors that mirror each other share one window.
        match monitors
            .iter_mut()
            .find(|(_, other)| (other.position, other.extent) == (monitor.position, monitor.extent))
        {
            Some((_, twin)) => twin.is_primary |= monitor.is_primary,
            None => monitors.push((output.into(), monitor)),
        }
    }
    Ok(monitors)
}
