//! A finished picture, to keep or to save.

use png::{BitDepth, ColorType};

use crate::catalog::SCENE_KEYWORD;
use crate::error::Result;
use crate::scene::Scene;
use crate::system::files::AtomicFile;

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

    /// Writes it as a PNG.
    pub fn save(&self, output: AtomicFile) -> Result<()> {
        self.save_with(output, None)
    }

    /// Writes it as a PNG that also stores `scene`, whose first frame it should be.
    pub fn save_with(&self, output: AtomicFile, scene: Option<&Scene>) -> Result<()> {
        save_png(output, self.size, (ColorType::Rgb, BitDepth::Eight), self.bytes(), scene)
    }
}

pub fn save_png(
    mut output: AtomicFile,
    [width, height]: [u32; 2],
    (colours, depth): (ColorType, BitDepth),
    bytes: &[u8],
    scene: Option<&Scene>,
) -> Result<()> {
    output.write(|file| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(colours);
        encoder.set_depth(depth);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Adaptive);
        if let Some(scene) = scene {
            encoder.add_itxt_chunk(SCENE_KEYWORD.into(), scene.to_shared_toml())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(bytes)?;
        Ok(writer.finish()?)
    })?;
    output.finish()
}
