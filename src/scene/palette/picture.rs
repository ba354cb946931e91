//! The main colours of a PNG or JPEG.

use std::path::Path;

use image::{ImageReader, Limits};
use quantette::deps::palette::Srgb as Pixel;
use quantette::{PaletteSize, Pipeline, QuantizeMethod};

use super::{Srgb, oklab};
use crate::error::{Error, Result};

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
