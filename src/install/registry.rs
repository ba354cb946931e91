//! Registering with Windows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use windows_registry::CURRENT_USER;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    SPI_SETSCREENSAVEACTIVE, SPI_SETSCREENSAVETIMEOUT, SystemParametersInfoW,
};

use super::{Change, Job, launch, missing_program, read};
use crate::error::{Context, Error, Result};
use crate::mode::Mode;
use crate::platform::blanking::Blanking;
use crate::platform::windows::power::{DESKTOP, locks_with_saver, saver_timeout};
use crate::settings::{SettingsFile, default_delay, describe_delay};
use crate::system::daemon::Daemon;

/// What `install` replaced, for `uninstall` to put back. An empty text stands for no value.
const EARLIER: &str = r"Software\noisedrift\Replaced";
/// What `install` wrote. A value that differs from it is the user's.
const WRITTEN: &str = r"Software\noisedrift\Written";
const NAMES: [&str; 3] = ["SCRNSAVE.EXE", "ScreenSaveActive", "ScreenSaveTimeOut"];
pub(super) const FAILED: &str = "cannot write to the registry";
const AT_LOGIN: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";
const WALLPAPER: &str = "Noisedrift wallpaper";

/// Returns the path of the installed copy of the program called `name`, and the change that writes or removes it.
fn copy(name: &str, program: &Path, installs: bool) -> Result<(PathBuf, Option<Change>)> {
    let folder = dirs::data_local_dir().ok_or_else(|| Error::failure("this account has no folder for programs"))?;
    let path = folder.join("noisedrift").join(name);
    let contents = installs.then(|| without_console(read(program)?.unwrap_or_default())).transpose()?;
    Change::to_own_file(&path, contents).map(|change| (path, change))
}

pub fn changes(program: &Path, Job { mode, installs, .. }: Job) -> Result<Vec<Change>> {
    if mode == Mode::Wallpaper { wallpaper(program, installs) } else { saver(program, installs) }
}

fn wallpaper(program: &Path, installs: bool) -> Result<Vec<Change>> {
    let (path, file) = copy("noisedrift-wallpaper.exe", program, installs)?;
    let daemon = Daemon(Mode::Wallpaper);
    // A program that is running can be neither replaced nor removed.
    let stop = launch::stop(daemon).filter(|_| file.is_some() || !installs);
    let is_down = stop.is_some() || !daemon.is_running();
    let start = (installs && is_down).then(|| launch::start(daemon, &path));
    let line = installs.then(|| format!("\"{}\" wallpaper", path.display()));
    let login = (get(AT_LOGIN, WALLPAPER) != line).then(|| Change {
        what: format!(r"{} HKCU\{AT_LOGIN}\{WALLPAPER}", if installs { "set" } else { "remove" }),
        make: Box::new(move || {
            let key = CURRENT_USER.create(AT_LOGIN).context(FAILED)?;
            line.map_or_else(|| key.remove_value(WALLPAPER), |line| key.set_string(WALLPAPER, &line)).context(FAILED)
        }),
    });
    Ok([stop, file, login, start].into_iter().flatten().collect())
}

fn installed_saver() -> Option<String> {
    get(DESKTOP, NAMES[0]).filter(|saver| saver.to_lowercase().ends_with("noisedrift.scr"))
}

pub fn installed(_: &Path) -> Result<Vec<String>> {
    Ok(installed_saver().into_iter().chain(get(AT_LOGIN, WALLPAPER)).collect())
}

pub fn faults(_: &Path) -> Vec<Error> {
    let wallpaper = get(AT_LOGIN, WALLPAPER).and_then(|line| line.split('"').nth(1).map(String::from));
    let fault = |(program, mode): (Option<String>, Mode)| {
        let program = program.filter(|path| Path::new(path).is_absolute() && !Path::new(path).exists())?;
        Some(missing_program("Windows", &program, mode))
    };
    [(installed_saver(), Mode::Saver), (wallpaper, Mode::Wallpaper)].into_iter().filter_map(fault).collect()
}

fn saver(program: &Path, installs: bool) -> Result<Vec<Change>> {
    let (saver, file) = copy("noisedrift.scr", program, installs)?;
    let mut changes: Vec<Change> = file.into_iter().collect();

    // Where the session locks with the screensaver, the other two values decide whether and when it locks.
    let (saver, changeable) = (saver.display().to_string(), if locks_with_saver() { 1 } else { NAMES.len() });
    if installs {
        let wanted = NAMES.into_iter().zip([saver, "1".into(), timeout().to_string()]).take(changeable);
        changes.extend(wanted.filter(|(name, value)| get(DESKTOP, name).as_ref() != Some(value)).map(replace));
    } else if CURRENT_USER.open(EARLIER).is_ok() {
        // A saver or a delay that the user has chosen since stays.
        let is_chosen = get(DESKTOP, NAMES[0]).is_some_and(|current| current.eq_ignore_ascii_case(&saver));
        let is_ours =
            move |name: &&str| is_chosen && (*name == NAMES[0] || get(WRITTEN, name).is_none() || is_as_written(name));
        let restore = move || {
            for name in NAMES.into_iter().take(changeable).filter(is_ours) {
                get(EARLIER, name).map_or(Ok(()), |earlier| set(name, &earlier))?;
            }
            CURRENT_USER.remove_tree(r"Software\noisedrift").context(FAILED)
        };
        changes.push(Change { what: "put the earlier screensaver settings back".into(), make: Box::new(restore) });
    }
    Ok(changes)
}

