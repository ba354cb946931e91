//! Deciding whether input comes from a person, or from a desktop or a mouse on its own.

use std::time::{Duration, Instant};

/// Opening a window brings events of its own, like a pointer position.
const GRACE: Duration = Duration::from_millis(500);
/// In pixels.
const JITTER: f64 = 10.0;
/// Movements further apart than this do not add up, or a creeping mouse would end it in the night.
const PAUSE: Duration = Duration::from_secs(1);

pub struct WakeDetector {
    armed_at: Instant,
    /// Where the present movement began, and the last report.
    rest: Option<[f64; 2]>,
    last: Option<(Instant, [f64; 2])>,
    pub is_woken: bool,
}

impl WakeDetector {
    pub fn new(now: Instant) -> Self {
        Self { armed_at: now + GRACE, rest: None, last: None, is_woken: false }
    }

    /// The monitors have changed, which may move the pointer and opens windows.
    pub fn settle(&mut self, now: Instant) {
        self.armed_at = now + GRACE;
    }

    /// A key, a button, the wheel or a touch.
    pub fn press(&mut self, now: Instant) {
        self.is_woken |= now >= self.armed_at;
    }

    pub fn point(&mut self, now: Instant, position: [f64; 2]) {
        let last = self.last.replace((now, position));
        if let Some((_, before)) = last.filter(|(when, _)| now - *when > PAUSE) {
            self.rest = Some(before);
        }
        match self.rest.filter(|_| now >= self.armed_at) {
            Some(rest) => self.is_woken |= (position[0] - rest[0]).hypot(position[1] - rest[1]) > JITTER,
            None => self.rest = Some(position),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wakes(moves: &[(u64, f64)]) -> bool {
        let start = Instant::now();
        let mut wake = WakeDetector::new(start);
        moves.iter().for_each(|&(ms, x)| wake.point(start + Duration::from_millis(ms), [x, 0.0]));
        wake.is_woken
    }

    #[test]
    fn start_up_jitter_and_creep_are_not_a_person() {
        assert!(!wakes(&[(10, 0.0), (20, 900.0), (600, 903.0), (650, 897.0)]));
        assert!(!wakes(&[(5000, 400.0)]), "the first report is only a position");
        assert!(!wakes(&(0..100).map(|step| (2000 * step, 3.0 * step as f64)).collect::<Vec<_>>()));
    }

    #[test]
    fn a_jump_or_a_steady_push_is() {
        assert!(wakes(&[(10, 0.0), (60_000, 30.0)]));
        assert!(wakes(&(0..8).map(|step| (1000 + 20 * step, 2.0 * step as f64)).collect::<Vec<_>>()));
    }

    #[test]
    fn keys_count_only_after_the_start() {
        let start = Instant::now();
        let mut wake = WakeDetector::new(start);
        wake.press(start + GRACE / 2);
        assert!(!wake.is_woken);
        wake.press(start + GRACE);
        assert!(wake.is_woken);
    }
}
