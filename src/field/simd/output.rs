//! The two places to which a layer's rows are written: a thread's own cache, and the caller's memory.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use super::flat::MAX_SPAN;
use super::{LANES, ROWS, Tile};
use crate::field::Shape;

/// One thread's copy of a layer's current rows, and of the later ones that a span has already made.
#[derive(Default)]
pub struct Ring {
    pub tiles: Vec<Tile>,
    vectors: usize,
}

impl Ring {
    /// `has_spans` makes room for a whole span that starts in the last of the current rows.
    pub fn resize(&mut self, vectors: usize, has_spans: bool) {
        let rows = if has_spans { ROWS - 1 + MAX_SPAN } else { ROWS };
        self.vectors = vectors;
        self.tiles.resize(rows.div_ceil(ROWS) * vectors, Tile::default());
    }

    /// The tiles that hold a row.
    pub fn range(&self, row: usize) -> Range<usize> {
        let start = row / ROWS * self.vectors % self.tiles.len();
        start..start + self.vectors
    }

    pub fn at_mut(&mut self, row: usize) -> &mut [Tile] {
        let range = self.range(row);
        &mut self.tiles[range]
    }
}

/// Where one layer goes, from the current row to the end of the band.
pub struct Destination<'a> {
    pub lines: &'a mut [[f32; LANES]],
    /// Lines from one row to the next.
    pub stride: usize,
    pub vectors: usize,
}

impl<'a> Destination<'a> {
    pub fn new(band: &'a mut [f32], shape: Shape, layer: usize, row: usize) -> Self {
        let lines = band[shape.row(layer, row).start..].as_chunks_mut().0;
        Self { lines, stride: shape.stride() / LANES, vectors: shape.width.div_ceil(LANES) }
    }

    /// Rows beyond the band are left out.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, row: usize, vector: usize, values: f32x16<S>) {
        if let Some(out) = self.lines.get_mut(row * self.stride + vector) {
            values.store_array(out);
        }
    }
}
