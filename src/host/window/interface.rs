//! A window's panels, keys and clicks.

use std::sync::Arc;
use std::time::Instant;

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::Session;
use super::assistance::Assistance;
use super::outlets::Reply;
use super::placement::Placement;
use crate::engine::{Command, Player, SceneCommand, SceneStatus, State, Status};
use crate::error::Result;
use crate::host::screen::Extras;
use crate::overlay::{Overlay, new_context};
use crate::settings::Timings;
use crate::ui::{Action, Keys, Panels};

pub struct Interface {
    input: egui_winit::State,
    pub window: Arc<Window>,
    placement: Placement,
    overlay: Overlay,
    panels: Panels,
    assistance: Assistance,
    /// The `timings` setting as last seen. Until it changes, `--settings` hides them.
    timings_setting: Timings,
}

impl Interface {
    pub fn new(events: &ActiveEventLoop, window: Arc<Window>, session: &mut Session, opens_settings: bool) -> Self {
        let director = &mut session.controls.director;
        director.open_showroom(opens_settings);
        let (mut panels, timings_setting) = (Panels::default(), director.preferences.choices.timings);
        panels.timings = if opens_settings { Timings::Hidden } else { timings_setting };
        panels.keys = if session.talk.is_some() { Keys::Talk } else { Keys::Window };
        panels.settings = opens_settings;
        let scale = Some(window.scale_factor() as f32);
        let mut input = egui_winit::State::new(new_context(), egui::ViewportId::ROOT, &window, scale, None, None);
        let (assistance, placement) = (Assistance::attach(events, &window, &mut input), Placement::default());
        Self { input, window, placement, overlay: Overlay::default(), panels, assistance, timings_setting }
    }

    pub fn hear(&mut self, event: &WindowEvent) {
        let _ = self.input.on_window_event(&self.window, event);
    }

    /// Only a talk has a monitor that it belongs on.
    pub fn follow_monitors(&mut self, now: Instant) {
        if self.panels.keys == Keys::Talk {
            self.placement.follow(&self.window, now);
        }
    }

    /// Begins a frame: takes in the news, lays out the panels, and does what the user has asked.
    pub fn run<'a>(
        &'a mut self,
        events: &ActiveEventLoop,
        session: &'a mut Session,
        state: &mut State,
        player: &mut Player,
        now: Instant,
    ) -> Result<Extras<'a>> {
        if self.panels.settings {
            session.controls.director.hold_playlist(state.clock.time());
        }
        session.controls.tick(state, player, now)?;
        while let Some(reply) = session.outlets.next_reply() {
            match reply {
                Reply::Plan(job, plan) => self.panels.hear_plan(job, plan),
                Reply::Message(message) => state.announce(now, message),
            }
        }
        let timings_setting = session.controls.director.preferences.choices.timings;
        if std::mem::replace(&mut self.timings_setting, timings_setting) != timings_setting {
            self.panels.timings = timings_setting;
        }
        for action in self.lay_out(session, state, player, now) {
            let is_fullscreen = self.window.fullscreen().is_some();
            let as_seen = || state.showing.scene.starting_at(state.clock.time());
            match action {
                Action::Export(size) => session.outlets.export(as_seen(), size),
                Action::Preview => session.outlets.preview(as_seen(), session.controls.director.library()),
                Action::CopyLink(page) => {
                    self.input.set_clipboard_text(format!("{page}#{}", as_seen().to_fragment()));
                    state.announce(now, "The link is on the clipboard".into());
                }
                Action::Plan(job) => session.outlets.plan(job, session.controls.director.library()),
                Action::Install(job) => session.outlets.install(job),
                Action::Engine(command) => session.controls.apply(state, player, now, command),
                Action::Screenshot => {
                    if let Err(error) = session.controls.screenshot(state, player, self.window.inner_size().into()) {
                        state.announce(now, error.to_string());
                    }
                }
                Action::ToggleRace => session.toggle_race(),
                Action::Cue(cue) => {
                    if let Some(talk) = &mut session.talk {
                        talk.follow(cue);
                    }
                }
                Action::SaveChart => session.save_chart(),
                Action::NextTimings => {
                    self.panels.timings = self.panels.timings.next();
                    session.controls.apply(
                        state,
                        player,
                        now,
                        Command::Scene(SceneCommand::Timings(self.panels.timings)),
                    );
                }
                Action::ToggleSettings => self.open_settings(session, !self.panels.settings),
                Action::ToggleHelp => self.panels.help ^= true,
                Action::ToggleFullscreen => {
                    self.window.set_fullscreen((!is_fullscreen).then_some(Fullscreen::Borderless(None)))
                }
                Action::EnterFullscreen if is_fullscreen => {}
                Action::EnterFullscreen => self.window.set_fullscreen(Some(Fullscreen::Borderless(None))),
                Action::NextMonitor => self.placement.move_to_next(&self.window, now),
                Action::Escape if self.panels.help => self.panels.help = false,
                Action::Escape if self.panels.settings => self.open_settings(session, false),
                Action::Escape if is_fullscreen => self.window.set_fullscreen(None),
                Action::Escape | Action::Quit => events.exit(),
            }
        }
        state.shows_timings = self.panels.timings != Timings::Hidden && session.talk.is_none();
        Ok(Extras { overlay: Some(&self.overlay), talk: session.talk.as_mut() })
    }

    fn open_settings(&mut self, session: &mut Session, is_open: bool) {
        self.panels.settings = is_open;
        session.controls.director.open_showroom(is_open);
    }

    /// Lays out the overlay, and returns what keys and clicks have asked for since the last frame.
    fn lay_out(&mut self, session: &Session, state: &State, player: &Player, now: Instant) -> Vec<Action> {
        let context = self.input.egui_ctx().clone();
        self.assistance.pass_on(&mut self.input);
        let mut input = self.input.take_egui_input(&self.window);
        let mut actions = self.panels.intercept(&context, &mut input.events);
        let hides_pointer =
            self.panels.keys == Keys::Talk || (self.panels.is_pointer_idle && self.window.fullscreen().is_some());
        let (status, notice) = (Status::of(player, state), session.controls.notice(state, now));
        let mut output = context.run_ui(input, |ui| {
            if hides_pointer {
                ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            }
            let scene = || SceneStatus::of(&session.controls);
            actions.extend(self.panels.show(ui.ctx(), &status, scene, session.talk.as_ref(), notice.as_deref()))
        });
        self.overlay.update(&context, &mut output);
        self.input.handle_platform_output(&self.window, output.platform_output);
        actions
    }
}
