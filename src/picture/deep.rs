//! Light as 16-bit levels, undithered: sRGB for editors, and PQ for HDR video.

use half::f16;
use rayon::prelude::*;

use super::Light;
use crate::scene::colour::{Triple, encode_srgb};

/// In nits: ordinary white as ITU-R BT.2408 has it, and the brightest that we make.
pub const WHITE_NITS: f64 = 203.0;
const PEAK_NITS: f64 = 1000.0;
/// The ratio of that peak to white.
pub const HDR_HEADROOM: f64 = PEAK_NITS / WHITE_NITS;
/// From ITU-R BT.2087. `shaders/hdr.wgsl` has the same matrix, and the same curve as [`pq`].
const TO_BT2020: [Triple; 3] = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]];
/// The shares of red and blue in luma.
const BT709: [f64; 2] = [0.2126, 0.0722];
const BT2020: [f64; 2] = [0.2627, 0.0593];

impl Light {
    pub fn to_srgb_words(&self) -> Vec<[u16; 3]> {
        self.words(|light| srgb(light).map(|level| 65535.0 * level))
    }

    pub fn to_srgb_planes(&self) -> Vec<u16> {
        self.planes(BT709, srgb)
    }

    pub fn to_pq_planes(&self) -> Vec<u16> {
        let nits =
            |light: Triple, row: Triple| WHITE_NITS * (0..3).map(|channel| row[channel] * light[channel]).sum::<f64>();
        self.planes(BT2020, |light| TO_BT2020.map(|row| pq(nits(light, row))))
    }

    /// Luma and the two chromas, in video's range. ffmpeg's own conversion from 16 bits is 0.4% too bright.
    fn planes(&self, [of_red, of_blue]: [f64; 2], encode: impl Fn(Triple) -> Triple + Sync) -> Vec<u16> {
        let words = self.words(|light| {
            let [red, green, blue] = encode(light);
            let luma = of_red * red + (1.0 - of_red - of_blue) * green + of_blue * blue;
            let chroma = |level: f64, share: f64| 128.0 + 112.0 * (level - luma) / (1.0 - share);
            [16.0 + 219.0 * luma, chroma(blue, of_blue), chroma(red, of_red)].map(|level| 256.0 * level)
        });
        (0..3).flat_map(|plane| words.iter().map(move |word| word[plane])).collect()
    }

    fn words(&self, encode: impl Fn(Triple) -> Triple + Sync) -> Vec<[u16; 3]> {
        let word = |&[red, green, blue, _]: &[f16; 4]| {
            encode([red, green, blue].map(f16::to_f64)).map(|level| level.round() as u16)
        };
        self.values.par_iter().map(word).collect()
    }
}

fn srgb(light: Triple) -> Triple {
    light.map(|channel| encode_srgb(channel.min(1.0)))
}

/// SMPTE ST 2084.
fn pq(nits: f64) -> f64 {
    let raised = (nits / 10_000.0).clamp(0.0, 1.0).powf(2610.0 / 16384.0);
    ((3424.0 + 77_216.0 * raised) / (4096.0 + 76_544.0 * raised)).powf(2523.0 / 32.0)
}
