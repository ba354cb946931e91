//! The Vulkan half of sharing a texture with CUDA: exportable memory, a timeline semaphore, and
//! the barriers that pass the image to and fro. `backend::cuda::shared` is the other half.

#![expect(unsafe_code, reason = "wgpu reaches external memory only through raw Vulkan")]

use ash::vk;
use wgpu::hal::api::Vulkan;
use wgpu::hal::vulkan::TextureMemory;

use super::{FieldTexture, Gpu, NVIDIA};
use crate::error::{Context, Error, Result};
use crate::perlin::Shape;

pub use platform::Handle;

#[cfg(target_os = "linux")]
mod platform {
    use std::os::fd::{FromRawFd, OwnedFd};

    use ash::khr::{external_memory_fd, external_semaphore_fd};
    use ash::{Device, Instance, prelude::VkResult, vk};

    pub type Handle = OwnedFd;
    pub const EXTENSIONS: [&std::ffi::CStr; 2] = [external_memory_fd::NAME, external_semaphore_fd::NAME];
    pub const MEMORY: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
    pub const SEMAPHORE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

    pub unsafe fn export_memory(instance: &Instance, device: &Device, memory: vk::DeviceMemory) -> VkResult<Handle> {
        let request = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(MEMORY);
        // SAFETY: the caller made `memory` exportable; each call returns a new descriptor.
        unsafe { Ok(OwnedFd::from_raw_fd(external_memory_fd::Device::new(instance, device).get_memory_fd(&request)?)) }
    }

    pub unsafe fn export_semaphore(instance: &Instance, device: &Device, semaphore: vk::Semaphore) -> VkResult<Handle> {
        let request = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(SEMAPHORE);
        // SAFETY: as for memory.
        unsafe {
            Ok(OwnedFd::from_raw_fd(external_semaphore_fd::Device::new(instance, device).get_semaphore_fd(&request)?))
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::io::{FromRawHandle, OwnedHandle};

    use ash::khr::{external_memory_win32, external_semaphore_win32};
    use ash::{Device, Instance, prelude::VkResult, vk};

    pub type Handle = OwnedHandle;
    pub const EXTENSIONS: [&std::ffi::CStr; 2] = [external_memory_win32::NAME, external_semaphore_win32::NAME];
    pub const MEMORY: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_WIN32;
    pub const SEMAPHORE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_WIN32;

    pub unsafe fn export_memory(instance: &Instance, device: &Device, memory: vk::DeviceMemory) -> VkResult<Handle> {
        let request = vk::MemoryGetWin32HandleInfoKHR::default().memory(memory).handle_type(MEMORY);
        let extension = external_memory_win32::Device::new(instance, device);
        // SAFETY: the caller made `memory` exportable; the handle is ours to close.
        unsafe { Ok(OwnedHandle::from_raw_handle(extension.get_memory_win32_handle(&request)? as _)) }
    }

    pub unsafe fn export_semaphore(instance: &Instance, device: &Device, semaphore: vk::Semaphore) -> VkResult<Handle> {
        let request = vk::SemaphoreGetWin32HandleInfoKHR::default().semaphore(semaphore).handle_type(SEMAPHORE);
        let extension = external_semaphore_win32::Device::new(instance, device);
        // SAFETY: as for memory.
        unsafe { Ok(OwnedHandle::from_raw_handle(extension.get_semaphore_win32_handle(&request)? as _)) }
    }
}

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
        let descriptor = FieldTexture::descriptor(&self.gpu, shape)?;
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
            let texture = self.gpu.maker().create_texture_from_hal::<Vulkan>(raw, &descriptor, Uses::UNINITIALIZED);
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

    /// A timeline semaphore at zero, and its handle.
    pub fn timeline(&self) -> Result<(Timeline, Handle)> {
        let failed = "cannot make a semaphore to share with CUDA";
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(platform::SEMAPHORE);
        let request = vk::SemaphoreCreateInfo::default().push_next(&mut kind).push_next(&mut export);
        // SAFETY: the semaphore is made exportable, and `Timeline` destroys it.
        unsafe {
            let timeline = Timeline {
                exporter: self.clone(),
                semaphore: self.device.create_semaphore(&request, None).context(failed)?,
            };
            let handle =
                platform::export_semaphore(&self.instance, &self.device, timeline.semaphore).context(failed)?;
            Ok((timeline, handle))
        }
    }
}

/// Says whose turn it is with a shared texture.
pub struct Timeline {
    exporter: Exporter,
    semaphore: vk::Semaphore,
}

impl Timeline {
    /// Submits `encoder`, then gives the texture away and signals `value`.
    pub fn release(&self, mut encoder: wgpu::CommandEncoder, texture: &FieldTexture, value: u64) -> Result<()> {
        let gpu = &self.exporter.gpu;
        // This state is Vulkan's general layout, the one in which other APIs may write.
        let general = wgpu::TextureTransition {
            texture: texture.view.texture(),
            selector: None,
            state: wgpu::TextureUses::STORAGE_READ_WRITE,
        };
        encoder.transition_resources(std::iter::empty(), std::iter::once(general));
        let commands =
            [encoder.finish(), self.pass_ownership(texture, self.exporter.queue_family, vk::QUEUE_FAMILY_EXTERNAL)?];
        let queue = self.raw_queue()?;
        queue.add_signal_semaphore(self.semaphore, Some(value));
        gpu.queue.submit(commands);
        if queue.remove_signal_semaphore(self.semaphore) {
            return Err(Error::failure("the graphics device refused to hand the texture to CUDA"));
        }
        Ok(())
    }

