//! Warped fields. Samples no longer line up, but neighbours still tend to share a cell.
//!
//! A vector is a block of 4x4 samples, which lies in one cell far more often than a line of 16. Its
//! bounding box, found once for all octaves, tells how many cells it may touch in each of them.

use fearless_simd::{f32x4, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::cell::{Cell, in_any_cells, in_neighbours};
use super::{LANES, Lanes, ROWS, Tile, accumulate, bits, for_fractal};
use crate::field::{Corner, Fractal, Octave, Plan};

/// Blocks that go through the octaves together: one for each bit of a mask. They fit the first-level cache.
const BLOCKS: usize = 64;
/// Tiles in such a batch.
pub const BATCH: usize = BLOCKS / ROWS;
/// Beyond this many cells from the batch's corner, f32 is too coarse to tell that a box is inside a cell.
const FARTHEST: f32 = 65536.0;

/// A value for each block of a batch.
type PerBlock = [Lanes; BLOCKS / LANES];

/// Masks with a bit for each block. A loop for each avoids a mispredicted branch at every lattice line.
struct Kinds {
    /// Inside 2x2 cells.
    small: u64,
    large: u64,
    /// In more than one cell along x, and along y.
    wide: u64,
    tall: u64,
    /// With the same first cell as the block before.
    same: u64,
}

/// Working memory for [`BLOCKS`] blocks.
#[derive(bytemuck::Zeroable)]
pub struct Batch {
    /// Each sample's x and y, counted from the batch's corner so that they stay small enough for f32.
    places: [[Lanes; BLOCKS]; 2],
    sums: [Lanes; BLOCKS],
    /// Each block's least and greatest x, and the same for y.
    boxes: [[PerBlock; 2]; 2],
    /// In the current octave, the first cell of each block's box: x in the high half and y in the low half.
    cells: [[i32; LANES]; BLOCKS / LANES],
    /// Where the batch's corner lies, counted from the middle of that cell.
    offsets: [PerBlock; 2],
    /// Set only for the first of each run of blocks that lie inside one cell.
    terms: [Cell; BLOCKS],
}

impl Batch {
    /// Makes up to [`BATCH`] tiles from the sample at `corner`, given the same tiles of the fields that push along
    /// x and y. `index` is the place of this one in the plan.
    #[simd]
    pub fn make<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
        (index, fractal): (usize, Fractal),
        corner: [u32; 2],
        pushes: [&[Tile]; 2],
        tiles: &mut [Tile],
    ) {
        let field = &plan.fields[index];
        for (axis, pushes) in pushes.into_iter().enumerate() {
            self.place(simd, axis, pushes, field.warp_strength[axis], field.step[axis]);
        }
        self.sums.fill(Lanes::default());
        for (octave, table) in plan.octaves(index).rev() {
            let origin = [octave.locate(0, corner[0]), octave.locate(1, corner[1])];
            let kinds = self.classify(simd, octave.frequency, origin, tiles.len() * ROWS);
            self.add_octave(simd, fractal, octave, table, kinds);
        }
        for (tile, sums) in tiles.iter_mut().zip(self.sums.as_chunks().0) {
            for (row, lanes) in tile.iter_mut().enumerate() {
                lanes.store(transposed(simd, sums, row) + field.bias);
            }
        }
    }

    /// Sets `places` and `boxes` along one axis.
    #[simd]
    fn place<S: Simd>(&mut self, simd: S, axis: usize, pushes: &[Tile], strength: f32, step: f32) {
        let mut grid = f32x16::from_fn(simd, |lane| [lane % ROWS, lane / ROWS][axis] as f32);
        for (tile, places) in pushes.iter().zip(self.places[axis].as_chunks_mut::<ROWS>().0) {
            for (part, place) in places.iter_mut().enumerate() {
                place.store(transposed(simd, tile, part).mul_add(strength, grid * step));
                grid += [ROWS as f32, 0.0][axis];
            }
        }
        // Each round halves the values of each block, until one vector has one value from each of 16 blocks.
        for (group, places) in self.places[axis].as_chunks::<LANES>().0.iter().enumerate() {
            let [mut least, mut greatest] = [[f32x16::splat(simd, 0.0); LANES / 2]; 2];
            for pair in 0..LANES / 2 {
                let (even, odd) = places[2 * pair].load(simd).deinterleave(places[2 * pair + 1].load(simd));
                (least[pair], greatest[pair]) = (even.min(odd), even.max(odd));
            }
            for count in [4, 2, 1] {
                for pair in 0..count {
                    let (even, odd) = least[2 * pair].deinterleave(least[2 * pair + 1]);
                    least[pair] = even.min(odd);
                    let (even, odd) = greatest[2 * pair].deinterleave(greatest[2 * pair + 1]);
                    greatest[pair] = even.max(odd);
                }
            }
            self.boxes[axis][0][group].store(least[0]);
            self.boxes[axis][1][group].store(greatest[0]);
        }
    }

    /// Sets `cells` and `offsets`, and sorts the first `count` blocks by the cells that they touch.
    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, frequency: f32, origin: [(u8, f32); 2], count: usize) -> Kinds {
        let (mut crossing, mut large, mut same) = ([0; 2], 0, 0);
        let mut before = i32x16::splat(simd, -1);
        for group in 0..BLOCKS / LANES {
            let (mut cells, mut extent) = (i32x16::splat(simd, 0), f32x16::splat(simd, 0.0));
            for (axis, (cell, fraction)) in origin.into_iter().enumerate() {
                let [least, greatest] = &self.boxes[axis];
                let first = least[group].load(simd).mul_add(frequency, fraction).floor().max(-FARTHEST).min(FARTHEST);
                let offset = -first + (fraction - 0.5);
                self.offsets[axis][group].store(offset);
                let end = greatest[group].load(simd).mul_add(frequency, offset);
                crossing[axis] |= end.simd_gt(0.5).to_bitmask() << (group * LANES);
                // A box at the limit counts as large.
                extent = extent.max(end).max(first.abs() - (FARTHEST - 2.0));
                cells = cells << 16 | (first.to_int::<i32x16<S>>() + i32::from(cell)) & 0xffff;
            }
            cells.store_array(&mut self.cells[group]);
            large |= extent.simd_gt(1.5).to_bitmask() << (group * LANES);
            same |= before.slide::<15>(cells).simd_eq(cells).to_bitmask() << (group * LANES);
            before = cells;
        }
        let all = u64::MAX >> (BLOCKS - count);
        Kinds { small: all & !large, large: all & large, wide: crossing[0], tall: crossing[1], same }
    }

    #[inline(always)]
    fn cell(&self, block: usize) -> [u8; 2] {
        let cell = self.cells.as_flattened()[block];
        [(cell >> 16) as u8, cell as u8]
    }

    #[inline(always)]
    fn position<S: Simd>(&self, simd: S, block: usize, frequency: f32) -> [f32x16<S>; 2] {
        let offset = |axis: usize| bytemuck::cast_ref::<_, [f32; BLOCKS]>(&self.offsets[axis])[block];
        [
            self.places[0][block].load(simd).mul_add(frequency, offset(0)),
            self.places[1][block].load(simd).mul_add(frequency, offset(1)),
        ]
    }

    #[inline(always)]
    fn add_octave<S: Simd>(
        &mut self,
        simd: S,
        fractal: Fractal,
        octave: &Octave,
        table: &[Corner; 256],
        Kinds { small, large, wide, tall, same }: Kinds,
    ) {
        let &Octave { frequency, amplitude, .. } = octave;
        let inside = small & !wide & !tall;
        let starts = inside & !(same & inside << 1);
        for block in bits(starts) {
            self.terms[block] = Cell::new(simd, table, self.cell(block));
        }
        let mut start = 0;
        for_fractal!(fractal, fractal => for block in bits(inside) {
            start = std::hint::select_unpredictable(starts >> block & 1 != 0, block, start);
            let noise = self.terms[start].noise(self.position(simd, block, frequency));
            self.add(simd, block, fractal, noise, amplitude);
        });
        for block in bits(small & wide & !tall) {
            let noise = in_neighbours::<S, true, false>(table, self.cell(block), self.position(simd, block, frequency));
            self.add(simd, block, fractal, noise, amplitude);
        }
        for block in bits(small & !wide & tall) {
            let noise = in_neighbours::<S, false, true>(table, self.cell(block), self.position(simd, block, frequency));
            self.add(simd, block, fractal, noise, amplitude);
        }
        for block in bits(small & wide & tall) {
            let noise = in_neighbours::<S, true, true>(table, self.cell(block), self.position(simd, block, frequency));
            self.add(simd, block, fractal, noise, amplitude);
        }
        for block in bits(large) {
            let noise = in_any_cells(simd, table, self.cell(block), self.position(simd, block, frequency));
            self.add(simd, block, fractal, noise, amplitude);
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, block: usize, fractal: Fractal, noise: f32x16<S>, amplitude: f32) {
        self.sums[block].store(accumulate(fractal, self.sums[block].load(simd), noise, amplitude));
    }
}

/// One of the four blocks of a tile, or one of the four rows of four blocks.
#[inline(always)]
fn transposed<S: Simd>(simd: S, tile: &Tile, part: usize) -> f32x16<S> {
    let quad = |row: usize| f32x4::load_array_ref(simd, &tile[row].0.as_chunks().0[part]);
    quad(0).combine(quad(1)).combine(quad(2).combine(quad(3)))
}
