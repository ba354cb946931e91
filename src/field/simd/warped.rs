//! Warped fields. Samples no longer line up, but neighbours still tend to share a cell.
//!
//! A vector is a square of 4x4 samples, which lies in one cell far more often than a line of 16.
//! Each cell that it touches is evaluated with that cell's corners as constants: nothing is gathered.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, Lanes, ROWS, Tile, accumulate, fade, for_fractal};
use crate::field::{Corner, Fractal, Octave, Plan};

/// Tiles that go through the octaves together. Their blocks fit the first-level cache.
const BATCH: usize = 8;
const BLOCKS: usize = BATCH * ROWS;

/// Sixteen samples, and where they are in the current octave's lattice.
#[derive(Clone, Copy, Default)]
struct Block {
    /// Counted from the batch's corner, so that they stay small enough for f32.
    x: Lanes,
    y: Lanes,
    sum: Lanes,
    dx: Lanes,
    dy: Lanes,
    weight_x: Lanes,
    weight_y: Lanes,
    noise: Lanes,
    /// Counted from the cell at the batch's corner: the low byte is x, the next is y.
    cells: [i32; LANES],
    /// A bit for each sample whose cell is still to be evaluated.
    pending: u16,
}

/// Makes the [`ROWS`] rows from `top`, given the same rows of the fields that push along x and y. `index` is
/// the place of this one in the plan.
#[simd]
pub fn rows<S: Simd>(
    simd: S,
    plan: &Plan,
    index: usize,
    fractal: Fractal,
    top: usize,
    [pushes_x, pushes_y]: [&[Tile]; 2],
    tiles: &mut [Tile],
) {
    let field = &plan.fields[index];
    let columns = f32x16::from_fn(simd, |lane| (lane % ROWS) as f32);
    let rows = f32x16::from_fn(simd, |lane| (lane / ROWS) as f32) * field.step[1];
    let mut blocks = [Block::default(); BLOCKS];
    for (batch, tiles) in tiles.chunks_mut(BATCH).enumerate() {
        let (first, blocks) = (batch * BATCH, &mut blocks[..tiles.len() * ROWS]);
        for (index, block) in blocks.iter_mut().enumerate() {
            let columns = (columns + (index * ROWS) as f32) * field.step[0];
            let (tile, part) = (first + index / ROWS, index % ROWS);
            block.x.store(square(simd, &pushes_x[tile], part).mul_add(field.warp_strength[0], columns));
            block.y.store(square(simd, &pushes_y[tile], part).mul_add(field.warp_strength[1], rows));
            block.sum = Lanes::default();
        }
        for (octave, table) in plan.octaves(index).rev() {
            one_octave(simd, octave, table, [(first * LANES) as u32, top as u32], blocks);
            for_fractal!(fractal, fractal => for block in blocks.iter_mut() {
                block.sum.store(accumulate(fractal, block.sum.load(simd), block.noise.load(simd), octave.amplitude));
            });
        }
        for (index, block) in blocks.iter().enumerate() {
            let values = (block.sum.load(simd) + field.bias).to_array();
            for (row, quad) in tiles[index / ROWS].iter_mut().zip(values.as_chunks::<ROWS>().0) {
                row.0[index % ROWS * ROWS..][..ROWS].copy_from_slice(quad);
            }
        }
    }
}

/// One of the four squares that a tile is made of.
#[inline(always)]
fn square<S: Simd>(simd: S, tile: &Tile, part: usize) -> f32x16<S> {
    let quad = |row: usize| fearless_simd::f32x4::from_slice(simd, &tile[row].0[part * ROWS..][..ROWS]);
    quad(0).combine(quad(1)).combine(quad(2).combine(quad(3)))
}

/// Sets each block's `noise`, not yet clamped. It goes over the blocks in separate short passes:
/// one long chain of dependent instructions per block would leave most of the processor idle.
#[inline(always)]
fn one_octave<S: Simd>(simd: S, octave: &Octave, table: &[Corner; 256], corner: [u32; 2], blocks: &mut [Block]) {
    let ((cell_x, origin_x), (cell_y, origin_y)) = (octave.locate(0, corner[0]), octave.locate(1, corner[1]));
    for block in blocks.iter_mut() {
        let x = block.x.load(simd).mul_add(octave.frequency, origin_x);
        let y = block.y.load(simd).mul_add(octave.frequency, origin_y);
        let (floor_x, floor_y) = (x.floor(), y.floor());
        block.dx.store(x - floor_x);
        block.dy.store(y - floor_y);
        let cells = (floor_x.to_int::<i32x16<S>>() & 255) | (floor_y.to_int::<i32x16<S>>() << 8);
        cells.store_array(&mut block.cells);
    }

    // Blocks that touch further cells join a ring. Joining takes no branch, which would be
    // mispredicted at every lattice line.
    let (mut ring, mut head, mut tail) = ([0; BLOCKS], 0, 0);
    for (index, block) in blocks.iter_mut().enumerate() {
        block.weight_x.store(fade(block.dx.load(simd)));
        block.weight_y.store(fade(block.dy.load(simd)));
        block.pending = !i32x16::load_array_ref(simd, &block.cells).simd_eq(block.cells[0]).to_bitmask() as u16;
        ring[tail % BLOCKS] = index;
        tail += usize::from(block.pending != 0);
    }
    for block in blocks.iter_mut() {
        block.noise.store(block.in_cell(simd, table, [cell_x, cell_y], block.cells[0]));
    }
    while head != tail {
        let index = ring[head % BLOCKS];
        head += 1;
        let block = &mut blocks[index];
        let cell = block.cells[block.pending.trailing_zeros() as usize % LANES];
        let inside = i32x16::load_array_ref(simd, &block.cells).simd_eq(cell);
        block.pending &= !inside.to_bitmask() as u16;
        ring[tail % BLOCKS] = index;
        tail += usize::from(block.pending != 0);
        // A plain blend would compile to a masked store, which is slow on AMD processors.
        let correction = block.in_cell(simd, table, [cell_x, cell_y], cell) - block.noise.load(simd);
        block.noise.store(block.noise.load(simd) + inside.select(correction, f32x16::splat(simd, 0.0)));
    }
}

impl Block {
    #[inline(always)]
    fn in_cell<S: Simd>(&self, simd: S, table: &[Corner; 256], origin: [u8; 2], cell: i32) -> f32x16<S> {
        let (x, y) = (origin[0].wrapping_add(cell as u8), origin[1].wrapping_add((cell >> 8) as u8));
        let left = self.edge(simd, table, x, y, self.dx.load(simd));
        let right = self.edge(simd, table, x.wrapping_add(1), y, self.dx.load(simd) - 1.0);
        self.weight_x.load(simd).mul_add(right - left, left)
    }

    /// The blend of corners (x, y) and (x, y + 1).
    #[inline(always)]
    fn edge<S: Simd>(&self, simd: S, table: &[Corner; 256], x: u8, y: u8, dx: f32x16<S>) -> f32x16<S> {
        let (hash, dy) = (table[usize::from(x)].hash as u8, self.dy.load(simd));
        let (top, bottom) = (&table[usize::from(hash ^ y)], &table[usize::from(hash ^ y.wrapping_add(1))]);
        let top = dx.mul_add(top.gx, dy.mul_add(top.gy, top.c));
        let bottom = dx.mul_add(bottom.gx, (dy - 1.0).mul_add(bottom.gy, bottom.c));
        self.weight_y.load(simd).mul_add(bottom - top, top)
    }
}
