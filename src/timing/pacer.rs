//! Frame deadlines on a fixed grid. Vsync alone is not enough: under Xvfb or VNC it does not throttle.

use std::time::{Duration, Instant};

/// The highest rate up to `cap` at which the monitor holds every frame equally long.
pub fn frame_rate(cap: f64, refresh_hz: Option<f64>) -> f64 {
    // A monitor at 60.05 Hz must not halve a cap of 60.
    refresh_hz.filter(|&hz| hz >= 1.0).map_or(cap, |hz| hz / (0.98 * hz / cap).ceil())
}

/// The next step towards a deadline, for a thread that can be woken early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Park(Duration),
    /// Exact, but deaf.
    Sleep(Duration),
}

impl Wait {
    /// How late parking can end. Windows looks at parked threads 64 times a second.
    pub const PARKING_TICK: Duration = if cfg!(windows) { Duration::from_micros(15_625) } else { Duration::ZERO };

    pub fn of(left: Duration, tick: Duration) -> Self {
        if left > 2 * tick { Self::Park(left - 2 * tick) } else { Self::Sleep(left) }
    }
}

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

    /// The share of 20,000 frames that a display does not hold for the usual number of refreshes.
    fn uneven_holds(true_hz: f64, fps: f64, phase: f64, wait: impl Fn(Duration) -> Wait, tick: Duration) -> f64 {
        let (zero, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
        let (mut pacer, mut now, mut shown_at) = (Pacer::new(zero), zero, Vec::new());
        while shown_at.len() < 20_000 {
            if pacer.begin_frame(now, fps).is_some() {
                shown_at.push(((now - zero).as_secs_f64() * true_hz + phase).ceil() as i64);
            }
            now += match wait(pacer.deadline() - now) {
                Wait::Park(time) => time + tick.mul_f64(random.f64()),
                Wait::Sleep(time) => time,
            } + Duration::from_micros(random.u64(1..500));
        }
        let usual = (true_hz / fps).round() as i64;
        shown_at.windows(2).filter(|pair| pair[1] - pair[0] != usual).count() as f64 / 20_000.0
    }

    /// Nothing tells us when the display refreshes, so these phases keep a wake-up's jitter clear of that.
    #[test]
    fn every_display_holds_its_frames_equally_long() {
        for (hz, expected) in
            [(50.0, 50.0), (60.0 / 1.001, 59.94), (75.0, 37.5), (120.0, 60.0), (144.0, 48.0), (165.0, 55.0)]
        {
            // Desktops report whole millihertz.
            let fps = frame_rate(60.0, Some((hz * 1000.0_f64).round() / 1000.0));
            assert!((fps - expected).abs() < 1e-3, "{fps} on {hz}");
            for tick in [Duration::ZERO, Duration::from_micros(15_625)] {
                for phase in [0.1, 0.5, 0.8] {
                    assert!(
                        uneven_holds(hz, fps, phase, |left| Wait::of(left, tick), tick) <= 1e-3,
                        "{hz} {tick:?} {phase}"
                    );
                }
            }
        }
        assert_eq!([None, Some(60.05), Some(0.0)].map(|hz| frame_rate(60.0, hz)), [60.0, 60.05, 60.0]);
    }

    #[test]
    fn the_simulation_shows_the_judder_of_a_flat_rate_and_of_a_coarse_wait() {
        assert!(
            [50.0, 75.0, 144.0, 165.0].iter().all(|&hz| uneven_holds(hz, 60.0, 0.5, Wait::Sleep, Duration::ZERO) > 0.1)
        );
        assert!(uneven_holds(120.0, 60.0, 0.5, Wait::Park, Duration::from_micros(15_625)) > 0.3);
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
