//! Which part of the canvas is drawn, and which field samples that takes.

mod detail;
pub mod dither;
mod flight;
mod keys;
mod path;
mod plain;
mod view;

use std::sync::Arc;

pub use detail::{Detail, pixels_per_second};
pub use flight::Flight;
use keys::Loop;
pub use keys::{Between, KeySeries, key_interval};
pub use path::Pose;
pub use plain::PlainTable;
pub use view::{Framing, Patch, View};

use crate::field::{Grid, Job};
use crate::scene::{Camera, Look, Scene, Sound, round_loop};

/// The longest side of a canvas, in pixels.
pub const MAX_SIDE: u32 = 16_384;
/// How far bloom spreads, in canvas heights, and how many of its texels span the canvas's height.
const BLOOM_REACH: f64 = 0.0832;
const BLOOM_ROWS: u32 = 180;
/// `shaders/streamlines.wgsl` has the same three.
const ROOTS_PER_UNIT: f64 = 60.0;
pub const SEGMENTS: u32 = 24;
pub const STROKE_LENGTH: f64 = 0.15;
/// Enough for a canvas fifteen times as wide as it is high, at the widest zoom.
const MAX_ROOT_COLUMNS: u32 = 2048;
/// From this size on, the clouds are so soft that one sample does for 2x2 pixels.
const ROWS_FOR_COARSE_CLOUDS: f64 = 900.0;
/// Looks see time modulo this many seconds, unless a loop gives them another cycle.
const CYCLE: f64 = 4096.0;

/// Everything that decides one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub scene: Arc<Scene>,
    pub job: Job,
    pub view: View,
    /// The samples that the picture is made from.
    pub drawn: Patch,
    /// The fields reach this many samples further, so that neither the canvas's edge nor a tile's
    /// is a special case. The look is run on all of them but the outer `inset`.
    pub margin: u32,
    pub inset: u32,
    /// The look's samples from one of the fields' to the next. Above 1, the look interpolates them.
    pub field_step: u32,
    /// The look's time repeats after this many seconds, and this share of them has gone by.
    pub cycle: f64,
    pub turn: f64,
    /// The seconds for which `moving_noise` has gone forward, and on a loop aside.
    pub noise_time: [f64; 2],
    /// Scales the light: the scene's brightness, or less in a fade from or to black.
    pub brightness: f64,
    /// The brightest light that may be made, over white.
    pub headroom: f64,
    pub sound: Sound,
    pub on_loop: Option<Loop>,
    /// It is made from key frames, and its own fields are not computed.
    pub between: Option<Between>,
    pub is_key: bool,
}

impl Frame {
    /// At full detail.
    pub fn new(scene: Arc<Scene>, clock: f64, view: View) -> Self {
        let time = scene.time_at(clock);
        Self::at(scene, time, view)
    }

    /// At the scene's own `time`.
    fn at(scene: Arc<Scene>, time: f64, view: View) -> Self {
        let drawn = view.patch(1.0);
        let (margin, inset) = margins(&scene.look, scene.zoom, view.canvas[1].into());
        let job = match Flight::new(&scene, time, view) {
            Some(flight) if scene.look.reads_ground() => flight.job(&scene, time),
            _ => scene.job(time, view.grid(scene.zoom, drawn.grown(margin))),
        };
        Self {
            brightness: scene.brightness,
            headroom: 1.0,
            sound: Sound::default(),
            job,
            drawn,
            scene,
            view,
            margin,
            inset,
            field_step: 1,
            cycle: CYCLE,
            turn: (time / CYCLE).rem_euclid(1.0),
            noise_time: [time, 0.0],
            on_loop: None,
            between: None,
            is_key: false,
        }
    }

    /// The frame `turn` of the way round a loop of `seconds`, which begins near `clock`.
    pub fn on_loop(scene: &Scene, clock: f64, view: View, seconds: f64, turn: f64) -> Self {
        Self::round(
            Loop { scene: scene.clone().into(), time: scene.time_at(clock), cycle: seconds * scene.speed },
            turn,
            view,
        )
    }

    fn round(path: Loop, turn: f64, view: View) -> Self {
        let Loop { time, cycle, .. } = path;
        let [forward, aside] = round_loop(cycle, turn);
        let noise_time = [time + forward, aside];
        let frame = Self::at(path.scene.on_loop(time, cycle, turn).into(), time, view);
        Self { cycle, turn, noise_time, on_loop: Some(path), ..frame }
    }

    /// The same moment with half the pixels a side, at `auto`.
    pub fn halved(&self) -> Self {
        Self::at(self.scene.clone(), self.job.time, self.view.scaled(0.5)).at_detail(Detail::Auto, &self.scene.look)
    }

    /// The scene to read speeds from. That of a loop's frame stands still, so this is the one that it was made from.
    pub(crate) fn moving_scene(&self) -> &Scene {
        self.on_loop.as_ref().map_or(&self.scene, |path| &path.scene)
    }

    /// What `phase` gives a look.
    pub fn phase(&self, period: f64) -> f64 {
        (self.turn * (self.cycle / period + 0.75).floor()).fract()
    }

    pub fn dimmed(self, light: f64) -> Self {
        Self { brightness: self.brightness * light, ..self }
    }

