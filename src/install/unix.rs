//! Setting up on Linux: XScreenSaver's list where that is the screensaver, and otherwise autostart.

use std::path::{Path, PathBuf};

use super::autostart::{self, Entry};
use super::xscreensaver::{self, shell_word};
use super::{Change, hyprland, launch, missing_program, read};
use crate::error::{Error, Result};
use crate::mode::Mode;
use crate::platform::blanking;
use crate::platform::desktop::{Desktop, current_names, has_variable};
use crate::settings::{SettingsFile, saver_delay};
use crate::system::daemon::Daemon;
use crate::system::program;

/// XScreenSaver's list of programs.
fn xscreensaver_list() -> Result<PathBuf> {
    if cfg!(target_os = "macos") {
        return Err(Error::failure("there is nothing to install on macOS; run `noisedrift saver`"));
    }
    Ok(dirs::home_dir().ok_or_else(|| Error::failure("this account has no home folder"))?.join(".xscreensaver"))
}

/// GNOME and KDE may have it installed, and do not use it.
fn uses_xscreensaver(list: &Path) -> bool {
    let is_possible = !matches!(Desktop::current(), Desktop::Gnome | Desktop::Kde) && !has_variable("WAYLAND_DISPLAY");
    is_possible && (list.exists() || program::find("xscreensaver".as_ref()).is_some())
}

pub fn saver(program: &Path, installs: bool) -> Result<Vec<Change>> {
    let list = xscreensaver_list()?;
    let (is_hack, mut changes) = (uses_xscreensaver(&list), Vec::new());
    if is_hack || !installs {
        changes.extend(listing(&list, program, installs)?);
    }
    if !(is_hack && installs) {
        changes.extend(daemon(Daemon::Idle, program, installs)?);
    }
    Ok(changes)
}

pub fn wallpaper(program: &Path, installs: bool) -> Result<Vec<Change>> {
    xscreensaver_list().and_then(|_| daemon(Daemon::Wallpaper, program, installs))
}

fn daemon(daemon: Daemon, program: &Path, installs: bool) -> Result<Vec<Change>> {
    let file = autostart::change(daemon, installs.then(|| as_text(program)).transpose()?)?;
    let process = match installs {
        true => (has_display() && !daemon.is_running()).then(|| launch::start(daemon, program)),
        false => launch::stop(daemon),
    };
    Ok(file.into_iter().chain(process).collect())
}

fn has_display() -> bool {
    has_variable("WAYLAND_DISPLAY") || has_variable("DISPLAY")
}

fn listing(list: &Path, program: &Path, installs: bool) -> Result<Option<Change>> {
    let earlier = read(list)?;
    let file = earlier.as_deref().unwrap_or_default();
    let (edited, what) = match installs {
        true => (xscreensaver::add(file, as_text(program)?), "add noisedrift to"),
        false => (xscreensaver::remove(file, &program.to_string_lossy()), "remove noisedrift from"),
    };
    // A file that held only our entry was ours. A link is the user's, whatever it holds.
    let is_kept = !edited.is_empty() || earlier.is_some_and(|earlier| earlier.is_empty() || list.is_symlink());
    Change::to_file(format!("{what} {}", list.display()), list, is_kept.then_some(edited))
}

pub fn installed(program: &Path) -> Result<Vec<String>> {
    let list = xscreensaver_list()?;
    let listed = listing(&list, program, false)?.map(|_| list.display().to_string());
    let started = Daemon::ALL.into_iter().filter_map(|daemon| {
        let path = autostart::path(daemon).ok().filter(|path| path.exists())?;
        let off = Entry::load(daemon).ok().flatten().and_then(|entry| entry.turned_off_by(&current_names()));
        Some(format!("{}{}", path.display(), off.map(|line| format!(" (turned off by `{line}`)")).unwrap_or_default()))
    });
    Ok(listed.into_iter().chain(started).collect())
}

pub fn faults(program: &Path) -> Vec<Error> {
    let Ok(list) = xscreensaver_list() else { return Vec::new() };
    let program = program.to_string_lossy();
    let mut listed = xscreensaver::programs(&read(&list).ok().flatten().unwrap_or_default(), &program);
    // XScreenSaver looks for a bare name in a folder of its own.
    listed.retain(|path| Path::new(path).is_absolute() && !Path::new(path).exists());
    let started = Daemon::ALL.into_iter().filter_map(|daemon| match Entry::load(daemon) {
        Ok(entry) => entry.filter(|entry| entry.turned_off_by(&current_names()).is_none())?.fault(&program),
        Err(fault) => Some(fault),
    });
    listed.iter().map(|path| missing_program(list.display(), path, Mode::Saver)).chain(started).collect()
}

pub fn advice(program: &Path, mode: Mode) -> Result<Vec<String>> {
    const NO_LOCKER: &str = "noisedrift does not lock the screen.";
    if mode == Mode::Saver && uses_xscreensaver(&xscreensaver_list()?) {
        return Ok(vec!["Choose Noisedrift in xscreensaver-settings.".into(), NO_LOCKER.into()]);
    }
    let daemon = if mode == Mode::Wallpaper { Daemon::Wallpaper } else { Daemon::Idle };
    let (desktop, command) = (Desktop::current(), format!("{} {}", shell_word(as_text(program)?), daemon.command()));
    let add_to = |file: &str, line: &str| format!("To start it at login, add this to {file}:\n    {line}");
    let (this_program, names) = (as_text(program)?, current_names());
    let caveat = Entry::load(daemon)?.and_then(|entry| entry.caveat(this_program, &names));
    let mut lines = vec![match (desktop, caveat) {
        (Desktop::Bare { file, keyword }, _) => add_to(file, &format!("{keyword} {command}")),
        (Desktop::Hyprland, _) => {
            let (file, line) = hyprland::startup_line(&command);
            add_to(file, &line)
        }
        (_, Some(caveat)) => caveat,
        (Desktop::Unknown, None) => {
            format!("It starts at login if this desktop runs autostart files. If not, have it run:\n    {command}")
        }
        _ => "It starts at login.".into(),
    }];
    if mode == Mode::Wallpaper {
        return Ok(lines);
    }
    let stored = SettingsFile::usual().and_then(|file| file.read().ok()).unwrap_or_default().0;
    let after = saver_delay(stored);
    let time = humantime::format_duration;
    lines.push(format!(
        "The screensaver comes after {}; `noisedrift set saver_after MINUTES` changes that.",
        time(after)
    ));
    if let Some(blanks) = blanking::blanks_after(desktop).filter(|&blanks| blanks <= after) {
        lines.push(format!(
            "WARNING: this desktop blanks or locks after {}, so you will not see it. Change either.",
            time(blanks)
        ));
    }
    lines.push(NO_LOCKER.into());
    Ok(lines)
}

fn as_text(program: &Path) -> Result<&str> {
    // XScreenSaver's file has no way to write these.
    program.to_str().filter(|text| !text.contains(|letter: char| letter.is_control() || letter == '\\')).ok_or_else(
        || {
            Error::Failure(format!(
                "{} has a backslash or an unprintable character; move the program",
                program.display()
            ))
        },
    )
}
