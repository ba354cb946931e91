//! The unit of drawing: one back end and one colour stage, making pictures of one view. The window,
//! the talk, `render` and `bench` all draw through it. It records; its caller submits.

use crate::backend::{Backend, Backends, Computed, Method};
use crate::error::Result;
use crate::field::{Fields, Job, Shape};
use crate::frame::{Detail, Frame};
use crate::gpu::Gpu;
use crate::picture::{ColourStage, KeyStage, Picture, look_of};
use crate::render::{Form, Pace, Task};
use crate::timing::{Timing, Work};

/// A request for a copy of the next fields that are finished, to compare with the reference.
#[derive(Default)]
pub struct Sampling {
    pub is_wanted: bool,
    pub taken: Option<(Frame, Fields)>,
}

impl Sampling {
    fn offer(&mut self, frame: &Frame, fields: &Computed) -> Result<()> {
        if std::mem::take(&mut self.is_wanted) {
            self.taken = Some((frame.clone(), fields.to_memory()?));
        }
        Ok(())
    }
}

/// The last frame started.
struct Started {
    frame: Frame,
    form: Form,
    is_painted: bool,
}

/// The shape that the back end is warm for, and the timings still to be ignored.
#[derive(Default)]
struct WarmUp {
    shape: Shape,
    frames_left: usize,
}

impl WarmUp {
    fn expect(&mut self, job: &Job, method: Method) {
        if self.shape != job.shape() {
            *self = Self { shape: job.shape(), frames_left: method.kind.warm_up_frames() };
        }
    }
}

pub struct Pane {
    pub method: Method,
    backend: Box<dyn Backend>,
    started: Option<Started>,
    warm_up: WarmUp,
    latest: Timing,
    gpu: Option<Gpu>,
    pub colour_stage: ColourStage,
    /// Only while frames are made from key frames.
    keys: Option<KeyStage>,
    /// Whether frames follow each other in time, so that key frames are worth drawing ahead.
    pub draws_ahead: bool,
    pub sampling: Sampling,
}

impl Pane {
    pub fn new(backends: &Backends, method: Method) -> Result<Self> {
        Ok(Self {
            method,
            backend: backends.open(method)?,
            started: None,
            warm_up: WarmUp::default(),
            latest: Timing::default(),
            gpu: backends.gpu().cloned(),
            colour_stage: ColourStage::new(backends.gpu()),
            keys: None,
            draws_ahead: false,
            sampling: Sampling::default(),
        })
    }

    /// At most, where the device's memory is the host's: the fields with their margins, in a texture
    /// and two staging buffers; the effects' light and ink; the picture drawn, read back and shown; and three key frames.
    pub fn bytes_needed(frame: &Frame) -> u64 {
        let (look, area) = (&frame.scene.look, |[width, height]: [u32; 2]| u64::from(width) * u64::from(height));
        let effects = 8 * u64::from(look.bloom().is_some())
            + 4 * u64::from(look.has_streamlines)
            + 16 * u64::from(look.marches_apart());
        let keys = frame.between.as_ref().map_or(0, |between| 3 * 8 * area(between.series.key(0).drawn.size));
        3 * 4 * (frame.job.shape().values() as u64 + area(frame.view.size)) + effects * area(frame.lit().size) + keys
    }

    /// The last picture stays until the new back end has made one.
    pub fn switch(&mut self, backends: &Backends, method: Method) -> Result<()> {
        self.backend = backends.open(method)?;
        self.method = method;
        self.latest = Timing::default();
        (self.started, self.keys) = (None, None);
        self.warm_up = WarmUp::default();
        Ok(())
    }

    pub fn device(&self) -> String {
        self.backend.device()
    }

    /// The last one started.
    pub fn frame(&self) -> Option<&Frame> {
        self.started.as_ref().map(|started| &started.frame)
    }

    /// What a recent frame cost the graphics device.
    pub fn device_ms(&self) -> f64 {
        let field_ms = if self.method.kind.has_kernels() { self.latest.field_ms } else { 0.0 };
        // Only one frame in many computes the fields of a key.
        (if self.uses_keys() { 0.0 } else { field_ms + self.latest.transfer_ms }) + self.colour_stage.recent_ms
    }

    /// What a recent frame took, on any processor. `None` until a key frame has been timed, if it uses any.
    pub fn work(&self, present_ms: f64) -> Option<Work> {
        let (field_ms, colour_ms) = (self.latest.field_ms + self.latest.transfer_ms, self.colour_stage.recent_ms);
        Some(match &self.keys {
            Some(keys) => Work { draw_ms: colour_ms, key_ms: field_ms + keys.frames.key_ms?, present_ms },
            None => Work { draw_ms: field_ms + colour_ms, key_ms: 0.0, present_ms },
        })
    }

