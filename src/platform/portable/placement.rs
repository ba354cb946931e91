//! Keeps a talk on its monitor, also when that is unplugged and comes back.

use std::time::{Duration, Instant};

use winit::dpi::PhysicalPosition;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window};

#[cfg(target_os = "linux")]
use crate::platform::x11;

/// A desktop moves windows about for a moment after the monitors change, and answers our own moves late.
const SETTLING: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
struct Monitor {
    /// The same when it is plugged in again.
    name: Option<String>,
    position: [i32; 2],
    size: [u32; 2],
    /// `None` on X11.
    handle: Option<MonitorHandle>,
}

#[derive(Default)]
pub struct Placement {
    /// The name of the monitor that the speaker last put the talk on. It may be gone.
    home: Option<String>,
    monitors: Vec<Monitor>,
    /// When the monitors changed or we moved the window, until that has settled.
    changed_at: Option<Instant>,
    /// Since when the window has been on another monitor. The desktop may move it before we learn that its monitor has
    /// gone.
    elsewhere_since: Option<Instant>,
}

impl Placement {
    pub fn follow(&mut self, window: &Window, now: Instant) {
        let monitors = monitors_of(window);
        if monitors != self.monitors {
            self.monitors = monitors;
            self.changed_at = Some(now);
        }
        let home = self.monitors.iter().find(|monitor| self.home.is_some() && monitor.name == self.home);
        let beneath = self.monitors.iter().find(|monitor| monitor.contains(window));
        let has_settled = |since: &mut Instant| now.saturating_duration_since(*since) >= SETTLING;
        if self.changed_at.take_if(has_settled).is_some()
            && let Some(wanted) = home.or(beneath).or(self.monitors.first()).filter(|wanted| !wanted.contains(window))
        {
            wanted.move_here(window);
        }
        let is_elsewhere = self.changed_at.is_none() && home.is_some_and(|home| !home.contains(window));
        self.elsewhere_since = self.elsewhere_since.or(Some(now)).filter(|_| is_elsewhere);
        if (self.home.is_none() && self.changed_at.is_none()) || self.elsewhere_since.take_if(has_settled).is_some() {
            self.home = beneath.and_then(|monitor| monitor.name.clone());
        }
    }

    pub fn move_to_next(&mut self, window: &Window, now: Instant) {
        let monitors = monitors_of(window);
        let after = monitors.iter().position(|monitor| monitor.contains(window)).map_or(0, |place| place + 1);
        // A monitor that mirrors this one is skipped.
        let mut round = monitors.iter().cycle().skip(after).take(monitors.len());
        if let Some(next) = round.find(|monitor| !monitor.contains(window)) {
            self.home = next.name.clone();
            self.changed_at = Some(now);
            next.move_here(window);
        }
    }
}

fn monitors_of(window: &Window) -> Vec<Monitor> {
    // On X11, winit's list of monitors is never updated.
    #[cfg(target_os = "linux")]
    if let Some((server, id)) = x11::server::of(window) {
        let found = x11::server::root_of(server, id).and_then(|root| x11::monitors::all(server, root).ok());
        let found = found.into_iter().flatten();
        return found
            .map(|(output, each)| Monitor {
                name: Some(output.to_string()),
                position: each.position,
                size: each.extent,
                handle: None,
            })
            .collect();
    }
    let monitor = |each: MonitorHandle| Monitor {
        name: each.name(),
        position: each.position().into(),
        size: each.size().into(),
        handle: Some(each),
    };
    window.available_monitors().map(monitor).collect()
}

impl Monitor {
    fn contains(&self, window: &Window) -> bool {
        // On Wayland a window is not told its position.
        let Ok(corner) = window.outer_position() else { return window.current_monitor() == self.handle };
        let (corner, size): ([i32; 2], [u32; 2]) = (corner.into(), window.outer_size().into());
        let middle = |axis: usize| i64::from(corner[axis]) + i64::from(size[axis] / 2) - i64::from(self.position[axis]);
        (0..2).all(|axis| (0..i64::from(self.size[axis])).contains(&middle(axis)))
    }

    fn move_here(&self, window: &Window) {
        // On Wayland only a full-screen window can choose its monitor.
        let fills = window.fullscreen().is_some() || window.outer_position().is_err();
        #[cfg(target_os = "linux")]
        if let Some((server, id)) = x11::server::of(window) {
            x11::server::move_window(server, id, self.position, fills);
            return;
        }
        window.set_outer_position(PhysicalPosition::<i32>::from(self.position));
        if fills {
            window.set_fullscreen(Some(Fullscreen::Borderless(self.handle.clone())));
        }
    }
}
