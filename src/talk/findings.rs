//! What a talk has measured, in this run or in a recorded one. Nothing else is ever shown as a figure.

use std::collections::BTreeMap;

use super::experiment::{Experiment, Table};
use super::script::Show;
use super::slow_motion::SlowMotion;
use crate::backend::{Kind, Method};
use crate::engine::Lane;
use crate::system::energy::BySensor;
use crate::system::machine::Machine;
use crate::timing::Samples;

/// One back end, timed while no other ran.
#[derive(Clone, Debug)]
pub struct LadderRow {
    pub method: Method,
    pub device: String,
    /// False for a software adapter.
    pub is_gpu: bool,
    /// Milliseconds, in the order of [`LadderRow::STAGES`].
    pub stages: [Samples; 4],
    /// For one frame, above idle.
    pub joules: Option<f64>,
    /// The date, if it comes from a recording. It is kept here so that a saved chart carries it too.
    pub recorded_on: Option<String>,
}

impl LadderRow {
    pub const STAGES: [&str; 4] = ["field", "transfer", "look", "present"];

    pub fn new(method: Method, device: String, is_gpu: bool) -> Self {
        Self { method, device, is_gpu, stages: Default::default(), joules: None, recorded_on: None }
    }

    pub fn medians(&self) -> [Option<f64>; 4] {
        self.stages.each_ref().map(|samples| samples.percentiles().map(|all| all.p50))
    }

    /// Field and transfer: all that differs between back ends, and so what every comparison uses.
    pub fn ms(&self) -> Option<f64> {
        let [field, transfer] = [0, 1].map(|stage| self.stages[stage].percentiles());
        Some(field?.p50 + transfer?.p50).filter(|&ms| ms > 0.0)
    }
}

/// What the chart shows.
#[derive(Clone, Debug, Default)]
pub struct Ladder {
    pub scene: String,
    pub size: [u32; 2],
    pub rungs: Vec<LadderRow>,
    /// What `reference` takes on one thread.
    pub one_core_ms: Option<f64>,
}

impl Ladder {
    pub fn rung(&self, kind: Kind) -> Option<&LadderRow> {
        self.rungs.iter().find(|rung| rung.method.kind == kind)
    }

    /// `reference`, `cpu` and the best GPU, each with its time, as far as they were measured.
    pub fn milestones(&self) -> Vec<(&LadderRow, f64)> {
        let timed = |rung| Some((rung, LadderRow::ms(rung)?));
        let gpu = self.rungs.iter().filter(|rung| rung.is_gpu).filter_map(timed).min_by(|a, b| a.1.total_cmp(&b.1));
        [Kind::Reference, Kind::Cpu].into_iter().filter_map(|kind| timed(self.rung(kind)?)).chain(gpu).collect()
    }

    /// Compared with `reference`, or without that with the first rung.
    pub fn speed_up(&self, rung: &LadderRow) -> Option<f64> {
        Some(self.rung(Kind::Reference).or(self.rungs.first())?.ms()? / rung.ms()?)
    }
}

/// One back end's part of the canvas.
#[derive(Clone, Debug)]
pub struct Strip {
    pub kind: Kind,
    /// The back end whose strip it was until that failed.
    pub stands_in_for: Option<Kind>,
    pub device: String,
    /// Field and transfer.
    pub ms: Option<f64>,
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
            ms: None,
            fields_per_second: None,
            max_error: None,
        }
    }
}

/// The first octave's lattice, in shares of the window's width and height.
#[derive(Clone, Debug, Default)]
pub struct LatticeSketch {
    pub lines: [Vec<f32>; 2],
    /// Each point, and its gradient along the window's x and y.
    pub gradients: Vec<([f32; 2], [f32; 2])>,
}

/// A back end that was left out or has failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Absence {
    pub kind: Kind,
    pub why: String,
}

impl std::fmt::Display for Absence {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.kind.name(), self.why)
    }
}

/// How the race is going, beyond its strips.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub canvas: [u32; 2],
    /// The window's. No strip can beat it, and on a software adapter it is what holds them all back.
    pub fps: Option<f64>,
    pub is_paused: bool,
}

/// Which findings come from a recording. The others are measured here.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// When and on which machine.
    pub label: String,
    pub has_ladder: bool,
    pub experiments: Vec<Experiment>,
    pub max_error: Option<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub is_warm: bool,
    pub recorded: Option<Recorded>,
    /// Whether one of the back ends that run here is on a GPU.
    pub has_live_gpu: bool,
    /// The machine that the ladder is measured on, and how many threads its CPU back ends have.
    pub machine: Machine,
    pub threads: usize,
    pub absent: Vec<Absence>,
    pub idle_watts: Option<BySensor>,
    pub ladder: Ladder,
    /// How many rungs the whole ladder has, and how many are finished.
    pub rungs_planned: usize,
    pub rungs_finished: usize,
    /// The largest error of any strip.
    pub max_error: Option<f32>,
    /// Those of the experiments that have been begun.
    pub tables: BTreeMap<Experiment, Table>,
    /// The time since the present step began. This and the rest belong to that step.
    pub seconds: f64,
    pub strips: Vec<Strip>,
    pub race: Option<Conditions>,
    pub slow_motion: Option<SlowMotion>,
    pub lattice: Option<LatticeSketch>,
    /// A few words beside the title.
    pub remark: String,
}

impl Findings {
    /// The recording, if a step of this kind takes its figures from there.
    pub fn recording_of(&self, show: Show) -> Option<&Recorded> {
        self.recorded.as_ref().filter(|recorded| match show {
            Show::Ladder | Show::Threads | Show::Result => recorded.has_ladder,
            _ => Experiment::of(show).is_some_and(|experiment| recorded.experiments.contains(&experiment)),
        })
    }

    /// Whether a GPU takes part in a step of this kind.
    pub fn has_gpu(&self, show: Show) -> bool {
        match self.recording_of(show) {
            None => self.has_live_gpu,
            Some(_) => {
                let on_the_ladder = self.ladder.rungs.iter().any(|rung| rung.is_gpu);
                self.table_of(show).map_or(on_the_ladder, |(_, table)| table.has_gpu())
            }
        }
    }

    pub fn table_of(&self, show: Show) -> Option<(&Experiment, &Table)> {
        self.tables.get_key_value(&Experiment::of(show)?)
    }

    pub fn whole_table(&self, experiment: Experiment) -> Option<&Table> {
        self.tables.get(&experiment).filter(|table| table.is_whole())
    }

    pub fn has_whole_ladder(&self) -> bool {
        self.rungs_planned > 0 && self.rungs_finished >= self.rungs_planned
    }

    pub(super) fn clear_step(&mut self) {
        (self.seconds, self.strips, self.race, self.slow_motion, self.lattice, self.remark) = Default::default();
    }
}
