//! Making buffers, textures and bind groups, each with a label.

use wgpu::util::StagingBelt;
use wgpu::{BindingType, Buffer, BufferUsages, Device, TextureFormat, TextureUsages, TextureView};

pub trait Objects {
    /// The device, for making something that no steady frame should have to make.
    fn maker(&self) -> &Device;

    fn buffer(&self, label: &str, size: usize, usage: BufferUsages) -> Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size: size as u64, usage, mapped_at_creation: false };
        self.maker().create_buffer(&descriptor)
    }

    /// The buffer in `slot`, made anew if its size is another.
    fn sized_buffer<'a>(
        &self,
        slot: &'a mut Option<Buffer>,
        label: &str,
        size: usize,
        usage: BufferUsages,
    ) -> &'a Buffer {
        slot.take_if(|buffer| buffer.size() != size as u64);
        slot.get_or_insert_with(|| self.buffer(label, size, usage))
    }

    fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> TextureView {
        let texture = self.maker().create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    /// The texture in `slot`, made anew if its size or format is another.
    fn sized_texture<'a>(
        &self,
        slot: &'a mut Option<TextureView>,
        label: &str,
        size: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> &'a TextureView {
        slot.take_if(|view| size_of_view(view) != size || view.texture().format() != format);
        slot.get_or_insert_with(|| self.texture(label, size, format, usage))
    }

    fn bilinear_sampler(&self) -> wgpu::Sampler {
        let linear = wgpu::FilterMode::Linear;
        self.maker().create_sampler(&wgpu::SamplerDescriptor {
            label: Some("bilinear"),
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        })
    }

    fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.maker().create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    /// For sources that are all ours. wgpu's guard against endless loops keeps drivers from unrolling
    /// them, which makes the field kernels three times slower.
    #[expect(unsafe_code, reason = "wgpu has no safe way to drop that one check")]
    fn own_shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: every loop in our sources counts to a bound. Memory accesses are still checked.
        unsafe { self.maker().create_shader_module_trusted(descriptor, checks) }
    }

    /// A pipeline that runs `entry_point` on every pixel of its target. The module has a vertex shader called `cover`.
    fn covering(
        &self,
        module: &wgpu::ShaderModule,
        layout: &wgpu::PipelineLayout,
        entry_point: &str,
        constants: &[(&str, f64)],
        format: TextureFormat,
    ) -> wgpu::RenderPipeline {
        self.maker().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry_point),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// One group of bindings, by number, and the layout of a pipeline that has only that group.
    fn layouts(
        &self,
        label: &str,
        visibility: wgpu::ShaderStages,
        bindings: &[(u32, BindingType)],
    ) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
        self.layouts_with_immediates(label, visibility, bindings, 0)
    }

    fn layouts_with_immediates(
        &self,
        label: &str,
        visibility: wgpu::ShaderStages,
        bindings: &[(u32, BindingType)],
        immediate_size: u32,
    ) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
        let entry = |&(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        let label = Some(label);
        let group =
            self.maker().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let descriptor = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], immediate_size };
        let pipeline = self.maker().create_pipeline_layout(&descriptor);
        (group, pipeline)
    }

    fn bind(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: &[(u32, wgpu::BindingResource)],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            resources.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.maker().create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
}

impl Objects for Device {
    fn maker(&self) -> &Device {
        #[cfg(test)]
        super::testing::OBJECTS_MADE.with(|made| made.update(|count| count + 1));
        self
    }
}

pub fn size_of_view(view: &TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

pub fn buffer_binding(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// A shader's small input. It is written through the encoder, so each frame in one sees its own.
pub struct Uniform {
    pub buffer: Buffer,
    belt: StagingBelt,
    written: Vec<u8>,
}

impl Uniform {
    pub fn new(device: &Device, label: &str, size: usize) -> Self {
        let buffer = device.buffer(label, size, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { buffer, belt: StagingBelt::new(device.clone(), size as u64), written: Vec::new() }
    }

    pub fn write(&mut self, encoder: &mut wgpu::CommandEncoder, bytes: &[u8]) {
        if let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) {
            bytes.clone_into(&mut self.written);
            self.belt.write_buffer(encoder, &self.buffer, 0, size).copy_from_slice(bytes);
            self.belt.finish_and_recall_on_submit(encoder);
        }
    }

    /// Saves a copy and two barriers, but relies on the last write's encoder being submitted first.
    pub fn write_if_changed(&mut self, encoder: &mut wgpu::CommandEncoder, bytes: &[u8]) {
        if bytes != self.written {
            self.write(encoder, bytes);
        }
    }
}
