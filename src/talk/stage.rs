//! Running a talk's steps: warming up, and handing each frame to the present step's act.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::act::{Act, Cast, Moment, StepContext};
use super::board::Board;
use super::{Show, Talk, ladder, lesson, load, proof, race};
use crate::backend::{Availability, Backends, Kind, Method};
use crate::engine::{Lane, Pane};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::picture::Picture;
use crate::render::{Form, Kernel, Mix};
use crate::scene::Scene;
use crate::system::energy::{Attention, Reading};

/// A software adapter takes a fifth of a second to colour 1080 rows, and would hide every stutter.
const SOFTWARE_ROWS: f64 = 360.0;
const WARM_UP_CANVAS: [u32; 2] = [64, 36];
const IDLE_LIMIT: Duration = Duration::from_secs(3);

struct Performance {
    act: Box<dyn Act>,
    /// The talk's visit and the canvas that it was begun for.
    occasion: (u64, [u32; 2]),
    began: Instant,
    done_since: Option<Instant>,
}

pub struct Stage {
    cast: Cast,
    board: Board,
    /// Still to be opened and warmed up, the last first.
    cold: Vec<Method>,
    /// When the machine was left idle to measure that, and the first reading since.
    idle: Option<(Instant, Option<Reading>)>,
    performance: Option<Performance>,
}

impl Stage {
    /// `None` while CUDA is starting.
    pub fn open(backends: &mut Backends, talk: &mut Talk) -> Result<Option<Self>> {
        let mut kinds = Vec::new();
        for kind in Kind::ALL.into_iter().filter(|kind| talk.backends.is_empty() || talk.backends.contains(kind)) {
            match backends.availability(kind) {
                Availability::Ready => kinds.push(kind),
                Availability::Missing(why) => talk.findings.leave_out(kind, format!("is left out: {why}")),
                Availability::Unstarted | Availability::Starting => {
                    backends.start_cuda();
                    return Ok(None);
                }
            }
        }
        if kinds.is_empty() {
            kinds.push(Kind::Cpu);
        }
        let mut cold: Vec<Method> = kinds.iter().map(|&kind| kind.folded()).collect();
        let gpus = kinds.iter().filter(|kind| kind.has_kernels()).count();
        if gpus > 0
            && talk.script.steps.iter().any(|step| matches!(step.show, Show::Ladder | Show::Load | Show::Result))
        {
            cold.insert(gpus, kinds[0].with(Kernel::Textbook));
        }
        let cast = Cast { lanes: Vec::new(), narrator: Lane::open(backends, backends.automatic().folded())? };
        talk.findings.machine = backends.machine();
        Ok(Some(Self { cast, board: Board::new(backends.gpu()), cold, idle: None, performance: None }))
    }

    pub fn picture(&self) -> Option<Mix<Picture<'_>>> {
        self.board.picture()
    }

    /// Returns whether there is a new picture.
    pub fn advance(&mut self, backends: &mut Backends, talk: &mut Talk, moment: &Moment) -> Result<bool> {
        let (now, canvas, show) = (moment.now, canvas(backends, moment), talk.step().show);
        let is_warm = self.cold.is_empty() && self.has_idled(talk, now);
        if is_warm && self.performance.as_ref().is_none_or(|running| running.occasion != (talk.visits, canvas)) {
            self.performance = None;
            let Cast { lanes, narrator } = &mut self.cast;
            lanes.iter_mut().chain([narrator]).try_for_each(|lane| lane.pane.rest())?;
            self.board.dissolve_to_next();
            talk.findings.clear_step();
            self.performance =
                Some(Performance { act: act(show), occasion: (talk.visits, canvas), began: now, done_since: None });
        }
        talk.findings.is_warm = is_warm;
        let mut context = StepContext {
            now,
            elapsed: self
                .performance
                .as_ref()
                .map_or(Duration::ZERO, |running| now.saturating_duration_since(running.began)),
            moment,
            canvas,
            energy: talk.meter.as_ref().and_then(|meter| meter.latest()),
            attention: if is_warm { Attention::Off } else { Attention::Close },
            backends,
            board: &mut self.board,
            findings: &mut talk.findings,
        };
        if let Some(running) = &mut self.performance {
            if running.act.advance(&mut self.cast, &mut context)? {
                running.done_since.get_or_insert(now);
            }
        } else if context.board.picture().is_none() {
            let frame = context.whole_frame();
            context.play(&mut self.cast.narrator, frame)?;
        } else if let Some(&method) = self.cold.last()
            && context.backends.prepare(&moment.scene, method)?
        {
            // One a frame, so that keys are heard between them.
            self.cold.pop();
            match warmed(context.backends, method, &moment.scene) {
                Ok(lane) => self.cast.lanes.push(lane),
                Err(error) => context.backends.set_aside(method.kind, error)?,
            }
        }
        for kind in Kind::ALL {
            if let Some(error) = context.backends.failure(kind) {
                context.findings.leave_out(kind, format!("failed: {error}"));
            }
        }
        talk.meter.iter().for_each(|meter| meter.attend(context.attention));
        if let Some(done_since) = self.performance.as_ref().and_then(|running| running.done_since) {
            talk.move_on_if_due(now, done_since);
        }
        Ok(self.board.finish(now))
    }

    /// Leaves the machine idle until its power is known, if there is a meter to know it by.
    fn has_idled(&mut self, talk: &mut Talk, now: Instant) -> bool {
        let reading = talk.meter.as_ref().and_then(|meter| meter.latest());
        let Some(reading) = reading.filter(|_| talk.findings.idle_watts.is_none() && self.performance.is_none()) else {
            return true;
        };
        let (since, first) = self.idle.get_or_insert((now, None));
        if reading.at > *since + ladder::SETTLING {
            talk.findings.idle_watts = reading.watts_since(*first.get_or_insert(reading));
        }
        now - *since > IDLE_LIMIT
    }
}

fn act(show: Show) -> Box<dyn Act> {
    match show {
        Show::Lattice | Show::Octaves | Show::Warp => Box::new(lesson::Lesson::new(show)),
        Show::Colour => Box::new(lesson::Finished),
        Show::Ladder | Show::Result => Box::new(ladder::LadderAct::new(show == Show::Ladder)),
        Show::Race => Box::new(race::Race::default()),
        Show::Proof => Box::new(proof::Lockstep::default()),
        Show::Difference => Box::new(proof::Difference::default()),
        Show::Load => Box::new(load::Load::default()),
    }
}

fn canvas(backends: &Backends, moment: &Moment) -> [u32; 2] {
    let is_software = backends.gpu().is_some_and(|gpu| gpu.is_software());
    let scale = if is_software { (SOFTWARE_ROWS / f64::from(moment.canvas[1])).min(1.0) } else { 1.0 };
    View::whole(moment.canvas).scaled(scale).canvas
}

/// A lane that has drawn the scene once.
fn warmed(backends: &Backends, method: Method, scene: &Arc<Scene>) -> Result<Lane> {
    let mut pane = Pane::new(backends, method)?;
    pane.colourist.time_every_picture();
    pane.draw(Frame::new(scene.clone(), 0.0, View::whole(WARM_UP_CANVAS)), Form::Light)?;
    Ok(Lane { wanted: method, pane })
}
