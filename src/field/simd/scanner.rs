//! Walking down a field without warp, and choosing for each octave between rows and polynomials.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::flat::{Axes, CellRow};
use super::polynomial::{Octaves, Polynomial};
use super::{Destination, ROWS, Ring, Tile, accumulate, for_fractal};
use crate::field::{Fractal, Plan, lattice};

/// Walks down one field, keeping what neighbouring rows share.
#[derive(Default)]
pub struct Scanner {
    cell_rows: Vec<CellRow>,
    polynomial: Polynomial,
    /// The first span that is still to be made.
    next_span: usize,
}

impl Scanner {
    /// Forgets the last band, which may belong to another frame.
    pub fn restart(&mut self, axes: &Axes, first_row: usize) {
        self.next_span = axes.spans.partition_point(|span| span.end <= first_row);
        self.cell_rows.resize_with(axes.octaves.len(), Default::default);
        self.cell_rows.iter_mut().for_each(|row| row.restart(axes.vectors));
        self.polynomial.restart(axes.vectors);
    }

    /// Makes the [`ROWS`] rows from `top`: in `out` if `is_direct`, which needs every octave to be `in_polynomial`,
    /// and otherwise in `ring`. Spans are made whole, so it may also write later rows.
    #[simd]
    pub fn rows<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
        axes: &Axes,
        top: usize,
        (ring, is_direct): (&mut Ring, bool),
        out: &mut Destination,
    ) {
        let fractal = axes.fractal;
        let field = &plan.fields[axes.index];
        let tables = &plan.tables[field.first_table as usize..];
        let mut octaves = Octaves { axes: &axes.octaves, tables, cell_rows: &mut self.cell_rows };
        if axes.has_polynomial() {
            for span in axes.spans[self.next_span..].iter().take_while(|span| span.start < top + ROWS) {
                self.next_span += 1;
                let (lines, places) = if is_direct {
                    // Rows above the band get a place beyond its end, which leaves them out.
                    let place = |row: usize| row.checked_sub(top).map_or(out.lines.len(), |row| row * out.stride);
                    let places = std::array::from_fn(|row| place(span.start + row));
                    (&mut *out.lines, (places, 1))
                } else {
                    let place = |row| ring.range(row).start * ROWS + row % ROWS;
                    let places = std::array::from_fn(|row| place(span.start + row));
                    (bytemuck::cast_slice_mut(&mut ring.tiles), (places, ROWS))
                };
                self.polynomial.span(simd, &mut octaves, span.clone(), lines, places);
            }
        } else {
            ring.at_mut(top).fill(Tile::default());
        }
        if is_direct {
            return;
        }

        let tiles = ring.at_mut(top);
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
