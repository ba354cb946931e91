//! What the user has chosen and what has been measured. It survives a lost device.

use std::time::{Duration, Instant};

use super::talk::{Cue, Talk};
use super::{Director, Gallery, SceneCommand, SceneStatus, Statistics};
use crate::backend::{Kernel, Kind};
use crate::error::{Error, Result};
use crate::system::note;
use crate::timing::{Clock, Governor, Quality};

const NOTICE_TIME: Duration = Duration::from_secs(8);

/// What a key or a click asks of the engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    UseBackend(Kind),
    NextBackend,
    ToggleKernel,
    TogglePause,
    Screenshot,
    Scene(SceneCommand),
    ToggleRace,
    Cue(Cue),
}

pub struct State {
    pub director: Director,
    pub gallery: Gallery,
    pub clock: Clock,
    /// While there is one, it takes the picture over.
    pub talk: Option<Talk>,
    /// `None` is `auto`.
    pub backend: Option<Kind>,
    pub kernel: Kernel,
    pub fps: f64,
    pub governor: Governor,
    /// Keeps the governor on whatever the back end.
    pub is_thrifty: bool,
    /// From 0 for black to 1 for the scene's own brightness.
    pub light: f64,
    pub statistics: Statistics,
    notice: Option<(String, Instant)>,
}

impl State {
    pub fn new(director: Director, time: f64, backend: Option<Kind>, kernel: Kernel, fps: f64) -> Self {
        let governor = Governor::new(fps, 1.0);
        Self {
            director,
            gallery: Gallery::default(),
            clock: Clock::new(time),
            talk: None,
            backend,
            kernel,
            fps,
            governor,
            is_thrifty: false,
            light: 1.0,
            statistics: Statistics::default(),
            notice: None,
        }
    }

    /// Whoever picks a back end or a kernel wants to compare, which a changing resolution would spoil.
    pub fn is_governed(&self) -> bool {
        self.is_thrifty || (self.backend.is_none() && self.kernel == Kernel::Folded && self.talk.is_none())
    }

    pub fn quality(&self) -> Quality {
        let quality = if self.is_governed() { self.governor.quality() } else { Quality { scale: 1.0, fps: self.fps } };
        // Drawn once, it gives the governor nothing to measure, and would stay as blurred as its fade-in.
        let is_still = self.is_thrifty && self.director.playing.speed == 0.0 && self.light >= 1.0;
        Quality { scale: if is_still { 1.0 } else { quality.scale }, ..quality }
    }

    /// Moves the clock and the scene on.
    pub fn tick(&mut self, now: Instant) {
        self.clock.tick(now);
        let known = self.director.problem.clone();
        let outcome = self.director.tick(now, self.clock.time());
        self.announce_outcome(now, outcome.map(|()| None));
        if let Some(problem) = self.director.problem.as_ref().filter(|&problem| Some(problem) != known.as_ref()) {
            note(problem);
        }
    }

    pub fn direct(&mut self, now: Instant, command: SceneCommand) {
        let adds_a_scene = matches!(command, SceneCommand::SaveAs(_));
        let outcome = self.director.follow(now, self.clock.time(), command);
        self.announce_outcome(now, outcome);
        if adds_a_scene {
            self.gallery.refresh(&self.director.library);
        }
    }

    pub fn announce_outcome(&mut self, now: Instant, outcome: Result<Option<String>>) {
        if let Some(message) = outcome.unwrap_or_else(|error| Some(error.to_string())) {
            self.announce(now, message);
        }
    }

    pub fn scene_status(&self) -> SceneStatus {
        let Director { written, playing, library, .. } = &self.director;
        SceneStatus {
            written: written.clone(),
            playing: playing.clone(),
            palette_is_replaced: library.has_palette(),
            gallery: self.gallery.exhibits.clone(),
            saver: library.saver,
        }
    }

    /// What `--stats` writes.
    pub fn report(&self) -> serde_json::Value {
        let mut report = self.statistics.to_json();
        report["governor"] = serde_json::json!(self.is_governed().then(|| self.quality()));
        report
    }

    /// Says something on screen for a while, and once on standard error.
    pub fn announce(&mut self, now: Instant, message: String) {
        if self.notice.as_ref().is_none_or(|(last, _)| *last != message) {
            note(&message);
        }
        self.notice = Some((message, now));
    }

    pub fn notice(&self, now: Instant) -> Option<&str> {
        if let Some(Error::Input(problem) | Error::Failure(problem)) = &self.director.problem {
            return Some(problem);
        }
        self.notice.as_ref().filter(|(_, since)| now - *since < NOTICE_TIME).map(|(message, _)| message.as_str())
    }
}
