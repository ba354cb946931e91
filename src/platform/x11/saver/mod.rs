//! The screensaver on X11: over every monitor, or inside XScreenSaver's, MATE's or
//! xsecurelock's window. Also the wallpaper, there and under Xwayland.

mod behind;
mod cover;
mod frame_probe;
mod remap;
mod stacking;

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use behind::Behind;
use cover::OutputWindow;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::randr::{ConnectionExt as _, NotifyMask};
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt as _, EventMask, InputFocus, MapState, Screen, Visibility, Window,
};
use x11rb::rust_connection::RustConnection;

use super::server::select_raw_input;
use super::{Request, monitors};
use crate::error::{Context, Error, Result};
use crate::platform::monitor::{Monitor, Obstacle};
use crate::platform::outputs::{Outputs, POLL_INTERVAL};
use crate::platform::waiter::Waiter;
use crate::platform::{ENDED, Host, Place};
use crate::system::display::is_wayland;

/// How often it looks for windows above its own, and for the monitor that a host's window is on.
const STACKING_INTERVAL: Duration = Duration::from_millis(500);

inventory::submit!(Host { rank: 20, run });

/// On Wayland it serves a host's window, and the wallpaper where there is no layer-shell. GNOME is such a desktop,
/// and gives Xwayland's desktop windows the wallpaper's place.
fn run(outputs: &mut dyn Outputs) -> Option<Result<()>> {
    match outputs.place() {
        Place::FullScreen => None,
        Place::Monitors if is_wayland() == Ok(true) => None,
        place => Some(cover(outputs, place)),
    }
}

fn cover(outputs: &mut dyn Outputs, place: Place) -> Result<()> {
    let (server, screen) = x11rb::connect(None).context("there is no X display")?;
    let screen = server.setup().roots.get(screen).cloned().ok_or_else(|| Error::failure("DISPLAY names no screen"))?;
    let placing = match place {
        Place::Window(id) => Placing::Inside(u32::try_from(id).unwrap_or(0)),
        Place::Root => Placing::Inside(screen.root),
        Place::Monitors | Place::FullScreen => Placing::Above,
        Place::Behind => Placing::Behind(Behind::new(&server, screen.root, is_wayland()?).context(ENDED)?),
    };
    let mut desktop = Desktop {
        server,
        screen,
        placing,
        covers: BTreeMap::new(),
        obstacles: Vec::new(),
        earlier_focus: None,
        next_check: Instant::now(),
    };
    match (desktop.listen(outputs), place) {
        (Err(_), Place::Window(id)) => return Err(Error::Input(format!("there is no window {id:#x} to draw in"))),
        (outcome, _) => outcome.context(ENDED)?,
    }
    let outcome = desktop.run(outputs);
    // The server does the same a moment later, when the connection closes.
    let _ = desktop.uncover();
    outcome
}

enum Placing {
    Above,
    /// A host's window, which keeps the input and the cursor.
    Inside(Window),
    Behind(Behind),
}

impl Placing {
    fn host(&self) -> Option<Window> {
        if let Self::Inside(host) = self { Some(*host) } else { None }
    }

    fn behind(&self) -> Option<&Behind> {
        if let Self::Behind(behind) = self { Some(behind) } else { None }
    }

    /// The monitors according to our extension for GNOME Shell, each with whether it is hidden. The index is the id.
    fn shell_monitors(&self) -> Option<&[(Monitor, bool)]> {
        self.behind()?.extension.monitors.as_deref()
    }

    fn is_copied(&self) -> bool {
        self.shell_monitors().is_some()
    }
}

struct Desktop {
    server: RustConnection,
    screen: Screen,
    placing: Placing,
    obstacles: Vec<Obstacle>,
    /// By RandR output. Inside a host's window there is only one.
    covers: BTreeMap<u64, OutputWindow>,
    earlier_focus: Option<Window>,
    next_check: Instant,
}

impl Desktop {
    fn listen(&mut self, outputs: &mut dyn Outputs) -> Request<()> {
        let (server, root) = (&self.server, self.screen.root);
        if let Some(host) = self.placing.host() {
            let changes = ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
            return Ok(server.change_window_attributes(host, &changes)?.check()?);
        }
        // A server may lack either extension; the windows' own events then have to do.
        let _ = server.randr_query_version(1, 3).map(|version| version.reply());
        let _ = server
            .randr_select_input(root, NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE | NotifyMask::OUTPUT_CHANGE);
        if self.placing.behind().is_some() {
            return Ok(());
        }
        // With raw events we need no grab of our own, which would keep a screen locker from taking one.
        select_raw_input(server, root, true);
        self.earlier_focus = Some(server.get_input_focus()?.reply()?.focus);
        self.find_pointer(outputs)
    }

