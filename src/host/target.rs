//! Something to present in: one of winit's windows, or one that a screensaver host made.

use std::fmt::Debug;

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

pub trait Target: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync {
    /// Called just before each frame is handed over.
    fn before_present(&self);

    /// Called after the CPU has handed one over. softbuffer leaves its requests in XCB's queue.
    fn flush(&self) {}
}

impl Target for winit::window::Window {
    fn before_present(&self) {
        // Without this, a hidden window on Wayland stalls the event loop.
        self.pre_present_notify();
    }
}
