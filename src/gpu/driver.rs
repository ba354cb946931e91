//! Keeping the graphics driver from hanging or crashing when several threads have devices of their own.

use std::sync::{Mutex, OnceLock};

use crate::sync::lock;

/// For opening or closing a device, and for any call of `VK_NVX_binary_import`. NVIDIA's driver takes
/// its own lock and CUDA's in one order for the first two, and in the other order to compile a kernel.
///
/// `work` must not call this again, and so must drop no [`super::Gpu`].
pub fn with_lock<T>(work: impl FnOnce() -> T) -> T {
    static DRIVER: Mutex<()> = Mutex::new(());
    let _guard = lock(&DRIVER);
    work()
}

/// A driver is unloaded with its last instance. NVIDIA's still has code to run as each thread that used it ends.
pub fn keep_loaded(instance: &wgpu::Instance) {
    static KEPT: OnceLock<wgpu::Instance> = OnceLock::new();
    KEPT.get_or_init(|| instance.clone());
}

/// Closes a device inside [`with_lock`], provided that everything made on it has been dropped first.
pub struct Closer(pub Option<(wgpu::Queue, wgpu::Device, wgpu::Adapter, wgpu::Instance)>);

impl Drop for Closer {
    fn drop(&mut self) {
        with_lock(|| self.0 = None);
    }
}
