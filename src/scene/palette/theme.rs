//! Themes: a background and a few accents, and the ramp that they make.

use super::{Palette, Srgb, levels, list, spelling};
use crate::error::{Error, Result};
use crate::scene::colour::{Triple, linear_to_oklab, oklab, oklab_to_linear};

/// A theme is light if its background's Oklab lightness is above this.
const LIGHT_FROM: f64 = 0.6;
/// Below these chromas, a background and an accent count as grey.
const GREY_BACKGROUND: f64 = 0.008;
const GREY_ACCENT: f64 = 0.03;
/// The smallest difference in lightness between an accent and the background.
const LEAST_CONTRAST: f64 = 0.15;
const MOST_ACCENTS: usize = 4;
/// In degrees of Oklab's hue.
const DISTINCT_HUES: f64 = 22.0;
const RED: f64 = 25.0;
const LIME: f64 = 120.0;
const AZURE: f64 = 235.0;
const BLUE: f64 = 260.0;

impl Palette {
    /// Reads what is inside `theme(background accent …)`.
    pub(super) fn written_theme(arguments: &str) -> Result<Self> {
        let words: Vec<&str> = list::words(arguments);
        match &spelling::colours(&words, false)?[..] {
            [background, accents @ ..] if !accents.is_empty() => {
                Ok(Self { background: Some(*background), ..Self::even(accents.into())? })
            }
            _ => Err(Error::input("a theme is a background and at least one accent, as in theme(#2e3440 #88c0d0)")),
        }
    }

    /// Picks a run of neighbouring hues from `accents`. It begins near the background's own hue and
    /// moves towards yellow, so that no blend between two accents passes through grey or brown.
    pub(super) fn arranged(background: Srgb, foreground: Option<Srgb>, accents: &[Srgb]) -> Result<Self> {
        let tinted = [Some(background), foreground].into_iter().flatten().find(|&at| chroma(at) > GREY_BACKGROUND);
        let (start, direction) = match tinted.map_or(BLUE, hue) {
            ..LIME => (RED, 1.0),
            cool @ ..AZURE => (cool.max(AZURE), -1.0),
            violet => (violet, 1.0),
        };
        let vivid = accents.iter().copied().filter(|&accent| is_vivid(accent, background));
        let mut run: Vec<Srgb> = Vec::new();
        // Of two similar accents the earlier is kept, because the later is usually its bright variant.
        for accent in vivid {
            if run.iter().all(|&taken| hue_distance(hue(taken), hue(accent)) >= DISTINCT_HUES) {
                run.push(accent);
            }
        }
        if run.len() >= 3 {
            let first = nearest(&run, start).map_or(start, hue);
            let along = |accent: &Srgb| (direction * (hue(*accent) - first)).rem_euclid(360.0);
            run.sort_by(|one, other| along(one).total_cmp(&along(other)));
            run.truncate(MOST_ACCENTS);
        } else {
            run = by_lightness(accents);
        }
        Ok(Self { background: Some(background), ..Self::even(run)? })
    }

    /// `None` unless the palette is a theme.
    pub fn background(&self) -> Option<Srgb> {
        self.background
    }

    pub fn is_light_theme(&self) -> bool {
        self.background.is_some_and(|background| oklab(background)[0] > LIGHT_FROM)
    }

    /// A theme's ramp runs from dark to light like any other, and so has the background at one end.
    /// No channel goes beyond the background's.
    pub(super) fn themed_at(&self, background: Srgb, position: f64) -> Triple {
        let ease = |from: f64, to: f64| {
            let share = ((position.clamp(0.0, 1.0) - from) / (to - from)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        let is_light = self.is_light_theme();
        let (accent, strength) = match is_light {
            true => (self.blend_at(position / 0.8), 1.0 - ease(-0.55, 1.0)),
            false => (self.blend_at((position - 0.35) / 0.65), ease(0.0, 0.9)),
        };
        let backdrop = oklab(background);
        let mixed =
            oklab_to_linear(std::array::from_fn(|axis| backdrop[axis] + (accent[axis] - backdrop[axis]) * strength));
        let backdrop = oklab_to_linear(backdrop);
        let held = |channel: usize| {
            if is_light { mixed[channel].min(backdrop[channel]) } else { mixed[channel].max(backdrop[channel]) }
        };
        linear_to_oklab(std::array::from_fn(|channel| held(channel).clamp(0.0, 1.0)))
    }

    /// Under a theme, `colour` with the hue of the nearest accent, and no more chroma than that.
    pub fn with_accent_hue(&self, colour: Srgb) -> Srgb {
        let Some(accent) = self.background.and(nearest(&self.colours, hue(colour))) else { return colour };
        let ([_, a, b], gain) = (oklab(accent), (chroma(colour) / chroma(accent).max(1e-6)).min(1.0));
        levels([oklab(colour)[0], a * gain, b * gain])
    }
}

/// The vivid ones among `colours`; failing that, those that stand out; failing that, all but the background.
pub(super) fn best_accents(background: Srgb, colours: Vec<Srgb>) -> Vec<Srgb> {
    let grade = |colour: Srgb| (is_vivid(colour, background), stands_out(colour, background));
    let best = colours.iter().map(|&colour| grade(colour)).max();
    colours.into_iter().filter(|&colour| colour != background && Some(grade(colour)) == best).collect()
}

fn stands_out(accent: Srgb, background: Srgb) -> bool {
    (oklab(accent)[0] - oklab(background)[0]).abs() > LEAST_CONTRAST
}

fn is_vivid(accent: Srgb, background: Srgb) -> bool {
    chroma(accent) > GREY_ACCENT && stands_out(accent, background)
}

/// For themes of one or two hues, such as those made from a photograph.
fn by_lightness(accents: &[Srgb]) -> Vec<Srgb> {
    let mut sorted = accents.to_vec();
    sorted.sort_by(|one, other| oklab(*one)[0].total_cmp(&oklab(*other)[0]));
    sorted.dedup();
    let count = sorted.len().min(MOST_ACCENTS);
    (0..count).map(|index| sorted[index * (sorted.len() - 1) / (count - 1).max(1)]).collect()
}

fn nearest(accents: &[Srgb], wanted: f64) -> Option<Srgb> {
    accents
        .iter()
        .copied()
        .min_by(|&one, &other| hue_distance(hue(one), wanted).total_cmp(&hue_distance(hue(other), wanted)))
}

fn hue(colour: Srgb) -> f64 {
    let [_, a, b] = oklab(colour);
    b.atan2(a).to_degrees().rem_euclid(360.0)
}

fn chroma(colour: Srgb) -> f64 {
    let [_, a, b] = oklab(colour);
    a.hypot(b)
}

fn hue_distance(one: f64, other: f64) -> f64 {
    ((one - other + 180.0).rem_euclid(360.0) - 180.0).abs()
}
