//! The worked example in `docs/shadertoy.md`.

use super::depth::{LookReader, assert_near, scene};

const LOOK: &str = include_str!("../../../docs/examples/rings.wgsl");
const SIZE: [u32; 2] = [200, 120];

/// The page's GLSL, for the pixel at `[x, y]` from the bottom left.
fn original([x, y]: [f64; 2], time: f64) -> [f64; 3] {
    let [width, height] = SIZE.map(f64::from);
    let wave =
        |x: f64, y: f64| 6.0 * ((2.0 * x - width) / height).hypot((2.0 * y - height) / height - 0.3) - 0.25 * time;
    let blur = (wave(x + 1.0, y) - wave(x, y)).abs() + (wave(x, y + 1.0) - wave(x, y)).abs();
    let edge = (((wave(x, y).rem_euclid(1.0) - 0.5).abs() - 0.2 + blur) / (2.0 * blur)).clamp(0.0, 1.0);
    let share = (1.0 - edge * edge * (3.0 - 2.0 * edge)) * (0.75 + 0.25 * (0.5 * time).sin());
    [(0.05, 1.0), (0.1, 0.7), (0.25, 0.3)].map(|(dark, bright)| dark + share * (bright - dark))
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_ported_shader_draws_what_the_original_does() {
    assert!(include_str!("../../../docs/shadertoy.md").contains(LOOK));
    let (scene, mut reader) = (scene("[[field]]", LOOK), LookReader::new());
    for time in [0.0, 9.3] {
        for (at, found) in reader.read(&scene, SIZE, time) {
            let expected = original([at[0] * f64::from(SIZE[0]), (1.0 - at[1]) * f64::from(SIZE[1])], time);
            (0..3).for_each(|channel| assert_near(found[channel], expected[channel], (time, at)));
        }
    }
}
