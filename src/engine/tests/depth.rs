//! The interface for depth, against what the manual says of it.

use std::sync::Arc;

use noise::{NoiseFn, Perlin};

use super::with_gpu;
use crate::backend::Kind;
use crate::engine::Offscreen;
use crate::frame::{Frame, View};
use crate::scene::{Scene, Texts, colour};

const YEAR: f64 = 31_557_600.0;

pub(super) fn scene(keys: &str, look: &str) -> Arc<Scene> {
    let files = Texts(|_: &str| Some(look.to_owned()));
    let scene = Scene::parse("test", "test.toml", &format!("look = 'test.wgsl'\npalette = ['black']\n{keys}"), &files);
    let scene = scene.unwrap();
    crate::render::check(&scene.look).unwrap();
    scene.into()
}

/// A look that shows three numbers from 0 to 1 as levels, where `at` is `on_screen(position)`.
pub(super) fn showing(numbers: &str) -> String {
    format!("fn look(position: vec2f) -> vec3f {{ let at = on_screen(position); return decode_srgb({numbers}); }}")
}

pub(super) struct LookReader(Offscreen);

impl LookReader {
    pub fn new() -> Self {
        Self(Offscreen::new(&with_gpu(), Kind::Wgpu.folded()).unwrap())
    }

    /// For each pixel, its `at` and the numbers that it shows.
    pub fn read(&mut self, scene: &Arc<Scene>, size: [u32; 2], clock: f64) -> Vec<([f64; 2], [f64; 3])> {
        let photo = self.0.draw(size, |view| Frame::new(scene.clone(), clock, view)).unwrap();
        let at = |index: u32| [index % size[0], index / size[0]];
        let share = |index: u32| [0, 1].map(|axis| (f64::from(at(index)[axis]) + 0.5) / f64::from(size[axis]));
        (0..)
            .zip(&photo.rgb)
            .map(|(index, pixel)| (share(index), pixel.map(|level| f64::from(level) / 255.0)))
            .collect()
    }
}

