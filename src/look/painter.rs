//! The colour passes on the graphics device.

use std::sync::Arc;

use wgpu::BindingResource::TextureView;
use wgpu::{BindingType, BufferUsages, TextureFormat, TextureUsages};

use super::uniforms::Uniforms;
use super::{Frame, Pixels, program};
use crate::error::Result;
use crate::gpu::{FieldTexture, Gpu, Readback, Timer};
use crate::scene::{Look, Palette};

const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
const USAGE: TextureUsages =
    TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING).union(TextureUsages::COPY_SRC);
const WORKGROUP: [u32; 2] = [16, 8];

/// A pass's pipeline, and its bindings for as long as the textures stay the same.
struct Pass {
    entry_point: &'static str,
    layout: wgpu::BindGroupLayout,
    pipeline: Option<wgpu::ComputePipeline>,
    bound: Option<(Vec<wgpu::TextureView>, wgpu::BindGroup)>,
}

impl Pass {
    fn new(gpu: &Gpu, entry_point: &'static str, bindings: &[(u32, BindingType)]) -> Self {
        Self { entry_point, layout: gpu.layout(entry_point, bindings), pipeline: None, bound: None }
    }

    fn run(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        module: &wgpu::ShaderModule,
        resources: &[(u32, wgpu::BindingResource)],
        size: [u32; 2],
    ) {
        let pipeline = self.pipeline.get_or_insert_with(|| gpu.pipeline(module, self.entry_point, &self.layout, &[]));
        let views = || {
            resources
                .iter()
                .filter_map(|(_, resource)| if let TextureView(view) = resource { Some(*view) } else { None })
        };
        self.bound.take_if(|(bound, _)| !bound.iter().eq(views()));
        let (_, bindings) = self
            .bound
            .get_or_insert_with(|| (views().cloned().collect(), gpu.bind(self.entry_point, &self.layout, resources)));
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(self.entry_point), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.dispatch_workgroups(size[0].div_ceil(WORKGROUP[0]), size[1].div_ceil(WORKGROUP[1]), 1);
    }
}

pub struct Painter {
    gpu: Gpu,
    uniforms: wgpu::Buffer,
    belt: wgpu::util::StagingBelt,
    ramp: wgpu::Buffer,
    palette: Option<Palette>,
    /// The look's own text, and the shader made from it.
    look: Option<(Arc<str>, wgpu::ShaderModule)>,
    draw_picture: Pass,
    picture: Option<wgpu::TextureView>,
    timer: Timer<()>,
    /// The latest measurement of a whole picture.
    pub look_ms: f64,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        use wgpu::TextureViewDimension::{D2, D2Array};
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let output = |format| BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format,
            view_dimension: D2,
        };
        let input = |view_dimension, filterable| BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable },
            view_dimension,
            multisampled: false,
        };
        let frame = (0, buffer(wgpu::BufferBindingType::Uniform));
        let picture = (1, output(PICTURE));
        let fields = (2, input(D2Array, false));
        let ramp = (3, buffer(wgpu::BufferBindingType::Storage { read_only: true }));
        Self {
            gpu: gpu.clone(),
            uniforms: gpu.buffer("frame", size_of::<Uniforms>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            belt: wgpu::util::StagingBelt::new(gpu.device.clone(), 1024),
            ramp: gpu.buffer("palette", Palette::RAMP_LENGTH * 16, BufferUsages::STORAGE | BufferUsages::COPY_DST),
            palette: None,
            look: None,
            draw_picture: Pass::new(gpu, "draw_picture", &[frame, picture, fields, ramp]),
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

    pub fn paint(&mut self, frame: &Frame, fields: &FieldTexture) -> Result<()> {
        let scene = &frame.job.scene;
        let module = self.compile(&scene.look)?;
        let gpu = &self.gpu;
        if self.palette.as_ref() != Some(&scene.palette) {
            gpu.queue.write_buffer(&self.ramp, 0, bytemuck::cast_slice(&scene.palette.ramp()));
            self.palette = Some(scene.palette.clone());
        }
        let picture =
            (1, TextureView(gpu.sized_texture(&mut self.picture, "picture", frame.view.size, PICTURE, USAGE)));
        let (uniforms, fields, ramp) = (
            (0, self.uniforms.as_entire_binding()),
            (2, TextureView(&fields.view)),
            (3, self.ramp.as_entire_binding()),
        );
        gpu.check()?;

        while let Some((elapsed, ())) = self.timer.finished() {
            self.look_ms = elapsed;
        }
        let mut encoder = self.timer.begin("look");
        gpu.write(&mut self.belt, &mut encoder, &self.uniforms, bytemuck::bytes_of(&Uniforms::new(frame)));
        self.draw_picture.run(gpu, &mut encoder, &module, &[uniforms, picture, fields, ramp], frame.view.size);
        self.timer.submit(None, encoder, ());
        gpu.check()
    }

    fn compile(&mut self, look: &Look) -> Result<wgpu::ShaderModule> {
        if let Some((_, module)) = self.look.as_ref().filter(|(source, _)| *source == look.source) {
            return Ok(module.clone());
        }
        program::check(look)?;
        let module = self.gpu.shader(&look.name, &program::source(look));
        self.draw_picture.pipeline = None;
        self.look = Some((look.source.clone(), module.clone()));
        Ok(module)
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
