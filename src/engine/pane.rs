//! The unit of drawing: one back end and one painter, making pictures of one view. The window,
//! `render` and `bench` all draw through it.

use crate::backend::{Backend, Backends, Computed, Kernel, Kind};
use crate::error::{Error, Result};
use crate::field::{Fields, Shape};
use crate::gpu::{Gpu, Readback};
use crate::render::{self, Frame, Painter, Picture, Pixels, SoftwarePainter};
use crate::scene::Scene;
use crate::timing::Timing;

/// A request for a copy of the next fields that are finished, to hold against the reference.
#[derive(Default)]
pub struct Sampling {
    pub is_wanted: bool,
    pub taken: Option<(Frame, Fields)>,
}

pub struct Pane {
    pub kind: Kind,
    pub kernel: Kernel,
    backend: Box<dyn Backend>,
    /// The last frame started, and whether it is still to be painted.
    started: Option<Frame>,
    running: bool,
    /// The shape that the back end is warm for, and the timings still to be ignored.
    warm_up: (Shape, usize),
    gpu: Option<(Gpu, Painter)>,
    software: SoftwarePainter,
    readback: Readback,
    pub sampling: Sampling,
}

impl Pane {
    pub fn new(backends: &Backends, kind: Kind, kernel: Kernel) -> Result<Self> {
        Ok(Self {
            kind,
            kernel,
            backend: backends.open(kind, kernel)?,
            started: None,
            running: false,
            warm_up: Default::default(),
            gpu: backends.gpu().map(|gpu| (gpu.clone(), Painter::new(gpu))),
            software: SoftwarePainter::default(),
            readback: Readback::default(),
            sampling: Sampling::default(),
        })
    }

    /// At most, where the device's memory is the host's: the fields in a texture and in two staging
    /// buffers, and the picture drawn, read back and shown.
    pub fn bytes_needed(scene: &Scene, [width, height]: [u32; 2]) -> u64 {
        u64::from(width) * u64::from(height) * 4 * 3 * (scene.fields.len() as u64 + 1)
    }

    /// The last picture stays until the new back end has made one.
    pub fn switch(&mut self, backends: &Backends, kind: Kind, kernel: Kernel) -> Result<()> {
        self.backend = backends.open(kind, kernel)?;
        (self.kind, self.kernel, self.started, self.running, self.warm_up) =
            (kind, kernel, None, false, Default::default());
        Ok(())
    }

    pub fn device(&self) -> String {
        self.backend.device()
    }

    pub fn is_busy(&self) -> bool {
        self.running
    }

    /// Stops working and forgets its measurements, so that it takes nothing from another's turn and
    /// brings nothing old to its own.
    pub fn rest(&mut self) -> Result<()> {
        self.backend.cancel();
        self.gpu.as_ref().map_or(Ok(()), |(gpu, _)| gpu.wait())?;
        while self.backend.timing().is_some() || self.look_timing().is_some() {}
        (self.started, self.running, self.warm_up, self.sampling) = Default::default();
        Ok(())
    }

    /// Starts `frame` unless it is already drawn, or an earlier moment of it is under way: a slow
    /// back end that was interrupted whenever time moved on would never finish.
    pub fn request(&mut self, frame: Frame) -> Result<()> {
        let under_way = |started: &Frame| self.running && started.view == frame.view && started.scene == frame.scene;
        if self.started.as_ref().is_some_and(|started| *started == frame || under_way(started)) {
            return Ok(());
        }
        if self.warm_up.0 != frame.job.shape() {
            self.warm_up = (frame.job.shape(), self.kind.warm_up_frames());
        }
        self.running = false;
        self.backend.start(&frame.job)?;
        (self.started, self.running) = (Some(frame), true);
        Ok(())
    }

    /// Paints the requested frame if its fields are finished, or with `wait` once they are.
    /// Returns whether there is a new picture.
    pub fn collect(&mut self, wait: bool) -> Result<bool> {
        let Some(frame) = self.started.as_ref().filter(|_| self.running) else { return Ok(false) };
        let Some(output) = self.backend.poll(wait)? else { return Ok(false) };
        self.running = false;
        if std::mem::take(&mut self.sampling.is_wanted) {
            self.sampling.taken = Some((frame.clone(), output.to_memory()?));
        }
        match (output, &mut self.gpu) {
            (Computed::Texture(_, fields), Some((_, painter))) => painter.paint(frame, fields)?,
            (Computed::Memory(fields), _) => self.software.paint(frame, fields),
            (Computed::Texture(..), None) => {
                return Err(Error::failure("the fields are on a device that we do not have"));
            }
        }
        Ok(true)
    }

    /// Draws one frame, and waits until even the graphics device has finished.
    pub fn draw(&mut self, frame: Frame) -> Result<()> {
        self.request(frame)?;
        self.collect(true)?;
        self.gpu.as_ref().map_or(Ok(()), |(gpu, _)| gpu.wait())
    }

    /// Like [`Self::draw`], but waits only for the frame before: as in a window, the host prepares
    /// one frame while the device finishes the last.
    pub fn draw_overlapped(&mut self, frame: Frame) -> Result<()> {
        let earlier = self.gpu.as_ref().and_then(|(_, painter)| painter.submission());
        self.request(frame)?;
        self.collect(true)?;
        self.gpu.as_ref().zip(earlier).map_or(Ok(()), |((gpu, _), earlier)| gpu.wait_for(earlier))
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        match &self.gpu {
            Some((_, painter)) => painter.picture().map(Picture::Texture),
            None => self.software.picture().map(Picture::Memory),
        }
    }

    pub fn read_picture(&mut self, pixels: &mut Pixels) -> Result<()> {
        let nothing = || Error::failure("there is no picture yet");
        let Some((gpu, painter)) = &self.gpu else {
            pixels.clone_from(self.software.picture().ok_or_else(nothing)?);
            return Ok(());
        };
        let picture = painter.picture().ok_or_else(nothing)?;
        pixels.resize(crate::gpu::size_of_view(picture));
        render::download(gpu, &mut self.readback, picture, &mut pixels.values)
    }

    /// The oldest measurement not yet taken, warm-up left out.
    pub fn timing(&mut self) -> Option<Timing> {
        while self.warm_up.1 > 0 {
            self.backend.timing()?;
            self.warm_up.1 -= 1;
        }
        self.backend.timing()
    }

    /// Otherwise only some are timed, which is cheaper.
    pub fn time_every_look(&mut self) {
        self.gpu.iter_mut().for_each(|(_, painter)| painter.time_every_picture());
    }

    /// The oldest measurement of colouring that has arrived since the last picture and is not yet taken.
    pub fn look_timing(&mut self) -> Option<f64> {
        match &mut self.gpu {
            Some((gpu, painter)) => gpu.poll().ok().and_then(|()| painter.timing()),
            None => self.software.timing(),
        }
    }

    /// What colouring a recent frame took.
    pub fn look_ms(&self) -> f64 {
        self.gpu.as_ref().map_or(self.software.look_ms, |(_, painter)| painter.look_ms)
    }
}
