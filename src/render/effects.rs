//! The extra passes that some looks ask for: streamlines before the look, and bloom after it.

use wgpu::BufferUsages;

use super::Objects;
use super::pass::{LIGHT, Pass, USAGE, slot};
use super::passes::{Binding, Passes, buffer, texture};
use crate::frame::{Frame, SEGMENTS, STROKE_LENGTH};

/// Threads to one segment of a streamline: about one for every two samples of its length.
/// A software adapter gains nothing from more than one.
pub fn threads_per_segment(frame: &Frame, is_software: bool) -> u32 {
    let samples = STROKE_LENGTH / f64::from(SEGMENTS) / frame.grid().pitch;
    if is_software { 1 } else { ((samples / 2.0) as u32).clamp(1, 8).next_power_of_two() }
}

#[derive(Default)]
pub struct Streamlines {
    traced: Option<wgpu::Buffer>,
    inked: Option<wgpu::Buffer>,
    blank: Option<wgpu::Buffer>,
}

impl Streamlines {
    /// Draws the lines, and adds what the look needs to read them to `inputs`.
    pub fn draw(
        &mut self,
        passes: &mut Passes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        threads_per_segment: u32,
        inputs: &mut Vec<Binding>,
    ) {
        let ((_, roots), [width, height]) = (frame.roots(), frame.lit().size.map(|side| side as usize));
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let points = roots[0] as usize * roots[1] as usize * (SEGMENTS as usize + 1);
        let traced = passes.device().sized_buffer(&mut self.traced, "streamline points", points * 8, usage);
        let inked = passes.device().sized_buffer(&mut self.inked, "streamline ink", width * height * 4, usage);
        encoder.clear_buffer(inked, 0, None);
        // `flow` and `stroke` may call `strokes()` too. A pass cannot read what it writes, so they find none.
        let blank = passes.device().sized_buffer(&mut self.blank, "no ink", 4, usage);
        let own = [buffer(slot::TRACED, traced), buffer(slot::INK_OUT, inked), buffer(slot::INK_IN, blank)];
        let bindings = [&inputs[..], &own].concat();
        passes.add(Pass::TraceLines, &bindings, roots);
        passes.add(Pass::DrawLines, &bindings, [roots[0] * SEGMENTS * threads_per_segment, roots[1]]);
        inputs.push(buffer(slot::INK_IN, inked));
    }
}

#[derive(Default)]
pub struct Bloom {
    light: Option<wgpu::TextureView>,
    columns: Option<wgpu::TextureView>,
    coarse: [Option<wgpu::TextureView>; 3],
}

impl Bloom {
    /// Runs the look on `inputs`, whose first is the uniforms, and has the `last` pass write `picture`.
    pub fn draw(&mut self, passes: &mut Passes, frame: &Frame, inputs: &[Binding], (last, picture): (Pass, Binding)) {
        use slot::{LIGHT_IN, LIGHT_OUT, SECOND_IN, SECOND_OUT};
        let ((step, _, texels), uniforms, device) = (frame.bloom_texels(), &inputs[..1], passes.device());
        let strips = [texels[0] * step, texels[1]];
        let light = device.sized_texture(&mut self.light, "light", frame.drawn.size, LIGHT, USAGE);
        let columns = device.sized_texture(&mut self.columns, "bloom columns", strips, LIGHT, USAGE);
        let [glow, tight, wide] =
            self.coarse.each_mut().map(|slot| device.sized_texture(slot, "bloom", texels, LIGHT, USAGE));

        let unbloomed = [inputs, &[texture(LIGHT_OUT, light), texture(SECOND_OUT, columns)]].concat();
        passes.add_costing(Pass::DrawUnbloomed, &unbloomed, strips, frame.lit().size);
        let mut add = |pass: Pass, given: &[Binding], textures: &[(u32, &wgpu::TextureView)], size: [u32; 2]| {
            let textures = textures.iter().map(|&(slot, view)| texture(slot, view));
            passes.add(pass, &given.iter().cloned().chain(textures).collect::<Vec<_>>(), size);
        };
        add(Pass::GatherLight, uniforms, &[(LIGHT_IN, columns), (LIGHT_OUT, glow)], texels);
        add(Pass::BlurAcross, uniforms, &[(LIGHT_IN, glow), (LIGHT_OUT, tight), (SECOND_OUT, wide)], texels);
        add(Pass::BlurDown, uniforms, &[(LIGHT_IN, tight), (SECOND_IN, wide), (LIGHT_OUT, glow)], texels);
        add(last, &[inputs[0].clone(), picture], &[(LIGHT_IN, light), (SECOND_IN, glow)], frame.drawn.size);
    }
}
