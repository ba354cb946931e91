//! How quickly a field varies, and so how finely it must be sampled, estimated from its numbers alone.

use super::{Field, Fractal};

/// Errors gather where a warp is steepest, which is about this many times its typical slope.
const PEAK: f64 = 2.0;

/// Estimates for the rougher parts of a canvas, at a given distance between samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roughness {
    /// The change in value per canvas height.
    pub slope: f64,
    /// The change in value per second.
    pub change: f64,
    /// The error of a cubic through the samples.
    pub error: f64,
    /// The error of the slope between a sample's neighbours.
    pub slope_error: f64,
}

impl Roughness {
    /// One for each field. A warp compresses a field's cells, and passes its sources' errors on.
    pub fn of(fields: &[Field], pitch: f64) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::with_capacity(fields.len());
        for field in fields {
            let pushes = field.warp.into_iter().flat_map(|warp| warp.pushes());
            let pushed = pushes.fold(Self::default(), |most, (source, strength)| {
                most.combined(all[source], |most, source| most.max(strength.abs() * source))
            });
            let compression = field.stretch[0].abs().max(field.stretch[1].abs()) + PEAK * pushed.slope;
            let own = Self::unwarped(field, pitch * compression);
            all.push(Self {
                slope: own.slope * compression,
                change: own.slope * (field.drift[0].hypot(field.drift[1]).hypot(field.speed) + PEAK * pushed.change),
                error: own.error + own.slope * pushed.error,
                slope_error: own.slope_error * compression + own.slope * pushed.slope_error,
            });
        }
        all
    }

    /// About how fast its features move, in its own units a second.
    pub fn speed(self) -> f64 {
        self.change / self.slope.max(f64::MIN_POSITIVE)
    }

    /// In the field's own coordinates. Octaves are independent, so their squares add up.
    fn unwarped(field: &Field, pitch: f64) -> Self {
        // A ridge is squared, which makes it twice as steep.
        let gain = if field.fractal == Fractal::Ridged { 2.0 } else { 1.0 };
        let mut squares = Self::default();
        for (amplitude, frequency) in field.amplitudes().zip(field.in_each_octave(1.0).map(f64::abs)) {
            let cells = frequency * pitch;
            // Fitted to measurements. An absolute value has creases, which no cubic follows, and at
            // which the slope jumps however close the samples are.
            let (error, slope_error) = match field.fractal {
                Fractal::Fbm => (cells.powi(3) * (0.1 + 3.0 * cells), 3.0 * cells * cells),
                Fractal::Billow | Fractal::Ridged => (0.4 * cells * cells.sqrt(), 1.0),
            };
            let octave = Self {
                slope: frequency,
                change: 0.0,
                error: error.min(0.4),
                slope_error: frequency * slope_error.min(1.0),
            };
            squares = squares.combined(octave, |sum, octave| sum + (gain * amplitude * octave).powi(2));
        }
        squares.combined(squares, |square, _| square.sqrt())
    }

    fn combined(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            slope: combine(self.slope, other.slope),
            change: combine(self.change, other.change),
            error: combine(self.error, other.error),
            slope_error: combine(self.slope_error, other.slope_error),
        }
    }
}
