//! Rectangles of the canvas: in pixels, and in the samples that a look is run on.

use crate::field::{Grid, Job};
use crate::scene::Scene;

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

    pub(super) fn grown_within_canvas(&self, margin: u32) -> Self {
        let origin = self.origin.map(|start| start.saturating_sub(margin));
        // A scaled view may end a pixel beyond its canvas.
        let end = |axis: usize| self.origin[axis] + self.size[axis];
        let size = [0, 1].map(|axis| (end(axis) + margin).min(self.canvas[axis]).max(end(axis)) - origin[axis]);
        Self { origin, size, ..*self }
    }

    /// The position of the canvas's top left corner. Zoom keeps its middle in place.
    pub fn corner(&self, zoom: f64) -> [f64; 2] {
        self.canvas.map(|side| 0.5 * f64::from(side) / f64::from(self.canvas[1]) * (1.0 - 1.0 / zoom))
    }

    /// The scene's fields under the view, without the margins that a look needs.
    pub fn bare_job(&self, scene: &Scene, clock: f64) -> Job {
        scene.job(scene.time_at(clock), self.grid(scene.zoom, self.patch(1.0)))
    }

    /// The view's own pixels; or at a wider `spacing`, all the samples that a cubic needs for them.
    pub(super) fn patch(&self, spacing: f64) -> Patch {
        if spacing == 1.0 {
            return Patch { first: self.origin.map(|pixel| pixel as i32), size: self.size, spacing };
        }
        let before = |pixel: u32| ((f64::from(pixel) + 0.5) / spacing - 0.5).floor() as i32;
        let first = self.origin.map(|pixel| before(pixel) - 1);
        let size = [0, 1].map(|axis| (before(self.origin[axis] + self.size[axis] - 1) + 3 - first[axis]) as u32);
        Patch { first, size, spacing }
    }

    pub(super) fn grid(&self, zoom: f64, patch: Patch) -> Grid {
        let (corner, pitch) = (self.corner(zoom), patch.spacing / (f64::from(self.canvas[1]) * zoom));
        Grid { size: patch.size, origin: [0, 1].map(|axis| corner[axis] + f64::from(patch.first[axis]) * pitch), pitch }
    }
}

/// A rectangle of samples. They are counted from the canvas's corner, so neighbouring views share theirs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub first: [i32; 2],
    pub size: [u32; 2],
    /// In pixels.
    pub spacing: f64,
}

impl Patch {
    pub fn grown(self, margin: u32) -> Self {
        Self {
            first: self.first.map(|first| first - margin as i32),
            size: self.size.map(|side| side + 2 * margin),
            ..self
        }
    }

    /// The samples, `step` times as far apart, that lie over these.
    pub(super) fn coarsened(self, step: u32) -> Self {
        let first = self.first.map(|first| first.div_euclid(step as i32));
        let last = |axis: usize| (self.first[axis] + self.size[axis] as i32 - 1).div_euclid(step as i32);
        let size = [0, 1].map(|axis| (last(axis) - first[axis] + 1) as u32);
        Self { first, size, spacing: self.spacing * f64::from(step) }
    }
}

/// Where a view lies in a picture of its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    pub pixels: [u32; 2],
    /// The view's top left corner, in samples from the picture's.
    pub start: [f64; 2],
    pub spacing: f64,
}

impl Framing {
    /// A sample for each pixel.
    pub fn whole(pixels: [u32; 2]) -> Self {
        Self { pixels, start: [0.0; 2], spacing: 1.0 }
    }

    /// Such samples hold all that the look has to show, and are enlarged sharply. A picture that is
    /// small for lack of time is enlarged softly.
    pub fn is_coarse(self) -> bool {
        self.spacing > 1.0
    }

    /// The view's size in samples.
    pub fn extent(self) -> [f64; 2] {
        self.pixels.map(|side| f64::from(side) / self.spacing)
    }
}
