//! One back end's pane in a talk. If the back end fails, the next in line takes the pane over.

use super::stage::StepContext;
use super::{Entrant, Strip};
use crate::backend::Kernel;
use crate::engine::Pane;
use crate::error::Result;
use crate::render::{Frame, View};

pub struct Lane {
    pub entrant: Entrant,
    pub pane: Pane,
}

impl Lane {
    pub fn is_stand_in(&self) -> bool {
        self.pane.kind != self.entrant.kind
    }

    /// Never abandons a frame under way, even for one of another scene: an animated scene is
    /// another in every frame.
    pub fn request(&mut self, context: &mut StepContext, frame: Frame) -> Result<()> {
        let outcome = if self.pane.is_busy() { Ok(()) } else { self.pane.request(frame) };
        self.survive(context, outcome)
    }

    /// Returns whether a picture was finished.
    pub fn collect(&mut self, context: &mut StepContext) -> Result<bool> {
        let outcome = self.pane.collect(false);
        self.survive(context, outcome)
    }

    pub fn show(&self, context: &mut StepContext, view: View) {
        if let Some(picture) = self.pane.picture() {
            context.board.put(context.now, view, picture);
        }
    }

    /// Shows the last frame if that is finished, and starts `frame`. Returns whether it was.
    pub fn play(&mut self, context: &mut StepContext, frame: Frame) -> Result<bool> {
        let is_fresh = self.collect(context)?;
        if is_fresh {
            self.show(context, frame.view);
        }
        self.request(context, frame).map(|()| is_fresh)
    }

    pub fn strip(&self) -> Strip {
        Strip {
            kind: self.pane.kind,
            stands_in_for: self.is_stand_in().then_some(self.entrant.kind),
            device: self.pane.device(),
            field_ms: None,
            fields_per_second: None,
            max_error: None,
        }
    }

    pub fn survive<T: Default>(&mut self, context: &mut StepContext, outcome: Result<T>) -> Result<T> {
        let Err(error) = outcome else { return outcome };
        let failed = self.pane.kind;
        context.set_aside(failed, error)?;
        self.pane.switch(context.backends, context.backends.fallback(failed), Kernel::Folded)?;
        Ok(T::default())
    }
}

/// The lanes that race, each with its strip of `canvas`.
pub fn strips(lanes: &mut [Lane], canvas: [u32; 2]) -> impl Iterator<Item = (&mut Lane, View)> {
    let racing: Vec<&mut Lane> = lanes.iter_mut().filter(|lane| lane.entrant.kernel == Kernel::Folded).collect();
    let count = racing.len() as u32;
    let view = move |index: u32| {
        let [left, right] = [index, index + 1].map(|edge| canvas[0] * edge / count);
        View { canvas, origin: [left, 0], size: [(right - left).max(1), canvas[1]] }
    };
    racing.into_iter().zip((0..).map(view))
}
