//! A look's parameters: numbers and colours, each declared by a comment.

use std::ops::RangeInclusive;

use super::palette::parse_colour;
use super::{Palette, Srgb};

/// Each of [`SOUND_NAMES`], from 0 to 1. Silence is all zero.
pub type Sound = [f32; 4];
pub const SOUND_NAMES: [&str; 4] = ["bass", "middle", "treble", "beat"];

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub value: f64,
    pub range: RangeInclusive<f64>,
    /// What each part of the sound adds to the value, at its loudest.
    pub sound_gains: [f64; 4],
    /// The words after its declaration.
    pub help: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColourParam {
    pub name: String,
    pub value: Srgb,
    pub(super) default: Srgb,
    pub help: String,
}

/// A declaration's name, and what follows its `=`.
fn named(declaration: &str) -> Option<(String, &str)> {
    let (name, rest) = declaration.split_once('=')?;
    let name = name.trim();
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then(|| (name.into(), rest.trim()))
}

/// Without the punctuation that sets it off from the declaration.
fn as_help(words: &[&str]) -> String {
    words.join(" ").trim_start_matches(['/', '-', ':', ' ']).into()
}

impl Param {
    /// Reads `name = 0.5 in 0 to 1`. Words after the range describe it.
    pub(super) fn parse(declaration: &str) -> Option<Self> {
        let (name, rest) = named(declaration)?;
        let words: Vec<&str> = rest.split_whitespace().collect();
        let [value, "in", low, "to", high, ref help @ ..] = words[..] else { return None };
        let number = |word: &str| word.parse::<f64>().ok().filter(|number| (*number as f32).is_finite());
        let (value, range) = (number(value)?, number(low)?..=number(high)?);
        let param = Self { name, value, range, sound_gains: [0.0; 4], help: as_help(help) };
        param.range.contains(&param.value).then_some(param)
    }

    pub fn value_with(&self, sound: Sound) -> f64 {
        let added: f64 = self.sound_gains.iter().zip(sound).map(|(gain, level)| gain * f64::from(level)).sum();
        (self.value + added).max(*self.range.start()).min(*self.range.end())
    }
}

impl ColourParam {
    /// Reads `name = #c08040`. Only that spelling, so that a number without its range is never taken
    /// for a colour, nor a comment for part of one.
    pub(super) fn parse(declaration: &str) -> Option<Self> {
        let (name, rest) = named(declaration)?;
        let words: Vec<&str> = rest.split_whitespace().collect();
        let (word, help) =
            words.split_first().filter(|(word, _)| word.starts_with('#') && matches!(word.len(), 4 | 7))?;
        parse_colour(word).ok().map(|value| Self { name, value, default: value, help: as_help(help) })
    }

    /// The colour to draw with. Under a theme, a default colour takes the nearest accent's hue, and a chosen one is
    /// unchanged.
    pub fn under(&self, palette: &Palette) -> Srgb {
        if self.value == self.default { palette.with_accent_hue(self.value) } else { self.value }
    }
}
