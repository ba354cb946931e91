//! Conversions between sRGB, linear light and Oklab. `shaders/colour.wgsl` has the same for the GPU.
//!
//! The matrices are those of Björn Ottosson's definition of Oklab (2020).

pub type Srgb = [u8; 3];

pub type Triple = [f64; 3];

pub fn encode_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn decode_srgb(encoded: f64) -> f64 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_oklab(rgb: Triple) -> Triple {
    const TO_CONES: [Triple; 3] = [
        [0.412_221_470_8, 0.536_332_536_3, 0.051_445_992_9],
        [0.211_903_498_2, 0.680_699_545_1, 0.107_396_956_6],
        [0.088_302_461_9, 0.281_718_837_6, 0.629_978_700_5],
    ];
    const TO_LAB: [Triple; 3] = [
        [0.210_454_255_3, 0.793_617_785_0, -0.004_072_046_8],
        [1.977_998_495_1, -2.428_592_205_0, 0.450_593_709_9],
        [0.025_904_037_1, 0.782_771_766_2, -0.808_675_766_0],
    ];
    multiply(TO_LAB, multiply(TO_CONES, rgb).map(f64::cbrt))
}

pub fn oklab_to_linear(lab: Triple) -> Triple {
    const TO_CONES: [Triple; 3] = [
        [1.0, 0.396_337_777_4, 0.215_803_757_3],
        [1.0, -0.105_561_345_8, -0.063_854_172_8],
        [1.0, -0.089_484_177_5, -1.291_485_548_0],
    ];
    const TO_RGB: [Triple; 3] = [
        [4.076_741_662_1, -3.307_711_591_3, 0.230_969_929_2],
        [-1.268_438_004_6, 2.609_757_401_1, -0.341_319_396_5],
        [-0.004_196_086_3, -0.703_418_614_7, 1.707_614_701_0],
    ];
    multiply(TO_RGB, multiply(TO_CONES, lab).map(|cone| cone.powi(3)))
}

/// The linear light of each 8-bit sRGB level.
pub fn linear_levels() -> [f64; 256] {
    std::array::from_fn(|level| decode_srgb(level as f64 / 255.0))
}

/// The colour as `#rrggbb`.
pub fn hex([red, green, blue]: Srgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn linear(colour: [u8; 3]) -> Triple {
    colour.map(|code| decode_srgb(f64::from(code) / 255.0))
}

pub fn oklab(colour: [u8; 3]) -> Triple {
    linear_to_oklab(linear(colour))
}

fn multiply(matrix: [Triple; 3], vector: Triple) -> Triple {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oklab_agrees_with_an_independent_implementation_both_ways() {
        for rgb in [[255, 0, 0], [3, 200, 90], [20, 20, 250], [255, 255, 255], [1, 2, 3]] {
            let linear = rgb.map(|code| decode_srgb(f64::from(code) / 255.0));
            let ours = linear_to_oklab(linear);
            let theirs = csscolorparser::Color::from_rgba8(rgb[0], rgb[1], rgb[2], 255).to_oklaba();
            let back = oklab_to_linear(ours).map(|channel| encode_srgb(channel) * 255.0);
            for channel in 0..3 {
                assert!((ours[channel] - f64::from(theirs[channel])).abs() < 2e-4);
                assert!((back[channel] - f64::from(rgb[channel])).abs() < 0.01);
            }
        }
    }
}
