//! All that other programs can call. It checks every argument, and is frozen: add, never change.

mod error;
mod fields;
#[cfg(feature = "wgpu")]
mod renderer;
mod scene;
mod view;

pub use error::Error;
pub use fields::Fields;
#[cfg(feature = "wgpu")]
pub use renderer::Renderer;
pub use scene::Scene;
pub use view::View;
