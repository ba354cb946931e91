//! What every built-in scene must live up to, as pictures.

use std::sync::Arc;

use super::detail::TestPane;
use super::with_gpu;
use crate::backend::Kind;
use crate::engine::{Offscreen, Pane};
use crate::frame::{Detail, Frame, View};
use crate::picture::tests::finished;
use crate::picture::{Collage, FlashGuard, Photo, Pixels};
use crate::render::{Form, Mix};
use crate::scene::{self, NO_FILES, Palette, Scene, colour};
use crate::system::files::AtomicFile;
use crate::testing::cases;

const SMALL: [u32; 2] = [160, 90];
const YEAR: f64 = 31_557_600.0;

fn for_each_scene(mut check: impl FnMut(&mut Offscreen, Arc<Scene>)) {
    let mut offscreen = Offscreen::new(&with_gpu(), Kind::Cpu.folded()).unwrap();
    let scenes: Vec<Scene> = crate::playback::UserFiles::default().gallery_scenes().map(|(_, scene)| scene).collect();
    assert!(scenes.iter().flat_map(at_several_hours).count() >= std::fs::read_dir("tests/pictures").unwrap().count());
    scenes.into_iter().for_each(|scene| check(&mut offscreen, scene.into()));
}

/// The same, and each scene that has a sky also at noon and by night. That would take a software adapter too long, so there
/// each scene has one of its three hours, and `turn` lets each test choose another.
pub(super) fn for_each_scene_and_hour(turn: usize, mut check: impl FnMut(&mut Offscreen, Arc<Scene>)) {
    let (is_fast, mut turn) = (with_gpu().has_hardware(), turn);
    for_each_scene(|offscreen, scene| {
        let hours: Vec<_> = at_several_hours(&scene).collect();
        turn += usize::from(hours.len() > 1);
        let chosen = if is_fast { &hours[..] } else { &hours[turn % hours.len()..][..1] };
        chosen.iter().for_each(|scene| check(offscreen, scene.clone()));
    });
}

/// The scene itself, and if it has a sky, copies at other hours whose names say which.
fn at_several_hours(scene: &Scene) -> impl Iterator<Item = Arc<Scene>> {
    let others = [("noon", 12.5), ("night", 23.0)].into_iter().filter(|_| scene.sky.is_some());
    let others =
        others.map(|(name, hour)| Scene { name: format!("{}-{name}", scene.name), ..scene.clone() }.with_hour(hour));
    [scene.clone()].into_iter().chain(others).map(Arc::new)
}

pub(super) fn photo_of(offscreen: &mut Offscreen, scene: &Arc<Scene>, size: [u32; 2], clock: f64) -> Photo {
    offscreen.draw(size, |view| Frame::new(scene.clone(), clock, view)).unwrap().clone()
}

