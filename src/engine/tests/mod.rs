mod editing;
mod scenes;
mod steady;

use std::time::{Duration, Instant};

use super::*;
use crate::backend::tests::{with_gpu, without_gpu};
use crate::backend::{Availability, Backends, Kernel, Kind};
use crate::error::Error;
use crate::render::{Pixels, View};

const CANVAS: [u32; 2] = [320, 180];

struct Run {
    renderer: Renderer,
    state: State,
    now: Instant,
}

impl Run {
    const START: f64 = 5.0;

    fn new(backends: Backends, backend: Option<Kind>) -> Self {
        Self::directed(
            backends,
            backend,
            Director::new(Library::default(), Some("warp".into()), None, None, Self::START).unwrap(),
        )
    }

    fn directed(backends: Backends, backend: Option<Kind>, director: Director) -> Self {
        let (state, now) = (State::new(director, Self::START, backend, Kernel::Folded, 60.0), Instant::now());
        Self { renderer: Renderer::new(backends).unwrap(), state, now }
    }

    fn frame(&mut self) -> bool {
        self.now += Duration::from_micros(16_667);
        self.renderer.advance(&mut self.state, self.now, View::whole(CANVAS), 0.0).unwrap()
    }

    fn next_picture(&mut self) -> Pixels {
        while !self.frame() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let mut pixels = Pixels::default();
        self.renderer.pane.read_picture(&mut pixels).unwrap();
        pixels
    }

    fn apply(&mut self, command: Command) {
        self.renderer.apply(&mut self.state, self.now, command);
    }
}

#[test]
fn a_missing_back_end_falls_back_and_says_so() {
    let mut run = Run::new(without_gpu(), Some(Kind::Wgpu));
    run.next_picture();
    assert_eq!(run.renderer.pane.kind, Kind::Cpu);
    assert_eq!(run.state.notice(run.now), Some("wgpu is not available, using cpu: no driver"));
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
        assert_eq!(run.renderer.pane.kind, expected, "a switch takes one frame");
    }
    assert!(!run.state.is_governed());
}

#[test]
fn a_screensavers_still_scene_is_sharp_once_it_has_faded_in() {
    let mut run = Run::new(without_gpu(), None);
    (run.state.is_thrifty, run.state.light) = (true, 0.5);
    run.apply(Command::Scene(SceneCommand::Turn(Dial::Speed, Some(0.0))));
    for second in 0..3 {
        let work = crate::timing::Work { draw_ms: 1000.0, present_ms: 0.0 };
        run.state.governor.observe(run.now + Duration::from_secs(second), work);
    }
    assert_eq!(run.next_picture().size, CANVAS.map(|side| side / 4));
    run.state.light = 1.0;
    assert_eq!(run.next_picture().size, CANVAS);
}

fn switching_changes_no_visible_pixel(kinds: &[Kind]) {
    let backends = with_gpu();
    if kinds.contains(&Kind::Cuda) {
        backends.start_cuda().wait();
    }
    let mut run = Run::new(backends, Some(Kind::Reference));
    run.apply(Command::TogglePause);
    let expected = run.next_picture();
    for &kind in kinds {
        run.apply(Command::UseBackend(kind));
        let pixels = run.next_picture();
        assert_eq!(run.renderer.pane.kind, kind);
        let (largest, share) = pixels.difference(&expected);
        assert!(largest <= 1 && share < 0.001, "{kind:?}: off by {largest} in {share} of the channels");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn switching_between_wgpu_and_cpu_changes_no_visible_pixel() {
    switching_changes_no_visible_pixel(&[Kind::Wgpu, Kind::Cpu, Kind::Wgpu]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_switching_to_and_from_cuda_changes_no_visible_pixel() {
    switching_changes_no_visible_pixel(&[Kind::Cuda, Kind::Wgpu, Kind::Cuda, Kind::Cpu, Kind::Cuda]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn auto_never_starts_cuda() {
    let mut run = Run::new(with_gpu(), None);
    run.next_picture();
    let cuda = &run.renderer.status(&run.state).backends[Kind::Cuda as usize].availability;
    assert!(matches!(cuda, Availability::Unstarted | Availability::Missing(_)), "{cuda:?}");
}

#[test]
fn a_jump_of_a_day_a_new_frame_rate_or_ten_years_leave_the_speed_as_it_was() {
    for start in [0.0, 3.2e8] {
        let director = Director::new(Library::default(), Some("flat".into()), None, None, start).unwrap();
        let (mut state, mut now) = (State::new(director, start, None, Kernel::Folded, 60.0), Instant::now());
        let mut pacer = crate::timing::Pacer::new(now);
        for fps in [60.0, 144.0, 50.0] {
            now += Duration::from_secs(86_400);
            let before = state.clock.time();
            let mut times = Vec::new();
            for _ in 0..10 {
                state.tick(pacer.begin_frame(now, fps).unwrap());
                times.push(state.director.playing.time_at(state.clock.time()));
                now = pacer.deadline();
            }
            assert_eq!(times[0], before, "the scene jumped");
            assert!(times.windows(2).all(|pair| ((pair[1] - pair[0]) * fps - 1.0).abs() < 1e-4), "{times:?}");
        }
    }
}

#[test]
fn copies_of_a_director_agree_however_seldom_one_is_ticked() {
    let library = Library::default();
    let playlist = Playlist::new(library.showpieces(), 10.0, fastrand::Rng::with_seed(1));
    let mut often = Director::new(library, None, None, Some(playlist), 0.0).unwrap();
    let (mut late, mut other, now) = (often.clone(), often.varied(), Instant::now());
    (0..=100).for_each(|step| often.tick(now, 0.73 * f64::from(step)).unwrap());
    [&mut late, &mut other].into_iter().for_each(|director| director.tick(now, 73.0).unwrap());
    assert!(often.playing == late.playing && often.playing != other.playing);
}
