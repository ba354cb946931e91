//! Picking the scenes that take turns.

use egui::{Grid, Ui};

use super::widgets::{faint, row, share_of_row, slider};
use crate::engine::{SceneCommand, SceneStatus};

const COLUMNS: usize = 3;

pub fn edit(ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<SceneCommand>) {
    let listed: Vec<String> = status.gallery.iter().map(|exhibit| exhibit.source.to_string_lossy().into()).collect();
    let chosen = match &status.choices.playlist[..] {
        [only] if only.eq_ignore_ascii_case("all") => listed.clone(),
        names => names.into(),
    };
    ui.label(faint("Ticked scenes take turns: here, and in a screensaver or wallpaper with no scene of its own."));
    let width = share_of_row(COLUMNS) - 4.0;
    Grid::new("playlist").min_col_width(width).max_col_width(width).show(ui, |ui| {
        for (name, count) in listed.iter().zip(1..) {
            let is_it = |other: &String| other.to_lowercase() == name.to_lowercase();
            let mut is_ticked = chosen.iter().any(is_it);
            if ui.checkbox(&mut is_ticked, name).changed() {
                let others = chosen.iter().filter(|other| !is_it(other));
                commands.push(SceneCommand::Playlist(others.chain(is_ticked.then_some(name)).cloned().collect()));
            }
            if count % COLUMNS == 0 {
                ui.end_row();
            }
        }
    });
    ui.horizontal(|ui| {
        if ui.button("All").clicked() {
            commands.push(SceneCommand::Playlist(listed.clone()));
        }
        if ui.button("None").clicked() {
            commands.push(SceneCommand::Playlist(Vec::new()));
        }
    });
    let mut seconds = status.dwell;
    if row(ui, "seconds each", |ui| ui.add(slider(&mut seconds, 5.0..=3600.0).logarithmic(true))).changed() {
        commands.push(SceneCommand::Dwell(seconds.round()));
    }
}
