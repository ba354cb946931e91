//! Cross-fading from one picture to another.

use super::passes::{PICTURE, Passes, USAGE, buffer, slot, texture};
use super::{Picture, Pixels};
use crate::gpu::{Gpu, size_of_view};

const SOURCE: &str = concat!(include_str!("../../shaders/colour.wgsl"), include_str!("../../shaders/fade.wgsl"));

struct OnDevice {
    gpu: Gpu,
    passes: Passes,
    share: wgpu::Buffer,
    belt: wgpu::util::StagingBelt,
    mixed: Option<wgpu::TextureView>,
}

pub struct Fader {
    device: Option<OnDevice>,
    mixed: Pixels,
}

impl Fader {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let device = gpu.map(|gpu| OnDevice {
            gpu: gpu.clone(),
            passes: Passes::new(gpu, "fade", SOURCE),
            share: gpu.buffer("fade", 16, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST),
            belt: wgpu::util::StagingBelt::new(gpu.device.clone(), 256),
            mixed: None,
        });
        Self { device, mixed: Pixels::default() }
    }

    /// `share` is how much of `arriving` shows.
    pub fn mix(&mut self, leaving: Picture, arriving: Picture, share: f64) {
        match (leaving, arriving, &mut self.device) {
            (
                Picture::Texture(leaving),
                Picture::Texture(arriving),
                Some(OnDevice { gpu, passes, share: uniform, belt, mixed }),
            ) => {
                let size = size_of_view(arriving);
                let mixed = gpu.sized_texture(mixed, "cross-fade", size, PICTURE, USAGE);
                let mut encoder = gpu.encoder("cross-fade");
                gpu.write(belt, &mut encoder, uniform, bytemuck::bytes_of(&[share as f32; 4]));
                let bindings = [
                    buffer(slot::UNIFORMS, uniform),
                    texture(slot::PICTURE, mixed),
                    texture(slot::LIGHT_IN, leaving),
                    texture(slot::SECOND_IN, arriving),
                ];
                passes.run(&mut encoder, "cross_fade", &bindings, size);
                gpu.queue.submit([encoder.finish()]);
            }
            (Picture::Memory(leaving), Picture::Memory(arriving), _) => {
                self.mixed.clone_from(arriving);
                // Encoded values are mixed here: without a driver there is no time for more.
                if leaving.size == arriving.size {
                    let weight = (share * 256.0) as u32;
                    self.mixed
                        .values
                        .iter_mut()
                        .zip(&leaving.values)
                        .for_each(|(pixel, &under)| *pixel = Pixels::mix(under, *pixel, weight));
                }
            }
            _ => {}
        }
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        match &self.device {
            Some(device) => device.mixed.as_ref().map(Picture::Texture),
            None => (!self.mixed.values.is_empty()).then_some(Picture::Memory(&self.mixed)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shader_is_valid() {
        assert_eq!(crate::gpu::testing::validate(super::SOURCE).entry_points.len(), 1);
    }
}
