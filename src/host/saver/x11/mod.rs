//! The screensaver on X11: over every monitor, or as a hack inside XScreenSaver's, MATE's or
//! xsecurelock's window.

mod cover;
mod monitors;

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use cover::Cover;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::dpms::{ConnectionExt as _, DPMSMode};
use x11rb::protocol::randr::{ConnectionExt as _, NotifyMask};
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt as _, EventMask, InputFocus, MapState, Screen, Visibility, Window,
};
use x11rb::rust_connection::RustConnection;

use super::layout::Monitor;
use super::waiter::Waiter;
use super::{Place, Wall};
use crate::error::{Context, Error, Result};
use crate::host::desktop::ENDED;

/// All that X11 requests fail with.
type Request<T> = std::result::Result<T, x11rb::errors::ReplyOrIdError>;

/// How often it looks for windows above its own, and for the monitor that a host's window is on.
const SURVEY_INTERVAL: Duration = Duration::from_millis(500);

pub fn run(wall: &mut Wall, place: Place) -> Result<()> {
    let (server, screen) = x11rb::connect(None).context("there is no X display")?;
    let screen = server.setup().roots.get(screen).cloned().ok_or_else(|| Error::failure("DISPLAY names no screen"))?;
    let host = match place {
        Place::Window(id) => Some(u32::try_from(id).unwrap_or(0)),
        Place::Root => Some(screen.root),
        Place::Monitors | Place::FullScreen => None,
    };
    let mut desktop =
        Desktop { server, screen, host, covers: BTreeMap::new(), earlier_focus: None, next_survey: Instant::now() };
    match (desktop.listen(wall), place) {
        (Err(_), Place::Window(id)) => return Err(Error::Input(format!("there is no window {id:#x} to draw in"))),
        (outcome, _) => outcome.context(ENDED)?,
    }
    let outcome = desktop.run(wall);
    // The server does the same a moment later, when the connection closes.
    let _ = desktop.uncover();
    outcome
}

struct Desktop {
    server: RustConnection,
    screen: Screen,
    /// The window that we draw in as a hack.
    host: Option<Window>,
    /// By RandR output; a hack has one.
    covers: BTreeMap<u64, Cover>,
    earlier_focus: Option<Window>,
    next_survey: Instant,
}

impl Desktop {
    fn listen(&mut self, wall: &mut Wall) -> Request<()> {
        let (server, root) = (&self.server, self.screen.root);
        if let Some(host) = self.host {
            let changes = ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
            return Ok(server.change_window_attributes(host, &changes)?.check()?);
        }
        // A server may lack either extension; the windows' own events then have to do.
        let _ = server.randr_query_version(1, 3).map(|version| version.reply());
        let _ = server
            .randr_select_input(root, NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE | NotifyMask::OUTPUT_CHANGE);
        // Raw events come whoever has the focus or a grab. So we need no grab of our own, which
        // would keep a screen locker from taking one.
        let raw = XIEventMask::RAW_KEY_PRESS
            | XIEventMask::RAW_BUTTON_PRESS
            | XIEventMask::RAW_MOTION
            | XIEventMask::RAW_TOUCH_BEGIN;
        let _ = server.xinput_xi_query_version(2, 2).map(|version| version.reply());
        let _ = server.xinput_xi_select_events(
            root,
            &[xinput::EventMask { deviceid: xinput::Device::ALL_MASTER.into(), mask: vec![raw] }],
        );
        self.earlier_focus = Some(server.get_input_focus()?.reply()?.focus);
        self.find_pointer(wall)
    }

    fn run(&mut self, wall: &mut Wall) -> Result<()> {
        let (waiter, mut is_stale) = (Waiter::new()?, true);
        loop {
            // Before the events, so that none that these replies bring along is left waiting.
            if !self.look_round(wall, std::mem::take(&mut is_stale))? {
                return Ok(());
            }
            let mut had_events = false;
            while let Some(event) = self.server.poll_for_event().context(ENDED)? {
                is_stale |= self.handle(wall, &event).context(ENDED)?;
                had_events = true;
            }
            match wall.carries_on() {
                Ok(true) if had_events => {}
                Ok(true) => drop(waiter.wait(self.server.stream().as_fd())),
                // Drawing fails when the host destroys its window, which is its way to say stop.
                Err(_) if !self.look_round(wall, false)? => return Ok(()),
                outcome => return outcome.map(drop),
            }
        }
    }

