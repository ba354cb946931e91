//! Exporting as file descriptors.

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
