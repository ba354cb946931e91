//! A window's panels, keys and clicks.

use std::sync::Arc;
use std::time::Instant;

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::Session;
use super::placement::Placement;
use crate::engine::{Player, SceneStatus, State, Status};
use crate::error::Result;
use crate::host::screen::Extras;
use crate::overlay::{Overlay, new_context};
use crate::ui::{Action, Keys, Panels};

pub struct Interface {
    input: egui_winit::State,
    pub window: Arc<Window>,
    placement: Placement,
    overlay: Overlay,
    panels: Panels,
    /// The `timings` setting as last seen. Only a change in it overrules the key.
    timings_setting: bool,
}

impl Interface {
    pub fn new(window: Arc<Window>, session: &mut Session, opens_settings: bool) -> Self {
        let director = &mut session.controls.director;
        let timings_setting = director.preferences.shows_timings;
        let mut panels = Panels::new(timings_setting && !opens_settings);
        panels.keys = if session.talk.is_some() { Keys::Talk } else { Keys::Window };
        panels.settings = opens_settings;
        if opens_settings {
            director.list_scenes();
        }
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(new_context(), egui::ViewportId::ROOT, &window, scale, None, None);
        Self { input, window, placement: Placement::default(), overlay: Overlay::default(), panels, timings_setting }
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
        session.controls.tick(state, player, now)?;
        let timings_setting = session.controls.director.preferences.shows_timings;
        if std::mem::replace(&mut self.timings_setting, timings_setting) != timings_setting {
            self.panels.timings = timings_setting;
        }
        for action in self.lay_out(session, state, player, now) {
            let is_fullscreen = self.window.fullscreen().is_some();
            match action {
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
                Action::ToggleTimings => self.panels.timings ^= true,
                Action::ToggleSettings => {
                    self.panels.settings ^= true;
                    if self.panels.settings {
                        session.controls.director.list_scenes();
                    }
                }
                Action::ToggleHelp => self.panels.help ^= true,
                Action::ToggleFullscreen => {
                    self.window.set_fullscreen((!is_fullscreen).then_some(Fullscreen::Borderless(None)))
                }
                Action::EnterFullscreen if is_fullscreen => {}
                Action::EnterFullscreen => self.window.set_fullscreen(Some(Fullscreen::Borderless(None))),
                Action::NextMonitor => self.placement.move_to_next(&self.window, now),
                Action::Escape if self.panels.help => self.panels.help = false,
                Action::Escape if self.panels.settings => self.panels.settings = false,
                Action::Escape if is_fullscreen => self.window.set_fullscreen(None),
                Action::Escape | Action::Quit => events.exit(),
            }
        }
        Ok(Extras { overlay: Some(&self.overlay), talk: session.talk.as_mut() })
    }

    /// Lays out the overlay, and returns what keys and clicks have asked for since the last frame.
    fn lay_out(&mut self, session: &Session, state: &State, player: &Player, now: Instant) -> Vec<Action> {
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        let mut actions = Vec::new();
        if !context.text_edit_focused() {
            input.events.retain(|event| match *event {
                egui::Event::Key { key, physical_key, pressed, repeat, modifiers }
                    if !(modifiers.command || modifiers.alt) =>
                {
                    let Some(action) = self.panels.keys.action_for(key, physical_key) else { return true };
                    actions.extend((pressed && !repeat).then_some(action));
                    false
                }
                egui::Event::PointerButton { button, pressed: true, .. } => {
                    actions.extend(self.panels.keys.action_for_click(button));
                    true
                }
                _ => true,
            });
        }
        let (status, notice) = (Status::of(player, state), session.controls.notice(state, now));
        let mut output = context.run_ui(input, |ui| {
            if self.panels.keys == Keys::Talk {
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
