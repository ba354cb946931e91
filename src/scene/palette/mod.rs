//! Palettes: colours along [0, 1], blended in Oklab.

mod css;
mod entries;
mod entry;
mod formats;
mod gimp_gradient;
mod list;
mod roles;
mod spelling;
mod statements;
mod theme;
mod theme_file;
mod theme_values;

use std::path::{Path, PathBuf};

pub(super) use spelling::colour as parse_colour;

use super::colour::{Triple, encode_srgb, hex, oklab, oklab_to_linear};
use super::table::suggest;
use super::{Resolver, Srgb};
use crate::error::{Error, Result};

/// A name and its colours on each line.
const BUILT_IN: &str = include_str!("../../../assets/palettes.txt");
/// Positions are whole ten-thousandths, so that a palette that is written out reads back the same.
const POSITION_STEPS: f64 = 10_000.0;
/// The most that a ramp changes on its way from a background to the accents.
const THEME_STEEPNESS: f64 = 1.7;

/// A position and its colour.
type Stop = (f64, Srgb);

/// A name that ends in one of these was meant as a file.
const EXTENSIONS: [&str; 20] = [
    "hex",
    "gpl",
    "ggr",
    "pal",
    "txt",
    "css",
    "png",
    "jpg",
    "jpeg",
    "webp",
    "json",
    "yaml",
    "yml",
    "toml",
    "conf",
    "ini",
    "rasi",
    "theme",
    "colorscheme",
    "xresources",
];

/// Numbered from 1, trimmed, and in lower case.
type Line<'a> = (usize, &'a str);

#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    /// At least one.
    colours: Vec<Srgb>,
    /// One for each colour, rising; `None` if they are evenly spaced.
    positions: Option<Vec<f64>>,
    /// With one it is a theme, and the colours are its accents.
    background: Option<Srgb>,
}

