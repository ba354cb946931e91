//! Ctrl-C, SIGTERM and a closed terminal as a request to stop, so that unfinished files are removed and settings saved.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Context, Error, Result};

pub const CANNOT_CATCH: &str = "cannot catch signals";

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn signals() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGTERM].into_iter().chain(hang_up())
}

/// `None` under `nohup`, which asks that it be ignored.
#[cfg(unix)]
#[expect(unsafe_code, reason = "only libc can ask what a signal does")]
fn hang_up() -> Option<c_int> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}

/// From now on the first signal is only noted. A second Ctrl-C ends the process at once.
pub fn catch() -> Result<()> {
    signal_hook::flag::register_conditional_shutdown(SIGINT, 1, REQUESTED.clone()).context(CANNOT_CATCH)?;
    signals()
        .try_for_each(|signal| signal_hook::flag::register(signal, REQUESTED.clone()).map(drop))
        .context(CANNOT_CATCH)
}

#[cfg(unix)]
pub fn ignore(signal: c_int) -> Result<()> {
    signal_hook::flag::register(signal, Arc::new(AtomicBool::new(false))).map(drop).context(CANNOT_CATCH)
}

pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Fails if a stop was requested. It is for work that is useless unless it is finished.
pub fn check() -> Result<()> {
    if is_requested() { Err(Error::failure("interrupted")) } else { Ok(()) }
}

/// Ends the process with `code` if it is still running this long after a signal, as when the GPU has hung.
#[cfg(unix)]
pub fn enforce(code: u8) -> Result<()> {
    const GRACE: std::time::Duration = std::time::Duration::from_millis(1700);
    let mut arriving = signal_hook::iterator::Signals::new(signals()).context(CANNOT_CATCH)?;
    let watch = move || {
        if arriving.forever().next().is_some() {
            std::thread::sleep(GRACE);
            super::note("interrupted");
            super::exit::now(code);
        }
    };
    super::threads::spawn("signals", watch).map(drop)
}

/// Windows ends a process without asking it, and so does a second Ctrl-C.
#[cfg(not(unix))]
pub fn enforce(_code: u8) -> Result<()> {
    Ok(())
}
