//! Recording a whole frame, from fields to light. The library and the page both draw through this.

use std::mem::take;

use wgpu::CommandEncoder;

use super::between::Key;
use super::{
    FieldPass, FieldTexture, Form, Kernel, KeyFrames, Pace, Painted, Painter, PassStamps, Pipelines, Source, Task, fits,
};
use crate::error::{Error, Result};
use crate::field::{Job, Plan};
use crate::frame::{Between, Frame};

pub struct Recorder {
    pipelines: Pipelines,
    plan: Plan,
    fields: FieldPass,
    painter: Painter,
    keys: Option<Keys>,
}

/// Key frames, with fields of their own, so that other pictures can be drawn until the first keys are there.
struct Keys {
    frames: KeyFrames,
    plan: Plan,
    fields: FieldPass,
    pace: Pace,
}

impl Keys {
    fn new(pipelines: &Pipelines) -> Self {
        let (frames, fields) = (KeyFrames::new(pipelines), FieldPass::new(pipelines, Kernel::Folded));
        Self { frames, plan: Plan::default(), fields, pace: Pace::Gradual }
    }

    /// Records this frame's share of the work, and returns its two keys if they are ready.
    fn advance(
        &mut self,
        encoder: &mut CommandEncoder,
        between: &Between,
        stamps: &mut PassStamps,
    ) -> Result<Option<[&Key; 2]>> {
        self.frames.begin(between, self.pace);
        while let Some(task) = self.frames.next_task() {
            match task {
                Task::StartFields(key) => {
                    self.plan.update(&key.job);
                    self.fields.record(encoder, &key.job, &self.plan, take(stamps))?;
                }
                Task::Plan(_) => {
                    let fields = self.fields.fields().ok_or_else(|| Error::failure("a key frame has no fields"))?;
                    self.frames.plan(encoder, fields);
                }
                Task::Draw(bands) => self.frames.draw(encoder, bands, take(stamps)),
            }
        }
        Ok(self.frames.pair().inspect(|_| self.pace = Pace::Ahead))
    }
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
        self.plan.update(job);
        self.fields.record(encoder, job, &self.plan, stamps)
    }

    /// Computes the frame's fields between `stamps`, unless they are `given`, and colours them. The first key frames are spread
    /// over many calls, which meanwhile give a picture of half the size.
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
        // They go on the first pass, whichever that is.
        let mut stamps = stamps;
        let stand_in;
        let frame = match frame.between.as_ref().filter(|_| given.is_none()) {
            Some(between) => {
                self.keys.take_if(|keys| !keys.frames.is_of(&between.series));
                let keys = self.keys.get_or_insert_with(|| Keys::new(&self.pipelines));
                if let Some(pair) = keys.advance(encoder, between, &mut stamps)? {
                    return Ok(self.painter.record(encoder, frame, Source::Keys(pair), Form::Light, stamps));
                }
                stand_in = frame.halved();
                &stand_in
            }
            None => {
                self.keys = None;
                frame
            }
        };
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

#[cfg(all(test, feature = "app"))]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::frame::{Detail, View};
    use crate::scene::Scene;

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn each_scene_has_small_pictures_until_its_first_keys_are_drawn() {
        let gpu = crate::gpu::Gpu::for_tests();
        // Nothing is submitted.
        let (mut recorder, mut encoder) =
            (Recorder::new(&gpu.pipelines), gpu.device.create_command_encoder(&Default::default()));
        for scene in ["classic", "ink"].map(|name| Arc::new(Scene::built_in(name).unwrap())) {
            let widths = (0..60).map(|index| {
                let frame = Frame::new(scene.clone(), f64::from(index) / 60.0, View::whole([320, 1080]));
                let frame = frame.at_detail(Detail::Keyframes, &scene.look);
                recorder.record(&mut encoder, &frame, None, PassStamps::default()).unwrap().framing.pixels[0]
            });
            let widths: Vec<u32> = widths.collect();
            assert!(widths.is_sorted() && widths[..8] == [160; 8] && widths[45] == 320, "{widths:?}");
        }
    }
}