/// In seconds: `saver_after`, or else the delay that the user has set in Windows, or else one that is well within the
/// display's timeout.
fn timeout() -> u64 {
    let users = SettingsFile::usual_values().chosen_delay().or(saver_timeout().filter(|_| !is_as_written(NAMES[2])));
    users.unwrap_or_else(|| default_delay(Blanking::of_desktop()).0).as_secs().max(1)
}

fn is_as_written(name: &str) -> bool {
    get(WRITTEN, name).is_some_and(|written| get(DESKTOP, name) == Some(written))
}

/// For `doctor`.
pub fn delay() -> String {
    saver_timeout().map_or("never".into(), |timeout| describe_delay(Some(timeout)))
}

pub fn starts_wallpaper_at_login() -> bool {
    get(AT_LOGIN, WALLPAPER).is_some()
}

pub fn advice(_: &Path, Job { mode, .. }: Job) -> Result<Vec<String>> {
    if mode == Mode::Wallpaper {
        return Ok(vec!["It starts at login.".into()]);
    }
    let delay = match (locks_with_saver(), saver_timeout()) {
        (true, None) => "Turning the screensaver on would make Windows lock the screen, so that is left to you.".into(),
        (true, Some(_)) => {
            format!("The screensaver comes after {}. Windows locks then, so that stays as it is.", delay())
        }
        (false, _) => format!("The screensaver comes after {}.", describe_delay(Some(Duration::from_secs(timeout())))),
    };
    Ok(vec![delay, "The wait, the preview and locking are in Windows' Screen Saver Settings.".into()])
}

pub(super) fn get(key: &str, name: &str) -> Option<String> {
    CURRENT_USER.open(key).and_then(|key| key.get_string(name)).ok()
}

fn replace((name, value): (&'static str, String)) -> Change {
    let what = format!(r"set HKCU\{DESKTOP}\{name} to {value}");
    let make = move || {
        let record =
            |key, text: &str| CURRENT_USER.create(key).and_then(|key| key.set_string(name, text)).context(FAILED);
        if !is_as_written(name) {
            record(EARLIER, &get(DESKTOP, name).unwrap_or_default())?;
        }
        record(WRITTEN, &value)?;
        set(name, &value)
    };
    Change { what, make: Box::new(make) }
}

#[expect(unsafe_code, reason = "Win32 is a C API")]
fn set(name: &str, value: &str) -> Result<()> {
    let desktop = CURRENT_USER.create(DESKTOP).context(FAILED)?;
    if value.is_empty() { desktop.remove_value(name) } else { desktop.set_string(name, value) }.context(FAILED)?;
    // Windows reads these two from the registry only at login.
    let live = [(NAMES[1], SPI_SETSCREENSAVEACTIVE), (NAMES[2], SPI_SETSCREENSAVETIMEOUT)];
    if let Some(((_, action), number)) =
        live.into_iter().find(|(known, _)| *known == name).zip(value.parse::<u32>().ok())
    {
        // SAFETY: these actions take a number and no pointer.
        unsafe { SystemParametersInfoW(action, number, std::ptr::null_mut(), 0) };
    }
    Ok(())
}

/// A `.scr` is this same program marked as a GUI one, for which Windows opens no console.
fn without_console(mut program: Vec<u8>) -> Result<Vec<u8>> {
    const HEADER_POINTER: usize = 0x3c;
    const SUBSYSTEM: usize = 92;
    const WINDOWS_GUI: u16 = 2;
    let pointer = program.get(HEADER_POINTER..).and_then(|bytes| bytes.first_chunk()).copied();
    let header = pointer.and_then(|pointer| program.get_mut(u32::from_le_bytes(pointer) as usize..));
    let subsystem = header
        .filter(|header| header.starts_with(b"PE\0\0"))
        .and_then(|header| header.get_mut(SUBSYSTEM..SUBSYSTEM + 2));
    subsystem
        .ok_or_else(|| Error::failure("this program's file is damaged"))?
        .copy_from_slice(&WINDOWS_GUI.to_le_bytes());
    Ok(program)
}
