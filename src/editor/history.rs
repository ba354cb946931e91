//! The stacks of steps for undo and redo.

use std::time::Instant;

use crate::playback::{PaletteSource, SceneSource};
use crate::scene::Scene;
use crate::settings::{SAVE_DELAY, Value};

const MOST_STEPS: usize = 200;

/// How something was before the user changed it.
pub enum UndoStep {
    Tuning(SceneSource, Box<Scene>),
    StyleValues([Option<Value>; 4]),
    /// The two differ if the palette on screen was dropped or given as a flag.
    Palette {
        shown: Option<PaletteSource>,
        stored: Option<Value>,
    },
}

impl UndoStep {
    fn is_of_the_same_thing(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tuning(one, _), Self::Tuning(other, _)) => one.name == other.name,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct History {
    steps: Vec<UndoStep>,
    /// How things were before each undo.
    undone: Vec<UndoStep>,
    last_change: Option<Instant>,
}

impl History {
    /// Changes that follow closely, as in one drag of a slider, make one step.
    pub fn record(&mut self, now: Instant, earlier: UndoStep) {
        self.undone.clear();
        let is_soon =
            self.last_change.replace(now).is_some_and(|last| now.saturating_duration_since(last) < SAVE_DELAY);
        if !(is_soon && self.steps.last().is_some_and(|last| last.is_of_the_same_thing(&earlier))) {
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

    pub fn take_last(&mut self, direction: Direction) -> Option<UndoStep> {
        self.end_step();
        if direction == Direction::Undo { self.steps.pop() } else { self.undone.pop() }
    }

    /// Keeps what a step in `direction` has replaced, for a step the other way.
    pub fn keep_replaced(&mut self, direction: Direction, replaced: UndoStep) {
        if direction == Direction::Undo { self.undone.push(replaced) } else { self.steps.push(replaced) }
    }

    pub fn has_step(&self, direction: Direction) -> bool {
        match direction {
            Direction::Undo => !self.steps.is_empty(),
            Direction::Redo => !self.undone.is_empty(),
        }
    }
}
