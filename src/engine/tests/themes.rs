//! What every scene must do under a theme.

use std::sync::Arc;

use super::*;
use crate::frame::Frame;
use crate::scene::colour::oklab;
use crate::scene::{NO_FILES, Palette, Scene};

fn draw(offscreen: &mut Offscreen, scene: &Scene, theme: &str) -> Vec<[u8; 3]> {
    let scene = Arc::new(Scene { palette: Palette::find(theme, NO_FILES).unwrap(), ..scene.clone() });
    // Lines must be far enough apart for the background to show.
    offscreen
        .draw(if scene.look.has_streamlines { [480, 270] } else { [96, 54] }, |view| {
            Frame::new(scene.clone(), 37.0, view)
        })
        .unwrap()
        .rgb
        .clone()
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_scene_keeps_a_themes_background_its_lightness_and_its_hue() {
    let mut offscreen = Offscreen::new(&with_gpu(), Kind::Cpu.folded()).unwrap();
    for scene in crate::playback::UserFiles::default().gallery_scenes().map(|(_, scene)| scene) {
        let name = &scene.name;
        for (theme, ground, is_light) in [
            ("theme(#302438 #a050e0 #c090f0)", [48, 36, 56], false),
            ("theme(#f4f0f8 #7030b0 #a060e0)", [244, 240, 248], true),
        ] {
            let pixels = draw(&mut offscreen, &scene, theme);
            let share = |holds: &dyn Fn([u8; 3]) -> bool| {
                pixels.iter().filter(|&&pixel| holds(pixel)).count() as f64 / pixels.len() as f64
            };
            let is_violet_or_grey = |pixel: [u8; 3]| {
                let [_, a, b] = oklab(pixel);
                a.hypot(b) < 0.03 || (275.0..335.0).contains(&b.atan2(a).to_degrees().rem_euclid(360.0))
            };
            assert!(share(&is_violet_or_grey) > 0.995, "{name} invents a hue under {theme}");
            if is_light {
                let mean = pixels.iter().map(|&pixel| oklab(pixel)[0]).sum::<f64>() / pixels.len() as f64;
                assert!(mean > 0.65, "{name} has a lightness of {mean}");
            } else {
                assert_eq!(share(&|pixel| (0..3).any(|channel| pixel[channel] < ground[channel] - 1)), 0.0, "{name}");
            }
            if ["contours", "flow", "aurora", "embers"].contains(&name.as_str()) {
                assert!(
                    share(&|pixel| (0..3).all(|channel| pixel[channel].abs_diff(ground[channel]) <= 12)) > 0.02,
                    "{name} under {theme}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_plain_look_shows_a_theme_as_the_cpu_does() {
    let [mut device, mut cpu] =
        [with_gpu(), without_gpu()].map(|backends| Offscreen::new(&backends, Kind::Cpu.folded()).unwrap());
    let scene = Scene::built_in("warp").unwrap();
    for theme in Palette::built_in_names() {
        let [one, other] = [&mut device, &mut cpu].map(|offscreen| draw(offscreen, &scene, theme));
        assert!(
            one.as_flattened().iter().zip(other.as_flattened()).all(|(one, other)| one.abs_diff(*other) <= 1),
            "{theme}"
        );
    }
}
