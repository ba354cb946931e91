use std::path::Path;

use super::*;
use crate::backend::Backends;
use crate::backend::tests::{with_gpu, without_gpu};
use crate::engine::{Director, Flags, Library, Player, State};
use crate::error::Error;
use crate::field::reference;
use crate::frame::{Frame, View};
use crate::picture::Pixels;
use crate::picture::tests::finished;
use crate::render::Kernel;
use crate::timing::Clock;

const CANVAS: [u32; 2] = [161, 90];

struct Run {
    projector: Projector,
    talk: Talk,
    state: State,
    now: Instant,
}

fn script(shows: &[&str]) -> Script {
    let steps: String = shows.iter().map(|show| format!("[[step]]\nshow = '{show}'\nseconds = 1\n")).collect();
    Script::parse("talk.toml", &steps, Path::new("")).unwrap()
}

impl Run {
    fn new(backends: Backends, talk: Talk) -> Self {
        let director = Director::new(Flags { scene: Some("warp".into()), ..Flags::default() }, None, 0.0).unwrap();
        let state = State::new(director.showing(), Clock::new(7.0), None, Kernel::Folded);
        Self { projector: Projector::new(Player::new(backends).unwrap()), state, talk, now: Instant::now() }
    }

    fn until(&mut self, what: &str, is_so: impl Fn(&Talk) -> bool) {
        let started = Instant::now();
        while !is_so(&self.talk) {
            assert!(started.elapsed() < Duration::from_secs(120), "never saw: {what}");
            self.frame();
        }
    }

    fn frame(&mut self) {
        self.now += Duration::from_millis(100);
        self.state.clock.tick(self.now);
        self.projector.advance(&mut self.state, Some(&mut self.talk), self.now, View::whole(CANVAS), 0.25).unwrap();
        self.projector.player.gpu().map_or(Ok(()), |gpu| gpu.wait()).unwrap();
        std::thread::sleep(Duration::from_millis(2));
    }

    fn picture(&self) -> Pixels {
        finished(self.projector.player.gpu(), self.projector.picture().unwrap())
    }
}

fn names(talk: &Talk) -> Vec<String> {
    talk.findings.ladder.rungs.iter().map(|rung| rung.method.name()).collect()
}

/// The ladder, the race and the proof, on whatever `backends` has.
fn compare(backends: Backends, kinds: Vec<Kind>, ladder: &[&str]) {
    let mut run =
        Run::new(backends, Talk::new(script(&["result", "race", "colour", "proof", "difference"]), kinds, false));
    run.until("the ladder", |talk| talk.findings.rungs_finished == ladder.len());
    assert_eq!(names(&run.talk), ladder);
    assert!(run.talk.findings.ladder.rungs.iter().flat_map(Rung::medians).all(|ms| ms.is_some()));

    run.talk.follow(Cue::Next);
    let racers = ladder.iter().filter(|name| !name.contains("textbook")).count();
    let is_timed =
        |strip: &&Strip| strip.field_ms.is_some() && strip.fields_per_second.is_some_and(|rate| rate < 10.001);
    run.until("the race", |talk| talk.findings.strips.iter().filter(is_timed).count() == racers);

    run.state.clock.paused = true;
    let [whole, joined] = [0, 1].map(|_| {
        run.talk.follow(Cue::Next);
        run.talk.is_automatic = true;
        // A step moves on once it has shown its picture for longer than a dissolve lasts.
        let (place, mut last) = (run.talk.place, None);
        while run.talk.place == place {
            run.frame();
            last = Some(run.picture());
        }
        run.talk.is_automatic = false;
        run.talk.follow(Cue::Previous);
        last.unwrap()
    });
    let (largest, share) = joined.difference(&whole);
    assert!(largest <= 1 && share < 0.001, "the strips are off by {largest} in {share} of the channels");

    run.talk.follow(Cue::Next);
    run.until("the difference", |talk| talk.findings.max_error.is_some());
    let errors: Vec<f32> = run.talk.findings.strips.iter().map(|strip| strip.max_error.unwrap()).collect();
    assert!(errors[0] == 0.0 && errors[1..].iter().all(|&error| error > 0.0 && error < 1e-4), "{errors:?}");
    (0..10).for_each(|_| run.frame());
    let top_row = &run.picture().values[..CANVAS[0] as usize];
    let (reference, others) = top_row.split_at(top_row.len() / racers);
    assert!(reference.iter().all(|&pixel| pixel == 0) && others.iter().any(|&pixel| pixel > 0x40_4040));
}

