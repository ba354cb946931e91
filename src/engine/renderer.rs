//! Advancing the picture frame by frame, on whichever back end is wanted and works.
//!
//! Each frame paints the fields that were started one frame earlier, then starts the next. Every
//! back end so has a whole period to work in, none is waited for, and all lag time equally.

use std::sync::Arc;
use std::time::Instant;

use super::talk::{Moment, Script, Stage, Talk};
use super::transition::Transition;
use super::{BackendStatus, Command, Offscreen, Pane, State, Status};
use crate::backend::{Availability, Backends, Kernel, Kind};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::render::{Fader, Frame, Picture, View};
use crate::scene::Scene;
use crate::system::files::{self, Draft};
use crate::timing::Work;

pub struct Renderer {
    pub pane: Pane,
    transition: Option<Transition>,
    stage: Option<Stage>,
    fader: Fader,
    backends: Backends,
    window: View,
    /// What the overlay's figures were measured on.
    workload: Option<(Arc<Scene>, View)>,
}

impl Renderer {
    pub fn new(backends: Backends) -> Result<Self> {
        // `cpu` always opens at once; the first frame moves on to what is wanted.
        Ok(Self {
            pane: Pane::new(&backends, Kind::Cpu, Kernel::Folded)?,
            transition: None,
            stage: None,
            fader: Fader::new(backends.gpu()),
            backends,
            window: View::whole([1; 2]),
            workload: None,
        })
    }

    /// Makes the first switch to `wgpu` immediate.
    pub fn warm_up(&self, state: &State) {
        self.backends.warm_up(&state.director.playing, state.kernel);
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.backends.gpu()
    }

    pub fn apply(&self, state: &mut State, now: Instant, command: Command) {
        match command {
            Command::UseBackend(kind) => match self.backends.availability(kind) {
                Availability::Missing(why) => state.announce(now, format!("{} is not available: {why}", kind.name())),
                _ => state.backend = Some(kind),
            },
            Command::NextBackend => {
                let mut following =
                    Kind::ALL.into_iter().cycle().skip(state.backend.unwrap_or(self.pane.kind) as usize + 1);
                state.backend =
                    following.find(|&kind| !matches!(self.backends.availability(kind), Availability::Missing(_)));
            }
            Command::ToggleKernel => {
                state.kernel = if state.kernel == Kernel::Folded { Kernel::Textbook } else { Kernel::Folded }
            }
            Command::TogglePause => state.clock.paused ^= true,
            Command::ToggleRace => {
                state.talk = state.talk.is_none().then(|| Talk::new(Script::race(), Vec::new(), false))
            }
            Command::Cue(cue) => state.talk.iter_mut().for_each(|talk| talk.follow(cue)),
            Command::Scene(command) => state.direct(now, command),
            Command::Screenshot => {
                let saved = self.screenshot(state);
                state.announce_outcome(now, saved.map(|path| Some(format!("Saved {}", path.display()))));
            }
        }
    }

    /// Runs one frame, which stands for the instant `due`. `present_ms` is what showing the last one
    /// cost. Returns whether there is a new picture; after an error the renderer must be rebuilt.
    pub fn advance(&mut self, state: &mut State, due: Instant, window: View, present_ms: f64) -> Result<bool> {
        state.tick(due);
        // A still picture asks nothing of the device, and would never learn that it was lost.
        self.gpu().map_or(Ok(()), Gpu::poll)?;
        self.window = window;
        state.gallery.draw_next(&self.backends)?;
        let had_stage = self.stage.is_some();
        if let Some(is_fresh) = self.perform(state, due, present_ms)? {
            return Ok(is_fresh);
        }
        let collected = self.pane.collect(false);
        let fresh = self.survive(state, due, self.pane.kind, collected)?;
        if fresh {
            state.statistics.count_field(self.pane.kind, self.pane.kernel);
        }
        self.record_timings(state, due, present_ms);

        let kind = self.choose_backend(state, due);
        let kernel = kind.runs(state.kernel);
        if (kind, kernel) != (self.pane.kind, self.pane.kernel) {
            let switched = self.pane.switch(&self.backends, kind, kernel);
            self.survive(state, due, kind, switched)?;
        }

        // A pane with no picture yet has nothing to fade from, and can serve the new scene.
        if let Some(cut) = state.director.cut.take().filter(|_| self.pane.picture().is_some()) {
            let opened = Pane::new(&self.backends, self.pane.kind, self.pane.kernel).map(Some);
            if let Some(pane) = self.survive(state, due, self.pane.kind, opened)? {
                self.transition = Some(Transition::new(std::mem::replace(&mut self.pane, pane), cut));
            }
        }

        let (scene, clock, scale) = (state.director.playing.clone(), state.clock.time(), state.quality().scale);
        let view = self.view_of(&scene, scale);
        let workload = Some((scene.clone(), view));
        if self.workload != workload {
            self.workload = workload;
            state.statistics.workload_changed();
        }
        let requested = self.pane.request(Frame::new(scene, clock, view).dimmed(state.light));
        self.survive(state, due, self.pane.kind, requested)?;

        let Some(mut transition) = self.transition.take() else { return Ok(fresh || had_stage) };
        let leaving = transition.cut.leaving.clone();
        let next = Frame::new(leaving.clone(), clock, self.view_of(&leaving, scale)).dimmed(state.light);
        // If the leaving scene fails, the fade just ends.
        if transition.advance(&mut self.fader, self.pane.picture(), due, next).unwrap_or(false) {
            self.transition = Some(transition);
        }
        Ok(true)
    }

