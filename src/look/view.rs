//! Which part of the canvas is drawn, and which field samples that takes.

use std::sync::Arc;

use crate::perlin::{Grid, Job};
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

    /// The samples under the view and `margin` more on each side, and the first one's place.
    pub fn grid(&self, margin: u32) -> (Grid, [i32; 2]) {
        let first = self.origin.map(|pixel| pixel as i32 - margin as i32);
        let (size, pitch) = (self.size.map(|side| side + 2 * margin), 1.0 / f64::from(self.canvas[1]));
        (Grid { size, origin: first.map(|index| f64::from(index) * pitch), pitch }, first)
    }
}

/// Everything that decides one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub job: Job,
    pub view: View,
    /// The place of the job's first sample among the canvas's.
    pub first_sample: [i32; 2],
}

impl Frame {
    pub fn new(scene: Arc<Scene>, time: f64, view: View) -> Self {
        let (grid, first_sample) = view.grid(0);
        Self { job: Job { scene, time, grid }, view, first_sample }
    }
}
