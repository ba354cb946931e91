//! The colours of a picture.

use std::path::Path;

use image::{DynamicImage, GenericImageView, ImageFormat};
use quantette::deps::palette::Srgb as Pixel;
use quantette::{PaletteSize, Pipeline, QuantizeMethod};

use super::{Decoded, decode, swatches};
use crate::error::{Error, Result};
use crate::scene::Srgb;
use crate::scene::colour::oklab;

const MAIN_COLOURS: u8 = 6;
const SAMPLED_SIDE: u32 = 256;

/// `None` for a text file.
pub fn colours(path: &Path) -> Option<Result<Vec<Srgb>>> {
    Some(decode(path)?.and_then(|Decoded { image, format, profile, .. }| {
        let swatches = if format == ImageFormat::Jpeg { None } else { swatches::of(&image) };
        let (are_swatches, mut colours) = (swatches.is_some(), swatches.unwrap_or_else(|| samples(&image)));
        profile.make_srgb(&mut colours, path);
        if are_swatches || colours.is_empty() { Ok(colours) } else { main_colours(colours) }
    }))
}

/// Picks pixels on a grid. Averaging them would create new colours at every edge.
fn samples(picture: &DynamicImage) -> Vec<Srgb> {
    let along = |side: u32| {
        let count = side.min(SAMPLED_SIDE);
        (0..count).map(move |index| (u64::from(index) * u64::from(side) / u64::from(count)) as u32)
    };
    let places = along(picture.height()).flat_map(|y| along(picture.width()).map(move |x| (x, y)));
    places.filter_map(|(x, y)| swatches::visible(picture.get_pixel(x, y))).collect()
}

fn main_colours(samples: Vec<Srgb>) -> Result<Vec<Srgb>> {
    let pixels: Vec<Pixel<u8>> = samples.into_iter().map(Pixel::from).collect();
    let pipeline = Pipeline::new()
        .palette_size(PaletteSize::from_u8_clamped(MAIN_COLOURS))
        .quantize_method(QuantizeMethod::kmeans());
    let found = pipeline.input_slice(&pixels).map_err(Error::input)?.output_srgb8_palette();
    let mut colours: Vec<Srgb> = found.iter().map(|&colour| colour.into()).collect();
    colours.sort_by(|a, b| oklab(*a)[0].total_cmp(&oklab(*b)[0]));
    Ok(colours)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUNSET: [Srgb; 4] = [[0, 0, 128], [255, 0, 0], [255, 165, 0], [255, 255, 255]];

    fn swatch(x: u32) -> Srgb {
        SUNSET[x as usize / 100]
    }

    fn of_file(name: &str, bytes: &[u8]) -> Option<Result<Vec<Srgb>>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        colours(&folder.path().join(name))
    }

    #[test]
    fn the_contents_and_not_the_name_say_what_a_file_is() {
        for (name, format) in [("wallpaper", ImageFormat::Png), ("a.jpg", ImageFormat::WebP)] {
            let mut bytes = std::io::Cursor::new(Vec::new());
            image::RgbImage::from_fn(400, 9, |x, _| swatch(x).into()).write_to(&mut bytes, format).unwrap();
            assert_eq!(of_file(name, bytes.get_ref()), Some(Ok(SUNSET.into())));
        }
        assert_eq!([of_file("a.png", b"BMW\n#0066b1"), of_file("a", b"P3 reds\n#f00")], [None, None]);
        for (start, name) in
            [(&b"\0\0\0 ftypavif"[..], "AVIF"), (b"\0\0\0 ftypheic", "HEIF"), (b"II*\0", "TIFF"), (b"ASEF\0", "ASE")]
        {
            assert!(of_file("a.png", start).unwrap().unwrap_err().to_string().contains(name), "{name}");
        }
    }

    #[test]
    fn a_colour_profile_is_honoured() {
        use image::ImageEncoder;
        use moxcms::ColorProfile;
        // sRGB's red in Display P3, and 50% of the light.
        let grey = ColorProfile::new_gray_with_gamma(1.0);
        for (profile, pixel, kind, expected) in [
            (ColorProfile::new_display_p3(), &[234, 51, 35][..], image::ExtendedColorType::Rgb8, [255, 0, 0]),
            (grey, &[128], image::ExtendedColorType::L8, [188; 3]),
        ] {
            let mut bytes = Vec::new();
            let mut encoder = image::codecs::png::PngEncoder::new(&mut bytes);
            encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
            encoder.write_image(pixel, 1, 1, kind).unwrap();
            let found = of_file("a.png", &bytes).unwrap().unwrap()[0];
            assert!((0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 2), "{found:?}");
        }
    }

    #[test]
    fn a_cmyk_jpeg_is_converted_by_its_profile() {
        // The fixture's two halves, by Little CMS with no black point compensation.
        // Without the profile they are pure blue and green.
        let expected: [Srgb; 2] = [[57, 51, 133], [0, 144, 69]];
        let found = of_file("print.jpg", include_bytes!("../../tests/fixtures/cmyk.jpg")).unwrap().unwrap();
        let mut levels = found.as_flattened().iter().zip(expected.as_flattened());
        assert!(found.len() == 2 && levels.all(|(found, expected)| found.abs_diff(*expected) <= 3), "{found:?}");
    }

    #[test]
    fn a_photo_gives_its_main_colours_from_dark_to_light() {
        let folder = tempfile::tempdir().unwrap();
        let grainy =
            |x: u32, y: u32| swatch(x).map(|channel| channel.saturating_sub(((x * 7 + y * 13) % 9) as u8)).into();
        image::RgbImage::from_fn(400, 300, grainy).save(folder.path().join("photo.jpg")).unwrap();
        let found = colours(&folder.path().join("photo.jpg")).unwrap().unwrap();
        assert!(found.is_sorted_by_key(|colour| oklab(*colour)[0]));
        for wanted in SUNSET {
            assert!(
                found.iter().any(|colour| (0..3).all(|channel| colour[channel].abs_diff(wanted[channel]) < 12)),
                "{wanted:?} in {found:?}"
            );
        }
    }
}
