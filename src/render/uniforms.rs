//! The host's side of `shaders/frame.wgsl`.

use bytemuck::Zeroable;

use super::between::WarpLayout;
use super::daylight::Daylight;
use super::space::Space;
use super::theming::Theming;
use crate::field::MAX_FIELDS;
use crate::frame::Frame;
use crate::scene::{Look, colour};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Uniforms {
    origin: [i32; 2],
    size: [u32; 2],
    first_sample: [i32; 2],
    samples: [u32; 2],
    canvas: [f32; 2],
    corner: [f32; 2],
    pitch: f32,
    brightness: f32,
    field_count: u32,
    seed: u32,
    cycle: f32,
    ticks: u32,
    bloom_step: u32,
    bloom: f32,
    first_root: [i32; 2],
    roots: [u32; 2],
    lit: [u32; 2],
    inset: [u32; 2],
    bloom_start: [u32; 2],
    bloom_texels: [u32; 2],
    first_pixel: [u32; 2],
    pixels: [u32; 2],
    view_start: [f32; 2],
    spacing: f32,
    layers: u32,
    pens: u32,
    theme: u32,
    headroom: f32,
    is_key: u32,
    field_transform: [f32; 4],
    last_field_sample: [f32; 2],
    padding: [u32; 2],
    sound: [f32; 4],
    theme_ends: [[f32; 4]; 2],
    params: [f32; Look::MAX_PARAMS],
    colours: [[f32; 4]; Look::MAX_COLOURS],
    space: Space,
    daylight: Daylight,
    warp: WarpLayout,
}

impl Uniforms {
    /// All that the passes after the look read. Most frames are made from keys alone, and then this seldom changes.
    pub fn without_look(frame: &Frame, warp: WarpLayout) -> Self {
        let Frame { view, drawn, .. } = frame;
        Self {
            origin: drawn.first,
            size: drawn.size,
            brightness: frame.brightness as f32,
            first_pixel: view.origin,
            pixels: view.size,
            view_start: frame.framing().start.map(|start| start as f32),
            spacing: drawn.spacing as f32,
            headroom: frame.headroom as f32,
            warp,
            ..Self::zeroed()
        }
    }

    pub fn new(frame: &Frame, threads_per_segment: u32, warp: WarpLayout) -> Self {
        let (Frame { job, view, drawn, .. }, scene) = (frame, &frame.scene);
        let ((first_root, roots), (bloom_step, bloom_start, bloom_texels)) = (frame.roots(), frame.bloom_texels());
        let theming = Theming::of(scene);
        let padded = |[red, green, blue]: colour::Triple| [red as f32, green as f32, blue as f32, 0.0];
        let (samples, in_fields) = (drawn.grown(frame.margin), frame.field_samples());
        let scale = samples.spacing / in_fields.spacing;
        let offset =
            |axis: usize| (f64::from(samples.first[axis]) + 0.5) * scale - 0.5 - f64::from(in_fields.first[axis]);
        Self {
            first_sample: samples.first,
            samples: samples.size,
            canvas: view.canvas.map(|side| (f64::from(side) / drawn.spacing) as f32),
            corner: view.corner(scene.zoom).map(|start| start as f32),
            pitch: frame.grid().pitch as f32,
            field_count: scene.fields.len() as u32,
            seed: scene.seed,
            cycle: frame.cycle as f32,
            ticks: (frame.turn * 2f64.powi(32)) as u32,
            bloom_step,
            bloom: scene.look.bloom().map_or(0.0, |bloom| bloom.value_with(frame.sound) as f32),
            first_root,
            roots,
            lit: frame.lit().size,
            inset: [frame.inset; 2],
            bloom_start: bloom_start.map(|start| frame.inset + start),
            bloom_texels,
            layers: (0..MAX_FIELDS).map(|index| (job.fine.layer_of(index) as u32) << (4 * index)).sum(),
            pens: threads_per_segment,
            theme: theming.step as u32,
            is_key: frame.is_key.into(),
            field_transform: [offset(0), offset(1), scale, 0.0].map(|value| value as f32),
            last_field_sample: in_fields.size.map(|side| side as f32 - 1.0),
            sound: frame.sound,
            theme_ends: theming.ends.map(padded),
            params: std::array::from_fn(|index| {
                scene.look.params.get(index).map_or(0.0, |param| param.value_with(frame.sound) as f32)
            }),
            colours: std::array::from_fn(|index| {
                padded(
                    scene.look.colours.get(index).map_or([0.0; 3], |param| colour::linear(param.under(&scene.palette))),
                )
            }),
            space: Space::new(frame),
            daylight: Daylight::new(frame),
            ..Self::without_look(frame, warp)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::testing::{assert_same_layout, validate};
    use crate::scene::NO_FILES;

    #[test]
    fn the_struct_is_the_shaders() {
        let module = validate(&crate::render::program::source(&Look::find("plain", NO_FILES).unwrap(), false));
        assert_same_layout!(
            module,
            "Frame",
            Uniforms,
            origin,
            size,
            first_sample,
            samples,
            canvas,
            corner,
            pitch,
            brightness,
            field_count,
            seed,
            cycle,
            ticks,
            bloom_step,
            bloom,
            first_root,
            roots,
            lit,
            inset,
            bloom_start,
            bloom_texels,
            first_pixel,
            pixels,
            view_start,
            spacing,
            layers,
            pens,
            theme,
            headroom,
            is_key,
            field_transform,
            last_field_sample,
            sound,
            theme_ends,
            params,
            colours,
            space,
            daylight,
            warp
        );
    }
}
