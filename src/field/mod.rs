//! The noise itself: the per-frame plan, the `noise` crate as the definition, and our CPU kernel.
//! `docs/method.md` explains the method. This module uses no GPU, file or clock.

mod bands;
mod coarse;
mod definition;
mod fields;
mod job;
mod lattice;
mod plan;
pub mod reference;
mod roughness;
pub mod simd;

pub use coarse::MAX_SHEETS;
pub use definition::{Field, Fractal, MAX_FIELDS, MAX_OCTAVES, Warp};
pub use fields::{Fields, Shape};
pub use job::{Enlargement, Grid, Job, Layer, Sheet};
pub use lattice::{Corner, Lattice};
pub use plan::{FieldPlan, Octave, Plan};
pub use roughness::Roughness;

/// How far an ordinary warped field may be from the reference; see `docs/scenes.md`.
pub const WARPED_TOLERANCE: f32 = 1e-3;
