//! The noise itself: the per-frame plan, the `noise` crate as the definition, and our CPU kernel.
//! `docs/method.md` explains the method. Knows no GPU, file or clock.

mod bands;
mod definition;
mod fields;
mod lattice;
mod plan;
pub mod reference;
pub mod simd;

pub use definition::{Field, Fractal, MAX_FIELDS, MAX_OCTAVES, Warp};
pub use fields::{Fields, Shape};
pub use lattice::Lattice;
pub use plan::{Corner, FieldPlan, Octave, Plan};

/// How far an ordinary warped field may be from the reference; see `docs/scenes.md`.
pub const WARPED_TOLERANCE: f32 = 1e-3;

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
    #[cfg(test)]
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
    pub fields: Vec<Field>,
    pub seed: u32,
    pub time: f64,
    pub grid: Grid,
}

impl Job {
    pub fn shape(&self) -> Shape {
        Shape { width: self.grid.size[0] as usize, height: self.grid.size[1] as usize, fields: self.fields.len() }
    }

    /// The seed of one octave of one field.
    pub fn octave_seed(&self, field: usize, octave: usize) -> u32 {
        self.seed.wrapping_add((16 * field + octave) as u32)
    }
}