    /// Of the last fields that were timed, even in the warm-up.
    pub fn latest_timing(&self) -> Timing {
        self.latest
    }

    pub fn uses_keys(&self) -> bool {
        self.keys.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.started.as_ref().is_some_and(|started| !started.is_painted)
    }

    /// Stops working and forgets its measurements, so that it neither slows another pane nor reports stale timings
    /// later.
    pub fn rest(&mut self) -> Result<()> {
        self.backend.cancel();
        // The device's timestamps take two trips to arrive.
        for _ in 0..2 {
            self.gpu.as_ref().map_or(Ok(()), Gpu::wait)?;
            while self.backend.timing().is_some() || self.colour_stage.timing().is_some() {}
        }
        (self.started, self.keys) = (None, None);
        self.warm_up = WarmUp::default();
        self.sampling = Sampling::default();
        Ok(())
    }

    /// Starts `frame` unless it is already drawn, or an earlier moment of it is under way: a slow
    /// back end that was interrupted whenever time moved on would never finish.
    pub fn request(&mut self, frame: Frame, form: Form) -> Result<()> {
        if let Some(started) = &mut self.started {
            let is_delayed = self.keys.as_ref().is_some_and(|keys| keys.frames.is_delaying());
            if !started.is_painted
                && !is_delayed
                && started.frame.view == frame.view
                && started.frame.scene == frame.scene
            {
                started.form = form;
            } else if started.frame != frame || started.form != form {
                self.started = None;
            }
        }
        if self.started.is_some() {
            return Ok(());
        }
        if frame.between.is_some() != self.keys.is_some() {
            self.keys = frame.between.as_ref().and(self.gpu.as_ref()).map(KeyStage::new);
            self.colour_stage.forget_timings();
        }
        if self.keys.is_none() {
            self.warm_up.expect(&frame.job, self.method);
            self.backend.start(&frame.job)?;
        }
        self.started = Some(Started { frame, form, is_painted: false });
        Ok(())
    }

    /// Paints the requested frame if its fields are finished, or with `wait` once they are.
    /// Returns whether there is a new picture.
    pub fn collect(&mut self, wait: bool) -> Result<bool> {
        let Some(started) = self.started.as_mut().filter(|started| !started.is_painted) else { return Ok(false) };
        let Some((keys, between)) = self.keys.as_mut().zip(started.frame.between.as_ref()) else {
            let Some(fields) = self.backend.poll(wait)? else { return Ok(false) };
            started.is_painted = true;
            self.sampling.offer(&started.frame, &fields)?;
            return self.colour_stage.paint(&started.frame, fields, started.form).map(|()| true);
        };
        let pace = match self.draws_ahead {
            false => Pace::OnDemand,
            // Whatever is on screen until then plays on smoothly.
            true if !wait && self.colour_stage.picture().is_none() => Pace::Gradual,
            true => Pace::Ahead,
        };
        keys.update_timing();
        keys.frames.begin(between, pace);
        while let Some(task) = keys.frames.next_task() {
            match task {
                Task::StartFields(key) => {
                    self.warm_up.expect(&key.job, self.method);
                    self.backend.start(&key.job)?;
                }
                Task::Plan(key) => {
                    let Some(fields) = self.backend.poll(wait)? else { break };
                    self.sampling.offer(key, &fields)?;
                    keys.plan(fields)?;
                }
                Task::Draw(bands) => keys.draw(bands)?,
            }
        }
        started.is_painted = self.colour_stage.interpolate(&started.frame, &keys.frames, started.form)?;
        Ok(started.is_painted)
    }

    /// `frame` at that detail, and the form in which it is soonest finished: the CPU enlarges a
    /// picture many times faster than a software adapter does.
    pub fn at_detail(&self, frame: Frame, detail: Detail) -> (Frame, Form) {
        let scene = frame.scene.clone();
        let frame = frame.at_detail(detail, look_of(&scene, self.gpu.as_ref()));
        let is_left_to_cpu = frame.framing().is_coarse() && self.gpu.as_ref().is_some_and(Gpu::is_software);
        (frame, if is_left_to_cpu { Form::Light } else { Form::Finished })
    }

    /// Requests a frame and collects it. The graphics device has yet to be given its share.
    pub fn draw(&mut self, frame: Frame, form: Form) -> Result<()> {
        self.request(frame, form)?;
        self.collect(true).map(drop)
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        self.colour_stage.picture()
    }

    /// The oldest measurement not yet taken, warm-up left out.
    pub fn timing(&mut self) -> Option<Timing> {
        while self.warm_up.frames_left > 0 {
            self.latest = self.backend.timing()?;
            self.warm_up.frames_left -= 1;
        }
        self.latest = self.backend.timing()?;
        Some(self.latest)
    }
}
