use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::*;
use crate::backend::{Availability, Kind};
use crate::engine::{BackendStatus, Dial, Exhibit, Library, SceneCommand};
use crate::render::Kernel;
use crate::timing::{Percentiles, Quality};

fn status() -> Status {
    let backend = |kind| BackendStatus {
        kind,
        availability: if kind == Kind::Cuda {
            Availability::Missing("no NVIDIA driver".into())
        } else {
            Availability::Ready
        },
        recent: (kind == Kind::Cpu)
            .then_some([Percentiles { p50: 1.234, p99: 56.78 }, Percentiles { p50: 0.0123, p99: 900.0 }]),
    };
    Status {
        detail: crate::frame::Detail::Auto,
        scene: "classic".into(),
        canvas: [640, 360],
        backend: Kind::Cpu,
        kernel: Kernel::Folded,
        device: "AVX2, 2 threads".into(),
        backends: Kind::ALL.map(backend),
        history: Vec::new(),
        fps: 60.0,
        governed: Some(Quality { scale: 0.5, fps: 60.0 }),
        paused: false,
    }
}

fn scene_status() -> SceneStatus {
    let library = Library::default();
    let mut written = library.load("silk".as_ref()).unwrap();
    // Beyond its slider, and with more digits than a slider shows.
    (written.fields[0].frequency, written.fields[0].speed) = (200.0, 0.012_345_678);
    SceneStatus {
        playing: written.clone().into(),
        written,
        palette_is_replaced: false,
        gallery: library.showpieces().map(|scene| Exhibit { scene: scene.into(), thumbnail: None }).collect(),
        saver: Default::default(),
    }
}

fn harness(mut panels: Panels, size: [f32; 2]) -> Harness<'static, Vec<Action>> {
    let scene = scene_status();
    let show = move |ui: &mut egui::Ui, actions: &mut Vec<_>| {
        actions.extend(panels.show(ui.ctx(), &status(), || scene.clone(), None, Some("a notice")))
    };
    let mut harness = Harness::builder().with_size(size).build_ui_state(show, Vec::new());
    harness.run();
    harness
}

fn overlay() -> Harness<'static, Vec<Action>> {
    harness(Panels::new(true), [800.0, 600.0])
}

fn settings() -> Harness<'static, Vec<Action>> {
    harness(Panels { settings: true, ..Panels::default() }, [1200.0, 1400.0])
}

fn commands(harness: &mut Harness<Vec<Action>>) -> Vec<SceneCommand> {
    harness.run();
    let command =
        |action| if let Action::Engine(Command::Scene(command)) = action { command } else { panic!("{action:?}") };
    harness.state_mut().drain(..).map(command).collect()
}

#[test]
fn the_overlay_shows_the_device_the_figures_and_the_governor() {
    let harness = overlay();
    for text in ["AVX2, 2 threads", "1.23", "56.8", "0.012", "900", "auto detail", "50% resolution"] {
        assert!(harness.query_by_label_contains(text).is_some(), "{text}");
    }
}

#[test]
fn a_missing_back_end_is_greyed_out_with_its_reason_and_the_others_can_be_clicked() {
    let mut harness = overlay();
    assert!(harness.query_by_label("no NVIDIA driver").is_some());
    assert!(harness.get_by_label_contains("1  cuda").accesskit_node().is_disabled());
    for name in ["1  cuda", "4  reference"] {
        harness.get_by_label_contains(name).click();
        harness.run();
    }
    assert_eq!(*harness.state(), [Action::Engine(Command::UseBackend(Kind::Reference))]);
}

#[test]
fn panels_survive_a_tiny_window() {
    let harness = harness(Panels { timings: true, help: true, settings: true, ..Panels::default() }, [20.0, 20.0]);
    assert!(harness.query_by_label("a notice").is_some());
}

#[test]
fn the_gallery_and_swatches_choose_and_looking_changes_nothing() {
    let mut harness = settings();
    harness.get_by_label("field 0: push_x").click();
    assert_eq!(commands(&mut harness), []);
    for (label, expected) in [
        ("aurora", SceneCommand::Show("aurora".into())),
        ("copper", SceneCommand::Palette(Some("copper".into()))),
        ("the scene's own", SceneCommand::Palette(None)),
    ] {
        harness.get_by_label(label).click();
        assert_eq!(commands(&mut harness), [expected]);
    }
}

#[test]
fn the_screensavers_settings_can_be_changed() {
    let mut harness = settings();
    harness.get_by_label("Screensaver").click();
    harness.run();
    harness.get_by_label("primary").click();
    let expected =
        crate::settings::SaverSettings { monitors: crate::settings::Monitors::Primary, ..Default::default() };
    assert_eq!(commands(&mut harness), [SceneCommand::Saver(expected)]);
}

#[test]
fn sliders_turn_dials_and_edit_the_scene() {
    let mut harness = settings();
    harness.get_by_role_and_label(egui::Role::Slider, "brightness").click();
    assert!(matches!(commands(&mut harness)[..], [SceneCommand::Turn(Dial::Brightness, Some(0.4..0.6)), ..]));
    harness.get_by_role_and_label(egui::Role::Slider, "folds").click();
    let (SceneCommand::Edit(edited), written) = (commands(&mut harness).remove(0), scene_status().written) else {
        panic!()
    };
    assert!(edited.look.params[0].value != written.look.params[0].value && edited.fields == written.fields);
}

#[test]
fn a_pasted_palette_applies_at_once_and_save_as_takes_the_typed_name() {
    let mut harness = settings();
    harness.get_by_role(egui::Role::MultilineTextInput).focus();
    harness.run();
    let pasted = "GIMP Palette\n1 2 3\n4 5 6";
    harness.event(egui::Event::Paste(pasted.into()));
    assert_eq!(commands(&mut harness), [SceneCommand::Palette(Some(pasted.into()))]);

    harness.get_by_role(egui::Role::TextInput).focus();
    harness.run();
    harness.get_by_role(egui::Role::TextInput).type_text("mine");
    harness.run();
    harness.get_by_label("Save as").click();
    assert_eq!(commands(&mut harness), [SceneCommand::SaveAs("mine".into())]);
}
