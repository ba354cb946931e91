//! The colours of panels and slides.

use egui::{Color32, Context};

use crate::backend::Kind;

pub const TEXT: Color32 = Color32::from_gray(235);
/// The time that one frame may take.
pub const BUDGET: Color32 = Color32::from_rgb(255, 110, 90);
pub const FAINT: Color32 = Color32::from_gray(165);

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

/// From the Okabe-Ito palette, which people with any common colour blindness can tell apart.
pub fn colour_of(kind: Kind) -> Color32 {
    match kind {
        Kind::Cuda => Color32::from_rgb(0x00, 0x9e, 0x73),
        Kind::Wgpu => Color32::from_rgb(0x56, 0xb4, 0xe9),
        Kind::Cpu => Color32::from_rgb(0xe6, 0x9f, 0x00),
        Kind::Reference => Color32::from_rgb(0xcc, 0x79, 0xa7),
    }
}
