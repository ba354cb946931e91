//! A finished picture, to keep or to save.

use image::ImageEncoder;

use crate::error::Result;
use crate::system::files::Draft;

/// Rows of sRGB bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Photo {
    pub size: [u32; 2],
    pub rgb: Vec<[u8; 3]>,
}

impl Photo {
    pub fn bytes(&self) -> &[u8] {
        self.rgb.as_flattened()
    }

    /// As a PNG.
    pub fn save(&self, mut draft: Draft) -> Result<()> {
        draft.write(|file| {
            let encoder = image::codecs::png::PngEncoder::new(file);
            encoder
                .write_image(self.bytes(), self.size[0], self.size[1], image::ExtendedColorType::Rgb8)
                .map_err(std::io::Error::other)
        })?;
        draft.finish()
    }
}
