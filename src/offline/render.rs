//! `render`: a picture, raw fields, or an animation, to files.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::video::{self, Encoder};
use super::{cannot_run, npy, progress_bar};
use crate::backend::{self, Backends, Kind};
use crate::engine::{NO_DRIVER_NOTICE, Offscreen, Tiler};
use crate::error::{Error, Result};
use crate::frame::{Detail, Frame, View};
use crate::gpu::{Gpu, Request};
use crate::picture::Photo;
use crate::render::Kernel;
use crate::scene::{Look, Scene};
use crate::system::files::{self, Draft};
use crate::system::{interrupt, machine, note};

pub struct Render {
    pub scene: Arc<Scene>,
    pub time: f64,
    pub size: [u32; 2],
    /// `None` for a single frame.
    pub duration: Option<Duration>,
    /// `None` for the format's usual rate.
    pub fps: Option<f64>,
    pub looped: bool,
    /// `None` is `auto`.
    pub backend: Option<Kind>,
    pub kernel: Kernel,
    /// Of pictures. Raw fields are always exact.
    pub detail: Detail,
    pub options: backend::Options,
}

impl Render {
    pub fn to_file(&self, path: &Path) -> Result<()> {
        let refuse = |why: &str| Err(Error::Input(format!("{}: {why}", path.display())));
        let extension = files::extension(path);
        if extension != "npy" {
            // The whole picture as drawn and as encoded, and room for a driver. The tiles then fit what is left.
            let [width, height] = self.size.map(u64::from);
            machine::check_memory(3 * 3 * width * height, format_args!("--size {width}x{height}"))?;
        }
        match (extension.as_str(), video::Format::named(&extension), self.duration) {
            (_, _, None) if self.looped => refuse("--loop needs --duration"),
            ("png", _, None) => self.still(path),
            ("npy", _, None) => self.fields(path),
            ("png", _, Some(duration)) if numbered(path, 0).is_some() => self.numbered_pictures(path, duration),
            ("png" | "npy", _, Some(_)) => {
                refuse("with --duration, the name must be like %04d.png, or end in .mp4, .webm or .gif")
            }
            (_, Some(format), Some(duration)) => self.video(path, format, duration),
            (_, Some(_), None) => refuse("a video needs --duration"),
            _ => refuse("the name must end in .png, .npy, .mp4, .webm or .gif"),
        }
    }

    fn fields(&self, path: &Path) -> Result<()> {
        let mut draft = Draft::new(path)?;
        let needs_gpu = !matches!(self.backend, Some(Kind::Cpu | Kind::Reference));
        let gpu = if needs_gpu { Gpu::open(self.request()) } else { Err(Error::failure("none is needed")) };
        let backends = Backends::new(gpu, self.options.clone());
        let kind = self.backend.unwrap_or_else(|| backends.automatic());
        let mut backend = backends.open(kind.with(self.kernel)).map_err(cannot_run(kind))?;

        draft.write(|file| npy::write_header(file, self.scene.fields.len(), self.size))?;
        // Raw fields need no margin for a look.
        let scene = Arc::new(Scene { look: Look::plain().clone(), ..Scene::clone(&self.scene) });
        let frame = |view: View| Frame::new(scene.clone(), self.time, view);
        for tile in Tiler::default().tiles(backends.gpu(), self.size, frame)? {
            interrupt::check()?;
            let fields = backend::compute(backend.as_mut(), &frame(tile).job)?.to_memory()?;
            draft.write(|file| npy::write_tile(file, tile, &fields))?;
        }
        draft.finish()
    }

    fn request(&self) -> Request {
        self.options.request(self.backend == Some(Kind::Cuda))
    }

    fn offscreen(&self) -> Result<Offscreen> {
        let backends = Backends::new(Gpu::open(self.request()), self.options.clone());
        let kind = self.backend.unwrap_or_else(|| backends.automatic());
        let mut offscreen = Offscreen::new(&backends, kind.with(self.kernel)).map_err(cannot_run(kind))?;
        offscreen.detail = self.detail;
        if backends.gpu().is_none() && !self.scene.look.is_plain() {
            note(NO_DRIVER_NOTICE);
        }
        Ok(offscreen)
    }

    fn still(&self, path: &Path) -> Result<()> {
        let draft = Draft::new(path)?;
        let frame = |view: View| Frame::new(self.scene.clone(), self.time, view);
        self.offscreen()?.draw(self.size, frame)?.save_with(draft, Some(&self.scene.starting_at(self.time)))
    }

    fn numbered_pictures(&self, pattern: &Path, duration: Duration) -> Result<()> {
        self.animate(duration, self.fps.unwrap_or(60.0), |index, photo| {
            photo.save(Draft::new(&numbered(pattern, index).unwrap_or_default())?)
        })
    }

    fn video(&self, path: &Path, format: video::Format, duration: Duration) -> Result<()> {
        let (draft, fps) = (Draft::new(path)?, self.fps.unwrap_or(format.usual_fps()));
        let mut encoder = Encoder::start(format, self.size, fps, draft.location())?;
        self.animate(duration, fps, |_, photo| encoder.push(photo.bytes()))?;
        encoder.finish()?;
        draft.finish()
    }

    /// Every frame's time comes from its number, so each run gives the same frames.
    fn animate(&self, duration: Duration, fps: f64, mut take: impl FnMut(u64, &Photo) -> Result<()>) -> Result<()> {
        let count = ((duration.as_secs_f64() * fps).round() as u64).max(1);
        let mut offscreen = self.offscreen()?;
        let progress = progress_bar(count)?;
        for index in 0..count {
            let frame = |view: View| match self.looped {
                true => Frame::on_loop(&self.scene, self.time, view, count as f64 / fps, index as f64 / count as f64),
                false => Frame::new(self.scene.clone(), self.time + index as f64 / fps, view),
            };
            take(index, offscreen.draw(self.size, frame)?)?;
            progress.inc(1);
        }
        Ok(())
    }
}

/// `pattern` with `index` in place of the `%d` or `%04d` in its file name.
fn numbered(pattern: &Path, index: u64) -> Option<std::path::PathBuf> {
    let (before, rest) = pattern.file_name()?.to_str()?.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let width = if digits.is_empty() { 0 } else { usize::from(digits.parse::<u8>().ok()?) };
    Some(pattern.with_file_name(format!("{before}{index:0width$}{after}")))
}
