//! Colouring fields wherever they are, and timing that.

use std::time::Instant;

use super::Picture;
use super::plain::PlainPainter;
use crate::backend::Computed;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::gpu::{Gpu, OCCASIONALLY, Timer};
use crate::render::{Form, KeyFrames, Painter, Source};
use crate::timing::milliseconds;

/// Timing a frame costs about 0.05 ms, so interpolated frames that take less than `CHEAP_MS` are timed once in `RARELY`.
/// Their cost hardly depends on the scene, so it cannot rise much unnoticed.
const CHEAP_MS: f64 = 0.25;
const RARELY: u64 = 32;

struct OnDevice {
    gpu: Gpu,
    painter: Painter,
    timer: Timer<()>,
    times_every_picture: bool,
}

impl OnDevice {
    fn paint(&mut self, frame: &Frame, source: Source, form: Form, recent_ms: f64) -> Result<()> {
        self.timer.every = match source {
            _ if self.times_every_picture => 1,
            Source::Keys(_) if recent_ms > 0.0 && recent_ms < CHEAP_MS && !frame.keys_hold_draft() => RARELY,
            _ => OCCASIONALLY,
        };
        let stamps = self.timer.begin();
        self.gpu.record(|encoder| _ = self.painter.record(encoder, frame, source, form, stamps));
        self.timer.end(());
        self.gpu.check()
    }
}

pub struct ColourStage {
    device: Option<OnDevice>,
    plain: PlainPainter,
    /// The CPU's last measurement, if it is not yet taken.
    untaken_ms: Option<f64>,
    /// What colouring a recent frame took.
    pub recent_ms: f64,
}

impl ColourStage {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let device = gpu.map(|gpu| OnDevice {
            gpu: gpu.clone(),
            painter: Painter::new(&gpu.pipelines),
            timer: Timer::new(gpu).of_passes(),
            times_every_picture: false,
        });
        Self { device, plain: PlainPainter::default(), untaken_ms: None, recent_ms: 0.0 }
    }

    /// The last picture painted.
    pub fn picture(&self) -> Option<Picture<'_>> {
        match &self.device {
            Some(device) => device.painter.picture().map(Picture::Texture),
            None => self.plain.picture(),
        }
    }

    /// Discards the measurements that have arrived.
    pub fn paint(&mut self, frame: &Frame, fields: Computed, form: Form) -> Result<()> {
        while self.arrived().is_some() {}
        match (fields, &mut self.device) {
            (Computed::Texture(_, fields), Some(device)) => {
                device.paint(frame, Source::Fields(fields), form, self.recent_ms)
            }
            (Computed::Memory(fields), _) => {
                let started = Instant::now();
                self.plain.paint(frame, fields, form);
                self.recent_ms = milliseconds(started.elapsed());
                self.untaken_ms = Some(self.recent_ms);
                Ok(())
            }
            (Computed::Texture(..), None) => Err(Error::failure("the fields are on a device that we do not have")),
        }
    }

    /// The same from key frames. Returns false if they are not yet there.
    pub fn interpolate(&mut self, frame: &Frame, keys: &KeyFrames, form: Form) -> Result<bool> {
        while self.arrived().is_some() {}
        let Some((device, pair)) = self.device.as_mut().zip(keys.pair()) else { return Ok(false) };
        device.paint(frame, Source::Keys(pair), form, self.recent_ms).map(|()| true)
    }

    /// For when the next pictures cost something quite different.
    pub fn forget_timings(&mut self) {
        self.recent_ms = 0.0;
        if let Some(OnDevice { gpu, timer, .. }) = &mut self.device {
            *timer = Timer::new(gpu).of_passes();
        }
    }

    /// Otherwise only some are timed, which is cheaper.
    pub fn time_every_picture(&mut self) {
        if let Some(device) = &mut self.device {
            device.times_every_picture = true;
        }
    }

    /// The oldest measurement that has arrived since the last picture and is not yet taken.
    pub fn timing(&mut self) -> Option<f64> {
        if let Some(device) = &self.device {
            device.gpu.poll().ok()?;
        }
        self.arrived()
    }

    fn arrived(&mut self) -> Option<f64> {
        self.recent_ms = match &mut self.device {
            Some(device) => device.timer.finished()?.0,
            None => self.untaken_ms.take()?,
        };
        Some(self.recent_ms)
    }
}