/// The dither moves a value by up to a level and a half.
pub(super) fn assert_near(found: f64, expected: f64, what: impl std::fmt::Debug) {
    assert!((found - expected).abs() < 2.5 / 255.0, "{found} is not {expected}: {what:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_ground_is_the_documented_field_under_the_camera_at_any_time() {
    let keys = "seed = 3\ncamera = {speed = 0.7, offset = [5, -2]}\nfield = [{reach = 90}, {reach = 6, octaves = 1, \
        frequency = 0.4, speed = 0.1, drift = [0.3, -0.2], stretch = [2, 0.5], offset = [1, 2, 3]}]";
    let place = "vec2(4.0 * at.x - 2.0, 6.0 * at.y)";
    let numbers = format!("0.5 + 0.2 * vec3(ground(1u, {place}), ground_slope(9u, {place}).xy)");
    let (scene, mut reader, perlin) = (scene(keys, &showing(&numbers)), LookReader::new(), Perlin::new(3 + 16));
    for time in [0.0, 1.3, 10.0 * YEAR] {
        let field = |x: f64, z: f64| {
            let [x, z] = [5.0 + x, -2.0 + 0.7 * time + z];
            perlin.get([2.0 * x + 1.0 + 0.3 * time, 0.5 * z + 2.0 - 0.2 * time, 3.0 + 0.1 * time].map(|at| 0.4 * at))
        };
        for (at, found) in reader.read(&scene, [320, 180], time) {
            let [x, z] = [4.0 * at[0] - 2.0, 6.0 * at[1]];
            let expected = [field(x, z), field(x, z), (field(x + 1e-3, z) - field(x - 1e-3, z)) / 2e-3];
            (0..3).for_each(|channel| assert_near(found[channel], 0.5 + 0.2 * expected[channel], (time, at, channel)));
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn noise_stays_where_it_is_as_the_camera_flies_and_moving_noise_moves() {
    // Red is a plane, green the same four units nearer, and blue noise that keeps pace with the camera.
    let point = "eye() + vec3(3.0 * at.x, 0.0, 2.0 * at.y)";
    let numbers = format!(
        "0.5 + 0.4 * vec3(noise({point}, 1.3).x, noise({point} - vec3(0.0, 0.0, 4.0), 1.3).x, \
         moving_noise({point}, 1.3, vec3(0.0, 0.0, 2.0)).x)"
    );
    let (flight, mut reader) = (scene("camera.speed = 2\n[[field]]", &showing(&numbers)), LookReader::new());
    for time in [0.0, 10.0 * YEAR] {
        let [before, after] = [time, time + 2.0].map(|time| reader.read(&flight, [64, 64], time));
        let change = |channel: usize| {
            before.iter().zip(&after).map(|((_, a), (_, b))| (a[channel] - b[channel]).abs()).sum::<f64>() / 4096.0
        };
        assert!(change(0) > 0.05 && change(2) < 0.003, "{} and {}", change(0), change(2));
        before.iter().zip(&after).for_each(|((at, a), (_, b))| assert_near(b[1], a[0], at));
    }
    let reseeded = Arc::new(Scene { seed: 1, ..Scene::clone(&flight) });
    assert_ne!(reader.read(&reseeded, [8, 8], 0.0), reader.read(&flight, [8, 8], 0.0));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn scattered_places_stay_in_the_middle_of_their_squares_and_on_the_ground() {
    // It shows 8x8 squares, whose edges are on those of the pixels: where each one's place is in it, and one of its numbers.
    let look = |nearer: f64| {
        let found = format!("scattered(4.0 * at - vec2(0.0, {nearer:?}), 2.0)");
        showing(&format!("vec3(fract(2.0 * {found}.xy), {found}.z)"))
    };
    let [here, nearer] =
        [0.0, 3.0].map(|nearer| scene("camera = {speed = 1.5, offset = [-3, 0]}\n[[field]]", &look(nearer)));
    let mut reader = LookReader::new();
    // The second pair of times is on either side of a point where the camera's place wraps.
    for time in [0.0, 682.0, 10.0 * YEAR] {
        let (before, after) = (reader.read(&here, [32, 32], time), reader.read(&nearer, [32, 32], time + 2.0));
        for (index, ((at, a), (_, b))) in before.iter().zip(after).enumerate() {
            let (_, corner) = before[index & !0b11_00011];
            assert!(a[..2].iter().all(|share| (0.24..0.76).contains(share)), "{a:?} at {at:?}");
            for channel in 0..3 {
                assert_near(b[channel], a[channel], (time, at));
                assert_near(corner[channel], a[channel], (time, at));
            }
        }
        let low = before.iter().filter(|(_, numbers)| numbers[2] < 0.5).count();
        assert!((300..724).contains(&low), "{low}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_slope_of_noise_is_per_cell_along_each_axis() {
    let look = "
        fn look(position: vec2f) -> vec3f {
            let point = vec3(position, position.x - position.y) * 3.0;
            var rise: vec3f;
            for (var axis = 0; axis < 3; axis++) {
                var step = vec3(0.0);
                step[axis] = 0.03;
                rise[axis] = (noise(point + step, 2.0).x - noise(point - step, 2.0).x) / 0.12;
            }
            let slope = noise(point, 2.0).yzw;
            return decode_srgb(vec3(length(slope - rise), 0.5 * length(slope), 0.0));
        }";
    let found = LookReader::new().read(&scene("[[field]]", look), [64, 64], 0.0);
    let [error, slope] = [0, 1].map(|channel| found.iter().map(|(_, pixel)| pixel[channel]).sum::<f64>());
    assert!(error < 0.1 * 2.0 * slope && slope > 0.4 * 4096.0, "{error} of {slope}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn terrain_finds_the_ground_and_gives_a_crest_its_share_of_a_pixel() {
    // Level ground with one ridge across it, whose crest is at z = 4 and slopes a little to the right.
    let look = "
        fn height(place: vec2f) -> f32 { return max(1.5 - 0.02 * place.x - abs(place.y - 4.0), 0.0); }
        fn bounds(distance: f32) -> vec2f { return vec2(2.0, 5.0); }
        fn surface(point: vec3f) -> vec3f { return vec3(f32(point.z < 5.0), 0.0, point.z / 5.0); }
        fn look(position: vec2f) -> vec3f { let land = terrain(position); return decode_srgb(vec3(land.r, land.a, saturate(land.b))); }";
    let (scene, size) = (scene("camera = {height = 2, horizon = 0.2}\nfield = [{reach = 50}]", look), [1280, 720]);
    let mut on_crest = 0;
    for (at, [near, covered, distance]) in LookReader::new().read(&scene, size, 0.0) {
        let [across, down] = [(at[0] - 0.5) * 16.0 / 9.0 / 1.25, (at[1] - 0.2) / 1.25];
        let pixels_below_crest = (down - (0.5 + 0.08 * across) / 4.0) * 1.25 * 720.0;
        on_crest += u32::from(pixels_below_crest.abs() < 0.3);
        let share = (0.5 + pixels_below_crest / (1.4 * across.hypot(down).hypot(1.0))).clamp(0.0, 1.0);
        assert!((near - share).abs() < 0.25, "{near} is not {share} at {at:?}");
        if pixels_below_crest > 2.0 {
            assert_near(distance, (4.5 / (1.0 + down - 0.02 * across)).min(2.0 / down) / 5.0, at);
        }
        // The far ground ends with the field's reach.
        if (down - 0.04).abs() > 0.003 {
            assert_near(covered, f64::from(down > 0.04), at);
        }
    }
    assert!(on_crest > 500);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn marching_in_a_pass_of_its_own_changes_no_picture_with_or_without_bloom() {
    let (look, mut reader) = (include_str!("../../../docs/examples/flight.wgsl"), LookReader::new());
    for bloom in ["", "// @param bloom = 0.5 in 0 to 1\n"] {
        let [apart, together] = ["terrain(position)", "terrain(position + 0.0)"].map(|call| {
            let scene =
                scene("field = [{frequency = 0.3}]", &(bloom.to_owned() + &look.replace("terrain(position)", call)));
            (scene.look.marches_apart(), reader.read(&scene, [200, 120], 3.0))
        });
        assert!(apart.0 && !together.0);
        let first = apart.1[0].1[1];
        assert!(apart.1.iter().any(|(_, pixel)| (pixel[1] - first).abs() > 0.05), "the picture is blank");
        for ((at, one), (_, other)) in apart.1.into_iter().zip(together.1) {
            assert_near(one[1], other[1], at);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_draft_lines_up_with_the_look_across_bands_and_under_bloom() {
    let draft =
        "// @draft 2\nfn draft(position: vec2f) -> vec4f { return vec4(on_screen(position), pixel_size(), 0.0); }\n";
    let look = showing("vec3(drafted().xy, 0.25 * drafted().z / pixel_size())");
    let mut reader = LookReader::new();
    // Large enough for two bands of each pass.
    for (bloom, size) in [("", [37, 23]), ("", [1601, 1453]), ("// @param bloom = 0 in 0 to 1\n", [1501, 1203])] {
        for (at, found) in reader
            .read(&scene("zoom = 1.3\n[[field]]", &[bloom, draft, &look].concat()), size, 0.0)
            .into_iter()
            .step_by(7)
        {
            let vignette = 1.0 - 0.55 * ((at[0] - 0.5).powi(2) + (at[1] - 0.5).powi(2));
            let film = |value: f64| {
                let light = colour::decode_srgb(value) * vignette;
                colour::encode_srgb(light / (1.0 + light.powi(4)).powf(0.25))
            };
            for (found, expected) in found.into_iter().zip([at[0], at[1], 0.5]) {
                assert_near(found, if bloom.is_empty() { expected } else { film(expected) }, (size, at));
            }
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_colour_parameter_is_linear_light_from_the_look_or_the_scene() {
    let look = "// @param first = #102030 A comment.\n// @param gain = 1 in 0 to 2\n// @param second = #fff\n\
        fn look(position: vec2f) -> vec3f { return params.gain * select(params.first, params.second, position.x > 1.0); }";
    let found = LookReader::new().read(&scene("params.Second = 'rgb(200, 100, 50)'\n[[field]]", look), [2, 1], 0.0);
    for ((_, found), expected) in found.into_iter().zip([[16, 32, 48], [200, 100, 50]]) {
        (0..3).for_each(|channel| assert_near(found[channel], f64::from(expected[channel]) / 255.0, expected));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_camera_stays_clear_of_ground_and_cloud_at_any_seed_with_every_parameter_at_its_most() {
    let mut reader = LookReader::new();
    for (name, gap) in [
        ("range", "point.y - height(point.xz)"),
        ("sea", "point.y - height(point.xz)"),
        ("dunes", "point.y - height(point.xz)"),
        ("fjord", "point.y - height(point.xz)"),
        ("canyon", "point.y - height(point.xz)"),
        ("cumulus", "-depth_at(point, 0.0)"),
    ] {
        let mut scene = Scene::built_in(name).unwrap();
        // Each pixel is a place on the camera's path, or as far beside it as a short loop goes.
        let probe = format!("fn probed_gap(point: vec3f) -> f32 {{ return {gap}; }}\n");
        let look =
            showing("vec3(saturate(0.25 * probed_gap(path_at(20.0 * at.x) + vec3(0.4 * at.y - 0.2, 0.0, 0.0))))");
        let source = scene.look.source.replace("fn look(", "fn unused(") + &probe + &look;
        (scene.look, scene.sky) = (crate::scene::Look::parse("probe.wgsl", &source).unwrap(), None);
        scene.look.params.iter_mut().for_each(|param| param.value = *param.range.end());
        // The probe reads 4 at most, so under a higher camera it could not show that it finds the ground.
        let camera = scene.camera.as_mut().unwrap();
        (camera.height, camera.wander) = (camera.height.min(3.0), 1.0);
        let least = (0..60).flat_map(|seed| {
            reader.read(&Arc::new(Scene { seed: 977 * seed, ..scene.clone() }), [128, 4], 1e4 * f64::from(seed))
        });
        let least = least.map(|(_, gap)| 4.0 * gap[0]).fold(f64::MAX, f64::min);
        assert!((0.25..scene.camera.unwrap().height + 0.1).contains(&least), "{name} comes within {least}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_flight_crawls_or_sparkles_from_frame_to_frame() {
    let backends = with_gpu();
    let mut pane = crate::engine::Pane::new(&backends, Kind::Cpu.folded()).unwrap();
    let view = View { canvas: [1920, 1080], origin: [700, 380], size: [480, 300] };
    super::scenes::for_each_scene_and_hour(0, |_, scene| {
        if scene.camera.is_none() {
            return;
        }
        let frames = [0.0, 1.0, 2.0].map(|frame| {
            pane.draw(Frame::new(scene.clone(), 37.0 + frame / 60.0, view), crate::render::Form::Finished).unwrap();
            crate::picture::tests::finished(backends.gpu(), crate::render::Mix::of(pane.picture().unwrap()))
        });
        let [a, b, c] = frames.each_ref().map(|frame| bytemuck::cast_slice::<_, u8>(&frame.values));
        // Even motion leaves the middle frame half way between the others.
        let jerks = (0..a.len()).filter(|&at| (i32::from(a[at]) - 2 * i32::from(b[at]) + i32::from(c[at])).abs() > 24);
        let share = jerks.count() as f64 / a.len() as f64;
        assert!(share < 0.003, "{}: {share} of the values jerk", scene.name);
    });
}
