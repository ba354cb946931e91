//! Frame deadlines on a regular grid. Vsync alone is not enough: under Xvfb or VNC it does not throttle.
//! Where presenting does wait for the display, those waits slide the grid into step with it.

use std::time::{Duration, Instant};

/// The most that a frame's period is stretched or shrunk. That cannot be seen, and it is five times the
/// difference between 60 and 59.94 Hz.
const MOST_SLIDE: f64 = 0.005;
/// At the full refresh rate, the share of its period for which a frame should wait. It is well above
/// what a late timer or the call itself takes, so only the display can cause it.
const WANTED_WAIT: f64 = 0.25;
/// The share of the difference from that wait which one frame corrects.
const GAIN: f64 = 1.0 / 16.0;
/// This many frames of sliding fill a swapchain of five images. A display that has not waited by then never will.
const MOST_FRAMES_UNLOCKED: u32 = 1200;
/// With the image that is acquired after them, these also fill five.
const MOST_COPIES: u32 = 4;

/// The highest rate up to `cap` at which the monitor holds every frame equally long.
pub fn frame_rate(cap: f64, refresh_hz: Option<f64>) -> f64 {
    // A monitor at 60.05 Hz must not halve a cap of 60.
    refresh_hz.filter(|&hz| hz >= 1.0).map_or(cap, |hz| hz / (0.98 * hz / cap).ceil())
}

