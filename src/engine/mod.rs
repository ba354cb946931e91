//! Drawing a scene, frame after frame. [`State`] is plain data that outlives any device, and [`Player`] is all that
//! can be lost with one. Knows nothing of winit, egui or talks.

mod admission;
mod comparison;
mod fade;
mod lane;
mod offscreen;
mod pane;
mod player;
mod state;
mod statistics;
mod status;
#[cfg(test)]
mod tests;
mod tiler;
mod timings;
mod trial;

pub use comparison::{Comparison, Gap, Live, Opener};
pub use fade::Fade;
pub use lane::Lane;
pub use offscreen::Offscreen;
pub use pane::Pane;
pub use player::{FrameSource, Player, fitting_view};
pub use state::{Budget, Overload, Showing, State};
pub use statistics::Statistics;
pub use status::{BackendStatus, Status};
pub use tiler::Tiler;
pub use trial::{Speed, Verdict};

/// Shown, once, wherever a scene's own look has to give way to `plain`.
pub const NO_DRIVER_NOTICE: &str =
    "No graphics driver: showing the plain look. Other looks need a Vulkan or OpenGL driver.";