    /// What the look is run on.
    pub fn lit(&self) -> Patch {
        self.drawn.grown(self.margin - self.inset)
    }

    /// That, and the margin that it can read.
    pub fn grid(&self) -> Grid {
        self.view.grid(self.scene.zoom, self.drawn.grown(self.margin))
    }

    /// Those that the fields have, unless they lie on the ground.
    pub fn field_samples(&self) -> Patch {
        let samples = self.drawn.grown(self.margin);
        if self.field_step == 1 { samples } else { samples.coarsened(self.field_step).grown(1) }
    }

    pub fn flight(&self) -> Option<Flight> {
        Flight::new(&self.scene, self.job.time, self.view)
    }

    /// A flat scene sees the sky as a camera would that stands on the ground.
    pub fn flight_or_fixed_camera(&self) -> Flight {
        let fixed = Camera { height: 0.0, speed: 0.0, horizon: 0.5, ..Camera::default() };
        Flight::of(self.scene.camera.unwrap_or(fixed), &self.scene, self.job.time, self.view)
    }

    /// The samples of the look's draft, if it has one: all that a cubic needs for [`Self::lit`].
    pub fn draft(&self) -> Option<Patch> {
        Some(self.lit().coarsened(self.scene.look.depth?.draft?.step).grown(2))
    }

    /// The same for the clouds, if they have a pass of their own.
    pub fn clouds(&self) -> Option<Patch> {
        let step = 1 + u32::from(f64::from(self.view.canvas[1]) * self.scene.zoom >= ROWS_FOR_COARSE_CLOUDS);
        let has_pass = self.scene.look.has_cloud_pass() && self.scene.active_sky().is_some();
        has_pass.then(|| self.lit().coarsened(step).grown(2))
    }

    /// The fields' column (`axis` 0) or row under one of the view's, at full detail. Fields on the
    /// ground are seen from above, with the far end at the top.
    pub fn sample_under(&self, axis: usize, pixel: usize) -> usize {
        if !self.scene.look.reads_ground() {
            return pixel + self.margin as usize;
        }
        let side = self.job.fine.grid.size[axis] as usize;
        let sample = ((self.view.origin[axis] as usize + pixel) * side / self.view.canvas[axis] as usize).min(side - 1);
        if axis == 0 { sample } else { side - 1 - sample }
    }

    pub fn framing(&self) -> Framing {
        let Patch { first, spacing, .. } = self.drawn;
        let start = [0, 1].map(|axis| f64::from(self.view.origin[axis]) / spacing - f64::from(first[axis]));
        Framing { pixels: self.view.size, start, spacing }
    }

    /// The side of a bloom texel in samples, and the texels that lie wholly within [`Self::lit`]:
    /// how far into it they begin, and their number. They are fixed to the canvas, so tiles agree.
    pub fn bloom_texels(&self) -> (u32, [u32; 2], [u32; 2]) {
        let (lit, step) = (self.lit(), bloom_step(f64::from(self.view.canvas[1]) / self.drawn.spacing));
        let start = lit.first.map(|first| (-first).rem_euclid(step as i32) as u32);
        (step, start, [0, 1].map(|axis| lit.size[axis].saturating_sub(start[axis]) / step))
    }

    /// The first of the squares under the fields that each root a streamline, and their number.
    pub fn roots(&self) -> ([i32; 2], [u32; 2]) {
        let Grid { origin, pitch, .. } = self.grid();
        // On a canvas of a few pixels the margin is many canvases wide; that much is not needed.
        let margin = f64::from(self.margin) * pitch;
        let needed = margin.min(0.5);
        let first = origin.map(|start| ((start + margin - needed) * ROOTS_PER_UNIT).floor() as i32);
        let count = |side: u32| ((f64::from(side) * pitch + 2.0 * needed) * ROOTS_PER_UNIT) as u32 + 2;
        (first, self.drawn.size.map(|side| count(side).min(MAX_ROOT_COLUMNS)))
    }
}

/// For a canvas that is `rows` samples high.
fn bloom_step(rows: f64) -> u32 {
    (rows / f64::from(BLOOM_ROWS)).ceil() as u32
}

/// [`Frame::margin`] and [`Frame::inset`].
fn margins(look: &Look, zoom: f64, rows: f64) -> (u32, u32) {
    let reach = look.reach + if look.has_streamlines { STROKE_LENGTH + 0.005 } else { 0.0 };
    let neighbours = if reach > 0.0 { 3 } else { u32::from(look.reads_slopes) };
    let (inset, step) = ((reach * rows * zoom).ceil() as u32 + neighbours, bloom_step(rows));
    // Two more texels for the spline that enlarges the glow, and one that may be cut.
    let spread = look.bloom().map_or(0, |_| ((BLOOM_REACH * rows) as u32 / step + 3) * step);
    (inset + spread, inset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_streamline_shader_has_the_same_constants() {
        let expected = format!(
            "const ROOTS_PER_UNIT = {ROOTS_PER_UNIT:?};\nconst SEGMENTS = {SEGMENTS}u;\nconst STROKE_LENGTH = {STROKE_LENGTH};"
        );
        assert!(include_str!("../../shaders/streamlines.wgsl").contains(&expected));
    }
}
