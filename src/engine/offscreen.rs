//! Drawing whole pictures into main memory: for `render`, screenshots and thumbnails.

use super::Pane;
use crate::backend::{Backends, Method};
use crate::error::{Context, Error, Result};
use crate::frame::{Frame, View};
use crate::gpu::Gpu;
use crate::picture::{MemoryFinisher, Photo, Pixels};
use crate::render::{Form, Mix};

const TILE_STEP: u32 = 256;

pub struct Offscreen {
    pane: Pane,
    gpu: Option<Gpu>,
    finisher: MemoryFinisher,
    tile: Pixels,
    photo: Photo,
}

impl Offscreen {
    /// Larger canvases are drawn in tiles, which bounds the memory of both host and device.
    pub const LARGEST_TILE: u32 = 4096;

    pub fn new(backends: &Backends, method: Method) -> Result<Self> {
        Ok(Self {
            pane: Pane::new(backends, method)?,
            gpu: backends.gpu().cloned(),
            finisher: MemoryFinisher::default(),
            tile: Pixels::default(),
            photo: Photo::default(),
        })
    }

    /// Tiles of the canvas whose fields, with their margins, fit the device.
    pub fn tiles(gpu: Option<&Gpu>, canvas: [u32; 2], frame: impl Fn(View) -> Frame) -> Result<Vec<View>> {
        let fits =
            |&side: &u32| View::tiles(canvas, side).next().zip(gpu).is_none_or(|(first, gpu)| gpu.fits(&frame(first)));
        let side = (1..=Self::LARGEST_TILE / TILE_STEP).rev().map(|steps| steps * TILE_STEP).find(fits);
        let too_far = || {
            Error::failure(
                "at this size and zoom the look reaches further than this adapter's largest texture; lower either",
            )
        };
        Ok(View::tiles(canvas, side.ok_or_else(too_far)?).collect())
    }

    /// `frame` says what each part of the canvas shows.
    pub fn draw(&mut self, size: [u32; 2], frame: impl Fn(View) -> Frame) -> Result<&Photo> {
        let [width, height] = size.map(|side| side as usize);
        let Photo { rgb, .. } = &mut self.photo;
        rgb.clear();
        rgb.try_reserve_exact(width * height).context(format_args!("cannot hold a picture of {width}x{height}"))?;
        rgb.resize(width * height, [0; 3]);

        for view in Self::tiles(self.gpu.as_ref(), size, &frame)? {
            crate::system::interrupt::check()?;
            self.pane.draw(frame(view), Form::Finished)?;
            let picture = self.pane.picture().ok_or_else(|| Error::failure("the back end dropped its frame"))?;
            self.tile.resize(view.size);
            self.finisher.finish(self.gpu.as_ref(), Mix::of(picture), &mut self.tile.values, view.size, view.origin)?;
            let rows = rgb.chunks_mut(width).skip(view.origin[1] as usize);
            for (row, drawn) in rows.zip(self.tile.values.chunks(view.size[0] as usize)) {
                row[view.origin[0] as usize..]
                    .iter_mut()
                    .zip(drawn)
                    .for_each(|(out, &pixel)| *out = Pixels::unpack(pixel));
            }
        }
        self.photo.size = size;
        Ok(&self.photo)
    }
}
