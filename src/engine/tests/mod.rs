mod comparing;
mod depth;
mod detail;
mod editing;
mod keeping;
mod scenes;
mod settings;
mod shuffle;
mod steady;
mod themes;

use std::time::{Duration, Instant};

use super::*;
use crate::backend::tests::{by_route, with_gpu, without_gpu};
use crate::backend::{Backends, CudaRoute, Kind};
use crate::error::Error;
use crate::frame::View;
use crate::picture::Pixels;
use crate::picture::tests::finished;
use crate::render::testing::COMPILED;
use crate::render::{Form, Kernel};
use crate::settings::Store;
use crate::timing::Clock;

const CANVAS: [u32; 2] = [320, 180];

/// A folder of settings and scenes.
struct Home {
    folder: tempfile::TempDir,
}

impl Home {
    fn new(scenes: &[(&str, &str)]) -> Self {
        let home = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::create_dir(home.store().scenes()).unwrap();
        scenes.iter().for_each(|(name, text)| home.write(name, text));
        home
    }

    fn store(&self) -> Store {
        Store { path: self.folder.path().join("config.toml") }
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.store().scenes().join(name), text).unwrap();
    }

    fn run(&self, backends: Backends, flags: Flags) -> Run {
        let flags = Flags { library: Library { store: Some(self.store()) }, ..flags };
        Run::directed(backends, Some(Kind::Cpu), Director::new(flags, self.store().load().ok(), Run::START).unwrap())
    }
}

fn showing(scene: &str) -> Flags {
    Flags { scene: Some(scene.into()), ..Flags::default() }
}

/// A window's frames, on a simulated clock.
struct Run {
    player: Player,
    controls: Controls,
    state: State,
    now: Instant,
}

impl Run {
    const START: f64 = 5.0;

    fn new(backends: Backends, wanted: Option<Kind>) -> Self {
        Self::directed(backends, wanted, Director::new(showing("warp"), None, Self::START).unwrap())
    }

    fn directed(backends: Backends, wanted: Option<Kind>, director: Director) -> Self {
        let state = State::new(director.showing(), Clock::new(Self::START), wanted, Kernel::Folded);
        Self { player: Player::new(backends).unwrap(), controls: Controls::new(director), state, now: Instant::now() }
    }

    fn frame(&mut self) -> bool {
        self.now += Duration::from_micros(16_667);
        self.state.clock.tick(self.now);
        self.controls.tick(&mut self.state, &mut self.player, self.now).unwrap();
        self.advance()
    }

    fn advance(&mut self) -> bool {
        let is_fresh = self.player.advance(&mut self.state, self.now, View::whole(CANVAS), 0.0).unwrap();
        self.player.gpu().map(|gpu| gpu.submit());
        self.player.use_gap(&mut self.state, Gap { now: self.now, ms: 10.0 }).unwrap();
        is_fresh
    }

    fn picture(&self) -> Pixels {
        finished(self.player.gpu(), self.player.picture().unwrap())
    }

    fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn next_picture(&mut self) -> Pixels {
        self.until(Self::frame);
        self.picture()
    }

    fn apply(&mut self, command: Command) {
        self.controls.apply(&mut self.state, &self.player, self.now, command);
    }

    /// Waits for what the command does on the disk.
    fn direct(&mut self, command: SceneCommand) {
        self.apply(Command::Scene(command));
        self.controls.director.finish(self.now, self.state.clock.time());
    }

    /// Lets saved files be noticed and compiled and fades end, and returns the middle pixel after that.
    fn settle(&mut self) -> [u8; 3] {
        for _ in 0..4 {
            self.now += Duration::from_secs(1);
            self.frame();
            self.controls.director.finish(self.now, self.state.clock.time());
        }
        self.until(|run| run.player.backends.prepare(&run.state.showing.scene, run.player.lane.pane.method).unwrap());
        for _ in 0..4 {
            self.now += Duration::from_secs(1);
            self.player.lane.pane.collect(true).unwrap();
            self.until(|run| !run.frame() || run.player.picture().unwrap().picture.form() == Form::Finished);
        }
        let pixels = self.picture();
        Pixels::unpack(pixels.values[pixels.values.len() / 2])
    }

    fn notice(&self) -> Option<String> {
        self.controls.notice(&self.state, self.now)
    }
}

#[test]
fn a_missing_back_end_falls_back_and_says_so() {
    let mut run = Run::new(without_gpu(), Some(Kind::Wgpu));
    run.next_picture();
    assert_eq!(run.player.kind(), Kind::Cpu);
    assert_eq!(run.notice().unwrap(), "wgpu is not available, using cpu: no driver");
    assert_eq!(run.state.wanted, Some(Kind::Wgpu), "the choice outlasts the fallback");
}

#[test]
fn keys_skip_what_is_missing_and_turn_the_governor_off() {
    let mut backends = without_gpu();
    backends.set_aside(Kind::Cuda, Error::failure("broken")).unwrap();
    let mut run = Run::new(backends, None);
    run.apply(Command::UseBackend(Kind::Wgpu));
    assert!(run.state.is_governed());
    for expected in [Kind::Reference, Kind::Cpu, Kind::Reference] {
        run.apply(Command::NextBackend);
        run.frame();
        assert_eq!(run.player.kind(), expected, "a switch takes one frame");
    }
    assert!(!run.state.is_governed());
}

