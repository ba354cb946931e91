//! Choosing a graphics adapter.

use std::sync::Arc;

use wgpu::rwh::{DisplayHandle, HandleError, HasDisplayHandle};
use wgpu::{Backends, DeviceType};

use crate::error::{Error, Result, one_line};

pub trait Display: HasDisplayHandle + std::fmt::Debug + Send + Sync {}
impl<T: HasDisplayHandle + std::fmt::Debug + Send + Sync> Display for T {}

#[derive(Clone, Default)]
pub struct Request {
    /// OpenGL can present only on the display that it was opened with.
    pub display: Option<Arc<dyn Display>>,
    /// Prefer an integrated GPU to a discrete one.
    pub low_power: bool,
    /// Let the device launch CUDA's kernels, if it can. NVIDIA's driver then loads CUDA as the device opens.
    pub launches_cuda: bool,
}

#[derive(Debug)]
struct SharedDisplay(Arc<dyn Display>);

impl HasDisplayHandle for SharedDisplay {
    fn display_handle(&self) -> std::result::Result<DisplayHandle<'_>, HandleError> {
        self.0.display_handle()
    }
}

impl Request {
    /// Honours `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
    pub(super) fn find(&self) -> Result<(wgpu::Instance, wgpu::Adapter)> {
        let allowed = Backends::from_env().unwrap_or(Backends::all());
        let mut software = None;
        // OpenGL is slow to start and large, so it is tried only when nothing else has hardware.
        for backends in [allowed & Backends::PRIMARY, allowed & Backends::GL] {
            match self.best_of(backends) {
                Some(found) if found.1.get_info().device_type != DeviceType::Cpu => return Ok(found),
                found => software = software.or(found),
            }
        }
        software.ok_or_else(|| Error::failure("no graphics adapter was found; install a Vulkan or OpenGL driver"))
    }

    fn best_of(&self, backends: Backends) -> Option<(wgpu::Instance, wgpu::Adapter)> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends = backends;
        if let Some(display) = &self.display {
            descriptor.display = Some(Box::new(SharedDisplay(display.clone())));
        }
        let instance = wgpu::Instance::new(descriptor);
        let name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let usable = |adapter: &wgpu::Adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
                && adapter.get_info().name.to_lowercase().contains(&name)
        };
        let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => u8::from(self.low_power),
            DeviceType::IntegratedGpu => u8::from(!self.low_power),
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        let adapter =
            pollster::block_on(instance.enumerate_adapters(backends)).into_iter().filter(usable).min_by_key(rank)?;
        Some((instance, adapter))
    }
}

/// A software adapter says so first, where no shortening can lose it.
pub(super) fn describe(info: &wgpu::AdapterInfo) -> String {
    let kind = if info.device_type == DeviceType::Cpu { "software, not a GPU: " } else { "" };
    format!("{kind}{}, {:?}", info.name, info.backend)
}

/// Every adapter, with its driver.
pub fn describe_adapters() -> Vec<String> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let backends = descriptor.backends;
    let adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    let line = |info: wgpu::AdapterInfo| {
        one_line(&format!("{}; driver {} {}", describe(&info), info.driver, info.driver_info))
    };
    adapters.iter().map(wgpu::Adapter::get_info).map(line).collect()
}
