//! The trait for the code that draws one step of a talk, and what that code is given in each frame.

use std::sync::Arc;
use std::time::Instant;

use super::slide_picture::SlidePicture;
use super::{Findings, Show};
use crate::backend::Backends;
use crate::engine::{Comparison, Lane, Live, State};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::render::{Form, Kernel};
use crate::scene::Scene;
use crate::system::energy::{PollRate, Reading};

pub trait StepRenderer {
    /// Draws one frame. Returns true, at least once, when the step has shown all that it has to show.
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool>;
}

pub struct Lanes {
    /// One for each back end and kernel, in the expected order from the slowest to the fastest.
    pub lanes: Vec<Lane>,
    /// Draws whatever is not a comparison, on the automatic back end.
    pub background: Lane,
    /// The present step's measurement. It runs between frames, beside the work that `Live` describes.
    pub comparison: Option<(Comparison, Live)>,
}

pub struct StepContext<'a> {
    pub step: Show,
    pub now: Instant,
    /// The scene of the present step.
    pub scene: Arc<Scene>,
    pub clock: f64,
    /// What showing the last frame cost.
    pub present_ms: f64,
    pub canvas: [u32; 2],
    pub energy: Option<Reading>,
    /// The step raises this if it wants more readings.
    pub poll_rate: PollRate,
    /// The step sets this if the machine is too slow for the scene.
    pub is_overloaded: bool,
    pub backends: &'a mut Backends,
    pub picture: &'a mut SlidePicture,
    pub findings: &'a mut Findings,
    pub state: &'a mut State,
}

impl StepContext<'_> {
    pub fn frame(&self, view: View) -> Frame {
        Frame::new(self.scene.clone(), self.clock, view)
    }

    pub fn whole_frame(&self) -> Frame {
        self.frame(View::whole(self.canvas))
    }

    /// Never abandons a frame under way, even for one of another scene, because some steps make a new scene for
    /// every frame.
    pub fn request(&mut self, lane: &mut Lane, frame: Frame) -> Result<()> {
        if lane.pane.is_busy() { Ok(()) } else { lane.request(self.backends, frame, Form::Light) }
    }

    pub fn show(&mut self, lane: &Lane, view: View) {
        if let Some(picture) = lane.pane.picture() {
            self.picture.put(view, picture);
        }
    }

    /// Shows the lane's last frame if that is finished, and starts `frame`. Returns whether it was.
    pub fn play(&mut self, lane: &mut Lane, frame: Frame) -> Result<bool> {
        let is_fresh = lane.collect(self.backends)?;
        // A picture that was started before a change of resolution has the wrong size.
        if is_fresh && lane.pane.picture().is_some_and(|picture| picture.size() == frame.view.size) {
            self.show(lane, frame.view);
        }
        self.request(lane, frame).map(|()| is_fresh)
    }
}

/// The lanes that race, each with its strip of `canvas`.
pub fn strips(lanes: &mut [Lane], canvas: [u32; 2]) -> impl Iterator<Item = (&mut Lane, View)> {
    let racing: Vec<&mut Lane> = lanes.iter_mut().filter(|lane| lane.wanted.kernel == Kernel::Folded).collect();
    let count = racing.len() as u32;
    let view = move |index: u32| {
        let [left, right] = [index, index + 1].map(|edge| canvas[0] * edge / count);
        View { canvas, origin: [left, 0], size: [(right - left).max(1), canvas[1]] }
    };
    racing.into_iter().zip((0..).map(view))
}
