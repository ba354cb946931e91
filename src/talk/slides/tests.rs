use std::sync::LazyLock;

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::*;
use crate::backend::{Kind, Method};
use crate::render::Kernel;
use crate::talk::conclusion::tests::table;
use crate::talk::experiment::{Cell, Experiment, Row, Table};
use crate::talk::findings::{Absence, Conditions, Recorded};
use crate::talk::slow_motion::SlowMotion;
use crate::talk::tests::{deck, talk_of};
use crate::talk::threads::runners;
use crate::talk::{Findings, Ladder, LadderRow, Recording, Strip, built_in_talk};

const LONG_DEVICE: &str = "NVIDIA GeForce RTX 4090 Laptop GPU, copied (the picture is drawn by another GPU)";

/// Those of `scaling`, `divergence` and `bandwidth`, on a GPU or with only a software adapter.
fn tables(is_gpu: bool) -> impl Iterator<Item = (Experiment, Table)> {
    let cpu: &[f64] = &[0.004, 0.004, 0.005, 0.01, 0.04, 0.2, 1.0, 12.0, 150.0];
    let times: [(_, &[f64]); 3] = [
        (Experiment::Scaling, &[0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.04, 0.1, 0.4]),
        (Experiment::Divergence, &[0.125, 0.375]),
        (Experiment::Bandwidth, &[0.026, 0.032, 0.038, 0.044, 0.055, 0.612]),
    ];
    times.into_iter().map(move |(experiment, times)| {
        let rows = [(Kind::Cpu, false, cpu), (Kind::Wgpu, is_gpu, times), (Kind::Cuda, true, times)];
        let mut table = experiment.table(table(experiment, &rows[..2 + usize::from(is_gpu)]).rows);
        table.rows.iter_mut().filter(|_| is_gpu).for_each(|row| row.device = LONG_DEVICE.into());
        (experiment, table)
    })
}

/// The built-in talk and a `code` step, at the first step that shows `show`, with the widest figures that are likely.
fn talk(show: Show) -> Talk {
    static DECK: LazyLock<crate::talk::Deck> =
        LazyLock::new(|| deck(&(built_in_talk() + "[[step]]\nshow = 'code'")).unwrap());
    let mut talk = Talk::new(DECK.clone(), Vec::new(), false);
    talk.place = talk.deck.slides.iter().position(|slide| slide.step.show == show).unwrap();
    let kinds = [Kind::Reference, Kind::Cpu, Kind::Cuda, Kind::Wgpu, Kind::Cuda];
    let method = |index: usize| Method {
        kind: kinds[index],
        kernel: if index == 2 { Kernel::Textbook } else { Kernel::Folded },
    };
    let rung = |(index, field_ms)| {
        let mut rung =
            LadderRow { joules: Some(0.125), ..LadderRow::new(method(index), LONG_DEVICE.into(), index > 1) };
        rung.stages.iter_mut().zip([field_ms, 0.351, 0.172, 12.3]).for_each(|(samples, ms)| samples.push(ms));
        rung
    };
    let strip = |kind| Strip {
        kind,
        stands_in_for: (kind == Kind::Wgpu).then_some(Kind::Cuda),
        device: LONG_DEVICE.into(),
        ms: Some(1234.0),
        fields_per_second: Some(0.81),
        max_error: Some(1.5e-6),
    };
    let cells = vec![Cell::Ms(0.0123), Cell::Ms(1234.0), Cell::Skipped, Cell::TooLarge, Cell::Measuring];
    let row =
        |index| Row { method: method(index), device: LONG_DEVICE.into(), is_gpu: index > 1, cells: cells.clone() };
    let load = Table::new(Experiment::Load, (0..5).map(row).collect());
    talk.findings = Findings {
        is_warm: true,
        has_live_gpu: true,
        machine: crate::system::machine::Machine { adapter: Some(LONG_DEVICE.into()), ..Default::default() },
        absent: vec![Absence { kind: Kind::Cuda, why: "failed: the GPU is out of memory".into() }],
        ladder: Ladder {
            scene: "ink".into(),
            size: [3840, 2160],
            rungs: [12_000.0, 50.0, 1.5, 0.06, 0.04].into_iter().enumerate().map(rung).collect(),
            one_core_ms: Some(96_000.0),
        },
        rungs_planned: 5,
        rungs_finished: 5,
        seconds: 60.0,
        race: (show == Show::Race).then_some(Conditions { canvas: [7680, 4320], fps: Some(144.0), is_paused: true }),
        max_error: Some(1.5e-6),
        tables: tables(true).chain([(Experiment::Load, load)]).collect(),
        strips: Kind::ALL.map(strip).into(),
        ..Findings::default()
    };
    let (picture, runners) = (image::RgbImage::new(8, 8).into(), runners(&talk.findings.ladder, 128));
    talk.findings.slow_motion = Some(SlowMotion { picture, runners, ms: 50.4, factor: 14_000.0 });
    talk
}

