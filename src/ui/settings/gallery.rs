//! The scenes, as thumbnails to click.

use egui::{Align2, Color32, ColorImage, FontId, Rect, Ui, vec2};

use super::widgets::{share_of_row, tile};
use crate::editor::{EditCommand, SceneEntry, SceneStatus};
use crate::overlay::cached_texture;
use crate::ui::TEXT;

const COLUMNS: usize = 4;

pub fn show(ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<EditCommand>) {
    let width = share_of_row(COLUMNS);
    for row in status.gallery.chunks(COLUMNS) {
        ui.horizontal(|ui| {
            for entry @ SceneEntry { source, scene, .. } in row {
                let is_chosen = (&scene.name, scene.files.last()) == (&status.tuned.name, status.tuned.files.last());
                let paint = |ui: &Ui, rect: Rect| paint(ui, rect, entry);
                let response = tile(ui, vec2(width, width * 9.0 / 16.0), &scene.name, is_chosen, paint);
                if response.on_hover_text(format!("{}\n{}", scene.name, scene.description).trim()).clicked() {
                    commands.push(EditCommand::Show(source.clone()));
                }
            }
        });
    }
}

fn paint(ui: &Ui, rect: Rect, entry: &SceneEntry) {
    let painter = ui.painter_at(rect);
    let texture = entry.thumbnail.as_ref().map(|photo| {
        cached_texture(ui, photo, photo.size, || {
            ColorImage::from_rgb(photo.size.map(|side| side as usize), photo.bytes())
        })
    });
    match texture {
        Some(texture) => painter.image(texture, rect, Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0), Color32::WHITE),
        None => painter.rect_filled(rect, 0.0, Color32::from_gray(30)),
    };
    painter.rect_filled(rect.with_min_y(rect.bottom() - 14.0), 0.0, Color32::from_black_alpha(150));
    let (place, font) = (rect.left_bottom() + vec2(4.0, -1.0), FontId::proportional(11.0));
    painter.text(place, Align2::LEFT_BOTTOM, &entry.scene.name, font, TEXT);
}
