//! Pictures, on the graphics device or in main memory, and the CPU's twins of the drawing core's
//! `plain` look and finishing step.

mod collage;
mod colourist;
mod dither;
mod finish;
mod memory;
mod photo;
mod plain;
#[cfg(test)]
pub mod tests;

pub use collage::Collage;
pub use colourist::Colourist;
pub use finish::MemoryFinisher;
pub use memory::{Light, Pixels, read_pixels};
pub use photo::Photo;

use crate::render::{Form, size_of_view};

#[derive(Clone, Copy)]
pub enum Picture<'a> {
    /// In either form.
    Texture(&'a wgpu::TextureView),
    Finished(&'a Pixels),
    Light(&'a Light),
}

impl<'a> Picture<'a> {
    pub fn size(self) -> [u32; 2] {
        match self {
            Self::Texture(view) => size_of_view(view),
            Self::Finished(pixels) => pixels.size,
            Self::Light(light) => light.size,
        }
    }

    pub fn form(self) -> Form {
        match self {
            Self::Texture(view) => Form::of(view),
            Self::Finished(_) => Form::Finished,
            Self::Light(_) => Form::Light,
        }
    }

    pub fn texture(self) -> Option<&'a wgpu::TextureView> {
        if let Self::Texture(view) = self { Some(view) } else { None }
    }

    fn light(self) -> Option<&'a Light> {
        if let Self::Light(light) = self { Some(light) } else { None }
    }
}
