//! A window's panels, keys and clicks.

use std::time::Instant;

use super::input::WindowRequest;
use super::jobs::{BackgroundJobs, Reply};
use super::switches::Switches;
use crate::editor::{Command, Controls, EditCommand};
use crate::engine::{Player, State, Status};
use crate::error::Result;
use crate::overlay::{Overlay, new_context};
use crate::settings::{Timings, keys};
use crate::system::files;
use crate::talk::{Talk, slides};
use crate::ui::{Action, ExportStatus, Keys, Messages, Panels, Tab};

pub struct Interface {
    pub context: egui::Context,
    /// The events that no frame has used yet.
    pub input: egui::RawInput,
    pub is_fullscreen: bool,
    pub overlay: Overlay,
    /// While there is one, it decides what is drawn.
    pub talk: Option<Talk>,
    /// What the main thread has yet to be asked for.
    pub requests: Vec<WindowRequest>,
    panels: Panels,
    jobs: BackgroundJobs,
    switches: Switches,
    /// The `timings` setting as last seen.
    timings_setting: Timings,
}

impl Interface {
    pub fn new(controls: &mut Controls, talk: Option<Talk>, keys: Keys, opens_settings: bool) -> Self {
        controls.editor.open_gallery(opens_settings);
        let (mut panels, timings_setting) = (Panels::default(), controls.editor.director.settings().timings);
        panels.timings = timings_setting;
        panels.keys = keys;
        panels.settings = opens_settings;
        let director = &controls.editor.director;
        panels.has_hint = director.settings_file.as_ref().is_some_and(|file| !file.path.exists());
        let (context, input, overlay) = (new_context(), egui::RawInput::default(), Overlay::default());
        // On a slow machine, a click may be seen to last for as long as a frame does.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let (jobs, switches, requests) = (BackgroundJobs::new(), Switches::new(&director.flags.files), Vec::new());
        Self { context, input, is_fullscreen: false, overlay, talk, requests, panels, jobs, switches, timings_setting }
    }

    /// Begins a frame: takes in what has changed, lays out the panels, and does what the user has asked.
    pub fn run(
        &mut self,
        controls: &mut Controls,
        state: &mut State,
        player: &mut Player,
        now: Instant,
        size: [u32; 2],
    ) -> Result<()> {
        if self.panels.settings {
            controls.editor.director.hold_playlist(state.clock.time());
        }
        controls.tick(state, player, now)?;
        self.take_replies(state, now);
        let timings_setting = controls.editor.director.settings().timings;
        if std::mem::replace(&mut self.timings_setting, timings_setting) != timings_setting {
            self.panels.timings = timings_setting;
        }
        for action in self.lay_out(controls, state, player, now) {
            let as_seen = || state.showing.scene.starting_at(state.clock.time());
            let mut outcome = Ok(());
            match action {
                Action::Export(export) => {
                    let started = self.jobs.export(as_seen(), export);
                    self.panels.app.export_status = started
                        .map_or_else(|cause| ExportStatus::Failed(cause.to_string()), |()| ExportStatus::Running(None));
                }
                Action::CancelExport => self.jobs.cancel_export(),
                Action::Preview => outcome = self.jobs.preview(as_seen(), &controls.editor.director.flags.files),
                Action::CopyLink(page) => {
                    self.requests.push(WindowRequest::Copy(format!("{page}#{}", as_seen().to_fragment())));
                    state.announce(now, "The link is on the clipboard".into());
                }
                Action::Turn(feature, on) => {
                    outcome = self.switches.turn(&mut self.panels.app.desktop, feature, on);
                    if self.panels.app.tab != Tab::Desktop {
                        state.announce(now, format!("Setting up the {}…", feature.name()));
                    }
                }
                Action::Engine(command) => controls.apply(state, player, now, command),
                Action::Screenshot => outcome = controls.screenshot(state, player, size),
                Action::ToggleRace => self.talk = self.talk.is_none().then(|| Talk::race(Vec::new())),
                Action::TalkCommand(command) => {
                    if let Some(talk) = &mut self.talk {
                        talk.handle_command(command);
                    }
                }
                Action::SaveChart => self.talk.iter().for_each(|talk| save_chart(controls, talk)),
                Action::NextTimings => {
                    self.panels.timings = self.panels.timings.next();
                    let change = EditCommand::Set(keys::TIMINGS, Some(self.panels.timings.to_value()));
                    controls.apply(state, player, now, Command::Edit(change));
                }
                Action::ToggleSettings => self.open_settings(controls, !self.panels.settings),
                Action::ToggleHelp => self.panels.help ^= true,
                Action::ToggleFullscreen => self.set_fullscreen(!self.is_fullscreen),
                Action::EnterFullscreen => self.set_fullscreen(true),
                Action::NextMonitor => self.requests.push(WindowRequest::NextMonitor),
                Action::Escape if self.panels.help => self.panels.help = false,
                Action::Escape if self.panels.settings => self.open_settings(controls, false),
                Action::Escape if self.is_fullscreen => self.set_fullscreen(false),
                Action::Escape | Action::Quit => self.requests.push(WindowRequest::Quit),
            }
            outcome.unwrap_or_else(|error| state.announce(now, error.to_string()));
        }
        state.shows_timings = self.panels.timings != Timings::Hidden && self.talk.is_none();
        Ok(())
    }

