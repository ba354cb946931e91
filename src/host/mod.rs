//! Putting the engine on a desktop: the window, the screensaver, and the ways to present in them.

mod awake;
mod compositor;
mod desktop;
mod monitors;
mod presenter;
mod recovery;
pub mod saver;
mod screen;
mod target;
mod window;

pub use desktop::connect;
pub use monitors::list as list_monitors;
pub use presenter::Route;
pub use recovery::Setup;
pub use window::{Session, WindowOptions, run};

/// The connection to the desktop.
pub type Events = winit::event_loop::EventLoop<()>;
