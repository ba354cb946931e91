//! The loudness of three bands, each against its own recent peak, and the moments at which a beat begins.

use std::f32::consts::TAU;

use super::STEPS;

/// In hertz: below the first is bass, and above the second treble.
const CROSSOVERS: [f32; 2] = [180.0, 2500.0];
/// Time constants in seconds: of the fast power average, of the slow one, and of the decay of a peak.
const QUICK: f32 = 0.025;
const SLOW: f32 = 0.35;
const PEAK_DECAY: f32 = 12.0;
/// An amplitude 80 dB under full scale.
const SILENCE: f32 = 1e-4;
/// A band is not raised beyond this share of the loudest, or what leaks into an empty one would fill it.
const LEAST_PEAK: f32 = 0.12;
/// A beat begins when the fast power average is this many times the slow one.
const HIT: f32 = 2.0;

/// Levels run from 0 to 1.
#[derive(Clone, Copy, Default)]
pub struct BandLevels {
    pub quick: [f32; 3],
    pub slow: [f32; 3],
    pub is_hit: bool,
}

pub struct Bands {
    rate: u32,
    /// How much of the current step has passed, in samples times [`STEPS`].
    elapsed: u32,
    gains: [f32; 2],
    /// Two stages for each crossover.
    low_passes: [[f32; 2]; 2],
    sums: [f32; 3],
    quick: [f32; 3],
    slow: [f32; 3],
    peaks: [f32; 3],
}

impl Bands {
    pub fn new(rate: u32) -> Self {
        let (gains, zero) = (CROSSOVERS.map(|hertz| 1.0 - (-TAU * hertz / rate as f32).exp()), [0.0; 3]);
        Self { rate, elapsed: 0, gains, low_passes: [[0.0; 2]; 2], sums: zero, quick: zero, slow: zero, peaks: zero }
    }

    /// `Some` when the sample ends a step.
    pub fn push(&mut self, sample: f32) -> Option<BandLevels> {
        // The offset keeps the filters clear of subnormal numbers, which are slow.
        let sample = if sample.is_finite() { sample.clamp(-4.0, 4.0) } else { 0.0 } + 1e-12;
        for ([first, second], gain) in self.low_passes.iter_mut().zip(self.gains) {
            *first += gain * (sample - *first);
            *second += gain * (*first - *second);
        }
        let [[below_bass, bass], [below_treble, soft]] = self.low_passes;
        // Twice high-passed: what each stage takes away, less what the next one does.
        let [above_bass, treble] = [sample - 2.0 * below_bass + bass, sample - 2.0 * below_treble + soft];
        for (sum, band) in self.sums.iter_mut().zip([bass, above_bass - (sample - soft), treble]) {
            *sum += band * band;
        }
        self.elapsed += STEPS;
        (self.elapsed >= self.rate).then(|| self.end_step())
    }

    fn end_step(&mut self) -> BandLevels {
        self.elapsed -= self.rate.min(self.elapsed);
        let share = |seconds: f32| 1.0 / (1.0 + seconds * STEPS as f32);
        for (band, sum) in std::mem::take(&mut self.sums).into_iter().enumerate() {
            let power = sum * STEPS as f32 / self.rate as f32;
            self.quick[band] += share(QUICK) * (power - self.quick[band]);
            self.slow[band] += share(SLOW) * (power - self.slow[band]);
            self.peaks[band] = self.quick[band].sqrt().max(self.peaks[band] * (1.0 - share(PEAK_DECAY)));
        }
        if self.quick.iter().sum::<f32>() < SILENCE * SILENCE {
            return BandLevels::default();
        }
        let least = LEAST_PEAK * self.peaks.into_iter().fold(0.0, f32::max);
        let levels =
            |powers: [f32; 3]| [0, 1, 2].map(|band| (powers[band].sqrt() / self.peaks[band].max(least)).min(1.0));
        let (quick, slow) = (levels(self.quick), levels(self.slow));
        // Drums are mostly in the bass, and hi-hats should not take their place.
        let weight = |levels: [f32; 3]| levels[0].powi(2) + 0.25 * levels[1].powi(2);
        BandLevels { quick, slow, is_hit: weight(quick) > HIT * weight(slow) && weight(quick) > 0.1 }
    }
}
