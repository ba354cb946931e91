//! Running a talk's steps. Each frame is passed to the present step's [`StepRenderer`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::background::Background;
use super::slide_picture::SlidePicture;
use super::step::{FrameInput, Lanes, StepContext, StepRenderer};
use super::warm_up::WarmUp;
use super::{ON_THE_LADDER, Show, Step, Talk, ladder, lesson, load, proof, race, slides, threads};
use crate::backend::{Availability, Backends, Kind, Method};
use crate::engine::{Gap, Lane, Statistics, fitting_view};
use crate::error::Result;
use crate::frame::Frame;
use crate::picture::Picture;
use crate::render::{Kernel, Mix};
use crate::scene::Scene;
use crate::system::energy::{Attention, Reading};

/// A software adapter takes a fifth of a second to colour 1080 rows, and would hide every stutter.
const SOFTWARE_ROWS: f64 = 360.0;
const IDLE_LIMIT: Duration = Duration::from_secs(3);

struct RunningStep {
    renderer: Box<dyn StepRenderer>,
    /// The step starts again if one of these changes: the talk's count of visits, the canvas, and the step's own scene.
    begun_for: (u64, [u32; 2], Option<Arc<Scene>>),
    began: Instant,
    done_since: Option<Instant>,
}

pub struct TalkRenderer {
    lanes: Lanes,
    picture: SlidePicture,
    warm_up: WarmUp,
    has_textbook: bool,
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
        let has_textbook = needs_textbook(talk);
        if gpus > 0 && has_textbook {
            cold.insert(gpus, kinds[0].with(Kernel::Textbook));
        }
        let lanes = Lanes { lanes: Vec::new(), background: Lane::open(backends, backends.automatic().folded())? };
        let mut uncompiled = Vec::new();
        for slide in &talk.deck.slides {
            let scene = if backends.has_hardware() { &slide.scene } else { &slide.fallback };
            let compared = cold.iter().filter(|_| slide.step.show.compares());
            uncompiled.extend(compared.chain([&lanes.background.wanted]).map(|&method| (scene.clone(), method)));
        }
        if talk.deck.shows_any(&ON_THE_LADDER) {
            let benchmark = ladder::benchmark()?;
            uncompiled.extend(cold.iter().map(|&method| (Some(benchmark.clone()), method)));
        }
        talk.findings.machine = backends.machine();
        talk.findings.threads = backends.options.threads;
        // A heavy race may be the reason why the last device was lost.
        talk.doublings = 0;
        Ok(Some(Self {
            lanes,
            picture: SlidePicture::new(backends.gpu()),
            warm_up: WarmUp { cold, uncompiled },
            has_textbook,
            too_slow: Vec::new(),
            doublings: 0,
            idle: None,
            running: None,
        }))
    }

    /// False if the talk has been read again, and now needs a kernel that was not opened.
    pub fn suits(&self, talk: &Talk) -> bool {
        self.has_textbook || !needs_textbook(talk)
    }

    /// The present step's own scene, if it has one.
    pub fn scene<'a>(&self, backends: &Backends, talk: &'a Talk) -> Option<&'a Arc<Scene>> {
        let slide = talk.slide();
        let is_too_slow = self.too_slow.contains(&slide.step);
        if is_too_slow || !backends.has_hardware() { slide.fallback.as_ref() } else { slide.scene.as_ref() }
    }

    pub fn picture(&self) -> Option<Mix<Picture<'_>>> {
        self.picture.picture()
    }

    /// Returns whether there is a new picture.
    pub fn advance(
        &mut self,
        backends: &mut Backends,
        talk: &mut Talk,
        input: &FrameInput,
        statistics: &mut Statistics,
    ) -> Result<bool> {
        let (now, canvas, show) = (input.now, self.canvas(backends, talk, input), talk.step().show);
        let is_warm = self.warm_up.is_over() && self.has_idled(talk, now);
        let begun_for = (talk.visits, canvas, self.scene(backends, talk).cloned());
        if is_warm && self.running.as_ref().is_none_or(|running| running.begun_for != begun_for) {
            self.running = None;
            let Lanes { lanes, background } = &mut self.lanes;
            lanes.iter_mut().chain([background]).try_for_each(|lane| lane.pane.rest())?;
            self.picture.fade_to_next();
            self.picture.resize(canvas);
            talk.findings.clear_step();
            self.running = Some(RunningStep { renderer: renderer_for(show), begun_for, began: now, done_since: None });
        }
        if std::mem::replace(&mut talk.findings.is_warm, is_warm) != is_warm {
            talk.print_notes();
        }
        let elapsed =
            self.running.as_ref().map_or(Duration::ZERO, |running| now.saturating_duration_since(running.began));
        talk.findings.seconds = elapsed.as_secs_f64();
        let mut context = StepContext {
            now,
            elapsed,
            input,
            canvas,
            energy: talk.meter.as_ref().and_then(|meter| meter.latest()),
            attention: if is_warm { Attention::Off } else { Attention::Close },
            is_overloaded: false,
            backends,
            picture: &mut self.picture,
            findings: &mut talk.findings,
            statistics,
        };
        if let Some(running) = &mut self.running {
            if running.renderer.advance(&mut self.lanes, &mut context)? {
                running.done_since.get_or_insert(now);
            }
        } else {
            self.warm_up.advance(&mut self.lanes, &mut context)?;
        }
        let StepContext { attention, is_overloaded, .. } = context;
        if let Some(meter) = &talk.meter {
            meter.attend(attention);
        }
        if is_overloaded && !self.too_slow.contains(talk.step()) {
            self.too_slow.push(talk.step().clone());
        }
        note_absences(backends, talk);
        if let Some(done_since) = self.running.as_ref().and_then(|running| running.done_since) {
            talk.move_on_if_due(now, done_since);
        }
        Ok(self.picture.finish(now))
    }

    pub fn use_gap(&mut self, backends: &mut Backends, gap: Gap) -> Result<()> {
        self.running.as_mut().map_or(Ok(()), |running| running.renderer.use_gap(backends, gap))
    }

    fn canvas(&mut self, backends: &Backends, talk: &mut Talk, input: &FrameInput) -> [u32; 2] {
        let is_software = backends.gpu().is_some_and(|gpu| gpu.is_software());
        let usual = if is_software { (SOFTWARE_ROWS / f64::from(input.window.canvas[1])).min(1.0) } else { 1.0 };
        let scale = |doublings: i32| usual * 2f64.powf(f64::from(doublings) / 2.0);
        // One doubling at a time, so that several presses in one frame stop at the heaviest load that fits.
        while self.doublings != talk.doublings {
            let next = self.doublings + (talk.doublings - self.doublings).signum();
            let frame = || Frame::new(input.scene.clone(), 0.0, input.window.scaled(scale(next)));
            if next.abs() < self.doublings.abs() || race::is_affordable(&frame(), backends.gpu()) {
                self.doublings = next;
            } else {
                talk.doublings = self.doublings;
            }
        }
        fitting_view(&input.scene, input.window, scale(self.doublings), backends.gpu()).canvas
    }

    /// Leaves the machine idle until its power is known, if there is a meter to know it by.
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

