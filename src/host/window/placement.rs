//! Keeps a talk on its monitor, also when that is unplugged and comes back.

use std::time::{Duration, Instant};

use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window};

/// A desktop moves windows about for a moment after the monitors change, and answers our own moves late.
const SETTLING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Placement {
    /// The name of the monitor that the speaker last put the talk on. It may be gone.
    home: Option<String>,
    layout: Vec<(Option<String>, PhysicalPosition<i32>, PhysicalSize<u32>)>,
    /// When the layout changed or we moved the window, until that has settled.
    stirred: Option<Instant>,
    /// Since when it has been elsewhere. The desktop may move it before we hear that its monitor has gone.
    strayed: Option<Instant>,
}

impl Placement {
    pub fn follow(&mut self, window: &Window, now: Instant) {
        let monitors: Vec<MonitorHandle> = window.available_monitors().collect();
        let layout: Vec<_> = monitors.iter().map(|each| (each.name(), each.position(), each.size())).collect();
        if layout != self.layout {
            (self.layout, self.stirred) = (layout, Some(now));
        }
        let home = monitors.iter().find(|monitor| self.home.is_some() && monitor.name() == self.home);
        let beneath = monitors.iter().find(|monitor| is_on(window, monitor));
        let has_settled = |since: &mut Instant| now.saturating_duration_since(*since) >= SETTLING;
        if self.stirred.take_if(has_settled).is_some()
            && let Some(wanted) = home.or(beneath).or(monitors.first()).filter(|wanted| !is_on(window, wanted))
        {
            move_to(window, wanted);
        }
        let is_astray = self.stirred.is_none() && home.is_some_and(|home| !is_on(window, home));
        self.strayed = self.strayed.or(Some(now)).filter(|_| is_astray);
        if (self.home.is_none() && self.stirred.is_none()) || self.strayed.take_if(has_settled).is_some() {
            self.home = beneath.and_then(MonitorHandle::name);
        }
    }

    pub fn move_to_next(&mut self, window: &Window, now: Instant) {
        let monitors: Vec<MonitorHandle> = window.available_monitors().collect();
        let after = monitors.iter().position(|monitor| is_on(window, monitor)).map_or(0, |place| place + 1);
        // A mirror of this monitor is no other place.
        let mut round = monitors.iter().cycle().skip(after).take(monitors.len());
        if let Some(next) = round.find(|monitor| !is_on(window, monitor)) {
            (self.home, self.stirred) = (next.name(), Some(now));
            move_to(window, next);
        }
    }
}

fn is_on(window: &Window, monitor: &MonitorHandle) -> bool {
    // On Wayland a window is not told its position.
    let Ok(corner) = window.outer_position() else { return window.current_monitor().as_ref() == Some(monitor) };
    let (size, origin, extent) = (window.outer_size(), monitor.position(), monitor.size());
    let holds = |corner: i32, size: u32, origin: i32, extent: u32| {
        (0..i64::from(extent)).contains(&(i64::from(corner) + i64::from(size / 2) - i64::from(origin)))
    };
    holds(corner.x, size.width, origin.x, extent.width) && holds(corner.y, size.height, origin.y, extent.height)
}

fn move_to(window: &Window, monitor: &MonitorHandle) {
    // On Wayland only a full-screen window can choose its monitor.
    let fills = window.fullscreen().is_some() || window.outer_position().is_err();
    // X11's window managers do not move a full-screen window.
    if cfg!(target_os = "linux") {
        window.set_fullscreen(None);
    }
    window.set_outer_position(monitor.position());
    if fills {
        window.set_fullscreen(Some(Fullscreen::Borderless(Some(monitor.clone()))));
    }
}
