//! The extra passes that some looks ask for: streamlines before the look, and bloom after it.

use wgpu::BufferUsages;

use super::Objects;
use super::passes::{Binding, LIGHT, Pass, Passes, Resource, USAGE, buffer, slot, texture};
use crate::frame::{Frame, SEGMENTS};

#[derive(Default)]
pub struct Streamlines {
    traced: Option<wgpu::Buffer>,
    inked: Option<wgpu::Buffer>,
}

impl Streamlines {
    /// Draws the lines, and adds what the look needs to read them to `inputs`.
    pub fn draw(
        &mut self,
        passes: &mut Passes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        inputs: &mut Vec<Binding>,
    ) {
        let ((_, roots), [width, height]) = (frame.roots(), frame.lit_size().map(|side| side as usize));
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let points = roots[0] as usize * roots[1] as usize * (SEGMENTS as usize + 1);
        let traced = passes.device().sized_buffer(&mut self.traced, "streamline points", points * 8, usage);
        let inked = passes.device().sized_buffer(&mut self.inked, "streamline ink", width * height * 4, usage);
        encoder.clear_buffer(inked, 0, None);
        inputs.extend([buffer(slot::TRACED, traced), buffer(slot::INKED, inked)]);
        passes.run(encoder, Pass::TraceLines, inputs, roots);
        passes.run(encoder, Pass::DrawLines, inputs, [roots[0] * SEGMENTS, roots[1]]);
    }
}

pub struct Bloom {
    bilinear: wgpu::Sampler,
    light: Option<wgpu::TextureView>,
    coarse: [Option<wgpu::TextureView>; 3],
}

impl Bloom {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { bilinear: device.bilinear_sampler(), light: None, coarse: Default::default() }
    }

    /// Runs the look on `inputs`, whose first is the uniforms, and has the `last` pass write `picture`.
    pub fn draw(
        &mut self,
        passes: &mut Passes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        inputs: &[Binding],
        (last, picture): (Pass, Binding),
    ) {
        let (samples, uniforms) = (frame.lit_size(), &inputs[0]);
        // One more, because the canvas's grid of texels need not start where the samples do.
        let texels = samples.map(|side| side.div_ceil(frame.view.bloom_step()) + 1);
        let light = passes.device().sized_texture(&mut self.light, "light", samples, LIGHT, USAGE);
        let [tight, wide, spare] =
            self.coarse.each_mut().map(|slot| passes.device().sized_texture(slot, "bloom", texels, LIGHT, USAGE));

        passes.run(encoder, Pass::DrawUnbloomed, &[inputs, &[texture(slot::LIGHT_OUT, light)]].concat(), samples);
        for (pass, from, to) in [
            (Pass::GatherLight, light, tight),
            (Pass::BlurTightAcross, tight, spare),
            (Pass::BlurTightDown, spare, tight),
            (Pass::BlurWideAcross, tight, spare),
            (Pass::BlurWideDown, spare, wide),
        ] {
            passes.run(
                encoder,
                pass,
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
            texture(slot::TIGHT_GLOW, tight),
            texture(slot::WIDE_GLOW, wide),
        ];
        passes.run(encoder, last, &bindings, frame.view.size);
    }
}
