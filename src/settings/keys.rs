//! The table of settings. Parsing, `set` and `docs/settings.md` all follow from it.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::hour::Hour;
use super::value::{Kind, Monitors, Timings, Typed, Value};
use crate::almanac::Place;
use crate::mode::Mode;
use crate::scene;

pub const FPS_RANGE: RangeInclusive<f64> = 1.0..=1000.0;

#[derive(Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// As it would be typed after `noisedrift set KEY`.
    pub default: Option<&'static str>,
    pub scope: Scope,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    General,
    /// It may also be set in the `[light]` and `[dark]` tables.
    Picture,
    /// In this mode, it replaces the key with that name.
    Replaces(Mode, &'static str),
}

/// Makes a constant for each key, the list [`KEYS`], and [`Settings`] with a field for each.
macro_rules! declare {
    ($(#[doc = $help:literal] $constant:ident $field:ident: $type:ty = ($kind:expr, $default:expr, $scope:expr);)*) => {
        $(pub const $constant: &Key = &Key {
            name: stringify!($field),
            kind: $kind,
            default: $default,
            scope: $scope,
            help: $help.trim_ascii(),
        };)*

        pub const KEYS: &[&Key] = &[$($constant),*];

        /// The values in force. [`super::Sources::settings`] makes them.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(pub $field: $type,)*
        }

        impl Settings {
            pub(super) fn from_values(value_of: impl Fn(&'static Key) -> Option<Value>) -> Self {
                Self { $($field: value_of($constant).and_then(Typed::from_value).unwrap_or_default(),)* }
            }
        }
    };
}

// NAME field: type = (kind and range, default, scope)
declare! {
    /// The scene: a name or a file. If the same table has a `playlist`, that wins.
    SCENE scene: Option<PathBuf> = (Kind::Scene, None, Scope::Picture);
    /// Scenes to shuffle, each time with a new seed.
    PLAYLIST playlist: Option<Vec<PathBuf>> = (Kind::Playlist, None, Scope::Picture);
    /// How many seconds each scene of the playlist is shown.
    DWELL dwell: f64 = (Kind::Number(1.0..=86_400.0), Some("180"), Scope::Picture);
    /// Replaces each scene's palette, which then lights it in place of the sky.
    PALETTE palette: Option<OsString> = (Kind::Palette, None, Scope::Picture);
    /// Replaces each scene's speed.
    SPEED speed: Option<f64> = (Kind::Number(scene::SPEED), None, Scope::Picture);
    /// Replaces each scene's zoom.
    ZOOM zoom: Option<f64> = (Kind::Number(scene::ZOOM), None, Scope::Picture);
    /// Replaces each scene's brightness. For a scene from a picture or a link, or with `ignore_settings`, it is an upper limit.
    BRIGHTNESS brightness: Option<f64> = (Kind::Number(scene::BRIGHTNESS), None, Scope::Picture);
    /// Replaces the hour of each scene's [sky](sky.md). The screensaver and the wallpaper default to `"now"`, the real sun and moon.
    HOUR hour: Option<Hour> = (Kind::Hour, None, Scope::Picture);
    /// Where you are, for `hour = "now"`, in degrees north and east. The default is the main city of your time zone.
    PLACE place: Option<Place> = (Kind::Place, None, Scope::General);
    /// The highest frame rate, in frames a second.
    FPS fps: f64 = (Kind::Number(FPS_RANGE), Some("60"), Scope::General);
    /// The window's timings: one line, the whole panel (`true`) or none (`false`).
    TIMINGS timings: Timings = (Kind::Timings, Some("line"), Scope::General);
    /// Your own palettes, which the window offers as swatches.
    PALETTES palettes: Vec<String> = (Kind::Palettes, None, Scope::General);
    /// The graphics adapter, by any part of its name. It applies from the next start.
    ADAPTER adapter: Option<String> = (Kind::Text, None, Scope::General);
    /// Shows light above white on an HDR display. It applies from the next start.
    HDR hdr: bool = (Kind::Switch, Some("false"), Scope::General);
    /// Makes the picture move with the sound that the computer is playing. It applies from the next start.
    SOUND sound: bool = (Kind::Switch, Some("false"), Scope::General);
    /// Where the web page is, for "Copy link". A release has its own address built in.
    PAGE page: Option<String> = (Kind::Address, option_env!("NOISEDRIFT_PAGE"), Scope::General);
    /// Minutes without input until `idle` starts the screensaver. The default follows the desktop's own delays, and is at most 5.
    SAVER_AFTER saver_after: Option<f64> = (Kind::Number(0.01..=1440.0), None, Scope::General);
    /// The one scene that the screensaver shows. "Use as screensaver" sets it.
    SAVER_SCENE saver_scene: Option<PathBuf> = (Kind::Scene, None, Scope::Replaces(Mode::Saver, "scene"));
    /// Without a `saver_scene`, the screensaver shuffles the playlist or all scenes. With `false` it shows `scene`.
    SAVER_SHUFFLE saver_shuffle: bool =
        (Kind::Switch, Some("true"), Scope::General);
    /// `span`: one continuous picture. `each`: a picture each. `clone`: the same on all. `primary`: the others stay black.
    SAVER_MONITORS saver_monitors: Monitors =
        (Kind::Choice(&Monitors::NAMES), Some("span"), Scope::General);
    /// Minutes until the screensaver fades to black and stops drawing. 0 is never.
    SAVER_BLACK_AFTER saver_black_after: f64 =
        (Kind::Number(0.0..=10_080.0), Some("0"), Scope::General);
    /// Shows the time and the date on the screensaver.
    SAVER_CLOCK saver_clock: bool = (Kind::Switch, Some("false"), Scope::General);
    /// The highest frame rate on battery. The wallpaper then also stays within half of `wallpaper_fps`.
    SAVER_BATTERY_FPS saver_battery_fps: f64 =
        (Kind::Number(FPS_RANGE), Some("30"), Scope::General);
    /// The one scene that the wallpaper shows. "Use as wallpaper" sets it.
    WALLPAPER_SCENE wallpaper_scene: Option<PathBuf> =
        (Kind::Scene, None, Scope::Replaces(Mode::Wallpaper, "scene"));
    /// The highest frame rate of the wallpaper, which does not use `fps`.
    WALLPAPER_FPS wallpaper_fps: f64 =
        (Kind::Number(FPS_RANGE), Some("30"), Scope::Replaces(Mode::Wallpaper, "fps"));
    /// The wallpaper is a still picture, renewed after each `dwell`. By default it is one on Xfce, MATE and macOS.
    WALLPAPER_STILL wallpaper_still: Option<bool> = (Kind::Switch, None, Scope::General);
}

impl Key {
    /// The key that replaces this one in `mode`.
    pub fn in_mode(&self, mode: Mode) -> Option<&'static Self> {
        KEYS.iter().copied().find(|key| key.scope == Scope::Replaces(mode, self.name))
    }

    pub fn default_value(&self) -> Option<Value> {
        self.kind.parse_typed(self.name, self.default?).ok()
    }

    /// The range of a number. Any other kind has an empty one.
    pub fn range(&self) -> RangeInclusive<f64> {
        if let Kind::Number(range) = &self.kind { range.clone() } else { f64::INFINITY..=0.0 }
    }
}
