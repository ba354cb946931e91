//! One picture put together from the pictures of several views.

use super::passes::{PICTURE, USAGE};
use super::{Picture, Pixels, View};
use crate::gpu::Gpu;

pub struct Collage {
    device: Option<(Gpu, Option<wgpu::TextureView>)>,
    pixels: Pixels,
}

impl Collage {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        Self { device: gpu.map(|gpu| (gpu.clone(), None)), pixels: Pixels::default() }
    }

    /// `view` is where `picture` belongs. A canvas of another size starts the collage again, black.
    pub fn put(&mut self, view: View, picture: Picture) {
        if picture.size() != view.size {
            return;
        }
        let ([x, y], [width, height]) = (view.origin, view.size);
        let Some((gpu, slot)) = &mut self.device else {
            let Picture::Memory(part) = picture else { return };
            if self.pixels.size != view.canvas {
                self.pixels = Pixels::default();
                self.pixels.resize(view.canvas);
            }
            let rows = self.pixels.values.chunks_mut(view.canvas[0] as usize).skip(y as usize);
            for (row, part) in rows.zip(part.values.chunks(width as usize)) {
                row[x as usize..][..part.len()].copy_from_slice(part);
            }
            return;
        };
        let whole = gpu.sized_texture(slot, "collage", view.canvas, PICTURE, USAGE | wgpu::TextureUsages::COPY_DST);
        let place =
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..whole.texture().as_image_copy() };
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let mut encoder = gpu.encoder("collage");
        match picture {
            Picture::Texture(part) => encoder.copy_texture_to_texture(part.texture().as_image_copy(), place, extent),
            Picture::Memory(part) => {
                let rgba = |&pixel: &u32| {
                    let [red, green, blue] = Pixels::unpack(pixel);
                    [red, green, blue, 255]
                };
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
                gpu.queue.write_texture(place, &part.values.iter().flat_map(rgba).collect::<Vec<u8>>(), layout, extent);
            }
        }
        gpu.queue.submit([encoder.finish()]);
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        match &self.device {
            Some((_, texture)) => texture.as_ref().map(Picture::Texture),
            None => (!self.pixels.values.is_empty()).then_some(Picture::Memory(&self.pixels)),
        }
    }
}
