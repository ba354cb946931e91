//! The `wgpu` back end: `shaders/field.wgsl` as a compute pass.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Instant;

use wgpu::{BindingResource, BindingType, BufferBindingType, BufferSize, BufferUsages};

use super::kernel::Entry;
use super::{Backend, Computed, Kernel};
use crate::error::Result;
use crate::field::{Corner, Field, FieldPlan, Job, MAX_FIELDS, MAX_OCTAVES, Plan};
use crate::gpu::{FieldTexture, Gpu, Timer};
use crate::timing::{Timing, milliseconds};

const SOURCE: &str = concat!(include_str!("../../shaders/field.wgsl"), include_str!("../../shaders/baselines.wgsl"));

// One buffer, so that a frame needs one copy: the fields' plans, then the corner tables.
const PLAN_STRIDE: usize = size_of::<FieldPlan>().next_multiple_of(256);
const TABLES_START: usize = MAX_FIELDS * PLAN_STRIDE;
const BUFFER_SIZE: usize = TABLES_START + MAX_FIELDS * MAX_OCTAVES * size_of::<[Corner; 256]>();

/// Compiled on first use and kept, so that switching back costs nothing.
pub struct Pipelines {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    compiled: RefCell<HashMap<Entry, wgpu::ComputePipeline>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let fields = BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::ReadWrite,
            format: wgpu::TextureFormat::R32Float,
            view_dimension: wgpu::TextureViewDimension::D2Array,
        };
        let bindings = [
            (0, buffer(BufferBindingType::Uniform, true)),
            (1, buffer(BufferBindingType::Storage { read_only: true }, false)),
            (2, fields),
        ];
        Self {
            gpu: gpu.clone(),
            module: gpu.own_shader("field", SOURCE),
            layout: gpu.layout("field", &bindings),
            compiled: RefCell::default(),
        }
    }

    /// One pipeline for each of the scene's fields.
    pub fn for_fields(&self, fields: &[Field], kernel: Kernel) -> Vec<(Entry, wgpu::ComputePipeline)> {
        let mut compiled = self.compiled.borrow_mut();
        let pipeline = |entry: Entry| {
            let constants = [
                ("FRACTAL", f64::from(entry.fractal as u8)),
                ("OCTAVES", entry.octaves.unwrap_or(MAX_OCTAVES) as f64),
                ("WARPED", f64::from(u8::from(entry.reads_warp))),
            ];
            let compile = || self.gpu.pipeline(&self.module, entry.function, &self.layout, &constants);
            (entry, compiled.entry(entry).or_insert_with(compile).clone())
        };
        fields.iter().map(|field| kernel.entry(field)).map(pipeline).collect()
    }
}

pub struct Compute {
    pipelines: Rc<Pipelines>,
    kernel: Kernel,
    plan: Plan,
    buffer: wgpu::Buffer,
    belt: wgpu::util::StagingBelt,
    target: Option<(FieldTexture, wgpu::BindGroup)>,
    /// Carries the host's share of the work, in milliseconds.
    timer: Timer<f64>,
}

impl Compute {
    pub fn new(pipelines: Rc<Pipelines>, kernel: Kernel) -> Self {
        let gpu = &pipelines.gpu;
        let buffer = gpu.buffer(
            "frame plan",
            BUFFER_SIZE,
            BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST,
        );
        let belt = wgpu::util::StagingBelt::new(gpu.device.clone(), BUFFER_SIZE as u64);
        Self { timer: Timer::new(gpu), pipelines, kernel, plan: Plan::default(), buffer, belt, target: None }
    }

    fn new_target(&self, job: &Job) -> Result<(FieldTexture, wgpu::BindGroup)> {
        let gpu = &self.pipelines.gpu;
        let texture = FieldTexture::new(gpu, job.shape())?;
        let range = |offset: usize, size: usize| {
            BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &self.buffer,
                offset: offset as u64,
                size: BufferSize::new(size as u64),
            })
        };
        let resources = [
            (0, range(0, size_of::<FieldPlan>())),
            (1, range(TABLES_START, BUFFER_SIZE - TABLES_START)),
            (2, BindingResource::TextureView(&texture.view)),
        ];
        let bindings = gpu.bind("field", &self.pipelines.layout, &resources);
        Ok((texture, bindings))
    }

    fn send_plan(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let tables: &[u8] = bytemuck::cast_slice(&self.plan.tables);
        let size = BufferSize::new((TABLES_START + tables.len()) as u64).unwrap_or(BufferSize::MIN);
        let mut staging = self.belt.write_buffer(encoder, &self.buffer, 0, size);
        for (layer, field) in self.plan.fields.iter().enumerate() {
            staging
                .slice(layer * PLAN_STRIDE..layer * PLAN_STRIDE + size_of::<FieldPlan>())
                .copy_from_slice(bytemuck::bytes_of(field));
        }
        staging.slice(TABLES_START..).copy_from_slice(tables);
        drop(staging);
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

impl Backend for Compute {
    fn device(&self) -> String {
        self.pipelines.gpu.describe()
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        self.pipelines.gpu.poll()?;
        let target = match self.target.take().filter(|(texture, _)| texture.shape == job.shape()) {
            Some(target) => target,
            None => self.new_target(job)?,
        };
        let pipelines = self.pipelines.for_fields(&job.fields, self.kernel);

        let started = Instant::now();
        self.plan.update(job);
        let host_ms = milliseconds(started.elapsed());
        let mut encoder = self.timer.begin("fields");
        self.send_plan(&mut encoder);
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("fields"), timestamp_writes: None });
        for (layer, (entry, pipeline)) in pipelines.iter().enumerate() {
            let [across, down] = entry.workgroups(job.grid.size);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &target.1, &[(layer * PLAN_STRIDE) as u32]);
            pass.dispatch_workgroups(across, down, 1);
        }
        drop(pass);
        self.timer.submit(None, encoder, host_ms);
        self.target = Some(target);
        self.pipelines.gpu.check()
    }

    fn poll(&mut self, _wait: bool) -> Result<Option<Computed<'_>>> {
        Ok(self.target.as_ref().map(|(texture, _)| Computed::Texture(&self.pipelines.gpu, texture)))
    }

    fn timing(&mut self) -> Option<Timing> {
        self.timer.finished().map(|(device_ms, host_ms)| Timing { field_ms: host_ms + device_ms, transfer_ms: 0.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Octave;
    use crate::gpu::testing::{assert_same_layout, validate};

    #[test]
    fn the_shader_is_valid_and_its_structs_are_the_hosts() {
        let module = validate(SOURCE);
        assert_same_layout!(module, "Corner", Corner, gx, gy, c, hash);
        assert_same_layout!(module, "Octave", Octave, origin, step, step_low, frequency, amplitude, z);
        assert_same_layout!(
            module,
            "FieldPlan",
            FieldPlan,
            size,
            step,
            warp_layer,
            warp_strength,
            layer,
            octave_count,
            first_table,
            bias,
            octaves
        );
    }
}
