//! The colour passes on the graphics device.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::effects::{Bloom, Streamlines};
use super::passes::{PICTURE, Passes, USAGE, buffer, slot, texture};
use super::uniforms::Uniforms;
use super::{Frame, Pixels, program};
use crate::error::Result;
use crate::gpu::{FieldTexture, Gpu, Readback, Timer};
use crate::scene::Palette;

pub struct Painter {
    gpu: Gpu,
    uniforms: wgpu::Buffer,
    belt: wgpu::util::StagingBelt,
    ramp: wgpu::Buffer,
    palette: Option<Palette>,
    /// The look's own text, and the passes made from it.
    look: Option<(Arc<str>, Passes)>,
    streamlines: Streamlines,
    bloom: Bloom,
    picture: Option<wgpu::TextureView>,
    timer: Timer<()>,
    /// The latest measurement of a whole picture.
    pub look_ms: f64,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            uniforms: gpu.buffer("frame", size_of::<Uniforms>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            belt: wgpu::util::StagingBelt::new(gpu.device.clone(), 1024),
            ramp: gpu.buffer("palette", Palette::RAMP_LENGTH * 16, BufferUsages::STORAGE | BufferUsages::COPY_DST),
            palette: None,
            look: None,
            streamlines: Streamlines::default(),
            bloom: Bloom::new(gpu),
            picture: None,
            timer: Timer::occasional(gpu),
            look_ms: 0.0,
        }
    }

    /// The last picture painted.
    pub fn picture(&self) -> Option<&wgpu::TextureView> {
        self.picture.as_ref()
    }

    /// The work that finishes the last picture.
    pub fn submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.timer.last_submission.clone()
    }

    pub fn time_every_picture(&mut self) {
        self.timer.time_every_span();
    }

    /// The oldest measurement not yet taken. Painting discards those that have arrived.
    pub fn timing(&mut self) -> Option<f64> {
        (self.look_ms, ()) = self.timer.finished()?;
        Some(self.look_ms)
    }

    pub fn paint(&mut self, frame: &Frame, fields: &FieldTexture) -> Result<()> {
        while self.timing().is_some() {}
        let (gpu, scene) = (&self.gpu, &frame.scene);
        let look = &scene.look;
        self.look.take_if(|(source, _)| *source != look.source);
        let (_, passes) = self
            .look
            .get_or_insert_with(|| (look.source.clone(), Passes::new(gpu, &look.name, &program::source(look))));
        if self.palette.as_ref() != Some(&scene.palette) {
            gpu.queue.write_buffer(&self.ramp, 0, bytemuck::cast_slice(&scene.palette.ramp()));
            self.palette = Some(scene.palette.clone());
        }
        let picture =
            texture(slot::PICTURE, gpu.sized_texture(&mut self.picture, "picture", frame.view.size, PICTURE, USAGE));
        gpu.check()?;

        let mut encoder = self.timer.begin("look");
        gpu.write(&mut self.belt, &mut encoder, &self.uniforms, bytemuck::bytes_of(&Uniforms::new(frame)));
        let mut inputs = vec![
            buffer(slot::UNIFORMS, &self.uniforms),
            texture(slot::FIELDS, &fields.view),
            buffer(slot::RAMP, &self.ramp),
        ];
        if look.has_streamlines {
            self.streamlines.draw(gpu, passes, &mut encoder, frame, &mut inputs);
        }
        if look.bloom().is_some() {
            self.bloom.draw(gpu, passes, &mut encoder, frame, &inputs, picture);
        } else {
            inputs.push(picture);
            passes.run(&mut encoder, "draw_picture", &inputs, frame.view.size);
        }
        self.timer.submit(None, encoder, ());
        gpu.check()
    }
}

/// Reads an `Rgba8Unorm` picture into `out`, which has the layout of [`Pixels::values`].
pub fn download(gpu: &Gpu, readback: &mut Readback, picture: &wgpu::TextureView, out: &mut [u32]) -> Result<()> {
    let texture = picture.texture();
    let mut rows = out.chunks_mut(texture.width() as usize);
    readback.rows(gpu, texture.as_image_copy(), texture.size(), |_, bytes| {
        for (pixel, &[red, green, blue, _]) in rows.next().unwrap_or_default().iter_mut().zip(bytes.as_chunks().0) {
            *pixel = Pixels::pack([red, green, blue]);
        }
    })
}
