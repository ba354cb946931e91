//! The Vulkan half of sharing a texture with a CUDA context: memory that can be exported.
//! `backend::cuda::shared` is the other half.

use ash::vk;
use wgpu::hal::vulkan::TextureMemory;

use super::{Handle, Handles, platform};
use crate::error::{Context, Result};
use crate::field::Shape;
use crate::gpu::Gpu;
use crate::render::FieldTexture;

const FAILED: &str = "cannot make a texture to share with CUDA";

pub struct Exporter(pub(super) Handles);

impl Exporter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Handles::new(gpu, &platform::EXTENSIONS, "share with CUDA").map(Self)
    }

    /// CUDA knows the same GPU by the same UUID.
    pub fn uuid(&self) -> [u8; 16] {
        let mut identity = vk::PhysicalDeviceIDProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
        // SAFETY: a query of a live device.
        unsafe { self.0.instance.get_physical_device_properties2(self.0.physical, &mut properties) };
        identity.device_uuid
    }

    /// A field texture in a dedicated allocation, with that allocation's handle and size.
    pub fn texture(&self, shape: Shape) -> Result<(FieldTexture, Handle, u64)> {
        use vk::ImageUsageFlags as Usage;
        let Handles { instance, device, .. } = &self.0;
        let (mut memory, mut size) = (vk::DeviceMemory::null(), 0);
        // SAFETY: the image is as the descriptor says. wgpu owns it and its memory from
        // `texture_from_raw` on; before that, we do.
        unsafe {
            let texture = self.0.field_texture(shape, |raw_device, descriptor| {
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
                let image = device.create_image(&image, None).context(FAILED)?;
                (memory, size) =
                    self.back_with_memory(image).inspect_err(|_| device.destroy_image(image, None)).context(FAILED)?;
                Ok(raw_device.texture_from_raw(image, descriptor, None, TextureMemory::Dedicated(memory)))
            })?;
            Ok((texture, platform::export_memory(instance, device, memory).context(FAILED)?, size))
        }
    }

    /// # Safety
    /// `image` is this device's, is exportable, and has no memory yet.
    unsafe fn back_with_memory(&self, image: vk::Image) -> ash::prelude::VkResult<(vk::DeviceMemory, u64)> {
        let device = &self.0.device;
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(platform::MEMORY);
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image);
        // SAFETY: the allocation is made to the image's own requirements.
        unsafe {
            let needs = device.get_image_memory_requirements(image);
            let memory = self.0.allocate(
                needs,
                vk::MemoryPropertyFlags::empty(),
                vk::MemoryAllocateInfo::default().push_next(&mut export).push_next(&mut dedicated),
            )?;
            device.bind_image_memory(image, memory, 0).inspect_err(|_| device.free_memory(memory, None))?;
            Ok((memory, needs.size))
        }
    }
}
