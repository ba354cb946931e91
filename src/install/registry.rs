//! Registering with Windows.

use std::path::{Path, PathBuf};

use windows_registry::CURRENT_USER;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    SPI_SETSCREENSAVEACTIVE, SPI_SETSCREENSAVETIMEOUT, SystemParametersInfoW,
};

use super::{Change, Job, launch, missing_program, read};
use crate::error::{Context, Error, Result};
use crate::mode::Mode;
use crate::system::daemon::Daemon;

const DESKTOP: &str = r"Control Panel\Desktop";
/// What `install` replaced, for `uninstall` to put back. An empty text stands for no value.
const EARLIER: &str = r"Software\noisedrift\Replaced";
const NAMES: [&str; 3] = ["SCRNSAVE.EXE", "ScreenSaveActive", "ScreenSaveTimeOut"];
const FAILED: &str = "cannot write to the registry";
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

    let (saver, [current, _, timeout]) = (saver.display().to_string(), NAMES.map(|name| get(DESKTOP, name)));
    if installs {
        let timeout = timeout.filter(|seconds| seconds != "0").unwrap_or("600".into());
        let wanted = NAMES.into_iter().zip([saver, "1".into(), timeout]);
        changes.extend(wanted.filter(|(name, value)| get(DESKTOP, name).as_ref() != Some(value)).map(replace));
    } else if CURRENT_USER.open(EARLIER).is_ok() {
        // A saver that the user has chosen since stays.
        let is_chosen = current.is_some_and(|current| current.eq_ignore_ascii_case(&saver));
        let restore = move || {
            for name in NAMES.into_iter().filter(|_| is_chosen) {
                get(EARLIER, name).map_or(Ok(()), |earlier| set(name, &earlier))?;
            }
            CURRENT_USER.remove_tree(r"Software\noisedrift").context(FAILED)
        };
        changes.push(Change { what: "put the earlier screensaver settings back".into(), make: Box::new(restore) });
    }
    Ok(changes)
}

pub fn advice(_: &Path, Job { mode, .. }: Job) -> Result<Vec<String>> {
    Ok(vec![match mode == Mode::Wallpaper {
        true => "It starts at login.".into(),
        false => "The wait, the preview and locking are in Windows' Screen Saver Settings.".into(),
    }])
}

fn get(key: &str, name: &str) -> Option<String> {
    CURRENT_USER.open(key).and_then(|key| key.get_string(name)).ok()
}

fn replace((name, value): (&'static str, String)) -> Change {
    let what = format!(r"set HKCU\{DESKTOP}\{name} to {value}");
    let make = move || {
        let earlier = get(DESKTOP, name).unwrap_or_default();
        CURRENT_USER.create(EARLIER).and_then(|key| key.set_string(name, &earlier)).context(FAILED)?;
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
