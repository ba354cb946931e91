//! The noise itself: the per-frame plan, the `noise` crate as the definition, and our CPU kernel.
//! `docs/method.md` explains the method. Knows nothing of GPUs or windows.

#[cfg(test)]
pub mod cases;
mod lattice;
mod plan;
pub mod reference;
pub mod simd;

use std::sync::Arc;

#[cfg(test)]
pub use plan::Octave;
pub use plan::{Corner, FieldPlan, Plan};

use crate::scene::Scene;

/// Where a rectangle of samples lies on the canvas, in canvas heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Columns and rows.
    pub size: [u32; 2],
    /// The top left corner of the first sample.
    pub origin: [f64; 2],
    /// The side of one sample.
    pub pitch: f64,
}

impl Grid {
    /// One sample per pixel of a whole canvas.
    pub fn canvas(size: [u32; 2]) -> Self {
        Self { size, origin: [0.0; 2], pitch: 1.0 / f64::from(size[1]) }
    }

    /// The centre of a column (`axis` 0) or a row (`axis` 1).
    pub fn centre(&self, axis: usize, index: usize) -> f64 {
        self.origin[axis] + (index as f64 + 0.5) * self.pitch
    }
}

/// Everything that decides one frame's fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub scene: Arc<Scene>,
    pub time: f64,
    pub grid: Grid,
}

impl Job {
    pub fn shape(&self) -> Shape {
        Shape { width: self.grid.size[0] as usize, height: self.grid.size[1] as usize, fields: self.scene.fields.len() }
    }
}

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
    pub values: Vec<f32>,
}

impl Fields {
    pub fn new(shape: Shape) -> crate::error::Result<Self> {
        use crate::error::Context;
        let mut values = Vec::new();
        values
            .try_reserve_exact(shape.values())
            .context(format_args!("cannot hold fields of {}x{}", shape.width, shape.height))?;
        values.resize(shape.values(), f32::NAN);
        Ok(Self { shape, values })
    }

    pub fn row(&self, field: usize, row: usize) -> &[f32] {
        &self.values[self.shape.row(field, row)]
    }

    /// The largest absolute difference in one field; infinite if either side has a NaN.
    pub fn max_difference(&self, other: &Self, field: usize) -> f32 {
        let pairs = (0..self.shape.height).flat_map(|row| self.row(field, row).iter().zip(other.row(field, row)));
        pairs
            .map(|(ours, theirs)| (ours - theirs).abs())
            .map(|gap| if gap.is_nan() { f32::INFINITY } else { gap })
            .fold(0.0, f32::max)
    }
}
