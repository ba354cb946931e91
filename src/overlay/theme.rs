//! The colours and fonts of panels and slides.

use std::sync::{Arc, LazyLock};

use egui::epaint::text::{FallbackRequest, FontProvider};
use egui::{Color32, Context};
use egui_system_font_provider::SystemFontProvider;

use crate::backend::Kind;

pub const TEXT: Color32 = Color32::from_gray(235);
/// The time that one frame may take.
pub const BUDGET: Color32 = Color32::from_rgb(255, 110, 90);
/// Behind what is chosen, and the buttons that matter most.
pub const ACCENT: Color32 = Color32::from_rgb(44, 92, 158);
pub const FAINT: Color32 = Color32::from_gray(165);

/// Not listed until a letter needs them.
static SYSTEM_FONTS: LazyLock<SystemFontProvider> = LazyLock::new(SystemFontProvider::new);

pub fn new_context() -> Context {
    let context = Context::default();
    context.add_font_provider(Arc::new(|request: &FallbackRequest| SYSTEM_FONTS.font_for(request)));
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.interaction.selectable_labels = false;
        style.visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        style.visuals.widgets.inactive.fg_stroke.color = TEXT;
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.spacing.slider_rail_height = 5.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.visuals.selection.bg_fill = ACCENT;
        let widgets = &mut style.visuals.widgets;
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) =
            (Color32::from_rgb(58, 62, 74), Color32::from_rgb(44, 47, 57));
        for state in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
            state.corner_radius = 5.into();
        }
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
