//! What the user has chosen and what has been measured. It survives a lost device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Statistics;
use crate::backend::{Kernel, Kind};
use crate::error::note;
use crate::scene::Scene;
use crate::timing::{Clock, Governor, Quality};

const NOTICE_TIME: Duration = Duration::from_secs(8);

/// What a key or a click asks of the engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    UseBackend(Kind),
    NextBackend,
    ToggleKernel,
    TogglePause,
}

pub struct State {
    pub scene: Arc<Scene>,
    pub clock: Clock,
    /// `None` is `auto`.
    pub backend: Option<Kind>,
    pub kernel: Kernel,
    pub fps: f64,
    pub governor: Governor,
    pub statistics: Statistics,
    notice: Option<(String, Instant)>,
}

impl State {
    pub fn new(scene: Scene, time: f64, backend: Option<Kind>, kernel: Kernel, fps: f64) -> Self {
        let governor = Governor::new(fps, 1.0);
        Self {
            scene: scene.into(),
            clock: Clock::new(time),
            backend,
            kernel,
            fps,
            governor,
            statistics: Statistics::default(),
            notice: None,
        }
    }

    /// Whoever picks a back end or a kernel wants to compare, which a changing resolution would spoil.
    pub fn is_governed(&self) -> bool {
        self.backend.is_none() && self.kernel == Kernel::Folded
    }

    pub fn quality(&self) -> Quality {
        if self.is_governed() { self.governor.quality() } else { Quality { scale: 1.0, fps: self.fps } }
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
        self.notice.as_ref().filter(|(_, since)| now - *since < NOTICE_TIME).map(|(message, _)| message.as_str())
    }
}
