//! Putting the engine on a desktop: the window, the screensaver, the wallpaper, and the ways to present in them.

mod awake;
mod compositor;
mod desktop;
#[cfg(target_os = "linux")]
mod dispatch;
mod flashing;
mod glass;
mod hdr;
#[cfg(target_os = "linux")]
pub mod idle;
mod monitors;
mod presenter;
mod recovery;
mod refresh;
pub mod saver;
mod screen;
mod spares;
mod target;
#[cfg(target_os = "linux")]
mod waiter;
mod window;
#[cfg(target_os = "linux")]
mod xserver;

pub use desktop::connect;
pub use monitors::list as list_monitors;
pub use presenter::Route;
pub use recovery::Setup;
pub use spares::Spares;
pub use window::{Session, WindowOptions, run};

/// The connection to the desktop.
pub type Events = winit::event_loop::EventLoop<()>;
