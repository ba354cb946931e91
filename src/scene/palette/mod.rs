//! Palettes: colours along [0, 1], blended in Oklab.

use std::path::Path;

use super::colour::{self, Triple};
use crate::error::{Error, Result};
use crate::files;

/// A name and its colours on each line.
const BUILT_IN: &str = include_str!("../../../assets/palettes.txt");

#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    /// At least one, in order of position.
    stops: Vec<Stop>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stop {
    position: f64,
    srgb: [u8; 3],
}

impl Palette {
    pub const DEFAULT: &str = "lagoon";
    /// Entries in [`Self::ramp`]. 840 intervals put the stops of 2 to 9 even colours on entries.
    pub const RAMP_LENGTH: usize = 841;

    /// `text` is a built-in's name, a file in `folder`, or a list of colours.
    pub fn find(text: &str, folder: &Path) -> Result<Self> {
        let mut built_in = BUILT_IN.lines().filter_map(|line| line.split_once(' '));
        let path = folder.join(text);
        let list = match built_in.find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            Some((_, colours)) => colours.to_string(),
            None if path.is_file() => files::read_text(&path)?,
            None => text.to_string(),
        };
        let words = list.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        Self::from_words(&words.collect::<Vec<_>>())
    }

    /// Evenly spaced colours, each in any CSS spelling.
    pub fn from_words(words: &[&str]) -> Result<Self> {
        if words.is_empty() {
            return Err(Error::input("a palette needs at least one colour"));
        }
        let stop = |(index, word): (usize, &&str)| -> Result<Stop> {
            let colour = csscolorparser::parse(word).map_err(|_| Error::Input(format!("`{word}` is not a colour")))?;
            let [red, green, blue, _] = colour.to_rgba8();
            Ok(Stop { position: index as f64 / (words.len() - 1).max(1) as f64, srgb: [red, green, blue] })
        };
        Ok(Self { stops: words.iter().enumerate().map(stop).collect::<Result<_>>()? })
    }

    /// The Oklab colour at `position`.
    pub fn at(&self, position: f64) -> Triple {
        let next = self.stops.partition_point(|stop| stop.position <= position);
        let [low, high] = [next.saturating_sub(1), next.min(self.stops.len() - 1)].map(|index| self.stops[index]);
        let span = high.position - low.position;
        let share = if span > 0.0 { (position - low.position) / span } else { 0.0 };
        let [low, high] = [low, high].map(Stop::oklab);
        std::array::from_fn(|axis| low[axis] + (high[axis] - low[axis]) * share)
    }

    /// The palette as the shaders read it: Oklab at even steps.
    pub fn ramp(&self) -> Vec<[f32; 4]> {
        let entry = |index: usize| {
            let [lightness, a, b] = self.at(index as f64 / (Self::RAMP_LENGTH - 1) as f64);
            [lightness as f32, a as f32, b as f32, 0.0]
        };
        (0..Self::RAMP_LENGTH).map(entry).collect()
    }
}

impl Stop {
    fn oklab(self) -> Triple {
        colour::linear_to_oklab(self.srgb.map(|code| colour::decode_srgb(f64::from(code) / 255.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_blend_in_oklab_and_hold_beyond_the_ends() {
        let palette = Palette::find("black, #FFF", Path::new("")).unwrap();
        for (position, lightness) in [(-1.0, 0.0), (0.25, 0.25), (0.5, 0.5), (2.0, 1.0)] {
            assert!((palette.at(position)[0] - lightness).abs() < 1e-6);
        }
    }
}
