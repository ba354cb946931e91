//! Putting the engine on a desktop: the window, the screensaver, and the ways to present in them.

mod awake;
#[cfg(target_os = "linux")]
mod bus;
mod compositor;
mod desktop;
mod glass;
mod monitors;
mod presenter;
mod recovery;
mod refresh;
pub mod saver;
mod screen;
mod target;
mod window;
#[cfg(target_os = "linux")]
mod xserver;

pub use desktop::connect;
pub use monitors::list as list_monitors;
pub use presenter::Route;
pub use recovery::Setup;
pub use window::{Session, WindowOptions, run};

/// The connection to the desktop.
pub type Events = winit::event_loop::EventLoop<()>;
