//! Colouring fields with a scene's look.

use wgpu::{TextureFormat, TextureView};

use super::depth::{DepthInputs, draft_size};
use super::effects::{Bloom, Streamlines, pens};
use super::objects::Uniform;
use super::pass::{LIGHT, PICTURE, Pass, USAGE, slot};
use super::passes::{Passes, Resource, buffer, texture};
use super::swatch::Swatch;
use super::uniforms::Uniforms;
use super::{FieldTexture, Objects, PassStamps, Pipelines};
use crate::frame::{Frame, Framing};

/// How far a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Linear light, for the finishing step to fade, enlarge and dither.
    Light,
    /// Dithered sRGB bytes. Where nothing would come between look and finish, they are one pass.
    Finished,
}

impl Form {
    pub fn of(picture: &TextureView) -> Self {
        if picture.texture().format() == LIGHT { Self::Light } else { Self::Finished }
    }

    pub fn format(self) -> TextureFormat {
        if self == Self::Light { LIGHT } else { PICTURE }
    }
}

/// A picture on the device, in either form.
#[derive(Clone, Copy)]
pub struct Painted<'a> {
    pub texture: &'a TextureView,
    pub framing: Framing,
}

pub struct Painter {
    pipelines: Pipelines,
    is_software: bool,
    uniforms: Uniform,
    swatch: Option<Swatch>,
    nearest: wgpu::Sampler,
    passes: Option<Passes>,
    streamlines: Streamlines,
    bloom: Bloom,
    depth: Option<DepthInputs>,
    /// Light on its way to being a finished picture of more pixels.
    coarse: Option<TextureView>,
    picture: Option<TextureView>,
    framing: Framing,
}

impl Painter {
    pub fn new(pipelines: &Pipelines) -> Self {
        Self {
            pipelines: pipelines.clone(),
            is_software: pipelines.device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            uniforms: Uniform::new(&pipelines.device, "frame", size_of::<Uniforms>()),
            swatch: None,
            nearest: pipelines
                .device
                .maker()
                .create_sampler(&wgpu::SamplerDescriptor { label: Some("nearest"), ..Default::default() }),
            passes: None,
            streamlines: Streamlines::default(),
            bloom: Bloom::default(),
            depth: None,
            coarse: None,
            picture: None,
            framing: Framing::whole([0; 2]),
        }
    }

    /// The last picture recorded.
    pub fn picture(&self) -> Option<Painted<'_>> {
        self.picture.as_ref().map(|texture| Painted { texture, framing: self.framing })
    }

    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        fields: &FieldTexture,
        form: Form,
        stamps: PassStamps,
    ) -> Painted<'_> {
        let (device, scene) = (&self.pipelines.device, &frame.scene);
        self.passes.take_if(|passes| *passes.source() != scene.look.source);
        let passes = self.passes.get_or_insert_with(|| Passes::new(&self.pipelines, &scene.look));
        self.swatch.take_if(|swatch| !swatch.suits(scene));
        let swatch = self.swatch.get_or_insert_with(|| Swatch::new(device, encoder, scene));
        let size = if form == Form::Light { frame.drawn.size } else { frame.view.size };
        self.framing = if form == Form::Light { frame.framing() } else { Framing::whole(size) };
        let picture = device.sized_texture(&mut self.picture, "picture", size, form.format(), USAGE);
        let is_enlarged = self.framing != frame.framing();
        if !is_enlarged {
            self.coarse = None;
        }
        let drawn = match is_enlarged {
            true => device.sized_texture(&mut self.coarse, "coarse picture", frame.drawn.size, LIGHT, USAGE),
            false => picture,
        };
        let (output, straight, bloomed) = match Form::of(drawn) {
            Form::Light => (texture(slot::LIGHT_OUT, drawn), Pass::DrawLight, Pass::BloomIntoLight),
            Form::Finished => (texture(slot::PICTURE, drawn), Pass::DrawPicture, Pass::BloomIntoPicture),
        };

        let pens = pens(frame, self.is_software);
        self.uniforms.write(encoder, bytemuck::bytes_of(&Uniforms::new(frame, pens)));
        let uniforms = buffer(slot::UNIFORMS, &self.uniforms.buffer);
        let mut inputs = vec![
            uniforms.clone(),
            texture(slot::FIELDS, &fields.view),
            texture(slot::SWATCH, &swatch.texture),
            (slot::NEAREST, Resource::Sampler(self.nearest.clone())),
        ];
        if scene.look.has_streamlines {
            self.streamlines.draw(passes, encoder, frame, pens, &mut inputs);
        }
        if scene.look.depth.is_some() {
            self.depth.get_or_insert_with(|| DepthInputs::new(device)).draw(passes, encoder, frame, &mut inputs);
        }
        if scene.look.bloom().is_some() {
            self.bloom.draw(passes, frame, &inputs, (bloomed, output));
        } else {
            inputs.push(output);
            passes.add(straight, &inputs, frame.drawn.size);
        }
        if is_enlarged {
            let bindings = [uniforms, texture(slot::LIGHT_IN, drawn), texture(slot::PICTURE, picture)];
            passes.add(Pass::Enlarge, &bindings, size);
        }
        passes.record(encoder, stamps);
        Painted { texture: picture, framing: self.framing }
    }
}

/// Whether the device can draw the frame in one piece.
pub fn fits(frame: &Frame, device: &wgpu::Device) -> bool {
    let (limits, [width, height]) = (device.limits(), frame.lit().size.map(u64::from));
    let ink_bytes = if frame.scene.look.has_streamlines { 4 * width * height } else { 0 };
    let sizes = [frame.grid().size, draft_size(frame).unwrap_or_default()];
    sizes.as_flattened().iter().all(|&side| side <= limits.max_texture_dimension_2d)
        && ink_bytes <= limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}
