//! Fields without warp. Step 2: fold x as well, once per lattice row.
//!
//! Down one column, inside one cell, an octave is `lerp(c0 + g0·dy, c1 + g1·(dy - 1), fade(dy))`.
//! The column terms c and g change only at a lattice row, and dy is the same for every column.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, Lanes, ROWS, fade};
use crate::field::{Corner, Fractal, Plan};

/// Below this many rows to a cell, building polynomials costs more than it saves.
const MIN_POLYNOMIAL_ROWS: f32 = 7.0;

/// Where each column and row of a field falls in each octave's lattice. Shared by all threads.
#[derive(Default)]
pub struct Axes {
    /// The place of the field in the plan.
    pub index: usize,
    pub fractal: Fractal,
    pub vectors: usize,
    pub octaves: Vec<OctaveAxes>,
}

#[derive(Default)]
pub struct OctaveAxes {
    pub amplitude: f32,
    /// Cells from one row to the next.
    pub row_step: f64,
    /// Whether the octave is summed by polynomials rather than row by row.
    pub in_polynomial: bool,
    /// Each row's cell and fraction.
    pub rows: Vec<(u8, f32)>,
    /// Each column's fraction, with a spare vector at the end.
    dx: Vec<f32>,
    /// The cell and first column of each run of columns in one cell, then the end of the last run.
    runs: Vec<(u8, usize)>,
    cells: Vec<u8>,
}

impl Axes {
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, _: S, plan: &Plan, index: usize, fractal: Fractal) {
        let field = &plan.fields[index];
        let [width, height] = field.size.map(|side| side as usize);
        self.index = index;
        self.fractal = fractal;
        self.vectors = width.div_ceil(LANES);
        self.octaves.resize_with(field.octave_count as usize, Default::default);
        for (axes, (octave, _)) in self.octaves.iter_mut().zip(plan.octaves(index)) {
            let row_step = field.step[1] * octave.frequency;
            axes.amplitude = octave.amplitude;
            axes.row_step = row_step.into();
            axes.in_polynomial = fractal == Fractal::Fbm && row_step.abs() * MIN_POLYNOMIAL_ROWS <= 1.0;
            axes.rows.resize(height.next_multiple_of(ROWS), (0, 0.0));
            for (index, row) in axes.rows.iter_mut().enumerate() {
                *row = octave.locate(1, index as u32);
            }

            let columns = self.vectors * LANES;
            axes.dx.resize(columns + LANES, 0.0);
            axes.cells.resize(columns, 0);
            for (index, (cell, dx)) in axes.cells.iter_mut().zip(&mut axes.dx).enumerate() {
                (*cell, *dx) = octave.locate(0, index as u32);
            }
            axes.runs.clear();
            let mut start = 0;
            for run in axes.cells.chunk_by(u8::eq) {
                axes.runs.push((run[0], start));
                start += run.len();
            }
            axes.runs.push((0, columns));
        }
    }
}

/// The noise `c` and its slope `g` along y, for each column on one lattice row.
#[derive(Default)]
struct LatticeRow {
    c: Vec<Lanes>,
    g: Vec<Lanes>,
}

impl LatticeRow {
    /// Within a run the two corners are constants, so nothing is gathered. A vector that overshoots
    /// its run is overwritten by the next one.
    #[inline(always)]
    fn fold_x<S: Simd>(&mut self, simd: S, axes: &OctaveAxes, table: &[Corner; 256], cell_y: u8) {
        let corner = |cell_x: u8| table[usize::from(table[usize::from(cell_x)].hash as u8 ^ cell_y)];
        let (c, g): (&mut [f32], &mut [f32]) =
            (bytemuck::cast_slice_mut(&mut self.c), bytemuck::cast_slice_mut(&mut self.g));
        for run in axes.runs.windows(2) {
            let ((cell_x, mut column), (_, end)) = (run[0], run[1]);
            let (left, right) = (corner(cell_x), corner(cell_x.wrapping_add(1)));
            while column < end {
                let lanes = column..column + LANES;
                let dx = f32x16::from_slice(simd, &axes.dx[lanes.clone()]);
                let weight = fade(dx);
                let rise = dx.mul_add(right.gx - left.gx, right.c - right.gx - left.c);
                weight.mul_add(rise, dx.mul_add(left.gx, left.c)).store_slice(&mut c[lanes.clone()]);
                weight.mul_add(right.gy - left.gy, left.gy).store_slice(&mut g[lanes]);
                column += LANES;
            }
        }
    }
}

/// One octave between two lattice rows.
#[derive(Default)]
pub struct CellRow {
    cell: Option<u8>,
    top: LatticeRow,
    bottom: LatticeRow,
}

/// Sixteen columns of a [`CellRow`].
#[derive(Clone, Copy)]
pub struct Columns<S: Simd> {
    pub c0: f32x16<S>,
    pub g0: f32x16<S>,
    pub c1: f32x16<S>,
    pub g1: f32x16<S>,
}

impl<S: Simd> Columns<S> {
    /// The octave's value, not yet clamped.
    #[inline(always)]
    pub fn noise(self, dy: f32, weight: f32) -> f32x16<S> {
        let (rise, rise_slope) = (self.c1 - self.g1 - self.c0, self.g1 - self.g0);
        rise_slope.mul_add(dy, rise).mul_add(weight, self.g0.mul_add(dy, self.c0))
    }
}

impl CellRow {
    pub fn restart(&mut self, vectors: usize) {
        self.cell = None;
        for terms in [&mut self.top.c, &mut self.top.g, &mut self.bottom.c, &mut self.bottom.g] {
            terms.resize(vectors + 1, Lanes::default());
        }
    }

    /// c0, g0, c1 and g1 of the first `vectors` vectors.
    #[inline(always)]
    pub fn terms(&self, vectors: usize) -> [&[Lanes]; 4] {
        [&self.top.c[..vectors], &self.top.g[..vectors], &self.bottom.c[..vectors], &self.bottom.g[..vectors]]
    }

    #[inline(always)]
    pub fn columns<S: Simd>(&self, simd: S, vector: usize) -> Columns<S> {
        let (top, bottom) = (&self.top, &self.bottom);
        Columns {
            c0: top.c[vector].load(simd),
            g0: top.g[vector].load(simd),
            c1: bottom.c[vector].load(simd),
            g1: bottom.g[vector].load(simd),
        }
    }

    /// Returns whether the cell is a new one.
    #[inline(always)]
    pub fn move_to<S: Simd>(&mut self, simd: S, axes: &OctaveAxes, table: &[Corner; 256], cell: u8) -> bool {
        let moved = self.cell != Some(cell);
        if moved {
            self.refold(simd, axes, table, cell);
        }
        moved
    }

    #[simd]
    fn refold<S: Simd>(&mut self, simd: S, axes: &OctaveAxes, table: &[Corner; 256], cell: u8) {
        if self.cell == Some(cell.wrapping_sub(1)) {
            std::mem::swap(&mut self.top, &mut self.bottom);
        } else {
            self.top.fold_x(simd, axes, table, cell);
        }
        self.bottom.fold_x(simd, axes, table, cell.wrapping_add(1));
        self.cell = Some(cell);
    }
}
