//! Before the first step, everything is compiled and run once, so that nothing stalls during the talk.

use std::sync::Arc;

use super::step::{Lanes, StepContext};
use crate::backend::{Backends, Method};
use crate::engine::{Lane, Pane};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::render::Form;
use crate::scene::Scene;

const CANVAS: [u32; 2] = [64, 36];

pub struct WarmUp {
    /// The back ends and kernels that are still to be opened, in reverse order.
    pub unopened: Vec<Method>,
    /// The scenes that are still to be compiled, each for one method. `None` is the window's scene.
    pub uncompiled: Vec<(Option<Arc<Scene>>, Method)>,
}

impl WarmUp {
    pub fn is_over(&self) -> bool {
        self.unopened.is_empty() && self.uncompiled.is_empty()
    }

    /// Does one thing in each frame, so that keys are handled in between.
    pub fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<()> {
        if context.picture.picture().is_none() {
            context.play(&mut lanes.background, context.whole_frame())?;
        } else if let Some(&method) = self.unopened.last() {
            if context.backends.prepare(&context.scene, method)? {
                self.unopened.pop();
                match warmed(context.backends, method, &context.scene) {
                    Ok(lane) => lanes.lanes.push(lane),
                    Err(error) => context.backends.set_aside(method.kind, error)?,
                }
            }
        } else {
            while let Some((scene, method)) = self.uncompiled.last()
                && context.backends.prepare(scene.as_ref().unwrap_or(&context.state.showing.scene), *method)?
            {
                self.uncompiled.pop();
            }
        }
        Ok(())
    }
}

/// A lane that has drawn the scene once.
fn warmed(backends: &Backends, method: Method, scene: &Arc<Scene>) -> Result<Lane> {
    let mut pane = Pane::new(backends, method)?;
    pane.colour_stage.time_every_picture();
    pane.draw(Frame::new(scene.clone(), 0.0, View::whole(CANVAS)), Form::Light)?;
    Ok(Lane { wanted: method, pane })
}