#[test]
fn without_a_driver_two_back_ends_are_compared() {
    compare(without_gpu(), vec![Kind::Wgpu, Kind::Cpu, Kind::Reference], &["reference", "cpu"]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_adapter_adds_both_its_kernels() {
    compare(with_gpu(), vec![Kind::Wgpu, Kind::Cpu, Kind::Reference], &["reference", "cpu", "wgpu textbook", "wgpu"]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_has_the_whole_ladder() {
    compare(with_gpu(), Vec::new(), &["reference", "cpu", "cuda textbook", "wgpu", "cuda"]);
}

#[test]
fn the_built_in_talk_runs_round_by_itself_and_says_what_it_left_out() {
    let mut backends = without_gpu();
    backends.set_aside(Kind::Cuda, Error::failure("broken")).unwrap();
    let mut run = Run::new(backends, Talk::new(Script::built_in().unwrap(), Vec::new(), true));
    for place in (1..10).chain([0]) {
        run.until("the next step", |talk| talk.place == place);
    }
    let findings = &run.talk.findings;
    assert_eq!(
        findings.absent,
        [(Kind::Cuda, "is left out: broken".into()), (Kind::Wgpu, "is left out: no driver".into())]
    );
    for row in &findings.loads {
        let fitting = row.cells.iter().take_while(|cell| matches!(cell, Cell::Ms(ms) if *ms <= BUDGET_MS)).count();
        assert!(matches!(row.cells[0], Cell::Ms(_)) && row.cells.len() == LOADS.len(), "{row:?}");
        assert!(row.cells.iter().skip(fitting + 1).all(|&cell| cell == Cell::Skipped), "{row:?}");
    }
    assert_eq!(findings.loads.len(), 2);
}

#[test]
fn cues_stop_at_the_ends_and_any_of_them_only_unblanks() {
    let mut talk = Talk::new(script(&["lattice", "race"]), Vec::new(), false);
    let cues = [Cue::Previous, Cue::Blank, Cue::Next, Cue::Next, Cue::Next, Cue::First, Cue::Race];
    let seen = cues.map(|cue| {
        talk.follow(cue);
        (talk.place, talk.is_blank)
    });
    assert_eq!(seen, [(0, false), (0, true), (0, false), (1, false), (1, false), (0, false), (1, false)]);
}

#[test]
fn the_arrows_are_the_slopes_of_the_crates_noise_at_their_feet() {
    for name in ["ink", "aurora", "embers"] {
        let whole = lesson::plain(&Library::default().load(name.as_ref()).unwrap()).unwrap();
        let frame = Frame::new(lesson::partly(&whole, 1234.5, 1, 0.0).into(), 1234.5, View::whole([400, 300]));
        let (fields, sketch) = (reference::fields(&frame.job).unwrap(), lesson::sketch(&frame).unwrap());
        let value = |x: usize, y: usize| fields.row(fields.shape.fields - 1, y)[x];
        let inside =
            sketch.gradients.iter().filter(|(point, _)| point.iter().all(|share| (0.02..0.98).contains(share)));
        let cosines = inside.map(|&([x, y], arrow)| {
            let (x, y) = ((x * 400.0) as usize, (y * 300.0) as usize);
            let slope = [value(x + 1, y) - value(x - 1, y), value(x, y + 1) - value(x, y - 1)];
            (slope[0] * arrow[0] + slope[1] * arrow[1]) / slope[0].hypot(slope[1]) / arrow[0].hypot(arrow[1])
        });
        let cosines: Vec<f32> = cosines.collect();
        assert!(cosines.len() >= 12 && cosines.iter().all(|&cosine| cosine > 0.999), "{name}: {cosines:?}");
    }
}

#[test]
fn a_talk_files_mistakes_are_named() {
    for (text, message) in [
        ("", "at least one [[step]]"),
        ("[[step]]\ntitle = 'x'", "talk.toml:1: `show` is missing"),
        ("[[step]]\nshow = 'lader'", "talk.toml:2: `show` cannot be `lader`; did you mean `ladder`?"),
        ("[[step]]\nshow = 'race'\ncaptoin = 'x'", "did you mean `caption`?"),
        ("[[step]]\nshow = 'race'\nseconds = 2,5", "write decimals with a point"),
        ("version = 2", "needs a newer noisedrift"),
    ] {
        let error = Script::parse("talk.toml", text, Path::new("")).unwrap_err();
        assert!(matches!(&error, Error::Input(said) if said.contains(message)), "{error}");
    }
}

#[test]
fn a_version_1_talk_opens_whole() {
    let folder = Path::new("tests/fixtures/version-1");
    let step = Step { show: Show::Race, title: "A race".into(), caption: "With a caption.".into(), seconds: 2.5 };
    let expected = Script { scene: Some(folder.join("scenes/everything.toml")), steps: vec![step] };
    assert_eq!(Script::load(&folder.join("talk.toml")), Ok(expected));
}
