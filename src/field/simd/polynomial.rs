//! Step 3, for fBm: between lattice rows, the sum of all octaves down a column is one polynomial
//! of degree 6. A sample then costs six multiply-adds, however many octaves there are.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::flat::{CellRow, Columns, OctaveAxes};
use super::{Destination, Lanes, ROWS, Tile, fade, register, registers_per_vector, set_register};
use crate::field::{Corner, MAX_OCTAVES, lattice};

/// With w = fade(t), `(1 - w)·t <= NEAR·(1 - w) + FAR·w` on [0, 1]; see [`may_clamp`].
const NEAR: f32 = 0.4;
const FAR: f32 = 0.106;

/// One field's octaves, the same index in each slice.
pub struct Octaves<'a> {
    pub axes: &'a [OctaveAxes],
    pub tables: &'a [[Corner; 256]],
    pub cell_rows: &'a mut [CellRow],
}

#[derive(Default)]
pub struct Polynomial {
    /// The rows, with no lattice row among them, for which `coefficients` hold.
    span: Range<usize>,
    /// Of t, which runs from -1 to 1 over the span: that keeps the coefficients small.
    coefficients: Vec<[Lanes; 7]>,
    /// For each vector, a bit for each octave whose current cell may reach the clamp.
    suspects: Vec<u16>,
    terms: Vec<OctaveTerms>,
}

/// One octave's dy and fade(dy) as polynomials in t.
struct OctaveTerms {
    index: usize,
    amplitude: f32,
    dy: [f32; 2],
    /// `dy[0] - 1`, and `dy[1]` times the amplitude.
    from_bottom: f32,
    scaled_slope: f32,
    /// Times the amplitude.
    weight: [f32; 6],
}

impl Polynomial {
    pub fn restart(&mut self, vectors: usize) {
        self.span = 0..0;
        self.coefficients.resize(vectors, Default::default());
        self.suspects.clear();
        self.suspects.resize(vectors, 0);
    }

    /// Writes the sum of the octaves that are `in_polynomial`, for the [`ROWS`] rows from `top`.
    /// Stores are what limits this, so `tiles` may be empty if nothing will read them.
    #[inline(always)]
    pub fn rows<S: Simd>(
        &mut self,
        simd: S,
        octaves: &mut Octaves,
        top: usize,
        tiles: &mut [Tile],
        out: &mut Destination,
    ) {
        let mut row = top;
        while row < top + ROWS {
            if !self.span.contains(&row) {
                self.enter_span(simd, octaves, row);
            }
            let count = self.span.end.min(top + ROWS) - row;
            match count {
                1 => self.evaluate::<S, 1>(simd, octaves, row, tiles, out),
                2 => self.evaluate::<S, 2>(simd, octaves, row, tiles, out),
                3 => self.evaluate::<S, 3>(simd, octaves, row, tiles, out),
                _ => self.evaluate::<S, ROWS>(simd, octaves, row, tiles, out),
            }
            row += count;
        }
    }

    /// The middle row of the span, and the rows per unit of t.
    fn frame(&self) -> (f32, f32) {
        ((self.span.start + self.span.end - 1) as f32 / 2.0, self.span.len() as f32 / 2.0)
    }

