//! Turning fields into colour: on the graphics device, or without one. Knows nothing of back ends.

mod collage;
mod effects;
mod fade;
mod names;
mod painter;
mod passes;
mod program;
mod software;
mod uniforms;
mod view;

pub use collage::Collage;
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

impl Picture<'_> {
    pub fn size(self) -> [u32; 2] {
        match self {
            Self::Texture(view) => crate::gpu::size_of_view(view),
            Self::Memory(pixels) => pixels.size,
        }
    }
}

#[cfg(test)]
mod tests;
