//! A frame's corner tables, which the host writes straight into the device's memory. A copy in the
//! command buffer, with its barrier, costs 6 to 20 µs a frame on an H100.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;

use crate::backend::cuda::ptx::TABLE_BYTES;
use crate::error::{Context, Error, Result};
use crate::field::Corner;
use crate::gpu::vulkan::Handles;

/// With this many frames under way, the next waits for the device.
const MOST_BUFFERS: usize = 6;

/// wgpu's own buffers have no address.
struct Buffer {
    handles: Handles,
    raw: vk::Buffer,
    memory: vk::DeviceMemory,
    on_host: *mut u8,
    on_device: vk::DeviceAddress,
    /// Set when the last frame that read it is finished.
    is_free: Arc<AtomicBool>,
}

impl Buffer {
    fn new(handles: &Handles) -> Result<Self> {
        const FAILED: &str = "cannot make a buffer for CUDA's tables";
        let device = &handles.device;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        // SAFETY: a device that launches has buffer addresses. `drop` frees both, and takes null memory.
        unsafe {
            let raw = device
                .create_buffer(&vk::BufferCreateInfo::default().size(TABLE_BYTES as u64).usage(usage), None)
                .context(FAILED)?;
            let mut buffer = Self {
                handles: handles.clone(),
                raw,
                memory: vk::DeviceMemory::null(),
                on_host: std::ptr::null_mut(),
                on_device: 0,
                is_free: Arc::default(),
            };
            let request = vk::MemoryAllocateInfo::default().push_next(&mut addressable);
            buffer.memory =
                handles.allocate(device.get_buffer_memory_requirements(raw), visible, request).context(FAILED)?;
            device.bind_buffer_memory(raw, buffer.memory, 0).context(FAILED)?;
            buffer.on_host =
                device.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default()).context(FAILED)?.cast();
            buffer.on_device = device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            Ok(buffer)
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: its owner has called `Handles::finish`.
        unsafe {
            self.handles.device.destroy_buffer(self.raw, None);
            self.handles.device.free_memory(self.memory, None);
        }
    }
}

#[derive(Default)]
pub struct Tables {
    /// The one used last is last.
    buffers: VecDeque<Buffer>,
}

impl Tables {
    /// Finds a buffer that no frame is reading, for [`Self::write`].
    pub fn make_room(&mut self, handles: &Handles) -> Result<()> {
        if self.buffers.len() == MOST_BUFFERS && !self.is_oldest_free() {
            handles.gpu.wait()?;
        }
        if self.is_oldest_free() {
            self.buffers.rotate_left(1);
        } else {
            self.buffers.push_back(Buffer::new(handles)?);
        }
        Ok(())
    }

    fn is_oldest_free(&self) -> bool {
        self.buffers.front().is_some_and(|buffer| buffer.is_free.load(Ordering::Acquire))
    }

    /// Returns the address of `tables` on the device.
    pub fn write(&mut self, tables: &[[Corner; 256]]) -> Result<vk::DeviceAddress> {
        let bytes: &[u8] = bytemuck::cast_slice(tables);
        let buffer = self.buffers.back().filter(|_| bytes.len() <= TABLE_BYTES);
        let buffer = buffer.ok_or_else(|| Error::failure("there is no room for CUDA's tables"))?;
        buffer.is_free.store(false, Ordering::Release);
        // SAFETY: the mapping lasts as long as the buffer, and the bytes fit it.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), buffer.on_host, bytes.len()) };
        Ok(buffer.on_device)
    }

    /// The buffer last written is free once all that is recorded by now has run.
    pub fn release(&self, handles: &Handles) {
        if let Some(is_free) = self.buffers.back().map(|buffer| buffer.is_free.clone()) {
            handles
                .gpu
                .record(|encoder| encoder.on_submitted_work_done(move || is_free.store(true, Ordering::Release)));
        }
    }
}
