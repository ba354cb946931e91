//! The definition clamps each octave to [-1, 1], which no polynomial does. A bound finds the few vectors
//! that may reach the clamp, and only those get a correction.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::flat::{CellRow, Columns, OctaveAxes};
use super::{Lanes, bits};
use crate::field::lattice;

/// With w = fade(t), `(1 - w)·t <= NEAR·(1 - w) + FAR·w` on [0, 1]; see [`may_clamp`].
const NEAR: f32 = 0.4;
const FAR: f32 = 0.106;

const STEPS: usize = 8;
/// How far the noise can rise between two steps. No c or g exceeds 1.155, so its second derivative is under 29.
const MARGIN: f32 = 29.0 / (8 * STEPS * STEPS) as f32;

/// Sets what clamping adds to each row of `span`, in one vector. `clamped_octaves` has a bit for each octave to clamp.
#[simd]
pub fn correct<S: Simd>(
    simd: S,
    (axes, cell_rows): (&[OctaveAxes], &[CellRow]),
    clamped_octaves: u16,
    vector: usize,
    span: Range<usize>,
    corrections: &mut [Lanes],
) {
    corrections.fill(Lanes::default());
    for index in bits(clamped_octaves.into()) {
        let (axes, columns) = (&axes[index], cell_rows[index].columns(simd, vector));
        for (sum, &(_, dy)) in corrections.iter_mut().zip(&axes.rows[span.clone()]) {
            let noise = columns.noise(dy, lattice::fade(dy.into()) as f32);
            sum.store((noise.max(-1.0).min(1.0) - noise).mul_add(axes.amplitude, sum.load(simd)));
        }
    }
}

/// Whether any of these columns can leave [-1, 1] inside the cell; never a false "no".
///
/// With h = -g1, the noise is `(1 - w)·(c0 + g0·t) + w·(c1 + h·(1 - t))`. The inequality of [`NEAR`]
/// and its mirror image bound that by a blend of two constants, hence by the larger of them.
#[inline(always)]
pub fn may_clamp<S: Simd>(columns: Columns<S>) -> bool {
    let Columns { c0, g0, c1, g1 } = columns;
    let (up0, down0, up1, down1) = (g0.max(0.0), g0.min(0.0), g1.min(0.0), g1.max(0.0));
    let highest = up0.mul_add(NEAR, up1.mul_add(-FAR, c0)).max(up1.mul_add(-NEAR, up0.mul_add(FAR, c1)));
    let lowest = down0.mul_add(NEAR, down1.mul_add(-FAR, c0)).min(down1.mul_add(-NEAR, down0.mul_add(FAR, c1)));
    highest.max(-lowest).simd_gt(1.0).any_true() && nears_clamp(columns)
}

/// A tighter test that costs more: it samples the cell at even steps.
#[inline(always)]
fn nears_clamp<S: Simd>(columns: Columns<S>) -> bool {
    let mut largest = columns.c0.abs();
    for step in 1..=STEPS {
        let dy = step as f32 / STEPS as f32;
        largest = largest.max(columns.noise(dy, lattice::fade(dy.into()) as f32).abs());
    }
    largest.simd_gt(1.0 - MARGIN).any_true()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clamp_bound_holds_across_the_cell() {
        for step in 0..=10_000 {
            let t = f64::from(step) / 10_000.0;
            let w = lattice::fade(t);
            assert!((1.0 - w) * t <= f64::from(NEAR) * (1.0 - w) + f64::from(FAR) * w, "at {t}");
        }
    }

    #[test]
    fn the_margin_covers_what_lies_between_steps() {
        // The noise is linear in the four terms, so the worst case has each of them at its limit.
        let factors = |t: f64| {
            let w = lattice::fade(t);
            [1.0 - w, (1.0 - w) * t, w, w * (t - 1.0)]
        };
        for place in 0..100 * STEPS {
            let (step, part) = ((place / 100) as f64, (place % 100) as f64 / 100.0);
            let [from, at, to] = [0.0, part, 1.0].map(|part| factors((step + part) / STEPS as f64));
            let gap: f64 = (0..4).map(|term| (at[term] - from[term] - part * (to[term] - from[term])).abs()).sum();
            assert!(1.155 * gap <= f64::from(MARGIN), "at {place}");
        }
    }
}
