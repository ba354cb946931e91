//! Ending the process while another thread may be stuck in a graphics driver.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{atomic_file, quarantine};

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
    #[cfg(unix)]
    if let (true, Ok(program)) = (RESTARTS.load(Ordering::Relaxed), super::program::path()) {
        quarantine::remove_recent_markers();
        let mut command = std::process::Command::new(program);
        let cause = std::os::unix::process::CommandExt::exec(command.args(std::env::args_os().skip(1)));
        super::note(format_args!("cannot start again: {cause}"));
    }
    now(1)
}
