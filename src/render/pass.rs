//! The kinds of compute pass that colour fields, and what each one binds.

use wgpu::{BindingType, BufferBindingType, TextureFormat, TextureUsages, TextureViewDimension};

use super::between::WARP_TILE;
use super::objects::buffer_binding;
use crate::scene::Look;

/// The most samples in one dispatch of such a look, and of its draft: those of 1080p, and a quarter
/// of that. The built-in looks take up to about 2 ms for them on an H200.
const MOST_DEEP_SAMPLES: u64 = 2_200_000;
const MOST_DRAFT_SAMPLES: u64 = 560_000;
/// The rows that one thread makes. The shaders have the same two.
const LOOK_ROWS: u32 = 4;
const STRIP_ROWS: u32 = 16;
const WORKGROUP: [u32; 2] = [32, 4];
/// For the passes that run a look with depth.
const DEEP_WORKGROUP: [u32; 2] = [8, 8];

/// The binding numbers that all colour shaders share.
pub mod slot {
    pub const UNIFORMS: u32 = 0;
    pub const PICTURE: u32 = 1;
    pub const FIELDS: u32 = 2;
    pub const LIGHT_OUT: u32 = 4;
    pub const LIGHT_IN: u32 = 5;
    pub const PALETTE: u32 = 6;
    pub const SECOND_IN: u32 = 7;
    pub const SECOND_OUT: u32 = 8;
    pub const TRACED: u32 = 9;
    pub const INK_OUT: u32 = 10;
    pub const INK_IN: u32 = 11;
    pub const NEAREST: u32 = 12;
    pub const NOISE: u32 = 13;
    pub const REPEATING: u32 = 14;
    pub const NOISE_OUT: u32 = 15;
    pub const DRAFT: u32 = 16;
    pub const BAND: u32 = 17;
    pub const EARLIER_KEY: u32 = 18;
    pub const LATER_KEY: u32 = 19;
    pub const SKY: u32 = 20;
    pub const LIGHTS: u32 = 21;
    pub const SCATTERING: u32 = 22;
    pub const HITS_OUT: u32 = 23;
    pub const HITS_IN: u32 = 24;
    pub const CLOUD_LIGHT: u32 = 25;
    pub const CLOUD_CUMULUS: u32 = 26;
    pub const BETWEEN: u32 = 27;
}

pub const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
/// Where rays meet the terrain.
pub const HITS: TextureFormat = TextureFormat::Rgba32Uint;
pub const USAGE: TextureUsages =
    TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING).union(TextureUsages::COPY_SRC);

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    TraceLines,
    DrawLines,
    MakeNoise,
    /// The tables of the physical sky.
    MakeScattering,
    DrawSky,
    GatherSkyLight,
    DrawClouds,
    DrawDraft,
    MarchTerrain,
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
    /// From two key frames: a flat scene's, a flight's, and those that hold a flight's draft.
    BlendIntoPicture,
    BlendIntoLight,
    WarpIntoPicture,
    WarpIntoLight,
    WarpIntoDraft,
}

