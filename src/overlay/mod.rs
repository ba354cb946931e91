//! egui's output, kept in main memory so that any presenter, also a rebuilt one, can draw it.

pub mod raster;
mod theme;

use std::collections::HashMap;
use std::sync::Arc;

use egui::{ClippedPrimitive, ColorImage, ImageData, TextureId};
pub use theme::{ACCENT, BUDGET, FAINT, TEXT, colour_of, new_context};

pub struct Texture {
    pub image: Arc<ColorImage>,
    /// Changes whenever the image does.
    pub revision: u64,
}

#[derive(Default)]
pub struct Overlay {
    pub primitives: Vec<ClippedPrimitive>,
    pub pixels_per_point: f32,
    pub textures: HashMap<TextureId, Texture>,
    revisions: u64,
}

impl Overlay {
    pub fn update(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        self.pixels_per_point = output.pixels_per_point;
        self.primitives = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas {
                let ImageData::Color(image) = delta.image;
                self.revisions += 1;
                match (delta.pos, self.textures.get_mut(&id)) {
                    (Some(corner), Some(texture)) => {
                        patch(Arc::make_mut(&mut texture.image), corner, &image);
                        texture.revision = self.revisions;
                    }
                    _ => drop(self.textures.insert(id, Texture { image, revision: self.revisions })),
                }
            }
        }
        for id in output.textures_delta.free.drain() {
            self.textures.remove(&id);
        }
    }
}

fn patch(image: &mut ColorImage, [left, top]: [usize; 2], part: &ColorImage) {
    let width = image.width();
    for (row, pixels) in image.pixels_mut().chunks_mut(width).skip(top).zip(part.pixels().chunks(part.width().max(1))) {
        row[left..left + pixels.len()].copy_from_slice(pixels);
    }
}
