//! Deciding when to map a window again that GNOME's compositor has never shown.
//!
//! Mutter pairs an X11 window with its Wayland surface by a number that other programs' surfaces can have too. If one of
//! them creates such a surface at the same moment, the window stays invisible until it is unmapped and mapped again.

use std::time::{Duration, Instant};

const FIRST_WAIT: Duration = Duration::from_secs(3);

pub struct RemapTimer {
    /// `None` once the window has been seen.
    mapped: Option<Instant>,
    /// It doubles each time, because a window that has always been covered cannot be told from an invisible one.
    wait: Duration,
}

impl RemapTimer {
    pub fn new(now: Instant) -> Self {
        Self { mapped: Some(now), wait: FIRST_WAIT }
    }

    pub fn is_due(&mut self, is_seen: bool, now: Instant) -> bool {
        self.mapped = self.mapped.filter(|_| !is_seen);
        let is_due = self.mapped.is_some_and(|mapped| now - mapped >= self.wait);
        if is_due {
            *self = Self { mapped: Some(now), wait: self.wait.saturating_mul(2) };
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_mapped_again_at_growing_intervals_until_it_has_been_seen_once() {
        let start = Instant::now();
        let mut timer = RemapTimer::new(start);
        let is_due = |&second: &u64| timer.is_due(second == 30, start + Duration::from_secs(second));
        assert_eq!((0..200).filter(is_due).collect::<Vec<_>>(), [3, 9, 21]);
    }
}