    /// A frame of the talk. `None` if there is none, or while its back ends are starting.
    fn perform(&mut self, state: &mut State, now: Instant, present_ms: f64) -> Result<Option<bool>> {
        let Some(talk) = &mut state.talk else {
            self.stage = None;
            return Ok(None);
        };
        let (scene, clock) = (state.director.playing.clone(), state.clock.time());
        let moment = Moment { now, canvas: self.view_of(&scene, 1.0).canvas, scene, clock, present_ms };
        if self.stage.is_none() {
            self.stage = Stage::open(&self.backends, talk, &moment)?;
        }
        let Some(stage) = &mut self.stage else { return Ok(None) };
        if self.pane.is_busy() {
            self.pane.rest()?;
        }
        (self.transition, state.director.cut) = (None, None);
        stage.advance(&mut self.backends, talk, &moment).map(Some)
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        let own = || self.transition.as_ref().map_or(self.pane.picture(), |transition| transition.picture(&self.fader));
        self.stage.as_ref().and_then(Stage::picture).or_else(own)
    }

    /// Draws the scene again at the window's full size, whatever the governor is doing, and saves
    /// it among the user's pictures.
    fn screenshot(&self, state: &State) -> Result<std::path::PathBuf> {
        let scene = &state.director.playing;
        let path = files::unused_among_pictures(&scene.name, ".png");
        let mut offscreen = Offscreen::new(&self.backends, self.backends.automatic(), Kernel::Folded)?;
        offscreen
            .draw(self.window.size, |view| Frame::new(scene.clone(), state.clock.time(), view))?
            .save(Draft::new(&path)?)?;
        Ok(path)
    }

    pub fn status(&self, state: &State) -> Status {
        let backend = |kind: Kind| BackendStatus {
            kind,
            availability: self.backends.availability(kind),
            recent: state.statistics.recent(kind, kind.runs(state.kernel)),
        };
        Status {
            scene: state.director.playing.name.clone(),
            canvas: self.workload.as_ref().map_or([0; 2], |(_, view)| view.canvas),
            backend: self.pane.kind,
            kernel: state.kernel,
            device: self.pane.device(),
            backends: Kind::ALL.map(backend),
            history: state.statistics.history.iter().copied().collect(),
            fps: state.fps,
            governed: state.is_governed().then(|| state.quality()),
            paused: state.clock.paused,
        }
    }

    fn record_timings(&mut self, state: &mut State, now: Instant, present_ms: f64) {
        while let Some(timing) = self.pane.timing() {
            state.statistics.record(self.pane.kind, self.pane.kernel, timing);
            // A fade draws two scenes for a moment, which says nothing of either.
            if state.is_governed() && self.transition.is_none() {
                let draw_ms = timing.field_ms + timing.transfer_ms + self.pane.look_ms();
                state.governor.observe(now, Work { draw_ms, present_ms });
            }
        }
    }

    /// The wanted back end, or the next in line if that is missing. While CUDA starts, the picture
    /// carries on as it is.
    fn choose_backend(&self, state: &mut State, now: Instant) -> Kind {
        let wanted = state.backend.unwrap_or_else(|| self.backends.automatic());
        match self.backends.availability(wanted) {
            Availability::Ready => wanted,
            Availability::Unstarted | Availability::Starting => {
                self.backends.start_cuda();
                if self.workload.is_some() { self.pane.kind } else { self.backends.automatic() }
            }
            Availability::Missing(why) => {
                let fallback = self.backends.fallback(wanted);
                if state.backend.is_some() {
                    state.backend = Some(fallback);
                    state
                        .announce(now, format!("{} is not available, using {}: {why}", wanted.name(), fallback.name()));
                }
                fallback
            }
        }
    }

    fn survive<T: Default>(&mut self, state: &mut State, now: Instant, kind: Kind, outcome: Result<T>) -> Result<T> {
        let Err(error) = outcome else { return outcome };
        self.backends.set_aside(kind, error.clone())?;
        state.announce(now, format!("{} failed: {error}", kind.name()));
        Ok(T::default())
    }

    /// The governor, or the device's largest texture, may make the picture smaller than the window.
    /// Presenting then enlarges its colours rather than its fields, so lighting shows no facets.
    fn view_of(&self, scene: &Arc<Scene>, mut scale: f64) -> View {
        loop {
            let view = self.window.scaled(scale);
            if view.size == [1, 1] || self.gpu().is_none_or(|gpu| Frame::new(scene.clone(), 0.0, view).fits(gpu)) {
                return view;
            }
            scale *= 0.9;
        }
    }
}
