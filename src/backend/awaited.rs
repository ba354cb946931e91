//! A back end on the GPU whose frames are each submitted alone and waited for, to time the whole round trip.

use std::time::Instant;

use super::{Backend, Computed};
use crate::error::Result;
use crate::field::Job;
use crate::gpu::Gpu;
use crate::timing::{Timing, milliseconds};

pub struct Awaited {
    inner: Box<dyn Backend>,
    gpu: Option<Gpu>,
    started: Instant,
    latest_ms: f64,
}

impl Awaited {
    pub fn new(inner: Box<dyn Backend>, gpu: Option<&Gpu>) -> Self {
        Self { inner, gpu: gpu.cloned(), started: Instant::now(), latest_ms: 0.0 }
    }
}

impl Backend for Awaited {
    fn device(&self) -> String {
        self.inner.device()
    }

    /// Poll it at once, because its clock runs until then.
    fn start(&mut self, job: &Job) -> Result<()> {
        self.gpu.as_ref().map_or(Ok(()), Gpu::wait)?;
        self.started = Instant::now();
        self.inner.start(job)
    }

    fn poll(&mut self, _wait: bool) -> Result<Option<Computed<'_>>> {
        let computed = self.inner.poll(true)?;
        self.gpu.as_ref().map_or(Ok(()), Gpu::wait)?;
        self.latest_ms = milliseconds(self.started.elapsed());
        Ok(computed)
    }

    /// The field's time is the usual one, and the rest of the round trip is reported as the transfer. That leaves
    /// out a real transfer, which only CUDA's copied route has.
    fn timing(&mut self) -> Option<Timing> {
        let Timing { field_ms, transfer_ms } = self.inner.timing()?;
        Some(Timing { field_ms, transfer_ms: (self.latest_ms - field_ms - transfer_ms).max(0.0) })
    }
}
