//! Reading a picture's file.

use std::io::{BufReader, Read};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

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

/// A picture's ICC colour profile, if it has one.
pub struct Profile(Option<Vec<u8>>);

/// `None` for a text file. It goes by the contents: desktops keep wallpapers under any name.
pub fn decode(path: &Path) -> Option<Result<Decoded>> {
    let start = first_bytes(path)?;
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

/// The name of the file's format, such as `JPEG`, if it is a picture.
pub(super) fn picture_format(path: &Path) -> Option<String> {
    // Text may begin as a BMP or a PNM does, but has no zero byte.
    let start = first_bytes(path).filter(|start| start.contains(&0))?;
    image::guess_format(&start).ok().map(|format| format!("{format:?}").to_uppercase())
}

fn first_bytes(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    // A pipe can be read only once.
    path.is_file().then(|| std::fs::File::open(path)?.take(64).read_to_end(&mut start))?.ok()?;
    Some(start)
}

fn explain(cause: ImageError) -> Error {
    match cause {
        ImageError::Limits(_) => Error::input("the picture or its metadata is too large to read; save a smaller copy"),
        _ => Error::Input(format!("the picture cannot be read: {cause}")),
    }
}

fn decode_as(path: &Path, format: ImageFormat) -> Result<Decoded> {
    let (mut reader, mut limits) = (ImageReader::open(path).map_err(Error::input)?, Limits::default());
    limits.max_alloc = Some(9 * MAX_PIXELS);
    reader.limits(limits);
    reader.set_format(format);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::Input(format!("{width}x{height} is over the limit of 100 megapixels")));
    }
    let profile = Profile(decoder.icc_profile().map_err(explain)?);
    let orientation = decoder.orientation().map_err(explain)?;
    // `image` turns CMYK into RGB by a simple formula, after which the profile cannot be applied.
    if let Some(image) = profile.0.as_ref().and_then(|profile| decode_cmyk(path, profile, [width, height])) {
        return Ok(Decoded { image: image.into(), format, orientation, profile: Profile(None) });
    }
    Ok(Decoded { image: DynamicImage::from_decoder(decoder).map_err(explain)?, format, orientation, profile })
}

/// `None` unless the file is a CMYK JPEG and its profile can be used.
fn decode_cmyk(path: &Path, profile: &[u8], [width, height]: [u32; 2]) -> Option<RgbImage> {
    let profile = ColorProfile::new_from_slice(profile).ok().filter(|it| it.color_space == DataColorSpace::Cmyk)?;
    let transform =
        profile.create_transform_8bit(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgb, Default::default()).ok()?;
    let options = DecoderOptions::default().set_max_width(width as usize).set_max_height(height as usize);
    let file = BufReader::new(std::fs::File::open(path).ok()?);
    let mut inks =
        JpegDecoder::new_with_options(file, options.jpeg_set_out_colorspace(ColorSpace::CMYK)).decode().ok()?;
    // JPEG files store 255 for no ink, and profiles expect 0.
    inks.iter_mut().for_each(|ink| *ink = u8::MAX - *ink);
    let mut image = RgbImage::new(width, height);
    transform.transform(&inks, &mut image).ok()?;
    Some(image)
}

impl Profile {
    /// Converts `colours` to sRGB. A damaged profile gives only a warning that names `path`, because picture viewers
    /// accept such files too.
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
        _ => return Err(CmsError::UnsupportedProfileConnection),
    };
    let transform =
        profile.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, Default::default())?;
    transform.transform(&levels, colours.as_flattened_mut())
}
