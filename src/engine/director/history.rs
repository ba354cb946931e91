//! What undo goes back to.

use std::ffi::OsString;
use std::mem::discriminant;
use std::path::PathBuf;
use std::time::Instant;

use super::unsaved::REST;
use crate::scene::Scene;

const MOST_STEPS: usize = 200;

/// How something was before the user changed it.
pub enum Earlier {
    /// What finds the scene, and its values.
    Tuning(PathBuf, Box<Scene>),
    Dials([Option<f64>; 3]),
    Palette {
        text: Option<OsString>,
        /// False if it was dropped or given as a flag.
        is_saved: bool,
    },
}

#[derive(Default)]
pub struct History {
    steps: Vec<Earlier>,
    last_change: Option<Instant>,
}

impl History {
    /// One drag of a slider or a colour is one step.
    pub fn note(&mut self, now: Instant, earlier: Earlier) {
        let is_soon = self.last_change.replace(now).is_some_and(|last| now.saturating_duration_since(last) < REST);
        if !(is_soon && self.steps.last().map(discriminant) == Some(discriminant(&earlier))) {
            if self.steps.len() == MOST_STEPS {
                self.steps.remove(0);
            }
            self.steps.push(earlier);
        }
    }

    /// The next change is a step of its own, however soon it comes.
    pub fn end_step(&mut self) {
        self.last_change = None;
    }

    pub fn take_last(&mut self) -> Option<Earlier> {
        self.end_step();
        self.steps.pop()
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}
