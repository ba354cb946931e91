//! The `plain` look on the CPU: what is shown where there is no graphics driver, and the oracle
//! for the shaders' palette, sRGB and dither code.

use std::time::Instant;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Frame;
use crate::field::Fields;
use crate::scene::{Palette, colour};
use crate::timing::milliseconds;

/// Fine enough that taking the nearest entry is off by a small fraction of one 8-bit level.
const TABLE_LENGTH: usize = 8192;
/// Each channel of a table entry is a 21-bit fixed-point level, so that one load fetches all three.
const CHANNEL_BITS: usize = 21;
const LEVEL: f32 = 8192.0;
/// Pixels per stage: small enough for the stack, long enough to vectorise.
const BATCH: usize = 256;

/// Rows of `0x00RRGGBB`, as softbuffer takes them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pixels {
    pub size: [u32; 2],
    pub values: Vec<u32>,
}

impl Pixels {
    pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
        u32::from_be_bytes([0, red, green, blue])
    }

    pub fn unpack(pixel: u32) -> [u8; 3] {
        let [_, red, green, blue] = pixel.to_be_bytes();
        [red, green, blue]
    }

    /// `weight` is b's share in 256ths. Red and blue are far enough apart to share a multiplication.
    #[inline]
    pub fn mix(a: u32, b: u32, weight: u32) -> u32 {
        let channels =
            |mask: u32| (((a & mask) * (256 - weight) + (b & mask) * weight + (0x80_8080 & mask)) >> 8) & mask;
        channels(0xff_00ff) | channels(0x00_ff00)
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
        self.values.resize(size[0] as usize * size[1] as usize, 0);
        self.values.shrink_to_fit();
    }
}

#[derive(Default)]
pub struct SoftwarePainter {
    table: Option<(Palette, f64, Box<[u64; TABLE_LENGTH]>)>,
    picture: Pixels,
    /// What the last picture took.
    pub look_ms: f64,
    has_new_timing: bool,
}

impl SoftwarePainter {
    /// The last picture painted.
    pub fn picture(&self) -> Option<&Pixels> {
        Some(&self.picture).filter(|picture| !picture.values.is_empty())
    }

    /// The last measurement, if it is not yet taken.
    pub fn timing(&mut self) -> Option<f64> {
        std::mem::take(&mut self.has_new_timing).then_some(self.look_ms)
    }

    pub fn paint(&mut self, frame: &Frame, fields: &Fields) {
        let started = Instant::now();
        let (palette, brightness, view) = (&frame.scene.palette, frame.brightness, frame.view);
        self.table.take_if(|table| (&table.0, table.1) != (palette, brightness));
        let (_, _, table) =
            self.table.get_or_insert_with(|| (palette.clone(), brightness, tabulate(palette, brightness)));
        self.picture.resize(view.size);
        let (level, margin) = (Level::new(), frame.margin as usize);
        self.picture.values.par_chunks_mut(view.size[0] as usize).enumerate().with_min_len(16).for_each(
            |(row, out)| {
                let values = &fields.row(fields.shape.fields - 1, row + margin)[margin..];
                for (batch, (out, values)) in out.chunks_mut(BATCH).zip(values.chunks(BATCH)).enumerate() {
                    let first = [view.origin[0] + (batch * BATCH) as u32, view.origin[1] + row as u32];
                    dispatch!(level, _simd => colour_batch(table, values, first, out));
                }
            },
        );
        (self.look_ms, self.has_new_timing) = (milliseconds(started.elapsed()), true);
    }
}

fn tabulate(palette: &Palette, brightness: f64) -> Box<[u64; TABLE_LENGTH]> {
    Box::new(std::array::from_fn(|index| {
        let light = colour::oklab_to_linear(palette.at(index as f64 / (TABLE_LENGTH - 1) as f64));
        let levels = light.map(|channel| {
            (255.0 * colour::encode_srgb(channel.clamp(0.0, 1.0) * brightness) * f64::from(LEVEL)).round() as u64
        });
        levels[0] << (2 * CHANNEL_BITS) | levels[1] << CHANNEL_BITS | levels[2]
    }))
}

#[inline(always)]
fn colour_batch(table: &[u64; TABLE_LENGTH], values: &[f32], first: [u32; 2], out: &mut [u32]) {
    let mut indices = [0; BATCH];
    for (index, value) in indices.iter_mut().zip(values) {
        *index = nearest((0.5 + 0.5 * value).clamp(0.0, 1.0) * (TABLE_LENGTH - 1) as f32) as usize % TABLE_LENGTH;
    }
    let mut entries = [0; BATCH];
    for (entry, index) in entries.iter_mut().zip(indices) {
        *entry = table[index % TABLE_LENGTH];
    }
    for (offset, (pixel, entry)) in out.iter_mut().zip(entries).enumerate() {
        let bits = scramble(first[0].wrapping_add(offset as u32), first[1]);
        let noise = ((bits & 0xffff) + (bits >> 16)) as i32 as f32 / 65536.0 - 1.0;
        let channel =
            |shift: usize| quantise(((entry >> shift) as i32 & ((1 << CHANNEL_BITS) - 1)) as f32 / LEVEL, noise);
        *pixel = channel(2 * CHANNEL_BITS) << 16 | channel(CHANNEL_BITS) << 8 | channel(0);
    }
}

#[inline(always)]
fn scramble(x: u32, y: u32) -> u32 {
    let mut bits = x.wrapping_mul(0x9e37_79b1).wrapping_add(y.wrapping_mul(0x85eb_ca77));
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 12)).wrapping_mul(0x297a_2d39);
    bits ^ (bits >> 15)
}

#[inline(always)]
fn quantise(level: f32, noise: f32) -> u32 {
    let smaller = |a: f32, b: f32| if a < b { a } else { b };
    nearest(level + noise * smaller(2.0 * smaller(level, 255.0 - level), 1.0)) & 255
}

/// Rounds into the low bits of the result. Unlike a saturating cast, this vectorises.
#[inline(always)]
fn nearest(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits()
}
