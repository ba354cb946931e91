//! Light as 16-bit levels, undithered: sRGB for editors, and PQ for HDR video.

use half::f16;
use rayon::prelude::*;

use super::Light;
use crate::scene::colour::{Triple, encode_srgb};

/// In nits: ordinary white as ITU-R BT.2408 has it, and the brightest that we make.
pub const WHITE_NITS: f64 = 203.0;
const PEAK_NITS: f64 = 1000.0;
/// That peak over white.
pub const HDR_HEADROOM: f64 = PEAK_NITS / WHITE_NITS;
/// From ITU-R BT.2087. `shaders/hdr.wgsl` is the twin of this and of [`pq`].
const TO_BT2020: [Triple; 3] = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]];

impl Light {
    pub fn to_srgb_words(&self) -> Vec<[u16; 3]> {
        self.words(|light| light.map(|channel| encode_srgb(channel.min(1.0))))
    }

    pub fn to_pq_words(&self) -> Vec<[u16; 3]> {
        self.words(|light| {
            TO_BT2020.map(|row| pq(WHITE_NITS * (0..3).map(|channel| row[channel] * light[channel]).sum::<f64>()))
        })
    }

    fn words(&self, encode: impl Fn(Triple) -> Triple + Sync) -> Vec<[u16; 3]> {
        let word = |level: f64| (65535.0 * level).round() as u16;
        self.values
            .par_iter()
            .map(|&[red, green, blue, _]| encode([red, green, blue].map(f16::to_f64)).map(word))
            .collect()
    }
}

/// SMPTE ST 2084.
fn pq(nits: f64) -> f64 {
    let raised = (nits / 10_000.0).clamp(0.0, 1.0).powf(2610.0 / 16384.0);
    ((3424.0 + 77_216.0 * raised) / (4096.0 + 76_544.0 * raised)).powf(2523.0 / 32.0)
}
