//! Handing a surface to a drawing thread.

#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::ptr::NonNull;

use smithay_client_toolkit::reexports::client::protocol::wl_surface::WlSurface;
use smithay_client_toolkit::reexports::client::{Connection, Proxy};
use wgpu::rwh::{WaylandDisplayHandle, WaylandWindowHandle};

use crate::error::{Error, Result};
use crate::platform::main_thread::MainThreadHandle;
use crate::platform::native::{NativeWindow, Owner};

/// The owner of a surface. It keeps the surface from being destroyed, and the connection open, for as long as it lives.
pub trait SurfaceOwner: Owner + 'static {
    fn parts(&self) -> (&WlSurface, &Connection);
}

pub fn native(owner: impl SurfaceOwner, main_thread: MainThreadHandle) -> Result<NativeWindow> {
    let (surface, connection) = owner.parts();
    let surface = NonNull::new(surface.id().as_ptr().cast());
    let display = NonNull::new(connection.backend().display_ptr().cast());
    let (surface, display) = surface.zip(display).ok_or_else(|| Error::failure("cannot open a window"))?;
    let (window, display) = (WaylandWindowHandle::new(surface), WaylandDisplayHandle::new(display));
    // SAFETY: libwayland is thread-safe, and the owner holds both the surface and the connection.
    Ok(unsafe { NativeWindow::new(window.into(), display.into(), owner, main_thread) })
}