    /// Has `submit` send the commands that wait for `value` and take the texture back.
    pub fn acquire(&self, texture: &FieldTexture, value: u64, submit: impl FnOnce(wgpu::CommandBuffer)) -> Result<()> {
        let commands = self.pass_ownership(texture, vk::QUEUE_FAMILY_EXTERNAL, self.exporter.queue_family)?;
        let queue = self.raw_queue()?;
        queue.add_wait_semaphore(self.semaphore, Some(value), vk::PipelineStageFlags::ALL_COMMANDS);
        submit(commands);
        // A refused submission would leave the wait to some later one.
        queue.remove_wait_semaphore(self.semaphore);
        Ok(())
    }

    /// Signals `value` in place of a CUDA that has failed, so that nothing waits for ever.
    pub fn force(&self, value: u64) {
        let device = &self.exporter.device;
        let wait_for = [value - 1];
        let released =
            vk::SemaphoreWaitInfo::default().semaphores(std::slice::from_ref(&self.semaphore)).values(&wait_for);
        // SAFETY: a host signal must exceed the current value and not overtake a pending one;
        // hence the wait for the release, and the comparison.
        unsafe {
            let _ = device.wait_semaphores(&released, 1_000_000_000);
            if device.get_semaphore_counter_value(self.semaphore).is_ok_and(|now| now < value) {
                let _ =
                    device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(self.semaphore).value(value));
            }
        }
    }

    fn raw_queue(&self) -> Result<impl std::ops::Deref<Target = wgpu::hal::vulkan::Queue>> {
        // SAFETY: it is used only to attach our semaphore to wgpu's next submission.
        unsafe { self.exporter.gpu.queue.as_hal::<Vulkan>() }
            .ok_or_else(|| Error::failure("the graphics queue is gone"))
    }

    /// wgpu allows no raw command in an encoder that it also records into, so this has its own.
    fn pass_ownership(&self, texture: &FieldTexture, from: u32, to: u32) -> Result<wgpu::CommandBuffer> {
        let mut encoder = self.exporter.gpu.encoder("ownership");
        self.exporter.gpu.check()?;
        let everything = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(vk::REMAINING_ARRAY_LAYERS);
        // SAFETY: the barrier leaves the layout as wgpu believes it to be. The texture's owner
        // waits for the device before dropping it.
        unsafe {
            let image = texture.view.texture().as_hal::<Vulkan>().map(|raw| raw.raw_handle());
            let barrier = vk::ImageMemoryBarrier::default()
                .image(image.ok_or_else(|| Error::failure("the shared texture is gone"))?)
                .subresource_range(range)
                .old_layout(vk::ImageLayout::GENERAL)
                .new_layout(vk::ImageLayout::GENERAL)
                .src_access_mask(everything)
                .dst_access_mask(everything)
                .src_queue_family_index(from)
                .dst_queue_family_index(to);
            let stages = vk::PipelineStageFlags::ALL_COMMANDS;
            encoder.as_hal_mut::<Vulkan, _, _>(|raw| {
                if let Some(raw) = raw {
                    self.exporter.device.cmd_pipeline_barrier(
                        raw.raw_handle(),
                        stages,
                        stages,
                        vk::DependencyFlags::empty(),
                        &[],
                        &[],
                        &[barrier],
                    );
                }
            });
        }
        Ok(encoder.finish())
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // SAFETY: once the device is idle or lost, no submission uses the semaphore. The timeline
        // is dropped on the one thread that submits, so nothing else is using the queue.
        unsafe {
            let _ = self.exporter.device.device_wait_idle();
            self.exporter.device.destroy_semaphore(self.semaphore, None);
        }
    }
}
