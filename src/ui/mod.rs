//! The egui panels. They read a status and return commands; they know nothing of wgpu or winit.

mod graph;
mod help;
mod keys;
pub mod overlay;
pub mod raster;
mod saver;
mod settings;
mod sliders;
pub mod talk;
mod timings;

use egui::{Align2, Color32, Context, Id, Margin, Vec2};
pub use keys::Keys;

use crate::backend::Kind;
use crate::engine::talk::Talk;
use crate::engine::{Command, SceneStatus, Status};

/// What a key or a click asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Engine(Command),
    ToggleTimings,
    ToggleSettings,
    ToggleHelp,
    ToggleFullscreen,
    EnterFullscreen,
    SaveChart,
    /// Leaves full screen, or else quits.
    Escape,
    Quit,
}

const EDGE: f32 = 12.0;
const TEXT: Color32 = Color32::from_gray(235);
/// The time that one frame may take.
const BUDGET: Color32 = Color32::from_rgb(255, 110, 90);
const FAINT: Color32 = Color32::from_gray(165);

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
            talk::show(context, talk, notice);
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
            panel(context, "help", Align2::CENTER_CENTER, |ui| help::show(ui, self.keys));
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

pub fn new_context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.interaction.selectable_labels = false;
        style.visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        style.visuals.widgets.inactive.fg_stroke.color = TEXT;
    });
    context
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

/// From the Okabe-Ito palette, which people with any common colour blindness can tell apart.
fn colour_of(kind: Kind) -> Color32 {
    match kind {
        Kind::Cuda => Color32::from_rgb(0x00, 0x9e, 0x73),
        Kind::Wgpu => Color32::from_rgb(0x56, 0xb4, 0xe9),
        Kind::Cpu => Color32::from_rgb(0xe6, 0x9f, 0x00),
        Kind::Reference => Color32::from_rgb(0xcc, 0x79, 0xa7),
    }
}

#[cfg(test)]
mod tests;