fn harness(talk: Talk, size: [f32; 2]) -> Harness<'static> {
    let mut harness = Harness::builder().with_size(size).build_ui(move |ui| show(ui.ctx(), &talk, None));
    harness.run();
    harness
}

fn labels(harness: &Harness) -> Vec<(String, Rect)> {
    let labels = harness.query_all_by_role(egui::Role::Label);
    labels.map(|label| (label.accesskit_node().value().unwrap_or_default(), label.rect())).collect()
}

#[test]
fn on_every_projector_no_words_overlap_leave_the_screen_or_shrink_to_nothing() {
    for size in [[1024.0, 768.0], [1920.0, 1080.0], [3840.0, 2160.0], [3440.0, 1440.0]] {
        let shows = talk(Show::Race).deck.slides.into_iter().map(|slide| (slide.step.show, false));
        for (show, is_varied) in shows.chain([(Show::Ladder, true)]) {
            let mut talk = talk(show);
            talk.chart = ChartView { has_details: is_varied, is_linear: !is_varied };
            talk.clicks = talk.slide().clicks();
            let label =
                format!("Recorded on 2026-03-14 with {LONG_DEVICE}; AMD Ryzen 9 7945HX with Radeon Graphics, 32 cores");
            talk.findings.recorded =
                Some(Recorded { label, has_ladder: true, experiments: Experiment::ALL.into(), max_error: Some(1e-6) });
            // Without a speaker there is one more footnote, but never on a recorded step.
            talk.has_speaker = talk.findings.recording_of(show).is_some();
            let words = &mut talk.deck.slides[talk.place].step;
            (words.title, words.caption) = ("Wide words ".repeat(5), "Many more words in a caption. ".repeat(6));
            let labels = labels(&harness(talk, size));
            assert!(labels.len() >= 3);
            for (index, (text, place)) in labels.iter().enumerate() {
                let context = format!("{show:?} at {size:?}: `{text}`");
                assert!(Rect::from_min_size(Pos2::ZERO, size.into()).contains_rect(*place), "{context} is cut off");
                assert!(place.height() > size[1] / 60.0, "{context} is {} high", place.height());
                let other = labels[..index].iter().find(|(_, other)| other.shrink(1.0).intersects(*place));
                assert_eq!(other, None, "{context} overlaps");
            }
        }
    }
}

fn words(talk: Talk) -> String {
    labels(&harness(talk, [1920.0, 1080.0])).into_iter().map(|(label, _)| label + "|").collect()
}

#[track_caller]
fn assert_shows(talk: Talk, shown: &[&str], hidden: &[&str]) {
    let words = words(talk);
    assert!(shown.iter().all(|text| words.contains(text)), "not all of {shown:?} are in {words}");
    assert!(!hidden.iter().any(|text| words.contains(text)), "one of {hidden:?} is in {words}");
}

