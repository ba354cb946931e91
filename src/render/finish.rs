//! The finishing step: fades, enlarges, encodes and dithers light, at the target's own pixels.

use wgpu::{BindingResource, BindingType, Color, TextureFormat, TextureView};

use super::objects::{Uniform, buffer_binding};
use super::{Form, Objects, Painted, PassStamps, size_of_view};

const SOURCE: &str = concat!(include_str!("../../shaders/colour.wgsl"), include_str!("../../shaders/finish.wgsl"));

/// What is to be finished: one picture, or two in a cross-fade. Only light can be faded.
#[derive(Clone, Copy)]
pub struct Mix<T> {
    pub picture: T,
    /// The one that is fading away, and its share of the light.
    pub leaving: Option<(T, f64)>,
}

impl<T> Mix<T> {
    pub fn of(picture: T) -> Self {
        Self { picture, leaving: None }
    }

    pub fn filter_map<U>(self, convert: impl Fn(T) -> Option<U>) -> Option<Mix<U>> {
        let leaving = self.leaving.and_then(|(leaving, share)| Some((convert(leaving)?, share)));
        Some(Mix { picture: convert(self.picture)?, leaving })
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Finish {
    size: [u32; 2],
    origin: [u32; 2],
    leaving_share: f32,
    padding: [u32; 3],
    picture: Framing,
    leaving: Framing,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Framing {
    start: [f32; 2],
    extent: [f32; 2],
    is_coarse: u32,
    padding: [u32; 3],
}

impl Framing {
    fn of(Painted { framing, .. }: Painted) -> Self {
        let [start, extent] = [framing.start, framing.extent()].map(|pair| pair.map(|value| value as f32));
        Self { start, extent, is_coarse: framing.is_coarse().into(), padding: [0; 3] }
    }
}

pub struct Finisher {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    for_light: wgpu::RenderPipeline,
    for_finished: wgpu::RenderPipeline,
    bilinear: wgpu::Sampler,
    uniform: Uniform,
    bound: Option<([TextureView; 2], wgpu::BindGroup)>,
}

impl Finisher {
    /// For a screen, in order of preference: what is drawn over the picture blends encoded values.
    pub const SCREEN_FORMATS: [TextureFormat; 5] = [
        TextureFormat::Bgra8Unorm,
        TextureFormat::Rgba8Unorm,
        TextureFormat::Rgb10a2Unorm,
        TextureFormat::Bgra8UnormSrgb,
        TextureFormat::Rgba8UnormSrgb,
    ];

    /// `format` is a screen's, or that of [`Form::Light`], into which light goes as it is.
    pub fn new(device: &wgpu::Device, format: TextureFormat) -> Self {
        let picture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let bindings =
            [(0, picture), (1, picture), (2, sampler), (3, buffer_binding(wgpu::BufferBindingType::Uniform))];
        let (layout, pipeline_layout) = device.layouts("finish", wgpu::ShaderStages::FRAGMENT, &bindings);
        let module = device.shader("finish", SOURCE);
        let constants = [("TARGET_ENCODES", format.is_srgb()), ("TARGET_IS_LIGHT", format == Form::Light.format())]
            .map(|(name, is_so)| (name, f64::from(u8::from(is_so))));
        let pipeline = |entry_point: &str| device.covering(&module, &pipeline_layout, entry_point, &constants, format);
        Self {
            device: device.clone(),
            layout,
            for_light: pipeline("finish_light"),
            for_finished: pipeline("copy_finished"),
            bilinear: device.bilinear_sampler(),
            uniform: Uniform::new(device, "finish", size_of::<Finish>()),
            bound: None,
        }
    }

    /// Fills `target`, with black if there is no picture. `origin` is the target's place on its
    /// canvas, which the dither follows. The pass stays open for whatever goes on top.
    pub fn record<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        mix: Option<Mix<Painted>>,
        target: &TextureView,
        origin: [u32; 2],
        stamps: PassStamps,
    ) -> wgpu::RenderPass<'a> {
        let Some(Mix { picture, leaving }) = mix else { return begin_pass(encoder, target, Color::BLACK, stamps) };
        let (leaving, share) = leaving.unwrap_or((picture, 0.0));
        let pipeline = match Form::of(picture.texture) {
            Form::Finished => &self.for_finished,
            Form::Light => {
                let finish = Finish {
                    size: size_of_view(target),
                    origin,
                    leaving_share: share as f32,
                    padding: [0; 3],
                    picture: Framing::of(picture),
                    leaving: Framing::of(leaving),
                };
                self.uniform.write(encoder, bytemuck::bytes_of(&finish));
                &self.for_light
            }
        };
        let (picture, leaving) = (picture.texture, leaving.texture);
        self.bound.take_if(|(bound, _)| bound.each_ref() != [picture, leaving]);
        let (_, bindings) = self.bound.get_or_insert_with(|| {
            let resources = [
                (0, BindingResource::TextureView(picture)),
                (1, BindingResource::TextureView(leaving)),
                (2, BindingResource::Sampler(&self.bilinear)),
                (3, self.uniform.buffer.as_entire_binding()),
            ];
            ([picture.clone(), leaving.clone()], self.device.bind("finish", &self.layout, &resources))
        });
        let mut pass = begin_pass(encoder, target, Color::BLACK, stamps);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.draw(0..3, 0..1);
        pass
    }
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &TextureView,
    background: Color,
    stamps: PassStamps,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(background), store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("finish"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        timestamp_writes: stamps.for_render(),
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::testing::{assert_same_layout, validate};

    #[test]
    fn the_shader_is_valid_and_its_struct_is_the_hosts() {
        assert_same_layout!(validate(SOURCE), "Finish", Finish, size, origin, leaving_share, picture, leaving);
        assert_same_layout!(validate(SOURCE), "Framing", Framing, start, extent, is_coarse);
    }
}
