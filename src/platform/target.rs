//! Something to present in: one of winit's windows, or one that a screensaver host made.

use std::fmt::Debug;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::mpsc::channel;

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use crate::error::{Context, Result};
use crate::system::guard;

pub type MainThreadTask = Box<dyn FnOnce() + Send>;

pub trait Target: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync {
    /// Called just before each frame is handed over.
    fn before_present(&self);

    /// Called after the CPU has handed one over. softbuffer leaves its requests in XCB's queue.
    fn flush(&self) {}

    /// Whether our plugin for Plasma shows it. Qt reads a pixel's unused byte as its opacity. And the plugin is given no
    /// swapchain, so that the lock screen never imports or waits for a buffer of our graphics device.
    fn is_in_plasma(&self) -> bool {
        false
    }

    /// For one that is drawn in from another thread.
    fn pass_to_main_thread(&self, task: MainThreadTask) {
        task();
    }
}

/// Shows pixels from main memory in a window.
pub trait PixelSink {
    /// `fill` writes every pixel, as 0x00RRGGBB.
    fn show(&mut self, size: [NonZeroU32; 2], fill: &mut dyn FnMut(&mut [u32]) -> Result<()>) -> Result<()>;
}

/// Has the main thread `make` a surface for `window`, and waits for it.
pub fn on_main_thread<T: Send + 'static>(
    window: &Arc<dyn Target>,
    make: impl FnOnce(Arc<dyn Target>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let ((answer, made), target) = (channel(), window.clone());
    window.pass_to_main_thread(Box::new(move || drop(answer.send(guard(|| make(target))))));
    made.recv().context("the window has closed")?
}
