//! Registering with XScreenSaver, and advice for the other hosts.

use std::path::Path;

use super::xscreensaver::{self, shell_word};
use super::{Change, read};
use crate::error::{Error, Result};

/// Version 0.1 wrote it for MATE and Xfce. They run no program outside their own folders, and it
/// hides the package's working one.
const USELESS_DESKTOP_FILE: &str = "applications/screensavers/noisedrift.desktop";

pub fn changes(program: &Path, installs: bool) -> Result<Vec<Change>> {
    if cfg!(target_os = "macos") {
        return Err(Error::failure("there is no screensaver for macOS"));
    }
    let (home, data) =
        dirs::home_dir().zip(dirs::data_dir()).ok_or_else(|| Error::failure("this account has no home folder"))?;
    let list = home.join(".xscreensaver");
    let earlier = read(&list)?;
    let mut changes = Vec::new();
    if earlier.is_some() || is_on_path("xscreensaver") {
        let file = earlier.as_deref().unwrap_or_default();
        let (edited, what) = match installs {
            true => (xscreensaver::add(file, as_text(program)?), "add noisedrift to"),
            false => (xscreensaver::remove(file, &program.to_string_lossy()), "remove noisedrift from"),
        };
        // A file that held only our entry was ours. A link is the user's, whatever it holds.
        let is_kept = !edited.is_empty() || earlier.is_some_and(|earlier| earlier.is_empty() || list.is_symlink());
        changes.extend(Change::to_file(format!("{what} {}", list.display()), &list, is_kept.then_some(edited))?);
    }
    let entry = data.join(USELESS_DESKTOP_FILE);
    if read(&entry)?.is_some_and(|text| is_as_we_wrote_it(&String::from_utf8_lossy(&text))) {
        changes.extend(Change::to_own_file(&entry, None)?);
    }
    Ok(changes)
}

/// The user may have put one of their own there, say to give the packaged saver flags.
fn is_as_we_wrote_it(desktop_file: &str) -> bool {
    fn settled(text: &str) -> impl Iterator<Item = &str> {
        let names_the_program =
            |line: &str| line.starts_with("TryExec=") || (line.starts_with("Exec=") && line.ends_with(" --root"));
        text.lines().filter(move |line| !names_the_program(line))
    }
    settled(desktop_file).eq(settled(include_str!("../../packaging/hack.desktop")))
}

pub fn advice(program: &Path) -> Result<String> {
    let saver = format!("{} saver", shell_word(as_text(program)?));
    let (as_one_word, in_background) = (shell_word(&saver), shell_word(&format!("{saver} &")));
    Ok(format!(
        "XScreenSaver: choose Noisedrift in xscreensaver-settings.
MATE and Xfce run only screensavers in their own folders: install the Debian package.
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
