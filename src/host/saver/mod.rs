//! The screensaver and the wallpaper. The main thread only listens to the desktop, so input ends it at once; each
//! output draws on a thread and a device of its own, so none can stall another.

pub(super) mod errands;
#[cfg(target_os = "linux")]
mod kwin;
mod layout;
pub(super) mod native;
#[cfg(any(target_os = "linux", windows))]
mod obstacle;
mod options;
mod output;
mod wake;
mod wall;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod win32;
mod windowed;
#[cfg(windows)]
mod workerw;
#[cfg(target_os = "linux")]
pub(super) mod x11;

pub use options::SaverOptions;
pub use wall::Wall;

use crate::error::Result;

#[cfg(target_os = "linux")]
/// Between looks at all that sends no event.
const LOOK_INTERVAL: std::time::Duration = std::time::Duration::from_millis(250);

/// Where it draws.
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
    /// Behind the windows on every monitor, as the wallpaper.
    Behind,
}

/// Returns when it is time to end, with the screens already uncovered.
pub fn run(wall: &mut Wall) -> Result<()> {
    let place = wall.place();
    #[cfg(target_os = "linux")]
    if matches!(place, Place::Monitors | Place::FullScreen)
        && std::env::var("XDG_CURRENT_DESKTOP").is_ok_and(|desktop| desktop.contains("GNOME"))
    {
        // Other desktops go by that name too, and have no overview.
        let _ = crate::system::bus::Bus::session().and_then(|bus| bus.leave_gnomes_overview());
    }
    #[cfg(target_os = "linux")]
    match place {
        Place::FullScreen => {}
        Place::Monitors | Place::Behind if super::desktop::is_wayland()? => {
            if let Some(desktop) = wayland::Desktop::with_layer_shell(place == Place::Behind)? {
                return desktop.run(wall);
            }
            if place == Place::Behind {
                // As on GNOME, which gives Xwayland's desktop windows the wallpaper's place.
                return x11::run(wall, place);
            }
        }
        _ => return x11::run(wall, place),
    }
    windowed::run(wall, place)
}
