//! Step 3, for fBm: between lattice rows, the sum of all octaves down a column is one polynomial
//! of degree 6. A sample then costs six multiply-adds, however many octaves there are.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::flat::{CellRow, Columns, OctaveAxes};
use super::{Lanes, ROWS, Tile};
use crate::perlin::{Corner, lattice};

/// With w = fade(t), `(1 - w)·t <= NEAR·(1 - w) + FAR·w` on [0, 1]; see [`may_clamp`].
const NEAR: f32 = 0.4;
const FAR: f32 = 0.106;

#[derive(Default)]
pub struct Polynomial {
    /// The rows, with no lattice row among them, for which `coefficients` hold.
    span: Range<usize>,
    /// Of t, which runs from -1 to 1 over the span: that keeps the coefficients small.
    coefficients: Vec<[Lanes; 7]>,
    /// For each octave, the vectors whose current cell may reach the clamp.
    suspects: Vec<Vec<usize>>,
    terms: Vec<OctaveTerms>,
}

/// One octave's dy and fade(dy) as polynomials in t.
struct OctaveTerms {
    index: usize,
    amplitude: f32,
    dy: [f32; 2],
    /// Times the amplitude.
    weight: [f32; 6],
}

impl Polynomial {
    pub fn restart(&mut self, octaves: usize, vectors: usize) {
        self.span = 0..0;
        self.coefficients.resize(vectors, Default::default());
        self.suspects.resize(octaves, Vec::new());
    }

    /// Sets the [`ROWS`] rows from `top` to the sum of the octaves that are `in_polynomial`.
    #[inline(always)]
    pub fn rows<S: Simd>(
        &mut self,
        simd: S,
        octaves: &[OctaveAxes],
        tables: &[[Corner; 256]],
        cell_rows: &mut [CellRow],
        top: usize,
        tiles: &mut [Tile],
    ) {
        let mut row = top;
        while row < top + ROWS {
            if !self.span.contains(&row) {
                self.enter_span(simd, octaves, tables, cell_rows, row);
            }
            let run = row - top..(self.span.end - top).min(ROWS);
            row = top + run.end;
            self.evaluate(simd, top, run.clone(), tiles);
            for terms in &self.terms {
                for &vector in &self.suspects[terms.index] {
                    let columns = cell_rows[terms.index].columns(simd, vector);
                    for row in run.clone() {
                        let (_, dy) = octaves[terms.index].rows[top + row];
                        let noise = columns.noise(dy, lattice::fade(dy.into()) as f32);
                        let sum = &mut tiles[vector][row];
                        sum.store((noise.max(-1.0).min(1.0) - noise).mul_add(terms.amplitude, sum.load(simd)));
                    }
                }
            }
        }
    }

    /// The middle row of the span, and the rows per unit of t.
    fn frame(&self) -> (f32, f32) {
        ((self.span.start + self.span.end - 1) as f32 / 2.0, self.span.len() as f32 / 2.0)
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&self, simd: S, top: usize, run: Range<usize>, tiles: &mut [Tile]) {
        let (middle, half) = self.frame();
        let ts: [f32; ROWS] = std::array::from_fn(|row| ((top + row) as f32 - middle) / half);
        for (tile, coefficients) in tiles.iter_mut().zip(&self.coefficients) {
            // Rows before the run are finished; those after it will be overwritten.
            let mut sums = [coefficients[6].load(simd); ROWS];
            for coefficient in coefficients[..6].iter().rev() {
                let coefficient = coefficient.load(simd);
                for row in 0..ROWS {
                    sums[row] = sums[row].mul_add(ts[row], coefficient);
                }
            }
            for row in 0..ROWS {
                if row >= run.start {
                    tile[row].store(sums[row]);
                }
            }
        }
    }

