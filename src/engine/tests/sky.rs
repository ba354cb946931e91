//! The physical sky, against what `docs/sky.md` says of it.

use std::sync::Arc;

use super::detail::{TestPane, likeness};
use super::scenes::{mean_difference, photo_of};
use super::with_gpu;
use crate::backend::Kind;
use crate::engine::Offscreen;
use crate::frame::{Detail, Frame, View, key_interval};
use crate::picture::{HDR_HEADROOM, Photo};
use crate::scene::{Scene, Sky};

const SIZE: [u32; 2] = [320, 180];

fn offscreen() -> Offscreen {
    Offscreen::new(&with_gpu(), Kind::Cpu.folded()).unwrap()
}

/// The sky alone, with the horizon at the bottom of the canvas.
fn open_sky(keys: &str) -> Arc<Scene> {
    let look = "fn look(at: vec2f) -> vec3f { return film(sky(backdrop_ray(at, 1.0), to_light()), at); }";
    Scene::from_toml(&format!("wgsl = '{look}'\n[sky]\nweather = 0\nclouds = 0\ncirrus = 0\n{keys}")).unwrap().into()
}

fn row_mean(photo: &Photo, row: usize) -> [f64; 3] {
    let pixels = &photo.rgb[row * photo.size[0] as usize..][..photo.size[0] as usize];
    [0, 1, 2].map(|channel| pixels.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / pixels.len() as f64)
}

