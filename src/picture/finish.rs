//! The finishing step on the CPU. Machines that use it are too slow to evaluate the sRGB curve for each pixel of the
//! screen. So the light is encoded at its own size, without rounding, and then enlarged and dithered.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::resample::{Blend, Filter, Sampling, catmull_rom, linear, resample};
use super::{Light, Picture, Pixels, read_pixels};
use crate::error::{Error, Result};
use crate::frame::Framing;
use crate::frame::dither::dither;
use crate::gpu::{Gpu, Readback};
use crate::render::{Form, Mix, Painted, size_of_view};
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
    regridded: Light,
    mixed: Light,
}

impl MemoryFinisher {
    /// A picture's light as it is, read back if it is a texture.
    pub fn light<'a>(&'a mut self, gpu: Option<&Gpu>, picture: Picture<'a>) -> Result<&'a Light> {
        self.picture.in_memory(gpu, picture)?.light().ok_or_else(|| Error::failure("the picture is finished already"))
    }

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
            Some((leaving, share)) => {
                self.leaving.in_memory(gpu, leaving)?.light().map(|light| ((light, leaving.framing()), share))
            }
            None => None,
        };
        let framing = mix.picture.framing();
        match (self.picture.in_memory(gpu, mix.picture)?, leaving) {
            (Picture::Light(light), None) => enlarge(light, framing, out, size, origin),
            (Picture::Light(light), Some((leaving, share))) => {
                let (finer, coarser, share) = match leaving.0.values.len() > light.values.len() {
                    true => (leaving, (light, framing), 1.0 - share),
                    false => ((light, framing), leaving, share),
                };
                if finer.1 != coarser.1 {
                    regrid(coarser, finer, &mut self.regridded);
                }
                self.mixed.mix(finer.0, if finer.1 == coarser.1 { coarser.0 } else { &self.regridded }, share);
                enlarge(&self.mixed, finer.1, out, size, origin);
            }
            (Picture::Finished(pixels), _) if pixels.size == size => out.copy_from_slice(&pixels.values),
            // From before a resize.
            (Picture::Finished(pixels), _) => {
                self.mixed.decode(pixels);
                enlarge(&self.mixed, framing, out, size, origin);
            }
            (Picture::Texture(_), _) => return Err(Error::failure("the picture is on a device that we do not have")),
        }
        if mix.leaving.is_none() {
            self.leaving = Download::default();
            (self.regridded, self.mixed) = Default::default();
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
        let (Picture::Texture(Painted { texture, .. }), Some(gpu)) = (picture, gpu) else { return Ok(picture) };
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

fn enlarge(light: &Light, framing: Framing, out: &mut [u32], size: [u32; 2], origin: [u32; 2]) {
    let step = [0, 1].map(|axis| framing.extent()[axis] / f64::from(size[axis]));
    let sampling = Sampling { size, start: framing.start, step };
    match framing.is_coarse() {
        true => enlarge_by(catmull_rom, light, sampling, out, origin),
        false => enlarge_by(linear, light, sampling, out, origin),
    }
}

fn enlarge_by<const TAPS: usize>(
    filter: Filter<TAPS>,
    light: &Light,
    sampling: Sampling,
    out: &mut [u32],
    origin: [u32; 2],
) {
    let (table, width, instructions) = (&**LEVELS, sampling.size[0] as usize, Level::new());
    let level = |light: f16| table[usize::from(light.to_bits()) % HALVES];
    resample(light, level, filter, sampling, |y, levels| {
        let first = [origin[0], origin[1].wrapping_add(y as u32)];
        dispatch!(instructions, _simd => dither_row(levels, first, &mut out[y * width..][..width]));
    });
}

#[inline(always)]
fn dither_row<const TAPS: usize>(levels: Blend<TAPS>, [x, y]: [u32; 2], out: &mut [u32]) {
    let levels = levels.cut_to(out.len());
    for (column, pixel) in out.iter_mut().enumerate() {
        // A cubic overshoots.
        let level = |channel: usize| levels.at(channel, column).clamp(0.0, 255.0);
        *pixel = dither([level(0), level(1), level(2)], x.wrapping_add(column as u32), y);
    }
}

/// Makes `out` the light of `coarser`, on the samples of `finer`.
fn regrid((coarser, from): (&Light, Framing), (finer, to): (&Light, Framing), out: &mut Light) {
    let step = [0, 1].map(|axis| from.extent()[axis] / to.extent()[axis]);
    let start = [0, 1].map(|axis| from.start[axis] - to.start[axis] * step[axis]);
    let (width, mut row) = (finer.size[0] as usize, Vec::new());
    out.resize(finer.size);
    resample(coarser, f16::to_f32, catmull_rom, Sampling { size: finer.size, start, step }, |y, light| {
        row.clear();
        row.extend((0..width).map(|x| [0, 1, 2, 0].map(|channel| light.at(channel, x).clamp(0.0, 1.0).abs())));
        out.values[y * width..][..width].as_flattened_mut().convert_from_f32_slice(row.as_flattened());
    });
}
