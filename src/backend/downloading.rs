//! A back end whose fields are then copied from the graphics device to main memory, to time that copy.
//!
//! The upload of `cpu`'s fields is no measure of the bus. Its staging memory can be on the graphics card, and the
//! fields then cross the bus while they are computed.

use super::{Backend, Computed};
use crate::error::Result;
use crate::field::Job;
use crate::gpu::{Gpu, Timer};
use crate::render::Objects;
use crate::timing::Timing;

pub struct Downloading {
    inner: Box<dyn Backend>,
    buffer: Option<wgpu::Buffer>,
    timer: Timer<()>,
}

impl Downloading {
    pub fn new(inner: Box<dyn Backend>, gpu: &Gpu) -> Self {
        Self { inner, buffer: None, timer: Timer::new(gpu) }
    }
}

impl Backend for Downloading {
    fn device(&self) -> String {
        self.inner.device()
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        self.inner.start(job)
    }

    fn poll(&mut self, wait: bool) -> Result<Option<Computed<'_>>> {
        let computed = self.inner.poll(wait)?;
        if let Some(Computed::Texture(gpu, texture)) = computed {
            let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
            let buffer = gpu.device.sized_buffer(&mut self.buffer, "download", 4 * texture.shape.values(), usage);
            self.timer.begin();
            for layer in 0..texture.shape.fields {
                let (source, size) = texture.layer(layer);
                let destination = wgpu::TexelCopyBufferInfo { buffer, layout: texture.layout_in_memory(layer) };
                gpu.record(|encoder| encoder.copy_texture_to_buffer(source, destination, size));
            }
            self.timer.end(());
            gpu.check()?;
        }
        Ok(computed)
    }

    fn cancel(&mut self) {
        self.inner.cancel();
    }

    /// Only the copy is reported.
    fn timing(&mut self) -> Option<Timing> {
        while self.inner.timing().is_some() {}
        self.timer.finished().map(|(transfer_ms, ())| Timing { field_ms: 0.0, transfer_ms })
    }
}
