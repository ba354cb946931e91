//! What the worker computes.

use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::PageScene;
use crate::error::Error;
use crate::field::simd::{Evaluator, InstructionSet};
use crate::field::{Fields, reference};
use crate::frame::{Frame, PlainTable};
use crate::timing::milliseconds;

#[wasm_bindgen]
pub struct Processor {
    evaluator: Evaluator,
    fields: Fields,
    frame: Option<Frame>,
    table: Option<PlainTable>,
}

#[wasm_bindgen]
impl Processor {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self { evaluator: Evaluator::new(InstructionSet::best()), fields: Fields::default(), frame: None, table: None }
    }

    /// Returns the milliseconds that it took.
    pub fn compute(
        &mut self,
        scene: &PageScene,
        seconds: f64,
        width: u32,
        height: u32,
        is_reference: bool,
    ) -> Result<f64, Error> {
        let job = &self.frame.insert(scene.frame(seconds, width, height)).job;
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
    pub fn plain(&mut self) -> Vec<u8> {
        let Some(frame) = &self.frame else { return Vec::new() };
        self.table.take_if(|table| !table.suits(frame));
        let table = self.table.get_or_insert_with(|| PlainTable::of_levels(frame));
        let [width, height] = frame.view.size.map(|side| side as usize);
        let mut pixels = vec![0; width * height];
        pixels.chunks_mut(width).enumerate().for_each(|(row, out)| table.finish_row(frame, &self.fields, row, out));
        pixels.into_iter().flat_map(|pixel| (pixel << 8 | 0xff).to_be_bytes()).collect()
    }
}
