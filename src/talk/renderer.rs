//! Running a talk's steps. Each frame is passed to the present step's [`StepRenderer`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::background::{Background, Covered};
use super::experiment::Experiment;
use super::measuring::Measuring;
use super::slide_picture::SlidePicture;
use super::step::{Lanes, StepContext, StepRenderer};
use super::warm_up::WarmUp;
use super::{Findings, ON_THE_LADDER, Show, Step, Talk, ladder, lesson, proof, race, threads};
use crate::backend::{Availability, Backends, Kind, Method};
use crate::engine::{Lane, Player, State, fitting_view};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::render::Kernel;
use crate::scene::Scene;
use crate::system::energy::{PollRate, Reading};

/// A software adapter takes a fifth of a second to colour 1080 rows, and would hide every stutter.
const SOFTWARE_ROWS: f64 = 360.0;
const IDLE_LIMIT: Duration = Duration::from_secs(3);

struct RunningStep {
    renderer: Box<dyn StepRenderer>,
    /// The step starts again if one of these changes: the count of steps entered, the canvas, and the step's own scene.
    begun_for: (u64, [u32; 2], Option<Arc<Scene>>),
    began: Instant,
    done_since: Option<Instant>,
}

pub struct TalkRenderer {
    pub lanes: Lanes,
    pub picture: SlidePicture,
    /// The scene that it is drawing.
    pub scene: Option<Arc<Scene>>,
    /// Whether the talk needed the textbook kernel when the lanes were opened.
    pub has_textbook: bool,
    warm_up: WarmUp,
    /// The steps whose scenes this machine has turned out to be too slow for.
    too_slow: Vec<Step>,
    /// The talk's doublings of the race's pixels, as far as the machine has memory for them.
    doublings: i32,
    /// When the measurement of idle power began, and its first reading.
    idle: Option<(Instant, Option<Reading>)>,
    running: Option<RunningStep>,
}

impl TalkRenderer {
    /// `None` while CUDA is starting.
    pub fn open(backends: &mut Backends, talk: &mut Talk) -> Result<Option<Self>> {
        let (mut kinds, named) = (Vec::new(), talk.backends.clone());
        for kind in Kind::ALL.into_iter().filter(|kind| named.is_empty() || named.contains(kind)) {
            match backends.availability(kind) {
                Availability::Ready => kinds.push(kind),
                Availability::Missing(why) => talk.leave_out(kind, format!("is left out: {why}")),
                Availability::Unstarted | Availability::Starting => {
                    backends.start_cuda();
                    return Ok(None);
                }
            }
        }
        if kinds.is_empty() {
            kinds.push(Kind::Cpu);
        }
        let mut unopened: Vec<Method> = kinds.iter().map(|&kind| kind.folded()).collect();
        let gpus = kinds.iter().filter(|kind| kind.has_kernels()).count();
        if gpus > 0 && talk.needs_textbook() {
            unopened.insert(gpus, kinds[0].with(Kernel::Textbook));
        }
        let background = Lane::open(backends, backends.automatic().folded())?;
        let mut uncompiled = Vec::new();
        for slide in &talk.deck.slides {
            let scene = if backends.has_hardware() { &slide.scene } else { &slide.fallback };
            let compared = unopened.iter().filter(|_| slide.step.show.compares());
            uncompiled.extend(compared.chain([&background.wanted]).map(|&method| (scene.clone(), method)));
        }
        if talk.measures(&ON_THE_LADDER) {
            let benchmark = ladder::benchmark()?;
            uncompiled.extend(unopened.iter().map(|&method| (Some(benchmark.clone()), method)));
        }
        if talk.findings.recording_of(Show::Ladder).is_none() {
            (talk.findings.machine, talk.findings.threads) = (backends.machine(), backends.options.threads);
        }
        // A heavy race may be the reason why the last device was lost.
        talk.doublings = 0;
        Ok(Some(Self {
            lanes: Lanes { lanes: Vec::new(), background, comparison: None },
            picture: SlidePicture::new(backends.gpu()),
            scene: None,
            has_textbook: talk.needs_textbook(),
            warm_up: WarmUp { unopened, uncompiled },
            too_slow: Vec::new(),
            doublings: 0,
            idle: None,
            running: None,
        }))
    }

    /// The present step's own scene, if it has one.
    fn own_scene(&self, backends: &Backends, talk: &Talk) -> Option<Arc<Scene>> {
        let slide = talk.slide();
        let is_too_slow = self.too_slow.contains(&slide.step);
        if is_too_slow || !backends.has_hardware() { slide.fallback.clone() } else { slide.scene.clone() }
    }

