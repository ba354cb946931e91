//! A talk: steps that explain the noise and compare the back ends. [`Talk`] is its plain data, which
//! the slides read, and `Stage` is all that can be lost with a device.

mod act;
mod board;
mod findings;
mod ladder;
mod lesson;
mod load;
mod projector;
mod proof;
mod race;
mod script;
pub mod slides;
mod stage;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub use findings::{Cell, Findings, Ladder, LatticeSketch, LoadRow, Rung, Strip};
pub use load::{BUDGET_MS, LOADS};
pub use projector::Projector;
use script::Step;
pub use script::{BUILT_IN_TALK, Script, Show};

use crate::backend::Kind;
use crate::system::energy::Meter;

/// What a clicker asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Next,
    Previous,
    First,
    Race,
    Blank,
}

pub struct Talk {
    pub script: Script,
    pub place: usize,
    /// Counts entries into steps, so that the stage knows when to begin one.
    visits: u64,
    pub is_blank: bool,
    /// Whether the steps follow each other by the clock, round and round.
    is_automatic: bool,
    /// Empty for all that can run.
    backends: Vec<Kind>,
    pub findings: Findings,
    meter: Option<Meter>,
}

impl Talk {
    pub fn new(script: Script, backends: Vec<Kind>, is_automatic: bool) -> Self {
        let meter = script.measures().then(Meter::start);
        Self {
            script,
            place: 0,
            visits: 0,
            is_blank: false,
            is_automatic,
            backends,
            findings: Findings::default(),
            meter,
        }
    }

    pub fn step(&self) -> &Step {
        &self.script.steps[self.place]
    }

    pub fn follow(&mut self, cue: Cue) {
        // As in slide programs, any key brings a blank screen back, and does nothing else.
        if std::mem::take(&mut self.is_blank) {
            return;
        }
        let place = match cue {
            Cue::Next => Some(self.place + 1).filter(|&next| next < self.script.steps.len()),
            Cue::Previous => self.place.checked_sub(1),
            Cue::First => Some(0),
            Cue::Race => self.script.steps.iter().position(|step| step.show == Show::Race),
            Cue::Blank => return self.is_blank = true,
        };
        if let Some(place) = place {
            self.enter(place);
        }
    }

    fn enter(&mut self, place: usize) {
        (self.place, self.visits) = (place, self.visits + 1);
        self.findings.clear_step();
    }

    /// `done_since` is when the step had shown all that it has to show.
    fn move_on_if_due(&mut self, now: Instant, done_since: Instant) {
        let is_due = now.saturating_duration_since(done_since) >= Duration::from_secs_f64(self.step().seconds);
        if self.is_automatic && is_due && !self.is_blank && self.script.steps.len() > 1 {
            self.enter((self.place + 1) % self.script.steps.len());
        }
    }
}
