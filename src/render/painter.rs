//! Colouring fields with a scene's look.

use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureView};

use super::effects::{Bloom, Streamlines};
use super::objects::Uniform;
use super::passes::{LIGHT, PICTURE, Pass, Passes, USAGE, buffer, slot, texture};
use super::uniforms::Uniforms;
use super::{FieldTexture, Objects, PassStamps, Pipelines};
use crate::frame::Frame;
use crate::scene::Palette;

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

pub struct Painter {
    pipelines: Pipelines,
    uniforms: Uniform,
    ramp: Option<(Palette, wgpu::Buffer)>,
    passes: Option<Passes>,
    streamlines: Streamlines,
    bloom: Bloom,
    picture: Option<TextureView>,
}

impl Painter {
    pub fn new(pipelines: &Pipelines) -> Self {
        Self {
            pipelines: pipelines.clone(),
            uniforms: Uniform::new(&pipelines.device, "frame", size_of::<Uniforms>()),
            ramp: None,
            passes: None,
            streamlines: Streamlines::default(),
            bloom: Bloom::new(&pipelines.device),
            picture: None,
        }
    }

    /// The last picture recorded.
    pub fn picture(&self) -> Option<&TextureView> {
        self.picture.as_ref()
    }

    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        fields: &FieldTexture,
        form: Form,
        stamps: PassStamps,
    ) -> &TextureView {
        let (device, scene) = (&self.pipelines.device, &frame.scene);
        // The other form's bind group would keep its texture alive.
        let is_same_form = self.picture.as_ref().map(Form::of) == Some(form);
        self.passes.take_if(|passes| *passes.source() != scene.look.source || !is_same_form);
        let passes = self.passes.get_or_insert_with(|| Passes::new(&self.pipelines, &scene.look));
        passes.stamps = stamps;
        self.ramp.take_if(|(palette, _)| *palette != scene.palette);
        let (_, ramp) = self.ramp.get_or_insert_with(|| (scene.palette.clone(), ramp(device, &scene.palette)));
        let picture = device.sized_texture(&mut self.picture, "picture", frame.view.size, form.format(), USAGE);
        let (output, straight, bloomed) = match form {
            Form::Light => (texture(slot::LIGHT_OUT, picture), Pass::DrawLight, Pass::BloomIntoLight),
            Form::Finished => (texture(slot::PICTURE, picture), Pass::DrawPicture, Pass::BloomIntoPicture),
        };

        self.uniforms.write(encoder, bytemuck::bytes_of(&Uniforms::new(frame)));
        let mut inputs = vec![
            buffer(slot::UNIFORMS, &self.uniforms.buffer),
            texture(slot::FIELDS, &fields.view),
            buffer(slot::RAMP, ramp),
        ];
        if scene.look.has_streamlines {
            self.streamlines.draw(passes, encoder, frame, &mut inputs);
        }
        if scene.look.bloom().is_some() {
            self.bloom.draw(passes, encoder, frame, &inputs, (bloomed, output));
        } else {
            inputs.push(output);
            passes.run(encoder, straight, &inputs, frame.view.size);
        }
        picture
    }
}

fn ramp(device: &wgpu::Device, palette: &Palette) -> wgpu::Buffer {
    device.maker().create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("palette"),
        contents: bytemuck::cast_slice(&palette.ramp()),
        usage: wgpu::BufferUsages::STORAGE,
    })
}

/// Whether the device can draw the frame in one piece.
pub fn fits(frame: &Frame, device: &wgpu::Device) -> bool {
    let (limits, [width, height]) = (device.limits(), frame.lit_size().map(u64::from));
    let ink_bytes = if frame.scene.look.has_streamlines { 4 * width * height } else { 0 };
    frame.job.grid.size.iter().all(|&side| side <= limits.max_texture_dimension_2d)
        && ink_bytes <= limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}
