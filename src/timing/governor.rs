//! Keeps a weak machine at its frame rate: first by lowering the fields' resolution, then, when
//! that is not enough, by lowering the rate. The scene's clock is never touched.

// The standard library's, but in a browser, where that has no clock.
use web_time::{Duration, Instant};

/// Each step about halves the samples.
const SCALES: [f64; 5] = [1.0, 0.7, 0.5, 0.35, 0.25];
const HALF: usize = 2;
const LOWEST_FPS: f64 = 15.0;
/// For one that must leave the machine to others: the scenes drift slowly enough to bear it.
const LOWEST_THRIFTY_FPS: f64 = 4.0;
/// One decision is taken on the median of this much time, so that single hiccups are ignored.
const OBSERVATION: Duration = Duration::from_millis(500);
const FEWEST_OBSERVED: usize = 3;
/// Enough for a GPU to raise its clocks, and for another program's burst to pass.
const LASTING_SHORTFALLS: u32 = 4;
/// Quality drops above the first share of the budget, and rises if it would stay below the second.
const OVERLOADED: f64 = 0.9;
const COMFORTABLE: f64 = 0.7;
/// Resolution that takes less than this share of the budget is not worth saving on.
const NEGLIGIBLE: f64 = 0.05;
/// How long there must be room before quality rises. It doubles whenever a rise does not last.
const SHORTEST_CALM: Duration = Duration::from_secs(2);
const LONGEST_CALM: Duration = Duration::from_secs(256);
const LASTING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "app", derive(serde::Serialize))]
pub struct Quality {
    /// The picture's size over the window's.
    pub scale: f64,
    pub fps: f64,
}

/// Beyond these, a scene gains nothing.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// Its samples over the window's pixels, each way. A larger picture has no more, and costs no more.
    pub scale: f64,
    /// At this rate it moves by a pixel a frame. Down to there, the rate falls before the resolution does.
    pub fps: f64,
    /// Below this rate it judders, so the resolution goes to its lowest first.
    pub least_fps: f64,
}

/// What one frame cost, not counting any wait for the display.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Fields and look, which shrink with the resolution.
    pub draw_ms: f64,
    /// Filling the window, which does not.
    pub present_ms: f64,
}

#[derive(Clone, Debug)]
pub struct Governor {
    /// The highest first.
    rates: Vec<f64>,
    /// Indices into those and into [`SCALES`].
    rate: usize,
    scale: usize,
    /// The share of each frame's period that we may use.
    share: f64,
    /// Whether the rate falls before the resolution goes under half. A GPU with little to do lowers
    /// its clocks, and then seems slower than it is.
    pub keeps_sharp: bool,
    pub needs: Needs,
    /// The decisions in a row at which even the lowest resolution could not have given the least rate.
    pub shortfalls: u32,
    observed: Vec<Work>,
    observing_since: Option<Instant>,
    room_since: Option<Instant>,
    last_rise: Option<Instant>,
    calm: Duration,
}

impl Governor {
    pub fn new(fps: f64, share: f64) -> Self {
        Self::down_to(if share < 1.0 { LOWEST_THRIFTY_FPS } else { LOWEST_FPS }, fps, share)
    }