impl Pass {
    /// All that the look can need.
    pub fn all_of(look: &Look, has_sky: bool) -> impl Iterator<Item = Self> {
        let sky: &[Self] = if has_sky { &[Self::MakeScattering, Self::DrawSky, Self::GatherSkyLight] } else { &[] };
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
            Some(Some(draft)) if draft.marches_apart => &[Self::MakeNoise, Self::DrawDraft, Self::MarchTerrain],
            Some(Some(_)) => &[Self::MakeNoise, Self::DrawDraft],
        };
        let keys: &[Self] = match look.keying {
            None => &[],
            Some(keying) if keying.is_draft_only => &[Self::WarpIntoDraft],
            Some(_) if look.depth.is_some_and(|depth| depth.has_camera) => {
                &[Self::WarpIntoPicture, Self::WarpIntoLight]
            }
            Some(_) => &[Self::BlendIntoPicture, Self::BlendIntoLight],
        };
        lines
            .iter()
            .chain(sky)
            .chain(depth)
            .chain((has_sky && look.has_cloud_pass()).then_some(&Self::DrawClouds))
            .chain(colours)
            .chain(keys)
            .copied()
            .chain(look.detail().map(|_| Self::Enlarge))
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::TraceLines => "trace_lines",
            Self::DrawLines => "draw_lines",
            Self::MakeNoise => "make_noise",
            Self::MakeScattering => "make_scattering",
            Self::DrawSky => "draw_sky",
            Self::GatherSkyLight => "gather_sky_light",
            Self::DrawClouds => "draw_clouds",
            Self::DrawDraft => "draw_draft",
            Self::MarchTerrain => "march_terrain",
            Self::DrawPicture => "draw_picture",
            Self::DrawLight => "draw_light",
            Self::DrawUnbloomed => "draw_unbloomed",
            Self::GatherLight => "gather_light",
            Self::BlurAcross => "blur_across",
            Self::BlurDown => "blur_down",
            Self::BloomIntoPicture => "bloom_into_picture",
            Self::BloomIntoLight => "bloom_into_light",
            Self::Enlarge => "enlarge_into_picture",
            Self::BlendIntoPicture => "blend_into_picture",
            Self::BlendIntoLight => "blend_into_light",
            Self::WarpIntoPicture => "warp_into_picture",
            Self::WarpIntoLight => "warp_into_light",
            Self::WarpIntoDraft => "warp_into_draft",
        }
    }

    /// The columns and rows that one workgroup makes.
    pub fn group(self, look: &Look) -> [u32; 2] {
        let [across, down] = WORKGROUP;
        match self {
            _ if self.has_bands() && look.depth.is_some() => DEEP_WORKGROUP,
            Self::DrawPicture | Self::DrawLight => [across, down * LOOK_ROWS],
            Self::BlurAcross => [across * 4, down],
            Self::BlurDown => [across, down * 4],
            Self::BloomIntoPicture | Self::BloomIntoLight | Self::Enlarge => [across, down * STRIP_ROWS],
            Self::WarpIntoPicture | Self::WarpIntoLight | Self::WarpIntoDraft => WARP_TILE,
            _ => WORKGROUP,
        }
    }

    pub fn reads_keys(self) -> bool {
        use Pass::*;
        matches!(self, BlendIntoPicture | BlendIntoLight | WarpIntoPicture | WarpIntoLight | WarpIntoDraft)
    }

    pub fn fills_sky_table(self) -> bool {
        matches!(self, Self::MakeScattering | Self::DrawSky | Self::GatherSkyLight)
    }

    /// Whether it can be split into several dispatches.
    pub fn has_bands(self) -> bool {
        use Pass::*;
        matches!(self, DrawClouds | DrawDraft | MarchTerrain | DrawPicture | DrawLight | DrawUnbloomed)
    }

    /// The others are the same for every look.
    pub fn runs_the_look(self) -> bool {
        (self.has_bands() && self != Self::DrawClouds) || matches!(self, Self::TraceLines | Self::DrawLines)
    }

    /// How many dispatches make `samples` of a look with depth.
    pub fn bands(self, samples: u64) -> u32 {
        samples.div_ceil(if matches!(self, Self::DrawDraft | Self::DrawClouds) {
            MOST_DRAFT_SAMPLES
        } else {
            MOST_DEEP_SAMPLES
        }) as u32
    }

    pub fn slots(self, look: &Look, has_sky: bool, has_immediates: bool) -> Vec<u32> {
        use slot::*;
        let own: &[u32] = match self {
            Self::TraceLines | Self::DrawLines => &[TRACED, INK_OUT],
            Self::DrawPicture => &[PICTURE],
            Self::MakeNoise => &[NOISE_OUT],
            Self::DrawSky => &[REPEATING, SCATTERING, LIGHT_OUT],
            Self::GatherSkyLight => &[REPEATING, SCATTERING, SKY, LIGHT_OUT],
            Self::DrawClouds => &[NOISE, REPEATING, LIGHT_OUT, SECOND_OUT],
            Self::MarchTerrain => &[HITS_OUT],
            Self::MakeScattering | Self::DrawDraft | Self::DrawLight => &[LIGHT_OUT],
            Self::BlendIntoPicture | Self::WarpIntoPicture => &[PICTURE],
            Self::BlendIntoLight | Self::WarpIntoLight | Self::WarpIntoDraft => &[LIGHT_OUT],
            Self::DrawUnbloomed => &[LIGHT_OUT, SECOND_OUT],
            Self::GatherLight => &[LIGHT_IN, LIGHT_OUT],
            Self::BlurAcross => &[LIGHT_IN, LIGHT_OUT, SECOND_OUT],
            Self::BlurDown | Self::BloomIntoLight => &[LIGHT_IN, SECOND_IN, LIGHT_OUT],
            Self::BloomIntoPicture => &[LIGHT_IN, SECOND_IN, PICTURE],
            Self::Enlarge => &[LIGHT_IN, PICTURE],
        };
        let inputs: &[u32] = match self.runs_the_look() {
            true if look.has_streamlines => &[UNIFORMS, FIELDS, PALETTE, NEAREST, INK_IN],
            true if look.depth.is_some() => &[UNIFORMS, FIELDS, PALETTE, NEAREST, NOISE, REPEATING, DRAFT],
            true => &[UNIFORMS, FIELDS, PALETTE, NEAREST],
            false if self.reads_keys() => &[UNIFORMS, EARLIER_KEY, LATER_KEY, REPEATING],
            false => &[UNIFORMS],
        };
        let shades = matches!(self, Self::DrawPicture | Self::DrawLight | Self::DrawUnbloomed);
        let reads_clouds = self.runs_the_look() && has_sky && look.has_cloud_pass();
        let optional = [
            (self.has_bands(), BAND),
            (self.reads_keys() && !has_immediates, BETWEEN),
            (self.has_bands() && has_sky, SKY),
            (self.has_bands() && has_sky, LIGHTS),
            (shades && look.marches_apart(), HITS_IN),
            (reads_clouds, CLOUD_LIGHT),
            (reads_clouds, CLOUD_CUMULUS),
        ];
        let optional = optional.into_iter().filter_map(|(is_bound, slot)| is_bound.then_some(slot));
        inputs.iter().chain(own).copied().chain(optional).collect()
    }
}