impl Palette {
    pub const DEFAULT: &str = "lagoon";
    /// Entries in [`Self::sampled`]. 840 intervals put the stops of 2 to 9 even colours on entries.
    pub const RAMP_LENGTH: usize = 841;

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.lines().filter_map(|line| line.split(' ').next())
    }

    /// The file that `text` names, if there is one. A file wins over a built-in palette of the same name.
    pub fn file(text: &str, files: &dyn Resolver) -> Option<PathBuf> {
        Some(files.locate(text.trim())).filter(|path| files.exists(path))
    }

    fn built_in(name: &str) -> Option<&'static str> {
        let mut palettes = BUILT_IN.lines().filter_map(|line| line.split_once(' '));
        palettes.find(|(known, _)| known.eq_ignore_ascii_case(name.trim())).map(|(_, colours)| colours)
    }

    pub fn is_built_in(name: &str) -> bool {
        Self::built_in(name).is_some()
    }

    /// `text` is a built-in's name, a file, or a palette in any of the text formats.
    pub fn find(text: &str, files: &dyn Resolver) -> Result<Self> {
        let palette = Self::file(text, files).map_or_else(|| Self::parse(text, files), |path| Self::read(&path, files));
        palette.map_err(|cause| Error::InvalidPalette(cause.to_string()))
    }

    fn parse(text: &str, files: &dyn Resolver) -> Result<Self> {
        let is_file = Path::new(text.trim())
            .extension()
            .is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)));
        formats::parse(Self::built_in(text).unwrap_or(text)).map_err(|cause| match text.trim() {
            name if !name.contains('\n') && !name.contains("://") && (is_file || name.starts_with(['/', '~'])) => {
                Error::Input(format!("there is no file `{}`", files.locate(name).display()))
            }
            word if word.is_empty() || word.contains([' ', ',', '\n', '#', '(', '[', '{', ':']) => cause,
            word => {
                let names: Vec<_> = Self::built_in_names().collect();
                Error::Input(format!(
                    "`{word:.60}` is not a colour, a file or a built-in palette; {}",
                    suggest(word, &names)
                ))
            }
        })
    }

    pub fn read(path: &Path, files: &dyn Resolver) -> Result<Self> {
        let palette = match files.colours(path) {
            Some(colours) => colours.and_then(Self::even),
            None => formats::parse(&files.text(path)?),
        };
        palette.map_err(|cause| Error::in_file(path, cause))
    }

    /// Evenly spaced colours, each in any CSS spelling.
    pub fn from_words(words: &[&str]) -> Result<Self> {
        Self::even(spelling::colours(words, false)?)
    }

    fn even(colours: Vec<Srgb>) -> Result<Self> {
        if colours.is_empty() {
            return Err(Error::input("a palette needs at least one colour"));
        }
        Ok(Self { colours, positions: None, background: None })
    }

    /// Stops that are even but for rounding, like 33% and 67%, count as even.
    fn positioned(stops: Vec<Stop>) -> Result<Self> {
        let (mut stops, mut floor) = (within_the_ends(&stops), 0.0);
        for (position, _) in &mut stops {
            floor = ((*position * POSITION_STEPS).round() / POSITION_STEPS).min(1.0).max(floor);
            *position = floor;
        }
        stops.dedup();
        let (positions, colours): (Vec<f64>, Vec<Srgb>) = stops.into_iter().unzip();
        let even = Self::even(colours)?;
        let is_even =
            positions.iter().enumerate().all(|(index, position)| (position - even.position(index)).abs() < 0.0051);
        Ok(Self { positions: (!is_even).then_some(positions), ..even })
    }

    fn position(&self, index: usize) -> f64 {
        self.positions
            .as_ref()
            .map_or(index as f64 / (self.colours.len() - 1).max(1) as f64, |positions| positions[index])
    }

    /// The Oklab colour at `position`.
    pub fn at(&self, position: f64) -> Triple {
        self.background.map_or_else(|| self.blend_at(position), |background| self.themed_at(background, position))
    }

    /// The sRGB colour at `position`.
    pub fn srgb_at(&self, position: f64) -> Srgb {
        levels(self.at(position))
    }

    /// The Oklab colour at `position`, leaving out a theme's background.
    pub fn blend_at(&self, position: f64) -> Triple {
        let last = self.colours.len() - 1;
        let next = match &self.positions {
            Some(positions) => positions.partition_point(|&stop| stop <= position),
            None => (position * last as f64 + 1.0) as usize,
        };
        let [low, high] = [next.saturating_sub(1).min(last), next.min(last)];
        let span = self.position(high) - self.position(low);
        let share = if span > 0.0 { (position - self.position(low)) / span } else { 0.0 };
        mixed(self.colours[low], self.colours[high], share)
    }

    /// The most that it changes in Oklab, per length of the palette. Infinite at a hard stop.
    pub fn steepness(&self) -> f64 {
        let colours: Vec<Triple> = self.colours.iter().copied().map(oklab).collect();
        let slopes = colours.array_windows().enumerate().map(|(index, [from, to])| {
            let distance = (0..3).map(|axis| (to[axis] - from[axis]).powi(2)).sum::<f64>().sqrt();
            distance / (self.position(index + 1) - self.position(index))
        });
        slopes.fold(if self.background.is_some() { THEME_STEEPNESS } else { 0.0 }, f64::max)
    }

    /// Every colour that it is made from, a theme's background first.
    pub fn stops(&self) -> impl Iterator<Item = Srgb> {
        self.background.into_iter().chain(self.colours.iter().copied())
    }

    pub fn with_stop(&self, index: usize, colour: Srgb) -> Self {
        let mut edited = self.clone();
        if let Some(stop) = edited.background.iter_mut().chain(&mut edited.colours).nth(index) {
            *stop = colour;
        }
        edited
    }

    /// A ramp as the shaders read it: Oklab at even steps.
    pub fn sampled(at: impl Fn(f64) -> Triple) -> Vec<[f32; 4]> {
        let entry = |index: usize| {
            let [lightness, a, b] = at(index as f64 / (Self::RAMP_LENGTH - 1) as f64);
            [lightness as f32, a as f32, b as f32, 0.0]
        };
        (0..Self::RAMP_LENGTH).map(entry).collect()
    }
}

/// Text that [`Palette::find`] reads as the same palette.
impl std::fmt::Display for Palette {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let colours = self.stops().map(hex);
        if self.background.is_some() {
            return write!(out, "theme({})", colours.collect::<Vec<_>>().join(" "));
        }
        let Some(positions) = &self.positions else { return out.write_str(&colours.collect::<Vec<_>>().join(" ")) };
        let stops: Vec<String> =
            colours.zip(positions).map(|(colour, position)| format!("{colour} {:.2}%", 100.0 * position)).collect();
        write!(out, "linear-gradient({})", stops.join(", "))
    }
}

fn mixed(from: Srgb, to: Srgb, share: f64) -> Triple {
    let [from, to] = [from, to].map(oklab);
    std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

/// The nearest sRGB colour.
fn levels(oklab: Triple) -> Srgb {
    oklab_to_linear(oklab).map(|channel| (255.0 * encode_srgb(channel.clamp(0.0, 1.0))).round() as u8)
}

/// The part from 0 to 1 of a gradient that may reach beyond them.
fn within_the_ends(stops: &[Stop]) -> Vec<Stop> {
    let cut = |at: f64| {
        let [from, to] = *stops.array_windows().find(|[from, to]| from.0 < at && at < to.0)?;
        Some((at, levels(mixed(from.1, to.1, (at - from.0) / (to.0 - from.0)))))
    };
    let inside = stops.iter().copied().filter(|(position, _)| (0.0..=1.0).contains(position));
    cut(0.0).into_iter().chain(inside).chain(cut(1.0)).collect()
}

fn opaque(colour: &csscolorparser::Color) -> Srgb {
    let [red, green, blue, _] = colour.to_rgba8();
    [red, green, blue]
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod theme_tests;
