//! What the director asks of the thread that has the disk, and what it hears back.

use std::ffi::OsString;
use std::path::PathBuf;

use super::unsaved::Changes;
use crate::engine::Exhibit;
use crate::error::{Error, Result};
use crate::scene::{Palette, Scene};
use crate::settings::Settings;

pub enum Errand {
    Show(PathBuf, Cause),
    /// To the scene after or before the one last shown.
    Step {
        is_backwards: bool,
    },
    Palette(Option<OsString>),
    /// Looks for files that were saved.
    Check,
    Remember(Changes),
    SaveAs(String, Box<Scene>),
    ListScenes,
    /// Returns what to tell the user.
    Write(Box<dyn FnOnce() -> Result<String> + Send>),
}

/// Why a scene is shown.
#[derive(Clone, Copy)]
pub enum Cause {
    User,
    Settings,
    /// Its turn began when the clock showed `since`.
    Playlist {
        seed: u32,
        since: f64,
        fade_seconds: f64,
    },
}

pub enum News {
    Scene(PathBuf, Cause, Result<Box<Scene>>),
    /// The scene that is playing, read again.
    Reloaded(Box<Scene>),
    /// Why its files, as last saved, cannot be used.
    Problem(Option<Error>),
    Palette(Option<Palette>),
    /// The text by which the settings can find the palette that the user chose.
    PaletteChosen(Option<String>),
    Settings {
        earlier: Box<Settings>,
        now: Box<Settings>,
    },
    Playlist(Option<Vec<PathBuf>>),
    Dwell(f64),
    Exhibits(Vec<Exhibit>),
    Message(String),
}
