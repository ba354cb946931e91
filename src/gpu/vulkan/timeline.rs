//! The timeline semaphore, and the barriers that pass a shared texture to CUDA and back.

use ash::vk;
use wgpu::hal::api::Vulkan;

use super::{Exporter, Handle, Handles, platform};
use crate::error::{Context, Error, Result};
use crate::render::FieldTexture;

/// Says whose turn it is with a shared texture.
pub struct Timeline {
    handles: Handles,
    semaphore: vk::Semaphore,
}

impl Timeline {
    /// A timeline semaphore at zero, and its handle.
    pub fn new(Exporter(handles): &Exporter) -> Result<(Self, Handle)> {
        let failed = "cannot make a semaphore to share with CUDA";
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(platform::SEMAPHORE);
        let request = vk::SemaphoreCreateInfo::default().push_next(&mut kind).push_next(&mut export);
        // SAFETY: the semaphore is made exportable, and `drop` destroys it.
        unsafe {
            let timeline = Self {
                handles: handles.clone(),
                semaphore: handles.device.create_semaphore(&request, None).context(failed)?,
            };
            let handle =
                platform::export_semaphore(&handles.instance, &handles.device, timeline.semaphore).context(failed)?;
            Ok((timeline, handle))
        }
    }

    /// Submits what is recorded, then gives the texture away and signals `value`.
    pub fn release(&self, texture: &FieldTexture, value: u64) -> Result<()> {
        let gpu = &self.handles.gpu;
        self.handles.make_writable(texture);
        self.pass_ownership(texture, self.handles.queue_family, vk::QUEUE_FAMILY_EXTERNAL)?;
        let queue = self.raw_queue()?;
        queue.add_signal_semaphore(self.semaphore, Some(value));
        gpu.submit();
        if queue.remove_signal_semaphore(self.semaphore) {
            return Err(Error::failure("the graphics device refused to hand the texture to CUDA"));
        }
        Ok(())
    }

    /// Submits commands that wait for `value` and take the texture back, with what `record` adds.
    pub fn acquire(&self, texture: &FieldTexture, value: u64, record: impl FnOnce()) -> Result<()> {
        self.pass_ownership(texture, vk::QUEUE_FAMILY_EXTERNAL, self.handles.queue_family)?;
        let queue = self.raw_queue()?;
        queue.add_wait_semaphore(self.semaphore, Some(value), vk::PipelineStageFlags::ALL_COMMANDS);
        record();
        self.handles.gpu.submit();
        // A refused submission would leave the wait to some later one.
        queue.remove_wait_semaphore(self.semaphore);
        Ok(())
    }

    /// Signals `value` in place of a CUDA that has failed, so that nothing waits for ever.
    pub fn force(&self, value: u64) {
        let device = &self.handles.device;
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
        unsafe { self.handles.gpu.queue.as_hal::<Vulkan>() }.ok_or_else(|| Error::failure("the graphics queue is gone"))
    }

    fn pass_ownership(&self, texture: &FieldTexture, from: u32, to: u32) -> Result<()> {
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
            self.handles.record(|commands| {
                self.handles.device.cmd_pipeline_barrier(
                    commands,
                    stages,
                    stages,
                    vk::DependencyFlags::empty(),
                    &[],
                    &[],
                    &[barrier],
                );
            })
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        self.handles.finish();
        // SAFETY: no submission uses the semaphore any more.
        unsafe { self.handles.device.destroy_semaphore(self.semaphore, None) };
    }
}
