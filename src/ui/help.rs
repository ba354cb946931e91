//! The list of keys.

use egui::{RichText, Ui};

use super::Keys;

pub fn show(ui: &mut Ui, keys: Keys) {
    ui.label(RichText::new("Keys").size(18.0).strong());
    egui::Grid::new("keys").spacing([24.0, 4.0]).show(ui, |ui| {
        for binding in keys.bindings() {
            let name = |key: &egui::Key| if *key == egui::Key::Questionmark { "?" } else { key.name() };
            ui.monospace(binding.keys.iter().map(name).collect::<Vec<_>>().join(", "));
            ui.label(binding.help);
            ui.end_row();
        }
    });
}
