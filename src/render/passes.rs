//! The compute passes that colour fields, and running them.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::{BindingType, BufferBindingType, TextureFormat, TextureUsages, TextureViewDimension};

use super::objects::buffer_binding;
use super::pipelines::Pipeline;
use super::{Objects, PassStamps, Pipelines};
use crate::scene::Look;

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
    pub const TIGHT_GLOW: u32 = 7;
    pub const WIDE_GLOW: u32 = 8;
    pub const TRACED: u32 = 9;
    pub const INKED: u32 = 10;
}

pub const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub const USAGE: TextureUsages =
    TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING).union(TextureUsages::COPY_SRC);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pass {
    TraceLines,
    DrawLines,
    /// The look, straight into one form or the other.
    DrawPicture,
    DrawLight,
    /// The look, over the view and as far round it as its bloom reaches.
    DrawUnbloomed,
    GatherLight,
    BlurTightAcross,
    BlurTightDown,
    BlurWideAcross,
    BlurWideDown,
    BloomIntoPicture,
    BloomIntoLight,
}

impl Pass {
    /// All that the look can need.
    pub fn all_of(look: &Look) -> impl Iterator<Item = Self> {
        let lines: &[Self] = if look.has_streamlines { &[Self::TraceLines, Self::DrawLines] } else { &[] };
        let colours: &[Self] = match look.bloom() {
            None => &[Self::DrawPicture, Self::DrawLight],
            Some(_) => &[
                Self::DrawUnbloomed,
                Self::GatherLight,
                Self::BlurTightAcross,
                Self::BlurTightDown,
                Self::BlurWideAcross,
                Self::BlurWideDown,
                Self::BloomIntoPicture,
                Self::BloomIntoLight,
            ],
        };
        lines.iter().chain(colours).copied()
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::TraceLines => "trace_lines",
            Self::DrawLines => "draw_lines",
            Self::DrawPicture => "draw_picture",
            Self::DrawLight => "draw_light",
            Self::DrawUnbloomed => "draw_unbloomed",
            Self::GatherLight => "gather_light",
            Self::BlurTightAcross => "blur_tight_across",
            Self::BlurTightDown => "blur_tight_down",
            Self::BlurWideAcross => "blur_wide_across",
            Self::BlurWideDown => "blur_wide_down",
            Self::BloomIntoPicture => "bloom_into_picture",
            Self::BloomIntoLight => "bloom_into_light",
        }
    }

    /// The others are the same for every look.
    pub fn runs_the_look(self) -> bool {
        matches!(self, Self::TraceLines | Self::DrawLines | Self::DrawPicture | Self::DrawLight | Self::DrawUnbloomed)
    }

    pub fn slots(self, look: &Look) -> Vec<u32> {
        use slot::*;
        let own: &[u32] = match self {
            Self::TraceLines | Self::DrawLines => &[],
            Self::DrawPicture => &[PICTURE],
            Self::DrawLight | Self::DrawUnbloomed => &[LIGHT_OUT],
            Self::BloomIntoPicture => &[PICTURE, SAMPLER, LIGHT_IN, TIGHT_GLOW, WIDE_GLOW],
            Self::BloomIntoLight => &[LIGHT_OUT, SAMPLER, LIGHT_IN, TIGHT_GLOW, WIDE_GLOW],
            _ => &[LIGHT_IN, LIGHT_OUT],
        };
        let inputs: &[u32] = match self.runs_the_look() {
            true if look.has_streamlines => &[UNIFORMS, FIELDS, RAMP, TRACED, INKED],
            true => &[UNIFORMS, FIELDS, RAMP],
            false => &[UNIFORMS],
        };
        [inputs, own].concat()
    }
}

pub fn binding_type(number: u32) -> BindingType {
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
        slot::UNIFORMS => buffer_binding(BufferBindingType::Uniform),
        slot::RAMP => buffer_binding(BufferBindingType::Storage { read_only: true }),
        slot::TRACED | slot::INKED => buffer_binding(BufferBindingType::Storage { read_only: false }),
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

/// One look's passes, with the bind group that each last had.
pub struct Passes {
    pipelines: Pipelines,
    look: Look,
    bound: HashMap<Pass, (Vec<Binding>, Pipeline, wgpu::BindGroup)>,
    pub stamps: PassStamps,
}

impl Passes {
    pub fn new(pipelines: &Pipelines, look: &Look) -> Self {
        Self { pipelines: pipelines.clone(), look: look.clone(), bound: HashMap::new(), stamps: PassStamps::default() }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.pipelines.device
    }

    pub fn source(&self) -> &Arc<str> {
        &self.look.source
    }

    /// Runs a thread for each point of `size`. `bindings` fill the pass's [`Pass::slots`].
    pub fn run(&mut self, encoder: &mut wgpu::CommandEncoder, pass: Pass, bindings: &[Binding], size: [u32; 2]) {
        if self.bound.get(&pass).is_some_and(|(bound, ..)| bound != bindings) {
            self.bound.remove(&pass);
        }
        let (_, pipeline, group) = self.bound.entry(pass).or_insert_with(|| {
            let pipeline = self.pipelines.colour(pass, &self.look);
            let resources = bindings.iter().map(|(number, resource)| match resource {
                Resource::Buffer(buffer) => (*number, buffer.as_entire_binding()),
                Resource::Texture(view) => (*number, wgpu::BindingResource::TextureView(view)),
                Resource::Sampler(sampler) => (*number, wgpu::BindingResource::Sampler(sampler)),
            });
            let group =
                self.pipelines.device.bind(pass.entry_point(), &pipeline.layout, &resources.collect::<Vec<_>>());
            (bindings.to_vec(), pipeline, group)
        });
        let descriptor = wgpu::ComputePassDescriptor {
            label: Some(pass.entry_point()),
            timestamp_writes: self.stamps.next_compute(),
        };
        let mut compute = encoder.begin_compute_pass(&descriptor);
        compute.set_pipeline(&pipeline.compute);
        compute.set_bind_group(0, &*group, &[]);
        compute.dispatch_workgroups(size[0].div_ceil(WORKGROUP[0]), size[1].div_ceil(WORKGROUP[1]), 1);
    }
}
