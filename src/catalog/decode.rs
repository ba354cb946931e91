//! Reading a picture's file.

use std::io::Read;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout};

use crate::error::{Error, Result};
use crate::scene::Srgb;
use crate::system::note;

const MAX_PIXELS: u64 = 100_000_000;

pub struct Decoded {
    pub image: DynamicImage,
    pub format: ImageFormat,
    pub orientation: Orientation,
    pub profile: Profile,
}

/// What a picture's levels mean, if it says.
pub struct Profile(Option<Vec<u8>>);

/// `None` for a text file. It goes by the contents: desktops keep wallpapers under any name.
pub fn decode(path: &Path) -> Option<Result<Decoded>> {
    let mut start = Vec::new();
    // A pipe can be read only once.
    path.is_file().then(|| std::fs::File::open(path)?.take(64).read_to_end(&mut start))?.ok()?;
    let refuse = |what: &str| Some(Err(Error::Input(format!("{what} cannot be read; save it as PNG, JPEG or WebP"))));
    match image::guess_format(&start) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Some(decode_as(path, format)),
        // A list's title may begin as a BMP or a PNM does.
        _ if !start.contains(&0) => None,
        Ok(format) => refuse(&format!("a picture in {}", format!("{format:?}").to_uppercase())),
        _ if start.get(4..8) == Some(b"ftyp") => refuse("a picture in HEIF or AVIF"),
        _ if start.starts_with(b"ASEF") => {
            Some(Err(Error::input("Adobe's ASE swatches cannot be read; export them as .gpl")))
        }
        _ => None,
    }
}

fn decode_as(path: &Path, format: ImageFormat) -> Result<Decoded> {
    let (mut reader, mut limits) = (ImageReader::open(path).map_err(Error::input)?, Limits::default());
    limits.max_alloc = Some(9 * MAX_PIXELS);
    reader.limits(limits);
    reader.set_format(format);
    let mut decoder = reader.into_decoder().map_err(Error::input)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::Input(format!("{width}x{height} is over the limit of 100 megapixels")));
    }
    let profile = Profile(decoder.icc_profile().map_err(Error::input)?);
    let orientation = decoder.orientation().map_err(Error::input)?;
    Ok(Decoded { image: DynamicImage::from_decoder(decoder).map_err(Error::input)?, format, orientation, profile })
}

impl Profile {
    /// Viewers too show a picture whose profile is damaged, so that is only noted, under `path`.
    pub fn make_srgb(&self, colours: &mut [Srgb], path: &Path) {
        if let Some(Err(cause)) = self.0.as_ref().map(|profile| to_srgb(profile, colours)) {
            let path = path.display();
            note(format_args!("{path}: taking it as sRGB, because its colour profile cannot be used: {cause}"));
        }
    }
}

fn to_srgb(profile: &[u8], colours: &mut [Srgb]) -> std::result::Result<(), CmsError> {
    let profile = ColorProfile::new_from_slice(profile)?;
    let (layout, levels) = match profile.color_space {
        DataColorSpace::Rgb => (Layout::Rgb, colours.as_flattened().to_vec()),
        DataColorSpace::Gray => (Layout::Gray, colours.iter().map(|[grey, ..]| *grey).collect()),
        // The decoder has already made RGB of its inks.
        _ => return Ok(()),
    };
    let transform =
        profile.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, Default::default())?;
    transform.transform(&levels, colours.as_flattened_mut())
}
