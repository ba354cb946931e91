//! The egui panels. They read a status and return commands; they know nothing of wgpu or winit.

mod app;
mod bar;
mod graph;
mod help;
mod keys;
mod messages;
mod timings;

use app::Dialog;
pub use app::{DesktopStatus, ExportStatus, Tab};
use egui::{Align2, Color32, Context, Event, Id, Key, Margin, PointerButton, Popup, Rect, Response, RichText, vec2};
pub use keys::Keys;
pub use messages::Messages;

use crate::editor::{Command, EditCommand, SceneStatus};
use crate::engine::Status;
use crate::export::background::Export;
use crate::install::overview::Feature;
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
    Export(Export),
    CancelExport,
    Preview,
    /// Copies a link to the scene on the web page at this address.
    CopyLink(String),
    /// Turns it on or off.
    Turn(Feature, bool),
    ToggleRace,
    TalkCommand(TalkCommand),
    SaveChart,
    /// Leaves full screen, or else quits.
    Escape,
    Quit,
}

const EDGE: f32 = 12.0;
/// The room that the line of timings needs beside the app's tabs.
const LINE_WIDTH: f32 = 380.0;
const HINT: &str = "Press S, or move the pointer and click Scenes, to choose a scene or set your wallpaper.";
const HINT_SECONDS: f64 = 20.0;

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
    /// Whether the app is open.
    pub settings: bool,
    pub app: app::App,
    /// Whether a line says how to open the app. It goes with the first key that is used, or after a while.
    pub has_hint: bool,
    first_shown: Option<f64>,
    /// The input that is kept for the next frame.
    deferred: Vec<Event>,
    dialog: Option<Dialog>,
    bar: bar::Bar,
    /// Whether the bar of buttons has faded out, because the pointer has not moved.
    pub is_pointer_idle: bool,
}

impl Panels {
    /// Takes the program's own keys and clicks out of `events`, and leaves those that a panel needs.
    pub fn intercept(&mut self, context: &Context, events: &mut Vec<Event>) -> Vec<Action> {
        self.spread_clicks(events);
        let mut actions = Vec::new();
        if context.text_edit_focused() || self.dialog.is_some() || Popup::is_any_open(context) {
            return actions;
        }
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let belongs_to_panel = |key: Key| match key {
            Key::Tab => self.settings,
            Key::Space | Key::ArrowLeft | Key::ArrowRight => self.settings && has_focus,
            _ => false,
        };
        events.retain(|event| match *event {
            Event::Key { key, physical_key, pressed, repeat, modifiers } if !belongs_to_panel(key) => {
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
        self.has_hint &= actions.is_empty();
        actions
    }

    /// A slider or a colour picker sees only where a frame's events leave the pointer, so at a low frame rate it would miss
    /// a quick tap, or take the place that the pointer went to next. So a release is kept apart from both.
    fn spread_clicks(&mut self, events: &mut Vec<Event>) {
        events.splice(..0, self.deferred.drain(..));
        let is_button =
            |event: &Event, is_down| matches!(*event, Event::PointerButton { pressed, .. } if pressed == is_down);
        if let Some(release) = events.iter().position(|event| is_button(event, false)).filter(|_| self.settings) {
            let follows_press = events[..release].iter().any(|event| is_button(event, true));
            self.deferred = events.split_off(if follows_press { release } else { release + 1 });
        }
    }

    /// `scene` is called only if the app is open.
    pub fn show(
        &mut self,
        context: &Context,
        status: &Status,
        scene: impl FnOnce() -> SceneStatus,
        talk: Option<&Talk>,
        messages: Messages,
    ) -> Vec<Action> {
        let mut actions = Vec::new();
        if let Some(talk) = talk {
            slides::show(context, talk, messages.problem.or(messages.notice));
        }
        let app = self.settings.then(|| self.app.show(context, &scene(), &mut actions));
        let has_room =
            |width: f32, part: fn(&app::Shown) -> Rect| app.as_ref().is_none_or(|app| part(app).left() >= width);
        match self.timings {
            _ if talk.is_some() => {}
            Timings::Panel if has_room(timings::WIDTH + 4.0 * EDGE, |app| app.sheet.union(app.tabs)) => {
                _ = panel(context, "timings", Align2::LEFT_TOP, 0.0, 1.0, |ui| timings::show(ui, status, &mut actions))
            }
            Timings::Line | Timings::Panel if has_room(LINE_WIDTH, |app| app.tabs) => {
                _ = panel(context, "line", Align2::LEFT_TOP, 0.0, 1.0, |ui| timings::line(ui, status, &mut actions))
            }
            _ => {}
        }
        if self.keys == Keys::Window {
            // The app may lie where the bar would.
            self.is_pointer_idle =
                !self.settings && !self.bar.show(context, status.paused, talk.is_some(), &mut actions);
            let is_double = context.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
            if is_double && !context.is_pointer_over_egui() && self.dialog.is_none() {
                actions.push(Action::ToggleFullscreen);
            }
        }
        let sheet = app.as_ref().map(|app| app.sheet);
        self.dialog = self.dialog.take().or(app.and_then(|app| app.dialog));
        self.dialog.take_if(|dialog| !dialog.show(context, &mut actions));
        if self.help {
            help::show(context, self.keys);
        }
        let now = context.input(|input| input.time);
        self.has_hint &= !self.settings && now - *self.first_shown.get_or_insert(now) < HINT_SECONDS;
        if talk.is_none() {
            let rise = if self.settings || self.is_pointer_idle { 0.0 } else { bar::HEIGHT };
            let notice = messages.notice.or(self.has_hint.then_some(HINT));
            Messages { notice, ..messages }.show(context, sheet, rise, &mut actions);
        }
        actions
    }
}

/// Small, dim text for remarks.
fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).size(11.5).color(FAINT)
}

fn panel_frame() -> egui::Frame {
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
    // The help stays readable over the larger panels.
    let order = if anchor.y() == egui::Align::Min { egui::Order::Middle } else { egui::Order::Foreground };
    let frame = if ["line", "bar"].contains(&name) {
        panel_frame().inner_margin(Margin::symmetric(8, 6))
    } else {
        panel_frame()
    };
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
