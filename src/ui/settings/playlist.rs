//! Picking the scenes that take turns.

use egui::{Grid, Ui};

use super::widgets::{row, share_of_row, slider};
use crate::editor::{EditCommand, SceneStatus};
use crate::settings::{KeyPath, Value, keys, means_all};
use crate::ui::faint;

const COLUMNS: usize = 3;

pub fn edit(ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<EditCommand>) {
    let listed: Vec<String> = status.gallery.iter().map(|entry| entry.source.to_string_lossy().into()).collect();
    // The file's playlist, even where a flag hides it, since a tick changes that one.
    let chosen: Vec<String> =
        match status.sources.stored.get(KeyPath::top(keys::PLAYLIST)).map_or(&[][..], Value::texts) {
            names if means_all(names) => listed.clone(),
            names => names.iter().map(|name| name.to_string_lossy().into()).collect(),
        };
    ui.label(faint("Ticked scenes take turns: here, and in a screensaver or wallpaper with no scene of its own."));
    let width = share_of_row(COLUMNS) - 4.0;
    Grid::new("playlist").min_col_width(width).max_col_width(width).show(ui, |ui| {
        for (name, count) in listed.iter().zip(1..) {
            let is_it = |other: &String| other.to_lowercase() == name.to_lowercase();
            let mut is_ticked = chosen.iter().any(is_it);
            if ui.checkbox(&mut is_ticked, name).changed() {
                let others = chosen.iter().filter(|other| !is_it(other));
                commands.push(EditCommand::Set(keys::PLAYLIST, Value::list(others.chain(is_ticked.then_some(name)))));
            }
            if count % COLUMNS == 0 {
                ui.end_row();
            }
        }
    });
    ui.horizontal(|ui| {
        if ui.button("All").clicked() {
            commands.push(EditCommand::Set(keys::PLAYLIST, Value::list(&listed)));
        }
        if ui.button("None").clicked() {
            commands.push(EditCommand::Set(keys::PLAYLIST, None));
        }
    });
    let mut seconds = status.settings.dwell;
    if row(ui, "seconds each", |ui| ui.add(slider(&mut seconds, 5.0..=3600.0).logarithmic(true))).changed() {
        commands.push(EditCommand::Set(keys::DWELL, Some(Value::Number(seconds.round()))));
    }
}