    /// Horner's rule for `COUNT` rows at once, which share the loads of the coefficients.
    #[inline(always)]
    fn evaluate<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        octaves: &Octaves,
        first: usize,
        tiles: &mut [Tile],
        out: &mut Destination,
    ) {
        let ((middle, half), place) = (self.frame(), (first % ROWS).min(ROWS - COUNT));
        let ts: [f32; COUNT] = std::array::from_fn(|row| ((first + row) as f32 - middle) / half);
        for (vector, (coefficients, &suspects)) in self.coefficients.iter().zip(&self.suspects).enumerate() {
            let mut sums = [coefficients[6].load(simd); COUNT];
            for power in (0..6).rev() {
                for row in 0..COUNT {
                    sums[row] = sums[row].mul_add(ts[row], coefficients[power].load(simd));
                }
            }
            let mut suspects = suspects;
            while suspects != 0 {
                let index = suspects.trailing_zeros() as usize;
                suspects &= suspects - 1;
                let (axes, columns) = (&octaves.axes[index], octaves.cell_rows[index].columns(simd, vector));
                for (sum, &(_, dy)) in sums.iter_mut().zip(&axes.rows[first..first + COUNT]) {
                    let noise = columns.noise(dy, fade(f32x16::splat(simd, dy))[0]);
                    *sum = (noise.max(-1.0).min(1.0) - noise).mul_add(axes.amplitude, *sum);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                out.put(place + row, vector, sum);
                if let Some(tile) = tiles.get_mut(vector) {
                    tile[place + row].store(sum);
                }
            }
        }
    }

    #[simd]
    fn enter_span<S: Simd>(&mut self, simd: S, octaves: &mut Octaves, row: usize) {
        let Octaves { axes: octaves, tables, cell_rows } = octaves;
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
                for (vector, suspects) in self.suspects.iter_mut().enumerate() {
                    *suspects =
                        *suspects & !(1 << index) | u16::from(may_clamp(cell_row.columns(simd, vector))) << index;
                }
            }
            let dy = f64::from(octave.rows[self.span.start].1)
                + f64::from(middle - self.span.start as f32) * octave.row_step;
            self.terms.push(OctaveTerms::new(index, octave.amplitude, dy, f64::from(half) * octave.row_step));
        }
        self.sum_octaves(simd, cell_rows);
    }

    #[inline(always)]
    fn sum_octaves<S: Simd>(&mut self, simd: S, cell_rows: &[CellRow]) {
        let mut sources: [[&[Lanes]; 4]; MAX_OCTAVES] = Default::default();
        for (source, terms) in sources.iter_mut().zip(&self.terms) {
            *source = cell_rows[terms.index].terms(self.coefficients.len());
        }
        for (vector, coefficients) in self.coefficients.iter_mut().enumerate() {
            for part in 0..registers_per_vector::<S>() {
                // Apart from `sums`, so that no sum waits on more than two additions an octave.
                let (mut sums, mut line) = ([S::f32s::splat(simd, 0.0); 7], [S::f32s::splat(simd, 0.0); 2]);
                for ([c0, g0, c1, g1], terms) in sources.iter().zip(&self.terms) {
                    let (c0, g0) =
                        (register(simd, &c0[vector..=vector], part), register(simd, &g0[vector..=vector], part));
                    let (c1, g1) =
                        (register(simd, &c1[vector..=vector], part), register(simd, &g1[vector..=vector], part));
                    // The top corners' line, plus the weight times what the bottom ones' adds to it.
                    let top = g0.mul_add(terms.dy[0], c0);
                    let rise = [g1.mul_add(terms.from_bottom, c1) - top, (g1 - g0) * terms.dy[1]];
                    line[0] = top.mul_add(terms.amplitude, line[0]);
                    line[1] = g0.mul_add(terms.scaled_slope, line[1]);
                    for power in 0..6 {
                        sums[power] = rise[0].mul_add(terms.weight[power], sums[power]);
                        sums[power + 1] = rise[1].mul_add(terms.weight[power], sums[power + 1]);
                    }
                }
                (sums[0], sums[1]) = (sums[0] + line[0], sums[1] + line[1]);
                // By index: an iterator over `sums` is copied through the stack, at half this function's time.
                for power in 0..7 {
                    set_register::<S>(&mut coefficients[power], part, sums[power]);
                }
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
        Self {
            index,
            amplitude,
            dy: [y as f32, flush(scale)],
            from_bottom: (y - 1.0) as f32,
            scaled_slope: flush(scale * f64::from(amplitude)),
            weight,
        }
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