    #[simd]
    fn enter_span<S: Simd>(
        &mut self,
        simd: S,
        octaves: &[OctaveAxes],
        tables: &[[Corner; 256]],
        cell_rows: &mut [CellRow],
        row: usize,
    ) {
        let members = || octaves.iter().enumerate().filter(|(_, octave)| octave.in_polynomial);
        // The span ignores where this band starts, so the result does not depend on the threads.
        let shares_cells = |other: &usize| members().all(|(_, octave)| octave.rows[*other].0 == octave.rows[row].0);
        let above = (0..row).rev().take_while(shares_cells).count();
        self.span = row - above..row + (row..octaves[0].rows.len()).take_while(shares_cells).count();

        let (middle, half) = self.frame();
        self.terms.clear();
        for (index, octave) in members() {
            let cell_row = &mut cell_rows[index];
            if cell_row.move_to(simd, octave, &tables[index], octave.rows[row].0) {
                self.suspects[index].clear();
                for vector in 0..self.coefficients.len() {
                    if may_clamp(cell_row.columns(simd, vector)) {
                        self.suspects[index].push(vector);
                    }
                }
            }
            let dy = f64::from(octave.rows[self.span.start].1)
                + f64::from(middle - self.span.start as f32) * octave.row_step;
            self.terms.push(OctaveTerms::new(index, octave.amplitude, dy, f64::from(half) * octave.row_step));
        }

        for (vector, coefficients) in self.coefficients.iter_mut().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); 7];
            for terms in &self.terms {
                let columns = cell_rows[terms.index].columns(simd, vector);
                let [rise, rise_slope] = columns.rise();
                let rise = [rise_slope.mul_add(terms.dy[0], rise), rise_slope * terms.dy[1]];
                sums[0] = columns.g0.mul_add(terms.dy[0], columns.c0).mul_add(terms.amplitude, sums[0]);
                sums[1] = columns.g0.mul_add(terms.dy[1] * terms.amplitude, sums[1]);
                for power in 0..6 {
                    sums[power] = rise[0].mul_add(terms.weight[power], sums[power]);
                    sums[power + 1] = rise[1].mul_add(terms.weight[power], sums[power + 1]);
                }
            }
            for power in 0..7 {
                coefficients[power].store(sums[power]);
            }
        }
    }
}

impl OctaveTerms {
    /// For a fraction of `y + scale·t`.
    fn new(index: usize, amplitude: f32, y: f64, scale: f64) -> Self {
        let taylor = [
            lattice::fade(y),
            30.0 * (y * (y - 1.0)).powi(2),
            30.0 * y * (y - 1.0) * (2.0 * y - 1.0),
            60.0 * y * (y - 1.0) + 10.0,
            30.0 * y - 15.0,
            6.0,
        ];
        // Terms this small change nothing, and their products would be slow subnormal numbers.
        let flush = |term: f64| if term.abs() < 1e-12 { 0.0 } else { term as f32 };
        let weight =
            std::array::from_fn(|power| flush(taylor[power] * scale.powi(power as i32) * f64::from(amplitude)));
        Self { index, amplitude, dy: [y as f32, flush(scale)], weight }
    }
}

/// Whether any of these columns can leave [-1, 1] inside the cell; never a false "no".
///
/// With h = -g1, the noise is `(1 - w)·(c0 + g0·t) + w·(c1 + h·(1 - t))`. The inequality of [`NEAR`]
/// and its mirror image bound that by a blend of two constants, hence by the larger of them.
#[inline(always)]
fn may_clamp<S: Simd>(Columns { c0, g0, c1, g1 }: Columns<S>) -> bool {
    let (up0, down0, up1, down1) = (g0.max(0.0), g0.min(0.0), g1.min(0.0), g1.max(0.0));
    let highest = up0.mul_add(NEAR, up1.mul_add(-FAR, c0)).max(up1.mul_add(-NEAR, up0.mul_add(FAR, c1)));
    let lowest = down0.mul_add(NEAR, down1.mul_add(-FAR, c0)).min(down1.mul_add(-NEAR, down0.mul_add(FAR, c1)));
    highest.max(-lowest).simd_gt(1.0).any_true()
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
}
