//! The graphics device, and moving data to and from it. Knows nothing of windows.

mod adapter;
mod commands;
mod compiler;
pub mod driver;
mod host_timer;
mod outputs;
mod readback;
mod timer;
mod upload;
#[cfg(any(target_os = "linux", windows))]
pub mod vulkan;
mod waiting;
mod warm_up;

use std::sync::{Arc, Mutex, OnceLock};

pub use adapter::{Request, check_adapter, describe_adapters};
pub use compiler::Compiler;
pub use readback::Readback;
pub use timer::{OCCASIONALLY, Stamping, Timer};
pub use upload::{Staging, Uploader};
pub use warm_up::WarmUpLoad;

use crate::error::{Context, Error, Result, one_line};
use crate::frame::Frame;
use crate::render::{self, Pipelines};

/// NVIDIA's number among PCI vendors.
pub const NVIDIA: u32 = 0x10de;

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("it did not finish a frame in {0} s")]
    Hung(u64),
    /// By the driver's doing, as after a reset.
    #[error("{0}")]
    Lost(String),
    #[error("{0}")]
    Other(String),
}

/// A handle to one open device; clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    is_software: bool,
    /// `None` if [`Timer`] cannot use the device's own clock.
    pub stamping: Option<Stamping>,
    /// Whether it may then wait. A window's events must not, unless the device is the CPU anyway.
    may_be_awaited: bool,
    /// The first thing that went wrong. Later errors only follow from it.
    fault: Arc<OnceLock<Fault>>,
    /// The source of the user's look that is on screen.
    suspect: Arc<Mutex<Option<Arc<str>>>>,
    commands: Arc<Mutex<commands::Commands>>,
    // Declared last, so that it outlasts the other handles.
    _closer: Arc<driver::Closer>,
}

impl Gpu {
    /// The best adapter that opens.
    pub fn open(request: Request) -> Result<Self> {
        let gpu = driver::with_lock(|| {
            request.first_that_opens(|instance, adapter| Self::open_on(instance, adapter, &request))
        })?;
        if !gpu.is_tied_to_a_display() {
            driver::keep_loaded(&gpu.instance);
        }
        Ok(gpu)
    }

    fn open_on(instance: wgpu::Instance, adapter: wgpu::Adapter, request: &Request) -> Result<Self> {
        let timers = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let available = adapter.limits();
        // OpenGL only emulates immediate data, and we have not tried it on the others.
        let has_immediates = adapter.get_info().backend == wgpu::Backend::Vulkan;
        let wanted = if has_immediates { timers | wgpu::Features::IMMEDIATES } else { timers };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("noisedrift"),
            required_features: adapter.features() & wanted,
            // The shaders stay within the lowest limits; only pictures may be as large as possible.
            required_limits: wgpu::Limits {
                max_immediate_size: available.max_immediate_size.min(render::IMMEDIATE_BYTES),
                max_buffer_size: available.max_buffer_size,
                max_storage_buffer_binding_size: available.max_storage_buffer_binding_size,
                ..wgpu::Limits::downlevel_defaults().using_resolution(available)
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        #[cfg(any(target_os = "linux", windows))]
        let open = |launches| vulkan::open_device(&adapter, &descriptor, launches);
        #[cfg(not(any(target_os = "linux", windows)))]
        let open = |_launches: bool| None;
        // NVIDIA's driver lists the launching extensions even where it cannot start them, as without its nvidia-uvm
        // module, and then refuses the device.
        let for_cuda = request.launches_cuda.then(|| open(true)).flatten().or_else(|| open(false));
        let (device, queue) = match for_cuda {
            Some(opened) => opened,
            None => pollster::block_on(adapter.request_device(&descriptor))
                .context(format_args!("cannot open {}", adapter.get_info().name))?,
        };

        // Without these handlers wgpu panics.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| Fault::Other(one_line(&error.to_string())));
        }));
        device.set_device_lost_callback(move |reason, message| {
            let fault = if reason == wgpu::DeviceLostReason::Unknown { Fault::Lost } else { Fault::Other };
            on_loss.get_or_init(|| fault(format!("it was lost ({reason:?}) {message}").trim_end().into()));
        });
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok(Self {
            pipelines: Pipelines::new(&device),
            stamping: Stamping::of(device.features(), adapter.get_info().device_type),
            may_be_awaited: is_software || request.display.is_none(),
            _closer: Arc::new(driver::Closer(Some((queue.clone(), device.clone(), adapter.clone(), instance.clone())))),
            instance,
            adapter,
            device,
            queue,
            is_software,
            fault,
            suspect: Arc::default(),
            commands: Arc::default(),
        })
    }

    #[cfg(test)]
    pub fn for_tests() -> Self {
        Self::open(Request { launches_cuda: true, ..Request::default() }).expect("this test needs a graphics adapter")
    }

    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// See [`Request::display`].
    pub fn is_tied_to_a_display(&self) -> bool {
        self.adapter.get_info().backend == wgpu::Backend::Gl
    }

    pub fn describe(&self) -> String {
        adapter::describe(&self.adapter.get_info())
    }

    pub fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Whether any back end can draw the frame in one piece: the CPU's need a buffer for its fields.
    pub fn fits(&self, frame: &Frame) -> bool {
        render::fits(frame, &self.device)
            && 4 * frame.job.shape().values() as u64 <= self.device.limits().max_buffer_size
    }

    /// Fails from the device's first error on.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Failure(format!("the graphics device failed: {fault}"))))
    }

    pub fn has_hung(&self) -> bool {
        matches!(self.fault.get(), Some(Fault::Hung(_)))
    }

    /// The two things that a look can do to a device.
    pub fn has_hung_or_been_lost(&self) -> bool {
        matches!(self.fault.get(), Some(Fault::Hung(_) | Fault::Lost(_)))
    }
}
