//! Drawing whole pictures into main memory: for `render`, screenshots and thumbnails.

use super::{Pane, Tiler};
use crate::backend::{Backends, Method};
use crate::error::{Context, Error, Result};
use crate::frame::{Detail, Frame, View};
use crate::gpu::Gpu;
use crate::picture::{MemoryFinisher, Photo, Pixels};
use crate::render::Mix;

pub struct Offscreen {
    pub detail: Detail,
    pane: Pane,
    gpu: Option<Gpu>,
    finisher: MemoryFinisher,
    tiler: Tiler,
    tile: Pixels,
    photo: Photo,
}

impl Offscreen {
    pub fn new(backends: &Backends, method: Method) -> Result<Self> {
        Ok(Self {
            detail: Detail::Full,
            pane: Pane::new(backends, method)?,
            gpu: backends.gpu().cloned(),
            finisher: MemoryFinisher::default(),
            tiler: Tiler::default(),
            tile: Pixels::default(),
            photo: Photo::default(),
        })
    }

    /// `frame` says what each part of the canvas shows.
    pub fn draw(&mut self, size: [u32; 2], frame: impl Fn(View) -> Frame) -> Result<&Photo> {
        let [width, height] = size.map(|side| side as usize);
        let Photo { rgb, .. } = &mut self.photo;
        rgb.clear();
        rgb.try_reserve_exact(width * height).context(format_args!("cannot hold a picture of {width}x{height}"))?;
        rgb.resize(width * height, [0; 3]);

        for view in self.tiler.tiles(self.gpu.as_ref(), size, &frame)? {
            crate::system::interrupt::check()?;
            let (frame, form) = self.pane.at_detail(frame(view), self.detail);
            self.pane.draw(frame, form)?;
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
