//! Pictures of a few flat colours, which are used as a palette unchanged.

use std::collections::HashSet;

use image::{DynamicImage, GenericImageView, Rgba};

use crate::scene::Srgb;

const MOST_SWATCHES: usize = 64;
/// The limit on distinct colours, including those of the blended edges between swatches.
const MOST_COLOURS: usize = 8 * MOST_SWATCHES;
/// A swatch is at least this many pixels across somewhere, unless the whole picture is drawn finer.
const THINNEST: u32 = 4;
/// A sharp scaling filter causes ringing up to this many pixels from an edge, and up to `OVERSHOOT` levels beyond the
/// colour on either side.
const SEAM_REACH: u32 = 8;
const OVERSHOOT: u8 = 32;

pub fn visible(Rgba([red, green, blue, alpha]): Rgba<u8>) -> Option<Srgb> {
    (alpha >= 128).then_some([red, green, blue])
}

/// In reading order. `None` for a photo.
pub fn of(picture: &DynamicImage) -> Option<Vec<Srgb>> {
    let (width, height) = picture.dimensions();
    let [across, down] = [width, height].map(|side| if side < 2 * THINNEST { 1 } else { THINNEST });
    let (mut colours, mut seen, mut solid, mut last_solid) = (Vec::new(), HashSet::new(), HashSet::new(), None);
    for (x, y, pixel) in picture.pixels() {
        let Some(colour) = visible(pixel).filter(|&colour| Some(colour) != last_solid) else { continue };
        colours.extend(seen.insert(colour).then_some((colour, [x, y])));
        if colours.len() > MOST_COLOURS {
            return None;
        }
        let mut square = (y..y + down).flat_map(|y| (x..x + across).map(move |x| (x, y)));
        if solid.contains(&colour) || square.all(|(x, y)| picture.in_bounds(x, y) && picture.get_pixel(x, y) == pixel) {
            solid.insert(colour);
            last_solid = Some(colour);
        }
    }
    // Where a picture was scaled or smoothed, thin seams mix the swatches around them.
    let is_a_seam = |colour: Srgb, [x, y]: [u32; 2]| {
        let around = |at: u32, side: u32| at.saturating_sub(SEAM_REACH)..side.min(at + SEAM_REACH + 1);
        let places = around(y, height).flat_map(|y| around(x, width).map(move |x| (x, y)));
        let near = places.filter_map(|(x, y)| visible(picture.get_pixel(x, y))).filter(|near| solid.contains(near));
        !solid.contains(&colour) && is_a_mix(colour, &near.collect())
    };
    let swatches: Vec<Srgb> =
        colours.into_iter().filter(|&(colour, place)| !is_a_seam(colour, place)).map(|(colour, _)| colour).collect();
    (swatches.len() <= MOST_SWATCHES).then_some(swatches)
}

/// Whether each channel of `colour` lies between those of the others. Some programs blend sRGB levels and others linear
/// light, so a blend need not lie on a straight line.
fn is_a_mix(colour: Srgb, of: &HashSet<Srgb>) -> bool {
    let is_between = |channel: usize| {
        of.iter().any(|other| other[channel] <= colour[channel].saturating_add(OVERSHOOT))
            && of.iter().any(|other| other[channel] >= colour[channel].saturating_sub(OVERSHOOT))
    };
    of.len() > 1 && (0..3).all(is_between)
}

#[cfg(test)]
mod tests {
    use image::RgbImage;
    use image::imageops::{FilterType, resize};

    use super::*;

    const GREYS_AND_RED: [Srgb; 4] = [[0, 0, 0], [128, 128, 128], [255, 255, 255], [200, 0, 0]];

    fn strip(widths: [u32; 4], height: u32) -> RgbImage {
        let row: Vec<Srgb> = (0..4).flat_map(|index| vec![GREYS_AND_RED[index]; widths[index] as usize]).collect();
        RgbImage::from_fn(row.len() as u32, height, |x, _| row[x as usize].into())
    }

    #[test]
    fn seams_are_left_out_and_no_swatch_is() {
        let smoothed = resize(&strip([100; 4], 40), 157, 20, FilterType::Triangle);
        assert!(smoothed.pixels().collect::<HashSet<_>>().len() > 4);
        let turned = image::imageops::rotate90(&smoothed);
        let ringing = resize(&strip([100; 4], 40), 157, 20, FilterType::Lanczos3);
        for picture in [smoothed, turned, ringing, strip([1; 4], 1), strip([1; 4], 30), strip([900, 4, 900, 1], 9)] {
            assert_eq!(of(&picture.into()), Some(GREYS_AND_RED.into()));
        }
    }
}
