//! Pictures, on the graphics device or in main memory, and the CPU's versions of the drawing core's
//! `plain` look and finishing step.

mod collage;
mod colour_stage;
mod deep;
mod finish;
mod flash_guard;
mod key_stage;
mod memory;
mod photo;
mod plain;
mod resample;
#[cfg(test)]
pub mod tests;

pub use collage::Collage;
pub use colour_stage::ColourStage;
pub use deep::{HDR_HEADROOM, WHITE_NITS};
pub use finish::MemoryFinisher;
pub use flash_guard::FlashGuard;
pub use key_stage::KeyStage;
pub use memory::{Light, Pixels, read_pixels};
pub use photo::{Photo, save_png};

use crate::frame::Framing;
use crate::gpu::Gpu;
use crate::render::{Form, Painted};
use crate::scene::{Look, Scene};

/// The look that colours a scene. With no graphics device, that is `plain`.
pub fn look_of<'a>(scene: &'a Scene, gpu: Option<&Gpu>) -> &'a Look {
    if gpu.is_some() { &scene.look } else { Look::plain() }
}

#[derive(Clone, Copy)]
pub enum Picture<'a> {
    Texture(Painted<'a>),
    Finished(&'a Pixels),
    Light(&'a Light),
}

impl<'a> Picture<'a> {
    pub fn framing(self) -> Framing {
        match self {
            Self::Texture(painted) => painted.framing,
            Self::Finished(pixels) => Framing::whole(pixels.size),
            Self::Light(light) => Framing::whole(light.size),
        }
    }

    /// In pixels.
    pub fn size(self) -> [u32; 2] {
        self.framing().pixels
    }

    pub fn form(self) -> Form {
        match self {
            Self::Texture(painted) => Form::of(painted.texture),
            Self::Finished(_) => Form::Finished,
            Self::Light(_) => Form::Light,
        }
    }

    pub fn texture(self) -> Option<Painted<'a>> {
        if let Self::Texture(painted) = self { Some(painted) } else { None }
    }

    fn light(self) -> Option<&'a Light> {
        if let Self::Light(light) = self { Some(light) } else { None }
    }
}
