//! The compute passes that colour fields, and running them.

use std::sync::Arc;

use wgpu::util::DeviceExt;
use wgpu::{BindingType, BufferBindingType, BufferUsages, TextureFormat, TextureUsages, TextureViewDimension};

use super::objects::buffer_binding;
use super::pipelines::Pipeline;
use super::{Objects, PassStamps, Pipelines};
use crate::scene::Look;

const WORKGROUP: [u32; 2] = [32, 4];
/// For the passes that run a look with depth.
const DEEP_WORKGROUP: [u32; 2] = [8, 8];
/// The most samples in one dispatch of such a look, and of its draft: those of 1080p, and a quarter
/// of that. The built-in looks take under a millisecond for them on an H100.
const MOST_DEEP_SAMPLES: u64 = 2_200_000;
const MOST_DRAFT_SAMPLES: u64 = 560_000;
/// The rows that one thread makes. The shaders have the same two.
const LOOK_ROWS: u32 = 4;
const STRIP_ROWS: u32 = 16;

/// The binding numbers that all colour shaders share.
pub mod slot {
    pub const UNIFORMS: u32 = 0;
    pub const PICTURE: u32 = 1;
    pub const FIELDS: u32 = 2;
    pub const LIGHT_OUT: u32 = 4;
    pub const LIGHT_IN: u32 = 5;
    pub const SWATCH: u32 = 6;
    pub const SECOND_IN: u32 = 7;
    pub const SECOND_OUT: u32 = 8;
    pub const TRACED: u32 = 9;
    pub const INKED: u32 = 10;
    pub const DRY_INK: u32 = 11;
    pub const NEAREST: u32 = 12;
    pub const NOISE: u32 = 13;
    pub const REPEATING: u32 = 14;
    pub const NOISE_OUT: u32 = 15;
    pub const DRAFT: u32 = 16;
    pub const BAND: u32 = 17;
}

