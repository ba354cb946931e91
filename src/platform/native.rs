//! A window's raw handles, taken on the main thread for a drawing thread to use.

#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::rwh::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, WindowHandle,
};

use super::main_thread::MainThreadHandle;
use super::target::{MainThreadTask, Target};

/// What keeps the handles valid.
pub trait Owner: Send + Sync {
    /// Asks the desktop to say when it wants the next frame, if it can. The host passes the answer
    /// to [`super::outputs::Outputs::frame_wanted`]; a hidden window gets none.
    fn ask_for_next_frame(&self) -> bool {
        false
    }

    fn flush(&self) {}
}

pub struct NativeWindow {
    window: RawWindowHandle,
    display: RawDisplayHandle,
    owner: Box<dyn Owner>,
    main_thread: MainThreadHandle,
    pub awaits_desktop: AtomicBool,
}

impl NativeWindow {
    /// # Safety
    /// The handles must be usable from any thread for as long as `owner` lives.
    pub unsafe fn new(
        window: RawWindowHandle,
        display: RawDisplayHandle,
        owner: impl Owner + 'static,
        main_thread: MainThreadHandle,
    ) -> Self {
        Self { window, display, owner: Box::new(owner), main_thread, awaits_desktop: false.into() }
    }
}

// SAFETY: promised to `new`.
unsafe impl Send for NativeWindow {}
// SAFETY: the handles are only copied.
unsafe impl Sync for NativeWindow {}

impl std::fmt::Debug for NativeWindow {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.window.fmt(out)
    }
}

impl HasWindowHandle for NativeWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the borrow keeps the owner alive.
        Ok(unsafe { WindowHandle::borrow_raw(self.window) })
    }
}

impl HasDisplayHandle for NativeWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the borrow keeps the owner alive.
        Ok(unsafe { DisplayHandle::borrow_raw(self.display) })
    }
}

impl Target for NativeWindow {
    fn before_present(&self) {
        // The flag is set first, because the desktop's answer may arrive before the request returns.
        self.awaits_desktop.store(true, Ordering::SeqCst);
        if !self.owner.ask_for_next_frame() {
            self.awaits_desktop.store(false, Ordering::SeqCst);
        }
    }

    fn flush(&self) {
        self.owner.flush();
    }

    fn pass_to_main_thread(&self, task: MainThreadTask) {
        self.main_thread.ask(task);
    }
}
