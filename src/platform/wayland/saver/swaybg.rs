//! Keeping the wallpaper above swaybg, which shows the background of sway's default configuration on the same layer.
//! No protocol raises a surface within its layer. The newest one is on top, except up to sway 1.9, where the oldest is.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::platform::processes;
use crate::system::{note, tool};

/// The time that swaybg gets to make its surface on an output before we make ours.
const HEAD_START: Duration = Duration::from_millis(1500);

pub enum Swaybg {
    /// Our surfaces must be the newer ones. sway starts swaybg again whenever it reloads its configuration.
    MustBeOlder {
        /// The folder in `/proc` of each swaybg that was running at the last check.
        known: Vec<PathBuf>,
        /// When each output was first found without a surface of ours.
        waiting_since: HashMap<u64, Instant>,
    },
    /// Our surfaces must be the older ones, so we ask sway to restart swaybg after making one.
    MustBeNewer { has_made_surface: bool },
}

impl Swaybg {
    /// `offers` says whether the compositor has an interface.
    pub fn new(offers: impl Fn(&str) -> bool) -> Self {
        // sway 1.10 added this interface. It is a better sign than the version, which forks number in their own way.
        match std::env::var_os("SWAYSOCK").is_some() && !offers("ext_foreign_toplevel_list_v1") {
            true => Self::MustBeNewer { has_made_surface: false },
            false => Self::MustBeOlder { known: running(), waiting_since: HashMap::new() },
        }
    }

    /// Whether our surface for this output is to be made now.
    pub fn admits(&mut self, output: u64) -> bool {
        match self {
            Self::MustBeOlder { known, waiting_since } => {
                let since = waiting_since.entry(output).or_insert_with(Instant::now);
                known.is_empty() || since.elapsed() >= HEAD_START
            }
            Self::MustBeNewer { has_made_surface } => {
                *has_made_surface = true;
                true
            }
        }
    }

    /// Call this when one of our surfaces is configured. sway configures every layer surface on an output whenever
    /// another appears there. Returns whether our surfaces must be made again.
    pub fn check_order(&mut self) -> bool {
        match self {
            Self::MustBeOlder { known, waiting_since } => {
                let before = std::mem::replace(known, running());
                let has_started = known.iter().any(|process| !before.contains(process));
                if has_started {
                    waiting_since.clear();
                }
                has_started
            }
            Self::MustBeNewer { has_made_surface } => {
                if std::mem::take(has_made_surface) && !running().is_empty() {
                    restart();
                }
                false
            }
        }
    }
}

/// If no background is configured, sway starts swaybg with no arguments, and it then shows nothing.
fn running() -> Vec<PathBuf> {
    let has_arguments = |line: Vec<u8>| line.iter().filter(|&&byte| byte == 0).count() > 1;
    let folders = processes::in_session(&["swaybg"]).map(|(_, folder)| folder);
    folders.filter(|folder| std::fs::read(folder.join("cmdline")).is_ok_and(has_arguments)).collect()
}

/// sway restarts swaybg whenever a background is set. No output has this name, so the user's backgrounds stay as they are.
fn restart() {
    if let Err(cause) = tool::output(Command::new("swaymsg").arg("output noisedrift bg #000000 solid_color")) {
        note(format_args!("sway's background may hide the wallpaper: {cause}"));
    }
}
