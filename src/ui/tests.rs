use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::*;
use crate::backend::{Availability, Kernel};
use crate::engine::BackendStatus;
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

fn overlay() -> Harness<'static, Vec<Action>> {
    let panels = Panels { timings: true, ..Panels::default() };
    let mut harness = Harness::new_ui_state(
        move |ui, actions: &mut Vec<_>| actions.extend(panels.show(ui.ctx(), &status(), None)),
        Vec::new(),
    );
    harness.run();
    harness
}

#[test]
fn the_overlay_shows_the_device_the_figures_and_the_governor() {
    let harness = overlay();
    for text in ["AVX2, 2 threads", "1.23", "56.8", "0.012", "900", "50% resolution"] {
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
    let show =
        |ui: &mut egui::Ui| drop(Panels { timings: true, help: true }.show(ui.ctx(), &status(), Some("a notice")));
    let mut harness = Harness::builder().with_size([20.0, 20.0]).build_ui(show);
    harness.run_steps(3);
    assert!(harness.query_by_label("a notice").is_some());
}
