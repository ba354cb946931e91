//! The scene's time.

use std::time::{Duration, Instant};

/// A longer gap is a suspend or a stall: the scene carries on from where it was.
const LONGEST_STEP: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Clock {
    start: f64,
    /// Kept apart from `start`, whose size would round every step.
    elapsed: f64,
    last_tick: Option<Instant>,
    /// Whether even long gaps count.
    is_anchored: bool,
    pub paused: bool,
}

impl Clock {
    pub fn new(start: f64) -> Self {
        Self { start, elapsed: 0.0, last_tick: None, is_anchored: false, paused: false }
    }

    /// Shows `start` at `epoch` and never skips a gap, so that all clocks with that epoch agree.
    pub fn anchored(start: f64, epoch: Instant) -> Self {
        Self { last_tick: Some(epoch), is_anchored: true, ..Self::new(start) }
    }

    pub fn tick(&mut self, now: Instant) {
        let step = self.last_tick.replace(now).map_or(Duration::ZERO, |last| now.saturating_duration_since(last));
        if !self.paused && (self.is_anchored || step <= LONGEST_STEP) {
            self.elapsed += step.as_secs_f64();
        }
    }

    pub fn time(&self) -> f64 {
        self.start + self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_real_time_except_across_pauses_and_suspends() {
        let (mut clock, zero) = (Clock::new(3e8), Instant::now());
        let mut tick = |seconds: f64, paused| {
            clock.paused = paused;
            clock.tick(zero + Duration::from_secs_f64(seconds));
            clock.time() - 3e8
        };
        assert_eq!([tick(5.0, false), tick(5.5, false), tick(6.0, true), tick(6.25, false)], [0.0, 0.5, 0.5, 0.75]);
        assert_eq!([tick(86_400.0, false), tick(86_400.25, false)], [0.75, 1.0]);
    }
}
