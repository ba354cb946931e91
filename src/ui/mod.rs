//! The egui panels. They read a status and return commands; they know nothing of wgpu or winit.

mod graph;
mod help;
mod keys;
mod saver;
mod settings;
mod sliders;
mod timings;

use egui::{Align2, Color32, Context, Id, Margin, Vec2};
pub use keys::Keys;

use crate::engine::{Command, SceneStatus, Status};
use crate::overlay::{BUDGET, FAINT, TEXT, colour_of};
use crate::talk::{Cue, Talk, slides};

/// What a key or a click asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Engine(Command),
    ToggleTimings,
    ToggleSettings,
    ToggleHelp,
    ToggleFullscreen,
    EnterFullscreen,
    NextMonitor,
    Screenshot,
    ToggleRace,
    Cue(Cue),
    SaveChart,
    /// Leaves full screen, or else quits.
    Escape,
    Quit,
}

const EDGE: f32 = 12.0;

/// Which panels are open.
#[derive(Default)]
pub struct Panels {
    pub keys: Keys,
    pub timings: bool,
    pub help: bool,
    pub settings: bool,
    settings_panel: settings::SettingsPanel,
}

impl Panels {
    pub fn new(timings: bool) -> Self {
        Self { timings, ..Self::default() }
    }

    /// `scene` is asked only if the settings are open.
    pub fn show(
        &mut self,
        context: &Context,
        status: &Status,
        scene: impl FnOnce() -> SceneStatus,
        talk: Option<&Talk>,
        notice: Option<&str>,
    ) -> Vec<Action> {
        let mut actions = Vec::new();
        if let Some(talk) = talk {
            slides::show(context, talk, notice);
        } else if self.timings {
            panel(context, "timings", Align2::LEFT_TOP, |ui| timings::show(ui, status, &mut actions));
        }
        if self.settings {
            let height = (context.content_rect().height() - 4.0 * EDGE).max(4.0 * EDGE);
            panel(context, "settings", Align2::RIGHT_TOP, |ui| {
                let commands = self.settings_panel.show(ui, &scene(), height);
                actions.extend(commands.into_iter().map(|command| Action::Engine(Command::Scene(command))));
            });
        }
        if self.help {
            help::show(context, self.keys);
        }
        if let Some(notice) = notice.filter(|_| talk.is_none()) {
            panel(context, "notice", Align2::CENTER_BOTTOM, |ui| {
                ui.set_max_width((context.content_rect().width() - 6.0 * EDGE).max(10.0 * EDGE));
                ui.colored_label(TEXT, notice);
            });
        }
        actions
    }
}

fn panel(context: &Context, name: &str, anchor: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    let frame = egui::Frame::new()
        .fill(Color32::from_rgba_unmultiplied(14, 15, 20, 228))
        .corner_radius(8)
        .inner_margin(Margin::same(12));
    let inset: Vec2 = -EDGE * anchor.to_sign();
    // Notices and help stay readable over the larger panels.
    let order = if anchor.x() == egui::Align::Center { egui::Order::Foreground } else { egui::Order::Middle };
    egui::Area::new(Id::unique(name))
        .order(order)
        .anchor(anchor, inset)
        .fade_in(false)
        .show(context, |ui| frame.show(ui, contents));
}

#[cfg(test)]
mod tests;
