//! What one screen is to show, and what has been measured on it. It survives a lost device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Statistics;
use crate::backend::Kind;
use crate::frame::Detail;
use crate::mode::Policy;
use crate::render::Kernel;
use crate::scene::{Scene, Sound};
use crate::system::note;
use crate::timing::{Clock, Governor, KeyUse, Quality};

/// Below this rate, a flight judders. It is a third of a 60 Hz display's, which may really have a little less.
pub const FLIGHT_FPS: f64 = 19.5;
const NOTICE_TIME: Duration = Duration::from_secs(8);

/// The scene that is playing.
#[derive(Clone)]
pub struct Showing {
    pub scene: Arc<Scene>,
    /// An id that stays the same through edits. When it changes, the scene is faded in.
    pub id: u64,
    pub fade_seconds: f64,
}

/// How often frames are due, and the share of each one's period that drawing may take.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Budget {
    pub fps: f64,
    pub share: f64,
    /// The display's rate, where it is known.
    pub refresh_hz: Option<f64>,
}

/// Why a screen cannot show flights well.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overload {
    /// It cannot show any flight well, because its adapter is software or it has none.
    NoGpu,
    /// The scene with this id would judder even at the lowest resolution.
    TooSlow { id: u64 },
}

pub struct State {
    pub policy: Policy,
    pub showing: Showing,
    pub clock: Clock,
    /// The user's choice, whatever is running in its place. `None` is `auto`.
    pub wanted: Option<Kind>,
    pub kernel: Kernel,
    /// The user's choice, if they made one.
    pub wanted_detail: Option<Detail>,
    /// Whether something is comparing the back ends side by side.
    pub is_comparing: bool,
    /// Whether figures are on screen. Nothing is spent on measuring them otherwise.
    pub shows_timings: bool,
    budget: Budget,
    pub governor: Governor,
    pub overload: Option<Overload>,
    /// From 0 for black to 1 for the scene's own brightness.
    pub light: f64,
    /// The brightest light that the screen can show, over white.
    pub headroom: f64,
    pub sound: Sound,
    pub statistics: Statistics,
    /// The last scene that was seen to flash too often, and when.
    pub flashing: Option<(Arc<Scene>, Instant)>,
    notice: Option<(String, Instant)>,
}

impl State {
    pub fn new(policy: Policy, showing: Showing, clock: Clock, wanted: Option<Kind>, kernel: Kernel) -> Self {
        let budget = Budget { fps: 60.0, share: 1.0, refresh_hz: None };
        Self {
            policy,
            showing,
            clock,
            wanted,
            kernel,
            wanted_detail: None,
            is_comparing: false,
            shows_timings: false,
            budget,
            governor: Governor::new(budget.fps, budget.share),
            overload: None,
            light: 1.0,
            headroom: 1.0,
            sound: Sound::default(),
            statistics: Statistics::default(),
            flashing: None,
            notice: None,
        }
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    pub fn set_budget(&mut self, budget: Budget) {
        if budget != self.budget {
            self.budget = budget;
            let needs = self.governor.needs;
            self.governor = match self.policy.lowest_fps {
                Some(lowest) => Governor::down_to(lowest, budget.fps, budget.share),
                None => Governor::new(budget.fps, budget.share),
            };
            self.governor.needs = needs;
            // Half of the wallpaper's usual rate is too little for a flight, and two thirds of it are enough.
            if let Some(hz) = budget.refresh_hz {
                self.governor.add_rate(hz / (hz / FLIGHT_FPS).floor());
            }
        }
    }

    /// Whoever picks a back end or a kernel wants to compare, which a changing resolution would spoil.
    pub fn is_governed(&self) -> bool {
        self.policy.saves_power || (self.wanted.is_none() && self.kernel == Kernel::Folded && !self.is_comparing)
    }

    /// Whether the scene is kept from flashing. Someone who opens a file in the window is only warned.
    pub fn limits_flashes(&self, scene: &Scene) -> bool {
        self.policy.is_unattended || scene.is_snapshot
    }

    pub fn has_seen_flashing(&self, scene: &Arc<Scene>) -> bool {
        self.flashing.as_ref().is_some_and(|(flashing, _)| flashing == scene)
    }

    pub fn detail(&self) -> Detail {
        self.wanted_detail.unwrap_or(match self.is_governed() {
            true if self.governor.uses_keys() => Detail::Keyframes,
            true => Detail::Auto,
            false => Detail::Full,
        })
    }

    /// What the governor may do with key frames.
    pub fn key_use(&self) -> KeyUse {
        match self.wanted_detail {
            Some(Detail::Keyframes) => KeyUse::Always,
            Some(_) => KeyUse::Never,
            None if self.policy.saves_power => KeyUse::Preferred,
            None => KeyUse::WhenOverloaded,
        }
    }

    pub fn quality(&self) -> Quality {
        let quality =
            if self.is_governed() { self.governor.quality() } else { Quality { scale: 1.0, fps: self.budget.fps } };
        // A still scene is drawn once. The governor then has nothing to measure, and would leave it as blurred as
        // during its fade-in.
        let is_still = self.policy.saves_power && self.showing.scene.speed == 0.0 && self.light >= 1.0;
        Quality { scale: if is_still { 1.0 } else { quality.scale }, ..quality }
    }

    /// What `--stats` writes.
    pub fn report(&self) -> serde_json::Value {
        let mut report = self.statistics.to_json();
        report["governor"] = serde_json::json!(self.is_governed().then(|| self.quality()));
        report["detail"] = self.detail().name().into();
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
