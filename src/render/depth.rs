//! What a look with depth is given beyond the others: the table of noise, and a stand-in for its draft.

use wgpu::{BufferUsages, TextureUsages, TextureView};

use super::pass::{LIGHT, Pass, USAGE, slot};
use super::passes::{Binding, Passes, Resource, buffer, texture};
use super::{Objects, PassStamps};
use crate::frame::Frame;

/// `shaders/depth/noise.wgsl` has the same.
const NOISE_SIDE: u32 = 64;

/// Of the texture that holds all the draft's layers.
pub fn draft_size(frame: &Frame) -> Option<[u32; 2]> {
    size_of_layers(frame, frame.is_key)
}

/// The same without a key's depth, which needs no threads of its own.
pub fn drawn_draft_size(frame: &Frame) -> [u32; 2] {
    size_of_layers(frame, false).unwrap_or_default()
}

fn size_of_layers(frame: &Frame, is_key: bool) -> Option<[u32; 2]> {
    let [width, height] = frame.draft()?.size;
    Some([width, height * frame.scene.look.depth?.draft?.layers(is_key)])
}

pub struct DepthInputs {
    noise: TextureView,
    /// The seed that the table holds.
    seed: Option<u32>,
    repeating: wgpu::Sampler,
    blank: TextureView,
}

impl DepthInputs {
    pub fn new(device: &wgpu::Device) -> Self {
        let noise = device.maker().create_texture(&wgpu::TextureDescriptor {
            label: Some("noise"),
            size: wgpu::Extent3d { width: NOISE_SIDE, height: NOISE_SIDE, depth_or_array_layers: NOISE_SIDE },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format: LIGHT,
            usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let repeating = device.maker().create_sampler(&wgpu::SamplerDescriptor {
            label: Some("repeating"),
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            address_mode_w: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let blank = device.texture("no draft", [1, 1], LIGHT, USAGE);
        Self { noise: noise.create_view(&Default::default()), seed: None, repeating, blank }
    }

    /// Adds the table of noise to `inputs`, whose first is the uniforms.
    pub fn add_noise(
        &mut self,
        passes: &mut Passes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        inputs: &mut Vec<Binding>,
    ) {
        if self.seed.replace(frame.scene.seed) != Some(frame.scene.seed) {
            self.make_noise(passes, encoder, inputs[0].clone());
        }
        inputs
            .extend([texture(slot::NOISE, &self.noise), (slot::REPEATING, Resource::Sampler(self.repeating.clone()))]);
    }

    /// What a pass reads where there is no draft, or where it is itself drawing that.
    pub fn no_draft(&self) -> Binding {
        texture(slot::DRAFT, &self.blank)
    }

    /// What the passes that only look for the ground read in place of the clouds.
    pub fn no_clouds(&self, frame: &Frame) -> Vec<Binding> {
        frame.clouds().map_or(Vec::new(), |_| {
            [slot::CLOUD_LIGHT, slot::CLOUD_CUMULUS].map(|slot| texture(slot, &self.blank)).into()
        })
    }

    fn make_noise(&self, passes: &mut Passes, encoder: &mut wgpu::CommandEncoder, uniforms: Binding) {
        let (table, row_bytes) = (self.noise.texture(), 8 * NOISE_SIDE);
        let bytes = (row_bytes * NOISE_SIDE * NOISE_SIDE) as usize;
        let made = &passes.device().buffer("noise", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        passes.add(Pass::MakeNoise, &[uniforms, buffer(slot::NOISE_OUT, made)], [NOISE_SIDE, NOISE_SIDE * NOISE_SIDE]);
        passes.record(encoder, PassStamps::default());
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: Some(NOISE_SIDE) };
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: made, layout },
            table.as_image_copy(),
            table.size(),
        );
    }
}
