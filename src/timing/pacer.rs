//! Frame deadlines on a fixed grid. Vsync alone is not enough: under Xvfb or VNC it does not throttle.

use std::time::{Duration, Instant};

pub struct Pacer {
    deadline: Instant,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self { deadline: now }
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// If a frame is due, the instant that it stands for. Deadlines already missed are skipped,
    /// never made up for with a burst.
    pub fn begin_frame(&mut self, now: Instant, fps: f64) -> Option<Instant> {
        let late = now.checked_duration_since(self.deadline)?;
        let period = Duration::from_secs_f64(1.0 / fps);
        let due = self.deadline + period.mul_f64(late.div_duration_f64(period).floor());
        self.deadline = due + period;
        Some(due)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_wake_ups_do_not_move_the_grid() {
        let zero = Instant::now();
        let mut pacer = Pacer::new(zero);
        for frame in 0..600 {
            let woken = pacer.deadline() + Duration::from_micros(frame % 7 * 900);
            let due = pacer.begin_frame(woken, 60.0).unwrap();
            assert!(((due - zero).as_secs_f64() - frame as f64 / 60.0).abs() < 1e-6);
            assert_eq!(pacer.begin_frame(woken, 60.0), None);
        }
    }

    #[test]
    fn a_stall_is_not_followed_by_a_burst() {
        let zero = Instant::now();
        let mut pacer = Pacer::new(zero);
        let due = pacer.begin_frame(zero + Duration::from_millis(1030), 50.0);
        assert_eq!(due, Some(zero + Duration::from_millis(1020)));
        assert_eq!(pacer.deadline(), zero + Duration::from_millis(1040));
    }
}
