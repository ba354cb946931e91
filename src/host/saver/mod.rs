//! The screensaver. The main thread only listens to the desktop, so input ends it at once; each
//! output draws on a thread and a device of its own, so none can stall another.

mod layout;
mod native;
mod options;
mod output;
#[cfg(target_os = "linux")]
mod waiter;
mod wake;
mod wall;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod win32;
mod windowed;
#[cfg(target_os = "linux")]
mod x11;

pub use options::SaverOptions;
pub use wall::Wall;

use crate::error::{Error, Result};

/// Where the screensaver draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// Over every monitor, until there is input.
    Monitors,
    /// The same, in ordinary full-screen windows.
    FullScreen,
    /// Inside a host's window, which keeps the input.
    Window(u64),
    /// The same, in X11's root window.
    Root,
}

/// Returns when it is time to end, with the screens already uncovered.
pub fn run(wall: &mut Wall, place: Place) -> Result<()> {
    if cfg!(target_os = "macos") {
        // AppKit allows no surface to be made off the main thread.
        return Err(Error::failure("there is no screensaver for macOS; use --playlist --fullscreen"));
    }
    #[cfg(target_os = "linux")]
    if matches!(place, Place::Monitors | Place::FullScreen)
        && std::env::var("XDG_CURRENT_DESKTOP").is_ok_and(|desktop| desktop.contains("GNOME"))
    {
        // Other desktops go by that name too, and have no overview.
        let _ = super::bus::Bus::session().and_then(|bus| bus.leave_gnomes_overview());
    }
    #[cfg(target_os = "linux")]
    match place {
        Place::FullScreen => {}
        Place::Monitors if super::desktop::is_wayland()? => {
            if let Some(desktop) = wayland::Desktop::with_layer_shell()? {
                return desktop.run(wall);
            }
        }
        _ => return x11::run(wall, place),
    }
    windowed::run(wall, place)
}
