//! Walking down a field without warp, and choosing for each octave between rows and polynomials.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::flat::{Axes, CellRow};
use super::polynomial::{Octaves, Polynomial};
use super::{Destination, ROWS, Tile, accumulate, for_fractal};
use crate::field::{Fractal, Plan, lattice};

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
        self.cell_rows.iter_mut().for_each(|row| row.restart(axes.vectors));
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
