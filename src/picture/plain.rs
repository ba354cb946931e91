//! The `plain` look on the CPU: what is shown where there is no graphics driver, and the oracle
//! for the shaders' palette, sRGB and dither code.

use fearless_simd::{Level, dispatch};
use half::f16;
use rayon::prelude::*;

use super::dither::{dither, nearest};
use super::{Light, Picture, Pixels};
use crate::field::Fields;
use crate::frame::Frame;
use crate::render::Form;
use crate::scene::{Palette, colour};

/// Fine enough that taking the nearest entry is off by a small fraction of one 8-bit level.
const TABLE_LENGTH: usize = 8192;
/// Each channel of a table entry is a 21-bit fixed-point level, so that one load fetches all three.
const CHANNEL_BITS: usize = 21;
const LEVEL: f32 = 8192.0;
/// Pixels per stage: small enough for the stack, long enough to vectorise.
const BATCH: usize = 256;

/// The palette at one brightness. Each entry is three levels, or the bits of a texel of light.
struct Table {
    made_for: (Palette, f64, Form),
    entries: Box<[u64; TABLE_LENGTH]>,
}

impl Table {
    fn new(palette: &Palette, brightness: f64, form: Form) -> Self {
        let entry = |index: usize| {
            let light = colour::oklab_to_linear(palette.at(index as f64 / (TABLE_LENGTH - 1) as f64));
            let light = light.map(|channel| channel.clamp(0.0, 1.0) * brightness);
            if form == Form::Light {
                return bytemuck::cast(Light::texel(light));
            }
            let levels = light.map(|channel| (255.0 * colour::encode_srgb(channel) * f64::from(LEVEL)).round() as u64);
            levels[0] << (2 * CHANNEL_BITS) | levels[1] << CHANNEL_BITS | levels[2]
        };
        Self { made_for: (palette.clone(), brightness, form), entries: Box::new(std::array::from_fn(entry)) }
    }

    #[inline(always)]
    fn look_up(&self, values: &[f32]) -> [u64; BATCH] {
        let mut indices = [0; BATCH];
        for (index, value) in indices.iter_mut().zip(values) {
            *index = nearest((0.5 + 0.5 * value).clamp(0.0, 1.0) * (TABLE_LENGTH - 1) as f32) as usize % TABLE_LENGTH;
        }
        let mut entries = [0; BATCH];
        for (entry, index) in entries.iter_mut().zip(indices) {
            *entry = self.entries[index % TABLE_LENGTH];
        }
        entries
    }

    #[inline(always)]
    fn finish(&self, values: &[f32], [x, y]: [u32; 2], out: &mut [u32]) {
        for (offset, (pixel, entry)) in out.iter_mut().zip(self.look_up(values)).enumerate() {
            let level = |shift: usize| ((entry >> shift) as i32 & ((1 << CHANNEL_BITS) - 1)) as f32 / LEVEL;
            *pixel = dither([level(2 * CHANNEL_BITS), level(CHANNEL_BITS), level(0)], x.wrapping_add(offset as u32), y);
        }
    }

    #[inline(always)]
    fn light(&self, values: &[f32], out: &mut [[f16; 4]]) {
        out.copy_from_slice(bytemuck::cast_slice(&self.look_up(values)[..out.len()]));
    }
}

#[derive(Default)]
pub struct PlainPainter {
    table: Option<Table>,
    /// Only the form last painted holds anything.
    finished: Pixels,
    light: Light,
}

impl PlainPainter {
    /// The last picture painted.
    pub fn picture(&self) -> Option<Picture<'_>> {
        self.table.as_ref().map(|table| match table.made_for.2 {
            Form::Finished => Picture::Finished(&self.finished),
            Form::Light => Picture::Light(&self.light),
        })
    }

    pub fn paint(&mut self, frame: &Frame, fields: &Fields, form: Form) {
        let (palette, brightness) = (&frame.scene.palette, frame.brightness);
        self.table
            .take_if(|Table { made_for, .. }| (&made_for.0, made_for.1, made_for.2) != (palette, brightness, form));
        let table = &*self.table.get_or_insert_with(|| Table::new(palette, brightness, form));
        self.finished.resize(if form == Form::Finished { frame.view.size } else { [0; 2] });
        self.light.resize(if form == Form::Light { frame.view.size } else { [0; 2] });
        let level = Level::new();
        in_batches(
            frame,
            fields,
            &mut self.finished.values,
            |values, first, out| dispatch!(level, _simd => table.finish(values, first, out)),
        );
        in_batches(
            frame,
            fields,
            &mut self.light.values,
            |values, _, out| dispatch!(level, _simd => table.light(values, out)),
        );
    }
}

/// `colour` gets a run of the last field's values, and the place of its first pixel on the canvas.
fn in_batches<T: Send>(
    frame: &Frame,
    fields: &Fields,
    out: &mut [T],
    colour: impl Fn(&[f32], [u32; 2], &mut [T]) + Sync,
) {
    let view = frame.view;
    out.par_chunks_mut(view.size[0] as usize).enumerate().with_min_len(16).for_each(|(row, out)| {
        let values = fields.row(fields.shape.fields - 1, frame.sample_under(1, row));
        for (start, out) in (0..).step_by(BATCH).zip(out.chunks_mut(BATCH)) {
            let first = [view.origin[0] + start as u32, view.origin[1] + row as u32];
            if frame.scene.look.reads_ground() {
                colour(&std::array::from_fn::<_, BATCH, _>(|at| values[frame.sample_under(0, start + at)]), first, out);
            } else {
                colour(&values[frame.sample_under(0, start)..][..out.len()], first, out);
            }
        }
    });
}