pub const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub const USAGE: TextureUsages =
    TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING).union(TextureUsages::COPY_SRC);

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    TraceLines,
    DrawLines,
    MakeNoise,
    DrawDraft,
    /// The look, straight into one form or the other.
    DrawPicture,
    DrawLight,
    /// The look, over the view and as far round it as its bloom reaches.
    DrawUnbloomed,
    GatherLight,
    BlurAcross,
    BlurDown,
    BloomIntoPicture,
    BloomIntoLight,
    /// From coarse light to a finished picture.
    Enlarge,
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
                Self::BlurAcross,
                Self::BlurDown,
                Self::BloomIntoPicture,
                Self::BloomIntoLight,
            ],
        };
        let depth: &[Self] = match look.depth.map(|depth| depth.draft) {
            None => &[],
            Some(None) => &[Self::MakeNoise],
            Some(Some(_)) => &[Self::MakeNoise, Self::DrawDraft],
        };
        lines.iter().chain(depth).chain(colours).copied().chain(look.detail().map(|_| Self::Enlarge))
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::TraceLines => "trace_lines",
            Self::DrawLines => "draw_lines",
            Self::MakeNoise => "make_noise",
            Self::DrawDraft => "draw_draft",
            Self::DrawPicture => "draw_picture",
            Self::DrawLight => "draw_light",
            Self::DrawUnbloomed => "draw_unbloomed",
            Self::GatherLight => "gather_light",
            Self::BlurAcross => "blur_across",
            Self::BlurDown => "blur_down",
            Self::BloomIntoPicture => "bloom_into_picture",
            Self::BloomIntoLight => "bloom_into_light",
            Self::Enlarge => "enlarge_into_picture",
        }
    }

    /// The columns and rows that one thread makes.
    fn share(self) -> [u32; 2] {
        match self {
            Self::TraceLines | Self::DrawLines | Self::DrawUnbloomed | Self::GatherLight => [1, 1],
            Self::MakeNoise | Self::DrawDraft => [1, 1],
            Self::DrawPicture | Self::DrawLight => [1, LOOK_ROWS],
            Self::BlurAcross => [4, 1],
            Self::BlurDown => [1, 4],
            Self::BloomIntoPicture | Self::BloomIntoLight | Self::Enlarge => [1, STRIP_ROWS],
        }
    }

    /// The others are the same for every look.
    pub fn runs_the_look(self) -> bool {
        use Pass::*;
        matches!(self, TraceLines | DrawLines | DrawDraft | DrawPicture | DrawLight | DrawUnbloomed)
    }

    /// How many dispatches make `samples` of a look with depth.
    fn bands(self, samples: u64) -> u32 {
        samples.div_ceil(if self == Self::DrawDraft { MOST_DRAFT_SAMPLES } else { MOST_DEEP_SAMPLES }) as u32
    }

    pub fn slots(self, look: &Look) -> Vec<u32> {
        use slot::*;
        let own: &[u32] = match self {
            Self::TraceLines | Self::DrawLines => &[TRACED, INKED],
            Self::DrawPicture => &[PICTURE],
            Self::MakeNoise => &[NOISE_OUT],
            Self::DrawDraft | Self::DrawLight => &[LIGHT_OUT],
            Self::DrawUnbloomed => &[LIGHT_OUT, SECOND_OUT],
            Self::GatherLight => &[LIGHT_IN, LIGHT_OUT],
            Self::BlurAcross => &[LIGHT_IN, LIGHT_OUT, SECOND_OUT],
            Self::BlurDown | Self::BloomIntoLight => &[LIGHT_IN, SECOND_IN, LIGHT_OUT],
            Self::BloomIntoPicture => &[LIGHT_IN, SECOND_IN, PICTURE],
            Self::Enlarge => &[LIGHT_IN, PICTURE],
        };
        let inputs: &[u32] = match self.runs_the_look() {
            true if look.has_streamlines => &[UNIFORMS, FIELDS, SWATCH, NEAREST, DRY_INK],
            true if look.depth.is_some() => &[UNIFORMS, FIELDS, SWATCH, NEAREST, NOISE, REPEATING, DRAFT, BAND],
            true => &[UNIFORMS, FIELDS, SWATCH, NEAREST],
            false => &[UNIFORMS],
        };
        [inputs, own].concat()
    }
}