    /// Returns whether the monitors or the host's window have changed.
    fn handle(&mut self, wall: &mut Wall, event: &Event) -> Request<bool> {
        let mut covers = self.covers.iter_mut();
        match event {
            Event::KeyPress(_)
            | Event::ButtonPress(_)
            | Event::XinputRawKeyPress(_)
            | Event::XinputRawButtonPress(_)
            | Event::XinputRawTouchBegin(_) => wall.wake.press(Instant::now()),
            Event::MotionNotify(_) | Event::XinputRawMotion(_) => self.find_pointer(wall)?,
            Event::Expose(exposed) => {
                covers.filter(|(_, cover)| cover.window == exposed.window).for_each(|(&id, _)| wall.expose(id))
            }
            Event::VisibilityNotify(change) => {
                if let Some((_, cover)) = covers.find(|(_, cover)| cover.window == change.window) {
                    cover.is_obscured = change.state == Visibility::FULLY_OBSCURED;
                }
            }
            Event::RandrNotify(_) | Event::RandrScreenChangeNotify(_) => {
                wall.wake.settle(Instant::now());
                return Ok(true);
            }
            _ => return Ok(matches!(event, Event::ConfigureNotify(_))),
        }
        Ok(false)
    }

    fn find_pointer(&self, wall: &mut Wall) -> Request<()> {
        let pointer = self.server.query_pointer(self.screen.root)?.reply()?;
        wall.wake.point(Instant::now(), [pointer.root_x.into(), pointer.root_y.into()]);
        Ok(())
    }

    /// Follows what sends no event: the display's power, and windows above the host's being
    /// unmapped. Returns false once the host's window is gone.
    fn look_round(&mut self, wall: &mut Wall, is_stale: bool) -> Result<bool> {
        let is_survey = Instant::now() >= self.next_survey;
        if is_survey {
            self.next_survey = Instant::now() + SURVEY_INTERVAL;
            for cover in self.covers.values().filter(|_| self.host.is_none()) {
                cover.stay_on_top(&self.server, self.screen.root).context(ENDED)?;
            }
        }
        let covered = if is_stale || (is_survey && self.host.is_some()) { self.cover(wall) } else { Ok(()) };
        let attributes = self.server.get_window_attributes(self.host.unwrap_or(self.screen.root)).context(ENDED)?;
        let Some(attributes) = attributes.reply_unchecked().context(ENDED)? else { return Ok(false) };
        covered?;
        let power = self.server.dpms_info().ok().and_then(|info| info.reply().ok());
        let is_off = power.is_some_and(|power| power.state && power.power_level != DPMSMode::ON);
        for (&id, cover) in &self.covers {
            wall.hide(id, is_off || cover.is_obscured || attributes.map_state != MapState::VIEWABLE);
        }
        Ok(true)
    }

    /// Makes, moves and drops windows until there is one for each monitor.
    fn cover(&mut self, wall: &mut Wall) -> Result<()> {
        let (server, screen) = (&self.server, &self.screen);
        let monitors: Vec<(u64, Monitor)> = match self.host {
            Some(host) => vec![(0, monitors::of_host(server, host).context(ENDED)?)],
            None => monitors::all(server, screen.root).context(ENDED)?,
        };
        for (id, cover) in self.covers.extract_if(.., |id, _| monitors.iter().all(|(known, _)| known != id)) {
            server.unmap_window(cover.window).context(ENDED)?;
            wall.remove(id);
        }
        for (id, monitor) in &monitors {
            if let Some(cover) = self.covers.get(id) {
                cover.place(server, monitor).context(ENDED)?;
                continue;
            }
            let cover = Cover::new(server, screen, self.host, monitor).context("cannot open a window")?;
            wall.add(*id, cover.native(screen)?)?;
            self.covers.insert(*id, cover);
        }
        // The key that ends the saver must not be typed into the window behind it.
        if let Some(cover) = self.covers.values().next().filter(|_| self.host.is_none()) {
            server.set_input_focus(InputFocus::POINTER_ROOT, cover.window, x11rb::CURRENT_TIME).context(ENDED)?;
        }
        wall.arrange(monitors);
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
