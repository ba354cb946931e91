//! What the worker computes.

use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::Show;
use crate::error::Error;
use crate::field::simd::{Evaluator, InstructionSet};
use crate::field::{Fields, reference};
use crate::frame::Frame;
use crate::scene::colour::{encode_srgb, oklab_to_linear};
use crate::timing::milliseconds;

/// Fine enough that the nearest entry is well within one level.
const TABLE_LENGTH: usize = 2048;

#[wasm_bindgen]
pub struct Processor {
    evaluator: Evaluator,
    fields: Fields,
    frame: Option<Frame>,
}

#[wasm_bindgen]
impl Processor {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self { evaluator: Evaluator::new(InstructionSet::best()), fields: Fields::default(), frame: None }
    }

    /// Returns the milliseconds that it took.
    pub fn compute(
        &mut self,
        show: &Show,
        seconds: f64,
        width: u32,
        height: u32,
        is_reference: bool,
    ) -> Result<f64, Error> {
        let job = &self.frame.insert(show.frame(seconds, width, height)).job;
        self.fields = std::mem::take(&mut self.fields).with_shape(job.shape())?;
        let (values, started) = (self.fields.values_mut(), Instant::now());
        if is_reference {
            reference::compute(job, values, &|| true)
        } else {
            self.evaluator.compute(job, values, &false.into())
        }?;
        Ok(milliseconds(started.elapsed()))
    }

    pub fn fields(&self) -> Vec<f32> {
        self.fields.values().into()
    }

    /// The `plain` look of those fields, as a canvas takes it.
    pub fn plain(&self) -> Vec<u8> {
        let Some(frame @ Frame { scene, view, brightness, .. }) = &self.frame else { return Vec::new() };
        let entry = |index: usize| {
            let light = oklab_to_linear(scene.palette.at(index as f64 / (TABLE_LENGTH - 1) as f64));
            let [red, green, blue] =
                light.map(|light| (255.0 * encode_srgb(light.clamp(0.0, 1.0) * brightness)).round() as u8);
            [red, green, blue, u8::MAX]
        };
        let (table, [width, height]) =
            ((0..TABLE_LENGTH).map(entry).collect::<Vec<_>>(), view.size.map(|side| side as usize));
        let colour =
            |value: f32| table[((0.5 + 0.5 * value).clamp(0.0, 1.0) * (TABLE_LENGTH - 1) as f32 + 0.5) as usize];
        let rows = (0..height).map(|y| self.fields.row(self.fields.shape.fields - 1, frame.sample_under(1, y)));
        rows.flat_map(|row| (0..width).flat_map(move |x| colour(row[frame.sample_under(0, x)]))).collect()
    }
}