pub fn binding_type(number: u32) -> BindingType {
    use TextureViewDimension::{D2, D2Array, D3};
    let output = |format| BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format,
        view_dimension: D2,
    };
    let input = |view_dimension| BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: matches!(number, slot::NOISE | slot::DRAFT) },
        view_dimension,
        multisampled: false,
    };
    match number {
        slot::UNIFORMS | slot::BAND => buffer_binding(BufferBindingType::Uniform),
        slot::DRY_INK => buffer_binding(BufferBindingType::Storage { read_only: true }),
        slot::TRACED | slot::INKED | slot::NOISE_OUT => buffer_binding(BufferBindingType::Storage { read_only: false }),
        slot::PICTURE => output(PICTURE),
        slot::LIGHT_OUT | slot::SECOND_OUT => output(LIGHT),
        slot::NOISE => input(D3),
        slot::FIELDS => input(D2Array),
        slot::NEAREST => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        slot::REPEATING => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        _ => input(D2),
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

struct Dispatch {
    pass: Pass,
    bindings: Vec<Binding>,
    pipeline: Pipeline,
    group: wgpu::BindGroup,
    workgroups: [u32; 2],
}

/// One look's passes.
pub struct Passes {
    pipelines: Pipelines,
    look: Look,
    next: Vec<Dispatch>,
    /// Kept for their bind groups.
    last: Vec<Dispatch>,
    /// Each holds its own index.
    bands: Vec<wgpu::Buffer>,
}

impl Passes {
    pub fn new(pipelines: &Pipelines, look: &Look) -> Self {
        Self { pipelines: pipelines.clone(), look: look.clone(), next: Vec::new(), last: Vec::new(), bands: Vec::new() }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.pipelines.device
    }

    pub fn source(&self) -> &Arc<str> {
        &self.look.source
    }

    /// Has `pass` make each point of `size`, after those added before. `bindings` fill its [`Pass::slots`].
    pub fn add(&mut self, pass: Pass, bindings: &[Binding], size: [u32; 2]) {
        self.add_costing(pass, bindings, size, size);
    }

    /// The same, where the points are strips that together make `samples`.
    pub fn add_costing(&mut self, pass: Pass, bindings: &[Binding], size: [u32; 2], samples: [u32; 2]) {
        if !pass.runs_the_look() || self.look.depth.is_none() {
            let workgroups = [0, 1].map(|axis| size[axis].div_ceil(WORKGROUP[axis] * pass.share()[axis]));
            return self.dispatch(pass, bindings, workgroups);
        }
        let bands = pass.bands(u64::from(samples[0]) * u64::from(samples[1]));
        for index in self.bands.len() as u32..bands {
            let contents = bytemuck::bytes_of(&[index; 4]).to_vec();
            let band = wgpu::util::BufferInitDescriptor {
                label: Some("band"),
                contents: &contents,
                usage: BufferUsages::UNIFORM,
            };
            self.bands.push(self.device().maker().create_buffer_init(&band));
        }
        for index in 0..bands as usize {
            let workgroups = [size[0].div_ceil(DEEP_WORKGROUP[0]), size[1].div_ceil(DEEP_WORKGROUP[1] * bands)];
            self.dispatch(pass, &[bindings, &[buffer(slot::BAND, &self.bands[index])]].concat(), workgroups);
        }
    }

    fn dispatch(&mut self, pass: Pass, bindings: &[Binding], workgroups: [u32; 2]) {
        let kept = self.last.iter().position(|last| last.pass == pass && last.bindings == bindings);
        let dispatch = kept.map(|index| self.last.swap_remove(index)).unwrap_or_else(|| {
            let pipeline = self.pipelines.colour(pass, &self.look);
            let resources = bindings.iter().map(|(number, resource)| match resource {
                Resource::Buffer(buffer) => (*number, buffer.as_entire_binding()),
                Resource::Texture(view) => (*number, wgpu::BindingResource::TextureView(view)),
                Resource::Sampler(sampler) => (*number, wgpu::BindingResource::Sampler(sampler)),
            });
            let group = self.device().bind(pass.entry_point(), &pipeline.layout, &resources.collect::<Vec<_>>());
            Dispatch { pass, bindings: bindings.to_vec(), pipeline, group, workgroups }
        });
        self.next.push(Dispatch { workgroups, ..dispatch });
    }

    /// Records all that was added.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, stamps: PassStamps) {
        self.last = std::mem::take(&mut self.next);
        let descriptor = wgpu::ComputePassDescriptor { label: Some("look"), timestamp_writes: stamps.for_compute() };
        let mut compute = encoder.begin_compute_pass(&descriptor);
        for Dispatch { pipeline, group, workgroups: [across, down], .. } in &self.last {
            compute.set_pipeline(&pipeline.compute);
            compute.set_bind_group(0, group, &[]);
            compute.dispatch_workgroups(*across, *down, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shaders_use_the_hosts_strip_sizes() {
        assert!(include_str!("../../shaders/strips.wgsl").contains(&format!("const LOOK_ROWS = {LOOK_ROWS}u;")));
        assert!(include_str!("../../shaders/enlarge.wgsl").contains(&format!("const STRIP_ROWS = {STRIP_ROWS}u;")));
        let [across, down] = DEEP_WORKGROUP;
        assert!(include_str!("../../shaders/depth/bands.wgsl").contains(&format!("= vec2({across}u, {down}u);")));
    }
}
