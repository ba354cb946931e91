//! The frame-time graph: a bar for each frame's fields, a mark for each back end's figure, and a line for the time between frames.

use egui::{Align2, FontId, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::{BUDGET, FAINT, TEXT, colour_of};
use crate::engine::{Statistics, Status};

/// The axis is logarithmic: the back ends are five powers of ten apart.
const LOWEST_MS: f64 = 0.003;
const HIGHEST_MS: f64 = 3000.0;
const LABEL_WIDTH: f32 = 46.0;
const MARK_LENGTH: f32 = 22.0;

pub fn show(ui: &mut Ui, status: &Status, width: f32) {
    let (response, painter) = ui.allocate_painter(vec2(width, 104.0), Sense::hover());
    let plot = response.rect.with_max_x(response.rect.right() - LABEL_WIDTH);
    let y =
        |ms: f64| plot.bottom() - plot.height() * (ms / LOWEST_MS).log(HIGHEST_MS / LOWEST_MS).clamp(0.0, 1.0) as f32;
    let step = plot.width() / Statistics::HISTORY as f32;
    let x = |index: usize| plot.right() - (status.history.len() - index) as f32 * step;
    painter.rect_filled(plot, 0.0, egui::Color32::from_black_alpha(110));

    // One mesh, with no soft edges: bars are thinner than egui's feathering.
    let mut bars = egui::Mesh::default();
    for (index, frame) in status.history.iter().enumerate() {
        bars.add_colored_rect(
            Rect::from_x_y_ranges(x(index)..=x(index + 1), y(frame.work_ms)..=plot.bottom()),
            colour_of(frame.backend),
        );
    }
    painter.add(bars);
    for (backend, place) in status.backends.iter().zip(0_u8..) {
        let Some([field, transfer]) = backend.recent else { continue };
        let left = plot.left() + f32::from(place) * MARK_LENGTH;
        // The dark outline keeps it visible over bars of its own colour.
        for stroke in [Stroke::new(5.0, egui::Color32::BLACK), Stroke::new(2.5, colour_of(backend.kind))] {
            painter.hline(left..=left + MARK_LENGTH - 2.0, y(field.p50 + transfer.p50), stroke);
        }
    }

    let budget_ms = 1000.0 / status.fps;
    for (ms, label) in [(0.1, "0.1 ms".into()), (budget_ms, format!("{budget_ms:.1} ms")), (1000.0, "1 s".into())] {
        let is_budget = ms == budget_ms;
        let colour = if is_budget { BUDGET } else { FAINT };
        painter.hline(
            plot.x_range(),
            y(ms),
            Stroke::new(1.0, colour.gamma_multiply(if is_budget { 1.0 } else { 0.3 })),
        );
        painter.text(pos2(plot.right() + 5.0, y(ms)), Align2::LEFT_CENTER, label, FontId::proportional(11.0), colour);
    }
    let intervals: Vec<Pos2> =
        status.history.iter().enumerate().map(|(index, frame)| pos2(x(index), y(frame.interval_ms))).collect();
    painter.add(Shape::line(intervals, Stroke::new(1.0, TEXT)));
}
