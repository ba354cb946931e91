//! Drawing key frames on the graphics device, and timing that.

use crate::backend::Computed;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Timer};
use crate::render::{Bands, KeyFrames};

pub struct KeyStage {
    pub frames: KeyFrames,
    gpu: Gpu,
    /// Carries the share of a key that was drawn, and whether that finished it.
    timer: Timer<(f64, bool)>,
    /// The milliseconds and the share of a key that have been timed since the last one was finished.
    timed: (f64, f64),
}

impl KeyStage {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            frames: KeyFrames::new(&gpu.pipelines),
            gpu: gpu.clone(),
            timer: Timer::new(gpu).of_passes(),
            timed: (0.0, 0.0),
        }
    }

    pub fn plan(&mut self, fields: Computed) -> Result<()> {
        let Computed::Texture(_, fields) = fields else {
            return Err(Error::failure("a key's fields are not on the device"));
        };
        self.gpu.record(|encoder| self.frames.plan(encoder, fields));
        self.gpu.check()
    }

    pub fn draw(&mut self, bands: Bands) -> Result<()> {
        let (stamps, share, is_last) = (self.timer.begin(), bands.share, bands.is_last);
        self.gpu.record(|encoder| self.frames.draw(encoder, bands, stamps));
        self.timer.end((share, is_last));
        // Two whole keys in one submission could take long enough for the driver to reset the GPU.
        if share == 1.0 {
            self.gpu.submit();
        }
        self.gpu.check()
    }

    /// Takes the measurements that have arrived.
    pub fn update_timing(&mut self) {
        while let Some((ms, (share, is_last))) = self.timer.finished() {
            self.timed = (self.timed.0 + ms, self.timed.1 + share);
            if is_last {
                let (ms, share) = std::mem::take(&mut self.timed);
                self.frames.key_ms = Some(ms / share);
            }
        }
    }
}
