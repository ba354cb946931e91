//! The `plain` look on the CPU, for the program and the page where there is no graphics driver. The tests also check
//! the shaders' palette, sRGB and dither code against it.

use fearless_simd::{Level, dispatch};

use super::Frame;
use super::dither::{dither, nearest};
use crate::field::Fields;
use crate::scene::{Palette, colour};

/// Fine enough that taking the nearest entry is off by a small fraction of one 8-bit level.
const TABLE_LENGTH: usize = 8192;
/// Each channel of a table entry is a 21-bit fixed-point level, so that one load fetches all three.
const CHANNEL_BITS: usize = 21;
const LEVEL: f32 = 8192.0;
/// Pixels per stage: small enough for the stack, long enough to vectorise.
const BATCH: usize = 256;

/// A palette at one brightness, with each colour packed into 64 bits.
pub struct PlainTable {
    palette: Palette,
    brightness: f64,
    entries: Box<[u64; TABLE_LENGTH]>,
    level: Level,
}

impl PlainTable {
    /// For [`Self::look_up_row`]. `pack` is given linear light.
    pub fn new(frame: &Frame, pack: impl Fn(colour::Triple) -> u64) -> Self {
        let (palette, brightness) = (frame.scene.palette.clone(), frame.brightness);
        let entry = |index: usize| {
            let light = colour::oklab_to_linear(palette.at(index as f64 / (TABLE_LENGTH - 1) as f64));
            pack(light.map(|channel| channel.clamp(0.0, 1.0) * brightness))
        };
        Self { entries: Box::new(std::array::from_fn(entry)), palette, brightness, level: Level::new() }
    }

    /// For [`Self::finish_row`].
    pub fn of_levels(frame: &Frame) -> Self {
        Self::new(frame, |light| {
            let levels = light.map(|channel| (255.0 * colour::encode_srgb(channel) * f64::from(LEVEL)).round() as u64);
            levels[0] << (2 * CHANNEL_BITS) | levels[1] << CHANNEL_BITS | levels[2]
        })
    }

    pub fn suits(&self, frame: &Frame) -> bool {
        self.palette == frame.scene.palette && self.brightness == frame.brightness
    }

    /// Fills `out` with one row of the view, as dithered 0x00RRGGBB.
    pub fn finish_row(&self, frame: &Frame, fields: &Fields, row: usize, out: &mut [u32]) {
        in_batches(
            frame,
            fields,
            row,
            out,
            |values, first, out| dispatch!(self.level, _simd => self.finish(values, first, out)),
        );
    }

    /// Fills `out` with the packed colours of one row of the view.
    pub fn look_up_row<T: bytemuck::Pod>(&self, frame: &Frame, fields: &Fields, row: usize, out: &mut [T]) {
        in_batches(
            frame,
            fields,
            row,
            out,
            |values, _, out| dispatch!(self.level, _simd => out.copy_from_slice(bytemuck::cast_slice(&self.look_up(values)[..out.len()]))),
        );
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
}

/// `colour` gets a run of the last field's values, and the place of its first pixel on the canvas.
fn in_batches<T>(
    frame: &Frame,
    fields: &Fields,
    row: usize,
    out: &mut [T],
    colour: impl Fn(&[f32], [u32; 2], &mut [T]),
) {
    let values = fields.row(fields.shape.fields - 1, frame.sample_under(1, row));
    for (start, out) in (0..).step_by(BATCH).zip(out.chunks_mut(BATCH)) {
        let first = [frame.view.origin[0] + start as u32, frame.view.origin[1] + row as u32];
        if frame.scene.look.reads_ground() {
            colour(&std::array::from_fn::<_, BATCH, _>(|at| values[frame.sample_under(0, start + at)]), first, out);
        } else {
            colour(&values[frame.sample_under(0, start)..][..out.len()], first, out);
        }
    }
}
