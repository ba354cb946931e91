//! Step 3, for fBm: between lattice rows, the sum of all octaves down a column is one polynomial
//! of degree 6. A sample then costs three or four multiply-adds, however many octaves there are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::clamp::{self, may_clamp};
use super::flat::{CellRow, MAX_SPAN, OctaveAxes};
use super::{LANES, Lanes};
use crate::field::{Corner, MAX_OCTAVES, lattice};

/// One field's octaves, the same index in each slice.
pub struct Octaves<'a> {
    pub axes: &'a [OctaveAxes],
    pub tables: &'a [[Corner; 256]],
    pub cell_rows: &'a mut [CellRow],
}

#[derive(Default)]
pub struct Polynomial {
    /// For each vector, a bit for each octave whose current cell may reach the clamp.
    clamped_octaves: Vec<u16>,
    terms: Vec<OctaveTerms>,
}

/// One octave's dy and fade(dy) as polynomials in t, which runs from -1 to 1 over a span.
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
        self.clamped_octaves.clear();
        self.clamped_octaves.resize(vectors, 0);
    }

    /// Writes the sum of the octaves that are `in_polynomial`, for the rows of `span`. Vector v of its nth row
    /// goes to `out[places[n] + v * step]`, if there is such a line.
    #[simd]
    pub fn span<S: Simd>(
        &mut self,
        simd: S,
        octaves: &mut Octaves,
        span: Range<usize>,
        out: &mut [[f32; LANES]],
        (places, step): ([usize; MAX_SPAN], usize),
    ) {
        self.enter(simd, octaves, &span);
        let mut sources = [[&[][..]; 2]; MAX_OCTAVES];
        for (source, terms) in sources.iter_mut().zip(&self.terms) {
            let CellRow { top, bottom, .. } = &octaves.cell_rows[terms.index];
            *source = [top, bottom];
        }
        let (last, places) = (span.len() - 1, &places[..span.len()]);
        let ts: [f32; MAX_SPAN / 2] = std::array::from_fn(|row| (last as f32 - 2.0 * row as f32) / span.len() as f32);
        let ts = ts.map(|t| (t, t * t));

        let mut corrections = [Lanes::default(); MAX_SPAN];
        let corrections = &mut corrections[..span.len()];
        for (vector, &clamped_octaves) in self.clamped_octaves.iter().enumerate() {
            if clamped_octaves != 0 {
                clamp::correct(
                    simd,
                    (octaves.axes, octaves.cell_rows),
                    clamped_octaves,
                    vector,
                    span.clone(),
                    corrections,
                );
            }
            let coefficients = self.sum_octaves(simd, &sources, vector);
            let p = |power: usize| coefficients[power].load(simd);
            let out = out.get_mut(vector * step..).unwrap_or_default();
            // The rows at -t and t share the even and the odd part of the polynomial.
            for (row, &(t, square)) in ts[..=last / 2].iter().enumerate() {
                let even = p(6).mul_add(square, p(4)).mul_add(square, p(2)).mul_add(square, p(0));
                let odd = p(5).mul_add(square, p(3)).mul_add(square, p(1));
                let (mut above, mut below) = ((-odd).mul_add(t, even), odd.mul_add(t, even));
                if clamped_octaves != 0 {
                    above += corrections[row].load(simd);
                    below += corrections[last - row].load(simd);
                }
                if let Some(line) = out.get_mut(places[row]) {
                    above.store_array(line);
                }
                if let Some(line) = out.get_mut(places[last - row]) {
                    below.store_array(line);
                }
            }
        }
    }

    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, octaves: &mut Octaves, span: &Range<usize>) {
        self.terms.clear();
        for (index, octave) in octaves.axes.iter().enumerate().filter(|(_, octave)| octave.in_polynomial) {
            let (cell_row, (cell, dy)) = (&mut octaves.cell_rows[index], octave.rows[span.start]);
            if cell_row.move_to(simd, octave, &octaves.tables[index], cell) {
                for (vector, clamped_octaves) in self.clamped_octaves.iter_mut().enumerate() {
                    *clamped_octaves = *clamped_octaves & !(1 << index)
                        | u16::from(may_clamp(cell_row.columns(simd, vector))) << index;
                }
            }
            let half = span.len() as f64 / 2.0;
            let middle = f64::from(dy) + (half - 0.5) * octave.row_step;
            self.terms.push(OctaveTerms::new(index, octave.amplitude, middle, half * octave.row_step));
        }
    }

    /// One vector's coefficients. They are summed at the processor's own width, because sixteen lanes of
    /// each would not fit in its registers.
    #[inline(always)]
    fn sum_octaves<S: Simd>(&self, simd: S, sources: &[[&[[Lanes; 2]]; 2]], vector: usize) -> [Lanes; 7] {
        let mut coefficients = [Lanes::default(); 7];
        for part in 0..LANES / S::f32s::LEN {
            let lanes = part * S::f32s::LEN..(part + 1) * S::f32s::LEN;
            // Apart from `sums`, so that no sum waits on more than two additions an octave.
            let (mut sums, mut line) = ([S::f32s::splat(simd, 0.0); 7], [S::f32s::splat(simd, 0.0); 2]);
            for ([top, bottom], terms) in sources.iter().zip(&self.terms) {
                let ([c0, g0], [c1, g1]) = (&top[vector], &bottom[vector]);
                let load = |terms: &Lanes| S::f32s::from_slice(simd, &terms.0[lanes.clone()]);
                let (c0, g0, c1, g1) = (load(c0), load(g0), load(c1), load(g1));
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
                sums[power].store_slice(&mut coefficients[power].0[lanes.clone()]);
            }
        }
        if S::f32s::LEN < LANES {
            // Some will be spilled anyway. Storing them here stops the compiler from doing so in the loop above.
            std::hint::black_box(&mut coefficients);
        }
        coefficients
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
