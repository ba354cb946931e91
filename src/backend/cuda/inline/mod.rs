//! CUDA's kernels launched from Vulkan's own command buffer, through `VK_NVX_binary_import`. There
//! is no second context, so there is nothing to hand over.
//!
//! The driver orders a launch as it does a compute shader, so wgpu's own barriers round a storage
//! texture cover it. Barriers across all stages would cost 8 µs a frame on an H100.

mod objects;
mod tables;

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Instant;

use ash::vk;
pub use objects::Module;
use objects::Target;
use tables::Tables;

use crate::backend::{self, Backend, Computed};
use crate::error::{Error, Result};
use crate::field::{FieldPlan, Grid, Job, Plan, WARPED_TOLERANCE, reference};
use crate::gpu::Timer;
use crate::gpu::driver;
use crate::render::Kernel;
use crate::scene::{NO_FILES, Scene};
use crate::timing::{Timing, milliseconds};

/// Both kernels, all fractals, and both reading and writing the surface.
const TRIAL: &str = "field = [{name = 'a', octaves = 12}, {name = 'b', fractal = 'billow'}, \
    {fractal = 'ridged', warp = {x = 'a', y = 'b', strength = 0.2}}]";

/// The extension is experimental and thinly specified, so it is not trusted until a frame is right.
pub fn verify(module: &Arc<Module>) -> Result<()> {
    let grid = Grid { size: [71, 51], origin: [0.0; 2], pitch: 0.02 };
    let job = Scene::parse("trial", "trial", TRIAL, NO_FILES)?.job(1.0, grid);
    let mut route = InlineRoute::new(module.clone(), Kernel::Folded);
    let error = backend::compute(&mut route, &job)?.to_memory()?.max_error(&reference::fields(&job)?);
    if error > WARPED_TOLERANCE { Err(Error::Failure(format!("a trial frame was off by {error:.1e}"))) } else { Ok(()) }
}

pub struct InlineRoute {
    kernel: Kernel,
    plan: Plan,
    tables: Tables,
    sheets: Vec<Target>,
    /// Spans the kernels and their barriers, and carries the host's share in milliseconds.
    timer: Timer<f64>,
    module: Arc<Module>,
}

impl InlineRoute {
    pub fn new(module: Arc<Module>, kernel: Kernel) -> Self {
        let timer = Timer::new(&module.handles.gpu);
        Self { kernel, plan: Plan::default(), tables: Tables::default(), sheets: Vec::new(), timer, module }
    }

    fn record(&self, job: &Job, tables: vk::DeviceAddress) -> Result<()> {
        let Module { handles, calls, .. } = &*self.module;
        let kernels = self.kernel.batches(job).into_iter().map(|batch| Ok((self.module.function(batch.entry)?, batch)));
        let kernels = kernels.collect::<Result<Vec<_>>>()?;
        self.sheets.iter().for_each(|sheet| handles.make_writable(&sheet.texture));
        // A barrier stands between each batch and the next, which may read it.
        let access = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
        let memory = [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)];
        let (stages, flags) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::DependencyFlags::empty());
        // SAFETY: the sheets have the job's shapes, and `tables` are the plan's. The arguments are those
        // of field.cu, and are copied as they are recorded. No layout changes, and nothing is dropped
        // before `Handles::finish`.
        unsafe {
            handles.record(|commands| {
                for (function, batch) in kernels {
                    if batch.plans.start > 0 {
                        handles.device.cmd_pipeline_barrier(commands, stages, stages, flags, &memory, &[], &[]);
                    }
                    let input = batch.source.map_or(tables, |source| self.sheets[source].surface);
                    let ([across, down], [width, height]) = (batch.workgroups, batch.entry.threads);
                    let grid = vk::CuLaunchInfoNVX::default().grid_dim_x(across).grid_dim_y(down).grid_dim_z(1);
                    let blocks = grid.block_dim_x(width).block_dim_y(height).block_dim_z(1).function(function);
                    for plan in &self.plan.fields[batch.plans] {
                        let arguments: [*const c_void; 3] = [
                            (plan as *const FieldPlan).cast(),
                            (&raw const input).cast(),
                            (&raw const self.sheets[batch.sheet].surface).cast(),
                        ];
                        driver::with_lock(|| (calls.cmd_cu_launch_kernel_nvx)(commands, &blocks.params(&arguments)));
                    }
                }
            })
        }
    }
}

impl Backend for InlineRoute {
    fn device(&self) -> String {
        format!("{}, inline", self.module.handles.gpu.adapter.get_info().name)
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        let handles = &self.module.handles;
        handles.gpu.poll()?;
        if !job.has_shapes(self.sheets.iter().map(|sheet| sheet.texture.shape)) {
            // wgpu does not know that commands still name the last ones' views.
            if !self.sheets.is_empty() {
                handles.finish();
                self.sheets.clear();
            }
            self.sheets = job.sheets().map(|sheet| Target::new(handles, sheet.shape())).collect::<Result<_>>()?;
        }
        self.tables.make_room(handles)?;
        let started = Instant::now();
        self.plan.update(job);
        let tables = self.tables.write(&self.plan.tables)?;
        let host_ms = milliseconds(started.elapsed());
        self.timer.begin();
        self.record(job, tables)?;
        self.tables.release(handles);
        self.timer.end(host_ms);
        handles.gpu.check()
    }

    fn poll(&mut self, _wait: bool) -> Result<Option<Computed<'_>>> {
        Ok(self.sheets.last().map(|sheet| Computed::Texture(&self.module.handles.gpu, &sheet.texture)))
    }

    fn timing(&mut self) -> Option<Timing> {
        self.timer.finished().map(|(device_ms, host_ms)| Timing { field_ms: host_ms + device_ms, transfer_ms: 0.0 })
    }
}

impl Drop for InlineRoute {
    fn drop(&mut self) {
        self.module.handles.finish();
    }
}
