//! Validated scenes: noise fields, a look and a palette. This module uses no GPU, and never reads the disk itself.

mod built_in;
mod camera;
pub mod colour;
mod depth;
mod keying;
#[cfg(feature = "links")]
mod link;
pub mod list_comments;
mod look;
pub mod migration;
mod motion;
mod palette;
mod param;
mod parse;
mod real_sky;
mod resolver;
mod shared;
mod sky;
pub mod table;
mod tuning;
pub mod wgsl;
mod write;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use built_in::{BENCHMARKS, DEFAULT_SCENE};
pub use camera::Camera;
pub use colour::Srgb;
pub use depth::Depth;
#[cfg(feature = "app")]
pub use link::is_link;
pub use look::Look;
pub use motion::round_loop;
pub use palette::Palette;
#[cfg(feature = "app")]
pub use param::SOUND_NAMES;
pub use param::Sound;
pub use real_sky::RealSky;
pub use resolver::{NO_FILES, NoFileAccess, Resolver, Texts};
pub use sky::{HOUR, Sky};
pub use tuning::Tuning;

use crate::field::{Field, Grid, Job};

/// A century either way. With the limits on speed and frequency, it keeps lattice coordinates
/// below 2^63, where the `noise` crate panics.
pub const MAX_SECONDS: f64 = 3.2e9;

/// See [`MAX_SECONDS`].
pub const MAX_FINEST_FREQUENCY: f64 = 2e7;
/// No built-in scene flashes even at the top speed.
pub const SPEED: RangeInclusive<f64> = 0.0..=4.0;
pub const ZOOM: RangeInclusive<f64> = 0.5..=2.5;
pub const BRIGHTNESS: RangeInclusive<f64> = 0.0..=1.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub name: String,
    /// The comment on the file's first line.
    pub description: String,
    /// Text such as the author's name. Unlike a comment, it is kept in pictures and links.
    pub credit: Option<String>,
    pub look: Look,
    pub palette: Palette,
    pub seed: u32,
    /// The scene's time is `start + speed * clock`.
    pub start: f64,
    pub speed: f64,
    pub zoom: f64,
    /// Scales the light.
    pub brightness: f64,
    /// There is one if the look uses it.
    pub camera: Option<Camera>,
    /// See [`Self::active_sky`].
    pub sky: Option<Sky>,
    /// What it was read from: the scene's, the look's and the palette's files, if any.
    pub files: Vec<PathBuf>,
    pub fields: Vec<Field>,
    /// It came from a picture or a link.
    pub is_snapshot: bool,
    /// The key `ignore_settings`.
    pub ignores_settings: bool,
}

impl Scene {
    /// Whether it keeps its own palette, hour, speed and zoom, so that the settings only cap its brightness.
    pub fn has_own_style(&self) -> bool {
        self.is_snapshot || self.ignores_settings
    }

    /// Its fields at its own `time`.
    pub fn job(&self, time: f64, grid: Grid) -> Job {
        Job::exact(self.fields.clone(), self.seed, time, grid)
    }
}

#[cfg(any(test, fuzzing))]
impl Scene {
    pub fn from_toml(text: &str) -> crate::error::Result<Self> {
        Self::parse("test", "test.toml", text, NO_FILES)
    }
}
