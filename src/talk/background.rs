//! The moving scene behind a slide.

use super::step::{Lanes, StepContext, StepRenderer};
use crate::error::Result;
use crate::frame::View;
use crate::timing::Governor;

const WANTED_FPS: f64 = 60.0;
/// A flight that needs a lower resolution is better left to its step's fallback.
const LEAST_SCALE: f64 = 0.5;

/// Draws the scene with its own look, on the automatic back end.
#[derive(Default)]
pub struct Background {
    /// Only a flight has a governor, since it looks bad at a low frame rate.
    governor: Option<Governor>,
}

impl StepRenderer for Background {
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool> {
        let mut view = View::whole(context.canvas);
        if context.scene.camera.is_some() && context.backends.has_hardware() {
            let governor = self.governor.get_or_insert_with(|| Governor::down_to(WANTED_FPS, WANTED_FPS, 1.0));
            let pane = &mut lanes.background.pane;
            while let Some(work) = pane.timing().and(pane.work(0.0)) {
                governor.observe(context.now, work);
            }
            context.is_overloaded = governor.quality().scale < LEAST_SCALE;
            view = view.scaled(governor.quality().scale);
        }
        context.play(&mut lanes.background, context.frame(view))
    }
}

/// Draws nothing, for a slide that covers the scene.
pub struct Covered;

impl StepRenderer for Covered {
    fn advance(&mut self, _: &mut Lanes, _: &mut StepContext) -> Result<bool> {
        Ok(true)
    }
}
