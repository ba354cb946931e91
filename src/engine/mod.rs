//! The running program without its window: [`State`] is plain data that outlives any device, and
//! [`Renderer`] is all that can be lost with one. Knows nothing of winit or egui.

mod director;
mod gallery;
mod library;
mod offscreen;
mod pane;
mod playlist;
mod renderer;
mod state;
mod statistics;
mod status;
pub mod talk;
#[cfg(test)]
mod tests;
mod transition;

pub use director::{Director, SceneCommand};
pub use gallery::{Exhibit, Gallery};
pub use library::{Dial, Library};
pub use offscreen::{Offscreen, Photo};
pub use pane::Pane;
pub use playlist::Playlist;
pub use renderer::Renderer;
pub use state::{Command, State};
pub use statistics::{FrameRecord, Statistics};
pub use status::{BackendStatus, SceneStatus, Status};

/// Shown, once, wherever a scene's own look has to give way to `plain`.
pub const NO_DRIVER_NOTICE: &str =
    "No graphics driver: showing the plain look. Other looks need a Vulkan or OpenGL driver.";