/// The next step towards a deadline, for a thread that can be woken early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Park(Duration),
    /// This is precise, but the thread cannot be woken early.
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
    /// What the monitor reports. With `None` the grid never slides.
    pub refresh_hz: Option<f64>,
    /// The frame under way: the instant that it stands for, how late it began, and its period in seconds.
    due: Instant,
    late: Duration,
    period: f64,
    /// The seconds by which the grid has yet to move later.
    slide: f64,
    /// The measurements in a row that did not find the grid in step.
    misses: u32,
    next_probe: Instant,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        let late = Duration::ZERO;
        Self { deadline: now, refresh_hz: None, due: now, late, period: 0.0, slide: 0.0, misses: 0, next_probe: now }
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// If a frame is due, the instant that it stands for. Deadlines already missed are skipped,
    /// never made up for with a burst.
    pub fn begin_frame(&mut self, now: Instant, fps: f64) -> Option<Instant> {
        let late = now.checked_duration_since(self.deadline)?;
        if self.period != 1.0 / fps {
            (self.period, self.slide, self.misses, self.next_probe) = (1.0 / fps, 0.0, 0, now);
        }
        let period = Duration::from_secs_f64(self.period);
        self.due = self.deadline + period.mul_f64(late.div_duration_f64(period).floor());
        self.late = now.saturating_duration_since(self.due);
        let step = self.slide.clamp(-MOST_SLIDE * self.period, MOST_SLIDE * self.period);
        self.slide -= step;
        self.deadline = self.due + Duration::from_secs_f64(self.period + step);
        Some(self.due)
    }

    /// For how many refreshes each frame is shown, if that is a whole number.
    fn refreshes(&self) -> Option<u32> {
        let refreshes = self.refresh_hz? * self.period;
        (refreshes > 0.5 && (refreshes - refreshes.round()).abs() < 1e-6).then_some(refreshes.round() as u32)
    }

    /// Takes the time that a swapchain took to accept the frame. At the full refresh rate the grid runs fast until
    /// the swapchain is full, and then keeps it so: each refresh finds one new frame, however the frames' work varies.
    pub fn presented(&mut self, waited: Duration) {
        if self.refreshes() != Some(1) {
            return;
        }
        // On Wayland the wait comes before the frame, which makes that late.
        let (wanted, most) =
            (GAIN * ((self.late + waited).as_secs_f64() - WANTED_WAIT * self.period), MOST_SLIDE * self.period);
        self.misses = if wanted.abs() < most { 0 } else { self.misses.saturating_add(1) };
        self.slide = if self.misses < MOST_FRAMES_UNLOCKED { wanted.clamp(-most, most) } else { 0.0 };
    }

    /// Below the full rate a swapchain never fills, so now and then a frame is a probe. Once it is drawn it is
    /// presented this many more times, for refreshes at which it would be shown anyway, and one more image is acquired.
    pub fn probe_repeats(&self) -> Option<u32> {
        let refreshes = self.refreshes().filter(|&refreshes| refreshes > 1 && self.due >= self.next_probe)?;
        Some(refreshes.min(MOST_COPIES) - 1)
    }

    /// Takes the time that all this took, which ends at a refresh if the display waits. The grid then moves
    /// so that frames are ready half way between two refreshes.
    pub fn probed(&mut self, waited: Duration) {
        let Some(hz) = self.refresh_hz else { return };
        let refreshes = waited.as_secs_f64() * hz;
        let error = refreshes.fract() - 0.5;
        // A very short time is a refresh that came at once, or a display that does not wait. One move tells which.
        self.slide = if refreshes > 0.1 || self.misses == 0 { error / hz } else { 0.0 };
        self.misses = if error.abs() < 0.25 { 0 } else { self.misses.saturating_add(1) };
        // Probes that keep finding nothing become rare.
        self.next_probe = self.due + Duration::from_secs(1 << self.misses.saturating_sub(8).min(6));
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

    /// With no swapchain the grid has any phase, so these keep a wake-up's jitter clear of the refreshes.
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

    #[derive(Clone, Copy, Debug)]
    enum Swapchain {
        /// This many images, of which one is on screen. Acquiring waits until one is free.
        Queue(usize),
        /// As on Wayland: a frame may begin once the last one is shown, and there are no probes.
        Callbacks,
        /// Each present takes this many seconds, and none waits.
        NeverWaits(f64),
    }

    #[derive(Clone, Copy, Debug)]
    struct Display {
        reported_hz: f64,
        /// The true rate over the reported one.
        error: f64,
        phase: f64,
        swapchain: Swapchain,
    }

    /// For each frame, the seconds that it stands for and the number of the refresh that first shows it.
    struct Played {
        frames: Vec<(f64, i64)>,
        probes: usize,
    }

    impl Display {
        /// Two minutes of frames, whose wake-ups and work vary by a fifth of a refresh. A stall comes after 40 s.
        fn play(self, refreshes: u32, is_followed: bool, stall: f64) -> Played {
            let (zero, mut random, hz) = (Instant::now(), fastrand::Rng::with_seed(1), self.reported_hz * self.error);
            let (mut pacer, mut now, mut stall) = (Pacer::new(zero), 0.0_f64, Some(stall));
            pacer.refresh_hz = is_followed.then_some(self.reported_hz);
            let (mut played, mut shown) = (Played { frames: Vec::new(), probes: 0 }, vec![-9; 9]);
            let time_of = |refresh: i64| (refresh as f64 + self.phase) / hz;
            let acquire = |shown: &[i64], now: f64| match self.swapchain {
                Swapchain::Queue(images) => now.max(time_of(shown[shown.len() + 1 - images])),
                _ => now,
            };
            let present = |shown: &mut Vec<i64>, now: f64, gpu: f64| {
                let now =
                    if let Swapchain::NeverWaits(cost) = self.swapchain { now + cost } else { acquire(shown, now) };
                shown.push((((now + gpu) * hz - self.phase).ceil() as i64).max(shown[shown.len() - 1] + 1));
                now
            };
            while now < 120.0 {
                now = now.max((pacer.deadline() - zero).as_secs_f64()) + 1e-6 + 0.1 * random.f64() / hz;
                now += stall.take_if(|_| now > 40.0).unwrap_or(0.0);
                if let Swapchain::Callbacks = self.swapchain {
                    now = now.max(time_of(shown[shown.len() - 1]));
                }
                let fps = self.reported_hz / f64::from(refreshes);
                let due = pacer.begin_frame(zero + Duration::from_secs_f64(now), fps).unwrap();
                let (drawn, gpu) = (now + (0.1 + 0.1 * random.f64()) / hz, 0.2 / fps);
                now = present(&mut shown, drawn, gpu);
                played.frames.push(((due - zero).as_secs_f64(), shown[shown.len() - 1]));
                pacer.presented(Duration::from_secs_f64(now - drawn));
                if let Some(repeats) = pacer.probe_repeats() {
                    let ready = now + gpu;
                    now = (0..repeats).fold(ready, |now, _| present(&mut shown, now, 0.0));
                    now = acquire(&shown, now);
                    pacer.probed(Duration::from_secs_f64(now - ready));
                    played.probes += 1;
                }
            }
            played
        }

        /// At every twentieth of a refresh, and with true rates up to 0.1% off.
        fn variants(reported_hz: f64, swapchain: Swapchain) -> impl Iterator<Item = Self> {
            [0.999, 0.99995, 1.0, 1.00005, 1.001].into_iter().flat_map(move |error| {
                (0..20).map(move |phase| Self { reported_hz, error, phase: f64::from(phase) / 20.0, swapchain })
            })
        }
    }

    impl Played {
        /// The frames after `start` seconds that are not held for `refreshes`, or whose step in time is 1% off.
        fn uneven(&self, start: f64, refreshes: u32, hz: f64) -> usize {
            let is_uneven = |pair: &&[(f64, i64)]| {
                let step = (pair[1].0 - pair[0].0) * hz / f64::from(refreshes);
                pair[0].0 > start && (pair[1].1 - pair[0].1 != i64::from(refreshes) || (step - 1.0).abs() > 0.01)
            };
            self.frames.windows(2).filter(is_uneven).count()
        }
    }

    const DISPLAYS_THAT_WAIT: [(f64, u32, Swapchain); 9] = [
        (60.0, 1, Swapchain::Queue(2)),
        (60.0, 1, Swapchain::Queue(3)),
        (144.0, 1, Swapchain::Queue(5)),
        (60.0, 1, Swapchain::Callbacks),
        (60.0, 2, Swapchain::Queue(3)),
        (60.0, 3, Swapchain::Queue(3)),
        (120.0, 2, Swapchain::Queue(3)),
        (165.0, 3, Swapchain::Queue(4)),
        (60.0, 6, Swapchain::Queue(5)),
    ];

    #[test]
    fn a_display_that_waits_soon_shows_even_steps_for_equally_long() {
        for (hz, refreshes, swapchain) in DISPLAYS_THAT_WAIT {
            let uneven =
                |display: Display, is_followed| display.play(refreshes, is_followed, 0.0).uneven(10.0, refreshes, hz);
            for display in Display::variants(hz, swapchain) {
                assert_eq!(uneven(display, true), 0, "every {refreshes} of {display:?}");
            }
            assert!(Display::variants(hz, swapchain).any(|display| uneven(display, false) > 5), "nothing to mend");
        }
    }

    #[test]
    fn the_grid_is_in_step_again_after_a_stall() {
        for (hz, refreshes, swapchain) in DISPLAYS_THAT_WAIT {
            for display in Display::variants(hz, swapchain).step_by(7) {
                let played = display.play(refreshes, true, 1.234);
                assert_eq!(played.uneven(50.0, refreshes, hz), 0, "every {refreshes} of {display:?}");
            }
        }
    }

    #[test]
    fn a_display_that_never_waits_keeps_the_reported_rate_and_is_seldom_probed() {
        // The slow present is like a wait, but one that no sliding shortens.
        for (refreshes, cost) in [(1, 0.0), (1, 0.008), (2, 0.0), (3, 0.0005)] {
            let display = Display { reported_hz: 60.0, error: 1.0, phase: 0.5, swapchain: Swapchain::NeverWaits(cost) };
            let Played { frames, probes } = display.play(refreshes, true, 0.0);
            let mut steps = frames.windows(2).filter(|pair| pair[0].0 > 21.0).map(|pair| pair[1].0 - pair[0].0);
            assert!(steps.all(|step| (step - f64::from(refreshes) / 60.0).abs() < 1e-8), "{refreshes} {cost}");
            assert!(probes < 20, "{probes}");
        }
    }

    #[test]
    fn a_rate_that_is_no_whole_fraction_of_a_known_one_is_left_alone() {
        for refresh_hz in [None, Some(0.0), Some(75.0), Some(f64::NAN)] {
            let zero = Instant::now();
            let mut pacer = Pacer { refresh_hz, ..Pacer::new(zero) };
            for _ in 0..50 {
                pacer.begin_frame(pacer.deadline(), 50.0).unwrap();
                pacer.presented(Duration::ZERO);
                assert_eq!(pacer.probe_repeats(), None);
            }
            assert_eq!(pacer.deadline(), zero + Duration::from_secs(1));
        }
    }
}
