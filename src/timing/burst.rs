//! Judging a GPU at its full clocks. Under a light load it stays at its lowest, where the same work takes several
//! times as long but little more energy. So before the governor lowers the quality, the GPU is kept busy for a
//! moment, and later timings are corrected by how much faster that made it.

use web_time::{Duration, Instant};

use super::Work;

/// How long a GPU is kept busy before its timings count. Busy for half of the time, as between a window's frames, an
/// H200 takes a little over a second to go from its lowest clock to its highest.
pub const WARM_UP: Duration = Duration::from_millis(1500);
/// An overload that follows a burst or another overload within this time gets no burst of its own.
const STILL_VALID: Duration = Duration::from_secs(3);
/// After a burst, clocks may stay high for this long, and the corrected timings are then too low.
const COOLING: Duration = Duration::from_secs(10);
const MOST_SPEED_UP: f64 = 6.0;

#[derive(Clone, Debug, Default)]
pub struct Burst {
    /// When it began, and the work as it was timed before.
    running: Option<(Instant, Work)>,
    ended: Option<Instant>,
    /// The last overload that was taken to be real.
    confirmed: Option<Instant>,
    /// How much faster the burst made drawing, and presenting, which may be the CPU's work.
    speed_ups: Option<[f64; 2]>,
}

impl Burst {
    /// Whether the time between frames should be filled with work.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// For when the work changes, so that the two timings could not be compared.
    pub fn cancel(&mut self) {
        self.running = None;
    }

    pub(super) fn is_warming_up(&self, now: Instant) -> bool {
        self.running.is_some_and(|(began, _)| now - began < WARM_UP)
    }

    pub(super) fn is_cooling(&self, now: Instant) -> bool {
        self.ended.is_some_and(|ended| now - ended < COOLING)
    }

    /// Starts a burst, unless this overload has already been checked. Returns whether one is running.
    pub(super) fn start_unless_confirmed(&mut self, now: Instant, work: Work) -> bool {
        if self.confirmed.replace(now).is_none_or(|confirmed| now - confirmed > STILL_VALID) {
            self.running = Some((now, work));
        }
        self.is_running()
    }

    /// Ends a running burst, in which `work` was timed. Returns the work at the GPU's usual clocks.
    pub(super) fn finish(&mut self, now: Instant, work: Work) -> Work {
        let Some((_, before)) = self.running.take() else { return work };
        let speed_up =
            |before: f64, after: f64| if after > 0.0 { (before / after).clamp(1.0, MOST_SPEED_UP) } else { 1.0 };
        self.speed_ups = Some([speed_up(before.draw_ms, work.draw_ms), speed_up(before.present_ms, work.present_ms)]);
        (self.ended, self.confirmed) = (Some(now), Some(now));
        before
    }

    pub(super) fn at_full_clocks(&self, work: Work) -> Work {
        let [drawing, presenting] = self.speed_ups.unwrap_or([1.0; 2]);
        Work {
            draw_ms: work.draw_ms / drawing,
            key_ms: work.key_ms / drawing,
            present_ms: work.present_ms / presenting,
        }
    }
}
