//! `--detail auto`: the fewest samples from which the same picture can be made.

use super::{Frame, View, margins};
use crate::field::{Job, Roughness, Sheet};
use crate::scene::{Look, Scene};

/// Enlarging a picture costs more than a narrower spacing saves, and a wider one has nothing left to save.
const SPACINGS: [f64; 13] = [8.0, 6.0, 5.0, 4.0, 3.5, 3.0, 2.6, 2.3, 2.0, 1.8, 1.6, 1.45, 1.3];
/// What may be lost between samples: of a field's value, and as a share of its slope.
const ERROR: f64 = 6e-3;
const SLOPE_ERROR: f64 = 0.1;
/// How far, in samples, a field may seem to move by being enlarged. A look that declares nothing may
/// draw hairlines from it.
const STRICT_SHIFT: f64 = 0.02;
const DECLARED_SHIFT: f64 = 0.2;
/// In Oklab, per length of the palette. Looks declare their detail for palettes no steeper than this.
const ORDINARY_STEEPNESS: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    Auto,
    /// Every field and the look, at every pixel.
    Full,
}

impl Detail {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Full => "full",
        }
    }

    /// Pixels from one of the look's samples to the next, on a canvas that is `rows` high.
    pub fn spacing(self, scene: &Scene, look: &Look, rows: u32) -> f64 {
        let Some(declared) = look.detail().filter(|_| self == Self::Auto) else { return 1.0 };
        let steepness = steepness(scene);
        let pitch = |spacing: f64| spacing / (f64::from(rows) * scene.zoom);
        let suits_fields = |&spacing: &f64| {
            read_by(look, scene, pitch(spacing)).all(|field| {
                field.slope * pitch(spacing) * steepness * declared.levels <= 1.0
                    && field.error * steepness <= ERROR
                    && (!look.reads_slopes || field.slope_error <= SLOPE_ERROR * field.slope)
            })
        };
        let suits_look = |&spacing: &f64| pitch(spacing) * steepness * declared.rows <= 1.0;
        SPACINGS.into_iter().filter(suits_look).find(suits_fields).unwrap_or(1.0)
    }
}

fn steepness(scene: &Scene) -> f64 {
    (scene.palette.steepness() / ORDINARY_STEEPNESS).max(1.0)
}

fn read_by(look: &Look, scene: &Scene, pitch: f64) -> impl Iterator<Item = Roughness> {
    let all = Roughness::of(&scene.fields, pitch).into_iter().enumerate();
    all.filter(|(field, _)| look.reads(*field, scene.fields.len())).map(|(_, roughness)| roughness)
}

/// About how fast the picture moves. Infinite for a look with a clock of its own, which could do anything.
pub fn pixels_per_second(scene: &Scene, look: &Look, view: View) -> f64 {
    let speeds = read_by(look, scene, 0.0).map(|field| field.change / field.slope.max(f64::MIN_POSITIVE));
    let fastest = speeds.fold(0.0, f64::max) * scene.speed * scene.zoom * f64::from(view.canvas[1]);
    if look.is_animated { f64::INFINITY } else { fastest }
}

impl Frame {
    /// `look` is the one that will colour it. The frame is at full detail so far.
    pub fn at_detail(self, detail: Detail, look: &Look) -> Self {
        if detail == Detail::Full {
            return self;
        }
        let (scene, rows) = (&self.scene, self.view.canvas[1]);
        let drawn = self.view.patch(detail.spacing(scene, look, rows));
        let (margin, inset) = margins(look, scene.zoom, f64::from(rows) / drawn.spacing);
        let samples = drawn.grown(margin);
        let fine = Sheet { grid: self.view.grid(scene.zoom, samples), ..self.job.fine };
        let shift = look.detail().map_or(STRICT_SHIFT, |_| (DECLARED_SHIFT / steepness(scene)).max(STRICT_SHIFT));
        let job = Job { fine, ..self.job }.thinned(|field| look.reads(field, scene.fields.len()), samples.first, shift);
        Self { job, drawn, margin, inset, ..self }
    }
}
