//! Layers that are interpolated from a coarser sheet: each coarse row is widened once, and the rows
//! between are blends of four such.

use fearless_simd::{f32x8, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{Destination, LANES, ROWS, Tile};
use crate::field::job::cubic_weights;
use crate::field::{Enlargement, Fields};

/// The largest step.
const WIDEST: usize = 8;

/// The last four coarse rows, each with its number, in the slot of that modulo four.
#[derive(Default)]
pub struct Window([(Option<usize>, Vec<f32>); 4]);

impl Window {
    /// Forgets the last band, which may belong to another frame.
    pub fn restart(&mut self) {
        self.0.iter_mut().for_each(|(number, _)| *number = None);
    }

    /// Makes the [`ROWS`] rows from `top`. `tiles` may be empty if nothing will read them.
    #[simd]
    pub fn rows<S: Simd>(
        &mut self,
        simd: S,
        from: Enlargement,
        coarse: &Fields,
        top: usize,
        tiles: &mut [Tile],
        out: &mut Destination,
    ) {
        let (start, vectors) = (from.start[0] as usize, out.vectors);
        for row in 0..ROWS {
            let (first, weights) = from.taps(1, top + row);
            // The last group of rows may reach beyond the sheet.
            if first + 4 > coarse.shape.height {
                return;
            }
            for number in first..first + 4 {
                let (held, wide) = &mut self.0[number % 4];
                if held.replace(number) != Some(number) {
                    let narrow = coarse.row(from.layer.into(), number);
                    wide.resize(narrow.len() * from.step as usize + WIDEST + LANES, 0.0);
                    widen(simd, narrow, from.step as usize, wide);
                }
            }
            let wide = [0, 1, 2, 3].map(|tap| &self.0[(first + tap) % 4].1[start..].as_chunks().0[..vectors]);
            let weights = weights.map(|weight| weight as f32);
            for (vector, first) in wide[0].iter().enumerate() {
                let mut sum = f32x16::load_array_ref(simd, first) * weights[0];
                for tap in 1..4 {
                    sum = f32x16::load_array_ref(simd, &wide[tap][vector]).mul_add(weights[tap], sum);
                }
                out.put(row, vector, sum);
                if let Some(tile) = tiles.get_mut(vector) {
                    tile[row].store(sum);
                }
            }
        }
    }
}

/// Lanes beyond the step are overwritten by the next sample's.
#[inline(always)]
fn widen<S: Simd>(simd: S, narrow: &[f32], step: usize, wide: &mut [f32]) {
    let each: [_; WIDEST] = std::array::from_fn(|lane| cubic_weights(lane as f64 / step as f64));
    let weights = [0, 1, 2, 3].map(|tap| f32x8::from_fn(simd, |lane| each[lane][tap] as f32));
    for (index, [a, b, c, d]) in narrow.array_windows().enumerate() {
        let sum = weights[0].mul_add(*a, weights[1] * *b) + weights[2].mul_add(*c, weights[3] * *d);
        sum.store_slice(&mut wide[index * step..][..WIDEST]);
    }
}
