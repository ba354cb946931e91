//! The graphics device, and moving data to and from it. Knows nothing of windows.

mod adapter;
mod field_texture;
mod readback;
#[cfg(any(target_os = "linux", windows))]
pub mod sharing;
mod timer;
mod upload;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use adapter::{Request, describe_adapters};
pub use field_texture::FieldTexture;
pub use readback::Readback;
pub use timer::Timer;
pub use upload::{Staging, Uploader};

use crate::error::{Context, Error, Result, one_line};

/// Longer than any honest frame, even on a software adapter; after that the device counts as hung.
const PATIENCE: Duration = Duration::from_secs(120);

/// NVIDIA's number among PCI vendors.
pub const NVIDIA: u32 = 0x10de;

/// A handle to one open device; clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first thing that went wrong. Later errors only follow from it.
    fault: Arc<OnceLock<String>>,
    /// Textures, buffers, bind groups and pipelines made so far.
    made: Arc<AtomicU64>,
}

impl Gpu {
    pub fn open(request: Request) -> Result<Self> {
        let (instance, adapter) = request.find()?;
        let timers = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let available = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("noisedrift"),
            required_features: adapter.features() & timers,
            // The shaders stay within the lowest limits; only pictures may be as large as possible.
            required_limits: wgpu::Limits {
                max_buffer_size: available.max_buffer_size,
                max_storage_buffer_binding_size: available.max_storage_buffer_binding_size,
                ..wgpu::Limits::downlevel_defaults().using_resolution(available)
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        #[cfg(any(target_os = "linux", windows))]
        let sharing = sharing::open_device(&adapter, &descriptor);
        #[cfg(not(any(target_os = "linux", windows)))]
        let sharing = None;
        let (device, queue) = match sharing {
            Some(opened) => opened,
            None => pollster::block_on(adapter.request_device(&descriptor))
                .context(format_args!("cannot open {}", adapter.get_info().name))?,
        };

        // Without these handlers wgpu panics.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| one_line(&error.to_string()));
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| format!("it was lost ({reason:?}) {message}").trim_end().into());
        });
        Ok(Self { instance, adapter, device, queue, fault, made: Arc::default() })
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn describe(&self) -> String {
        adapter::describe(&self.adapter.get_info())
    }

    pub fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Fails from the device's first error on.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Failure(format!("the graphics device failed: {fault}"))))
    }

    /// Runs the callbacks of finished work.
    pub fn poll(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Poll)
    }

    /// Waits for one submission and those before it.
    pub fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.maintain(wgpu::PollType::Wait { submission_index: Some(submission), timeout: Some(PATIENCE) })
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) })
    }

    fn maintain(&self, how: wgpu::PollType) -> Result<()> {
        self.check()?;
        if let Err(error) = self.device.poll(how) {
            self.fault.get_or_init(|| error.to_string());
        }
        self.check()
    }

    /// The device, for making something that no steady frame should have to make.
    fn maker(&self) -> &wgpu::Device {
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
pub mod testing {
    use super::*;

    pub fn open() -> Gpu {
        Gpu::open(Request::default()).expect("this test needs a graphics adapter")
    }

    /// Parses and validates WGSL with no device.
    pub fn validate(source: &str) -> wgpu::naga::Module {
        use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
        let module = wgpu::naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
        outcome.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        assert!(!module.entry_points.is_empty());
        module
    }

    /// Holds a WGSL struct's size and offsets against its Rust twin's.
    macro_rules! assert_same_layout {
        ($module:expr, $name:literal, $rust:ty, $($field:ident),*) => {{
            let (_, found) = $module.types.iter().find(|(_, found)| found.name.as_deref() == Some($name)).unwrap();
            let wgpu::naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
            let offsets: Vec<_> = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
            assert_eq!(offsets, [$((stringify!($field), std::mem::offset_of!($rust, $field))),*]);
            assert_eq!(*span as usize, size_of::<$rust>());
        }};
    }
    pub(crate) use assert_same_layout;
}
