use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::*;
use crate::backend::{Kind, Method};
use crate::render::Kernel;
use crate::talk::{Cell, Ladder, LoadRow, Rung, Script, Strip};

const LONG_DEVICE: &str = "NVIDIA GeForce RTX 4090 Laptop GPU, copied (the picture is drawn by another GPU)";

/// The built-in talk at the first step that shows `show`, with the widest figures that are likely.
fn talk(show: Show) -> Talk {
    let mut talk = Talk::new(Script::built_in().unwrap(), Vec::new(), false);
    talk.place = talk.script.steps.iter().position(|step| step.show == show).unwrap();
    let kinds = [Kind::Reference, Kind::Cpu, Kind::Cuda, Kind::Wgpu, Kind::Cuda];
    let method = |index: usize| Method {
        kind: kinds[index],
        kernel: if index == 2 { Kernel::Textbook } else { Kernel::Folded },
    };
    let rung = |(index, field_ms)| {
        let mut rung = Rung { joules: Some(0.125), ..Rung::new(method(index), LONG_DEVICE.into()) };
        rung.stages.iter_mut().zip([field_ms, 0.351, 0.172, 12.3]).for_each(|(samples, ms)| samples.push(ms));
        rung
    };
    let strip = |kind| Strip {
        kind,
        stands_in_for: (kind == Kind::Wgpu).then_some(Kind::Cuda),
        device: LONG_DEVICE.into(),
        field_ms: Some(1234.0),
        fields_per_second: Some(0.81),
        max_error: Some(1.5e-6),
    };
    let cells = vec![Cell::Ms(0.0123), Cell::Ms(1234.0), Cell::Skipped, Cell::TooLarge, Cell::Measuring];
    talk.findings = Findings {
        is_warm: true,
        machine: crate::system::machine::Machine {
            name: "stage-left".into(),
            adapter: Some(LONG_DEVICE.into()),
            ..Default::default()
        },
        absent: vec![(Kind::Cuda, "failed: the GPU is out of memory".into())],
        ladder: Ladder {
            scene: "ink".into(),
            size: [3840, 2160],
            rungs: [12_000.0, 50.0, 1.5, 0.06, 0.04].into_iter().enumerate().map(rung).collect(),
        },
        rungs_planned: 5,
        max_error: Some(1.5e-6),
        loads: (0..5)
            .map(|index| LoadRow { method: method(index), device: LONG_DEVICE.into(), cells: cells.clone() })
            .collect(),
        strips: Kind::ALL.map(strip).into(),
        ..Findings::default()
    };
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
        for step in Script::built_in().unwrap().steps {
            let mut talk = talk(step.show);
            let words = &mut talk.script.steps[talk.place];
            (words.title, words.caption) = ("Wide words ".repeat(5), "Many more words in a caption. ".repeat(6));
            let labels = labels(&harness(talk, size));
            assert!(labels.len() >= 3);
            for (index, (text, place)) in labels.iter().enumerate() {
                let context = format!("{:?} at {size:?}: `{text}`", step.show);
                assert!(Rect::from_min_size(pos2(0.0, 0.0), size.into()).contains_rect(*place), "{context} is cut off");
                assert!(place.height() > size[1] / 60.0, "{context} is {} high", place.height());
                let other = labels[..index].iter().find(|(_, other)| other.shrink(1.0).intersects(*place));
                assert_eq!(other, None, "{context} overlaps");
            }
        }
    }
}

#[test]
fn each_step_shows_its_findings() {
    for (show, expected) in [
        (Show::Ladder, &["cuda textbook", "300,000×", "0.040", "0.351", "0.172", "12.3", "joules", "0.125"][..]),
        (
            Show::Race,
            &["1234 ms", "0.8 fields/s", "in place of cuda, which failed", "cuda failed: the GPU is out of memory"],
        ),
        (Show::Difference, &["max error 1.5e-6"]),
        (Show::Load, &["0.012", "too large", "12 octaves"]),
        (Show::Result, &["300,000×", "cuda against reference", "stage-left"]),
    ] {
        let labels = labels(&harness(talk(show), [1920.0, 1080.0]));
        for text in expected {
            assert!(labels.iter().any(|(label, _)| label.contains(text)), "{show:?} lacks {text}");
        }
    }
}

#[test]
fn what_was_not_measured_is_not_shown_and_a_blank_screen_has_no_words() {
    let mut unmetered = talk(Show::Ladder);
    unmetered.findings.ladder.rungs.iter_mut().for_each(|rung| rung.joules = None);
    assert!(labels(&harness(unmetered, [1920.0, 1080.0])).iter().all(|(label, _)| !label.contains("oules")));
    let mut blank = talk(Show::Ladder);
    blank.is_blank = true;
    assert_eq!(labels(&harness(blank, [1920.0, 1080.0])), []);
}
