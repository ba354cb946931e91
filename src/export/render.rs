//! `render`: a picture, raw fields, or an animation, to files.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::inputs::Inputs;
use super::raw::FieldSource;
use super::repeats::Repeats;
use super::still::Still;
use super::track::Track;
use super::video::{DEEP_FORMATS, Encoder, Format, HDR_FORMATS, Signal, Video};
use super::{background, cannot_run, npy, progress_bar};
use crate::backend::{self, Backends, Kind};
use crate::engine::{NO_DRIVER_NOTICE, Offscreen, Tiler};
use crate::error::{Error, Result};
use crate::frame::{Detail, Frame, View};
use crate::gpu::{Gpu, Request};
use crate::picture::HDR_HEADROOM;
use crate::render::Kernel;
use crate::scene::table::suggest;
use crate::scene::{Look, Scene};
use crate::system::files::{self, AtomicFile};
use crate::system::{machine, note};

/// This many numbered frames are compared with the inputs before the first is drawn, and later ones in their turn.
const FRAMES_CHECKED_AHEAD: u64 = 100_000;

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
    /// It applies only to pictures. Raw fields are always exact.
    pub detail: Detail,
    pub options: backend::Options,
    pub is_deep: bool,
    pub is_hdr: bool,
    /// A field's name or number, for a height map in place of the picture.
    pub field: Option<String>,
    pub sound: Option<PathBuf>,
    pub inputs: Inputs,
}

/// What each part of the canvas shows at one moment.
type Moment<'a> = &'a dyn Fn(View) -> Frame;

/// Every frame's time comes from its number, so each run gives the same frames.
struct FrameSequence {
    count: u64,
    fps: f64,
    track: Option<Track>,
}

impl Render {
    pub fn to_file(&self, path: &Path) -> Result<()> {
        let refuse = |why: &str| Err(Error::Input(format!("{}: {why}", path.display())));
        let extension = files::extension(path);
        let still = Still::named(&extension, self.is_deep);
        let video = if path == Path::new("-") { Some(Format::Stream) } else { Format::named(&extension) };
        if extension != "npy" {
            // The whole picture must fit in memory, as drawn and as encoded, with room for a driver. Tiles are then
            // sized to what is left.
            let is_plain = self.field.is_none() && !self.is_deep && !self.is_hdr && video != Some(Format::Mov);
            let least = if is_plain { Still::Png } else { Still::DeepPng };
            let bytes = still.unwrap_or(least).bytes_a_pixel().max(least.bytes_a_pixel());
            let [width, height] = self.size.map(u64::from);
            machine::check_memory(bytes * width * height, format_args!("--size {width}x{height}"))?;
        }
        let is_animated = self.duration.is_some() || self.sound.is_some();
        match (still, video) {
            _ if self.looped && !is_animated => refuse("--loop needs --duration"),
            (None, None) if extension != "npy" => {
                refuse("the name must end in .png, .jpg, .exr, .npy, .mp4, .webm, .mov, .mkv or .gif, or be -")
            }
            (None | Some(Still::Jpeg), _) if self.field.is_some() => refuse("--field is for .png and .exr"),
            (_, Some(_)) if !is_animated => refuse("a video needs --duration"),
            (_, Some(format)) => self.video(path, format),
            _ if self.is_hdr && still != Some(Still::Exr) => refuse(HDR_FORMATS),
            (Some(Still::Jpeg), _) if self.is_deep => refuse(DEEP_FORMATS),
            (Some(still), _) if !is_animated || numbered(path, 0).is_some() => self.pictures(path, still, is_animated),
            _ if is_animated => {
                refuse("with --duration or --sound, the name must be like %04d.png, or a video's, like a.mp4")
            }
            _ => self.fields(path),
        }
    }

    fn output(&self, path: &Path) -> Result<AtomicFile> {
        self.inputs.check_output(path).and_then(|()| AtomicFile::new(path))
    }

    fn fields(&self, path: &Path) -> Result<()> {
        let (mut output, mut source) = (self.output(path)?, self.field_source()?);
        output.write(|file| npy::write_header(file, self.scene.fields.len(), self.size))?;
        let moment = |view: View| Frame::new(source.scene.clone(), self.time, view);
        let tiles = Tiler::default().tiles(source.backends.gpu(), self.size, moment)?;
        for frame in tiles.into_iter().map(moment).collect::<Vec<_>>() {
            let fields = source.compute(&frame)?;
            output.write(|file| npy::write_tile(file, frame.view, &fields))?;
        }
        output.finish()
    }

