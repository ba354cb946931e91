//! The extra passes that some looks ask for: streamlines before the look, and bloom after it.

use wgpu::BufferUsages;

use super::Frame;
use super::passes::{Binding, LIGHT, Passes, Resource, USAGE, buffer, slot, texture};
use super::view::SEGMENTS;
use crate::gpu::Gpu;

#[derive(Default)]
pub struct Streamlines {
    traced: Option<wgpu::Buffer>,
    inked: Option<wgpu::Buffer>,
}

impl Streamlines {
    /// Draws the lines, and adds what the look needs to read them to `inputs`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        passes: &mut Passes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        inputs: &mut Vec<Binding>,
    ) {
        let ((_, roots), [width, height]) = (frame.roots(), frame.lit_size().map(|side| side as usize));
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let points = roots[0] as usize * roots[1] as usize * (SEGMENTS as usize + 1);
        let traced = gpu.sized_buffer(&mut self.traced, "streamline points", points * 8, usage);
        let inked = gpu.sized_buffer(&mut self.inked, "streamline ink", width * height * 4, usage);
        encoder.clear_buffer(inked, 0, None);
        inputs.extend([buffer(slot::TRACED, traced), buffer(slot::INKED, inked)]);
        passes.run(encoder, "trace_lines", inputs, roots);
        passes.run(encoder, "draw_lines", inputs, [roots[0] * SEGMENTS, roots[1]]);
    }
}

pub struct Bloom {
    bilinear: wgpu::Sampler,
    light: Option<wgpu::TextureView>,
    coarse: [Option<wgpu::TextureView>; 3],
}

impl Bloom {
    pub fn new(gpu: &Gpu) -> Self {
        Self { bilinear: gpu.bilinear_sampler(), light: None, coarse: Default::default() }
    }

    /// Runs the look on `inputs`, whose first is the uniforms, and writes `picture`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        passes: &mut Passes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        inputs: &[Binding],
        picture: Binding,
    ) {
        let (samples, uniforms) = (frame.lit_size(), &inputs[0]);
        // One more, because the canvas's grid of texels need not start where the samples do.
        let texels = samples.map(|side| side.div_ceil(frame.view.bloom_step()) + 1);
        let light = gpu.sized_texture(&mut self.light, "light", samples, LIGHT, USAGE);
        let [tight, wide, spare] =
            self.coarse.each_mut().map(|slot| gpu.sized_texture(slot, "bloom", texels, LIGHT, USAGE));

        passes.run(encoder, "draw_light", &[inputs, &[texture(slot::LIGHT_OUT, light)]].concat(), samples);
        for (entry_point, from, to) in [
            ("gather_light", light, tight),
            ("blur_tight_across", tight, spare),
            ("blur_tight_down", spare, tight),
            ("blur_wide_across", tight, spare),
            ("blur_wide_down", spare, wide),
        ] {
            passes.run(
                encoder,
                entry_point,
                &[uniforms.clone(), texture(slot::LIGHT_IN, from), texture(slot::LIGHT_OUT, to)],
                texels,
            );
        }
        let sampler = (slot::SAMPLER, Resource::Sampler(self.bilinear.clone()));
        let bindings = [
            uniforms.clone(),
            picture,
            sampler,
            texture(slot::LIGHT_IN, light),
            texture(slot::SECOND_IN, tight),
            texture(slot::THIRD_IN, wide),
        ];
        passes.run(encoder, "add_bloom", &bindings, frame.view.size);
    }
}
