//! Checks on the desktop that keep libraries and drivers from crashing on it.

use winit::event_loop::EventLoop;
use winit::window::{Window, WindowAttributes};

use super::target::Target;
#[cfg(target_os = "linux")]
use super::x11::server;
#[cfg(target_os = "linux")]
use crate::error::Error;
use crate::error::{Context, Result};
use crate::gpu::Gpu;
#[cfg(target_os = "linux")]
use crate::system::display::is_wayland;
use crate::system::guard;

/// Fails where there is no display.
pub fn connect<Message>() -> Result<EventLoop<Message>> {
    let mut builder = EventLoop::with_user_event();
    #[cfg(target_os = "linux")]
    {
        let wayland = is_wayland()?;
        // winit loads these at run time, and panics if they are missing.
        if xkbcommon_dl::xkbcommon_option().is_none()
            || (!wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none())
        {
            return Err(Error::failure("the display needs libxkbcommon-x11 (Debian: libxkbcommon-x11-0)"));
        }
        if !wayland {
            server::report_xlib_failures();
            winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
        }
    }
    // winit's message begins with a path in its own source.
    builder
        .build()
        .map_err(|error| error.to_string().rsplit(": ").next().unwrap_or_default().to_owned())
        .context("there is no display")
}

/// Runs an event loop. When the X server goes, winit may panic and drivers fail with messages that do not name the
/// cause, so this replaces their error.
pub fn naming_a_lost_display(run: impl FnOnce() -> Result<()>) -> Result<()> {
    guard(run).map_err(|error| check().err().unwrap_or(error))
}

/// Fails if the X server has gone.
pub fn check() -> Result<()> {
    #[cfg(target_os = "linux")]
    if server::is_lost() {
        return Err(Error::failure(super::ENDED));
    }
    Ok(())
}

/// The attributes include the application id, by which a desktop finds our icon.
pub fn window_attributes() -> WindowAttributes {
    let attributes = Window::default_attributes().with_title("noisedrift");
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "noisedrift", "noisedrift");
    attributes
}

/// Always false on Wayland, which stops asking for frames instead.
pub fn is_minimised(window: &Window) -> bool {
    #[cfg(target_os = "linux")]
    if let Some((server, id)) = server::of(window) {
        return server::is_unmapped(server, id) || window.is_minimized() == Some(true);
    }
    window.is_minimized() == Some(true)
}

/// NVIDIA's driver segfaults when asked about a surface on an X server without GLX.
#[cfg(target_os = "linux")]
pub fn may_ask_for_surface(gpu: &Gpu, window: &dyn Target) -> bool {
    gpu.adapter.get_info().vendor != crate::gpu::NVIDIA
        || server::of(window).is_none_or(|(server, _)| server::has_glx(server))
}

#[cfg(not(target_os = "linux"))]
pub fn may_ask_for_surface(_: &Gpu, _: &dyn Target) -> bool {
    true
}
