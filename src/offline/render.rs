//! `render`: one frame to a file, as a picture or as raw fields.

use std::path::Path;
use std::sync::Arc;

use image::ImageEncoder;

use super::{cannot_run, npy};
use crate::backend::{self, Backends, Kernel, Kind};
use crate::engine::{NO_DRIVER_NOTICE, Pane};
use crate::error::{Context, Error, Result, note};
use crate::files::{self, Draft};
use crate::gpu::{Gpu, Request};
use crate::look::{Frame, Pixels, View};
use crate::perlin::Job;
use crate::scene::Scene;

/// Larger canvases are drawn in tiles, which bounds the memory of both host and device.
const LARGEST_TILE: u32 = 4096;

pub struct Render {
    pub scene: Arc<Scene>,
    pub time: f64,
    pub size: [u32; 2],
    /// `None` is `auto`.
    pub backend: Option<Kind>,
    pub kernel: Kernel,
    pub options: backend::Options,
}

impl Render {
    pub fn to_file(&self, path: &Path) -> Result<()> {
        match files::extension(path).as_str() {
            "png" => self.picture(path),
            "npy" => self.fields(path),
            _ => Err(Error::Input(format!("{}: the name must end in .png or .npy", path.display()))),
        }
    }

    fn fields(&self, path: &Path) -> Result<()> {
        let mut draft = Draft::new(path)?;
        let needs_gpu = !matches!(self.backend, Some(Kind::Cpu | Kind::Reference));
        let gpu = if needs_gpu { Gpu::open(Request::default()) } else { Err(Error::failure("none is needed")) };
        let backends = Backends::new(gpu, self.options);
        let kind = self.backend.unwrap_or_else(|| backends.automatic());
        let mut backend = backends.open(kind, self.kernel).map_err(cannot_run(kind))?;

        draft.write(|file| npy::write_header(file, self.scene.fields.len(), self.size))?;
        for tile in self.tiles(&backends) {
            let job = Job { scene: self.scene.clone(), time: self.time, grid: tile.grid(0).0 };
            let fields = backend::compute(backend.as_mut(), &job)?.to_memory()?;
            draft.write(|file| npy::write_tile(file, tile, &fields))?;
        }
        draft.finish()
    }

    fn picture(&self, path: &Path) -> Result<()> {
        let mut draft = Draft::new(path)?;
        let backends = Backends::new(Gpu::open(Request::default()), self.options);
        let kind = self.backend.unwrap_or_else(|| backends.automatic());
        let mut pane = Pane::new(&backends, kind, self.kernel).map_err(cannot_run(kind))?;
        if backends.gpu().is_none() && !self.scene.look.is_plain() {
            note(NO_DRIVER_NOTICE);
        }

        let [width, height] = self.size.map(|side| side as usize);
        let mut rgb: Vec<[u8; 3]> = Vec::new();
        rgb.try_reserve_exact(width * height).context(format_args!("cannot hold a picture of {width}x{height}"))?;
        rgb.resize(width * height, [0; 3]);
        let mut pixels = Pixels::default();
        for tile in self.tiles(&backends) {
            pane.draw(Frame::new(self.scene.clone(), self.time, tile))?;
            pane.read_picture(&mut pixels)?;
            let rows = rgb.chunks_mut(width).skip(tile.origin[1] as usize);
            for (row, drawn) in rows.zip(pixels.values.chunks(tile.size[0] as usize)) {
                row[tile.origin[0] as usize..]
                    .iter_mut()
                    .zip(drawn)
                    .for_each(|(out, &pixel)| *out = Pixels::unpack(pixel));
            }
        }
        draft.write(|file| {
            let encoder = image::codecs::png::PngEncoder::new(file);
            encoder
                .write_image(rgb.as_flattened(), self.size[0], self.size[1], image::ExtendedColorType::Rgb8)
                .map_err(std::io::Error::other)
        })?;
        draft.finish()
    }

    fn tiles(&self, backends: &Backends) -> impl Iterator<Item = View> {
        View::tiles(self.size, backends.gpu().map_or(LARGEST_TILE, |gpu| gpu.max_side().min(LARGEST_TILE)))
    }
}