    fn run(&mut self, outputs: &mut dyn Outputs) -> Result<()> {
        let (waiter, mut is_stale) = (Waiter::new()?, true);
        outputs.main_thread().wake_by(waiter.waker()?);
        loop {
            // This comes before the events are read, so that any event that arrives with these replies is handled in
            // this round.
            if !self.poll(outputs, std::mem::take(&mut is_stale))? {
                return Ok(());
            }
            let mut had_events = false;
            while let Some(event) = self.server.poll_for_event().context(ENDED)? {
                is_stale |= self.handle(outputs, &event).context(ENDED)?;
                had_events = true;
            }
            match outputs.update() {
                Ok(true) if had_events => {}
                Ok(true) => drop(waiter.wait(Some(self.server.stream().as_fd()), POLL_INTERVAL)),
                // Drawing fails when the host destroys its window, which is its way to say stop.
                Err(_) if !self.poll(outputs, false)? => return Ok(()),
                outcome => return outcome.map(drop),
            }
        }
    }

    /// Returns whether the monitors or the host's window have changed.
    fn handle(&mut self, outputs: &mut dyn Outputs, event: &Event) -> Request<bool> {
        let mut covers = self.covers.iter_mut();
        match event {
            Event::KeyPress(_)
            | Event::ButtonPress(_)
            | Event::XinputRawKeyPress(_)
            | Event::XinputRawButtonPress(_)
            | Event::XinputRawTouchBegin(_) => outputs.wake().press(Instant::now()),
            Event::MotionNotify(_) | Event::XinputRawMotion(_) => self.find_pointer(outputs)?,
            Event::Expose(exposed) => {
                covers.filter(|(_, cover)| cover.window == exposed.window).for_each(|(&id, _)| outputs.expose(id))
            }
            Event::VisibilityNotify(change) => {
                if let Some((_, cover)) = covers.find(|(_, cover)| cover.window == change.window) {
                    cover.is_obscured = change.state == Visibility::FULLY_OBSCURED;
                }
            }
            Event::ClientMessage(message) => covers
                .filter_map(|(_, cover)| cover.frame_probe.as_mut())
                .for_each(|frame_probe| frame_probe.handle_event(message)),
            Event::RandrNotify(_) | Event::RandrScreenChangeNotify(_) => {
                outputs.wake().settle(Instant::now());
                return Ok(true);
            }
            _ => return Ok(matches!(event, Event::ConfigureNotify(_))),
        }
        Ok(false)
    }

    fn find_pointer(&self, outputs: &mut dyn Outputs) -> Request<()> {
        let pointer = self.server.query_pointer(self.screen.root)?.reply()?;
        outputs.wake().point(Instant::now(), [pointer.root_x.into(), pointer.root_y.into()]);
        Ok(())
    }

    /// Polls the things that send no event: the display's power state, and whether the host's window is visible.
    /// Returns false once the host's window is gone.
    fn poll(&mut self, outputs: &mut dyn Outputs, mut is_stale: bool) -> Result<bool> {
        let is_check_due = Instant::now() >= self.next_check;
        if is_check_due {
            self.next_check = Instant::now() + STACKING_INTERVAL;
            is_stale |= self.follow_window_manager(outputs).context(ENDED)?;
            self.check_stacking().context(ENDED)?;
        }
        // A host's window may move to another monitor, and GNOME's monitors and work area may change, without an event.
        let is_polled = self.placing.host().is_some()
            || self.placing.is_copied()
            || self.placing.behind().is_some_and(|it| it.needs_frame_probe);
        let covered = if is_stale || (is_check_due && is_polled) { self.cover(outputs) } else { Ok(()) };
        let attributes =
            self.server.get_window_attributes(self.placing.host().unwrap_or(self.screen.root)).context(ENDED)?;
        let Some(attributes) = attributes.reply_unchecked().context(ENDED)? else { return Ok(false) };
        covered?;
        let is_off = super::idle::is_screen_off(&self.server);
        for (&id, cover) in &self.covers {
            let is_covered = match self.placing.shell_monitors() {
                Some(monitors) => monitors.get(id as usize).is_none_or(|&(_, is_hidden)| is_hidden),
                None => {
                    cover.is_obscured
                        || cover.monitor.is_hidden_by(&self.obstacles)
                        || cover.frame_probe.as_ref().is_some_and(|frame_probe| frame_probe.is_hidden)
                }
            };
            outputs.hide(id, is_off || is_covered || attributes.map_state != MapState::VIEWABLE);
        }
        Ok(true)
    }

