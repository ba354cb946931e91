//! `--detail keyframes` against `full`.

use std::sync::Arc;

use super::detail::{TestPane, likeness};
use super::{Run, with_gpu};
use crate::backend::{Backends, Kind};
use crate::frame::{Detail, Frame, View, key_interval};
use crate::mode::Mode;
use crate::picture::Pixels;
use crate::picture::tests::finished;
use crate::render::{Form, Mix};
use crate::scene::{BENCHMARKS, Scene};

pub(super) const HD: View = View { canvas: [1920, 1080], origin: [0; 2], size: [1920, 1080] };
/// A flight moves fastest here, and the later key does not cover it all. It has more detail than the whole picture.
pub(super) const CORNER: View = View { origin: [0, 900], size: [240, 180], ..HD };
const SMALL: View = View { canvas: [320, 180], origin: [0; 2], size: [320, 180] };

impl TestPane {
    fn picture(&self) -> Pixels {
        finished(self.backends.gpu(), Mix::of(self.pane.picture().unwrap()))
    }

    pub(super) fn draw_frame(&mut self, frame: Frame, detail: Detail) -> Pixels {
        let look = frame.scene.look.clone();
        self.pane.draw(frame.at_detail(detail, &look), Form::Finished).unwrap();
        self.picture()
    }

    pub(super) fn decibels(&mut self, frame: Frame) -> f64 {
        let interpolated = self.draw_frame(frame.clone(), Detail::Keyframes);
        assert!(self.pane.uses_keys(), "{}", frame.scene.name);
        likeness(&interpolated, &self.draw_frame(frame, Detail::Full)).0
    }
}

fn built_in(name: &str) -> Arc<Scene> {
    Scene::built_in(name).unwrap().into()
}

fn interval(scene: &Scene) -> Option<f64> {
    key_interval(scene, &scene.look, HD, Default::default())
}

fn scenes_with_keys() -> impl Iterator<Item = Arc<Scene>> {
    Scene::built_in_names()
        .filter(|name| !BENCHMARKS.contains(name))
        .map(built_in)
        .filter(|scene| interval(scene).is_some())
}

/// 2.5 is half way between keys 2 and 3.
pub(super) fn between(scene: &Arc<Scene>, position: f64, view: View) -> Frame {
    Frame::new(scene.clone(), position * interval(scene).unwrap(), view)
}

