//! Making buffers, textures, shaders and pipelines, each with a label.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Gpu;
use crate::sync::lock;

/// Enough for a playlist of dozens of looks, and a bound for a look that is being edited.
const KEPT_PIPELINES: usize = 256;

pub(super) struct KeptPipeline {
    source: Arc<str>,
    entry_point: &'static str,
    made: (wgpu::BindGroupLayout, wgpu::ComputePipeline),
}

impl Gpu {
    /// The device, for making something that no steady frame should have to make.
    pub(super) fn maker(&self) -> &wgpu::Device {
        self.made.fetch_add(1, Ordering::Relaxed);
        &self.device
    }

    #[cfg(test)]
    pub fn objects_made(&self) -> u64 {
        self.made.load(Ordering::Relaxed)
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn buffer(&self, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.maker().create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: size as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// The buffer in `slot`, made anew if its size is another.
    pub fn sized_buffer<'a>(
        &self,
        slot: &'a mut Option<wgpu::Buffer>,
        label: &str,
        size: usize,
        usage: wgpu::BufferUsages,
    ) -> &'a wgpu::Buffer {
        slot.take_if(|buffer| buffer.size() != size as u64);
        slot.get_or_insert_with(|| self.buffer(label, size, usage))
    }

    /// Like `Queue::write_buffer`, but through `belt`, which reuses its staging buffers.
    pub fn write(
        &self,
        belt: &mut wgpu::util::StagingBelt,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Buffer,
        bytes: &[u8],
    ) {
        if let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) {
            belt.write_buffer(encoder, target, 0, size).copy_from_slice(bytes);
            belt.finish_and_recall_on_submit(encoder);
        }
    }

    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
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

    /// The texture in `slot`, made anew if its size is another.
    pub fn sized_texture<'a>(
        &self,
        slot: &'a mut Option<wgpu::TextureView>,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> &'a wgpu::TextureView {
        slot.take_if(|view| size_of_view(view) != size);
        slot.get_or_insert_with(|| self.texture(label, size, format, usage))
    }

    pub fn bilinear_sampler(&self) -> wgpu::Sampler {
        let linear = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("bilinear"),
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        })
    }

    pub fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    /// For shaders built into the program. wgpu's guard against endless loops keeps drivers from
    /// unrolling them, which makes the field kernels three times slower.
    #[expect(unsafe_code, reason = "wgpu has no safe way to drop that one check")]
    pub fn own_shader(&self, label: &str, source: &'static str) -> wgpu::ShaderModule {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: every loop in `shaders/` counts to a bound, and text that a user wrote is never
        // `'static`. Memory accesses are still checked.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    /// The bindings of compute shaders, by number.
    pub fn layout(&self, label: &str, bindings: &[(u32, wgpu::BindingType)]) -> wgpu::BindGroupLayout {
        let entry = |&(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    pub fn bind(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: &[(u32, wgpu::BindingResource)],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            resources.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.maker().create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }

    /// Compiled once for the device. A playlist returns to its looks for months, and drivers keep
    /// some memory from every compilation: Mesa's software adapter, megabytes.
    pub fn kept_pipeline(
        &self,
        label: &str,
        source: &Arc<str>,
        entry_point: &'static str,
        bindings: &[(u32, wgpu::BindingType)],
    ) -> (wgpu::BindGroupLayout, wgpu::ComputePipeline) {
        let mut kept = lock(&self.kept);
        let known = kept.iter().position(|kept| kept.entry_point == entry_point && kept.source == *source);
        let made = known.map(|index| kept.remove(index).made).unwrap_or_else(|| {
            let layout = self.layout(entry_point, bindings);
            let pipeline = self.pipeline(&self.shader(label, source), entry_point, &layout, &[]);
            (layout, pipeline)
        });
        kept.push(KeptPipeline { source: source.clone(), entry_point, made: made.clone() });
        if kept.len() > KEPT_PIPELINES {
            kept.remove(0);
        }
        made
    }

    pub fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        layout: &wgpu::BindGroupLayout,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(entry_point),
            bind_group_layouts: &[Some(layout)],
            immediate_size: 0,
        });
        self.maker().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&layout),
            module,
            entry_point: Some(entry_point),
            // Our shaders write workgroup memory before they read it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

pub fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "needs a graphics adapter"]
    fn a_source_is_compiled_once() {
        let gpu = crate::gpu::testing::open();
        let pipeline = |size: u32| {
            let source = format!("@compute @workgroup_size({size}) fn run() {{}}");
            gpu.kept_pipeline("test", &source.into(), "run", &[]).1
        };
        let (first, other) = (pipeline(1), pipeline(2));
        assert!(first != other && first == pipeline(1));
    }
}
