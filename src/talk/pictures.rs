//! The pictures on slides: the speaker's files, and QR codes.

use std::path::Path;

use image::{DynamicImage, Pixel, Rgb, RgbImage};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use qrcode::QrCode;

use crate::catalog::{self, Decoded};
use crate::error::{Error, Result};
use crate::system::machine;

/// No slide shows more.
const LARGEST: [u32; 2] = [3840, 2160];
/// A denser code cannot be scanned from a seat.
const MOST_MODULES: usize = 77;
/// The white border that scanners need, in modules.
const QUIET_ZONE: u32 = 4;

/// Upright, opaque and in sRGB.
pub fn of_file(path: &Path) -> Result<RgbImage> {
    let refuse = |cause: &dyn std::fmt::Display| Error::Input(format!("{}: {cause}", path.display()));
    let Decoded { mut image, orientation, profile, .. } = match catalog::decode(path) {
        Some(decoded) => decoded.map_err(|cause| refuse(&cause))?,
        None => {
            return Err(path
                .metadata()
                .map_or_else(|cause| refuse(&cause), |_| refuse(&"this is no PNG, JPEG or WebP")));
        }
    };
    machine::check_memory(2 * image.as_bytes().len() as u64, path.display())?;
    image.apply_orientation(orientation);
    let mut opaque = DynamicImage::from(on_a_ground(image));
    if opaque.width() > LARGEST[0] || opaque.height() > LARGEST[1] {
        opaque = opaque.thumbnail(LARGEST[0], LARGEST[1]);
    }
    let mut picture = opaque.into_rgb8();
    profile.make_srgb(picture.as_chunks_mut().0, path);
    Ok(picture)
}

/// What is transparent becomes white behind a dark drawing, and black behind a light one.
fn on_a_ground(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    let lightness: i64 = image.pixels().map(|pixel| (i64::from(pixel.to_luma()[0]) - 160) * i64::from(pixel[3])).sum();
    let ground = if lightness > 0 { 0 } else { 255 };
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0.map(u16::from);
        Rgb([red, green, blue].map(|level| ((level * alpha + ground * (255 - alpha)) / 255) as u8))
    })
}

/// One pixel a module.
pub fn of_link(url: &str) -> Result<RgbImage> {
    // Scanners guess the encoding of anything but ASCII.
    let code = QrCode::new(utf8_percent_encode(url, CONTROLS).to_string()).ok();
    let code = code.filter(|code| code.width() <= MOST_MODULES);
    let code = code.ok_or_else(|| Error::input("`url` is too long for a code that a room can scan; shorten it"))?;
    let side = code.width() as u32;
    Ok(RgbImage::from_fn(side + 2 * QUIET_ZONE, side + 2 * QUIET_ZONE, |x, y| {
        let [x, y] = [x, y].map(|at| at.wrapping_sub(QUIET_ZONE));
        Rgb([if x < side && y < side { code[(x as usize, y as usize)].select(0, 255) } else { 255 }; 3])
    }))
}

#[cfg(test)]
mod tests {
    use image::{ImageEncoder, Rgba, RgbaImage};

    use super::*;

    #[test]
    fn a_drawing_gets_the_ground_that_it_shows_on() {
        for (ink, ground) in [(0, 255), (255, 0)] {
            let drawing =
                RgbaImage::from_fn(9, 1, |x, _| if x == 0 { Rgba([ink, ink, ink, 255]) } else { Rgba([0; 4]) });
            let shown = on_a_ground(drawing.into());
            assert_eq!([shown[(0, 0)].0, shown[(1, 0)].0], [[ink; 3], [ground; 3]]);
        }
    }

    #[test]
    fn a_phones_photo_stands_upright_and_no_larger_than_a_slide() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("photo");
        let mut encoder = image::codecs::png::PngEncoder::new(std::fs::File::create(&path).unwrap());
        // Exif's orientation 6: a quarter turn clockwise.
        encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
        let lying = RgbImage::from_fn(4320, 20, |x, _| Rgb([if x < 2000 { 255 } else { 0 }; 3]));
        encoder.write_image(&lying, 4320, 20, image::ExtendedColorType::Rgb8).unwrap();
        let upright = of_file(&path).unwrap();
        assert_eq!((upright.dimensions(), upright[(0, 0)].0, upright[(0, 2159)].0), ((10, 2160), [255; 3], [0; 3]));
    }
}
