//! Light on another grid, a row at a time: each source row is widened once, and a row of the result
//! is a blend of a few such.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};
use half::f16;

use super::Light;

/// Turns a share of the way from one sample to the next into the weights of the samples round it.
pub type Filter<const TAPS: usize> = fn(f32) -> [f32; TAPS];

pub fn linear(t: f32) -> [f32; 2] {
    [1.0 - t, t]
}

pub fn catmull_rom(t: f32) -> [f32; 4] {
    let (s, bend) = (1.0 - t, 0.5 * t * (1.0 - t));
    [-bend * s, s + bend * (2.0 * s - t), t + bend * (2.0 * t - s), -bend * t]
}

/// The grid of the result, in the source's samples.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub size: [u32; 2],
    pub start: [f64; 2],
    pub step: [f64; 2],
}

/// One row of the result.
#[derive(Clone, Copy)]
pub struct Blend<'a, const TAPS: usize> {
    channels: [[&'a [f32]; TAPS]; 3],
    weights: [f32; TAPS],
}

impl<const TAPS: usize> Blend<'_, TAPS> {
    /// Lets a loop over `width` columns do without bounds checks.
    #[inline(always)]
    pub fn cut_to(mut self, width: usize) -> Self {
        for row in self.channels.as_flattened_mut() {
            *row = &row[..width];
        }
        self
    }

    #[inline(always)]
    pub fn at(&self, channel: usize, column: usize) -> f32 {
        let mut sum = self.weights[0] * self.channels[channel][0][column];
        for tap in 1..TAPS {
            sum += self.weights[tap] * self.channels[channel][tap][column];
        }
        sum
    }
}

/// `value` says what is blended for each half float. `take` is given each row, with its number.
pub fn resample<const TAPS: usize>(
    light: &Light,
    value: impl Fn(f16) -> f32,
    filter: Filter<TAPS>,
    sampling: Sampling,
    mut take: impl FnMut(usize, Blend<TAPS>),
) {
    // The sample at or before a point, and the weights.
    let taps = |axis: usize, index: usize| {
        let position = sampling.start[axis] + (index as f64 + 0.5) * sampling.step[axis] - 0.5;
        let position = position.clamp(0.0, f64::from(light.size[axis] - 1));
        (position as usize, filter(position.fract() as f32))
    };
    let ([width, height], lead) = (sampling.size.map(|side| side as usize), TAPS / 2 - 1);
    let is_as_wide = sampling.start[0] == 0.0 && sampling.step[0] == 1.0 && sampling.size[0] == light.size[0];
    let columns: Vec<_> = (0..if is_as_wide { 0 } else { width }).map(|x| taps(0, x)).collect();
    // Each source row has the slot of its number modulo their count.
    let mut slots: [(Option<usize>, [Vec<f32>; 3]); TAPS] =
        std::array::from_fn(|_| (None, [0, 1, 2].map(|_| vec![0.0; width])));
    let (level, mut narrow) = (Level::new(), Vec::new());
    for y in 0..height {
        let (above, weights) = taps(1, y);
        let numbers: [_; TAPS] =
            std::array::from_fn(|tap| (above + tap).saturating_sub(lead).min(light.size[1] as usize - 1));
        for number in numbers {
            let (held, wide) = &mut slots[number % TAPS];
            if held.replace(number) == Some(number) {
                continue;
            }
            let texels = light.row(number);
            let values = |texel: &[f16; 4]| [value(texel[0]), value(texel[1]), value(texel[2]), 0.0];
            if is_as_wide {
                set(wide, texels.iter().map(values));
                continue;
            }
            // The ends are repeated, so that every sample has its neighbours.
            narrow.clear();
            narrow.resize(lead, values(&texels[0]));
            narrow.extend(texels.iter().map(values));
            narrow.resize(texels.len() + TAPS - 1, values(&texels[texels.len() - 1]));
            dispatch!(level, simd => widen(simd, &narrow, &columns, wide));
        }
        let channels = [0, 1, 2].map(|channel| numbers.map(|number| &slots[number % TAPS].1[channel][..]));
        take(y, Blend { channels, weights });
    }
}

#[inline(always)]
fn widen<S: Simd, const TAPS: usize>(
    simd: S,
    narrow: &[[f32; 4]],
    columns: &[(usize, [f32; TAPS])],
    wide: &mut [Vec<f32>; 3],
) {
    let [reds, greens, blues] = wide;
    for (((red, green), blue), (first, weights)) in reds.iter_mut().zip(greens).zip(blues).zip(columns) {
        let mut sum = f32x4::splat(simd, 0.0);
        for (values, weight) in narrow[*first..][..TAPS].iter().zip(weights) {
            sum = f32x4::load_array_ref(simd, values).mul_add(*weight, sum);
        }
        [*red, *green, *blue, _] = sum.to_array();
    }
}

fn set([reds, greens, blues]: &mut [Vec<f32>; 3], values: impl Iterator<Item = [f32; 4]>) {
    for (((red, green), blue), values) in reds.iter_mut().zip(greens).zip(blues).zip(values) {
        [*red, *green, *blue, _] = values;
    }
}
