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
    target: Option<Target>,
    /// Spans the kernels and their barriers, and carries the host's share in milliseconds.
    timer: Timer<f64>,
    module: Arc<Module>,
}

impl InlineRoute {
    pub fn new(module: Arc<Module>, kernel: Kernel) -> Self {
        let timer = Timer::new(&module.handles.gpu);
        Self { kernel, plan: Plan::default(), tables: Tables::default(), target: None, timer, module }
    }

    fn record(&self, job: &Job, target: &Target, tables: vk::DeviceAddress) -> Result<()> {
        let Module { handles, calls, .. } = &*self.module;
        let entries = job.fields.iter().map(|field| self.kernel.entry(field));
        let kernels = entries.map(|entry| Ok((entry, self.module.function(entry)?))).collect::<Result<Vec<_>>>()?;
        handles.make_writable(&target.texture);
        // SAFETY: the target has the job's shape, and `tables` are the plan's. The arguments are those
        // of BINDINGS in field.cu, and are copied as they are recorded. No layout changes, and nothing
        // is dropped before `Handles::finish`.
        unsafe {
            handles.record(|commands| {
                for (((entry, function), plan), field) in kernels.into_iter().zip(&self.plan.fields).zip(&job.fields) {
                    if field.warp.is_some() {
                        barrier(&handles.device, commands);
                    }
                    let arguments: [*const c_void; 3] = [
                        (plan as *const FieldPlan).cast(),
                        (&raw const tables).cast(),
                        (&raw const target.surface).cast(),
                    ];
                    let ([across, down], [width, height]) = (entry.workgroups(job.grid.size), entry.threads);
                    let grid = vk::CuLaunchInfoNVX::default().grid_dim_x(across).grid_dim_y(down).grid_dim_z(1);
                    let blocks = grid.block_dim_x(width).block_dim_y(height).block_dim_z(1);
                    (calls.cmd_cu_launch_kernel_nvx)(commands, &blocks.function(function).params(&arguments));
                }
            })
        }
    }
}

/// Between a field and one that it warps.
///
/// # Safety
/// `commands` is this device's, and is being recorded.
unsafe fn barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    let access = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
    let memory = vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access);
    let stages = vk::PipelineStageFlags::COMPUTE_SHADER;
    // SAFETY: promised by the caller.
    unsafe { device.cmd_pipeline_barrier(commands, stages, stages, vk::DependencyFlags::empty(), &[memory], &[], &[]) };
}

impl Backend for InlineRoute {
    fn device(&self) -> String {
        format!("{}, inline", self.module.handles.gpu.adapter.get_info().name)
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        let handles = &self.module.handles;
        handles.gpu.poll()?;
        if self.target.as_ref().is_none_or(|target| target.texture.shape != job.shape()) {
            // wgpu does not know that commands still name the last one's view.
            if self.target.is_some() {
                handles.finish();
                self.target = None;
            }
            self.target = Some(Target::new(handles, job.shape())?);
        }
        self.tables.make_room(handles)?;
        let started = Instant::now();
        self.plan.update(job);
        let tables = self.tables.write(&self.plan.tables)?;
        let host_ms = milliseconds(started.elapsed());
        self.timer.begin();
        self.target.as_ref().map_or(Ok(()), |target| self.record(job, target, tables))?;
        self.tables.release(handles);
        self.timer.end(host_ms);
        handles.gpu.check()
    }

    fn poll(&mut self, _wait: bool) -> Result<Option<Computed<'_>>> {
        Ok(self.target.as_ref().map(|target| Computed::Texture(&self.module.handles.gpu, &target.texture)))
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
