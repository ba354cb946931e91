//! Recording a whole frame, from fields to light. The library and the page both draw through this.

use std::mem::take;

use wgpu::CommandEncoder;

use super::{
    FieldPass, FieldTexture, Form, Kernel, KeyFrames, Pace, Painted, Painter, PassStamps, Pipelines, Source, Task, fits,
};
use crate::error::{Error, Result};
use crate::field::{Job, Plan};
use crate::frame::Frame;

pub struct Recorder {
    pipelines: Pipelines,
    plan: Plan,
    fields: FieldPass,
    painter: Painter,
    keys: Option<KeyFrames>,
}

impl Recorder {
    pub fn new(pipelines: &Pipelines) -> Self {
        let (fields, painter) = (FieldPass::new(pipelines, Kernel::Folded), Painter::new(pipelines));
        Self { pipelines: pipelines.clone(), plan: Plan::default(), fields, painter, keys: None }
    }

    pub fn record_fields(
        &mut self,
        encoder: &mut CommandEncoder,
        job: &Job,
        stamps: PassStamps,
    ) -> Result<&FieldTexture> {
        // The key that is being drawn would lose its own.
        self.keys = None;
        self.plan.update(job);
        self.fields.record(encoder, job, &self.plan, stamps)
    }

    /// Computes the frame's fields between `stamps`, unless they are `given`, and colours them.
    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame,
        given: Option<&FieldTexture>,
        stamps: PassStamps,
    ) -> Result<Painted<'_>> {
        if !fits(frame, &self.pipelines.device) {
            return Err(Error::TooLarge(
                "with the margins that its look needs, the view is beyond the device's limits".into(),
            ));
        }
        if let Some(between) = frame.between.as_ref().filter(|_| given.is_none()) {
            let keys = self.keys.get_or_insert_with(|| KeyFrames::new(&self.pipelines));
            keys.begin(between, Pace::Ahead);
            // They go on the first pass, whichever that is.
            let mut stamps = stamps;
            while let Some(task) = keys.next_task() {
                match task {
                    Task::StartFields(key) => {
                        self.plan.update(&key.job);
                        self.fields.record(encoder, &key.job, &self.plan, take(&mut stamps))?;
                    }
                    Task::Plan(_) => keys.plan(encoder, self.fields.fields().ok_or_else(missing_key)?),
                    Task::Draw(bands) => keys.draw(encoder, bands, take(&mut stamps)),
                }
            }
            let source = Source::Keys(keys.pair().ok_or_else(missing_key)?);
            return Ok(self.painter.record(encoder, frame, source, Form::Light, stamps));
        }
        self.keys = None;
        let fields = match given {
            Some(given) => given,
            None => {
                self.plan.update(&frame.job);
                self.fields.record(encoder, &frame.job, &self.plan, stamps)?
            }
        };
        Ok(self.painter.record(encoder, frame, Source::Fields(fields), Form::Light, PassStamps::default()))
    }

    /// The last picture recorded.
    #[cfg(target_family = "wasm")]
    pub fn picture(&self) -> Option<Painted<'_>> {
        self.painter.picture()
    }
}

fn missing_key() -> Error {
    Error::failure("a key frame was not drawn")
}
