//! Recording a whole frame, from fields to light. The library and the page both draw through this.

use wgpu::CommandEncoder;

use super::{FieldPass, FieldTexture, Form, Kernel, Painted, Painter, PassStamps, Pipelines, fits};
use crate::error::{Error, Result};
use crate::field::{Job, Plan};
use crate::frame::Frame;

pub struct Recorder {
    device: wgpu::Device,
    plan: Plan,
    fields: FieldPass,
    painter: Painter,
}

impl Recorder {
    pub fn new(pipelines: &Pipelines) -> Self {
        let (fields, painter) = (FieldPass::new(pipelines, Kernel::Folded), Painter::new(pipelines));
        Self { device: pipelines.device.clone(), plan: Plan::default(), fields, painter }
    }

    pub fn record_fields(
        &mut self,
        encoder: &mut CommandEncoder,
        job: &Job,
        stamps: PassStamps,
    ) -> Result<&FieldTexture> {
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
        if !fits(frame, &self.device) {
            return Err(Error::TooLarge(
                "with the margins that its look needs, the view is beyond the device's limits".into(),
            ));
        }
        let fields = match given {
            Some(given) => given,
            None => {
                self.plan.update(&frame.job);
                self.fields.record(encoder, &frame.job, &self.plan, stamps)?
            }
        };
        Ok(self.painter.record(encoder, frame, fields, Form::Light, PassStamps::default()))
    }

    /// The last picture recorded.
    #[cfg(target_family = "wasm")]
    pub fn picture(&self) -> Option<Painted<'_>> {
        self.painter.picture()
    }
}
