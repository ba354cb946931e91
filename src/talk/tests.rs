use std::path::Path;

use super::experiment::{Cell, Table};
use super::*;
use crate::backend::Backends;
use crate::backend::tests::{with_gpu, without_gpu};
use crate::engine::{Gap, Player, State};
use crate::error::Error;
use crate::field::reference;
use crate::frame::{Frame, View};
use crate::picture::Pixels;
use crate::picture::tests::finished;
use crate::render::Kernel;
use crate::testing::window::{Director, FrameSource, Mode, UserFiles, showing};
use crate::timing::Clock;

const CANVAS: [u32; 2] = [161, 90];

struct Run {
    talk_player: TalkPlayer,
    talk: Talk,
    state: State,
    now: Instant,
}

pub fn deck(text: &str) -> Result<Deck> {
    let scenes = Scenes { playing: Some("ink".into()), ..Scenes::default() };
    Deck::prepare(&Script::parse("talk.toml", text, Path::new(""))?, &scenes)
}

pub fn talk_of(text: &str) -> Talk {
    Talk::new(deck(text).unwrap(), Vec::new(), false)
}

fn script(shows: &[&str]) -> Deck {
    deck(&shows.iter().map(|show| format!("[[step]]\nshow = '{show}'\nseconds = 1\n")).collect::<String>()).unwrap()
}

impl Run {
    fn new(backends: Backends, talk: Talk) -> Self {
        let director = Director::new(Mode::Window, showing("warp"), None, 0.0).unwrap();
        let state = State::new(Mode::Window.policy(), director.showing(), Clock::new(7.0), None, Kernel::Folded);
        Self { talk_player: TalkPlayer::around(Player::new(backends).unwrap()), state, talk, now: Instant::now() }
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
        self.talk_player.advance(&mut self.state, Some(&mut self.talk), self.now, View::whole(CANVAS), 0.25).unwrap();
        self.talk_player.use_gap(&mut self.state, Gap { now: self.now, ms: 2.0, frame_ms: 14.0 }).unwrap();
        self.talk_player.player.gpu().map_or(Ok(()), |gpu| gpu.wait()).unwrap();
        std::thread::sleep(Duration::from_millis(2));
    }

