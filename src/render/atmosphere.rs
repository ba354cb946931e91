//! The tables from which a look reads the physical sky, and its clouds. `shaders/sky/` fills them.

use wgpu::TextureView;

use super::pass::{LIGHT, Pass, USAGE, slot};
use super::passes::{Binding, Passes, Resource, texture};
use super::{Objects, PassStamps};
use crate::frame::{Frame, Patch};

const SCATTERING_SIZE: [u32; 2] = [64, 16];
const SKY_SIZE: [u32; 2] = [128, 48];
const LIGHTS_SIZE: [u32; 2] = [128, 4];

pub struct Atmosphere {
    scattering: TextureView,
    sky: TextureView,
    lights: TextureView,
    bilinear: Binding,
    clouds: [Option<TextureView>; 2],
}

impl Atmosphere {
    /// Records the one table that never changes. Nothing may be waiting in `passes`.
    pub fn new(passes: &mut Passes, encoder: &mut wgpu::CommandEncoder, uniforms: &Binding) -> Self {
        let device = passes.device().clone();
        let [scattering, sky, lights] =
            [SCATTERING_SIZE, SKY_SIZE, LIGHTS_SIZE].map(|size| device.texture("atmosphere", size, LIGHT, USAGE));
        passes.add(Pass::MakeScattering, &[uniforms.clone(), texture(slot::LIGHT_OUT, &scattering)], SCATTERING_SIZE);
        passes.record(encoder, PassStamps::default());
        Self {
            scattering,
            sky,
            lights,
            clouds: [None, None],
            bilinear: (slot::REPEATING, Resource::Sampler(device.bilinear_sampler())),
        }
    }

    /// Has the frame's own tables drawn, and adds them to `inputs`, whose first is the uniforms.
    pub fn add_tables(&self, passes: &mut Passes, inputs: &mut Vec<Binding>) {
        let common = [inputs[0].clone(), self.bilinear.clone(), texture(slot::SCATTERING, &self.scattering)];
        let sky = texture(slot::SKY, &self.sky);
        passes.add(Pass::DrawSky, &[&common[..], &[texture(slot::LIGHT_OUT, &self.sky)]].concat(), SKY_SIZE);
        let own = [sky.clone(), texture(slot::LIGHT_OUT, &self.lights)];
        passes.add(Pass::GatherSkyLight, &[&common[..], &own].concat(), LIGHTS_SIZE);
        inputs.extend([sky, texture(slot::LIGHTS, &self.lights)]);
    }

    /// Has the clouds drawn, if the look reads them with `pixel_sky`, and returns their bindings. `inputs` must have the tables and the noise.
    pub fn add_clouds(&mut self, passes: &mut Passes, frame: &Frame, inputs: &[Binding]) -> Vec<Binding> {
        let Some(Patch { size, .. }) = frame.clouds() else {
            self.clouds = [None, None];
            return Vec::new();
        };
        let [light, cumulus] = self
            .clouds
            .each_mut()
            .map(|kept| passes.device().sized_texture(kept, "clouds", size, LIGHT, USAGE).clone());
        let is_read = |(slot, _): &&Binding| {
            [slot::UNIFORMS, slot::NOISE, slot::REPEATING, slot::SKY, slot::LIGHTS].contains(slot)
        };
        let outputs = [texture(slot::LIGHT_OUT, &light), texture(slot::SECOND_OUT, &cumulus)];
        passes.add(Pass::DrawClouds, &inputs.iter().filter(is_read).cloned().chain(outputs).collect::<Vec<_>>(), size);
        vec![texture(slot::CLOUD_LIGHT, &light), texture(slot::CLOUD_CUMULUS, &cumulus)]
    }
}
