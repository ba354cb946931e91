//! Getting frames into a window: pacing, finishing, presenting, and recovering from a lost device.

mod compositor;
mod flashing;
mod hdr;
pub mod pixel_sink;
pub mod presenter;
mod recovery;
mod screen;
mod spares;

pub use presenter::Route;
pub use recovery::Setup;
pub use screen::{Drawn, Screen};
pub use spares::SpareDevices;