/// The strength of the finest detail.
fn sharpness(pixels: &Pixels) -> f64 {
    let green: Vec<f64> = pixels.values.iter().map(|value| f64::from(value >> 8 & 255)).collect();
    green.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn every_built_in_scene_but_those_of_thin_lines_has_the_interval_that_it_declares() {
    for scene in Scene::built_in_names().filter(|name| !BENCHMARKS.contains(name)).map(built_in) {
        let declared = scene.look.keying.map(|keying| keying.seconds).filter(|_| scene.name != "contours");
        assert!(declared.is_some() || ["contours", "flow"].contains(&scene.name.as_str()), "{}", scene.name);
        assert_eq!(interval(&scene), declared, "{}", scene.name);
    }
}

#[test]
fn three_keys_take_under_50_megabytes_at_1080p() {
    for scene in scenes_with_keys() {
        let frame = between(&scene, 0.5, HD).at_detail(Detail::Keyframes, &scene.look);
        let [width, height] = frame.between.unwrap().series.key(0).drawn.size;
        assert!(3 * 8 * width * height < 50_000_000, "{}", scene.name);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn half_way_between_keys_is_close_to_the_full_picture_at_the_screens_edge() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    for scene in scenes_with_keys() {
        let decibels = test_pane.decibels(between(&scene, 200.5, CORNER));
        assert!(decibels >= if scene.camera.is_some() { 38.0 } else { 48.0 }, "{}: {decibels} dB", scene.name);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_warp_follows_waves_up_and_down() {
    let (sea, mut test_pane) = (Scene { seed: 4007, ..Scene::built_in("sea").unwrap() }, TestPane::new(Kind::Cpu));
    let [followed, level] = [true, false].map(|has_waves| {
        let mut scene = sea.clone();
        scene.look.keying.iter_mut().for_each(|keying| keying.has_waves = has_waves);
        test_pane.decibels(between(&scene.into(), 250_000.5, View { origin: [1400, 980], size: [240, 100], ..HD }))
    });
    assert!(followed > level + 5.0, "{followed} dB against {level}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_edge_of_a_near_cloud_is_not_doubled() {
    // This edge moves 20 pixels from key to key. Blending both keys beside it gives 25 dB.
    let scene = Arc::new(Scene { seed: 5, ..Scene::built_in("cumulus").unwrap() });
    let decibels =
        TestPane::new(Kind::Cpu).decibels(between(&scene, 520.5, View { origin: [60, 480], size: [60, 60], ..HD }));
    assert!(decibels >= 31.0, "{decibels} dB");
}

/// `docs/performance.md` has what this prints.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_half_way_between_keys_is_close_to_the_full_picture_at_any_seed() {
    let (mut test_panes, mut worst) = ([Kind::Wgpu, Kind::Cuda].map(TestPane::new), Vec::new());
    for scene in scenes_with_keys() {
        let trials = [(0, 200.0), (1, 0.0), (2, 611.0), (3, 5e3), (4, 4e5), (5, 1e8)].map(|(turn, key)| {
            let scene = Arc::new(Scene { seed: scene.seed + 1000 * turn, ..Scene::clone(&scene) });
            test_panes[turn as usize % 2].decibels(between(&scene, key + 0.5, HD))
        });
        let detail = [0.0, 0.25, 0.5].map(|share| {
            let [own, full] = [Detail::Keyframes, Detail::Full]
                .map(|detail| sharpness(&test_panes[0].draw_frame(between(&scene, 200.0 + share, HD), detail)));
            own / full
        });
        println!("{}: {trials:.1?} dB; fine detail at 0, 1/4 and 1/2 of the way: {detail:.2?}", scene.name);
        worst.push((trials.into_iter().fold(f64::INFINITY, f64::min), scene));
    }
    for (decibels, scene) in worst {
        assert!(decibels >= if scene.camera.is_some() { 38.0 } else { 48.0 }, "{}: {decibels} dB", scene.name);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_users_flight_is_warped_with_no_change_to_its_look_also_sideways_on_a_loop() {
    let look = include_str!("../../../docs/examples/flight.wgsl")
        .replace("params.grass *", "params.grass * (1.0 + noise(point, 9.0).x) *");
    let mut scene =
        Scene::from_toml(&include_str!("../../../docs/examples/flight.toml").replace("flight.wgsl", "dunes")).unwrap();
    scene.look = crate::scene::Look::parse("flight.wgsl", &look).unwrap();
    let (scene, mut test_pane) = (Arc::new(scene), TestPane::new(Kind::Cpu));
    let seconds = 100.0 * interval(&scene).unwrap() - 1e-6;
    let on_loop = |turn: f64| Frame::on_loop(&scene, 0.0, CORNER, seconds, turn);
    for frame in [between(&scene, 7.5, CORNER), on_loop(0.255), on_loop(0.505), on_loop(0.995)] {
        let decibels = test_pane.decibels(frame.clone());
        assert!(decibels >= 45.0, "{decibels} dB at {}", frame.turn);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_flight_is_as_sharp_between_keys_as_at_them() {
    let (scene, mut test_pane) = (built_in("range"), TestPane::new(Kind::Cpu));
    let [at_key, half_way] = [200.0, 200.5]
        .map(|position| sharpness(&test_pane.draw_frame(between(&scene, position, SMALL), Detail::Keyframes)));
    assert!((half_way / at_key - 1.0).abs() < 0.08, "{half_way} against {at_key}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn tiles_and_spanned_monitors_join() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    for scene in ["dunes", "nebula", "aurora"].map(built_in) {
        let whole = test_pane.draw_frame(between(&scene, 9.4, SMALL), Detail::Keyframes);
        for ([x, y], size) in [([0, 0], [157, 90]), ([221, 131], [99, 49])] {
            let part =
                test_pane.draw_frame(between(&scene, 9.4, View { origin: [x, y], size, ..SMALL }), Detail::Keyframes);
            let rows = (y..y + size[1]).flat_map(|row| &whole.row(row as usize)[x as usize..][..size[0] as usize]);
            let (largest, share) = part.difference(&Pixels { size, values: rows.copied().collect() });
            assert!(largest <= 1 && share < 0.02, "{}: off by {largest} in {share} of the channels", scene.name);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_frame_of_a_live_sequence_is_the_frame_drawn_alone_and_an_edit_shows_at_once() {
    for (name, kind) in [("dunes", Kind::Wgpu), ("nebula", Kind::Wgpu), ("aurora", Kind::Cpu)] {
        let (scene, mut live) = (built_in(name), TestPane::new(kind));
        let mut alone = TestPane::on(Backends::new(Ok(live.backends.gpu().unwrap().clone()), Default::default()), kind);
        live.pane.draws_ahead = true;
        let frame = |scene: &Arc<Scene>, step: u32| between(scene, 3.3 + f64::from(step) / 8.0, SMALL);
        let last = (0..20).map(|step| live.draw_frame(frame(&scene, step), Detail::Keyframes)).last().unwrap();
        assert_eq!(last.difference(&alone.draw_frame(frame(&scene, 19), Detail::Keyframes)).0, 0, "{name}");

        let edited = Arc::new(Scene { seed: 77, ..Scene::clone(&scene) });
        let next = live.draw_frame(frame(&edited, 20), Detail::Keyframes);
        assert!(likeness(&next, &alone.draw_frame(frame(&edited, 20), Detail::Full)).0 > 35.0, "{name}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn brightness_and_the_light_form_give_the_full_pictures_colours() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    // At a key's own time, and with a camera that stands still, nothing is filtered.
    let mut dunes = Scene::built_in("dunes").unwrap();
    dunes.camera.iter_mut().for_each(|camera| camera.speed = 0.0);
    for scene in [Arc::new(dunes), built_in("aurora")] {
        let frame = between(&scene, 4.0, SMALL).dimmed(0.3);
        let full = test_pane.draw_frame(frame.clone(), Detail::Full);
        for form in [Form::Finished, Form::Light] {
            test_pane.pane.draw(frame.clone().at_detail(Detail::Keyframes, &scene.look), form).unwrap();
            assert!(test_pane.picture().difference(&full).0 <= 1, "{}, {form:?}", scene.name);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_screensaver_plays_from_keys_and_a_picked_back_end_does_not() {
    let director = crate::playback::Director::new(Mode::Window, super::showing("dunes"), None, Run::START).unwrap();
    let mut run = Run::directed(with_gpu(), Some(Kind::Cpu), director);
    for (mode, uses_keys) in [(Mode::Saver, true), (Mode::Window, false)] {
        run.state.policy = mode.policy();
        (0..3).for_each(|_| run.until(Run::frame));
        assert_eq!(run.player.lane.pane.uses_keys(), uses_keys);
    }
}
