//! `noisedrift wallpaper` on Plasma 6. Only the plugin can draw under the icons, so the command chooses the plugin for
//! as long as it runs, and has that start the program with the command's own flags.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::slot::Slot;
use super::{DAEMON, INSTANCE, holds_plugin, plugin};
use crate::error::{Context, Error, Result};
use crate::install::choice::Choices;
use crate::install::unix::as_text;
use crate::install::{Change, make};
use crate::platform::session::Session;
use crate::system::{interrupt, note, program};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// At login the shell may come after the autostart programs.
const SHELL_TIMEOUT: Duration = Duration::from_secs(60);

/// A script that the plugin runs in place of its usual command. See its `contents/code/start`.
pub(super) fn command_file() -> Option<PathBuf> {
    Some(dirs::runtime_dir()?.join("noisedrift/plasma-command"))
}

/// Returns when it is interrupted, after `duration` or at the end of the session, with the earlier wallpaper back.
pub fn run(duration: Option<Duration>) -> Result<()> {
    let file = command_file().ok_or_else(|| Error::failure("XDG_RUNTIME_DIR is not set"))?;
    let (desktops, choices) = (wait_for_desktops()?, Choices::usual()?);
    if desktops.iter().any(|&desktop| holds_plugin(desktop)) {
        note(
            "Noisedrift is Plasma's wallpaper already; `noisedrift set` changes it, and `noisedrift uninstall` ends it",
        );
        return Ok(());
    }
    plugin::missing_modules().into_iter().for_each(note);
    let had_plugin = plugin::is_written();
    let show = || {
        make(Change::to_own_file(&file, Some(own_command()?))?)?;
        make(plugin::write(as_text(&program::path()?)?)?)?;
        desktops.iter().try_for_each(|&desktop| make(choices.set(desktop, plugin::ID)?))?;
        let (session, started) = (Session::join()?, Instant::now());
        while !interrupt::is_requested() && duration.is_none_or(|duration| started.elapsed() < duration) {
            session.check()?;
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    };
    let shown = show();
    desktops.iter().try_for_each(|&desktop| make(choices.restore(desktop)?))?;
    make(Change::to_own_file(&file, None)?)?;
    if !had_plugin {
        make(plugin::remove()?)?;
    }
    // It is the plugin's process that writes the file of `--stats`.
    shown.and_then(|()| DAEMON.await_end_on(INSTANCE))
}

fn wait_for_desktops() -> Result<Vec<Slot>> {
    let started = Instant::now();
    loop {
        match Slot::desktops()? {
            desktops if !desktops.is_empty() => return Ok(desktops),
            _ if started.elapsed() > SHELL_TIMEOUT => return Err(Error::failure("Plasma's shell is not running")),
            _ => interrupt::check().map(|()| std::thread::sleep(POLL_INTERVAL))?,
        }
    }
}

/// This process's command line, in its working folder.
fn own_command() -> Result<Vec<u8>> {
    let line = |words: Vec<OsString>| {
        let words: Vec<Vec<u8>> = words.into_iter().map(OsString::into_vec).collect();
        shlex::bytes::try_join(words.iter().map(Vec::as_slice)).context("cannot pass the flags to Plasma")
    };
    let enter = line(vec!["cd".into(), std::env::current_dir().unwrap_or("/".into()).into()])?;
    let run = line(["exec".into(), program::path()?.into()].into_iter().chain(std::env::args_os().skip(1)).collect())?;
    Ok([enter, run].join(&b'\n'))
}
