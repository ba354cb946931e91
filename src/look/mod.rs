//! Turning fields into colour: on the graphics device, or without one. Knows nothing of back ends.

mod effects;
mod fade;
mod painter;
mod passes;
mod program;
mod software;
mod uniforms;
mod view;

pub use fade::Fader;
pub use painter::{Painter, download};
pub use program::check;
pub use software::{Pixels, SoftwarePainter};
pub use view::{Frame, View};

/// A finished picture, as sRGB bytes.
#[derive(Clone, Copy)]
pub enum Picture<'a> {
    /// `Rgba8Unorm`.
    Texture(&'a wgpu::TextureView),
    Memory(&'a Pixels),
}

#[cfg(test)]
mod tests;
