//! The settings that only the screensaver reads.

use std::ops::RangeInclusive;

use toml_edit::{Item, Value};

use super::{FPS, Faults};
use crate::scene::table::Table;

pub const KEYS: [&str; 4] = ["saver_shuffle", "saver_monitors", "saver_black_after", "saver_battery_fps"];
/// In minutes; a week at most.
pub const BLACK_AFTER: RangeInclusive<f64> = 0.0..=10_080.0;

/// In minutes; from a little under a second to a day.
pub const AFTER: RangeInclusive<f64> = 0.01..=1440.0;

/// What several monitors show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Monitors {
    /// One continuous field.
    Span,
    Each,
    Clone,
    /// The others stay black.
    Primary,
}

impl Monitors {
    pub const NAMED: [(&str, Self); 4] =
        [("span", Self::Span), ("each", Self::Each), ("clone", Self::Clone), ("primary", Self::Primary)];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SaverSettings {
    /// Play the playlist rather than the one chosen scene.
    pub shuffle: bool,
    pub monitors: Monitors,
    /// Minutes until the fade to black; 0 is never.
    pub black_after: f64,
    pub battery_fps: f64,
}

impl Default for SaverSettings {
    fn default() -> Self {
        Self { shuffle: true, monitors: Monitors::Span, black_after: 0.0, battery_fps: 30.0 }
    }
}

impl SaverSettings {
    pub(super) fn read(root: &Table, faults: &mut Faults) -> Self {
        let ([shuffle, monitors, black_after, battery_fps], default) = (KEYS, Self::default());
        Self {
            shuffle: faults.pass(root.read(shuffle, "true or false", Item::as_bool)).unwrap_or(default.shuffle),
            monitors: faults.pass(root.choice(monitors, &Monitors::NAMED)).unwrap_or(default.monitors),
            black_after: faults.pass(root.number(black_after, BLACK_AFTER)).unwrap_or(default.black_after),
            battery_fps: faults.pass(root.number(battery_fps, FPS)).unwrap_or(default.battery_fps),
        }
    }

    /// The keys whose values differ from `earlier`'s.
    pub fn changes_from(self, earlier: Self) -> impl Iterator<Item = (&'static str, Value)> {
        let values = |saver: Self| -> [Value; 4] {
            let monitors = Monitors::NAMED[saver.monitors as usize].0;
            [saver.shuffle.into(), monitors.into(), saver.black_after.into(), saver.battery_fps.into()]
        };
        let pairs = KEYS.into_iter().zip(values(self)).zip(values(earlier));
        pairs.filter(|((_, now), earlier)| now.to_string() != earlier.to_string()).map(|(change, _)| change)
    }
}