#[test]
fn each_step_shows_its_findings() {
    let race = ["1234 ms", "0.8 fields/s", "in place of cuda", "Paused", "7680×4320", "first call"];
    assert_shows(talk(Show::Race), &race, &[]);
    assert_shows(talk(Show::Difference), &["max error 1.5e-6"], &["Paused"]);
    assert_shows(talk(Show::Load), &["0.012", "too large", "12 octaves"], &[]);
    assert_shows(talk(Show::Scaling), &["The lines cross", "from about 8,000 pixels", "375× as fast"], &["Measuring"]);
    assert_shows(talk(Show::Divergence), &["0.125 ms", "0.375 ms", "3.0× as long", "Illustration"], &[]);
    assert_shows(talk(Show::Bandwidth), &["copy to CPU|0.612", "59% of the time", "14× as long", "cut off"], &[]);
    let threads = ["14,000×", "illustration", "1 core|0%", "128 cores|0%", "SIMD|50.4 ms", "GPU threads|0.391 ms"];
    assert_shows(talk(Show::Threads), &threads, &[]);
}

#[test]
fn the_ladder_has_one_figure_a_bar_until_more_is_asked_for() {
    assert_shows(talk(Show::Ladder), &["cuda textbook", "0.391 ms", "Linear axis"], &["0.040", "×|", "oules"]);
    let mut logarithmic = talk(Show::Ladder);
    logarithmic.handle_command(crate::talk::TalkCommand::ToggleAxis);
    assert_shows(logarithmic, &["0.391 ms", "0.01|0.1|1|"], &["off the"]);
    let mut detailed = talk(Show::Ladder);
    detailed.chart = ChartView { has_details: true, is_linear: true };
    let expected = ["30,691×", "0.040|0.351|0.172|12.3|0.125", "joules", "0|20|40|60|", "12000 ms|off the chart"];
    assert_shows(detailed, &expected, &["|80|"]);
    let mut unmetered = talk(Show::Ladder);
    unmetered.chart.has_details = true;
    unmetered.findings.ladder.rungs.iter_mut().for_each(|rung| rung.joules = None);
    assert_shows(unmetered, &["transfer"], &["oules"]);
}

#[test]
fn the_result_leads_with_the_best_gpu_against_the_best_cpu_and_claims_nothing_without_one() {
    // 12,000.351 ms, 50.351 and 0.391, each with its transfer.
    let expected = ["129×|the GPU against our best code", "238×|better code", "129×|the GPU|cuda", "30,691× in all"];
    assert_shows(talk(Show::Result), &expected, &["No GPU"]);
    let mut software = talk(Show::Result);
    software.findings.ladder.rungs.iter_mut().for_each(|rung| rung.is_gpu = false);
    assert_shows(software, &["238×|from better code alone", "No GPU took part"], &["129×", "the GPU|", "in all"]);
}

fn recorded(show: Show) -> Talk {
    let (mut talk, recording) = (talk(show), Recording::load("tests/fixtures/recording.json".as_ref()).unwrap());
    talk.findings = Findings { is_warm: true, max_error: Some(7e-7), ..recording };
    talk
}

#[test]
fn recorded_figures_are_labelled_on_every_slide_and_in_every_saved_file() {
    let label = "Recorded on 2026-03-14 with Example GPU (made-up figures); Example CPU, 16 cores";
    for show in [Show::Ladder, Show::Threads, Show::Load, Show::Result] {
        assert_shows(recorded(show), &[label], &["Live"]);
    }
    assert_shows(recorded(Show::Result), &["42×|the GPU against", "max error 2.0e-6"], &["7.0e-7"]);
    assert_shows(recorded(Show::Race), &["Live on this machine"], &["Recorded"]);
    assert_shows(talk(Show::Ladder), &[], &["Recorded", "Live"]);

    let (folder, Talk { findings, chart, .. }) = (tempfile::tempdir().unwrap(), recorded(Show::Ladder));
    save_chart(&findings.ladder, &findings.machine, chart, folder.path()).unwrap();
    for name in ["warp.svg", "warp-light.svg", "warp.csv"] {
        assert!(std::fs::read_to_string(folder.path().join(name)).unwrap().contains("ecorded on 2026-03-14"), "{name}");
    }
}

