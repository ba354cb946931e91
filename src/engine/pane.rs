//! The unit of drawing: one back end and one colour stage, making pictures of one view. The window,
//! the talk, `render` and `bench` all draw through it. It records; its caller submits.

use crate::backend::{Backend, Backends, Method};
use crate::error::Result;
use crate::field::{Fields, Shape};
use crate::frame::{Detail, Frame};
use crate::gpu::Gpu;
use crate::picture::{ColourStage, Picture, look_of};
use crate::render::Form;
use crate::timing::Timing;

/// A request for a copy of the next fields that are finished, to hold against the reference.
#[derive(Default)]
pub struct Sampling {
    pub is_wanted: bool,
    pub taken: Option<(Frame, Fields)>,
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

pub struct Pane {
    pub method: Method,
    backend: Box<dyn Backend>,
    started: Option<Started>,
    warm_up: WarmUp,
    latest: Timing,
    gpu: Option<Gpu>,
    pub colour_stage: ColourStage,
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
            sampling: Sampling::default(),
        })
    }

    /// At most, where the device's memory is the host's: the fields with their margins, in a texture
    /// and two staging buffers; the effects' light and ink; and the picture drawn, read back and shown.
    pub fn bytes_needed(frame: &Frame) -> u64 {
        let (look, area) = (&frame.scene.look, |[width, height]: [u32; 2]| u64::from(width) * u64::from(height));
        let effects = 8 * u64::from(look.bloom().is_some()) + 4 * u64::from(look.has_streamlines);
        3 * 4 * (frame.job.shape().values() as u64 + area(frame.view.size)) + effects * area(frame.lit().size)
    }

    /// The last picture stays until the new back end has made one.
    pub fn switch(&mut self, backends: &Backends, method: Method) -> Result<()> {
        self.backend = backends.open(method)?;
        self.method = method;
        self.latest = Timing::default();
        self.started = None;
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
        field_ms + self.latest.transfer_ms + self.colour_stage.recent_ms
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
        self.started = None;
        self.warm_up = WarmUp::default();
        self.sampling = Sampling::default();
        Ok(())
    }

    /// Starts `frame` unless it is already drawn, or an earlier moment of it is under way: a slow
    /// back end that was interrupted whenever time moved on would never finish.
    pub fn request(&mut self, frame: Frame, form: Form) -> Result<()> {
        if let Some(started) = &mut self.started {
            if !started.is_painted && started.frame.view == frame.view && started.frame.scene == frame.scene {
                started.form = form;
            } else if started.frame != frame || started.form != form {
                self.started = None;
            }
        }
        if self.started.is_some() {
            return Ok(());
        }
        if self.warm_up.shape != frame.job.shape() {
            self.warm_up = WarmUp { shape: frame.job.shape(), frames_left: self.method.kind.warm_up_frames() };
        }
        self.backend.start(&frame.job)?;
        self.started = Some(Started { frame, form, is_painted: false });
        Ok(())
    }

    /// Paints the requested frame if its fields are finished, or with `wait` once they are.
    /// Returns whether there is a new picture.
    pub fn collect(&mut self, wait: bool) -> Result<bool> {
        let Some(started) = self.started.as_mut().filter(|started| !started.is_painted) else { return Ok(false) };
        let Some(fields) = self.backend.poll(wait)? else { return Ok(false) };
        started.is_painted = true;
        if std::mem::take(&mut self.sampling.is_wanted) {
            self.sampling.taken = Some((started.frame.clone(), fields.to_memory()?));
        }
        self.colour_stage.paint(&started.frame, fields, started.form)?;
        Ok(true)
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
            self.backend.timing()?;
            self.warm_up.frames_left -= 1;
        }
        self.latest = self.backend.timing()?;
        Some(self.latest)
    }
}