    fn field_source(&self) -> Result<FieldSource> {
        let needs_gpu = !matches!(self.backend, Some(Kind::Cpu | Kind::Reference));
        let gpu = if needs_gpu { Gpu::open(self.request()) } else { Err(Error::failure("none is needed")) };
        let backends = Backends::new(gpu, self.options.clone());
        let kind = self.backend.unwrap_or_else(|| backends.automatic());
        let backend = backends.open(kind.with(self.kernel)).map_err(cannot_run(kind))?;
        // Raw fields need no margin for a look.
        let scene = Arc::new(Scene { look: Look::plain().clone(), ..Scene::clone(&self.scene) });
        Ok(FieldSource { backend, backends, scene })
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

    fn pictures(&self, path: &Path, still: Still, is_animated: bool) -> Result<()> {
        let sequence =
            if is_animated { self.sequence(60.0)? } else { FrameSequence { count: 1, fps: 1.0, track: None } };
        let name = |index: u64| numbered(path, index).filter(|_| is_animated).unwrap_or(path.into());
        let output = |index: u64| self.output(&name(index));
        (0..sequence.count.min(FRAMES_CHECKED_AHEAD)).try_for_each(|index| self.inputs.check_output(&name(index)))?;
        // A path that cannot be written is reported before a device is opened.
        output(0)?;
        let Some(field) = self.field_index()? else {
            let (mut offscreen, carried) =
                (self.offscreen()?, (!is_animated).then(|| self.scene.starting_at(self.time)));
            // A still is drawn with the sky that it carries, so that it opens as the same picture.
            let scene = if is_animated { self.scene.clone() } else { self.scene.without_place(self.time).into() };
            return self.animate(&scene, &sequence, |index, moment, repeats| {
                still.save(&mut offscreen, self.size, moment, carried.as_ref(), output(index)?, repeats)
            });
        };
        let mut source = self.field_source()?;
        self.animate(&source.scene.clone(), &sequence, |index, moment, repeats| {
            let heights = source.heights(field, self.size, moment)?;
            repeats.observe(bytemuck::cast_slice(&heights));
            still.save_heights(self.size, &heights, output(index)?)
        })
    }

    fn field_index(&self) -> Result<Option<usize>> {
        let (fields, Some(wanted)) = (&self.scene.fields, &self.field) else { return Ok(None) };
        let named =
            fields.iter().position(|field| field.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(wanted)));
        named.or(wanted.parse().ok().filter(|&index| index < fields.len())).map(Some).ok_or_else(|| {
            let names: Vec<String> =
                fields.iter().zip(0..).map(|(field, index)| field.name.clone().unwrap_or(index.to_string())).collect();
            Error::Input(format!("--field: the scene has no field `{wanted}`; {}", suggest(wanted, &names)))
        })
    }

    fn video(&self, path: &Path, format: Format) -> Result<()> {
        let signal = format.signal(self.is_deep, self.is_hdr)?;
        if format == Format::Stream && std::io::stdout().is_terminal() {
            return Err(Error::input("-o - writes a video; pipe it into a program such as `ffmpeg -i -`"));
        }
        let (output, sequence) =
            ((format != Format::Stream).then(|| self.output(path)).transpose()?, self.sequence(format.usual_fps())?);
        let track = self.sound.as_deref().map(|file| (file, sequence.count as f64 / sequence.fps));
        let video = Video { format, signal, size: self.size, fps: sequence.fps, track };
        let mut encoder = Encoder::start(video, output.as_ref().map(AtomicFile::location))?;
        let mut offscreen = self.offscreen()?;
        self.animate(&self.scene, &sequence, |_, moment, repeats| {
            let mut push = |bytes: &[u8]| {
                repeats.observe(bytes);
                encoder.push(bytes)
            };
            match signal {
                Signal::Bytes => push(offscreen.draw(self.size, moment)?.bytes()),
                Signal::Words => push(bytemuck::cast_slice(&offscreen.draw_light(self.size, moment)?.to_srgb_words())),
                Signal::Pq => push(bytemuck::cast_slice(&offscreen.draw_light(self.size, moment)?.to_pq_planes())),
                Signal::Studio => {
                    push(bytemuck::cast_slice(&offscreen.draw_light(self.size, moment)?.to_srgb_planes()))
                }
            }
        })?;
        encoder.finish()?;
        output.map_or(Ok(()), AtomicFile::finish)
    }

    fn sequence(&self, usual_fps: f64) -> Result<FrameSequence> {
        let track = self.sound.as_deref().map(|file| Track::read(file, self.duration)).transpose()?;
        let (duration, fps) =
            (self.duration.or(track.as_ref().map(|track| track.length)), self.fps.unwrap_or(usual_fps));
        Ok(FrameSequence {
            count: ((duration.unwrap_or_default().as_secs_f64() * fps).round() as u64).max(1),
            fps,
            track,
        })
    }

    fn animate(
        &self,
        scene: &Arc<Scene>,
        FrameSequence { count, fps, track }: &FrameSequence,
        mut take: impl FnMut(u64, Moment, &mut Repeats) -> Result<()>,
    ) -> Result<()> {
        let progress = (*count > 1).then(|| progress_bar(*count)).transpose()?;
        let mut repeats = Repeats::default();
        for index in 0..*count {
            let (seconds, headroom) = (index as f64 / fps, if self.is_hdr { HDR_HEADROOM } else { 1.0 });
            let sound = track.as_ref().map(|track| track.at(seconds)).unwrap_or_default();
            let frame = |view: View| match self.looped {
                true => Frame::on_loop(scene, self.time, view, *count as f64 / fps, index as f64 / *count as f64),
                false => Frame::new(scene.clone(), self.time + seconds, view),
            };
            take(index, &|view| Frame { sound, headroom, ..frame(view) }, &mut repeats)?;
            if let Some(progress) = &progress {
                progress.inc(1);
                background::report_progress((index + 1) as f64 / *count as f64);
            }
        }
        drop(progress);
        if self.looped && repeats.are_all_the_same() {
            note(
                "every frame of this loop is the same; try a longer --duration or a higher --speed, because a look's \
                 `phase` stands still in a loop that is shorter than a quarter of its period",
            );
        }
        Ok(())
    }
}

/// `pattern` with `index` in place of the `%d` or `%04d` in its file name.
fn numbered(pattern: &Path, index: u64) -> Option<PathBuf> {
    let (before, rest) = pattern.file_name()?.to_str()?.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let width = if digits.is_empty() { 0 } else { usize::from(digits.parse::<u8>().ok()?) };
    Some(pattern.with_file_name(format!("{before}{index:0width$}{after}")))
}
