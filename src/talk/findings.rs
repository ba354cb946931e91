//! What a talk has measured in this run. Nothing else is ever shown as a figure.

use crate::backend::{Kind, Method};
use crate::engine::Lane;
use crate::system::energy::BySensor;
use crate::system::machine::Machine;
use crate::timing::Samples;

/// One back end, timed while no other ran.
#[derive(Clone, Debug)]
pub struct Rung {
    pub method: Method,
    pub device: String,
    /// Milliseconds, in the order of [`Rung::STAGES`].
    pub stages: [Samples; 4],
    /// For one frame, above idle.
    pub joules: Option<f64>,
}

impl Rung {
    pub const STAGES: [&str; 4] = ["field", "transfer", "look", "present"];

    pub fn new(method: Method, device: String) -> Self {
        Self { method, device, stages: Default::default(), joules: None }
    }

    pub fn medians(&self) -> [Option<f64>; 4] {
        self.stages.each_ref().map(|samples| samples.percentiles().map(|all| all.p50))
    }

    pub fn field_ms(&self) -> Option<f64> {
        self.medians()[0]
    }
}

/// What the chart shows.
#[derive(Clone, Debug, Default)]
pub struct Ladder {
    pub scene: String,
    pub size: [u32; 2],
    pub rungs: Vec<Rung>,
}

impl Ladder {
    /// What the others are compared with: `reference`, or without it the first.
    pub fn baseline(&self) -> Option<&Rung> {
        self.rungs.iter().find(|rung| rung.method.kind == Kind::Reference).or(self.rungs.first())
    }

    pub fn speed_up(&self, rung: &Rung) -> Option<f64> {
        Some(self.baseline()?.field_ms()? / rung.field_ms().filter(|&ms| ms > 0.0)?)
    }
}

/// One back end's part of the canvas.
#[derive(Clone, Debug)]
pub struct Strip {
    pub kind: Kind,
    /// The back end whose strip it was until that failed.
    pub stands_in_for: Option<Kind>,
    pub device: String,
    pub field_ms: Option<f64>,
    pub fields_per_second: Option<f64>,
    pub max_error: Option<f32>,
}

impl Strip {
    /// With no figures yet.
    pub(super) fn of(lane: &Lane) -> Self {
        Self {
            kind: lane.pane.method.kind,
            stands_in_for: lane.is_stand_in().then_some(lane.wanted.kind),
            device: lane.pane.device(),
            field_ms: None,
            fields_per_second: None,
            max_error: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Measuring,
    /// Field and transfer.
    Ms(f64),
    /// Not tried, because a lighter load was already too slow.
    Skipped,
    /// The device or the memory is too small.
    TooLarge,
}

#[derive(Clone, Debug)]
pub struct LoadRow {
    pub method: Method,
    pub device: String,
    pub cells: Vec<Cell>,
}

/// The first octave's lattice, in shares of the window's width and height.
#[derive(Clone, Debug, Default)]
pub struct LatticeSketch {
    pub lines: [Vec<f32>; 2],
    /// Each point, and its gradient along the window's x and y.
    pub gradients: Vec<([f32; 2], [f32; 2])>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub is_warm: bool,
    pub machine: Machine,
    /// The back ends that were left out or have failed, and why.
    pub absent: Vec<(Kind, String)>,
    pub idle_watts: Option<BySensor>,
    pub ladder: Ladder,
    /// How many rungs the whole ladder has, and how many are finished.
    pub rungs_planned: usize,
    pub rungs_finished: usize,
    /// The largest error of any strip.
    pub max_error: Option<f32>,
    pub loads: Vec<LoadRow>,
    // The rest belongs to the present step.
    pub strips: Vec<Strip>,
    pub lattice: Option<LatticeSketch>,
    /// A few words beside the title.
    pub remark: String,
}

impl Findings {
    pub(super) fn clear_step(&mut self) {
        (self.strips, self.lattice, self.remark) = Default::default();
    }

    pub(super) fn leave_out(&mut self, kind: Kind, why: String) {
        if self.absent.iter().all(|(known, _)| *known != kind) {
            self.absent.push((kind, why));
        }
    }
}
