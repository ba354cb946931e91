//! `shaders/field.wgsl` as a compute pass.

use std::collections::HashMap;

use wgpu::{BindingResource, BufferSize, BufferUsages};

use super::{Batch, FieldTexture, Kernel, Objects, PassStamps, Pipelines};
use crate::error::Result;
use crate::field::{Corner, FieldPlan, Job, MAX_FIELDS, MAX_OCTAVES, MAX_SHEETS, Plan};

// One buffer, so that a frame needs one copy: the corner tables, and right after them each batch's plans.
const TABLE_BYTES: usize = MAX_FIELDS * MAX_OCTAVES * size_of::<[Corner; 256]>();
const BATCH_BYTES: usize = MAX_FIELDS * size_of::<FieldPlan>();
const ALIGNMENT: usize = 256;
const BUFFER_SIZE: usize =
    TABLE_BYTES + MAX_SHEETS * MAX_FIELDS * size_of::<FieldPlan>().next_multiple_of(ALIGNMENT) + BATCH_BYTES;

pub struct FieldPass {
    pipelines: Pipelines,
    kernel: Kernel,
    buffer: wgpu::Buffer,
    belt: wgpu::util::StagingBelt,
    sheets: Vec<FieldTexture>,
    /// By the sheet written, and the one enlarged.
    bindings: HashMap<(usize, Option<usize>), wgpu::BindGroup>,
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
            sheets: Vec::new(),
            bindings: HashMap::new(),
        }
    }

    /// The last fields recorded.
    pub fn fields(&self) -> Option<&FieldTexture> {
        self.sheets.last()
    }

    /// `plan` has been updated for `job`.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: &Job,
        plan: &Plan,
        stamps: PassStamps,
    ) -> Result<&FieldTexture> {
        let batches = self.kernel.batches(job);
        let offsets = self.send_plan(encoder, plan, &batches);
        let device = &self.pipelines.device;
        if !job.has_shapes(self.sheets.iter().map(|sheet| sheet.shape)) {
            self.bindings.clear();
            self.sheets.clear();
            self.sheets = job.sheets().map(|sheet| FieldTexture::new(device, sheet.shape())).collect::<Result<_>>()?;
        }

        let descriptor = wgpu::ComputePassDescriptor { label: Some("fields"), timestamp_writes: stamps.for_compute() };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        for (Batch { entry, workgroups: [across, down], plans, sheet, source }, offset) in
            batches.into_iter().zip(offsets)
        {
            let pipeline = self.pipelines.field(entry);
            let bindings = self.bindings.entry((sheet, source)).or_insert_with(|| {
                let range = |size: usize| {
                    BindingResource::Buffer(wgpu::BufferBinding {
                        buffer: &self.buffer,
                        offset: 0,
                        size: BufferSize::new(size as u64),
                    })
                };
                let texture = |sheet: usize| BindingResource::TextureView(&self.sheets[sheet].view);
                let input = source.map_or((1, range(TABLE_BYTES)), |source| (3, texture(source)));
                device.bind("field", &pipeline.layout, &[(0, range(BATCH_BYTES)), input, (2, texture(sheet))])
            });
            pass.set_pipeline(&pipeline.compute);
            pass.set_bind_group(0, &*bindings, &[offset as u32]);
            pass.dispatch_workgroups(across, down, plans.len() as u32);
        }
        Ok(&self.sheets[job.coarse.len()])
    }

    /// Returns where each batch's plans are.
    fn send_plan(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan, batches: &[Batch]) -> Vec<usize> {
        let tables: &[u8] = bytemuck::cast_slice(&plan.tables);
        let plans = batches.iter().map(|batch| bytemuck::cast_slice::<_, u8>(&plan.fields[batch.plans.clone()]));
        let (mut offsets, mut size) = (Vec::new(), tables.len());
        for bytes in plans.clone() {
            offsets.push(size);
            size += bytes.len().next_multiple_of(ALIGNMENT);
        }
        let size = BufferSize::new(size as u64).unwrap_or(BufferSize::MIN);
        let mut staging = self.belt.write_buffer(encoder, &self.buffer, 0, size);
        for (bytes, &offset) in plans.zip(&offsets).chain([(tables, &0)]) {
            staging.slice(offset..offset + bytes.len()).copy_from_slice(bytes);
        }
        drop(staging);
        self.belt.finish_and_recall_on_submit(encoder);
        offsets
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Octave;
    use crate::render::testing::{assert_same_layout, validate};

    #[test]
    fn the_shader_is_valid_and_its_structs_are_the_hosts() {
        let module = validate(crate::render::pipelines::FIELD_SOURCE);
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
            octaves,
            coarse
        );
    }
}