fn needs_textbook(talk: &Talk) -> bool {
    talk.deck.shows_any(&ON_THE_LADDER) || talk.deck.shows_any(&[Show::Load])
}

fn renderer_for(show: Show) -> Box<dyn StepRenderer> {
    match show {
        Show::Lattice | Show::Octaves | Show::Warp => Box::new(lesson::Lesson::new(show)),
        Show::Colour | Show::Code | Show::Text | Show::Picture | Show::Link => Box::new(Background::default()),
        Show::Fold => Box::new(Background::lasting(slides::FOLD_SECONDS)),
        Show::Ladder | Show::Result => Box::new(ladder::LadderStep::new(show == Show::Ladder)),
        Show::Threads => Box::new(threads::Threads::Ladder(ladder::LadderStep::new(false).into())),
        Show::Race => Box::new(race::Race::default()),
        Show::Proof => Box::new(proof::Lockstep::default()),
        Show::Difference => Box::new(proof::Difference::default()),
        Show::Load => Box::new(load::Load::default()),
    }
}

fn note_absences(backends: &Backends, talk: &mut Talk) {
    for kind in Kind::ALL {
        if let Some(error) = backends.failure(kind) {
            talk.findings.leave_out(kind, format!("failed: {error}"));
        }
    }
    if talk.findings.is_warm && talk.step().show.compares() {
        for absence in &mut talk.findings.absent {
            absence.shown_on.get_or_insert(talk.place);
        }
    }
}
