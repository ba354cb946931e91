//! Running the compute passes of one shader. Each pipeline and bind group is made on first use.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::{BindingType, BufferBindingType, TextureFormat, TextureUsages, TextureViewDimension};

use crate::gpu::Gpu;

const WORKGROUP: [u32; 2] = [16, 8];

/// The binding numbers that all colour shaders share.
pub mod slot {
    pub const UNIFORMS: u32 = 0;
    pub const PICTURE: u32 = 1;
    pub const FIELDS: u32 = 2;
    pub const RAMP: u32 = 3;
    pub const LIGHT_OUT: u32 = 4;
    pub const LIGHT_IN: u32 = 5;
    pub const SAMPLER: u32 = 6;
    pub const SECOND_IN: u32 = 7;
    pub const THIRD_IN: u32 = 8;
    pub const TRACED: u32 = 9;
    pub const INKED: u32 = 10;
}

pub const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub const USAGE: TextureUsages =
    TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING).union(TextureUsages::COPY_SRC);

fn binding_type(number: u32) -> BindingType {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let output = |format| BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format,
        view_dimension: TextureViewDimension::D2,
    };
    let input = |view_dimension, filterable| BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable },
        view_dimension,
        multisampled: false,
    };
    match number {
        slot::UNIFORMS => buffer(BufferBindingType::Uniform),
        slot::RAMP => buffer(BufferBindingType::Storage { read_only: true }),
        slot::TRACED | slot::INKED => buffer(BufferBindingType::Storage { read_only: false }),
        slot::PICTURE => output(PICTURE),
        slot::LIGHT_OUT => output(LIGHT),
        slot::FIELDS => input(TextureViewDimension::D2Array, false),
        slot::SAMPLER => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        _ => input(TextureViewDimension::D2, true),
    }
}

#[derive(Clone, PartialEq)]
pub enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub type Binding = (u32, Resource);

pub fn texture(number: u32, view: &wgpu::TextureView) -> Binding {
    (number, Resource::Texture(view.clone()))
}

pub fn buffer(number: u32, buffer: &wgpu::Buffer) -> Binding {
    (number, Resource::Buffer(buffer.clone()))
}

struct Pass {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
    bound: Option<(Vec<Binding>, wgpu::BindGroup)>,
}

pub struct Passes {
    gpu: Gpu,
    label: String,
    source: Arc<str>,
    made: HashMap<&'static str, Pass>,
}

impl Passes {
    pub fn new(gpu: &Gpu, label: &str, source: &str) -> Self {
        Self { gpu: gpu.clone(), label: label.into(), source: source.into(), made: HashMap::new() }
    }

    /// Runs a thread for each point of `size`. An entry point must always get the same slots.
    pub fn run(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        entry_point: &'static str,
        bindings: &[Binding],
        size: [u32; 2],
    ) {
        let gpu = &self.gpu;
        let Pass { layout, pipeline, bound } = self.made.entry(entry_point).or_insert_with(|| {
            let types: Vec<_> = bindings.iter().map(|&(number, _)| (number, binding_type(number))).collect();
            let (layout, pipeline) = gpu.kept_pipeline(&self.label, &self.source, entry_point, &types);
            Pass { layout, pipeline, bound: None }
        });
        bound.take_if(|(bound, _)| bound != bindings);
        let (_, group) = bound.get_or_insert_with(|| {
            let resources = bindings.iter().map(|(number, resource)| match resource {
                Resource::Buffer(buffer) => (*number, buffer.as_entire_binding()),
                Resource::Texture(view) => (*number, wgpu::BindingResource::TextureView(view)),
                Resource::Sampler(sampler) => (*number, wgpu::BindingResource::Sampler(sampler)),
            });
            (bindings.to_vec(), gpu.bind(entry_point, layout, &resources.collect::<Vec<_>>()))
        });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(entry_point), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(size[0].div_ceil(WORKGROUP[0]), size[1].div_ceil(WORKGROUP[1]), 1);
    }
}
