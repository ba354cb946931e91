//! The pictures on slides: the speaker's files, and QR codes.

use std::path::Path;

use image::{DynamicImage, Pixel, Rgb, RgbImage, RgbaImage};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use qrcode::QrCode;

use crate::catalog::{self, Decoded};
use crate::error::{Error, Result};
use crate::system::machine;

/// Larger pictures are reduced to this size, since no slide shows more pixels.
const LARGEST: [u32; 2] = [3840, 2160];
/// A denser code cannot be scanned from a seat.
const MOST_MODULES: usize = 77;
/// The white border that scanners need, in modules.
const QUIET_ZONE: u32 = 4;
/// A line whose level of grey is closer than this to its background's is hard to see.
const LEAST_CONTRAST: u8 = 40;

/// The picture is turned upright, made opaque and converted to sRGB.
pub fn of_file(path: &Path) -> Result<RgbImage> {
    let Decoded { mut image, orientation, profile, .. } = decode(path)?;
    machine::check_memory(2 * image.as_bytes().len() as u64, path.display())?;
    image.apply_orientation(orientation);
    let mut opaque = DynamicImage::from(on_a_background(image));
    if opaque.width() > LARGEST[0] || opaque.height() > LARGEST[1] {
        opaque = opaque.thumbnail(LARGEST[0], LARGEST[1]);
    }
    let mut picture = opaque.into_rgb8();
    profile.make_srgb(picture.as_chunks_mut().0, path);
    Ok(picture)
}

pub fn decode(path: &Path) -> Result<Decoded> {
    path.metadata().map_err(|cause| Error::in_file(path, cause))?;
    let decoded = catalog::decode(path).unwrap_or_else(|| Err(Error::input("this is no PNG, JPEG or WebP")));
    decoded.map_err(|cause| Error::in_file(path, cause))
}

/// The largest size in the proportions of `size` that fits on `screen`.
pub fn fitted(size: [f64; 2], screen: [u32; 2]) -> [u32; 2] {
    let scale = (f64::from(screen[0]) / size[0]).min(f64::from(screen[1]) / size[1]);
    size.map(|side| ((side * scale).round() as u32).max(1))
}

/// Fills what is transparent with the grey that [`best_background`] picks.
fn on_a_background(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    let background = u16::from(best_background(&image));
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0.map(u16::from);
        Rgb([red, green, blue].map(|level| ((level * alpha + background * (255 - alpha)) / 255) as u8))
    })
}

/// White or black, whichever hides less of the drawing's outline; or grey, if both hide some of it. Only the
/// outline counts, because thin labels need contrast more than large fills do.
fn best_background(image: &RgbaImage) -> u8 {
    // How much of the outline has each level of grey.
    let mut outline = [0_u64; 256];
    for (x, y, pixel) in image.enumerate_pixels() {
        let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        if neighbours.into_iter().filter_map(|(x, y)| image.get_pixel_checked(x, y)).any(|next| next[3] < pixel[3] / 2)
        {
            outline[usize::from(pixel.to_luma()[0])] += u64::from(pixel[3]);
        }
    }
    let contrasts =
        |background: u8| (0..=u8::MAX).zip(outline).map(move |(level, amount)| (level.abs_diff(background), amount));
    let hidden = |background: u8| -> u64 {
        contrasts(background).filter(|(contrast, _)| *contrast < LEAST_CONTRAST).map(|(_, amount)| amount).sum()
    };
    let contrast =
        |background: u8| -> u64 { contrasts(background).map(|(contrast, amount)| u64::from(contrast) * amount).sum() };
    let is_black_better = (hidden(0), contrast(255)) < (hidden(255), contrast(0));
    let plain = if is_black_better { 0 } else { 255 };
    let hides_much = 20 * hidden(plain) > outline.iter().sum();
    if hides_much && 2 * hidden(128) < hidden(plain) { 128 } else { plain }
}

/// A QR code, with one pixel for each module.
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
    use image::{ImageEncoder, Rgba};

    use super::*;

    #[test]
    fn a_drawing_gets_the_background_that_it_shows_on() {
        for (ink, background) in [(0, 255), (255, 0)] {
            let drawing =
                RgbaImage::from_fn(9, 1, |x, _| if x == 0 { Rgba([ink, ink, ink, 255]) } else { Rgba([0; 4]) });
            let shown = on_a_background(drawing.into());
            assert_eq!([shown[(0, 0)].0, shown[(1, 0)].0], [[ink; 3], [background; 3]]);
        }
    }

    #[test]
    fn thin_labels_decide_the_background_however_large_the_fills_are() {
        for (fill, label, background) in [(200, 0, 255), (70, 255, 0), (250, 0, 128)] {
            let chart = RgbaImage::from_fn(100, 100, |x, y| match (x, y) {
                (5..95, 5..80) => Rgba([fill, fill, fill, 255]),
                (20..60, 90) => Rgba([label, label, label, 255]),
                _ => Rgba([0; 4]),
            });
            assert_eq!(on_a_background(chart.into())[(0, 0)].0, [background; 3], "{label} beside {fill}");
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