#[test]
#[ignore = "needs a graphics adapter"]
fn noon_is_blue_sunset_is_orange_and_the_earths_shadow_lies_opposite() {
    let mut offscreen = offscreen();
    let mut colour = |keys: &str, row: usize| row_mean(&photo_of(&mut offscreen, &open_sky(keys), SIZE, 0.0), row);
    let [red, green, blue] = colour("hour = 12", 90);
    assert!(blue > green + 30.0 && green > red + 20.0, "{red} {green} {blue}");
    let [red, green, blue] = colour("hour = 18.05", 174);
    assert!(red > green + 30.0 && green > blue + 10.0, "{red} {green} {blue}");
    // Above the shadow is a pink band, which the sun still lights.
    let [shadow, band] = [176, 145].map(|row| colour("hour = 18.15\nturn = 180\naltitude = 2", row));
    assert!(band[0] > shadow[0] + 10.0 && band[0] / band[2] > shadow[0] / shadow[2], "{shadow:?} {band:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_sun_is_white_in_the_middle_and_above_white_with_hdr() {
    let (mut offscreen, scene) = (offscreen(), open_sky("hour = 17.7"));
    let photo = photo_of(&mut offscreen, &scene, SIZE, 0.0);
    let brightest = photo.rgb.iter().max_by_key(|pixel| pixel[0]).unwrap();
    assert!(brightest[2] > 230 && brightest[0] - brightest[2] < 8, "{brightest:?}");
    let frame = |view| Frame { headroom: HDR_HEADROOM, ..Frame::new(scene.clone(), 0.0, view) };
    let light = offscreen.draw_light(SIZE, frame).unwrap();
    let peak = light.values.iter().map(|texel| texel[1].to_f64()).fold(0.0, f64::max);
    assert!(peak > 0.8 * HDR_HEADROOM && light.values[0][1].to_f64() < 0.5, "{peak}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn there_are_stars_by_night_only_and_the_moon_has_its_phase() {
    let mut offscreen = offscreen();
    let mut draw = |keys: &str| photo_of(&mut offscreen, &open_sky(keys), [960, 540], 0.0);
    let stars = |photo: Photo| {
        photo.rgb.windows(5).filter(|five| five[2][1] > five[0][1].max(five[4][1]).saturating_add(12)).count()
    };
    assert!(stars(draw("hour = 0\nmoon = 0")) > 300 && stars(draw("hour = 12\nmoon = 0")) == 0);
    let [half, full] = ["hour = 20\nmoon = 0.25", "hour = 2\nmoon = 0.5"]
        .map(|keys| draw(keys).rgb.iter().filter(|pixel| pixel[0] > 170).count() as f64);
    assert!(full > 200.0 && (0.3..0.6).contains(&(half / full)), "{half} of {full}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_light_changes_gradually_through_a_day_and_dawn_is_never_darker_than_night() {
    let (mut offscreen, scene) = (offscreen(), open_sky("hour = 0\nday = 2400\nmoon = 0"));
    // A picture for each three minutes of the morning.
    let photos: Vec<Photo> =
        (80..150).map(|step| photo_of(&mut offscreen, &scene, [32, 18], 5.0 * f64::from(step))).collect();
    assert!(photos.windows(2).all(|pair| mean_difference(&pair[0], &pair[1]) < 14.0));
    let levels: Vec<f64> = photos.iter().map(|photo| row_mean(photo, 9).iter().sum()).collect();
    assert!(levels.iter().all(|level| *level > 0.8 * levels[0]), "{levels:.0?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_scene_can_be_made_out_at_new_moon_and_all_through_a_polar_night() {
    let mut offscreen = offscreen();
    for scene in Scene::built_in_names().map(|name| Scene::built_in(name).unwrap()) {
        let Some(sky) = scene.sky else { continue };
        for (hour, sun_offset) in [(0.0, 0.0), (12.0, -60.0)] {
            let sky = Some(Sky { hour, sun_offset, moon: 0.0, moon_offset: -30.0, ..sky });
            let photo = photo_of(&mut offscreen, &Scene { sky, ..scene.clone() }.into(), [160, 90], 37.0);
            // Of the lower half, where the land is.
            let mut levels: Vec<u8> = photo.rgb[160 * 45..].iter().map(|pixel| pixel[1].max(pixel[2])).collect();
            levels.sort_unstable();
            let [dark, middle, bright] = [5, 50, 95].map(|percent| levels[levels.len() * percent / 100]);
            assert!(
                (20..100).contains(&middle) && bright - dark >= 15,
                "{} at {hour}: {dark}, {middle}, {bright}",
                scene.name
            );
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_night_sky_has_no_steps_before_the_dither() {
    let look = "fn look(at: vec2f) -> vec3f { return film(haze(backdrop_ray(at, 1.0), to_light()), at); }";
    let scene = Arc::new(Scene::from_toml(&format!("wgsl = '{look}'\nsky.hour = 23")).unwrap());
    let mut offscreen = offscreen();
    let light = offscreen.draw_light([8, 1080], |view| Frame::new(scene.clone(), 0.0, view)).unwrap();
    let levels: Vec<f64> =
        (0..1040).map(|row| 255.0 * crate::scene::colour::encode_srgb(light.row(row)[4][2].to_f64())).collect();
    assert!(levels[1039] > levels[0] + 15.0 && levels.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.2));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_setting_sun_is_in_its_place_between_keys() {
    let mut scene = Scene::built_in("dunes").unwrap().with_hour(17.7);
    scene.sky.iter_mut().for_each(|sky| sky.day = 12_000.0);
    let (scene, view) = (Arc::new(scene), View { canvas: [1920, 1080], origin: [1380, 210], size: [160, 120] });
    assert_eq!(key_interval(&scene, &scene.look, view, Default::default()), Some(1.0));
    let mut test_pane = TestPane::new(Kind::Cpu);
    let [keyed, full] = [Detail::Keyframes, Detail::Full]
        .map(|detail| test_pane.draw_frame(Frame::new(scene.clone(), 0.5, view), detail));
    assert!(full.values.iter().any(|pixel| pixel & 255 > 225), "the sun is not in this view");
    assert!(likeness(&keyed, &full).0 > 48.0, "{} dB", likeness(&keyed, &full).0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_clouds_own_pass_gives_the_same_sky_in_any_view() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    let mut draw = |call: &str, view: View| {
        let look = format!("fn look(position: vec2f) -> vec3f {{ return film({call}, position); }}");
        let scene = super::depth::scene("sky = {hour = 15, clouds = 0.6}\ncamera.horizon = 0.8\n[[field]]", &look);
        test_pane.draw_frame(Frame::new(scene, 0.0, view), Detail::Full)
    };
    // The pass has a sample for every pixel of a small canvas, and for every fourth of a large one.
    for (canvas, least) in [([640, 360], 55.0), ([1920, 1080], 38.0)] {
        let view = View { canvas, origin: [canvas[0] / 2 + 1, canvas[1] / 2 - 41], size: [301, 120] };
        let own = draw("pixel_sky(to_light())", view);
        let decibels = likeness(&own, &draw("sky(camera_ray(position), to_light())", view)).0;
        assert!(decibels >= least, "{decibels} dB on {canvas:?}");
        let lower = View { origin: [view.origin[0], view.origin[1] + 33], size: [301, 87], ..view };
        assert!(draw("pixel_sky(to_light())", lower).values.iter().zip(&own.values[33 * 301..]).all(|(a, b)| a == b));
    }
}
