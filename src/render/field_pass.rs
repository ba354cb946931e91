//! `shaders/field.wgsl` as a compute pass.

use wgpu::{BindingResource, BindingType, BufferBindingType, BufferSize, BufferUsages};

use super::objects::buffer_binding;
use super::{Entry, FieldTexture, Kernel, Objects, PassStamps, Pipelines};
use crate::error::Result;
use crate::field::{Corner, FieldPlan, Job, MAX_FIELDS, MAX_OCTAVES, Plan};

const SOURCE: &str = concat!(include_str!("../../shaders/field.wgsl"), include_str!("../../shaders/baselines.wgsl"));

// One buffer, so that a frame needs one copy: the fields' plans, then the corner tables.
const PLAN_STRIDE: usize = size_of::<FieldPlan>().next_multiple_of(256);
const TABLES_START: usize = MAX_FIELDS * PLAN_STRIDE;
const BUFFER_SIZE: usize = TABLES_START + MAX_FIELDS * MAX_OCTAVES * size_of::<[Corner; 256]>();

/// wgpu's guard against endless loops keeps drivers from unrolling them, which makes these kernels
/// three times slower.
#[expect(unsafe_code, reason = "wgpu has no safe way to drop that one check")]
pub(super) fn shader(device: &wgpu::Device) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some("field"), source: wgpu::ShaderSource::Wgsl(SOURCE.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: every loop in the source counts to a bound. Memory accesses are still checked.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

pub(super) fn bindings() -> [(u32, BindingType); 3] {
    let plan = BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
    let fields = BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::ReadWrite,
        format: wgpu::TextureFormat::R32Float,
        view_dimension: wgpu::TextureViewDimension::D2Array,
    };
    [(0, plan), (1, buffer_binding(BufferBindingType::Storage { read_only: true })), (2, fields)]
}

pub(super) fn constants(entry: Entry) -> [(&'static str, f64); 3] {
    [
        ("FRACTAL", f64::from(entry.fractal as u8)),
        ("OCTAVES", entry.octaves.unwrap_or(MAX_OCTAVES) as f64),
        ("WARPED", f64::from(u8::from(entry.reads_warp))),
    ]
}

pub struct FieldPass {
    pipelines: Pipelines,
    kernel: Kernel,
    buffer: wgpu::Buffer,
    belt: wgpu::util::StagingBelt,
    fields: Option<FieldTexture>,
    bindings: Option<wgpu::BindGroup>,
}

impl FieldPass {
    pub fn new(pipelines: &Pipelines, kernel: Kernel) -> Self {
        let device = &pipelines.device;
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        Self {
            pipelines: pipelines.clone(),
            kernel,
            buffer: device.buffer("frame plan", BUFFER_SIZE, usage),
            belt: wgpu::util::StagingBelt::new(device.clone(), BUFFER_SIZE as u64),
            fields: None,
            bindings: None,
        }
    }

    /// The last fields recorded.
    pub fn fields(&self) -> Option<&FieldTexture> {
        self.fields.as_ref()
    }

    /// `plan` has been updated for `job`.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: &Job,
        plan: &Plan,
        mut stamps: PassStamps,
    ) -> Result<&FieldTexture> {
        self.send_plan(encoder, plan);
        let device = &self.pipelines.device;
        let kept = self.fields.take().filter(|fields| fields.shape == job.shape());
        if kept.is_none() {
            self.bindings = None;
        }
        let fields = self.fields.insert(kept.map_or_else(|| FieldTexture::new(device, job.shape()), Ok)?);

        let descriptor = wgpu::ComputePassDescriptor { label: Some("fields"), timestamp_writes: stamps.next_compute() };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        for (layer, field) in job.fields.iter().enumerate() {
            let entry = self.kernel.entry(field);
            let pipeline = self.pipelines.field(entry);
            let bindings = self.bindings.get_or_insert_with(|| bind(device, &pipeline.layout, &self.buffer, fields));
            let [across, down] = entry.workgroups(job.grid.size);
            pass.set_pipeline(&pipeline.compute);
            pass.set_bind_group(0, &*bindings, &[(layer * PLAN_STRIDE) as u32]);
            pass.dispatch_workgroups(across, down, 1);
        }
        Ok(fields)
    }

    fn send_plan(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        let tables: &[u8] = bytemuck::cast_slice(&plan.tables);
        let size = BufferSize::new((TABLES_START + tables.len()) as u64).unwrap_or(BufferSize::MIN);
        let mut staging = self.belt.write_buffer(encoder, &self.buffer, 0, size);
        for (layer, field) in plan.fields.iter().enumerate() {
            staging
                .slice(layer * PLAN_STRIDE..layer * PLAN_STRIDE + size_of::<FieldPlan>())
                .copy_from_slice(bytemuck::bytes_of(field));
        }
        staging.slice(TABLES_START..).copy_from_slice(tables);
        drop(staging);
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    buffer: &wgpu::Buffer,
    fields: &FieldTexture,
) -> wgpu::BindGroup {
    let range = |offset: usize, size: usize| {
        BindingResource::Buffer(wgpu::BufferBinding {
            buffer,
            offset: offset as u64,
            size: BufferSize::new(size as u64),
        })
    };
    let resources = [
        (0, range(0, size_of::<FieldPlan>())),
        (1, range(TABLES_START, BUFFER_SIZE - TABLES_START)),
        (2, BindingResource::TextureView(&fields.view)),
    ];
    device.bind("field", layout, &resources)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Octave;
    use crate::render::testing::{assert_same_layout, validate};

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
