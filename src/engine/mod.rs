//! The running program without its window. [`Director`] decides what plays, [`State`] is plain data
//! that outlives any device, and [`Player`] is all that can be lost with one. Knows nothing of
//! winit, egui or talks.

mod admission;
mod comparison;
mod controls;
mod director;
mod fade;
mod gallery;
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

pub use comparison::{Comparison, Gap, Live};
pub use controls::{Command, Controls};
pub use director::{Choices, Dial, Director, Flags, Library, SaverFlags, SceneCommand};
pub use fade::Fade;
pub use gallery::Exhibit;
pub use lane::Lane;
pub use offscreen::Offscreen;
pub use pane::Pane;
pub use player::{Player, fitting_view};
pub use state::{Budget, Overload, Showing, State};
pub use statistics::Statistics;
pub use status::{BackendStatus, SceneStatus, Standing, Status};
pub use tiler::Tiler;
pub use trial::Speed;

/// Shown, once, wherever a scene's own look has to give way to `plain`.
pub const NO_DRIVER_NOTICE: &str =
    "No graphics driver: showing the plain look. Other looks need a Vulkan or OpenGL driver.";
