//! Warped fields. Samples no longer line up, but neighbours still tend to share a cell.
//!
//! A vector is a square of 4x4 samples, which lies in one cell far more often than a line of 16.
//! Each cell that it touches is evaluated with that cell's corners as constants: nothing is gathered.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, Lanes, ROWS, Tile, accumulate, fade, for_fractal};
use crate::perlin::{Corner, Plan};
use crate::scene::Fractal;

/// Makes the [`ROWS`] rows from `top`, given the same rows of the `earlier` fields.
#[simd]
pub fn rows<S: Simd>(
    simd: S,
    plan: &Plan,
    layer: usize,
    fractal: Fractal,
    top: usize,
    earlier: &[Vec<Tile>],
    tiles: &mut [Tile],
) {
    let field = &plan.fields[layer];
    let [pushes_x, pushes_y] = field.warp_layer.map(|source| &earlier[source as usize]);
    let columns = f32x16::from_fn(simd, |lane| (lane % ROWS) as f32);
    let rows = f32x16::from_fn(simd, |lane| (lane / ROWS) as f32) * field.step[1];
    for (vector, tile) in tiles.iter_mut().enumerate() {
        // Points count from the tile's corner, so they stay small enough for f32.
        let (mut xs, mut ys) = (transpose(&pushes_x[vector]), transpose(&pushes_y[vector]));
        for block in 0..ROWS {
            let columns = (columns + (block * ROWS) as f32) * field.step[0];
            xs[block].store(xs[block].load(simd).mul_add(field.warp_strength[0], columns));
            ys[block].store(ys[block].load(simd).mul_add(field.warp_strength[1], rows));
        }
        let mut sums = Tile::default();
        for (octave, table) in plan.octaves(layer).rev() {
            let ((cell_x, origin_x), (cell_y, origin_y)) =
                (octave.locate(0, (vector * LANES) as u32), octave.locate(1, top as u32));
            for block in 0..ROWS {
                let x = xs[block].load(simd).mul_add(octave.frequency, origin_x);
                let y = ys[block].load(simd).mul_add(octave.frequency, origin_y);
                let noise = noise(table, [cell_x, cell_y], x, y);
                let sum = &mut sums[block];
                for_fractal!(fractal, fractal => sum.store(accumulate(fractal, sum.load(simd), noise, octave.amplitude)));
            }
        }
        for sum in &mut sums {
            sum.store(sum.load(simd) + field.bias);
        }
        *tile = transpose(&sums);
    }
}

/// Four rows of sixteen become four squares, and the other way round.
#[inline(always)]
fn transpose(tile: &Tile) -> Tile {
    let quads: &[[[f32; ROWS]; ROWS]; ROWS] = bytemuck::cast_ref(tile);
    let mut turned = [[[0.0; ROWS]; ROWS]; ROWS];
    for row in 0..ROWS {
        for block in 0..ROWS {
            turned[block][row] = quads[row][block];
        }
    }
    bytemuck::cast::<_, [Lanes; ROWS]>(turned)
}

/// One octave, not yet clamped, at positions counted from the corner of cell `origin`.
#[inline(always)]
fn noise<S: Simd>(table: &[Corner; 256], origin: [u8; 2], x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    let (floor_x, floor_y) = (x.floor(), y.floor());
    let (dx, dy) = (x - floor_x, y - floor_y);
    let point = Point { dx, dy, weight_x: fade(dx), weight_y: fade(dy) };
    let cells =
        (floor_x.to_int::<fearless_simd::i32x16<S>>() & 255) | (floor_y.to_int::<fearless_simd::i32x16<S>>() << 8);

    let mut noise = point.in_cell(table, origin, cells[0]);
    let mut pending = cells.simd_ne(cells[0]).to_bitmask();
    while pending != 0 {
        let cell = cells[pending.trailing_zeros() as usize % LANES];
        let inside = cells.simd_eq(cell);
        noise = inside.select(point.in_cell(table, origin, cell), noise);
        pending &= !inside.to_bitmask();
    }
    noise
}

struct Point<S: Simd> {
    dx: f32x16<S>,
    dy: f32x16<S>,
    weight_x: f32x16<S>,
    weight_y: f32x16<S>,
}

impl<S: Simd> Point<S> {
    /// The low byte of `cell` is x, the next is y.
    #[inline(always)]
    fn in_cell(&self, table: &[Corner; 256], origin: [u8; 2], cell: i32) -> f32x16<S> {
        let (x, y) = (origin[0].wrapping_add(cell as u8), origin[1].wrapping_add((cell >> 8) as u8));
        let left = self.edge(table, x, y, self.dx);
        let right = self.edge(table, x.wrapping_add(1), y, self.dx - 1.0);
        self.weight_x.mul_add(right - left, left)
    }

    /// The blend of corners (x, y) and (x, y + 1).
    #[inline(always)]
    fn edge(&self, table: &[Corner; 256], x: u8, y: u8, dx: f32x16<S>) -> f32x16<S> {
        let hash = table[usize::from(x)].hash as u8;
        let (top, bottom) = (&table[usize::from(hash ^ y)], &table[usize::from(hash ^ y.wrapping_add(1))]);
        let top = dx.mul_add(top.gx, self.dy.mul_add(top.gy, top.c));
        let bottom = dx.mul_add(bottom.gx, (self.dy - 1.0).mul_add(bottom.gy, bottom.c));
        self.weight_y.mul_add(bottom - top, top)
    }
}
