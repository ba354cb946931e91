//! The formats of single pictures.

use std::io;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::openexr::OpenExrEncoder;
use image::{ExtendedColorType, ImageEncoder};
use png::{BitDepth, ColorType};

use super::repeats::Repeats;
use crate::engine::Offscreen;
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::picture::save_png;
use crate::scene::Scene;
use crate::system::files::AtomicFile;

const JPEG_QUALITY: u8 = 95;

#[derive(Clone, Copy, PartialEq)]
pub enum Still {
    Png,
    DeepPng,
    Jpeg,
    Exr,
}

impl Still {
    pub fn named(extension: &str, is_deep: bool) -> Option<Self> {
        match extension {
            "png" => Some(if is_deep { Self::DeepPng } else { Self::Png }),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "exr" => Some(Self::Exr),
            _ => None,
        }
    }

    /// The memory that one pixel needs, counting both the drawn picture and its encoded copy.
    pub fn bytes_a_pixel(self) -> u64 {
        [9, 26, 9, 32][self as usize]
    }

    /// Draws a picture and writes it in this format. `scene` is stored in the file if that is a PNG.
    pub fn save(
        self,
        offscreen: &mut Offscreen,
        size: [u32; 2],
        frame: impl Fn(View) -> Frame,
        scene: Option<&Scene>,
        mut output: AtomicFile,
        repeats: &mut Repeats,
    ) -> Result<()> {
        match self {
            Self::Png => {
                let photo = offscreen.draw(size, frame)?;
                repeats.observe(photo.bytes());
                photo.save_with(output, scene)
            }
            Self::DeepPng => {
                let mut words = offscreen.draw_light(size, frame)?.to_srgb_words();
                words.as_flattened_mut().iter_mut().for_each(|word| *word = word.to_be());
                repeats.observe(bytemuck::cast_slice(&words));
                save_png(output, size, (ColorType::Rgb, BitDepth::Sixteen), bytemuck::cast_slice(&words), scene)
            }
            Self::Jpeg => {
                let (photo, [width, height]) = (offscreen.draw(size, frame)?, size);
                repeats.observe(photo.bytes());
                output.write(|file| {
                    let encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
                    encoder.write_image(photo.bytes(), width, height, ExtendedColorType::Rgb8).map_err(io::Error::other)
                })?;
                output.finish()
            }
            Self::Exr => {
                let light = offscreen.draw_light(size, frame)?.values.iter();
                let pixels: Vec<[f32; 3]> =
                    light.map(|&[red, green, blue, _]| [red, green, blue].map(f32::from)).collect();
                repeats.observe(bytemuck::cast_slice(&pixels));
                save_exr(output, size, &pixels)
            }
        }
    }

    /// Writes one field's values. EXR stores them unchanged, and PNG maps -1 to 1 onto 16-bit grey.
    pub fn save_heights(self, size: [u32; 2], values: &[f32], output: AtomicFile) -> Result<()> {
        if self == Self::Exr {
            return save_exr(output, size, &values.iter().map(|&value| [value; 3]).collect::<Vec<_>>());
        }
        let grey = |value: &f32| ((32767.5 * (value + 1.0)).round() as u16).to_be_bytes();
        let bytes: Vec<u8> = values.iter().flat_map(grey).collect();
        save_png(output, size, (ColorType::Grayscale, BitDepth::Sixteen), &bytes, None)
    }
}

fn save_exr(mut output: AtomicFile, [width, height]: [u32; 2], pixels: &[[f32; 3]]) -> Result<()> {
    let (bytes, layout) = (bytemuck::cast_slice(pixels), ExtendedColorType::Rgb32F);
    output
        .write(|file| OpenExrEncoder::new(file).write_image(bytes, width, height, layout).map_err(io::Error::other))?;
    output.finish()
}
