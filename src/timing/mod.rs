//! Clocks, pacing and statistics. `now` is always an argument, so all of it runs on a simulated clock.

mod burst;
mod clock;
pub mod flashes;
mod governor;
mod pacer;
#[cfg(feature = "app")]
mod samples;

use std::time::Duration;

pub use burst::WARM_UP;
pub use clock::Clock;
pub use governor::{Governor, KeyUse, Needs, Quality};
pub use pacer::{Pacer, Wait, frame_rate};
#[cfg(feature = "app")]
pub use samples::{Percentiles, Samples};

/// What one frame's fields cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// Making them, per-frame tables included.
    pub field_ms: f64,
    /// Getting them to where the look reads them.
    pub transfer_ms: f64,
}

/// What one frame cost, not counting any wait for the display.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Fields and look, or interpolating between key frames. These shrink with the resolution.
    pub draw_ms: f64,
    /// One whole key frame. It is 0 if there are none, or if their share is a part of `draw_ms`.
    pub key_ms: f64,
    /// Filling the window, which does not shrink.
    pub present_ms: f64,
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// From 0 to 1, gently at both ends.
pub fn ease(progress: f64) -> f64 {
    progress * progress * (3.0 - 2.0 * progress)
}

/// About three significant digits, without the unit.
pub fn format_ms(ms: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&limit| ms < limit).count();
    format!("{ms:.decimals$}")
}

/// A whole number, with commas between the thousands.
#[cfg(feature = "app")]
pub fn format_count(count: f64) -> String {
    indicatif::HumanCount(count.round() as u64).to_string()
}

/// A factor, with at least two significant digits.
#[cfg(feature = "app")]
pub fn format_times(factor: f64) -> String {
    if factor >= 9.95 {
        return format!("{}×", format_count(factor));
    }
    let decimals = (1.0 - factor.log10().floor()).min(9.0) as usize;
    format!("{factor:.decimals$}×")
}
