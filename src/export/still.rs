//! The formats of single pictures.

use std::io::{self, Seek, Write};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::openexr::OpenExrEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::repeats::Repeats;
use crate::engine::Offscreen;
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::picture::write_png;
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

    /// What a pixel takes in memory, as drawn and as encoded.
    pub fn bytes_a_pixel(self) -> u64 {
        [9, 26, 9, 32][self as usize]
    }

    /// A PNG carries `scene`.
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
                return photo.save_with(output, scene);
            }
            Self::DeepPng => {
                let mut words = offscreen.draw_light(size, frame)?.to_srgb_words();
                words.as_flattened_mut().iter_mut().for_each(|word| *word = word.to_be());
                repeats.observe(bytemuck::cast_slice(&words));
                output.write(|file| {
                    write_png(
                        file,
                        size,
                        (png::ColorType::Rgb, png::BitDepth::Sixteen),
                        bytemuck::cast_slice(&words),
                        scene,
                    )
                })?
            }
            Self::Jpeg => {
                let (photo, [width, height]) = (offscreen.draw(size, frame)?, size);
                repeats.observe(photo.bytes());
                output.write(|file| {
                    let encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
                    encoder.write_image(photo.bytes(), width, height, ExtendedColorType::Rgb8).map_err(io::Error::other)
                })?
            }
            Self::Exr => {
                let light = offscreen.draw_light(size, frame)?.values.iter();
                let pixels: Vec<[f32; 3]> =
                    light.map(|&[red, green, blue, _]| [red, green, blue].map(f32::from)).collect();
                repeats.observe(bytemuck::cast_slice(&pixels));
                output.write(|file| write_exr(file, size, &pixels))?
            }
        }
        output.finish()
    }

    /// One field's values. EXR has them as they are, and PNG has -1 to 1 as 16-bit grey.
    pub fn save_heights(self, size: [u32; 2], values: &[f32], mut output: AtomicFile) -> Result<()> {
        let grey = |value: &f32| ((32767.5 * (value + 1.0)).round() as u16).to_be_bytes();
        output.write(|file| match self {
            Self::Exr => write_exr(file, size, &values.iter().map(|&value| [value; 3]).collect::<Vec<_>>()),
            _ => write_png(
                file,
                size,
                (png::ColorType::Grayscale, png::BitDepth::Sixteen),
                &values.iter().flat_map(grey).collect::<Vec<_>>(),
                None,
            ),
        })?;
        output.finish()
    }
}

fn write_exr(file: &mut (impl Write + Seek), [width, height]: [u32; 2], pixels: &[[f32; 3]]) -> io::Result<()> {
    let bytes = bytemuck::cast_slice(pixels);
    OpenExrEncoder::new(file).write_image(bytes, width, height, ExtendedColorType::Rgb32F).map_err(io::Error::other)
}
