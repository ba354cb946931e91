//! The messages along the lower edge of the window: a notice for a few seconds, and an error until it is corrected.

use egui::{Align, Align2, Color32, Context, Label, Layout, Rect, RichText, Stroke, Ui, vec2};

use super::{Action, BUDGET, EDGE, TEXT, faint, panel_frame};
use crate::editor::EditCommand;

/// With less room than this beside the app, the messages lie over it.
const LEAST_WIDTH: f32 = 320.0;
const GREATEST_WIDTH: f32 = 760.0;

#[derive(Clone, Copy, Default)]
pub struct Messages<'a> {
    pub notice: Option<&'a str>,
    /// Why a file cannot be used.
    pub problem: Option<&'a str>,
    /// Whether the problem is with a scene that is not on screen, which the user may give up.
    pub is_dismissible: bool,
}

impl Messages<'_> {
    /// They stay `rise` above the edge, and beside the app's `sheet` if there is room.
    pub(super) fn show(self, context: &Context, sheet: Option<Rect>, rise: f32, actions: &mut Vec<Action>) {
        if self.notice.or(self.problem).is_none() {
            return;
        }
        let (anchor, align) =
            if sheet.is_some() { (Align2::LEFT_BOTTOM, Align::Min) } else { (Align2::CENTER_BOTTOM, Align::Center) };
        let room = sheet.map_or(context.content_rect().width(), |sheet| sheet.left()) - 2.0 * EDGE;
        let area = egui::Area::new(egui::Id::unique("messages")).order(egui::Order::Foreground).fade_in(false);
        // Only the button takes clicks, so that a notice never hides the app's buttons from the pointer.
        let area = area.anchor(anchor, -EDGE * anchor.to_sign() - vec2(0.0, rise)).interactable(self.problem.is_some());
        area.show(context, |ui| {
            ui.set_width(room.clamp(LEAST_WIDTH, GREATEST_WIDTH));
            ui.with_layout(Layout::top_down(align), |ui| {
                if let Some(notice) = self.notice {
                    let text = ui.painter().layout(
                        notice.into(),
                        egui::FontId::proportional(14.0),
                        TEXT,
                        ui.available_width() - 24.0,
                    );
                    ui.allocate_ui(text.size() + vec2(24.0, 24.0), |ui| panel_frame().show(ui, |ui| ui.label(text)));
                }
                if let Some(problem) = self.problem {
                    let frame = panel_frame().fill(Color32::from_rgb(46, 18, 20)).stroke(Stroke::new(1.5, BUDGET));
                    frame.show(ui, |ui| ui.vertical(|ui| self.error(ui, problem, actions)));
                }
            });
        });
    }

    fn error(self, ui: &mut Ui, problem: &str, actions: &mut Vec<Action>) {
        ui.set_width(ui.available_width());
        let title =
            if self.is_dismissible { "Error: the scene cannot be opened" } else { "Error in a file that was saved" };
        ui.label(RichText::new(title).size(16.0).color(BUDGET));
        ui.add(Label::new(RichText::new(problem).monospace()).wrap().selectable(true));
        ui.horizontal(|ui| {
            if self.is_dismissible && ui.button("Dismiss").clicked() {
                actions.push(EditCommand::DismissProblem.into());
            }
            ui.add(Label::new(faint("The picture follows as soon as you save a correction.")).wrap());
        });
    }
}
