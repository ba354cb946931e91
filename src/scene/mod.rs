//! Validated scenes: noise fields, a look and a palette. Knows nothing of GPUs.

mod catalog;
pub mod colour;
mod look;
mod motion;
mod palette;
mod parse;
pub mod table;
mod write;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use catalog::{BENCHMARKS, DEFAULT_SCENE, catalog, find};
pub use look::Look;
pub use palette::Palette;

pub const MAX_FIELDS: usize = 8;
pub const MAX_OCTAVES: usize = 12;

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
    pub look: Look,
    pub palette: Palette,
    pub seed: u32,
    /// The scene's time is `start + speed * clock`.
    pub start: f64,
    pub speed: f64,
    pub zoom: f64,
    /// Scales the light.
    pub brightness: f64,
    /// What it was read from: the scene's, the look's and the palette's files, if any.
    pub files: Vec<PathBuf>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Option<String>,
    pub fractal: Fractal,
    /// Lattice cells per canvas height.
    pub frequency: f64,
    pub octaves: usize,
    pub lacunarity: f64,
    pub persistence: f64,
    pub speed: f64,
    pub drift: [f64; 2],
    pub stretch: [f64; 2],
    pub offset: [f64; 3],
    pub warp: Option<Warp>,
}

impl Field {
    pub fn finest_frequency(&self) -> f64 {
        self.frequency * self.lacunarity.powi(self.octaves as i32 - 1)
    }
}

impl Default for Field {
    fn default() -> Self {
        Self {
            name: None,
            fractal: Fractal::Fbm,
            frequency: 2.0,
            octaves: 4,
            lacunarity: 2.0,
            persistence: 0.5,
            speed: 0.05,
            drift: [0.0; 2],
            stretch: [1.0; 2],
            offset: [0.0; 3],
            warp: None,
        }
    }
}

/// The discriminants are the shaders' constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Fractal {
    #[default]
    Fbm = 0,
    Billow = 1,
    Ridged = 2,
}

impl Fractal {
    pub const ALL: [Self; 3] = [Self::Fbm, Self::Billow, Self::Ridged];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fbm => "fbm",
            Self::Billow => "billow",
            Self::Ridged => "ridged",
        }
    }
}

/// Displaces a field by the values of earlier ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    /// The index of the field that pushes along x, and along y.
    pub sources: [Option<usize>; 2],
    pub strength: f64,
}

impl Scene {
    /// Benchmark scenes are left out of the gallery and the playlist.
    pub fn is_benchmark(&self) -> bool {
        self.files.is_empty() && BENCHMARKS.contains(&self.name.as_str())
    }

    /// The seed of one octave of one field.
    pub fn octave_seed(&self, field: usize, octave: usize) -> u32 {
        self.seed.wrapping_add((16 * field + octave) as u32)
    }
}

#[cfg(any(test, fuzzing))]
impl Scene {
    pub fn from_toml(text: &str) -> crate::error::Result<Self> {
        parse::scene("test", "test.toml", text, std::path::Path::new("."))
    }
}