const FILTERED: [u32; 9] = [
    slot::NOISE,
    slot::DRAFT,
    slot::EARLIER_KEY,
    slot::LATER_KEY,
    slot::SKY,
    slot::LIGHTS,
    slot::SCATTERING,
    slot::CLOUD_LIGHT,
    slot::CLOUD_CUMULUS,
];

pub fn binding_type(number: u32) -> BindingType {
    use TextureViewDimension::{D2, D2Array, D3};
    let output = |format| BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format,
        view_dimension: D2,
    };
    let input = |view_dimension| BindingType::Texture {
        sample_type: match number {
            slot::HITS_IN => wgpu::TextureSampleType::Uint,
            _ => wgpu::TextureSampleType::Float { filterable: FILTERED.contains(&number) },
        },
        view_dimension,
        multisampled: false,
    };
    match number {
        slot::UNIFORMS | slot::BETWEEN => buffer_binding(BufferBindingType::Uniform),
        slot::BAND => {
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None }
        }
        slot::INK_IN => buffer_binding(BufferBindingType::Storage { read_only: true }),
        slot::TRACED | slot::INK_OUT | slot::NOISE_OUT => {
            buffer_binding(BufferBindingType::Storage { read_only: false })
        }
        slot::PICTURE => output(PICTURE),
        slot::LIGHT_OUT | slot::SECOND_OUT => output(LIGHT),
        slot::HITS_OUT => output(HITS),
        slot::NOISE => input(D3),
        slot::FIELDS => input(D2Array),
        slot::NEAREST => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        slot::REPEATING => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        _ => input(D2),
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
