//! One picture of light, put together from the pictures of several views.

use wgpu::TextureUsages as Usage;

use super::{Light, Picture};
use crate::frame::{Framing, View};
use crate::gpu::Gpu;
use crate::render::{Finisher, Form, Mix, Objects, Painted, size_of_view};

const USAGE: Usage =
    Usage::TEXTURE_BINDING.union(Usage::RENDER_ATTACHMENT).union(Usage::COPY_SRC).union(Usage::COPY_DST);

pub struct Collage {
    gpu: Option<Gpu>,
    texture: Option<wgpu::TextureView>,
    light: Light,
}

impl Collage {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        Self { gpu: gpu.cloned(), texture: None, light: Light::default() }
    }

    /// `view` is where `picture` belongs. A canvas of another size starts the collage again, black.
    pub fn put(&mut self, view: View, picture: Picture) {
        if picture.framing() != Framing::whole(view.size) || picture.form() != Form::Light {
            return;
        }
        let ([x, y], [width, height]) = (view.origin, view.size);
        let Some(gpu) = &self.gpu else {
            let Picture::Light(part) = picture else { return };
            if self.light.size != view.canvas {
                self.light = Light::default();
                self.light.resize(view.canvas);
            }
            let rows = self.light.values.chunks_mut(view.canvas[0] as usize).skip(y as usize);
            for (row, part) in rows.zip(part.values.chunks(width as usize)) {
                row[x as usize..][..part.len()].copy_from_slice(part);
            }
            return;
        };
        let whole = gpu.device.sized_texture(&mut self.texture, "collage", view.canvas, Form::Light.format(), USAGE);
        let place =
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..whole.texture().as_image_copy() };
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if let Picture::Texture(part) = picture {
            gpu.record(|encoder| {
                encoder.copy_texture_to_texture(part.texture.texture().as_image_copy(), place, extent)
            });
        } else if let Picture::Light(part) = picture {
            // The queue's own writes would go ahead of what is recorded.
            gpu.submit();
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(8 * width), ..Default::default() };
            gpu.queue.write_texture(place, bytemuck::cast_slice(&part.values), layout, extent);
        }
    }

    /// Becomes the light of `mix`, at `size`. `finisher` is for the format of light, and is needed on a device.
    pub fn fill(&mut self, size: [u32; 2], mix: Mix<Picture>, finisher: Option<&mut Finisher>) {
        if let (Some(gpu), Some(finisher)) = (&self.gpu, finisher) {
            let whole = gpu.device.sized_texture(&mut self.texture, "collage", size, Form::Light.format(), USAGE);
            gpu.record(|encoder| {
                drop(finisher.record(encoder, mix.filter_map(Picture::texture), whole, [0; 2], Default::default()))
            });
        } else if let Some(Mix { picture, leaving }) = mix.filter_map(Picture::light) {
            let (leaving, share) = leaving.unwrap_or((picture, 0.0));
            self.light.mix(picture, leaving, share);
            self.light.stretch(size);
        }
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        let in_memory = (!self.light.values.is_empty()).then_some(Picture::Light(&self.light));
        let whole = |texture| Picture::Texture(Painted { texture, framing: Framing::whole(size_of_view(texture)) });
        self.texture.as_ref().map(whole).or(in_memory)
    }
}