    /// Draws in place of `player`, on its back ends. Returns whether there is a new picture.
    pub fn advance(
        &mut self,
        player: &mut Player,
        state: &mut State,
        talk: &mut Talk,
        now: Instant,
        window: View,
        present_ms: f64,
    ) -> Result<bool> {
        player.rest()?;
        let (own_scene, backends) = (self.own_scene(&player.backends, talk), &mut player.backends);
        let wanted = own_scene.clone().unwrap_or(state.showing.scene.clone());
        let Some(admitted) = player.admission.admit(backends, state, &wanted, window, now)? else { return Ok(false) };
        let canvas = self.canvas(backends, talk, &admitted.scene, window);
        let (show, begun_for) = (talk.step().show, (talk.steps_entered, canvas, own_scene));
        let is_warm = self.warm_up.is_over() && self.has_idled(talk, now);
        if is_warm && self.running.as_ref().is_none_or(|running| running.begun_for != begun_for) {
            (self.running, self.lanes.comparison) = (None, None);
            self.lanes.lanes.iter_mut().chain([&mut self.lanes.background]).try_for_each(|lane| lane.pane.rest())?;
            self.picture.fade_to_next();
            self.picture.resize(canvas);
            talk.findings.clear_step();
            self.running = Some(RunningStep {
                renderer: renderer_for(show, &talk.findings),
                begun_for,
                began: now,
                done_since: None,
            });
        }
        talk.findings.has_live_gpu = self.lanes.lanes.iter().any(|lane| backends.is_gpu(lane.pane.method.kind));
        if std::mem::replace(&mut talk.findings.is_warm, is_warm) != is_warm {
            if is_warm && talk.measures(&ON_THE_LADDER) && !talk.findings.has_live_gpu {
                talk.tell_speaker("No GPU takes part. `--recorded FILE` shows another machine's figures.".into());
            }
            talk.print_notes();
        }
        let began = self.running.as_ref().map_or(now, |running| running.began);
        talk.set_time(now.saturating_duration_since(began).as_secs_f64());
        let is_revealing = talk.is_revealing();
        let mut context = StepContext {
            step: show,
            now,
            scene: self.scene.insert(admitted.scene).clone(),
            clock: state.clock.time(),
            present_ms,
            canvas,
            energy: talk.meter.as_ref().and_then(|meter| meter.latest()),
            poll_rate: if is_warm { PollRate::Off } else { PollRate::Fast },
            is_overloaded: false,
            backends,
            picture: &mut self.picture,
            findings: &mut talk.findings,
            state,
        };
        if let Some(running) = &mut self.running {
            let is_done = running.renderer.advance(&mut self.lanes, &mut context)?;
            running.done_since = running.done_since.or(is_done.then_some(now)).filter(|_| !is_revealing);
        } else {
            self.warm_up.advance(&mut self.lanes, &mut context)?;
        }
        let StepContext { poll_rate, is_overloaded, .. } = context;
        if let Some(meter) = &talk.meter {
            meter.set_poll_rate(poll_rate);
        }
        if is_overloaded && !self.too_slow.contains(talk.step()) {
            self.too_slow.push(talk.step().clone());
        }
        note_absences(backends, talk);
        if let Some(recorder) = &mut talk.recorder {
            recorder.observe(&talk.findings)?;
        }
        if let Some(done_since) = self.running.as_ref().and_then(|running| running.done_since) {
            talk.move_on_if_due(now, done_since);
        }
        Ok(self.picture.finish(now))
    }

    fn canvas(&mut self, backends: &Backends, talk: &mut Talk, scene: &Arc<Scene>, window: View) -> [u32; 2] {
        let is_software = backends.gpu().is_some_and(|gpu| gpu.is_software());
        let usual = if is_software { (SOFTWARE_ROWS / f64::from(window.canvas[1])).min(1.0) } else { 1.0 };
        let scale = |doublings: i32| usual * 2f64.powf(f64::from(doublings) / 2.0);
        // One doubling at a time, so that several presses in one frame stop at the heaviest load that fits.
        while self.doublings != talk.doublings {
            let next = self.doublings + (talk.doublings - self.doublings).signum();
            let frame = || Frame::new(scene.clone(), 0.0, window.scaled(scale(next)));
            if next.abs() < self.doublings.abs() || race::is_affordable(&frame(), backends.gpu()) {
                self.doublings = next;
            } else {
                talk.doublings = self.doublings;
            }
        }
        fitting_view(scene, window, scale(self.doublings), backends.gpu()).canvas
    }

    /// Returns false while the machine's idle power is being measured, during which nothing may be drawn.
    fn has_idled(&mut self, talk: &mut Talk, now: Instant) -> bool {
        let reading = talk.meter.as_ref().and_then(|meter| meter.latest());
        let Some(reading) = reading.filter(|_| talk.findings.idle_watts.is_none() && self.running.is_none()) else {
            return true;
        };
        let (since, first) = self.idle.get_or_insert((now, None));
        if reading.at > *since + ladder::SETTLING {
            talk.findings.idle_watts = reading.watts_since(*first.get_or_insert(reading));
        }
        now - *since > IDLE_LIMIT
    }
}

fn renderer_for(show: Show, findings: &Findings) -> Box<dyn StepRenderer> {
    let is_recorded = findings.recording_of(show).is_some();
    match show {
        Show::Threads if is_recorded => Box::new(threads::Threads::Measured),
        _ if is_recorded => Box::new(Background::default()),
        Show::Lattice | Show::Octaves | Show::Warp => Box::new(lesson::Lesson::default()),
        Show::Colour | Show::Code | Show::Title | Show::Text | Show::Picture | Show::Link | Show::Fold => {
            Box::new(Background::default())
        }
        Show::Slides => Box::new(Covered),
        Show::Ladder | Show::Result => Box::new(ladder::LadderStep::default()),
        Show::Threads => Box::new(threads::Threads::Ladder(Box::default())),
        Show::Race => Box::new(race::Race::default()),
        Show::Proof => Box::new(proof::Lockstep::default()),
        Show::Difference => Box::new(proof::Difference::default()),
        Show::Load => Box::new(Measuring::new(Experiment::Load)),
        Show::Scaling => Box::new(Measuring::new(Experiment::Scaling)),
        Show::Divergence => Box::new(Measuring::new(Experiment::Divergence)),
        Show::Bandwidth => Box::new(Measuring::new(Experiment::Bandwidth)),
    }
}

fn note_absences(backends: &Backends, talk: &mut Talk) {
    for kind in Kind::ALL {
        if let Some(error) = backends.failure(kind) {
            talk.leave_out(kind, format!("failed: {error}"));
        }
    }
}
