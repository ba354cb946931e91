//! The scenes, as thumbnails to click.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align2, Color32, FontId, Rect, TextureHandle, Ui, vec2};

use super::widgets::{share_of_row, tile};
use crate::editor::{EditCommand, SceneEntry, SceneStatus};
use crate::picture::Photo;
use crate::ui::TEXT;

const COLUMNS: usize = 4;

#[derive(Default)]
pub struct Gallery {
    thumbnails: HashMap<PathBuf, (Arc<Photo>, TextureHandle)>,
}

impl Gallery {
    pub fn show(&mut self, ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<EditCommand>) {
        self.thumbnails.retain(|source, _| status.gallery.iter().any(|entry| entry.source == *source));
        let width = share_of_row(COLUMNS);
        for row in status.gallery.chunks(COLUMNS) {
            ui.horizontal(|ui| {
                for entry @ SceneEntry { source, scene, .. } in row {
                    let is_chosen =
                        (&scene.name, scene.files.last()) == (&status.tuned.name, status.tuned.files.last());
                    let paint = |ui: &Ui, rect: Rect| self.paint(ui, rect, entry);
                    let response = tile(ui, vec2(width, width * 9.0 / 16.0), &scene.name, is_chosen, paint);
                    if response.on_hover_text(format!("{}\n{}", scene.name, scene.description).trim()).clicked() {
                        commands.push(EditCommand::Show(source.clone()));
                    }
                }
            });
        }
    }

    fn paint(&mut self, ui: &Ui, rect: Rect, entry: &SceneEntry) {
        let painter = ui.painter_at(rect);
        match self.thumbnail(ui, entry) {
            Some(texture) => painter.image(texture, rect, Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0), Color32::WHITE),
            None => painter.rect_filled(rect, 0.0, Color32::from_gray(30)),
        };
        painter.rect_filled(rect.with_min_y(rect.bottom() - 14.0), 0.0, Color32::from_black_alpha(150));
        let (place, font) = (rect.left_bottom() + vec2(4.0, -1.0), FontId::proportional(11.0));
        painter.text(place, Align2::LEFT_BOTTOM, &entry.scene.name, font, TEXT);
    }

    fn thumbnail(&mut self, ui: &Ui, SceneEntry { source, thumbnail, .. }: &SceneEntry) -> Option<egui::TextureId> {
        let photo = thumbnail.as_ref()?;
        if self.thumbnails.get(source).is_none_or(|(known, _)| !Arc::ptr_eq(known, photo)) {
            let image = egui::ColorImage::from_rgb(photo.size.map(|side| side as usize), photo.bytes());
            let texture = ui.ctx().load_texture("thumbnail", image, egui::TextureOptions::LINEAR);
            self.thumbnails.insert(source.clone(), (photo.clone(), texture));
        }
        Some(self.thumbnails.get(source)?.1.id())
    }
}
