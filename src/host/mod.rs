//! Putting the engine on a desktop: the window, and the ways to present in it.

mod compositor;
mod desktop;
mod enlarge;
mod overlay;
mod presenter;
mod raster;
mod screen;
mod window;

pub use desktop::connect;
pub use presenter::Route;
pub use window::{WindowOptions, run};
