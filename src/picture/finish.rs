//! The finishing step on the CPU. The machines that come here cannot afford a cubic filter or a
//! power for each pixel of the screen, so light is encoded at its own size, to exact levels, and
//! those are enlarged bilinearly and dithered.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use half::f16;

use super::dither::dither;
use super::{Light, Picture, Pixels, read_pixels};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Readback};
use crate::render::{Form, Mix, size_of_view};
use crate::scene::colour;

/// A power of two, above the bits of 1.0.
const HALVES: usize = 1 << 14;

/// The sRGB level of each half float from 0 to 1, by its bits.
static LEVELS: LazyLock<Box<[f32; HALVES]>> = LazyLock::new(|| {
    let level = |bits: usize| 255.0 * colour::encode_srgb(f16::from_bits(bits as u16).to_f64().min(1.0)) as f32;
    Box::new(std::array::from_fn(level))
});

/// Keeps its memory from one picture to the next.
#[derive(Default)]
pub struct MemoryFinisher {
    picture: Download,
    leaving: Download,
    mixed: Light,
}

impl MemoryFinisher {
    /// Fills `out`, which is [`Pixels`] of `size` at `origin` on its canvas. Textures are read back.
    pub fn finish(
        &mut self,
        gpu: Option<&Gpu>,
        mix: Mix<Picture>,
        out: &mut [u32],
        size: [u32; 2],
        origin: [u32; 2],
    ) -> Result<()> {
        let leaving = match mix.leaving {
            Some((leaving, share)) => self.leaving.in_memory(gpu, leaving)?.light().map(|light| (light, share)),
            None => None,
        };
        match (self.picture.in_memory(gpu, mix.picture)?, leaving) {
            (Picture::Light(light), None) => enlarge(light, out, size, origin),
            (Picture::Light(light), Some((leaving, share))) => {
                self.mixed.mix(light, leaving, share);
                enlarge(&self.mixed, out, size, origin);
            }
            (Picture::Finished(pixels), _) if pixels.size == size => out.copy_from_slice(&pixels.values),
            // From before a resize.
            (Picture::Finished(pixels), _) => {
                self.mixed.decode(pixels);
                enlarge(&self.mixed, out, size, origin);
            }
            (Picture::Texture(_), _) => return Err(Error::failure("the picture is on a device that we do not have")),
        }
        if mix.leaving.is_none() {
            self.leaving = Download::default();
            self.mixed = Light::default();
        }
        Ok(())
    }
}

#[derive(Default)]
struct Download {
    readback: Readback,
    finished: Pixels,
    light: Light,
}

impl Download {
    fn in_memory<'a>(&'a mut self, gpu: Option<&Gpu>, picture: Picture<'a>) -> Result<Picture<'a>> {
        let (Picture::Texture(texture), Some(gpu)) = (picture, gpu) else { return Ok(picture) };
        let size_as = |form: Form| if Form::of(texture) == form { size_of_view(texture) } else { [0; 2] };
        self.finished.resize(size_as(Form::Finished));
        self.light.resize(size_as(Form::Light));
        self.readback.record_whole(gpu, texture);
        if Form::of(texture) == Form::Finished {
            read_pixels(gpu, &self.readback, &mut self.finished.values)?;
            return Ok(Picture::Finished(&self.finished));
        }
        let out: &mut [u8] = bytemuck::cast_slice_mut(&mut self.light.values);
        self.readback.rows(gpu, |row, bytes| out[row * bytes.len()..][..bytes.len()].copy_from_slice(bytes))?;
        Ok(Picture::Light(&self.light))
    }
}

/// One row of the light as levels, a channel at a time, and as wide as the screen.
struct WideRow {
    number: Option<usize>,
    channels: [Vec<f32>; 3],
}

impl WideRow {
    /// `columns` is empty for a row that is as wide already.
    fn fill(&mut self, texels: &[[f16; 4]], columns: &[(usize, f32)], narrow: &mut Vec<[f32; 4]>) {
        let table = &**LEVELS;
        let level = |light: f16| table[usize::from(light.to_bits()) % HALVES];
        let levels = texels.iter().map(|texel| [level(texel[0]), level(texel[1]), level(texel[2]), 0.0]);
        if columns.is_empty() {
            return self.set(levels);
        }
        narrow.clear();
        narrow.extend(levels);
        // So that the last has a neighbour.
        narrow.extend_from_within(texels.len() - 1..);
        self.set(columns.iter().map(|&(left, weight)| {
            let (left, right) = (narrow[left], narrow[left + 1]);
            std::array::from_fn(|channel| left[channel] + weight * (right[channel] - left[channel]))
        }));
    }

    #[inline(always)]
    fn set(&mut self, levels: impl Iterator<Item = [f32; 4]>) {
        let [reds, greens, blues] = &mut self.channels;
        for (((red, green), blue), levels) in reds.iter_mut().zip(greens).zip(blues).zip(levels) {
            [*red, *green, *blue, _] = levels;
        }
    }
}

fn enlarge(light: &Light, out: &mut [u32], size: [u32; 2], origin: [u32; 2]) {
    // The source pixel at or before a pixel of the screen, and the weight of the next.
    let between = |axis: usize, index: usize| {
        let position = (index as f64 + 0.5) * f64::from(light.size[axis]) / f64::from(size[axis]) - 0.5;
        let position = position.clamp(0.0, f64::from(light.size[axis] - 1));
        (position as usize, position.fract() as f32)
    };
    let width = size[0] as usize;
    let columns: Vec<_> =
        if light.size[0] == size[0] { Vec::new() } else { (0..width).map(|x| between(0, x)).collect() };
    let mut rows = [0, 1].map(|_| WideRow { number: None, channels: [0, 1, 2].map(|_| vec![0.0; width]) });
    let (level, mut narrow) = (Level::new(), Vec::new());
    for (y, out) in out.chunks_mut(width).enumerate() {
        let (above, weight) = between(1, y);
        let below = above + usize::from(weight > 0.0);
        // Even and odd source rows each have a slot, so every row is widened once.
        for number in [above, below] {
            if rows[number % 2].number.replace(number) != Some(number) {
                rows[number % 2].fill(light.row(number), &columns, &mut narrow);
            }
        }
        let first = [origin[0], origin[1].wrapping_add(y as u32)];
        dispatch!(level, _simd => dither_between(&rows[above % 2], &rows[below % 2], weight, first, out));
    }
}

#[inline(always)]
fn dither_between(above: &WideRow, below: &WideRow, weight: f32, [x, y]: [u32; 2], out: &mut [u32]) {
    let width = out.len();
    let [above, below] = [above, below]
        .map(|WideRow { channels, .. }| [&channels[0][..width], &channels[1][..width], &channels[2][..width]]);
    for (column, pixel) in out.iter_mut().enumerate() {
        let level =
            |channel: usize| above[channel][column] + weight * (below[channel][column] - above[channel][column]);
        *pixel = dither([level(0), level(1), level(2)], x.wrapping_add(column as u32), y);
    }
}
