//! The `wgpu` back end: the drawing core's field pass, timed.

use std::time::Instant;

use super::{Backend, Computed};
use crate::error::Result;
use crate::field::{Job, Plan};
use crate::gpu::{Gpu, Timer};
use crate::render::{FieldPass, Kernel};
use crate::timing::{Timing, milliseconds};

pub struct Compute {
    gpu: Gpu,
    plan: Plan,
    pass: FieldPass,
    /// Carries the host's share of the work, in milliseconds.
    timer: Timer<f64>,
}

impl Compute {
    pub fn new(gpu: &Gpu, kernel: Kernel) -> Self {
        Self {
            gpu: gpu.clone(),
            plan: Plan::default(),
            pass: FieldPass::new(&gpu.pipelines, kernel),
            timer: Timer::new(gpu).of_passes(),
        }
    }
}

impl Backend for Compute {
    fn device(&self) -> String {
        self.gpu.describe()
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        self.gpu.poll()?;
        let started = Instant::now();
        self.plan.update(job);
        let host_ms = milliseconds(started.elapsed());
        let stamps = self.timer.begin();
        self.gpu.record(|encoder| self.pass.record(encoder, job, &self.plan, stamps))?;
        self.timer.end(host_ms);
        self.gpu.check()
    }

    fn poll(&mut self, _wait: bool) -> Result<Option<Computed<'_>>> {
        Ok(self.pass.fields().map(|fields| Computed::Texture(&self.gpu, fields)))
    }

    fn timing(&mut self) -> Option<Timing> {
        self.timer.finished().map(|(device_ms, host_ms)| Timing { field_ms: host_ms + device_ms, transfer_ms: 0.0 })
    }
}