/// In 8-bit levels.
pub(super) fn mean_difference(a: &Photo, b: &Photo) -> f64 {
    assert_eq!(a.size, b.size);
    a.bytes().iter().zip(b.bytes()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.bytes().len() as f64
}

/// The mean luminance of each square of `side` pixels.
fn blocks(photo: &Photo, side: usize) -> Vec<f64> {
    let [width, height] = photo.size.map(|length| length as usize);
    let mut sums = vec![0.0; width / side * (height / side)];
    for (index, pixel) in photo.rgb.iter().enumerate() {
        let [red, green, blue] = pixel.map(|level| colour::decode_srgb(f64::from(level) / 255.0));
        sums[index / width / side * (width / side) + index % width / side] +=
            (0.2126 * red + 0.7152 * green + 0.0722 * blue) / (side * side) as f64;
    }
    sums
}

/// So coarse a flight takes bold steps, and whether one lands on a cloud's edge turns on the adapter's
/// last bit. It is drawn larger, as anyone would see it, and shrunk.
fn small_photo_of(offscreen: &mut Offscreen, scene: &Arc<Scene>) -> Photo {
    let [width, height] = SMALL.map(|side| side * if scene.camera.is_some() { 6 } else { 1 });
    let drawn = photo_of(offscreen, scene, [width, height], 37.0);
    let drawn = image::RgbImage::from_raw(width, height, drawn.bytes().into()).unwrap();
    let shrunk = image::imageops::resize(&drawn, SMALL[0], SMALL[1], image::imageops::FilterType::Triangle);
    Photo { size: SMALL, rgb: shrunk.as_chunks().0.into() }
}

/// After a deliberate change, run with `UPDATE_PICTURES=1` and look at the new files.
#[test]
#[ignore = "needs a graphics adapter"]
fn each_look_matches_its_picture() {
    for_each_scene(|offscreen, scene| {
        for scene in at_several_hours(&scene) {
            let (photo, path) = (small_photo_of(offscreen, &scene), format!("tests/pictures/{}.png", scene.name));
            if std::env::var_os("UPDATE_PICTURES").is_some() {
                photo.save(AtomicFile::new(path.as_ref()).unwrap()).unwrap();
            }
            assert_matches(&photo, &path);
        }
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn outdoor_scenes_that_were_stored_without_a_sky_draw_as_they_did() {
    let mut offscreen = Offscreen::new(&with_gpu(), Kind::Cpu.folded()).unwrap();
    for name in ["range", "sea", "dunes", "cumulus", "caustics", "hills", "clouds"] {
        let path = format!("tests/fixtures/0.2/outdoor/{name}");
        let scene = Scene::from_toml(&std::fs::read_to_string(format!("{path}.toml")).unwrap()).unwrap();
        assert_matches(&small_photo_of(&mut offscreen, &scene.with_hour(12.0).into()), &format!("{path}.png"));
    }
}

fn assert_matches(photo: &Photo, path: &str) {
    let expected = image::open(path).unwrap().into_rgb8();
    let largest = expected.iter().zip(photo.bytes()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    // Adapters round half floats and filter textures a little differently.
    if largest > 2 {
        let found = std::env::temp_dir().join(format!("found-{}", path.rsplit('/').next().unwrap()));
        photo.save(AtomicFile::new(&found).unwrap()).unwrap();
        panic!("{} differs from {path} by {largest}", found.display());
    }
}

fn panes_join_without_a_seam(kind: Kind) {
    let backends = with_gpu();
    let mut pane = Pane::new(&backends, kind.folded()).unwrap();
    for_each_scene_and_hour(2, |offscreen, scene| {
        let (scene, canvas) = (Arc::new(Scene { zoom: 1.3, ..Scene::clone(&scene) }), [301, 370]);
        let whole = photo_of(offscreen, &scene, canvas, 11.0);
        for view in View::tiles(canvas, 187) {
            pane.draw(Frame::new(scene.clone(), 11.0, view), Form::Finished).unwrap();
            let part = finished(backends.gpu(), Mix::of(pane.picture().unwrap()));
            let under = |index: u32| {
                whole.rgb[((view.origin[1] + index / view.size[0]) * canvas[0] + view.origin[0] + index % view.size[0])
                    as usize]
            };
            let expected = Pixels {
                size: view.size,
                values: (0..view.size[0] * view.size[1]).map(under).map(Pixels::pack).collect(),
            };
            let (largest, share) = part.difference(&expected);
            assert!(
                largest <= 2 && share < 0.02,
                "{} in {view:?}: off by {largest} in {share} of the channels",
                scene.name
            );
        }
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn wgpu_panes_join_into_the_cpus_picture() {
    panes_join_without_a_seam(Kind::Wgpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_panes_join_into_the_cpus_picture() {
    panes_join_without_a_seam(Kind::Cuda);
}

/// The back ends' fields differ in their last bits. If a ray amplifies that, only a few pictures show it.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_cumulus_is_the_same_on_cuda_and_cpu_at_many_times() {
    let scene = Arc::new(Scene { zoom: 1.3, ..Scene::built_in("cumulus").unwrap() });
    let mut test_panes = [Kind::Cuda, Kind::Cpu].map(TestPane::new);
    for time in (0..100).map(|step| 11.0 + 4.0 * f64::from(step)) {
        let frame = Frame::new(scene.clone(), time, View::whole([301, 370]));
        let [cuda, cpu] = test_panes.each_mut().map(|test_pane| test_pane.draw_frame(frame.clone(), Detail::Full));
        let (largest, _) = cuda.difference(&cpu);
        assert!(largest <= 2, "off by {largest} at {time} s");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_preview_has_the_composition_of_a_large_picture() {
    for_each_scene_and_hour(0, |offscreen, scene| {
        let [small, large] = [1, 8]
            .map(|scale| blocks(&photo_of(offscreen, &scene, [152 * scale, 112 * scale], 37.0), 8 * scale as usize));
        let gap = small.iter().zip(&large).map(|(a, b)| (a - b).abs()).sum::<f64>() / large.iter().sum::<f64>();
        assert!(gap < 0.15, "{}: the light is off by {gap}", scene.name);
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_look_takes_its_hue_from_the_palette() {
    for_each_scene(|offscreen, scene| {
        let [reddish, bluish] = ["#200000 #ff3020", "#000020 #2030ff"].map(|colours| {
            let mut scene = Scene::clone(&scene).with_palette(Palette::find(colours, NO_FILES).unwrap());
            // The second ink is meant to be the opposite hue.
            scene.look.params.iter_mut().filter(|param| param.name == "second_ink").for_each(|param| param.value = 0.0);
            let photo = photo_of(offscreen, &scene.into(), SMALL, 37.0);
            photo.rgb.iter().map(|[red, _, blue]| f64::from(*red) - f64::from(*blue)).sum::<f64>()
                / photo.rgb.len() as f64
        });
        assert!(reddish > 3.0 && bluish < -3.0, "{}: {reddish}, {bluish}", scene.name);
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn motion_is_calm_and_just_as_smooth_after_a_year() {
    for_each_scene_and_hour(1, |offscreen, scene| {
        // The last start crosses a point where the looks' own time wraps.
        for start in [10.0, YEAR, 4096.0 * 7705.0 - 0.03] {
            let frames: Vec<Photo> =
                (0..5).map(|frame| photo_of(offscreen, &scene, SMALL, start + f64::from(frame) / 60.0)).collect();
            let steps: Vec<f64> = frames.windows(2).map(|pair| mean_difference(&pair[0], &pair[1])).collect();
            let even = steps.iter().all(|step| (0.005..0.5).contains(step) && (step / steps[0] - 1.0).abs() < 0.2);
            assert!(even, "{} at {start}: {steps:?}", scene.name);
        }
    });
}

/// A flash is a pair of opposite changes of a tenth of full luminance, as in WCAG 2.
#[test]
#[ignore = "needs a graphics adapter"]
fn nothing_flashes_more_than_three_times_a_second_at_top_speed() {
    for_each_scene_and_hour(2, |offscreen, scene| {
        let scene = Arc::new(Scene { speed: *scene::SPEED.end(), ..Scene::clone(&scene) });
        let frames: Vec<Vec<f64>> =
            (0..60).map(|frame| blocks(&photo_of(offscreen, &scene, [96, 54], f64::from(frame) / 30.0), 3)).collect();
        for (second, block) in
            frames.chunks(30).flat_map(|second| (0..frames[0].len()).map(move |block| (second, block)))
        {
            let (mut changes, mut rising, mut low, mut high) = (0, None, f64::MAX, f64::MIN);
            for luminance in second.iter().map(|frame| frame[block]) {
                (low, high) = (low.min(luminance), high.max(luminance));
                let turned = [(true, luminance - low), (false, high - luminance)]
                    .into_iter()
                    .find(|&(up, by)| by >= 0.1 && rising != Some(up));
                if let Some((up, _)) = turned {
                    (changes, rising, low, high) = (changes + 1, Some(up), luminance, luminance);
                }
            }
            assert!(changes <= 6, "{}: {changes} changes in a second", scene.name);
        }
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_flash_guard_refuses_a_strobes_seventh_change_in_either_form_and_without_a_driver() {
    let strobe =
        |level: u32| Scene::from_toml(&format!("palette = ['#{level:06x}', '#{level:06x}']\n[[field]]")).unwrap();
    // These greys differ by 0.12 in linear light. The second pair differ by 0.09, though by more as encoded.
    for (greys, admitted) in [([0x000000, 0x626262], 7), ([0x000000, 0x545454], 12)] {
        for (backends, form) in [with_gpu, super::without_gpu]
            .into_iter()
            .flat_map(|open| [(open(), Form::Light), (open(), Form::Finished)])
        {
            let (mut pane, mut guard) = (Pane::new(&backends, Kind::Cpu.folded()).unwrap(), FlashGuard::default());
            let start = std::time::Instant::now();
            let is_admitted = |frame: &u32| {
                let scene = Arc::new(strobe(greys[*frame as usize % 2]));
                pane.draw(Frame::new(scene, 0.0, View::whole(SMALL)), form).unwrap();
                let now = start + std::time::Duration::from_millis(50) * *frame;
                guard.admits(backends.gpu(), Mix::of(pane.picture().unwrap()), now).unwrap()
            };
            assert_eq!((0..12).take_while(is_admitted).count(), admitted, "{greys:x?} {form:?}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_pixel_stays_at_one_bright_value_for_two_minutes() {
    for_each_scene_and_hour(0, |offscreen, scene| {
        let frames: Vec<Photo> =
            (0..48).map(|step| photo_of(offscreen, &scene, [96, 54], 5.0 * f64::from(step))).collect();
        for (minutes, pixel) in frames.chunks(24).flat_map(|minutes| (0..96 * 54).map(move |pixel| (minutes, pixel))) {
            let levels = |channel: usize| minutes.iter().map(move |frame| frame.rgb[pixel][channel]);
            let is_bright = (0..3).any(|channel| levels(channel).all(|level| level > 128));
            let moves = (0..3).any(|channel| levels(channel).max().unwrap() - levels(channel).min().unwrap() >= 8);
            assert!(moves || !is_bright, "{}: pixel {pixel} is stuck", scene.name);
        }
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_loop_closes_like_any_other_step_and_keeps_its_contrast() {
    for_each_scene_and_hour(1, |offscreen, scene| {
        let mut at =
            |turn: f64| offscreen.draw(SMALL, |view| Frame::on_loop(&scene, 37.0, view, 10.0, turn)).unwrap().clone();
        let (last, first, second) = (at(599.0 / 600.0), at(0.0), at(1.0 / 600.0));
        let (seam, step) = (mean_difference(&last, &first), mean_difference(&first, &second));
        assert!(step > 0.005 && (seam / step - 1.0).abs() < 0.2, "{}: {seam} against {step}", scene.name);
        // Of the fields, because the picture's own contrast changes with what drifts into view.
        // Half way through a cross-fade, this would fall to 0.71.
        let contrast = |turn: f64| {
            let fields = cases::expected(&Frame::on_loop(&scene, 37.0, View::whole([400, 50]), 10.0, turn).job);
            let rows = (0..fields.shape.height).flat_map(|row| (0..fields.shape.fields).map(move |layer| (layer, row)));
            rows.flat_map(|(layer, row)| fields.row(layer, row).windows(2))
                .map(|pair| (pair[0] - pair[1]).abs())
                .sum::<f32>()
        };
        for turn in [0.25, 0.5, 0.75] {
            let kept = contrast(turn) / contrast(0.0);
            assert!((0.9..1.1).contains(&kept), "{} at {turn}: {kept}", scene.name);
        }
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_look_that_returns_nan_is_black() {
    let source =
        "fn look(position: vec2f) -> vec3f { return vec3(bitcast<f32>(0x7fc00000u | u32(position.x)), 1.0, 1e30); }";
    let scene =
        Scene { look: scene::Look::parse("nan.wgsl", source).unwrap(), ..Scene::from_toml("[[field]]").unwrap() };
    let photo = photo_of(&mut Offscreen::new(&with_gpu(), Kind::Cpu.folded()).unwrap(), &scene.into(), [8, 8], 0.0);
    assert!(photo.rgb.iter().all(|pixel| *pixel == [0, 255, 255]));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_looks_own_definitions_win_over_ours_and_change_nothing_else() {
    let source = "
        struct Frame { show: f32, x: f32 }
        const x = 1.0;
        fn frame() -> Frame { return Frame(x, 0.0); }
        fn stroke(made: Frame) -> f32 { return made.show; }
        fn palette(at: f32) -> vec3f { return vec3(at, frame().x, 0.0); }
        fn saturate(light: vec3f) -> vec3f { return light.bgr; }
        fn show(light: vec3f) -> vec3f { return saturate(light) + vec3(0.0, 1.0, 0.0); }
        fn look(position: vec2f) -> vec3f { return show(palette(stroke(frame()))); }";
    let look = scene::Look::parse("own.wgsl", source).unwrap();
    let scene = Scene { look, ..Scene::from_toml("[[field]]").unwrap() };
    let photo = photo_of(&mut Offscreen::new(&with_gpu(), Kind::Cpu.folded()).unwrap(), &scene.into(), [8, 8], 0.0);
    assert_eq!(photo.rgb, [[0, 255, 255]; 64]);
}

/// Each frame's look is recorded between its fields and the next frame's, and nothing is read until
/// all have run: a missing barrier or a table that was overwritten too soon would show.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_frames_under_way_together_are_each_their_own() {
    let (backends, scene) = (with_gpu(), Arc::new(Scene::built_in("ink").unwrap()));
    let pictures = |kind: Kind| {
        let (mut pane, view) = (Pane::new(&backends, kind.folded()).unwrap(), View::whole([1920, 1080]));
        let copies: Vec<Collage> = (0..24)
            .map(|frame| {
                let mut copy = Collage::new(backends.gpu());
                pane.draw(Frame::new(scene.clone(), 5.0 * f64::from(frame), view), Form::Light).unwrap();
                copy.put(view, pane.picture().unwrap());
                if frame % 8 < 4 {
                    backends.gpu().unwrap().submit();
                }
                copy
            })
            .collect();
        copies.iter().map(|copy| finished(backends.gpu(), Mix::of(copy.picture().unwrap()))).collect::<Vec<_>>()
    };
    for (frame, (ours, expected)) in pictures(Kind::Cuda).iter().zip(pictures(Kind::Wgpu)).enumerate() {
        assert!(ours.difference(&expected).0 <= 1, "frame {frame}");
    }
}
