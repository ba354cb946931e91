//! All code that is particular to a window system or a desktop. Each has a folder, and the files beside the folders
//! choose among them.

pub mod blanking;
pub mod connection;
mod dbus;
#[cfg_attr(windows, expect(dead_code, reason = "Windows has one desktop"))]
pub mod desktop;
#[cfg(target_os = "linux")]
pub mod idle;
#[cfg(target_os = "linux")]
pub mod idle_blockers;
pub mod macos;
pub mod main_thread;
pub mod monitor;
pub mod monitors;
pub mod native;
pub mod outputs;
pub mod portable;
pub mod power;
#[cfg(target_os = "linux")]
mod processes;
pub mod scheme;
pub mod screen_power;
pub mod session;
pub mod target;
pub mod time_format;
#[cfg(target_os = "linux")]
pub mod waiter;
pub mod wake;
mod wayland;
pub mod windows;
pub mod x11;

#[cfg(target_os = "linux")]
pub use dbus::{gnome_extension, plasma::PlasmaShell};
#[cfg(not(any(target_os = "linux", windows)))]
pub use macos::awake::Awake;
use outputs::Outputs;
#[cfg(target_os = "linux")]
pub use wayland::{awake::Awake, plasma::plugin_host};
#[cfg(windows)]
pub use windows::awake::Awake;

use crate::error::Result;

pub const ENDED: &str = "the connection to the display ended";

/// Where the screensaver or the wallpaper draws.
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

/// The part of Plasma in which our plugin shows this process's wallpaper. Each starts a process of its own.
#[cfg(target_os = "linux")]
#[derive(Clone, Copy, PartialEq)]
pub enum PluginHost {
    Desktop,
    LockScreen,
}

/// One desktop's event loop for the screensaver and the wallpaper. Its folder registers it with `inventory::submit!`.
struct Host {
    /// Hosts are tried from the lowest rank upward. If none applies, winit's windows are used.
    rank: u8,
    /// Opens a window for each monitor and runs until it is time to end. `None` if it does not apply to this desktop.
    run: fn(&mut dyn Outputs) -> Option<Result<()>>,
}

inventory::collect!(Host);

/// Shows the screensaver or the wallpaper. Returns when it is time to end, with the screens already uncovered.
pub fn run(outputs: &mut dyn Outputs) -> Result<()> {
    #[cfg(target_os = "linux")]
    if matches!(outputs.place(), Place::Monitors | Place::FullScreen) && desktop::current_names().contains("GNOME") {
        // Other desktops go by that name too, and have no overview.
        let _ = dbus::bus::Bus::session().and_then(|bus| bus.leave_gnomes_overview());
    }
    let mut hosts: Vec<&Host> = inventory::iter::<Host>().collect();
    hosts.sort_by_key(|host| host.rank);
    hosts.iter().find_map(|host| (host.run)(outputs)).unwrap_or_else(|| portable::saver::run(outputs))
}

/// One desktop's way to say that there has been no input for some time.
#[cfg(target_os = "linux")]
pub trait IdleSensor {
    /// Waits for an event, for `longest` at most. Returns whether the user is away.
    fn wait(&mut self, waiter: &waiter::Waiter, longest: std::time::Duration) -> Result<bool>;
}