#[test]
fn a_screensavers_still_scene_is_sharp_once_it_has_faded_in() {
    let mut run = Run::new(without_gpu(), None);
    run.apply(Command::Scene(SceneCommand::Turn(Dial::Speed, Some(0.0))));
    run.state.set_budget(Budget { fps: 60.0, share: 0.25, lowest_fps: None });
    run.state.light = 0.5;
    for second in 0..3 {
        let work = crate::timing::Work { draw_ms: 1000.0, present_ms: 0.0 };
        run.state.governor.observe(run.now + Duration::from_secs(second), work);
    }
    for (light, size, form) in [(0.5, CANVAS.map(|side| side / 4), Form::Light), (1.0, CANVAS, Form::Finished)] {
        run.state.light = light;
        run.until(Run::advance);
        let picture = run.player.picture().unwrap().picture;
        assert_eq!((picture.size(), picture.form()), (size, form));
    }
}

fn switching_changes_no_visible_pixel(backends: Backends, kinds: &[Kind]) {
    if kinds.contains(&Kind::Cuda) {
        backends.open(Kind::Cuda.folded()).unwrap();
    }
    let mut run = Run::new(backends, Some(Kind::Reference));
    run.apply(Command::TogglePause);
    let expected = run.next_picture();
    for &kind in kinds {
        run.apply(Command::UseBackend(kind));
        let pixels = run.next_picture();
        assert_eq!(run.player.kind(), kind);
        let (largest, share) = pixels.difference(&expected);
        assert!(largest <= 1 && share < 0.001, "{kind:?}: off by {largest} in {share} of the channels");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn switching_between_wgpu_and_cpu_changes_no_visible_pixel() {
    switching_changes_no_visible_pixel(with_gpu(), &[Kind::Wgpu, Kind::Cpu, Kind::Wgpu]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_switching_to_and_from_cuda_changes_no_visible_pixel() {
    for (_, route) in CudaRoute::NAMED {
        switching_changes_no_visible_pixel(
            by_route(route),
            &[Kind::Cuda, Kind::Wgpu, Kind::Cuda, Kind::Cpu, Kind::Cuda],
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn auto_never_starts_cuda() {
    let mut run = Run::new(with_gpu(), None);
    run.next_picture();
    let cuda = &Status::of(&run.player, &run.state).backends[Kind::Cuda as usize].availability;
    assert_eq!(*cuda, with_gpu().availability(Kind::Cuda));
    assert!(!run.player.backends.has_started_cuda());
}

#[test]
fn a_jump_of_a_day_a_new_frame_rate_or_ten_years_leave_the_speed_as_it_was() {
    for start in [0.0, 3.2e8] {
        let (scene, mut clock, mut now) =
            (crate::scene::Scene::built_in("flat").unwrap(), Clock::new(start), Instant::now());
        let mut pacer = crate::timing::Pacer::new(now);
        for fps in [60.0, 144.0, 50.0] {
            now += Duration::from_secs(86_400);
            let before = clock.time();
            let mut times = Vec::new();
            for _ in 0..10 {
                clock.tick(pacer.begin_frame(now, fps).unwrap());
                times.push(scene.time_at(clock.time()));
                now = pacer.deadline();
            }
            assert_eq!(times[0], before, "the scene jumped");
            assert!(times.windows(2).all(|pair| ((pair[1] - pair[0]) * fps - 1.0).abs() < 1e-4), "{times:?}");
        }
    }
}

#[test]
fn the_playlist_keeps_its_schedule_however_seldom_it_is_ticked() {
    let flags = Flags { playlist: Some(vec!["silk".into()]), dwell: Some(10.0), ..Flags::default() };
    let (mut often, now) = (Director::new(flags, None, 0.0).unwrap(), Instant::now());
    let mut late = often.varied().unwrap();
    assert_ne!(often.showing().scene.seed, late.showing().scene.seed);
    for step in 0..100 {
        often.tick(now, 0.73 * f64::from(step));
    }
    for director in [&mut often, &mut late] {
        director.tick(now, 73.0);
        director.finish(now, 74.0);
        assert_eq!(director.showing().scene.time_at(70.0), director.written().start);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_frames_thread_compiles_nothing_and_the_last_scene_plays_on_meanwhile() {
    let mut run = Run::new(with_gpu(), Some(Kind::Wgpu));
    run.next_picture();
    run.direct(SceneCommand::Show("flow".into()));
    assert!(run.frame() && run.frame(), "the picture stood still");
    run.controls.director.open_showroom(true);
    run.apply(Command::ToggleKernel);
    run.settle();
    run.until(|run| {
        run.frame();
        run.controls.gallery.exhibits.last().is_some_and(|exhibit| exhibit.thumbnail.is_some())
    });
    assert_eq!((run.state.showing.scene.name.as_str(), run.player.lane.pane.method.kernel), ("flow", Kernel::Textbook));
    assert_eq!(COMPILED.get(), 0);
}
