//! A palette, in the forms in which looks read it.

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Objects;
use super::theming::Theming;
use crate::scene::{Palette, Scene, colour};

/// The ramp and `MARGIN` entries either side, over which the soft palette is still changing.
/// `palette_row_at` in `shaders/look.wgsl` has the same figures.
const WIDTH: usize = 1024;
const MARGIN: usize = (WIDTH - Palette::RAMP_LENGTH) / 2;
const INTERVALS: f64 = (Palette::RAMP_LENGTH - 1) as f64;
/// In Oklab. No sky is more saturated.
const SKY_CHROMA: f64 = 0.15;

pub struct PaletteTexture {
    palette: Palette,
    theming: Theming,
    /// A row each for `palette_oklab`, `soft_palette_oklab`, `glowing_palette` and `sky_palette`.
    pub texture: wgpu::TextureView,
}

impl PaletteTexture {
    pub fn new(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, scene: &Scene) -> Self {
        let (palette, theming) = (scene.palette.clone(), Theming::of(scene));
        let rows = rows(&theming.ramp(&palette));
        let (contents, usage) = (bytemuck::cast_slice(&rows), BufferUsages::COPY_SRC);
        let buffer =
            device.maker().create_buffer_init(&BufferInitDescriptor { label: Some("palette"), contents, usage });
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = device.texture("palette", [WIDTH as u32, 4], TextureFormat::Rgba32Float, usage);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * WIDTH as u32), ..Default::default() };
        let source = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_buffer_to_texture(source, texture.texture().as_image_copy(), texture.texture().size());
        Self { palette, theming, texture }
    }

    pub fn suits(&self, scene: &Scene) -> bool {
        self.palette == scene.palette && self.theming == Theming::of(scene)
    }
}

fn rows(ramp: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let plain = |position: f64| -> colour::Triple {
        let place = position.clamp(0.0, 1.0) * INTERVALS;
        let index = (place as usize).min(ramp.len() - 2);
        let [low, high] = [ramp[index], ramp[index + 1]].map(|entry| entry.map(f64::from));
        std::array::from_fn(|axis| low[axis] + (high[axis] - low[axis]) * (place - index as f64))
    };
    // The eye sees a crease wherever a gradient turns at a stop; this rounds those corners off.
    let soft = |position: f64| -> colour::Triple {
        let taps = [(-0.09, 0.2), (-0.03, 0.3), (0.03, 0.3), (0.09, 0.2)];
        let shares = taps.map(|(offset, weight)| plain(position + offset).map(|axis| weight * axis));
        std::array::from_fn(|axis| shares.iter().map(|share| share[axis]).sum())
    };
    // For things that shine: dark colours are raised, keeping their saturation.
    let glowing = |position: f64| {
        let [lightness, a, b] = soft(position);
        let raised = (lightness.powi(4) + 0.03).sqrt().sqrt();
        let gain = raised / lightness.max(0.1);
        colour::oklab_to_linear([raised, a * gain, b * gain]).map(|channel| channel.max(0.0))
    };
    // Light and shade only read as such if they run from dark to light, whatever the palette does.
    let is_reversed = plain(0.0)[0] > plain(1.0)[0];
    let sky = |position: f64| {
        let [lightness, a, b] = soft(if is_reversed { 1.0 - position } else { position });
        let wanted = 0.22 + 0.68 * position.clamp(0.0, 1.0);
        let gain = (wanted / lightness.max(0.01)).min(1.3).min(SKY_CHROMA / a.hypot(b).max(1e-6));
        colour::oklab_to_linear([wanted, a * gain, b * gain]).map(|channel| channel.max(0.0))
    };
    let forms: [&dyn Fn(f64) -> colour::Triple; 4] = [&plain, &soft, &glowing, &sky];
    let entries = forms
        .into_iter()
        .flat_map(|form| (0..WIDTH).map(move |index| form((index as f64 - MARGIN as f64) / INTERVALS)));
    entries.map(|[x, y, z]| [x as f32, y as f32, z as f32, 0.0]).collect()
}
