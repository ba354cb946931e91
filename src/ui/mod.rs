//! The egui panels. They read a status and return commands; they know nothing of wgpu or winit.

mod bar;
mod dialog;
mod graph;
mod help;
mod keys;
mod settings;
mod timings;

use dialog::Dialog;
pub use dialog::Plan;
use egui::{Align2, Color32, Context, Event, Id, Key, Margin, PointerButton, Popup, Response, RichText, vec2};
pub use keys::Keys;

use crate::editor::{Command, EditCommand, SceneStatus};
use crate::engine::Status;
use crate::install::Job;
use crate::overlay::{ACCENT, BUDGET, FAINT, TEXT, colour_of};
use crate::settings::Timings;
use crate::talk::{Talk, TalkCommand, slides};

/// What a key or a click asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Engine(Command),
    NextTimings,
    ToggleSettings,
    ToggleHelp,
    ToggleFullscreen,
    EnterFullscreen,
    NextMonitor,
    Screenshot,
    Export([u32; 2]),
    Preview,
    /// Copies a link to the scene on the web page at this address.
    CopyLink(String),
    /// The answer goes to [`Panels::set_plan`].
    Plan(Job),
    Install(Job),
    ToggleRace,
    TalkCommand(TalkCommand),
    SaveChart,
    /// Leaves full screen, or else quits.
    Escape,
    Quit,
}

const EDGE: f32 = 12.0;

impl From<EditCommand> for Action {
    fn from(command: EditCommand) -> Self {
        Self::Engine(Command::Edit(command))
    }
}

/// Which panels are open.
#[derive(Default)]
pub struct Panels {
    pub keys: Keys,
    pub timings: Timings,
    pub help: bool,
    pub settings: bool,
    settings_panel: settings::SettingsPanel,
    dialog: Option<Dialog>,
    bar: bar::Bar,
    /// Whether the bar of buttons has faded out, because the pointer has not moved.
    pub is_pointer_idle: bool,
}

impl Panels {
    /// Takes the program's own keys and clicks out of `events`, and leaves those that a panel needs.
    pub fn intercept(&self, context: &Context, events: &mut Vec<Event>) -> Vec<Action> {
        let mut actions = Vec::new();
        if context.text_edit_focused() || self.dialog.is_some() || Popup::is_any_open(context) {
            return actions;
        }
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let is_panels = |key: Key| match key {
            Key::Tab => self.settings,
            Key::Space | Key::ArrowLeft | Key::ArrowRight => self.settings && has_focus,
            _ => false,
        };
        events.retain(|event| match *event {
            Event::Key { key, physical_key, pressed, repeat, modifiers } if !is_panels(key) => {
                let Some(action) = self.keys.action_for(key, physical_key, modifiers) else { return true };
                if pressed && !repeat {
                    actions.push(action);
                }
                false
            }
            Event::PointerButton { button, pressed: true, .. } => {
                actions.extend(self.keys.action_for_click(button));
                true
            }
            _ => true,
        });
        actions
    }

    /// `scene` is called only if the settings are open.
    pub fn show(
        &mut self,
        context: &Context,
        status: &Status,
        scene: impl FnOnce() -> SceneStatus,
        talk: Option<&Talk>,
        notice: Option<&str>,
    ) -> Vec<Action> {
        let mut actions = Vec::new();
        match (talk, self.timings) {
            (Some(talk), _) => slides::show(context, talk, notice),
            (_, Timings::Line) => {
                _ = panel(context, "line", Align2::LEFT_TOP, 0.0, 1.0, |ui| timings::line(ui, status, &mut actions))
            }
            (_, Timings::Panel) => {
                _ = panel(context, "timings", Align2::LEFT_TOP, 0.0, 1.0, |ui| timings::show(ui, status, &mut actions))
            }
            (_, Timings::Hidden) => {}
        }
        if self.keys == Keys::Window {
            // The panel may lie where the bar would.
            self.is_pointer_idle =
                !self.settings && !self.bar.show(context, status.paused, talk.is_some(), &mut actions);
            let is_double = context.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
            if is_double && !context.is_pointer_over_egui() && self.dialog.is_none() {
                actions.push(Action::ToggleFullscreen);
            }
        }
        if self.settings {
            let height = (context.content_rect().height() - 4.0 * EDGE).max(12.0 * EDGE);
            panel(context, "settings", Align2::RIGHT_TOP, 0.0, 1.0, |ui| {
                let raised = self.settings_panel.show(ui, &scene(), height, &mut actions);
                self.dialog = self.dialog.take().or(raised);
            });
        }
        if let Some(dialog) = &mut self.dialog
            && !dialog.show(context, &mut actions)
        {
            self.dialog = None;
        }
        if self.help {
            help::show(context, self.keys);
        }
        if let Some(notice) = notice.filter(|_| talk.is_none()) {
            let (anchor, rise) = match (self.settings, self.is_pointer_idle) {
                (true, _) => (Align2::LEFT_BOTTOM, 0.0),
                (_, is_bare) => (Align2::CENTER_BOTTOM, if is_bare { 0.0 } else { bar::HEIGHT }),
            };
            let taken = if self.settings { settings::BREADTH } else { 0.0 };
            panel(context, "notice", anchor, rise, 1.0, |ui| {
                ui.set_max_width((context.content_rect().width() - taken - 6.0 * EDGE).max(20.0 * EDGE));
                ui.colored_label(TEXT, notice);
            });
        }
        actions
    }

    pub fn set_plan(&mut self, planned: Job, answer: Plan) {
        if let Some(Dialog::Desktop { job, plan, .. }) = &mut self.dialog
            && *job == planned
        {
            *plan = Some(answer);
        }
    }
}

/// Small, dim text for remarks.
fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).size(11.5).color(FAINT)
}

fn ground() -> egui::Frame {
    egui::Frame::new()
        .fill(Color32::from_rgba_unmultiplied(14, 15, 20, 228))
        .corner_radius(8)
        .inner_margin(Margin::same(12))
}

fn panel(
    context: &Context,
    name: &str,
    anchor: Align2,
    rise: f32,
    opacity: f32,
    contents: impl FnOnce(&mut egui::Ui),
) -> Response {
    let inset = -EDGE * anchor.to_sign() - vec2(0.0, rise);
    // Notices and help stay readable over the larger panels.
    let order = if anchor.y() == egui::Align::Min { egui::Order::Middle } else { egui::Order::Foreground };
    let frame = if ["line", "bar"].contains(&name) { ground().inner_margin(Margin::symmetric(8, 6)) } else { ground() };
    let area =
        egui::Area::new(Id::unique(name)).order(order).anchor(anchor, inset).fade_in(false).sense(egui::Sense::CLICK);
    let shown = area.show(context, |ui| {
        ui.set_opacity(opacity);
        frame.show(ui, contents)
    });
    shown.response
}

#[cfg(test)]
mod tests;
