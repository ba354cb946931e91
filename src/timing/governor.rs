//! Keeps a weak machine at its frame rate: first by using key frames, then by lowering the resolution, and
//! when that is not enough, by lowering the rate. The scene's clock is never touched.

// This is the standard library's `Instant`, except in a browser, where the standard library has no clock.
use web_time::{Duration, Instant};

use super::Work;
use super::burst::Burst;

/// Each step about halves the samples.
const SCALES: [f64; 5] = [1.0, 0.7, 0.5, 0.35, 0.25];
const HALF: usize = 2;
const LOWEST_FPS: f64 = 15.0;
/// The lowest rate for a mode that may use only a share of the time. The scenes move slowly enough for it.
const LOWEST_BACKGROUND_FPS: f64 = 4.0;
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
const SHORTEST_RISE_DELAY: Duration = Duration::from_secs(2);
const LONGEST_RISE_DELAY: Duration = Duration::from_secs(256);
const LASTING: Duration = Duration::from_secs(10);
/// With fewer frames for each key than this, key frames save too little.
const FEWEST_FRAMES_A_KEY: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "app", derive(serde::Serialize))]
pub struct Quality {
    /// The ratio of the picture's size to the window's.
    pub scale: f64,
    pub fps: f64,
}

/// The resolution and the frame rates that a scene needs. Anything higher would not improve it.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// The ratio of its samples to the window's pixels, along each axis. A larger picture has no more samples, and so
    /// costs no more.
    pub scale: f64,
    /// At this rate it moves by a pixel a frame. Down to there, the rate falls before the resolution does.
    pub fps: f64,
    /// Below this rate it judders, so the resolution goes to its lowest first.
    pub least_fps: f64,
    /// `None` if it cannot be made from key frames.
    pub keys_a_second: Option<f64>,
}

impl Default for Needs {
    fn default() -> Self {
        Self { scale: 1.0, fps: f64::INFINITY, least_fps: 0.0, keys_a_second: None }
    }
}

/// When frames are made from key frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyUse {
    Never,
    /// As the first step down.
    WhenOverloaded,
    /// Unless the frame rate is so low that they would save nothing.
    Preferred,
    Always,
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
    /// Whether it leaves a real GPU mostly idle. Then an overload is first checked by a burst, and the rate falls
    /// before the resolution goes under half.
    pub spares_a_gpu: bool,
    pub burst: Burst,
    pub key_use: KeyUse,
    has_stepped_to_keys: bool,
    pub needs: Needs,
    /// The decisions in a row at which even the lowest resolution could not have given the least rate.
    pub shortfalls: u32,
    observed: Vec<Work>,
    observing_since: Option<Instant>,
    room_since: Option<Instant>,
    last_rise: Option<Instant>,
    rise_delay: Duration,
}

