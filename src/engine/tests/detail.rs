//! `--detail auto` against `full`.

use std::sync::Arc;

use super::{Run, with_gpu, without_gpu};
use crate::backend::{Backends, Kind};
use crate::editor::Command;
use crate::engine::Pane;
use crate::frame::{Detail, Frame, View};
use crate::mode::Mode;
use crate::picture::Pixels;
use crate::picture::tests::{finished, finished_by_shader};
use crate::render::{Form, Mix};
use crate::scene::{BENCHMARKS, NO_FILES, Palette, Scene};

const HD: [u32; 2] = [1920, 1080];
const UHD: [u32; 2] = [3840, 2160];

/// All but the flights.
fn scenes() -> impl Iterator<Item = Scene> {
    let gallery_scenes: Vec<Scene> = crate::playback::UserFiles::default()
        .gallery_scenes()
        .map(|(_, scene)| scene)
        .filter(|scene| scene.camera.is_none())
        .collect();
    gallery_scenes.into_iter().chain(BENCHMARKS.map(|name| Scene::built_in(name).unwrap()))
}

pub struct TestPane {
    pub backends: Backends,
    pub pane: Pane,
}

impl TestPane {
    pub fn new(kind: Kind) -> Self {
        Self::on(with_gpu(), kind)
    }

    pub fn on(backends: Backends, kind: Kind) -> Self {
        Self { pane: Pane::new(&backends, kind.folded()).unwrap(), backends }
    }

    fn paint(&mut self, scene: &Scene, time: f64, view: View, detail: Detail, form: Form) {
        self.pane.draw(Frame::new(Arc::new(scene.clone()), time, view).at_detail(detail, &scene.look), form).unwrap();
    }

    fn draw(&mut self, scene: &Scene, time: f64, view: View, detail: Detail) -> Pixels {
        self.paint(scene, time, view, detail, Form::Finished);
        finished(self.backends.gpu(), Mix::of(self.pane.picture().unwrap()))
    }

    fn likeness(&mut self, scene: &Scene, time: f64, view: View) -> (f64, f64) {
        likeness(&self.draw(scene, time, view, Detail::Auto), &self.draw(scene, time, view, Detail::Full))
    }
}

/// The sum of the squared differences of the channels, and how many of those are over 6 levels.
fn gaps(a: &Pixels, b: &Pixels) -> (f64, f64) {
    assert_eq!(a.size, b.size);
    let (mut squares, mut far) = (0, 0);
    for (a, b) in bytemuck::cast_slice::<_, u8>(&a.values).iter().zip(bytemuck::cast_slice(&b.values)) {
        let gap = u64::from(a.abs_diff(*b));
        squares = u64::wrapping_add(squares, gap * gap);
        far += u32::from(gap > 6);
    }
    (squares as f64, far.into())
}

/// The peak signal-to-noise ratio in dB, and the share of values within 6 levels.
pub fn likeness(a: &Pixels, b: &Pixels) -> (f64, f64) {
    let ((squares, far), count) = (gaps(a, b), 3.0 * a.values.len() as f64);
    (10.0 * (255.0 * 255.0 * count / squares).log10(), 1.0 - far / count)
}

fn assert_alike((decibels, near): (f64, f64), what: impl std::fmt::Debug) {
    assert!(decibels >= 48.0 && near >= 0.999, "{what:?}: {decibels} dB, and {near} within 6 levels");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn auto_is_the_full_picture() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    // Its folds are at their steepest here, and its highlights thinnest.
    let silk = Scene { seed: 1005, ..Scene::built_in("silk").unwrap() };
    assert_alike(test_pane.likeness(&silk, 0.0, View::whole(UHD)), "steep silk");
    for scene in scenes() {
        assert_alike(test_pane.likeness(&scene, 37.0, View::whole(HD)), &scene.name);
        let quarter = View { canvas: UHD, origin: [1001, 503], size: HD };
        assert_alike(test_pane.likeness(&Scene { seed: 2011, ..scene.clone() }, 5e5, quarter), &scene.name);
    }
}

#[test]
fn a_flight_is_the_same_frame_at_either_detail() {
    for scene in crate::playback::UserFiles::default()
        .gallery_scenes()
        .map(|(_, scene)| scene)
        .filter(|scene| scene.camera.is_some())
        .map(Arc::new)
    {
        let full = Frame::new(scene.clone(), 37.0, View::whole(UHD));
        assert!(full.clone().at_detail(Detail::Auto, &scene.look) == full, "{}", scene.name);
    }
}

