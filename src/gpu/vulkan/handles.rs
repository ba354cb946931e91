//! A device's raw handles, and what both CUDA routes do with them.

use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::vk;
use wgpu::TextureUses;
use wgpu::hal::api::Vulkan;

use crate::error::{Error, Result};
use crate::field::Shape;
use crate::gpu::Gpu;
use crate::render::{FieldTexture, Objects};
use crate::system::guard;

/// It keeps the device alive.
#[derive(Clone)]
pub struct Handles {
    pub gpu: Gpu,
    pub instance: ash::Instance,
    pub device: ash::Device,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) queue_family: u32,
}

impl Handles {
    /// Of a device that has these `extensions`, without which it cannot do `what`.
    pub fn new(gpu: &Gpu, extensions: &[&CStr], what: &str) -> Result<Self> {
        // SAFETY: only handles are copied, and `gpu` is kept beside them.
        let raw = unsafe { gpu.device.as_hal::<Vulkan>() }
            .ok_or_else(|| Error::failure("the picture is not drawn with Vulkan"))?;
        if !extensions.iter().all(|name| raw.enabled_device_extensions().contains(name)) {
            return Err(Error::Failure(format!("the picture is drawn by a device that cannot {what}")));
        }
        Ok(Self {
            gpu: gpu.clone(),
            instance: raw.shared_instance().raw_instance().clone(),
            device: raw.raw_device().clone(),
            physical: raw.raw_physical_device(),
            queue_family: raw.queue_family_index(),
        })
    }

    /// Memory on the device that meets `needs` and has these `properties` too. `request` says anything else about it.
    ///
    /// # Safety
    /// The device must have been opened for whatever is chained to `request`.
    pub unsafe fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
        request: vk::MemoryAllocateInfo,
    ) -> VkResult<vk::DeviceMemory> {
        let suits = |(index, kind): (usize, &vk::MemoryType)| {
            needs.memory_type_bits & (1 << index) != 0
                && kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL | properties)
        };
        // SAFETY: the device is alive, and the type is one of its own.
        unsafe {
            let heaps = self.instance.get_physical_device_memory_properties(self.physical);
            let kind = heaps.memory_types_as_slice().iter().enumerate().position(suits);
            let kind = kind.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            self.device.allocate_memory(&request.allocation_size(needs.size).memory_type_index(kind as u32), None)
        }
    }

    /// A field texture from the raw one that `make` makes. wgpu takes it to be written already: one
    /// of its own it would clear, after our first frame, for it does not see raw writes.
    ///
    /// # Safety
    /// `make` must make a texture of this device, as its descriptor describes it.
    pub unsafe fn field_texture(
        &self,
        shape: Shape,
        make: impl FnOnce(&wgpu::hal::vulkan::Device, &wgpu::hal::TextureDescriptor) -> Result<wgpu::hal::vulkan::Texture>,
    ) -> Result<FieldTexture> {
        let descriptor = FieldTexture::descriptor(&self.gpu.device, shape)?;
        let raw_descriptor = wgpu::hal::TextureDescriptor {
            label: descriptor.label,
            size: descriptor.size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: descriptor.dimension,
            format: descriptor.format,
            usage: TextureUses::STORAGE_READ_WRITE
                | TextureUses::RESOURCE
                | TextureUses::COPY_SRC
                | TextureUses::COPY_DST,
            memory_flags: wgpu::hal::MemoryFlags::empty(),
            view_formats: Vec::new(),
        };
        // SAFETY: the two descriptors describe the same image. wgpu owns it from here on, and
        // frees it after its last use.
        let texture = unsafe {
            let device =
                self.gpu.device.as_hal::<Vulkan>().ok_or_else(|| Error::failure("the graphics device is gone"))?;
            let raw = make(&device, &raw_descriptor)?;
            drop(device);
            self.gpu.device.maker().create_texture_from_hal::<Vulkan>(raw, &descriptor, TextureUses::UNINITIALIZED)
        };
        let texture = FieldTexture::wrap(&texture, shape);
        self.gpu.check().map(|()| texture)
    }

    /// Records the change to Vulkan's general layout, the one in which CUDA's kernels may write.
    pub fn make_writable(&self, texture: &FieldTexture) {
        let general = wgpu::TextureTransition {
            texture: texture.view.texture(),
            selector: None,
            state: TextureUses::STORAGE_READ_WRITE,
        };
        self.gpu.record(|encoder| encoder.transition_resources(std::iter::empty(), std::iter::once(general)));
    }

    /// Adds raw commands to what is recorded.
    ///
    /// # Safety
    /// They must leave each image in the layout that wgpu believes it to be in, and all that they
    /// name must live until [`Self::finish`].
    pub unsafe fn record(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let mut encoder = self.gpu.encoder("raw commands");
        self.gpu.check()?;
        // SAFETY: the encoder is open, and has nothing of wgpu's in it.
        unsafe { encoder.as_hal_mut::<Vulkan, _, _>(|raw| raw.map(|raw| record(raw.raw_handle()))) }
            .ok_or_else(|| Error::failure("the graphics device takes no more commands"))?;
        self.gpu.append(encoder.finish());
        Ok(())
    }

    /// Afterwards no command, recorded or submitted, uses anything: also on a device that has failed.
    /// For the one thread that submits.
    pub fn finish(&self) {
        // While unwinding, wgpu could panic again, which would end the process.
        let _ = guard(|| Ok(self.gpu.submit()));
        // SAFETY: nothing else is using the queue. A lost device has stopped.
        let _ = unsafe { self.device.device_wait_idle() };
    }
}