    pub fn down_to(lowest: f64, fps: f64, share: f64) -> Self {
        // Whole fractions of the rate stay in step with the display.
        let most = (1.02 * fps / lowest).floor().max(1.0);
        let divisors =
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 10.0, 15.0].into_iter().filter(|&divisor| divisor < most).chain([most]);
        let rates = divisors.map(|divisor| fps / divisor).collect();
        Self {
            rates,
            rate: 0,
            scale: 0,
            share,
            keeps_sharp: false,
            needs: Needs { scale: 1.0, fps: f64::INFINITY, least_fps: 0.0 },
            shortfalls: 0,
            observed: Vec::new(),
            observing_since: None,
            room_since: None,
            last_rise: None,
            calm: SHORTEST_CALM,
        }
    }

    pub fn quality(&self) -> Quality {
        Quality { scale: SCALES[self.scale], fps: self.rates[self.rate] }
    }

    /// Whether the scene's least rate has been out of reach for a while.
    pub fn falls_short(&self) -> bool {
        self.shortfalls >= LASTING_SHORTFALLS
    }

    /// `work` was measured at the current [`Self::quality`].
    pub fn observe(&mut self, now: Instant, work: Work) {
        self.observed.push(work);
        if now - *self.observing_since.get_or_insert(now) < OBSERVATION || self.observed.len() < FEWEST_OBSERVED {
            return;
        }
        self.observed.sort_by(|a, b| (a.draw_ms + a.present_ms).total_cmp(&(b.draw_ms + b.present_ms)));
        let typical = self.observed[self.observed.len() / 2];
        self.observed.clear();
        self.observing_since = None;

        let sampled = |scale: usize| SCALES[scale].min(self.needs.scale);
        let load = |rate: usize, scale: usize| {
            let cost_ms = typical.draw_ms * (sampled(scale) / sampled(self.scale)).powi(2) + typical.present_ms;
            cost_ms * self.rates[rate] / (1000.0 * self.share)
        };
        let (rate, scale, smallest, slowest) = (self.rate, self.scale, SCALES.len() - 1, self.rates.len() - 1);
        // Where presenting is what costs, a rate that fits leaves room for a higher resolution.
        let has_room = |rate: usize, scale: usize| {
            let (load, least) = (load(rate, scale), load(rate, smallest));
            load <= COMFORTABLE || (load <= OVERLOADED && load - least <= NEGLIGIBLE && self.scale > scale)
        };
        let last_smooth = self.rates.iter().rposition(|&fps| fps >= self.needs.least_fps).unwrap_or(0);
        let is_short = self.needs.least_fps > 0.0 && load(last_smooth, smallest) > OVERLOADED;
        self.shortfalls = if is_short { self.shortfalls + 1 } else { 0 };
        let floor = |rate: usize| match self.rates.get(rate + 1) {
            Some(&next) if next >= self.needs.fps => 0,
            Some(_) if self.keeps_sharp && rate != last_smooth => HALF,
            _ => smallest,
        };
        let at_rate = |rate: usize, best: usize| {
            (rate, (best..floor(rate)).find(|&scale| has_room(rate, scale)).unwrap_or(floor(rate)))
        };
        // Another scene may have raised the floor.
        if load(rate, scale) > OVERLOADED || scale > floor(rate) {
            // The rate is the last resort: it falls only on work measured at the lowest resolution.
            (self.rate, self.scale) = match scale < floor(rate) {
                true => {
                    (rate, (scale..floor(rate)).find(|&scale| load(rate, scale) <= OVERLOADED).unwrap_or(floor(rate)))
                }
                false => {
                    at_rate((rate..slowest).find(|&rate| load(rate, floor(rate)) <= OVERLOADED).unwrap_or(slowest), 0)
                }
            };
            let bounced = self.last_rise.take().is_some_and(|risen| now - risen < LASTING);
            self.calm = if bounced { (self.calm * 2).min(LONGEST_CALM) } else { self.calm };
            self.room_since = None;
            return;
        }
        let better =
            [rate.checked_sub(1).map(|rate| at_rate(rate, scale)), scale.checked_sub(1).map(|scale| (rate, scale))];
        let Some(better) = better.into_iter().flatten().find(|&(rate, scale)| has_room(rate, scale)) else {
            return self.room_since = None;
        };
        if now - *self.room_since.get_or_insert(now) >= self.calm {
            // Two rises in a row: whatever made us cautious has passed.
            self.calm = if self.last_rise.replace(now).is_some() { SHORTEST_CALM } else { self.calm };
            ((self.rate, self.scale), self.room_since) = (better, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Machine {
        governor: Governor,
        now: Instant,
    }

    impl Machine {
        fn new() -> Self {
            Self { governor: Governor::new(60.0, 1.0), now: Instant::now() }
        }

        /// Returns each quality that the governor moved to.
        fn run(&mut self, seconds: u64, mut full_cost_ms: impl FnMut(Quality) -> f64) -> Vec<(f64, f64)> {
            let (end, mut changes) = (self.now + Duration::from_secs(seconds), Vec::new());
            while self.now < end {
                let quality = self.governor.quality();
                let work = Work { draw_ms: full_cost_ms(quality) * quality.scale.powi(2), present_ms: 2.0 };
                self.now += Duration::from_secs_f64((1.0 / quality.fps).max((work.draw_ms + 2.0) / 1e3));
                self.governor.observe(self.now, work);
                let next = self.governor.quality();
                changes.extend((next != quality).then_some((next.scale, next.fps)));
            }
            changes
        }
    }

    #[test]
    fn a_fast_machine_with_hiccups_is_left_alone() {
        let mut frame = 0;
        let cost = |_| {
            frame += 1;
            if frame % 20 == 0 { 90.0 } else { 10.0 }
        };
        assert_eq!(Machine::new().run(60, cost), []);
    }

    #[test]
    fn resolution_falls_first_and_only_as_far_as_needed() {
        assert_eq!(Machine::new().run(60, |_| 40.0), [(0.5, 60.0)]);
    }

    #[test]
    fn then_the_rate_falls_and_stops_at_fifteen() {
        assert_eq!(Machine::new().run(60, |_| 400.0), [(0.25, 60.0), (0.25, 30.0)]);
        assert_eq!(Machine::new().run(60, |_| 9000.0), [(0.25, 60.0), (0.25, 15.0)]);
    }

    #[test]
    fn where_presenting_alone_is_too_much_the_resolution_comes_back_at_a_lower_rate() {
        for share in [0.12, 0.08] {
            let mut machine = Machine { governor: Governor::new(60.0, share), ..Machine::new() };
            assert_eq!(machine.run(60, |_| 0.1), [(0.25, 60.0), (1.0, 30.0)]);
        }
    }

    #[test]
    fn to_keep_to_a_share_of_the_machine_the_rate_falls_further() {
        let mut machine = Machine { governor: Governor::new(60.0, 0.25), ..Machine::new() };
        assert_eq!(machine.run(60, |_| 700.0), [(0.25, 60.0), (0.25, 4.0)]);
    }

    #[test]
    fn on_a_gpu_a_power_saving_one_gives_up_its_rate_before_half_its_resolution() {
        let on_a_gpu =
            || Machine { governor: Governor { keeps_sharp: true, ..Governor::new(60.0, 0.25) }, ..Machine::new() };
        assert_eq!(on_a_gpu().run(60, |_| 20.0), [(0.5, 60.0), (0.5, 30.0)]);
        let mut machine = on_a_gpu();
        assert_eq!(machine.run(60, |_| 700.0), [(0.5, 60.0), (0.25, 4.0)]);
        assert!(machine.run(90, |_| 0.5).iter().all(|&(scale, fps)| scale >= 0.5 || fps == 4.0));
        assert_eq!(machine.governor.quality(), Quality { scale: 1.0, fps: 60.0 });
    }

    #[test]
    fn a_slow_scene_gives_up_its_rate_before_any_sharpness() {
        let moving = |fps| {
            let governor = Governor { needs: Needs { scale: 1.0, fps, least_fps: 0.0 }, ..Governor::new(60.0, 0.25) };
            Machine { governor, ..Machine::new() }
        };
        assert_eq!(moving(14.0).run(60, |_| 8.0), [(1.0, 20.0)]);
        let mut machine = moving(14.0);
        machine.run(60, |_| 30.0);
        assert_eq!(machine.governor.quality(), Quality { scale: 0.5, fps: 15.0 });
        // After a quick scene, a slow one gets its sharpness back.
        let mut machine = moving(100.0);
        assert_eq!(machine.run(60, |_| 8.0), [(0.35, 60.0)]);
        machine.governor.needs.fps = 14.0;
        assert_eq!(machine.run(60, |_| 8.0), [(1.0, 20.0)]);
    }

    #[test]
    fn steps_that_would_save_no_samples_are_passed_over() {
        let governor =
            Governor { needs: Needs { scale: 0.5, fps: f64::INFINITY, least_fps: 0.0 }, ..Governor::new(60.0, 1.0) };
        let cost = |quality: Quality| 80.0 * (quality.scale.min(0.5) / quality.scale).powi(2);
        assert_eq!(Machine { governor, ..Machine::new() }.run(60, cost), [(0.35, 60.0)]);
    }

    #[test]
    fn every_rate_stays_in_step_with_the_display() {
        for (fps, share) in [(50.0, 1.0), (37.5, 1.0), (59.94, 0.25), (55.0, 0.25), (7.0, 1.0)] {
            let rates = Governor::new(fps, share).rates;
            assert!(rates.iter().all(|rate| (fps / rate - (fps / rate).round()).abs() < 1e-9), "{rates:?}");
        }
    }

    #[test]
    fn it_recovers_rate_first_when_the_load_goes() {
        let mut machine = Machine::new();
        machine.run(10, |_| 400.0);
        assert_eq!(machine.run(20, |_| 5.0), [(0.25, 60.0), (0.35, 60.0), (0.5, 60.0), (0.7, 60.0), (1.0, 60.0)]);
    }

    #[test]
    fn a_load_near_the_limit_does_not_flicker() {
        let mut frame = 0;
        let wavering = |_| {
            frame += 1;
            if frame / 200 % 2 == 0 { 14.0 } else { 11.0 }
        };
        assert_eq!(Machine::new().run(600, wavering), [(0.7, 60.0)]);
    }

    #[test]
    fn rises_that_do_not_last_are_tried_ever_more_rarely() {
        // Full resolution falls out of some cache, so the forecast is always wrong.
        let cliff = |quality: Quality| if quality.scale == 1.0 { 20.0 } else { 5.0 };
        let mut machine = Machine::new();
        machine.run(600, cliff);
        assert!(machine.run(600, cliff).len() <= 6);
    }

    #[test]
    fn a_flight_gives_up_resolution_to_stay_smooth_and_says_when_it_cannot() {
        let fly = |least_fps: f64, full_cost_ms: f64| {
            let mut machine = Machine { governor: Governor::new(60.0, 0.25), ..Machine::new() };
            machine.governor.keeps_sharp = true;
            machine.governor.needs.least_fps = least_fps;
            machine.run(10, |_| full_cost_ms);
            let Quality { scale, fps } = machine.governor.quality();
            (scale, fps, machine.governor.falls_short())
        };
        assert_eq!(fly(0.0, 80.0), (0.5, 10.0, false));
        assert_eq!(fly(24.0, 80.0), (0.25, 30.0, false));
        assert!(fly(24.0, 160.0).2 && !fly(0.0, 1e3).2);
    }
}
