//! From exact sRGB levels to bytes. `shaders/colour.wgsl` does the same on the GPU.

/// `levels` run from 0 to 255. `x` and `y` are the pixel's place on the canvas.
#[inline(always)]
pub fn dither([red, green, blue]: [f32; 3], x: u32, y: u32) -> u32 {
    let bits = scramble(x, y);
    let noise = ((bits & 0xffff) + (bits >> 16)) as i32 as f32 / 65536.0 - 1.0;
    quantise(red, noise) << 16 | quantise(green, noise) << 8 | quantise(blue, noise)
}

#[inline(always)]
fn scramble(x: u32, y: u32) -> u32 {
    let mut bits = x.wrapping_mul(0x9e37_79b1).wrapping_add(y.wrapping_mul(0x85eb_ca77));
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 12)).wrapping_mul(0x297a_2d39);
    bits ^ (bits >> 15)
}

#[inline(always)]
fn quantise(level: f32, noise: f32) -> u32 {
    let smaller = |a: f32, b: f32| if a < b { a } else { b };
    nearest(level + noise * smaller(2.0 * smaller(level, 255.0 - level), 1.0)) & 255
}

/// Rounds into the low bits of the result. Unlike a saturating cast, this vectorises.
#[inline(always)]
pub fn nearest(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits()
}
