//! A frame's fields in main memory.

use crate::error::{Error, Result};

pub(super) const LANES: usize = 16;

/// Sixteen neighbouring columns: one cache line, and one to four registers.
#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Lanes(pub [f32; LANES]);

/// The size of a frame's fields, and their layout in memory: row by row, and within a row field
/// by field, so that any band of rows is one slice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
    pub fields: usize,
}

impl Shape {
    /// Values from one field's row to the next field's: GPU copies need multiples of 256 bytes.
    pub fn pitch(self) -> usize {
        self.width.next_multiple_of(64)
    }

    /// Even, because the CUDA kernel stores texels in pairs.
    pub fn texture_width(self) -> usize {
        self.width.next_multiple_of(2)
    }

    /// Values from one row to the next.
    pub fn stride(self) -> usize {
        self.pitch() * self.fields
    }

    pub fn values(self) -> usize {
        self.stride() * self.height
    }

    /// Where one row of one field lies.
    pub fn row(self, field: usize, row: usize) -> std::ops::Range<usize> {
        let start = row * self.stride() + field * self.pitch();
        start..start + self.width
    }
}

/// One frame's fields in main memory.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub shape: Shape,
    /// Whole cache lines, so that no vector store straddles two.
    lines: Vec<Lanes>,
}

impl Fields {
    /// Filled with NaN, so that a sample which nothing writes is never mistaken for a correct one.
    pub fn new(shape: Shape) -> Result<Self> {
        let (mut lines, count) = (Vec::new(), shape.values() / LANES);
        lines.try_reserve_exact(count).map_err(|cause| {
            Error::OutOfResources(format!("cannot hold fields of {}x{}: {cause}", shape.width, shape.height))
        })?;
        lines.resize(count, bytemuck::cast([f32::NAN; LANES]));
        Ok(Self { shape, lines })
    }

    /// Reuses the memory if it has that shape already, and otherwise allocates new memory.
    pub fn with_shape(self, shape: Shape) -> Result<Self> {
        if self.shape == shape {
            return Ok(self);
        }
        drop(self);
        Self::new(shape)
    }

    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.lines)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    pub fn row(&self, field: usize, row: usize) -> &[f32] {
        &self.values()[self.shape.row(field, row)]
    }

    /// The largest absolute difference in one field; infinite if either side has a NaN.
    pub fn max_difference(&self, other: &Self, field: usize) -> f32 {
        let pairs = (0..self.shape.height).flat_map(|row| self.row(field, row).iter().zip(other.row(field, row)));
        pairs.map(|(&ours, &theirs)| Self::gap(ours, theirs)).fold(0.0, f32::max)
    }

    /// The same, over all fields.
    pub fn max_error(&self, expected: &Self) -> f32 {
        (0..self.shape.fields).map(|field| self.max_difference(expected, field)).fold(0.0, f32::max)
    }

    pub fn gap(ours: f32, theirs: f32) -> f32 {
        Some((ours - theirs).abs()).filter(|gap| !gap.is_nan()).unwrap_or(f32::INFINITY)
    }
}
