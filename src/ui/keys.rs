//! The key bindings, in one table that also makes the help panel.

use egui::Key;

use super::Action::{self, Engine};
use crate::backend::Kind;
use crate::engine::{Command, Direction};

pub struct Binding {
    pub keys: &'static [Key],
    pub help: &'static str,
    action: Action,
}

const fn bind(keys: &'static [Key], help: &'static str, action: Action) -> Binding {
    Binding { keys, help, action }
}

pub const BINDINGS: &[Binding] = &[
    bind(&[Key::Num1], "cuda", Engine(Command::UseBackend(Kind::Cuda))),
    bind(&[Key::Num2], "wgpu", Engine(Command::UseBackend(Kind::Wgpu))),
    bind(&[Key::Num3], "cpu", Engine(Command::UseBackend(Kind::Cpu))),
    bind(&[Key::Num4], "reference", Engine(Command::UseBackend(Kind::Reference))),
    bind(&[Key::Tab], "next back end", Engine(Command::NextBackend)),
    bind(&[Key::K], "folded or textbook GPU kernel", Engine(Command::ToggleKernel)),
    bind(&[Key::H], "timings", Action::ToggleTimings),
    bind(&[Key::S], "settings", Action::ToggleSettings),
    bind(&[Key::ArrowLeft], "previous scene", Engine(Command::Scene(Direction::Previous))),
    bind(&[Key::ArrowRight], "next scene", Engine(Command::Scene(Direction::Next))),
    bind(&[Key::P], "save a screenshot", Engine(Command::Screenshot)),
    bind(&[Key::Space], "pause", Engine(Command::TogglePause)),
    bind(&[Key::F, Key::F11], "full screen", Action::ToggleFullscreen),
    bind(&[Key::Questionmark], "this help", Action::ToggleHelp),
    bind(&[Key::Escape], "leave full screen, then quit", Action::Escape),
    bind(&[Key::Q], "quit", Action::Quit),
];

pub fn action_for(key: Key) -> Option<Action> {
    BINDINGS.iter().find(|binding| binding.keys.contains(&key)).map(|binding| binding.action.clone())
}
