//! The small parts that the settings panel is made of.

use std::ops::RangeInclusive;

use egui::{
    Align, CollapsingHeader, Color32, Label, Layout, Response, RichText, Sense, Slider, Stroke, StrokeKind, Ui, Vec2,
    vec2,
};

use crate::ui::{FAINT, faint};

pub const WIDTH: f32 = 350.0;
pub const GAP: f32 = 6.0;
const LABEL_WIDTH: f32 = 92.0;

pub fn heading(ui: &mut Ui, text: &str, remark: &str) {
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        ui.label(RichText::new(text).size(15.0).color(Color32::WHITE));
        ui.add(Label::new(faint(remark)).truncate());
    });
}

/// A collapsible section that starts closed. Returns what `contents` returns while it is open.
pub fn section<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let header = CollapsingHeader::new(RichText::new(title).size(15.0).color(Color32::WHITE));
    header.show_unindented(ui, contents).body_returned
}

/// A label in the first column. `widget` adds the rest of the row, and returns the widget that the label names.
pub fn row(ui: &mut Ui, label: &str, widget: impl FnOnce(&mut Ui) -> Response) -> Response {
    let labelled = |ui: &mut Ui| {
        let label = ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 20.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.add(Label::new(label.replace('_', " ")).truncate())
        });
        ui.spacing_mut().slider_width = ui.available_width() - 66.0;
        widget(ui).labelled_by(label.inner.id)
    };
    ui.horizontal(labelled).inner
}

/// A value from a file may lie outside the slider's range, and must not change by being shown.
pub fn slider<N: egui::emath::Numeric>(value: &mut N, range: RangeInclusive<N>) -> Slider<'_> {
    Slider::new(value, range).clamping(egui::SliderClamping::Edits).trailing_fill(true)
}

/// A button that `paint` draws.
pub fn tile(ui: &mut Ui, size: Vec2, label: &str, is_chosen: bool, paint: impl FnOnce(&Ui, egui::Rect)) -> Response {
    let response = ui.allocate_response(size, Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, label));
    if ui.is_rect_visible(response.rect) {
        paint(ui, response.rect);
        let colour = match (response.has_focus(), is_chosen, response.hovered()) {
            (true, ..) => ui.visuals().selection.stroke.color,
            (_, true, _) => Color32::WHITE,
            (.., true) => FAINT,
            _ => Color32::TRANSPARENT,
        };
        ui.painter().rect_stroke(response.rect, 2.0, Stroke::new(2.0, colour), StrokeKind::Outside);
    }
    response
}

/// The width of each of `count` widgets that share a row.
pub fn share_of_row(count: usize) -> f32 {
    (WIDTH - GAP * (count - 1) as f32) / count as f32
}
