//! Fields without warp. Step 2: fold x as well, once per lattice row.
//!
//! Down one column, inside one cell, an octave is `lerp(c0 + g0·dy, c1 + g1·(dy - 1), fade(dy))`.
//! The column terms c and g change only at a lattice row, and dy is the same for every column.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::polynomial::{Octaves, Polynomial};
use super::{Destination, LANES, Lanes, ROWS, Tile, accumulate, fade, for_fractal};
use crate::field::{Corner, Fractal, Plan, lattice};

/// Below this many rows to a cell, building polynomials costs more than it saves.
const MIN_POLYNOMIAL_ROWS: f32 = 7.0;

/// Where each column and row of a field falls in each octave's lattice. Shared by all threads.
#[derive(Default)]
pub struct Axes {
    /// The place of the field in the plan.
    index: usize,
    fractal: Fractal,
    vectors: usize,
    pub octaves: Vec<OctaveAxes>,
}

#[derive(Default)]
pub struct OctaveAxes {
    pub amplitude: f32,
    /// Cells from one row to the next.
    pub row_step: f64,
    /// Whether the octave is summed by [`Polynomial`] rather than row by row.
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

/// Walks down one field, keeping what neighbouring rows share.
#[derive(Default)]
pub struct Scanner {
    cell_rows: Vec<CellRow>,
    polynomial: Polynomial,
}

impl Scanner {
    /// Forgets the last band, which may belong to another frame.
    pub fn restart(&mut self, axes: &Axes) {
        self.cell_rows.resize_with(axes.octaves.len(), Default::default);
        for CellRow { cell, top, bottom } in &mut self.cell_rows {
            *cell = None;
            for terms in [&mut top.c, &mut top.g, &mut bottom.c, &mut bottom.g] {
                terms.resize(axes.vectors + 1, Lanes::default());
            }
        }
        self.polynomial.restart(axes.vectors);
    }

    /// Makes the [`ROWS`] rows from `top`.
    #[simd]
    pub fn rows<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
        axes: &Axes,
        top: usize,
        (tiles, is_warp_source): (&mut [Tile], bool),
        out: &mut Destination,
    ) {
        let fractal = axes.fractal;
        let field = &plan.fields[axes.index];
        let tables = &plan.tables[field.first_table as usize..];
        let mut octaves = Octaves { axes: &axes.octaves, tables, cell_rows: &mut self.cell_rows };
        if axes.octaves.iter().all(|octave| octave.in_polynomial) {
            // Written as they are made, the stores' cache misses hide behind the arithmetic.
            let tiles = if is_warp_source { tiles } else { &mut [] };
            return self.polynomial.rows(simd, &mut octaves, top, tiles, out);
        } else if axes.octaves.iter().any(|octave| octave.in_polynomial) {
            self.polynomial.rows(simd, &mut octaves, top, tiles, &mut Destination::nowhere());
        } else {
            tiles.fill(Tile::default());
        }

        for (index, octave) in axes.octaves.iter().enumerate().rev().filter(|(_, octave)| !octave.in_polynomial) {
            let (cell_row, rows) = (&mut self.cell_rows[index], &octave.rows[top..top + ROWS]);
            let mut start = 0;
            for run in rows.chunk_by(|above, below| above.0 == below.0) {
                cell_row.move_to(simd, octave, &tables[index], run[0].0);
                let run = start..start + run.len();
                start = run.end;
                for_fractal!(fractal, fractal => add_octave(simd, fractal, octave.amplitude, cell_row, rows, run, tiles));
            }
        }
        if field.bias != 0.0 {
            for lanes in tiles.as_flattened_mut() {
                lanes.store(lanes.load(simd) + field.bias);
            }
        }
        out.copy(simd, tiles);
    }
}

#[inline(always)]
fn add_octave<S: Simd>(
    simd: S,
    fractal: Fractal,
    amplitude: f32,
    cell_row: &CellRow,
    rows: &[(u8, f32)],
    run: Range<usize>,
    tiles: &mut [Tile],
) {
    let weights: [(f32, f32); ROWS] =
        std::array::from_fn(|row| (rows[row].1, lattice::fade(rows[row].1.into()) as f32));
    for (vector, tile) in tiles.iter_mut().enumerate() {
        let columns = cell_row.columns(simd, vector);
        for (row, (sum, (dy, weight))) in tile.iter_mut().zip(weights).enumerate() {
            if run.contains(&row) {
                sum.store(accumulate(fractal, sum.load(simd), columns.noise(dy, weight), amplitude));
            }
        }
    }
}
