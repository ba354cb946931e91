//! Fields without warp. Step 2: fold x as well, once per lattice row.
//!
//! Down one column, inside one cell, an octave is `lerp(c0 + g0·dy, c1 + g1·(dy - 1), fade(dy))`.
//! The column terms c and g change only at a lattice row, and dy is the same for every column.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*, u8x16};
use fearless_simd_macros::simd;

use super::{LANES, Lanes, ROWS, bits, corner, fade};
use crate::field::{Corner, Fractal, Plan};

/// Below this many rows to a cell, building polynomials costs more than it saves.
const MIN_POLYNOMIAL_ROWS: f32 = 7.0;

/// The most rows that share a polynomial. Each is a stream of stores, and a prefetcher follows only so many.
pub const MAX_SPAN: usize = 20;

/// Where each column and row of a field falls in each octave's lattice. Shared by all threads.
#[derive(Default)]
pub struct Axes {
    /// The place of the field in the plan.
    pub index: usize,
    pub fractal: Fractal,
    pub vectors: usize,
    pub octaves: Vec<OctaveAxes>,
    /// Runs of rows that cross no lattice row of any octave that is `in_polynomial`. They are the same
    /// for every band, so the result does not depend on the number of threads.
    pub spans: Vec<Range<usize>>,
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
    /// Each column's cell and fraction.
    cells: Vec<u8>,
    dx: Vec<Lanes>,
}

impl Axes {
    pub fn has_polynomial(&self) -> bool {
        self.octaves.iter().any(|octave| octave.in_polynomial)
    }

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

            axes.cells.resize(self.vectors * LANES, 0);
            axes.dx.resize(self.vectors, Lanes::default());
            let columns = axes.cells.iter_mut().zip(bytemuck::cast_slice_mut::<_, f32>(&mut axes.dx));
            for (index, (cell, dx)) in columns.enumerate() {
                (*cell, *dx) = octave.locate(0, index as u32);
            }
        }

        self.spans.clear();
        let (mut start, rows) = (0, height.next_multiple_of(ROWS));
        while start < rows {
            // Looking two spans ahead lets a long cell be cut into spans of similar length.
            let mut length = (rows - start).min(2 * MAX_SPAN);
            for octave in self.octaves.iter().filter(|octave| octave.in_polynomial) {
                let rows = &octave.rows[start..][..length];
                length = rows.iter().take_while(|row| row.0 == rows[0].0).count();
            }
            let end = start + length.div_ceil(length.div_ceil(MAX_SPAN));
            self.spans.push(start..end);
            start = end;
        }
    }
}

/// One octave between two lattice rows.
#[derive(Default)]
pub struct CellRow {
    cell: Option<u8>,
    /// For each vector, the noise c and its slope g along y, on the lattice row above and on the one below.
    pub top: Vec<[Lanes; 2]>,
    pub bottom: Vec<[Lanes; 2]>,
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
        self.top.resize(vectors, Default::default());
        self.bottom.resize(vectors, Default::default());
    }

    #[inline(always)]
    pub fn columns<S: Simd>(&self, simd: S, vector: usize) -> Columns<S> {
        let ([c0, g0], [c1, g1]) = (&self.top[vector], &self.bottom[vector]);
        Columns { c0: c0.load(simd), g0: g0.load(simd), c1: c1.load(simd), g1: g1.load(simd) }
    }

    /// Returns whether the cell is a new one.
    #[inline(always)]
    pub fn move_to<S: Simd>(&mut self, simd: S, axes: &OctaveAxes, table: &[Corner; 256], cell: u8) -> bool {
        match self.cell.replace(cell) {
            Some(old) if old == cell => return false,
            Some(old) if old.wrapping_add(1) == cell => std::mem::swap(&mut self.top, &mut self.bottom),
            _ => fold_x(simd, axes, table, cell, &mut self.top),
        }
        fold_x(simd, axes, table, cell.wrapping_add(1), &mut self.bottom);
        true
    }
}

/// Each cell that a vector touches is evaluated with its two corners as constants, so nothing is gathered.
#[simd]
fn fold_x<S: Simd>(simd: S, axes: &OctaveAxes, table: &[Corner; 256], cell_y: u8, row: &mut [[Lanes; 2]]) {
    let lanes = f32x16::from_fn(simd, |lane| lane as f32);
    for ((terms, dx), cells) in row.iter_mut().zip(&axes.dx).zip(axes.cells.as_chunks().0) {
        let (dx, right) = (dx.load(simd), fade(dx.load(simd)));
        let left = -right + 1.0;
        let weights = [left, right, left * dx, right.mul_sub(dx, right)];
        let ((mut c, mut g), all) = (fold_cell(table, [cells[0], cell_y], weights), u8x16::load_array_ref(simd, cells));
        for start in bits(all.simd_ne(all.rotate_elements_right::<1>()).to_bitmask() & 0xfffe) {
            // A further cell takes every lane from its first one on.
            let (taken, next) = (lanes.simd_ge(lanes[start]), fold_cell(table, [cells[start], cell_y], weights));
            (c, g) = (taken.select(next.0, c), taken.select(next.1, g));
        }
        terms[0].store(c);
        terms[1].store(g);
    }
}

/// The c and g of one cell's columns, given each side's weight and that times the distance from the side.
#[inline(always)]
fn fold_cell<S: Simd>(
    table: &[Corner; 256],
    [x, y]: [u8; 2],
    [left, right, left_dx, right_dx]: [f32x16<S>; 4],
) -> (f32x16<S>, f32x16<S>) {
    let (a, b) = (corner(table, x, y), corner(table, x.wrapping_add(1), y));
    let c = left_dx.mul_add(a.gx, right_dx.mul_add(b.gx, left.mul_add(a.c, right * b.c)));
    (c, left.mul_add(a.gy, right * b.gy))
}
