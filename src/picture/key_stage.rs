//! Drawing key frames on the graphics device, and timing that.

use crate::backend::Computed;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Timer};
use crate::render::{Bands, KeyFrames};

/// Timing costs the host and the device time of their own, so a key is left out if one was timed within so many frames.
const UNTIMED_FRAMES: u32 = 30;

pub struct KeyStage {
    pub frames: KeyFrames,
    gpu: Gpu,
    /// Carries the share of a key that was drawn, and whether that finished it.
    timer: Timer<(f64, bool)>,
    /// The milliseconds and the share of a key that have been timed since the last one was finished.
    timed: (f64, f64),
    /// Before the next key that is timed may begin.
    frames_left: u32,
    times_this_key: bool,
}

impl KeyStage {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            frames: KeyFrames::new(&gpu.pipelines),
            gpu: gpu.clone(),
            timer: Timer::new(gpu).of_passes(),
            timed: (0.0, 0.0),
            frames_left: 0,
            times_this_key: false,
        }
    }

    pub fn plan(&mut self, fields: Computed) -> Result<()> {
        let Computed::Texture(_, fields) = fields else {
            return Err(Error::failure("a key's fields are not on the device"));
        };
        self.times_this_key = self.frames_left == 0;
        if self.times_this_key {
            self.frames_left = UNTIMED_FRAMES;
        }
        self.gpu.record(|encoder| self.frames.plan(encoder, fields));
        self.gpu.check()
    }

    pub fn draw(&mut self, bands: Bands) -> Result<()> {
        let Bands { share, is_last, is_urgent, .. } = bands;
        // An urgent key follows a change, after which its time may be quite another.
        let is_timed = self.times_this_key || is_urgent;
        let stamps = if is_timed { self.timer.begin() } else { Default::default() };
        self.gpu.record(|encoder| self.frames.draw(encoder, bands, stamps));
        if is_timed {
            self.timer.end((share, is_last));
        }
        // Two whole keys in one submission could take long enough for the driver to reset the GPU.
        if is_urgent {
            self.gpu.submit();
        }
        self.gpu.check()
    }

    /// Call it once a frame. It takes the measurements that have arrived.
    pub fn update_timing(&mut self) {
        self.frames_left = self.frames_left.saturating_sub(1);
        while let Some((ms, (share, is_last))) = self.timer.finished() {
            self.timed = (self.timed.0 + ms, self.timed.1 + share);
            if is_last {
                let (ms, share) = std::mem::take(&mut self.timed);
                self.frames.key_ms = Some(ms / share);
            }
        }
    }
}
