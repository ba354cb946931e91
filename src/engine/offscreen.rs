//! Drawing whole pictures into main memory: for `render`, screenshots and thumbnails.

use super::{Pane, Speed, Tiler};
use crate::backend::{Backends, Method};
use crate::error::{Context, Error, Result};
use crate::frame::{Detail, Frame, View};
use crate::gpu::Gpu;
use crate::picture::{Light, MemoryFinisher, Photo, Picture, Pixels};
use crate::render::{Form, Mix};

pub struct Offscreen {
    pub detail: Detail,
    pane: Pane,
    gpu: Option<Gpu>,
    finisher: MemoryFinisher,
    tiler: Tiler,
    tile: Pixels,
    photo: Photo,
    light: Light,
    is_tried: bool,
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
            light: Light::default(),
            is_tried: false,
        })
    }

    /// `frame` says what each part of the canvas shows.
    pub fn draw(&mut self, size: [u32; 2], frame: impl Fn(View) -> Frame) -> Result<&Photo> {
        make_room(&mut self.photo.rgb, size)?;
        // Key frames need more memory than `full` does, and `auto` needs less.
        let largest = if self.detail == Detail::Keyframes { self.detail } else { Detail::Full };
        for view in self.tiler.tiles(self.gpu.as_ref(), size, |view| self.pane.at_detail(frame(view), largest).0)? {
            self.try_look(&frame, view)?;
            let (frame, form) = self.pane.at_detail(frame(view), self.detail);
            let picture = paint(&mut self.pane, frame, form)?;
            self.tile.resize(view.size);
            self.finisher.finish(self.gpu.as_ref(), Mix::of(picture), &mut self.tile.values, view.size, view.origin)?;
            place(&mut self.photo.rgb, view, &self.tile.values, Pixels::unpack);
        }
        self.photo.size = size;
        Ok(&self.photo)
    }

    /// The same before it is encoded and dithered, and always at full detail.
    pub fn draw_light(&mut self, size: [u32; 2], frame: impl Fn(View) -> Frame) -> Result<&Light> {
        make_room(&mut self.light.values, size)?;
        for view in self.tiler.tiles(self.gpu.as_ref(), size, &frame)? {
            self.try_look(&frame, view)?;
            let tile = self.finisher.light(self.gpu.as_ref(), paint(&mut self.pane, frame(view), Form::Light)?)?;
            place(&mut self.light.values, view, &tile.values, std::convert::identity);
        }
        self.light.size = size;
        Ok(&self.light)
    }

    fn try_look(&mut self, frame: impl Fn(View) -> Frame, view: View) -> Result<()> {
        if std::mem::replace(&mut self.is_tried, true) {
            return Ok(());
        }
        Speed::check(&mut self.pane, self.gpu.as_ref(), &frame(view).scene, view)
    }
}

fn paint(pane: &mut Pane, frame: Frame, form: Form) -> Result<Picture<'_>> {
    crate::system::interrupt::check()?;
    pane.draw(frame, form)?;
    pane.picture().ok_or_else(|| Error::failure("the back end dropped its frame"))
}

fn make_room<T: Clone + Default>(values: &mut Vec<T>, size: [u32; 2]) -> Result<()> {
    let [width, height] = size.map(|side| side as usize);
    values.clear();
    values.try_reserve_exact(width * height).context(format_args!("cannot hold a picture of {width}x{height}"))?;
    values.resize(width * height, T::default());
    Ok(())
}

fn place<T: Copy, U>(whole: &mut [U], view: View, tile: &[T], convert: impl Fn(T) -> U) {
    let rows = whole.chunks_mut(view.canvas[0] as usize).skip(view.origin[1] as usize);
    for (row, drawn) in rows.zip(tile.chunks(view.size[0] as usize)) {
        row[view.origin[0] as usize..].iter_mut().zip(drawn).for_each(|(out, &value)| *out = convert(value));
    }
}