/// `docs/performance.md` has what this prints.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_auto_is_the_full_picture_at_any_seed_and_time() {
    let mut test_panes = [Kind::Wgpu, Kind::Cuda].map(TestPane::new);
    let mut worst = Vec::new();
    for (scene, size) in scenes().flat_map(|scene| [(scene.clone(), HD), (scene, UHD)]) {
        let trials = [(0, 37.0), (1, 0.0), (2, 611.0), (3, 5e3), (4, 4e5), (5, 3e8)].map(|(turn, time)| {
            let scene = Scene { seed: scene.seed + 1000 * turn, ..scene.clone() };
            test_panes[turn as usize % 2].likeness(&scene, time, View::whole(size))
        });
        let least = trials.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap();
        println!("{} at {size:?}: {:.1} dB, {:.3}%", scene.name, least.0, 100.0 * least.1);
        worst.push((least, scene.name));
    }
    worst.into_iter().for_each(|(least, name)| assert_alike(least, name));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn it_holds_for_scenes_that_users_make_from_ours() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    let changes: [fn(&mut Scene); 6] = [
        |scene| scene.fields.iter_mut().for_each(|field| field.frequency *= 1.7),
        |scene| scene.fields.iter_mut().for_each(|field| field.frequency *= 0.4),
        |scene| scene.fields.iter_mut().for_each(|field| field.octaves += 3),
        |scene| scene.fields[2].fractal = crate::field::Fractal::Ridged,
        |scene| scene.look.params[0].value = *scene.look.params[0].range.end(),
        |scene| scene.palette = Palette::find("black red white blue yellow", NO_FILES).unwrap(),
    ];
    for scene in scenes().filter(|scene| scene.look.detail().is_some()) {
        for (index, change) in changes.iter().enumerate() {
            let mut scene = scene.clone();
            change(&mut scene);
            let band = View { canvas: UHD, origin: [900, 900], size: [1600, 400] };
            assert_alike(test_pane.likeness(&scene, 37.0, band), (&scene.name, index));
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn tiles_and_spanned_monitors_join() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    for scene in scenes() {
        let view = View { canvas: UHD, origin: [0, 1411], size: [301, 203] };
        let whole = test_pane.draw(&scene, 11.0, view, Detail::Auto);
        for ([x, y], size) in [([0, 0], [157, 90]), ([157, 90], [144, 113])] {
            let part = test_pane.draw(&scene, 11.0, View { origin: [x, 1411 + y], size, ..view }, Detail::Auto);
            let rows = (y..y + size[1]).flat_map(|row| &whole.row(row as usize)[x as usize..][..size[0] as usize]);
            let (largest, share) = part.difference(&Pixels { size, values: rows.copied().collect() });
            assert!(largest <= 1 && share < 0.02, "{}: off by {largest} in {share} of the channels", scene.name);
        }
    }
}

/// Shimmer is change from frame to frame that the full picture does not have.
#[test]
#[ignore = "needs a graphics adapter"]
fn nothing_shimmers_as_the_picture_drifts_over_the_samples() {
    let (mut test_pane, view) = (TestPane::new(Kind::Cpu), View { canvas: UHD, origin: [1500, 700], size: [480, 400] });
    for scene in scenes() {
        let [auto, full] = [Detail::Auto, Detail::Full].map(|detail| {
            let frames: Vec<_> =
                (0..5).map(|step| test_pane.draw(&scene, 37.0 + f64::from(step) / 20.0, view, detail)).collect();
            frames.windows(2).map(|pair| gaps(&pair[0], &pair[1]).0).sum::<f64>().sqrt()
        });
        assert!((auto / full - 1.0).abs() < 0.05, "{}: {auto} against {full}", scene.name);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_way_of_finishing_enlarges_and_fades_alike() {
    let view = View { canvas: UHD, origin: [0; 2], size: [333, 211] };
    let mut test_pane = TestPane::new(Kind::Cpu);
    let mut other =
        TestPane::on(Backends::new(Ok(test_pane.backends.gpu().unwrap().clone()), Default::default()), Kind::Cpu);
    let [silk, clouds] = ["silk", "clouds"].map(|name| Scene { sky: None, ..Scene::built_in(name).unwrap() });
    let gpu = test_pane.backends.gpu().unwrap().clone();
    let at_once = test_pane.draw(&silk, 3.0, view, Detail::Auto);
    test_pane.paint(&silk, 3.0, view, Detail::Auto, Form::Light);
    other.paint(&clouds, 3.0, view, Detail::Auto, Form::Light);
    let [silk, clouds] = [&test_pane, &other].map(|test_pane| test_pane.pane.picture().unwrap());
    assert!(silk.framing().is_coarse() && clouds.framing().spacing > silk.framing().spacing);
    assert!(finished(Some(&gpu), Mix::of(silk)).difference(&at_once).0 <= 1);
    for mix in [
        Mix::of(silk),
        Mix { picture: silk, leaving: Some((clouds, 0.7)) },
        Mix { picture: clouds, leaving: Some((silk, 0.7)) },
    ] {
        let (largest, share) = finished_by_shader(&gpu, mix).difference(&finished(Some(&gpu), mix));
        assert!(largest <= 2 && share < 0.2, "off by {largest} in {share} of the channels");
    }
}

#[test]
fn it_is_auto_until_a_back_end_is_picked_unless_a_flag_or_the_saver_says_otherwise() {
    let mut run = Run::new(without_gpu(), None);
    assert_eq!(run.state.detail(), Detail::Auto);
    run.apply(Command::UseBackend(Kind::Cpu));
    assert_eq!(run.state.detail(), Detail::Full);
    run.state.policy = Mode::Saver.policy();
    run.frame();
    assert_eq!(run.state.detail(), Detail::Keyframes);
    run.state.wanted_detail = Some(Detail::Full);
    assert_eq!(run.state.report()["detail"], "full");
}

#[test]
fn with_no_driver_it_is_the_plain_look_that_counts() {
    let mut pane = Pane::new(&without_gpu(), Kind::Cpu.folded()).unwrap();
    for scene in scenes().map(Arc::new) {
        let [auto, full] = [Detail::Auto, Detail::Full].map(|detail| {
            let view = View { canvas: UHD, origin: [77, 501], size: [90, 60] };
            let (frame, form) = pane.at_detail(Frame::new(scene.clone(), 37.0, view), detail);
            assert!(detail == Detail::Full || frame.job.fine.grid.size == view.size);
            pane.draw(frame, form).unwrap();
            finished(None, Mix::of(pane.picture().unwrap()))
        });
        assert!(auto.difference(&full).0 <= 1, "{}", scene.name);
    }
}
