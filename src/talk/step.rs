//! The trait for the code that draws one step of a talk, and what that code is given in each frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Findings;
use super::slide_picture::SlidePicture;
use crate::backend::Backends;
use crate::engine::{Gap, Lane, Statistics};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::render::{Form, Kernel};
use crate::scene::Scene;
use crate::system::energy::{Attention, Reading};

pub trait StepRenderer {
    /// Returns true, once or from then on, when it has shown all that it has to show.
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool>;

    /// Called after the frame has been presented, for work that must not hold it up.
    fn use_gap(&mut self, _backends: &mut Backends, _gap: Gap) -> Result<()> {
        Ok(())
    }
}

pub struct Lanes {
    /// One for each back end and kernel, in the expected order from the slowest to the fastest.
    pub lanes: Vec<Lane>,
    /// Draws whatever is not a comparison, on the automatic back end.
    pub background: Lane,
}

/// What the window asks of one frame.
pub struct FrameInput {
    pub now: Instant,
    /// The scene of the present step.
    pub scene: Arc<Scene>,
    /// The scene that the window plays, for steps that name none.
    pub usual_scene: Arc<Scene>,
    pub clock: f64,
    pub is_paused: bool,
    pub window: View,
    /// What showing the last frame cost.
    pub present_ms: f64,
}

pub struct StepContext<'a> {
    pub now: Instant,
    /// Since the step began.
    pub elapsed: Duration,
    pub input: &'a FrameInput,
    pub canvas: [u32; 2],
    pub energy: Option<Reading>,
    /// The step raises this if it wants more readings.
    pub attention: Attention,
    /// The step sets this if the machine is too slow for the scene.
    pub is_overloaded: bool,
    pub backends: &'a mut Backends,
    pub picture: &'a mut SlidePicture,
    pub findings: &'a mut Findings,
    pub statistics: &'a mut Statistics,
}

impl StepContext<'_> {
    pub fn frame(&self, view: View) -> Frame {
        Frame::new(self.input.scene.clone(), self.input.clock, view)
    }

    pub fn whole_frame(&self) -> Frame {
        self.frame(View::whole(self.canvas))
    }

    /// Never abandons a frame under way, even for one of another scene: an animated scene is
    /// another in every frame.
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
