//! A window's raw handles, taken on the main thread for a drawing thread to use.

#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::rwh::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, WindowHandle,
};
use winit::window::Window;

use super::main_thread::MainThreadHandle;
use super::target::{MainThreadTask, Target};
use crate::error::{self, Context};

/// The object that keeps a window's raw handles valid.
pub trait Owner: Send + Sync {
    /// Asks the desktop to say when it wants the next frame, if it can. The host passes the answer
    /// to [`super::outputs::Outputs::frame_wanted`]; a hidden window gets none.
    fn ask_for_next_frame(&self) -> bool {
        false
    }

    fn flush(&self) {}

    /// See [`Target::is_in_plasma`].
    fn is_in_plasma(&self) -> bool {
        false
    }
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

    /// With `requests_redraws`, each frame on Wayland asks for the next, which is then drawn only once winit says so.
    pub fn of_winit(
        window: &Arc<Window>,
        requests_redraws: bool,
        main_thread: MainThreadHandle,
    ) -> error::Result<Self> {
        let handles = window.window_handle().and_then(|own| Ok((own.as_raw(), window.display_handle()?.as_raw())));
        let (handle, display) = handles.context("cannot open a window")?;
        let is_wayland = matches!(handle, RawWindowHandle::Wayland(_));
        let owner = WinitOwner { window: window.clone(), is_wayland, requests_redraws: is_wayland && requests_redraws };
        // SAFETY: the owner holds the window, which holds the display. Win32, Xlib as winit sets it
        // up, Wayland and AppKit's layers all allow drawing from another thread.
        Ok(unsafe { Self::new(handle, display, owner, main_thread) })
    }

    pub fn is_wayland(&self) -> bool {
        matches!(self.window, RawWindowHandle::Wayland(_))
    }
}

struct WinitOwner {
    window: Arc<Window>,
    is_wayland: bool,
    requests_redraws: bool,
}

impl Owner for WinitOwner {
    fn ask_for_next_frame(&self) -> bool {
        if self.is_wayland {
            // winit then holds back the next redraw for as long as the window is hidden.
            self.window.pre_present_notify();
        }
        if self.requests_redraws {
            self.window.request_redraw();
        }
        self.requests_redraws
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

    fn is_in_plasma(&self) -> bool {
        self.owner.is_in_plasma()
    }

    fn pass_to_main_thread(&self, task: MainThreadTask) {
        self.main_thread.ask(task);
    }
}
