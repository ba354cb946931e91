//! The buttons that come up when the pointer moves, and fade again.

use egui::{Align2, Context, Pos2};

use super::{Action, panel};
use crate::editor::{Command, EditCommand};

/// In seconds.
const STAY: f64 = 2.5;
const FADE: f64 = 0.5;
/// A notice is moved up by this much, so that it does not cover the bar.
pub const HEIGHT: f32 = 56.0;

#[derive(Default)]
pub struct Bar {
    pointer: Option<Pos2>,
    last_use: Option<f64>,
}

impl Bar {
    /// Returns whether it can be seen.
    pub fn show(&mut self, context: &Context, is_paused: bool, is_racing: bool, actions: &mut Vec<Action>) -> bool {
        let (now, pointer, is_pressed) =
            context.input(|input| (input.time, input.pointer.latest_pos(), input.pointer.any_pressed()));
        // A window that opens under the pointer has not seen it move.
        let has_moved = std::mem::replace(&mut self.pointer, pointer).zip(pointer).is_some_and(|(from, to)| from != to);
        if has_moved || is_pressed {
            self.last_use = Some(now);
        }
        let opacity = self.last_use.map_or(0.0, |last| ((STAY + FADE - (now - last)) / FADE).min(1.0)) as f32;
        if opacity <= 0.0 {
            return false;
        }
        let buttons = [
            ("Previous", "Left", EditCommand::Previous.into()),
            (if is_paused { "Play" } else { "Pause" }, "Space", Action::Engine(Command::TogglePause)),
            ("Next", "Right", EditCommand::Next.into()),
            ("Scenes", "S", Action::ToggleSettings),
            (if is_racing { "End race" } else { "Race" }, "R", Action::ToggleRace),
            ("Full screen", "F, or a double click", Action::ToggleFullscreen),
        ];
        let response = panel(context, "bar", Align2::CENTER_BOTTOM, 0.0, opacity, |ui| {
            ui.horizontal(|ui| {
                for (label, key, action) in buttons {
                    // Each has a key of its own, so Tab passes them by.
                    let button = egui::Button::new(label).sense(egui::Sense::CLICK).min_size([60.0, 26.0].into());
                    if ui.add(button).on_hover_text(key).clicked() {
                        actions.push(action);
                    }
                }
            });
        });
        if response.contains_pointer() {
            self.last_use = Some(now);
        }
        true
    }
}
