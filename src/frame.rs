//! Which part of the canvas is drawn, and which field samples that takes.

use std::sync::Arc;

use crate::field::{Grid, Job};
use crate::scene::Scene;

/// The longest side of a canvas, in pixels.
pub const MAX_SIDE: u32 = 16_384;
/// How far bloom spreads, in canvas heights, and how many of its texels span the canvas's height.
const BLOOM_REACH: f64 = 0.1;
const BLOOM_ROWS: u32 = 180;
/// `shaders/streamlines.wgsl` has the same three.
const ROOTS_PER_UNIT: f64 = 60.0;
pub const SEGMENTS: u32 = 24;
const STROKE_LENGTH: f64 = 0.15;
/// Enough for a canvas fifteen times as wide as it is high, at the widest zoom.
const MAX_ROOT_COLUMNS: u32 = 2048;
/// Looks see time modulo this many seconds, unless a loop gives them another cycle.
const CYCLE: f64 = 4096.0;

/// A rectangle of a canvas, in pixels. Neighbouring views join without a seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub canvas: [u32; 2],
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl View {
    pub fn whole(canvas: [u32; 2]) -> Self {
        Self { canvas, origin: [0; 2], size: canvas }
    }

    /// Covers the canvas, row by row, with views of at most `side` pixels a side.
    pub fn tiles(canvas: [u32; 2], side: u32) -> impl Iterator<Item = Self> {
        let starts = move |axis: usize| (0..canvas[axis]).step_by(side as usize);
        starts(1).flat_map(move |y| {
            starts(0).map(move |x| Self {
                canvas,
                origin: [x, y],
                size: [side.min(canvas[0] - x), side.min(canvas[1] - y)],
            })
        })
    }

    /// The same part of a canvas with `scale` times the pixels a side.
    pub fn scaled(&self, scale: f64) -> Self {
        let scaled =
            |pixels: [u32; 2], least: u32| pixels.map(|side| ((f64::from(side) * scale).round() as u32).max(least));
        Self { canvas: scaled(self.canvas, 1), origin: scaled(self.origin, 0), size: scaled(self.size, 1) }
    }

    /// The position of the canvas's top left corner. Zoom keeps its middle in place.
    pub fn corner(&self, zoom: f64) -> [f64; 2] {
        self.canvas.map(|side| 0.5 * f64::from(side) / f64::from(self.canvas[1]) * (1.0 - 1.0 / zoom))
    }

    /// The scene's fields under the view, without the margins that a look needs.
    pub fn bare_job(&self, scene: &Scene, clock: f64) -> Job {
        scene.job(scene.time_at(clock), self.grid(scene.zoom, 0))
    }

    /// The samples under the view, and `margin` more on each side.
    fn grid(&self, zoom: f64, margin: u32) -> Grid {
        let (corner, pitch) = (self.corner(zoom), 1.0 / (f64::from(self.canvas[1]) * zoom));
        let origin = [0, 1].map(|axis| corner[axis] + (f64::from(self.origin[axis]) - f64::from(margin)) * pitch);
        Grid { size: self.size.map(|side| side + 2 * margin), origin, pitch }
    }

    /// The side of a bloom texel, in pixels.
    pub fn bloom_step(&self) -> u32 {
        self.canvas[1].div_ceil(BLOOM_ROWS)
    }

    /// How many pixels beyond the view the look is run, because their bloom spreads into it.
    fn bloom_margin(&self, scene: &Scene) -> u32 {
        scene
            .look
            .bloom()
            .map_or(0, |_| (BLOOM_REACH * f64::from(self.canvas[1])).ceil() as u32 + 3 * self.bloom_step())
    }

    /// How many pixels beyond that the look reads fields.
    fn reach(&self, scene: &Scene) -> u32 {
        let look = &scene.look;
        let reach = look.reach + if look.has_streamlines { STROKE_LENGTH + 0.005 } else { 0.0 };
        let neighbours = if reach > 0.0 { 3 } else { u32::from(look.reads_slopes) };
        (reach * f64::from(self.canvas[1]) * scene.zoom).ceil() as u32 + neighbours
    }
}

/// Everything that decides one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub scene: Arc<Scene>,
    pub job: Job,
    pub view: View,
    /// The fields reach this far beyond the view, so that neither the canvas's edge nor a tile's
    /// is a special case. The look is run on all of them but the outer `inset`.
    pub margin: u32,
    pub inset: u32,
    /// The look's time repeats after this many seconds, and this share of them has gone by.
    pub cycle: f64,
    pub turn: f64,
    /// Scales the light: the scene's brightness, or less in a fade from or to black.
    pub brightness: f64,
}

impl Frame {
    pub fn new(scene: Arc<Scene>, clock: f64, view: View) -> Self {
        let (time, inset) = (scene.time_at(clock), view.reach(&scene));
        let margin = inset + view.bloom_margin(&scene);
        Self {
            brightness: scene.brightness,
            job: scene.job(time, view.grid(scene.zoom, margin)),
            scene,
            view,
            margin,
            inset,
            cycle: CYCLE,
            turn: (time / CYCLE).rem_euclid(1.0),
        }
    }

    /// The frame `turn` of the way round a loop of `seconds`, which begins near `clock`.
    pub fn on_loop(scene: &Scene, clock: f64, view: View, seconds: f64, turn: f64) -> Self {
        let cycle = seconds * scene.speed;
        Self { cycle, turn, ..Self::new(scene.on_loop(scene.time_at(clock), cycle, turn).into(), clock, view) }
    }

    pub fn dimmed(self, light: f64) -> Self {
        Self { brightness: self.brightness * light, ..self }
    }

    /// The size of what the look is run on.
    pub fn lit_size(&self) -> [u32; 2] {
        self.job.grid.size.map(|side| side - 2 * self.inset)
    }

    /// The first of the squares under the fields that each root a streamline, and their number.
    pub fn roots(&self) -> ([i32; 2], [u32; 2]) {
        let Grid { origin, pitch, .. } = self.job.grid;
        // On a canvas of a few pixels the margin is many canvases wide; that much is not needed.
        let margin = f64::from(self.margin) * pitch;
        let needed = margin.min(0.5);
        let first = origin.map(|start| ((start + margin - needed) * ROOTS_PER_UNIT).floor() as i32);
        let count = |side: u32| ((f64::from(side) * pitch + 2.0 * needed) * ROOTS_PER_UNIT) as u32 + 2;
        (first, self.view.size.map(|side| count(side).min(MAX_ROOT_COLUMNS)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_streamline_shader_has_the_same_constants() {
        let expected = format!(
            "const ROOTS_PER_UNIT = {ROOTS_PER_UNIT:?};\nconst SEGMENTS = {SEGMENTS}u;\nconst STROKE_LENGTH = {STROKE_LENGTH};"
        );
        assert!(include_str!("../shaders/streamlines.wgsl").contains(&expected));
    }
}
