//! How the screensaver is to draw, and how brightly at each moment.

use std::time::Duration;

use crate::backend::Kind;
use crate::frame::Detail;
use crate::platform::Place;
use crate::present::Setup;
use crate::render::Kernel;
use crate::timing::ease;

const FADE_IN: Duration = Duration::from_secs(2);
const FADE_OUT: Duration = Duration::from_secs(5);

pub struct SaverOptions {
    pub place: Place,
    pub time: f64,
    pub backend: Option<Kind>,
    pub kernel: Kernel,
    pub detail: Option<Detail>,
    pub duration: Option<Duration>,
    pub wants_report: bool,
    pub setup: Setup,
}

/// The brightness when the saver has run for `running`, and this output has had a picture for `shown`.
/// `None` once it has gone black for good.
pub fn light(black_after_minutes: f64, running: Duration, shown: Duration) -> Option<f64> {
    let fade_out_start =
        Some(Duration::from_secs_f64(60.0 * black_after_minutes)).filter(|fade_out_start| !fade_out_start.is_zero());
    let left = 1.0
        - fade_out_start
            .map_or(0.0, |fade_out_start| running.saturating_sub(fade_out_start).div_duration_f64(FADE_OUT));
    let share = shown.div_duration_f64(FADE_IN).min(left);
    // Squared, because the eye is far more sensitive in the dark.
    (left > 0.0).then_some(ease(share).powi(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_rises_from_black_and_returns_there_only_if_asked() {
        let at = |black_after, running, shown| {
            light(black_after, Duration::from_secs_f64(running), Duration::from_secs_f64(shown))
        };
        assert_eq!([at(0.0, 9.0, 0.0), at(0.0, 9.0, 1.0), at(0.0, 1e8, 1e8)], [Some(0.0), Some(0.25), Some(1.0)]);
        assert_eq!([at(1.0, 60.0, 59.0), at(1.0, 62.5, 61.0), at(1.0, 65.0, 64.0)], [Some(1.0), Some(0.25), None]);
    }
}
