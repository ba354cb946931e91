//! Raising the GPU's clocks before it is timed. A lightly loaded GPU lowers them, and the same work then
//! takes several times as long.

use std::time::Instant;

use super::{Gpu, Timer};
use crate::error::Result;
use crate::render::{Objects, buffer_binding};
use crate::timing::WARM_UP;

const SOURCE: &str = include_str!("../../shaders/busy.wgsl");
/// The desktop's compositor gets its turn between submissions, so each is short.
const SLICE_MS: f64 = 2.0;
/// Any GPU is faster than this at its lowest clock. The first measurement replaces it.
const FIRST_STEPS_PER_MS: f64 = 2000.0;
/// No GPU is faster than this, so a false measurement cannot ask for much more work than was meant.
const MOST_STEPS_PER_MS: f64 = 500_000.0;

/// Work that does nothing but occupy the GPU. Its speed is measured as it runs, so make a new one after a pause.
pub struct WarmUpLoad {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    work: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    /// Carries the number of steps.
    timer: Timer<u32>,
    steps_per_ms: f64,
}

impl WarmUpLoad {
    /// `None` on a software adapter, which has no clocks of its own.
    pub fn new(gpu: Option<&Gpu>) -> Option<Self> {
        let gpu = gpu.filter(|gpu| !gpu.is_software())?;
        let storage = buffer_binding(wgpu::BufferBindingType::Storage { read_only: false });
        let pipeline = gpu.pipelines.utility("stay_busy", SOURCE, &[(0, storage)]);
        let work = gpu.device.buffer("warm-up", 8, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST);
        Some(Self {
            gpu: gpu.clone(),
            bindings: gpu.device.bind("warm-up", &pipeline.layout, &[(0, work.as_entire_binding())]),
            pipeline: pipeline.compute,
            work,
            timer: Timer::new(gpu).of_passes(),
            steps_per_ms: FIRST_STEPS_PER_MS,
        })
    }

    /// Submits about `ms` of work, and does not wait for it.
    pub fn submit(&mut self, ms: f64) {
        while let Some((taken_ms, steps)) = self.timer.finished() {
            self.steps_per_ms = (f64::from(steps) / taken_ms).min(MOST_STEPS_PER_MS);
        }
        let slices = (ms / SLICE_MS).ceil() as u32;
        let steps = (self.steps_per_ms * ms / f64::from(slices.max(1))) as u32;
        self.gpu.queue.write_buffer(&self.work, 0, bytemuck::bytes_of(&steps));
        for slice in 0..slices {
            let stamps = if slice == 0 { self.timer.begin() } else { Default::default() };
            self.gpu.record(|encoder| {
                let descriptor =
                    wgpu::ComputePassDescriptor { label: Some("warm-up"), timestamp_writes: stamps.for_compute() };
                let mut pass = encoder.begin_compute_pass(&descriptor);
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, &self.bindings, &[]);
                pass.dispatch_workgroups(1, 1, 1);
            });
            if slice == 0 {
                self.timer.end(steps);
            }
            self.gpu.submit();
        }
    }

    /// The whole warm-up at once, for a caller that has no frames to show meanwhile.
    pub fn run(gpu: Option<&Gpu>) -> Result<()> {
        let (Some(mut load), started) = (Self::new(gpu), Instant::now()) else { return Ok(()) };
        while started.elapsed() < WARM_UP {
            load.submit(4.0 * SLICE_MS);
            load.gpu.wait()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn it_submits_short_slices_and_learns_the_devices_speed() {
        let gpu = Gpu { is_software: false, ..Gpu::for_tests() };
        let mut load = WarmUpLoad::new(Some(&gpu)).unwrap();
        for _ in 0..4 {
            load.submit(3.5 * SLICE_MS);
            gpu.wait().unwrap();
        }
        assert!(gpu.submissions() >= 16 && load.steps_per_ms != FIRST_STEPS_PER_MS);
        assert!(WarmUpLoad::new(Some(&Gpu { is_software: true, ..gpu.clone() })).is_none());
    }
}
