//! What the director asks of the thread that has the disk, and what it hears back.

use std::ffi::OsString;
use std::path::PathBuf;

use super::library::ChosenPalette;
use super::tunings::Retunings;
use super::unsaved::Changes;
use crate::engine::Exhibit;
use crate::error::{Error, Result};
use crate::scene::{Palette, Scene, Tuning};
use crate::settings::{Role, Settings};

pub enum Errand {
    Show(PathBuf, Cause),
    /// To the scene after or before the one last shown.
    Step {
        is_backwards: bool,
    },
    Open(PathBuf),
    Palette(Option<OsString>, Choosing),
    /// Looks for files that were saved.
    Check,
    Remember(Changes),
    RememberTunings(Retunings),
    /// Tries again to save the settings and tunings whose save has failed.
    RetrySaves,
    Save(PathBuf, Tuning),
    /// `scene` begins when the clock shows `since`, and holds the tuning that is kept under `tuned`.
    SaveAs {
        name: String,
        scene: Box<Scene>,
        tuned: String,
        since: f64,
        role: Option<Role>,
    },
    /// Gives a scene's file another name, or with none moves it to the trash.
    Move(PathBuf, Option<String>),
    ListScenes,
    ListPalettes(Vec<String>),
    /// Returns what to tell the user.
    Write(Box<dyn FnOnce() -> Result<String> + Send>),
}

/// How the user came by a palette.
#[derive(Clone, Copy, PartialEq)]
pub enum Choosing {
    Afresh,
    ByEditing,
    /// A dropped palette shows in this window only.
    ByDropping,
    /// `is_saved` is false if the earlier palette showed in this window only.
    ByUndoing {
        is_saved: bool,
    },
}

/// Why a scene is shown.
#[derive(Clone, Copy)]
pub enum Cause {
    /// The user chose it in the panel or with the arrow keys, so it becomes the `scene` setting.
    User,
    /// It shows in this window only, like a dropped file, and the settings stay as they are.
    Opened,
    Settings,
    /// It was on screen when the clock showed `since`.
    Saved {
        since: f64,
    },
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
    /// Without a way of choosing, it comes from the settings or from a file that was saved.
    Palette(Option<ChosenPalette>, Option<Choosing>),
    /// For a scene from a picture or a link, which keeps a palette of its own. `None` is the one that it came with.
    PaletteOfSnapshot(Option<Palette>),
    /// The tuning that was kept under the first key now belongs under the second, or is in a scene's file.
    TuningMoved(String, Option<String>),
    Settings {
        earlier: Box<Settings>,
        now: Box<Settings>,
    },
    Playlist(Option<Vec<PathBuf>>),
    /// The same, but the scene on screen plays on.
    PlaylistRenamed(Option<Vec<PathBuf>>),
    Dwell(f64),
    Exhibits(Vec<Exhibit>),
    Swatches(Vec<(String, Palette)>),
    Message(String),
}
