//! The panels, driven through their accessibility tree.

mod desktop;
mod editing;
mod overlay;
mod scenes;

use egui::Role;
use egui_kittest::kittest::{NodeT, Queryable};

use super::*;
use crate::backend::{Availability, Kind};
use crate::editor::{EditState, SceneEntry};
use crate::engine::BackendStatus;
use crate::mode::Mode;
use crate::playback::UserFiles;
use crate::render::Kernel;
use crate::scene::{NO_FILES, Palette};
use crate::settings::{Sources, Stored, Value, keys};
use crate::timing::{Percentiles, Quality};

const VIEWS: [&str; 6] = ["Scenes", "Desktop", "Monitors", "Playlist", "Edit", "Export"];

type Harness = egui_kittest::Harness<'static, Window>;

struct Window {
    panels: Panels,
    scene: SceneStatus,
    messages: Messages<'static>,
    actions: Vec<Action>,
}

fn status() -> Status {
    let backend = |kind| BackendStatus {
        kind,
        availability: if kind == Kind::Cuda {
            Availability::Missing("no NVIDIA driver".into())
        } else {
            Availability::Ready
        },
        is_measuring: false,
        recent: (kind == Kind::Cpu).then_some([
            Percentiles { p50: 1.234, p99: 56.78, mean: 2.0 },
            Percentiles { p50: 0.0123, p99: 900.0, mean: 9.0 },
        ]),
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

/// With the text of the settings file.
fn scene_status(settings: &str) -> SceneStatus {
    let (library, sources) = (UserFiles::default(), Sources::new(Stored::parse("", settings).0, Mode::Window));
    let mut tuned = library.load("silk".as_ref()).unwrap();
    // Beyond its slider, and with more digits than a slider shows.
    (tuned.fields[0].frequency, tuned.fields[0].speed) = (200.0, 0.012_345_678);
    tuned.files.push("scenes/silk.toml".into());
    let entry = |(source, scene): (_, crate::scene::Scene)| SceneEntry {
        source,
        scene: scene.into(),
        thumbnail: None,
        is_drawn: true,
    };
    SceneStatus {
        hour: None,
        playing: tuned.clone().into(),
        tuned,
        state: EditState {
            is_tuned: true,
            has_file: true,
            is_own: true,
            can_undo: true,
            can_redo: true,
            ..Default::default()
        },
        palette_text: None,
        swatches: vec![("#ff0000 #0000ff".into(), Palette::find("red blue", NO_FILES).unwrap())],
        gallery: library.gallery_scenes().map(entry).collect(),
        settings: sources.settings(),
        sources,
    }
}

fn harness(panels: Panels, scene: SceneStatus, size: [f32; 2]) -> Harness {
    let show = |ui: &mut egui::Ui, Window { panels, scene, messages, actions }: &mut Window| {
        let mut events = ui.input(|input| input.events.clone());
        actions.extend(panels.intercept(ui.ctx(), &mut events));
        actions.extend(panels.show(ui.ctx(), &status(), || scene.clone(), None, *messages));
    };
    let window = Window { panels, scene, messages: Messages::default(), actions: Vec::new() };
    let builder = egui_kittest::Harness::builder().with_size(size).with_step_dt(0.05).with_max_steps(40);
    let mut harness = builder.build_ui_state(show, window);
    harness.run();
    harness
}

fn open(view: Tab) -> Panels {
    let mut panels = Panels { settings: true, ..Panels::default() };
    panels.app.tab = view;
    panels
}

/// In a window so tall that nothing is scrolled away.
fn app(view: Tab, settings: &str) -> Harness {
    harness(open(view), scene_status(settings), [1400.0, 2000.0])
}

/// Clicks the first widget with each label, and returns all that was asked for since the last call.
fn click(harness: &mut Harness, labels: &[&str]) -> Vec<Action> {
    for label in labels {
        harness.get_all_by_label(label).find(|node| node.accesskit_node().role() != Role::Label).unwrap().click();
        harness.run();
    }
    harness.run();
    std::mem::take(&mut harness.state_mut().actions)
}

fn commands(harness: &mut Harness, labels: &[&str]) -> Vec<EditCommand> {
    let command = |action| if let Action::Engine(Command::Edit(it)) = action { it } else { panic!("{action:?}") };
    click(harness, labels).into_iter().map(command).collect()
}

/// Clicks the middle of a slider's rail, and returns the last command.
fn slide(harness: &mut Harness, label: &str) -> EditCommand {
    harness.get_all_by_role_and_label(Role::Slider, label).last().unwrap().click();
    commands(harness, &[]).pop().unwrap()
}

fn set(key: &'static crate::settings::Key, text: &str) -> EditCommand {
    EditCommand::Set(key, (!text.is_empty()).then(|| key.kind.parse_typed(key.name, text).unwrap()))
}

fn shows(harness: &Harness, text: &str) -> bool {
    harness.query_all_by_label_contains(text).next().is_some()
}

fn press(pos: egui::Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: egui::Modifiers::NONE }
}
