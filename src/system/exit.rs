//! Ending the process while another thread may be stuck in a graphics driver.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{atomic_file, quarantine};
use crate::error::Context;

/// Set on Windows for a process that replaces another, which may not have ended yet.
pub(super) const RESTARTED_VARIABLE: &str = "NOISEDRIFT_RESTARTED";

static RESTARTS: AtomicBool = AtomicBool::new(false);

/// Runs no destructor: a driver's would wait for the device, or run under a thread that is still drawing.
pub fn now(code: u8) -> ! {
    quarantine::remove_recent_markers();
    atomic_file::remove_unfinished();
    signal_hook::low_level::exit(code.into())
}

/// For the wallpaper, which nothing else would start again before the next login.
pub fn restart_after_a_hang() {
    RESTARTS.store(true, Ordering::Relaxed);
}

/// Work that a device has begun cannot be stopped, except by ending the process that gave it.
pub fn after_a_hang() -> ! {
    if cfg!(unix) && RESTARTS.load(Ordering::Relaxed) { restart() } else { now(1) }
}

/// Runs this command again in a new program image, which frees all that the drivers hold.
pub fn restart() -> ! {
    quarantine::remove_recent_markers();
    let started = super::program::path().and_then(|program| {
        let mut command = Command::new(program);
        command.args(std::env::args_os().skip(1));
        #[cfg(unix)]
        let outcome: std::io::Result<()> = Err(std::os::unix::process::CommandExt::exec(&mut command));
        #[cfg(not(unix))]
        let outcome = command.env(RESTARTED_VARIABLE, "1").spawn().map(drop);
        outcome.context("cannot start again")
    });
    now(started.map_err(super::note).map_or(1, |()| 0))
}
