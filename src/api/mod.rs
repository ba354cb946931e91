//! The public interface of the library. It checks every argument. Items may be added, but never changed or removed.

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