impl Governor {
    pub fn new(fps: f64, share: f64) -> Self {
        Self::down_to(if share < 1.0 { LOWEST_BACKGROUND_FPS } else { LOWEST_FPS }, fps, share)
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
            spares_a_gpu: false,
            burst: Burst::default(),
            key_use: KeyUse::Never,
            has_stepped_to_keys: false,
            needs: Needs::default(),
            shortfalls: 0,
            observed: Vec::new(),
            observing_since: None,
            room_since: None,
            last_rise: None,
            rise_delay: SHORTEST_RISE_DELAY,
        }
    }

    /// Adds a step between two of the rates. Call it before the first observation.
    pub fn add_rate(&mut self, fps: f64) {
        if let Some(index) = self.rates.windows(2).position(|pair| pair[0] > 1.01 * fps && fps > 1.01 * pair[1]) {
            self.rates.insert(index + 1, fps);
        }
    }

    pub fn uses_keys(&self) -> bool {
        self.uses_keys_at(self.rate)
    }

    fn uses_keys_at(&self, rate: usize) -> bool {
        match self.key_use {
            KeyUse::Never => false,
            KeyUse::WhenOverloaded if !self.has_stepped_to_keys => false,
            KeyUse::Always => true,
            _ => self.needs.keys_a_second.is_none_or(|keys| FEWEST_FRAMES_A_KEY * keys <= self.rates[rate]),
        }
    }

    /// The mean time of a frame at another rate and scale, forecast from `work` at the present ones.
    fn forecast_ms(&self, work: Work, rate: usize, scale: usize) -> f64 {
        let draw_ms = match self.needs.keys_a_second.filter(|_| self.uses_keys_at(rate)) {
            Some(keys) if self.uses_keys() => work.draw_ms + work.key_ms * (keys / self.rates[rate]).min(2.0),
            Some(keys) => work.draw_ms * keys / self.rates[rate],
            None => work.draw_ms + work.key_ms,
        };
        let sampled = |scale: usize| SCALES[scale].min(self.needs.scale);
        draw_ms * (sampled(scale) / sampled(self.scale)).powi(2) + work.present_ms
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
        if self.burst.is_warming_up(now) {
            return;
        }
        self.observed.push(work);
        if now - *self.observing_since.get_or_insert(now) < OBSERVATION || self.observed.len() < FEWEST_OBSERVED {
            return;
        }
        self.observed.sort_by(|a, b| (a.draw_ms + a.present_ms).total_cmp(&(b.draw_ms + b.present_ms)));
        let typical = self.observed[self.observed.len() / 2];
        self.observed.clear();
        self.observing_since = None;
        let typical = self.burst.finish(now, typical);
        self.decide(now, typical);
    }

    fn decide(&mut self, now: Instant, typical: Work) {
        let at_full_clocks = self.burst.at_full_clocks(typical);
        // Our share is of the GPU at its full clocks, but a frame must fit into its period at the real ones too.
        // Only the period is a deadline that needs a margin, so all of the share may be used.
        let allowed = self.share / OVERLOADED;
        let loads: Vec<[f64; SCALES.len()]> = (0..self.rates.len())
            .map(|rate| {
                let time = |work: Work, scale: usize| self.forecast_ms(work, rate, scale) * self.rates[rate] / 1000.0;
                std::array::from_fn(|scale| (time(at_full_clocks, scale) / allowed).max(time(typical, scale)))
            })
            .collect();
        let load = |rate: usize, scale: usize| loads[rate][scale];
        let (rate, scale, smallest, slowest) = (self.rate, self.scale, SCALES.len() - 1, self.rates.len() - 1);
        let is_overloaded = load(rate, scale) > OVERLOADED;
        if is_overloaded && self.spares_a_gpu && self.burst.start_unless_confirmed(now, typical) {
            return;
        }
        if is_overloaded && self.may_step_to_keys() {
            self.has_stepped_to_keys = true;
            return self.record_fall(now);
        }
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
            Some(_) if self.spares_a_gpu && rate != last_smooth => HALF,
            _ => smallest,
        };
        let at_rate = |rate: usize, best: usize| {
            (rate, (best..floor(rate)).find(|&scale| has_room(rate, scale)).unwrap_or(floor(rate)))
        };
        // Another scene may have raised the floor.
        if is_overloaded || scale > floor(rate) {
            // The rate is the last resort: it falls only on work measured at the lowest resolution.
            (self.rate, self.scale) = match scale < floor(rate) {
                true => {
                    (rate, (scale..floor(rate)).find(|&scale| load(rate, scale) <= OVERLOADED).unwrap_or(floor(rate)))
                }
                false => {
                    let lower = (rate..slowest).find(|&rate| load(rate, floor(rate)) <= OVERLOADED).unwrap_or(slowest);
                    // The present resolution has been measured, and so needs no margin for a wrong forecast.
                    let (_, roomy) = at_rate(lower, 0);
                    (lower, if load(lower, scale) <= OVERLOADED { roomy.min(scale) } else { roomy })
                }
            };
            return self.record_fall(now);
        }
        let better =
            [rate.checked_sub(1).map(|rate| at_rate(rate, scale)), scale.checked_sub(1).map(|scale| (rate, scale))];
        let better = better.into_iter().flatten().find(|&(rate, scale)| has_room(rate, scale));
        let whole_ms = typical.draw_ms + typical.key_ms + typical.present_ms;
        // Without a key's own time, nothing says what every frame in full would cost.
        let is_known = typical.key_ms > 0.0 || self.needs.keys_a_second.is_none();
        let can_leave_keys = self.has_stepped_to_keys
            && (rate, scale) == (0, 0)
            && is_known
            && whole_ms * self.rates[0] / (1000.0 * self.share) <= COMFORTABLE;
        if (better.is_none() && !can_leave_keys) || self.burst.is_cooling(now) {
            return self.room_since = None;
        }
        if now - *self.room_since.get_or_insert(now) >= self.rise_delay {
            // After two rises in a row, the load that lengthened the delay has gone.
            self.rise_delay = if self.last_rise.replace(now).is_some() { SHORTEST_RISE_DELAY } else { self.rise_delay };
            ((self.rate, self.scale), self.room_since) = (better.unwrap_or((rate, scale)), None);
            self.has_stepped_to_keys &= !can_leave_keys;
        }
    }

    fn may_step_to_keys(&self) -> bool {
        self.key_use == KeyUse::WhenOverloaded && !self.has_stepped_to_keys && self.needs.keys_a_second.is_some()
    }

    fn record_fall(&mut self, now: Instant) {
        let bounced = self.last_rise.take().is_some_and(|risen| now - risen < LASTING);
        self.rise_delay = if bounced { (self.rise_delay * 2).min(LONGEST_RISE_DELAY) } else { self.rise_delay };
        self.room_since = None;
    }
}

#[cfg(test)]
mod tests;