    /// Waits for the work that must not be cut short when the window closes.
    pub fn finish(&mut self) {
        self.switches.finish(&self.panels.app.desktop);
    }

    /// Announces the results of background work, unless the app's view for that work is open and shows them itself.
    fn take_replies(&mut self, state: &mut State, now: Instant) {
        let (view, app) = (self.panels.settings.then_some(self.panels.app.tab), &mut self.panels.app);
        let turned = self.switches.update(&mut app.desktop, view.is_some_and(Tab::needs_desktop), now);
        let turned = turned.map(|message| message.filter(|_| view != Some(Tab::Desktop)));
        let mut messages = Vec::from_iter(turned.unwrap_or_else(|error| Some(error.to_string())));
        for reply in self.jobs.replies.try_iter() {
            match reply {
                Reply::Export(status) => {
                    messages.extend(status.outcome().filter(|_| view != Some(Tab::Export)));
                    app.export_status = status;
                }
                Reply::Message(message) => messages.push(message),
            }
        }
        messages.into_iter().for_each(|message| state.announce(now, message));
    }

    fn set_fullscreen(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.is_fullscreen, is_on) != is_on {
            self.requests.push(WindowRequest::Fullscreen(is_on));
        }
    }

    fn open_settings(&mut self, controls: &mut Controls, is_open: bool) {
        self.panels.settings = is_open;
        controls.editor.open_gallery(is_open);
    }

    /// Lays out the overlay, and returns what keys and clicks have asked for since the last frame.
    fn lay_out(&mut self, controls: &Controls, state: &State, player: &Player, now: Instant) -> Vec<Action> {
        let (context, mut input) = (self.context.clone(), self.input.take());
        let mut actions = self.panels.intercept(&context, &mut input.events);
        let hides_pointer = self.panels.keys == Keys::Talk || (self.panels.is_pointer_idle && self.is_fullscreen);
        let (status, director) = (Status::of(player, state), &controls.editor.director);
        let problem = director.problem().map(ToString::to_string);
        let messages =
            Messages { notice: state.notice(now), problem: problem.as_deref(), is_dismissible: director.is_awaiting() };
        let mut output = context.run_ui(input, |ui| {
            if hides_pointer {
                ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            }
            let scene = || controls.editor.status(state.clock.time());
            actions.extend(self.panels.show(ui.ctx(), &status, scene, self.talk.as_ref(), messages))
        });
        self.overlay.update(&context, &mut output);
        self.requests.push(WindowRequest::Platform(output.platform_output.into()));
        actions
    }
}

fn save_chart(controls: &mut Controls, Talk { findings, chart, .. }: &Talk) {
    let (ladder, machine, view) = (findings.ladder.clone(), findings.machine.clone(), *chart);
    controls.editor.write(move || {
        let files::Reservation { path: folder, .. } = &files::reserve_among_pictures("chart", "")?;
        slides::save_chart(&ladder, &machine, view, folder)?;
        Ok(format!("Saved the chart in {}", folder.display()))
    });
}
