//! Exporting as Win32 handles.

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
