//! The commands that stay in the background. Each runs once on each of a user's displays. A lock file says that one
//! is running, and a file beside it asks it to end, so no process id is stored that could be stale.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::exit::RESTARTED_VARIABLE;
use super::remote::{self, Request};
use super::{files, interrupt, threads};
use crate::error::{Context, Error, Result};
use crate::mode::Mode;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Several times the interval at which a daemon checks for the request.
const TIMEOUT: Duration = Duration::from_secs(15);
/// The characters of a display's name that are escaped in a file name.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'.').add(b'%');

/// The background process of a mode: `idle` for the screensaver, and `wallpaper` for the wallpaper.
#[derive(Clone, Copy)]
pub struct Daemon(pub Mode);

/// The daemon holds this lock for as long as it runs.
pub struct InstanceLock {
    stop_file: PathBuf,
    _lock: File,
}

impl Daemon {
    pub const ALL: [Self; 2] = [Self(Mode::Saver), Self(Mode::Wallpaper)];

    pub fn command(self) -> &'static str {
        if self.0 == Mode::Wallpaper { "wallpaper" } else { "idle" }
    }

    /// `COMMAND@DISPLAY.lock`, or `COMMAND.lock` if displays have no names. `None` is this process's display.
    fn lock_file(self, display: Option<&str>) -> PathBuf {
        let display = display.map(String::from);
        #[cfg(target_os = "linux")]
        let display = display.or_else(super::display::name);
        let display = display.map(|name| format!("@{}", utf8_percent_encode(&name, ESCAPED)));
        folder().join(format!("{}{}.lock", self.command(), display.unwrap_or_default()))
    }

    /// The lock files of the copies that are running, on any display.
    fn held_locks(self) -> Vec<PathBuf> {
        let is_ours = |name: &str| name.starts_with(self.command()) && name.ends_with(".lock");
        let locks =
            files::list(&folder()).filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_ours));
        locks.filter(|path| is_held(path)).collect()
    }

    /// Waits, for a limited time, until the copy that was locked under this name has ended.
    #[cfg(target_os = "linux")]
    pub fn await_end_on(self, name: &str) -> Result<()> {
        self.await_release(&[self.lock_file(Some(name))])
    }

    /// Returns `None` if one is running on this display already. A copy that draws in something other than a display
    /// gives a `name` for that, which `doctor` shows.
    pub fn lock_instance(self, name: Option<&str>) -> Result<Option<InstanceLock>> {
        let path = self.lock_file(name);
        path.parent().map_or(Ok(()), files::make_folder)?;
        let failed = format!("cannot lock {}", path.display());
        let lock = File::options().append(true).read(true).create(true).open(&path).context(&failed)?;
        // A process that only checks whether a daemon is running holds the lock for a moment, so this tries again.
        let is_restart = std::env::var_os(RESTARTED_VARIABLE).is_some();
        for _ in 0..if is_restart { 200 } else { 20 } {
            match lock.try_lock() {
                Ok(()) => {
                    let stop_file = path.with_extension("stop");
                    let _ = std::fs::remove_file(&stop_file);
                    remote::listen(&path, is_restart);
                    return Ok(Some(InstanceLock { stop_file, _lock: lock }));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(POLL_INTERVAL),
                Err(TryLockError::Error(cause)) => return Err(cause).context(failed),
            }
        }
        Ok(None)
    }

    /// Whether it is running on this process's display.
    pub fn is_running(self) -> bool {
        is_held(&self.lock_file(None))
    }

    /// One entry for each running copy: its command, and its display if that is not this process's.
    pub fn running_copies(self) -> Vec<String> {
        let (own, command) = (self.lock_file(None), self.command());
        let describe = |lock: PathBuf| match lock.file_stem().and_then(|name| name.to_str()?.split_once('@')) {
            Some((_, display)) if lock != own => {
                format!("{command} on {}", percent_decode_str(display).decode_utf8_lossy())
            }
            _ => command.into(),
        };
        self.held_locks().into_iter().map(describe).collect()
    }

    /// Sends the request to it on every display. Returns false if it is running on none.
    pub fn send(self, request: Request) -> Result<bool> {
        let locks = self.held_locks();
        locks.iter().try_for_each(|lock| request.send(lock)).map(|()| !locks.is_empty())
    }

    /// Ends it on every display, and waits until it has ended.
    pub fn stop(self) -> Result<()> {
        let locks = self.held_locks();
        locks.iter().try_for_each(|lock| files::write(&lock.with_extension("stop"), ""))?;
        self.await_release(&locks)
    }

    fn await_release(self, locks: &[PathBuf]) -> Result<()> {
        let started = Instant::now();
        while locks.iter().any(|lock| is_held(lock)) {
            if started.elapsed() > TIMEOUT {
                return Err(Error::Failure(format!("`noisedrift {}` does not end", self.command())));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }
}

fn folder() -> PathBuf {
    dirs::runtime_dir().or_else(dirs::cache_dir).unwrap_or_else(std::env::temp_dir).join("noisedrift")
}

fn is_held(lock_file: &Path) -> bool {
    File::open(lock_file).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

impl InstanceLock {
    pub fn is_asked_to_stop(&self) -> bool {
        self.stop_file.exists()
    }

    /// Keeps the lock until the process ends, and treats a request to end like Ctrl-C.
    pub fn keep(self) -> Result<()> {
        let watch = move || {
            loop {
                std::thread::sleep(Duration::from_secs(1));
                if self.is_asked_to_stop() {
                    interrupt::request();
                }
            }
        };
        threads::spawn("instance", watch).map(drop)
    }
}
