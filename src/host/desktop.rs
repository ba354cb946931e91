//! Checks on the desktop that keep libraries and drivers from crashing on it.

use winit::event_loop::EventLoop;

use super::target::Target;
use crate::error::{Context, Error, Result};
use crate::gpu::Gpu;
use crate::system::guard;

pub const ENDED: &str = "the connection to the display ended";

/// Whether the display is Wayland's rather than X11's. Fails where there is neither.
#[cfg(target_os = "linux")]
pub fn is_wayland() -> Result<bool> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
    if !wayland && !is_set("DISPLAY") {
        return Err(crate::error::Error::failure("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set"));
    }
    Ok(wayland)
}

/// Fails where there is no display.
pub fn connect() -> Result<EventLoop<()>> {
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
            replace_xlibs_last_words();
        }
    }
    // winit's message begins with a path in its own source.
    EventLoop::new()
        .map_err(|error| error.to_string().rsplit(": ").next().unwrap_or_default().to_owned())
        .context("there is no display")
}

/// Xlib ends the process when it is the first to notice that the server has gone. Its own message
/// quotes whatever `errno` holds, and would not reach the screensaver's log.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "Xlib is a C library")]
fn replace_xlibs_last_words() {
    extern "C" fn end(_: *mut x11_dl::xlib::Display) -> std::ffi::c_int {
        crate::system::note(ENDED);
        signal_hook::low_level::exit(1)
    }
    if let Ok(xlib) = x11_dl::xlib::Xlib::open() {
        // SAFETY: the handler calls nothing in Xlib and does not return. x11-dl never unloads the library.
        unsafe { (xlib.XSetIOErrorHandler)(Some(end)) };
    }
}

/// Runs an event loop. When the X server goes, winit may panic and drivers fail each in their own
/// words, none of which name the cause.
pub fn naming_a_lost_display(run: impl FnOnce() -> Result<()>) -> Result<()> {
    let outcome = guard(run);
    #[cfg(target_os = "linux")]
    if outcome.is_err() && is_wayland() == Ok(false) && x11rb::connect(None).is_err() {
        return Err(crate::error::Error::failure(ENDED));
    }
    outcome
}

/// NVIDIA's driver segfaults when asked about a surface on an X server without GLX.
#[cfg(target_os = "linux")]
pub fn may_ask_for_surface(gpu: &Gpu, window: &dyn Target) -> bool {
    use winit::raw_window_handle::RawWindowHandle;
    use x11rb::connection::RequestConnection;

    let on_x11 = window
        .window_handle()
        .is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)));
    let has_glx =
        || x11rb::connect(None).is_ok_and(|(server, _)| matches!(server.extension_information("GLX"), Ok(Some(_))));
    !on_x11 || gpu.adapter.get_info().vendor != crate::gpu::NVIDIA || has_glx()
}

#[cfg(not(target_os = "linux"))]
pub fn may_ask_for_surface(_: &Gpu, _: &dyn Target) -> bool {
    true
}