    /// The wallpaper's windows are of one kind under a window manager and of another without. So they are dropped when
    /// a manager or our extension for GNOME starts or ends, and then this returns true.
    fn follow_window_manager(&mut self, outputs: &mut dyn Outputs) -> Request<bool> {
        let Placing::Behind(behind) = &mut self.placing else { return Ok(false) };
        if !behind.update_manager(&self.server) {
            return Ok(false);
        }
        for (id, cover) in std::mem::take(&mut self.covers) {
            self.server.unmap_window(cover.window)?;
            outputs.remove(id);
        }
        // The new outputs get their config only if the list of monitors changes.
        outputs.arrange(Vec::new());
        Ok(true)
    }

    fn check_stacking(&mut self) -> Request<()> {
        let ours: Vec<Window> = self.covers.values().map(|cover| cover.window).collect();
        let (server, mut covers) = (&self.server, self.covers.values_mut());
        match &self.placing {
            Placing::Above => covers.try_for_each(|cover| cover.stay_on_top(server, self.screen.root)),
            Placing::Inside(_) => Ok(()),
            Placing::Behind(behind) if behind.is_copied() && !behind.is_wayland => Ok(()),
            Placing::Behind(behind) if behind.is_copied() => covers
                .zip(behind.extension.monitors.iter().flatten())
                .try_for_each(|(cover, &(_, is_hidden))| cover.remap_until_seen(server, !is_hidden)),
            Placing::Behind(behind) => {
                self.obstacles = behind.obstacles(server);
                covers.try_for_each(|cover| {
                    behind.keep_lowest(server, cover, &ours)?;
                    let Some(frame_probe) = &mut cover.frame_probe else { return Ok(()) };
                    frame_probe.take(server)?;
                    let is_seen = frame_probe.is_seen;
                    cover.remap_until_seen(server, is_seen)
                })
            }
        }
    }

    /// Makes, moves and drops windows until there is one for each monitor.
    fn cover(&mut self, outputs: &mut dyn Outputs) -> Result<()> {
        let (server, screen) = (&self.server, &self.screen);
        let mut monitors: Vec<(u64, Monitor)> = match (self.placing.host(), self.placing.shell_monitors()) {
            (Some(host), _) => vec![(0, monitors::of_host(server, host).context(ENDED)?)],
            (None, Some(monitors)) => (0..).zip(monitors.iter().map(|&(monitor, _)| monitor)).collect(),
            (None, None) => monitors::all(server, screen.root).context(ENDED)?,
        };
        // A strip under a panel would count as in view, and a maximised window would never hide us.
        if let Some(behind) = self.placing.behind().filter(|behind| behind.needs_frame_probe) {
            monitors.iter_mut().for_each(|(_, monitor)| *monitor = behind.work_area(server, *monitor));
        }
        for (id, cover) in self.covers.extract_if(.., |id, _| monitors.iter().all(|(known, _)| known != id)) {
            server.unmap_window(cover.window).context(ENDED)?;
            outputs.remove(id);
        }
        for (id, monitor) in &monitors {
            if let Some(cover) = self.covers.get_mut(id) {
                if cover.monitor != *monitor {
                    cover.place(server, &self.placing, monitor).context(ENDED)?;
                }
                continue;
            }
            let cover =
                OutputWindow::new(server, screen, &self.placing, *id, monitor).context("cannot open a window")?;
            let window = cover.native(screen, outputs.main_thread().handle())?;
            outputs.add(*id, window)?;
            self.covers.insert(*id, cover);
        }
        if self.placing.is_copied() {
            // Where Xwayland is scaled, Mutter rounds a window's size to a multiple of that scale.
            for ((_, monitor), cover) in monitors.iter_mut().zip(self.covers.values()) {
                monitor.pixels = monitors::whole(server, cover.window).context(ENDED)?.pixels;
            }
        }
        // The key that ends the saver must not be typed into the window behind it.
        if let Some(cover) = self.covers.values().next().filter(|_| matches!(self.placing, Placing::Above)) {
            server.set_input_focus(InputFocus::POINTER_ROOT, cover.window, x11rb::CURRENT_TIME).context(ENDED)?;
        }
        outputs.arrange(monitors);
        Ok(())
    }

    fn uncover(&self) -> Request<()> {
        let focus = self.server.get_input_focus()?.reply()?.focus;
        if let Some(earlier) = self.earlier_focus.filter(|_| self.covers.values().any(|cover| cover.window == focus)) {
            self.server.set_input_focus(InputFocus::POINTER_ROOT, earlier, x11rb::CURRENT_TIME)?;
        }
        for cover in self.covers.values() {
            self.server.unmap_window(cover.window)?;
        }
        self.server.get_input_focus()?.reply()?;
        Ok(())
    }
}
