//! The main colours of a PNG or JPEG.

use std::path::Path;

use image::{ImageReader, Limits};
use quantette::deps::palette::Srgb as Pixel;
use quantette::{PaletteSize, Pipeline, QuantizeMethod};

use crate::error::{Error, Result};
use crate::scene::Srgb;
use crate::scene::colour::oklab;

const MAX_PIXELS: u64 = 100_000_000;
/// A PNG with no more colours than this is a row of swatches, and is taken as it stands.
const MAX_SWATCHES: usize = 64;
const MAIN_COLOURS: u8 = 6;
const SAMPLED_SIDE: u32 = 256;

pub fn main_colours(path: &Path) -> Result<Vec<Srgb>> {
    let open = || ImageReader::open(path).and_then(ImageReader::with_guessed_format).map_err(Error::input);
    let (width, height) = open()?.into_dimensions().map_err(Error::input)?;
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::Input(format!("{width}x{height} is over the limit of 100 megapixels")));
    }
    let (mut reader, mut limits) = (open()?, Limits::default());
    limits.max_alloc = Some(9 * MAX_PIXELS);
    reader.limits(limits);
    let is_lossless = reader.format() == Some(image::ImageFormat::Png);
    let picture = reader.decode().map_err(Error::input)?;

    // Picked and not averaged, which would invent colours between swatches.
    let along = |side: u32| {
        (0..side.min(SAMPLED_SIDE))
            .map(move |index| (u64::from(index) * u64::from(side) / u64::from(side.min(SAMPLED_SIDE))) as u32)
    };
    let picks = along(height)
        .flat_map(|y| along(width).map(move |x| (x, y)))
        .map(|(x, y)| image::GenericImageView::get_pixel(&picture, x, y).0);
    let samples: Vec<Srgb> =
        picks.filter(|pixel| pixel[3] >= 128).map(|[red, green, blue, _]| [red, green, blue]).collect();

    let mut seen = std::collections::HashSet::new();
    let distinct: Vec<Srgb> =
        samples.iter().copied().filter(|colour| seen.insert(*colour)).take(MAX_SWATCHES + 1).collect();
    if distinct.is_empty() || (is_lossless && distinct.len() <= MAX_SWATCHES) {
        return Ok(distinct);
    }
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
    use crate::catalog::Folder;
    use crate::scene::Palette;

    const SUNSET: [Srgb; 4] = [[0, 0, 128], [255, 0, 0], [255, 165, 0], [255, 255, 255]];

    #[test]
    fn swatches_keep_their_order_and_photos_give_their_main_colours() {
        let folder = tempfile::tempdir().unwrap();
        let swatch = |x: u32| SUNSET[x as usize / 100];
        image::RgbImage::from_fn(400, 9, |x, _| swatch(x).into()).save(folder.path().join("swatches.png")).unwrap();
        assert_eq!(
            Palette::find("swatches.png", &Folder(folder.path())),
            Palette::from_words(&["navy", "red", "orange", "white"])
        );

        let grainy =
            |x: u32, y: u32| swatch(x).map(|channel| channel.saturating_sub(((x * 7 + y * 13) % 9) as u8)).into();
        image::RgbImage::from_fn(400, 300, grainy).save(folder.path().join("photo.jpg")).unwrap();
        let found = main_colours(&folder.path().join("photo.jpg")).unwrap();
        assert!(found.is_sorted_by_key(|colour| oklab(*colour)[0]));
        for wanted in SUNSET {
            assert!(
                found.iter().any(|colour| (0..3).all(|channel| colour[channel].abs_diff(wanted[channel]) < 12)),
                "{wanted:?} in {found:?}"
            );
        }
    }
}
