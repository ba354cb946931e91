//! Registering with XScreenSaver, and with the desktops that read screensavers' desktop files.

use std::path::Path;

use super::{Change, read, xscreensaver};
use crate::error::{Error, Result};

const DESKTOP_FILE: &str = include_str!("../../packaging/hack.desktop");
/// The program's place in that file, which is the Debian package's.
const PACKAGED: &str = "/usr/libexec/xscreensaver/noisedrift";

/// With no `program`, the changes that uninstall.
pub fn changes(program: Option<&Path>) -> Result<Vec<Change>> {
    if cfg!(target_os = "macos") {
        return Err(Error::failure("there is no screensaver for macOS"));
    }
    let (home, data) =
        dirs::home_dir().zip(dirs::data_dir()).ok_or_else(|| Error::failure("this account has no home folder"))?;
    let program = program.map(as_text).transpose()?;
    let list = home.join(".xscreensaver");
    let earlier = read(&list)?;
    let mut changes = Vec::new();
    if earlier.is_some() || is_on_path("xscreensaver") {
        let command = program.map(|program| format!("{} --root", for_xscreensaver(program)));
        let edited = xscreensaver::edit(earlier.as_deref().unwrap_or_default(), command.as_deref());
        let what = if program.is_some() { "add noisedrift to" } else { "remove noisedrift from" };
        // A file that held only our entry was ours. A link is the user's, whatever it holds.
        let is_kept = !edited.is_empty() || list.is_symlink() || earlier.is_some_and(|earlier| earlier.is_empty());
        changes.extend(Change::to_file(format!("{what} {}", list.display()), &list, is_kept.then_some(edited))?);
    }
    let entry = data.join("applications/screensavers/noisedrift.desktop");
    changes.extend(Change::to_own_file(&entry, program.map(|program| desktop_file(program).into()))?);
    Ok(changes)
}

pub fn advice(program: &Path) -> Result<String> {
    let saver = format!("{} saver", shell_word(as_text(program)?));
    let (as_one_word, in_background) = (shell_word(&saver), shell_word(&format!("{saver} &")));
    Ok(format!(
        "XScreenSaver: choose Noisedrift in xscreensaver-settings.
swayidle: add to its arguments
    timeout 300 {in_background}
hypridle: add to hypridle.conf
    listener {{
        timeout = 300
        on-timeout = {saver}
    }}
xss-lock: add to its arguments
    --notifier {as_one_word}
GNOME and KDE have no way to register a screensaver. Bind this command to a key:
    {saver}
On KDE it can also be the script that Power Management runs when the computer is inactive.

noisedrift does not lock the screen.
"
    ))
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

fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

fn is_plain(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-+".contains(letter))
}

/// With no backslash, which XScreenSaver would take for its own.
fn shell_word(text: &str) -> String {
    if is_plain(text) { text.into() } else { format!("'{}'", text.replace('\'', r#"'"'"'"#)) }
}

/// XScreenSaver looks for the first word as a file, and knows no quotes there. Unlike `env`,
/// `nice` takes any name for a program.
fn for_xscreensaver(program: &str) -> String {
    if is_plain(program) { program.into() } else { format!("nice -n 0 {}", shell_word(program)) }
}

fn desktop_file(program: &str) -> String {
    let escaped = program.replace('"', r#"\\""#).replace('`', r"\\`").replace('$', r"\\$").replace('%', "%%");
    let command = if is_plain(program) { escaped } else { format!("\"{escaped}\"") };
    let line = |line: &str| match line.split_once('=') {
        Some(("Exec", value)) => format!("Exec={}\n", value.replace(PACKAGED, &command)),
        Some(("TryExec", _)) => format!("TryExec={program}\n"),
        _ => format!("{line}\n"),
    };
    DESKTOP_FILE.lines().map(line).collect()
}
