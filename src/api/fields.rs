use super::error::public;
use super::scene::check_time;
use super::{Error, Scene, View};
use crate::field;
use crate::field::simd::{Evaluator, InstructionSet};

/// A scene's fields in main memory, computed with the widest SIMD that the processor has. Keep it
/// from frame to frame, and it reuses its memory.
///
/// The values are the `noise` crate's, within the accuracy that `docs/scenes.md` gives.
pub struct Fields {
    evaluator: Evaluator,
    values: field::Fields,
}

impl Default for Fields {
    /// Creates an empty set of fields, which has no rows until [`Fields::compute`] is called.
    fn default() -> Self {
        Self { evaluator: Evaluator::new(InstructionSet::best()), values: field::Fields::default() }
    }
}

impl std::fmt::Debug for Fields {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Fields").field(&self.values.shape).finish()
    }
}

impl Fields {
    /// Replaces the values with those of every field of `scene`, at each pixel of `view`, `seconds`
    /// after the scene's start. After an error the earlier values remain.
    pub fn compute(&mut self, scene: &Scene, seconds: f64, view: View) -> Result<(), Error> {
        check_time(seconds)?;
        let job = view.0.bare_job(&scene.inner, seconds);
        if self.values.shape != job.shape() {
            self.values = field::Fields::new(job.shape()).map_err(public)?;
        }
        self.evaluator.compute(&job, self.values.values_mut(), &false.into()).map_err(public)
    }

    /// One field's values along row `y` of the view, counted from the top. `None` if there is no
    /// such field or row.
    pub fn row(&self, field: usize, y: u32) -> Option<&[f32]> {
        let (shape, row) = (self.values.shape, y as usize);
        (field < shape.fields && row < shape.height).then(|| self.values.row(field, row))
    }
}
