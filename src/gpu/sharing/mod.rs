//! The Vulkan half of sharing a texture with CUDA: a device and memory that can be exported.
//! `backend::cuda::shared` is the other half.

#![expect(unsafe_code, reason = "wgpu reaches external memory only through raw Vulkan")]

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod timeline;

use ash::vk;
pub use platform::Handle;
pub use timeline::Timeline;
use wgpu::hal::api::Vulkan;
use wgpu::hal::vulkan::TextureMemory;

use super::{Gpu, NVIDIA};
use crate::error::{Context, Error, Result};
use crate::field::Shape;
use crate::render::{FieldTexture, Objects};

/// Opens an NVIDIA Vulkan device with the extensions that sharing needs; `None` for any other.
pub(super) fn open_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    // SAFETY: the raw adapter only opens a device, with wgpu's own extensions plus ones that it
    // supports, and that device goes back to the same adapter with the same descriptor.
    unsafe {
        let raw = adapter.as_hal::<Vulkan>()?;
        let capabilities = raw.physical_device_capabilities();
        let properties = capabilities.properties();
        // Timeline semaphores are core in 1.2, and wgpu enables them.
        let modern = properties.api_version.min(raw.shared_instance().instance_api_version()) >= vk::API_VERSION_1_2;
        if properties.vendor_id != NVIDIA
            || !modern
            || !platform::EXTENSIONS.iter().all(|name| capabilities.supports_extension(name))
        {
            return None;
        }
        let add_extensions = Box::new(|arguments: wgpu::hal::vulkan::CreateDeviceCallbackArgs| {
            arguments.extensions.retain(|name| !platform::EXTENSIONS.contains(name));
            arguments.extensions.extend(platform::EXTENSIONS);
        });
        let opened = raw.open_with_callback(
            descriptor.required_features,
            &descriptor.required_limits,
            &descriptor.memory_hints,
            Some(add_extensions),
        );
        adapter.create_device_from_hal(opened.ok()?, descriptor).ok()
    }
}

/// The raw handles of a device that can share. It keeps the device alive.
#[derive(Clone)]
pub struct Exporter {
    gpu: Gpu,
    instance: ash::Instance,
    device: ash::Device,
    physical: vk::PhysicalDevice,
    queue_family: u32,
}

impl Exporter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        // SAFETY: only handles are copied, and `gpu` is kept beside them.
        let raw = unsafe { gpu.device.as_hal::<Vulkan>() }
            .ok_or_else(|| Error::failure("the picture is not drawn with Vulkan"))?;
        if !platform::EXTENSIONS.iter().all(|name| raw.enabled_device_extensions().contains(name)) {
            return Err(Error::failure("the picture is drawn by a device that cannot share with CUDA"));
        }
        Ok(Self {
            gpu: gpu.clone(),
            instance: raw.shared_instance().raw_instance().clone(),
            device: raw.raw_device().clone(),
            physical: raw.raw_physical_device(),
            queue_family: raw.queue_family_index(),
        })
    }

    /// CUDA knows the same GPU by the same UUID.
    pub fn uuid(&self) -> [u8; 16] {
        let mut identity = vk::PhysicalDeviceIDProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
        // SAFETY: a query of a live device.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut properties) };
        identity.device_uuid
    }

    /// A field texture in a dedicated allocation, with that allocation's handle and size.
    pub fn texture(&self, shape: Shape) -> Result<(FieldTexture, Handle, u64)> {
        use vk::ImageUsageFlags as Usage;
        use wgpu::TextureUses as Uses;
        let descriptor = FieldTexture::descriptor(&self.gpu.device, shape)?;
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(platform::MEMORY);
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(vk::Format::R32_SFLOAT)
            .extent(vk::Extent3D { width: descriptor.size.width, height: descriptor.size.height, depth: 1 })
            .mip_levels(1)
            .array_layers(descriptor.size.depth_or_array_layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
            .push_next(&mut external);
        let raw_descriptor = wgpu::hal::TextureDescriptor {
            label: descriptor.label,
            size: descriptor.size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: descriptor.dimension,
            format: descriptor.format,
            usage: Uses::STORAGE_READ_WRITE | Uses::RESOURCE | Uses::COPY_SRC | Uses::COPY_DST,
            memory_flags: wgpu::hal::MemoryFlags::empty(),
            view_formats: Vec::new(),
        };
        let failed = "cannot make a texture to share with CUDA";
        // SAFETY: the three descriptors describe the same image. wgpu owns it and its memory from
        // `texture_from_raw` on, and frees both after their last use; before that, we do.
        unsafe {
            let raw_device = self.gpu.device.as_hal::<Vulkan>().ok_or_else(|| Error::failure(failed))?;
            let image = self.device.create_image(&image, None).context(failed)?;
            let (memory, size) =
                self.back_with_memory(image).inspect_err(|_| self.device.destroy_image(image, None)).context(failed)?;
            let raw = raw_device.texture_from_raw(image, &raw_descriptor, None, TextureMemory::Dedicated(memory));
            drop(raw_device);
            let texture =
                self.gpu.device.maker().create_texture_from_hal::<Vulkan>(raw, &descriptor, Uses::UNINITIALIZED);
            self.gpu.check()?;
            let handle = platform::export_memory(&self.instance, &self.device, memory).context(failed)?;
            Ok((FieldTexture::wrap(&texture, shape), handle, size))
        }
    }

    /// # Safety
    /// `image` is this device's, is exportable, and has no memory yet.
    unsafe fn back_with_memory(&self, image: vk::Image) -> ash::prelude::VkResult<(vk::DeviceMemory, u64)> {
        // SAFETY: the allocation is made to the image's own requirements.
        unsafe {
            let needs = self.device.get_image_memory_requirements(image);
            let heaps = self.instance.get_physical_device_memory_properties(self.physical);
            let suits = |(index, kind): (usize, &vk::MemoryType)| {
                needs.memory_type_bits & (1 << index) != 0
                    && kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
            };
            let kind = heaps
                .memory_types_as_slice()
                .iter()
                .enumerate()
                .position(suits)
                .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(platform::MEMORY);
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image);
            let request = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind as u32);
            let memory =
                self.device.allocate_memory(&request.push_next(&mut export).push_next(&mut dedicated), None)?;
            self.device.bind_image_memory(image, memory, 0).inspect_err(|_| self.device.free_memory(memory, None))?;
            Ok((memory, needs.size))
        }
    }
}