    fn picture(&self) -> Pixels {
        finished(self.talk_player.player.gpu(), self.talk_player.picture().unwrap())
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
    assert!(run.talk.findings.ladder.rungs.iter().flat_map(LadderRow::medians).all(|ms| ms.is_some()));

    run.talk.handle_command(TalkCommand::Next);
    let racers = ladder.iter().filter(|name| !name.contains("textbook")).count();
    let is_timed = |strip: &&Strip| strip.ms.is_some() && strip.fields_per_second.is_some_and(|rate| rate < 10.001);
    run.until("the race", |talk| talk.findings.strips.iter().filter(is_timed).count() == racers);

    run.state.clock.paused = true;
    let [whole, joined] = [0, 1].map(|_| {
        run.talk.handle_command(TalkCommand::Next);
        run.talk.is_automatic = true;
        // A step moves on once it has shown its picture for longer than a cross-fade lasts.
        let (place, mut last) = (run.talk.place, None);
        while run.talk.place == place {
            run.frame();
            last = Some(run.picture());
        }
        run.talk.is_automatic = false;
        run.talk.handle_command(TalkCommand::Previous);
        last.unwrap()
    });
    let (largest, share) = joined.difference(&whole);
    assert!(largest <= 1 && share < 0.001, "the strips are off by {largest} in {share} of the channels");

    run.talk.handle_command(TalkCommand::Next);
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
    let mut run = Run::new(backends, Talk::new(deck(&built_in_talk()).unwrap(), Vec::new(), true));
    for place in (1..run.talk.deck.slides.len()).chain([0]) {
        run.until("the next step", |talk| talk.place == place);
    }
    let findings = &run.talk.findings;
    let absent: Vec<_> = findings.absent.iter().map(ToString::to_string).collect();
    assert_eq!(absent, ["cuda is left out: broken", "wgpu is left out: no driver"]);
    assert!(findings.ladder.one_core_ms.is_some());
    let Table { columns, rows } = &findings.tables[&Experiment::Load];
    for row in rows {
        let fitting = row.cells.iter().take_while(|cell| matches!(cell, Cell::Ms(ms) if *ms <= BUDGET_MS)).count();
        assert!(matches!(row.cells[0], Cell::Ms(_)) && row.cells.len() == columns.len(), "{row:?}");
        assert!(row.cells.iter().skip(fitting + 1).all(|&cell| cell == Cell::Skipped), "{row:?}");
    }
    assert_eq!(rows.len(), 2);
    assert_eq!(Experiment::ALL.map(|it| findings.whole_table(it).is_some()), [true, true, false, false]);
}

/// Runs the three experiments, and returns the names of each one's rows.
fn experiments(backends: Backends) -> [Vec<String>; 3] {
    let mut run = Run::new(backends, Talk::new(script(&["scaling", "divergence", "bandwidth"]), Vec::new(), false));
    [Experiment::Scaling, Experiment::Divergence, Experiment::Bandwidth].map(|experiment| {
        run.until(experiment.name(), |talk| talk.findings.whole_table(experiment).is_some());
        let table = run.talk.findings.tables[&experiment].clone();
        // Only `scaling` may stop early, and even a slow machine does its smallest sizes.
        let columns = if experiment == Experiment::Scaling { 4 } else { table.columns.len() };
        assert!(table.rows.iter().all(|row| (0..columns).all(|column| row.ms(column).is_some())), "{table:?}");
        assert!(
            table.rows.iter().all(|row| row.work_ms(0).is_some() == (row.is_gpu && experiment == Experiment::Scaling))
        );
        run.talk.handle_command(TalkCommand::Next);
        table.rows.iter().map(|row| row.method.name()).collect()
    })
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_software_adapter_runs_the_experiments_on_kernels_and_is_not_taken_for_a_gpu() {
    let backends = with_gpu();
    let has_hardware = backends.has_hardware();
    let [scaling, divergence, bandwidth] = experiments(backends);
    assert_eq!(scaling.contains(&"wgpu".into()), has_hardware);
    assert!(scaling[0] == "cpu" && divergence[0] == "wgpu" && bandwidth[0] == "wgpu");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_runs_the_experiments_on_both_back_ends_by_every_route() {
    for (_, route) in crate::backend::CudaRoute::NAMED {
        let rows = experiments(crate::backend::tests::by_route(route));
        assert_eq!(rows, [&["cpu", "wgpu", "cuda"][..], &["wgpu", "cuda"], &["wgpu", "cuda"]], "{route:?}");
    }
}

#[test]
fn the_ladder_times_the_benchmark_whatever_scene_is_behind_it() {
    let steps = "[[step]]\nshow = 'ladder'\nscene = 'hills'\n[[step]]\nshow = 'result'\nscene = 'silk'";
    let mut run = Run::new(without_gpu(), Talk::new(deck(steps).unwrap(), vec![Kind::Cpu], false));
    run.until("the ladder", |talk| talk.findings.rungs_finished == 1);
    let measured = run.talk.findings.ladder.rungs[0].ms();
    run.talk.handle_command(TalkCommand::Next);
    (0..40).for_each(|_| run.frame());
    assert_eq!((&*run.talk.findings.ladder.scene, run.talk.findings.ladder.rungs[0].ms()), ("warp", measured));
}

#[test]
fn commands_stop_at_the_ends_and_any_of_them_only_unblanks() {
    let mut talk = Talk::new(script(&["lattice", "race"]), Vec::new(), false);
    let commands = [
        TalkCommand::Previous,
        TalkCommand::Blank,
        TalkCommand::Next,
        TalkCommand::Next,
        TalkCommand::Next,
        TalkCommand::First,
        TalkCommand::Race,
    ];
    let seen = commands.map(|command| {
        talk.handle_command(command);
        (talk.place, talk.is_blank)
    });
    assert_eq!(seen, [(0, false), (0, true), (0, false), (1, false), (1, false), (0, false), (1, false)]);
}

const BULLETS_AND_FOLD: &str =
    "step = [{show = 'text', text = \"- a\\n- **b**\", seconds = 0}, {show = 'fold', seconds = 0}, {show = 'colour'}]";

/// The step and its clicks after each command.
fn places<const N: usize>(talk: &mut Talk, commands: [TalkCommand; N]) -> [(usize, usize); N] {
    commands.map(|command| {
        talk.handle_command(command);
        (talk.place, talk.clicks)
    })
}

#[test]
fn clicks_reveal_and_hide_bullets_and_panels_one_by_one() {
    let mut talk = talk_of(&format!("version = 2\n{BULLETS_AND_FOLD}"));
    talk.set_time(100.0);
    assert_eq!(places(&mut talk, [TalkCommand::Next; 6]), [(0, 1), (1, 0), (1, 1), (1, 2), (1, 3), (2, 0)]);
    assert_eq!(places(&mut talk, [TalkCommand::Previous; 6]), [(1, 3), (1, 2), (1, 1), (1, 0), (0, 1), (0, 0)]);
}

#[test]
fn auto_shows_every_bullet_and_panel_before_it_moves_on() {
    let deck = deck(&format!("version = 2\n{BULLETS_AND_FOLD}")).unwrap();
    let mut run = Run::new(without_gpu(), Talk::new(deck, vec![Kind::Cpu], true));
    run.until("the first step", |talk| talk.findings.is_warm);
    for state in [(0, 1), (1, 0), (1, 1), (1, 2), (1, 3), (2, 0)] {
        let since = run.now;
        run.until("the next bullet or panel", |talk| (talk.place, talk.clicks) == state);
        assert!(run.now - since > Duration::from_secs(2), "{state:?} came too soon");
    }
}

#[test]
fn a_stored_talk_keeps_its_clicks_and_its_asterisks_and_is_told_of_version_2() {
    for version in ["", "version = 1"] {
        let mut talk = talk_of(&format!("{version}\n{BULLETS_AND_FOLD}"));
        assert_eq!(talk.slide().passage.as_ref().unwrap().letters().collect::<String>(), "a**b**");
        assert!(matches!(&talk.deck.warnings[..], [only] if only.ends_with("give the talk `version = 2`")));
        assert_eq!(places(&mut talk, [TalkCommand::Next; 2]), [(1, 0), (2, 0)]);
    }
}

#[test]
fn a_number_and_enter_jump_and_any_other_key_forgets_the_number() {
    use TalkCommand::{Blank, Digit, Jump, Next};
    let mut talk = Talk::new(script(&["colour"; 12]), Vec::new(), false);
    let mut place_after = |commands: &[TalkCommand]| {
        commands.iter().for_each(|&command| talk.handle_command(command));
        (talk.place, talk.is_blank)
    };
    assert_eq!(place_after(&[Digit(1), Digit(2), Jump]), (11, false));
    assert_eq!(place_after(&[Blank, Digit(3)]), (11, true));
    assert_eq!(place_after(&[Jump]), (2, false));
    assert_eq!(place_after(&[Digit(9), Next, Jump]), (3, false));
    assert_eq!(place_after(&[Digit(0), Jump, Digit(1), Digit(3), Jump]), (3, false));
    assert_eq!(place_after(&[[Digit(9); 30].as_slice(), &[Jump]].concat()), (3, false));
}

#[test]
fn a_recording_is_saved_as_its_experiment_ends_and_gives_the_same_figures() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    let mut talk = Talk::new(script(&["ladder"]), vec![Kind::Cpu], false);
    talk.record_with(Recorder::new(&path).unwrap()).unwrap();
    let mut run = Run::new(without_gpu(), talk);
    run.until("the ladder", |talk| talk.findings.has_whole_ladder());
    let measured = run.talk.findings.clone();
    // Measuring again, and stopping half way, loses nothing.
    run.talk.handle_command(TalkCommand::First);
    run.until("the ladder's new start", |talk| !talk.findings.has_whole_ladder());
    drop(run);
    let recorded = Recording::load(&path).unwrap();
    let [ours, theirs] = [&measured, &recorded].map(|findings| findings.ladder.rungs[0].ms().unwrap());
    assert!((ours / theirs - 1.0).abs() < 1e-12, "{ours} became {theirs}");
    assert_eq!((recorded.ladder.size, recorded.threads), (CANVAS, measured.threads));
    assert!(recorded.recorded.unwrap().label.ends_with(&measured.machine.processor()));
    assert!(Recorder::new(&path).is_err_and(|error| error.to_string().contains("exists already")));
}

#[test]
fn recorded_steps_play_through_and_measure_nothing_here() {
    let recorded = Recording::load("tests/fixtures/recording.json".as_ref()).unwrap();
    let mut talk = Talk::new(script(&["ladder", "threads", "load", "result"]), Vec::new(), true);
    talk.replay(recorded.clone());
    let mut run = Run::new(without_gpu(), talk);
    run.until("the slow motion", |talk| talk.findings.slow_motion.is_some());
    let runners = &run.talk.findings.slow_motion.as_ref().unwrap().runners;
    let runners: Vec<_> = runners.iter().map(|runner| (runner.threads, runner.ms)).collect();
    assert_eq!(runners, [(1, 12_000.0), (16, 801.0), (16, 21.0), (16, 0.5)]);
    for place in [2, 3, 0] {
        run.until("the next step", |talk| talk.place == place);
    }
    let figures = |it: &Findings| format!("{:?}", (&it.ladder, &it.tables, &it.machine));
    assert_eq!(figures(&run.talk.findings), figures(&recorded));
}

#[test]
fn the_ladder_is_whole_without_a_back_end_that_has_failed() {
    let mut run = Run::new(without_gpu(), Talk::new(script(&["result"]), Vec::new(), false));
    run.until("the first rung", |talk| talk.findings.rungs_planned == 2);
    // This is what a lane does when its back end fails.
    let TalkPlayer { renderer, player } = &mut run.talk_player;
    renderer.as_mut().unwrap().lanes.lanes[1].pane.switch(&player.backends, Kind::Reference.folded()).unwrap();
    run.until("the ladder", |talk| talk.findings.has_whole_ladder());
    assert_eq!(names(&run.talk), ["reference"]);
}

#[test]
fn every_step_of_the_built_in_talk_has_notes() {
    let steps = Script::built_in().unwrap().steps;
    assert_eq!(steps.iter().find(|step| step.notes.trim().is_empty()), None);
}

#[test]
fn the_arrows_are_the_slopes_of_the_crates_noise_at_their_feet() {
    for name in ["ink", "aurora", "embers"] {
        let whole = lesson::plain(&UserFiles::default().load(name.as_ref()).unwrap()).unwrap();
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
        ("version = 3", "needs a newer noisedrift"),
        ("version = '2'", "must be 2, without quotes"),
        ("[[step]]\nshow = 'title'", "`title` is missing"),
        ("[[step]]\nshow = 'text'\ntext = 'x'\nreveal = 'no'", "must be true or false"),
        ("[[step]]\nshow = 'slides'", "`file` is missing"),
        ("[[step]]\nshow = 'slides'\nfile = 'gone.pdf'", "step 1: gone.pdf: No such file"),
        ("[[step]]\nshow = 'slides'\nfile = 'docs'\npages = [0, 2]", "the first and the last page"),
        ("[[step]]\nshow = 'slides'\nfile = 'docs'\ncaption = 'x'", "`caption` is not a key here"),
        ("[[step]]\nshow = 'text'", "`text` is missing"),
        ("[[step]]\nshow = 'race'\nurl = 'x'", "`url`"),
        ("[[step]]\nshow = 'link'\nurl = 'a b'", "has a space"),
        ("[[step]]\nshow = 'code'\nfile = 'Cargo.toml'\nlines = [9, 2]", "as in [10, 24]"),
        ("[[step]]\nshow = 'code'\nfile = 'Cargo.toml'\nlines = [1, 60]", "step 1: the code does not fit"),
        ("[[step]]\nshow = 'race'\n[[step]]\nshow = 'picture'\nfile = 'gone.png'", "step 2: gone.png: No such file"),
        ("[[step]]\nshow = 'picture'\nfile = 'Cargo.toml'", "no PNG, JPEG or WebP"),
        ("[[step]]\nshow = 'race'\ntitle = 'Go'\nscene = 'slik'", "step 1 (Go): "),
    ] {
        let error = deck(text).unwrap_err();
        assert!(matches!(&error, Error::Input(said) if said.contains(message)), "{error}");
    }
}

#[test]
#[ignore = "needs the font DejaVu Sans"]
fn the_systems_fonts_fill_in_and_a_letter_that_none_has_is_named() {
    let warnings = deck("[[step]]\nshow = 'race'\ntitle = 'Tiếng Việt → ✓'\ncaption = '\u{10fffd}'").unwrap().warnings;
    assert_eq!(warnings, ["talk.toml: step 1 (Tiếng Việt → ✓): no font here has \u{10fffd} (U+10FFFD)"]);
    assert_eq!(deck(&built_in_talk()).unwrap().warnings, [""; 0]);
}

#[test]
fn a_saved_talk_stays_on_its_step_wherever_that_has_moved() {
    let mut talk = Talk::new(script(&["lattice", "race", "proof"]), Vec::new(), false);
    talk.handle_command(TalkCommand::Next);
    talk.replace_deck(script(&["warp", "colour", "lattice", "race"]));
    assert_eq!((talk.place, talk.step().show), (3, Show::Race));
    talk.replace_deck(script(&["warp", "colour"]));
    assert_eq!(talk.place, 1);
}

#[test]
fn plus_and_minus_double_and_halve_the_races_pixels_within_limits() {
    let mut run = Run::new(without_gpu(), Talk::race(vec![Kind::Cpu]));
    let mut canvas_after = |commands: &[TalkCommand]| {
        commands.iter().for_each(|&command| run.talk.handle_command(command));
        run.frame();
        run.until("the race", |talk| talk.findings.race.is_some());
        run.talk.findings.race.as_ref().unwrap().canvas
    };
    assert_eq!(canvas_after(&[]), CANVAS);
    assert_eq!(canvas_after(&[TalkCommand::Heavier; 2]), CANVAS.map(|side| 2 * side));
    assert_eq!(canvas_after(&[TalkCommand::Lighter; 9]), CANVAS);
    assert_eq!(canvas_after(&[TalkCommand::Heavier; 2]), CANVAS.map(|side| 2 * side));
}

#[test]
fn a_version_1_talk_opens_whole() {
    let folder = Path::new("tests/fixtures/version-1");
    let step = Step {
        show: Show::Race,
        title: "A race".into(),
        caption: "With a caption.".into(),
        seconds: 2.5,
        ..Step::default()
    };
    let expected = Script {
        origin: folder.join("talk.toml").display().to_string(),
        scene: Some(folder.join("scenes/everything.toml")),
        steps: vec![step],
    };
    assert_eq!(Script::load(&folder.join("talk.toml")), Ok(expected));
}

#[test]
fn a_talk_of_0_2_opens_whole() {
    let script = Script::load(Path::new("tests/fixtures/0.2/talk.toml")).unwrap();
    let deck = super::deck::Deck::prepare(&script, &Scenes::default()).unwrap();
    assert_eq!((deck.slides.len(), deck.warnings.len(), script.steps[0].notes.as_str()), (7, 0, "A note."));
}

#[test]
fn a_talk_with_the_experiments_opens_whole() {
    let steps = Script::load(Path::new("tests/fixtures/experiments/talk.toml")).unwrap().steps;
    assert_eq!(
        steps.iter().map(|step| step.show).collect::<Vec<_>>(),
        [Show::Scaling, Show::Divergence, Show::Bandwidth]
    );
}

#[test]
#[ignore = "needs pdftoppm"]
fn a_talk_of_version_2_opens_whole_and_stays_on_its_page_when_it_is_saved() {
    let mut script = Script::load(Path::new("tests/fixtures/slides/talk.toml")).unwrap();
    let prepare = |script: &Script| Deck::prepare(script, &Scenes::default()).unwrap();
    let mut talk = Talk::new(prepare(&script), Vec::new(), false);
    assert_eq!((talk.deck.slides.len(), talk.deck.warnings.len(), talk.deck.slides[4].clicks()), (5, 0, 0));
    talk.jump(3);
    script.steps.remove(0);
    talk.replace_deck(prepare(&script));
    assert_eq!((talk.place, &*talk.slide().name()), (1, "slides, page 2"));
}