#[test]
fn with_no_gpu_only_the_question_and_the_disclaimer_name_one_and_no_slide_says_warp() {
    for slide in talk(Show::Race).deck.slides {
        let mut talk = talk(slide.step.show);
        let findings = &mut talk.findings;
        findings.ladder.rungs.truncate(2);
        findings.ladder.rungs.iter_mut().for_each(|rung| rung.device.clear());
        findings.ladder.scene = "warp".into();
        findings.slow_motion.as_mut().unwrap().runners = runners(&findings.ladder, 8);
        findings.tables = tables(false).collect();
        (findings.has_live_gpu, findings.strips, findings.machine) = Default::default();
        talk.clicks = slide.clicks();
        let words = words(talk).replace("Why is a GPU fast?", "").replace("No GPU took part", "").to_lowercase();
        assert!(!words.replace("wgpu", "").contains("gpu") && !words.contains("warp"), "{words}");
    }
    assert_shows(talk(Show::Threads), &["A GPU has thousands"], &[]);
    assert_shows(recorded(Show::Threads), &["A GPU has thousands"], &[]);
}

#[test]
fn no_speed_up_reads_as_zero() {
    assert_eq!(
        [0.0042, 0.04, 0.52, 1.0, 9.96, 1205.0].map(crate::timing::format_times),
        ["0.0042×", "0.040×", "0.52×", "1.0×", "10×", "1,205×"]
    );
}

#[test]
fn hints_are_on_screen_only_in_a_race_without_a_speaker() {
    let hints = ["out of memory", "change the load"];
    assert_shows(talk(Show::Race), &["The race"], &hints);
    assert_shows(Talk { findings: talk(Show::Race).findings, ..Talk::race(Vec::new()) }, &hints, &[]);
    let race = talk(Show::Race);
    let harness = Harness::builder().build_ui(move |ui| show(ui.ctx(), &race, Some("A notice")));
    assert!(harness.query_by_label("A notice").is_none() && harness.query_by_label("The race").is_some());
}

#[test]
fn bullets_and_panels_wait_for_their_clicks_however_much_time_has_passed() {
    let bullets = |clicks| {
        let mut talk = talk_of("version = 2\n[[step]]\nshow = 'text'\ntext = \"- A **bold** one\\n- `f(x)`\"");
        (talk.findings.is_warm, talk.clicks) = (true, clicks);
        talk
    };
    assert_eq!([0, 1].map(bullets).map(words), ["•|A bold one|", "•|A bold one|•|f(x)|"]);
    assert_shows(talk(Show::Fold), &["8 corners"], &["4 corners"]);
    assert_shows(Talk { clicks: 2, ..talk(Show::Fold) }, &["8 corners", "4 multiply-adds"], &["6 for all"]);
}

#[test]
fn a_title_stands_once_in_large_type() {
    let labels = labels(&harness(talk(Show::Title), [1600.0, 900.0]));
    let titles: Vec<_> = labels.iter().filter(|(text, _)| text == "Why is a GPU fast?").collect();
    assert!(matches!(titles[..], [(_, place)] if place.height() > 110.0 && place.top() > HEADER), "{labels:?}");
}

#[test]
fn a_blank_screen_has_no_words() {
    let mut blank = talk(Show::Ladder);
    blank.is_blank = true;
    assert_eq!(words(blank), "");
}

#[test]
fn the_longest_text_that_loads_stays_on_every_page() {
    let script = |lines| format!("[[step]]\nshow = 'text'\ntitle = 'T'\ntext = '''{}'''", "- A point\n".repeat(lines));
    let most = (1..).take_while(|&lines| deck(&script(lines)).is_ok()).last().unwrap();
    assert!(deck(&script(most + 1)).unwrap_err().to_string().contains("step 1 (T): the text does not fit"));
    for size in [[1024.0, 768.0], [1920.0, 1080.0]] {
        let mut talk = talk_of(&script(most));
        talk.findings.is_warm = true;
        let points = labels(&harness(talk, size)).into_iter().filter(|(text, _)| text == "A point");
        let inside = points.filter(|(_, place)| place.bottom() < size[1] && place.height() > size[1] / 45.0);
        assert_eq!(inside.count(), most);
    }
}
