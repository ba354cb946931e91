//! How a theme reaches the picture. Every look draws from black upward, as with any palette, and
//! `in_theme` in `shaders/frame.wgsl` then moves its light onto the background. The look is handed
//! the ramp with that step undone, so a colour that it takes from the palette comes out as it is.

use crate::scene::colour::{Triple, linear, linear_to_oklab, oklab_to_linear};
use crate::scene::{Palette, Scene};

/// In Oklab: the lightness of `INK_LUMINANCE` in the shader.
const INK_LIGHTNESS: f64 = 0.56;

/// The shader has the same numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    None = 0,
    /// Black becomes the background.
    Night = 1,
    /// White becomes the background, and the shadows are raised.
    Day = 2,
    /// What would glow in the dark is ink on the background.
    Ink = 3,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Theming {
    pub step: Step,
    /// What black and white become, in linear light.
    pub ends: [Triple; 2],
    glows: bool,
}

impl Theming {
    pub fn of(Scene { palette, look, .. }: &Scene) -> Self {
        let Some(background) = palette.background().map(linear) else {
            return Self { step: Step::None, ends: [[0.0; 3], [1.0; 3]], glows: false };
        };
        let (step, ends) = match (palette.is_light_theme(), look.glows) {
            (false, _) => (Step::Night, [background, [1.0; 3]]),
            (true, false) => (Step::Day, [shade(palette), background]),
            (true, true) => (Step::Ink, [background, background]),
        };
        Self { step, ends, glows: look.glows }
    }

    /// The palette as the look reads it: Oklab at even steps.
    pub fn ramp(&self, palette: &Palette) -> Vec<[f32; 4]> {
        let [low, high] = self.ends;
        let undone = |lab: Triple, power: i32| {
            let light = oklab_to_linear(lab);
            let share = |channel: usize| (light[channel] - low[channel]) / (high[channel] - low[channel]).max(1e-6);
            linear_to_oklab(std::array::from_fn(|channel| share(channel).clamp(0.0, 1.0).powi(power)))
        };
        // Where the background is the dark between things, those are in the accents alone.
        let accent = |position: f64| palette.blend_at(1.4 * position - 0.15);
        Palette::sampled(|position| match self.step {
            Step::None => palette.at(position),
            Step::Night if self.glows => undone(accent(position), 1),
            Step::Night => undone(palette.at(position), 1),
            Step::Day => undone(palette.at(position), 2),
            Step::Ink => {
                let [_, a, b] = accent(position);
                [INK_LIGHTNESS, a, b]
            }
        })
    }
}

/// Darker in every channel than all of a light theme's ramp.
fn shade(palette: &Palette) -> Triple {
    let lights = (0..=16).map(|step| oklab_to_linear(palette.at(f64::from(step) / 16.0)));
    lights.fold([1.0; 3], |least, light| std::array::from_fn(|channel| least[channel].min(0.4 * light[channel])))
}
