//! The commands that stay in the background, of which a user has one each. A lock says that one is
//! running, and a file beside it asks it to end: no process is ever known by a number that may be stale.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{files, interrupt, threads};
use crate::error::{Context, Error, Result};

const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// Several of a resident's own looks.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resident {
    Idle,
    Wallpaper,
}

/// Held for as long as it runs.
pub struct Seat {
    resident: Resident,
    _lock: File,
}

impl Resident {
    pub const ALL: [Self; 2] = [Self::Idle, Self::Wallpaper];

    pub fn command(self) -> &'static str {
        ["idle", "wallpaper"][self as usize]
    }

    fn file(self, extension: &str) -> PathBuf {
        let folder = dirs::runtime_dir().or_else(dirs::cache_dir).unwrap_or_else(std::env::temp_dir);
        folder.join("noisedrift").join(self.command()).with_extension(extension)
    }

    /// `None` if one is running already.
    pub fn take_seat(self) -> Result<Option<Seat>> {
        let path = self.file("lock");
        path.parent().map_or(Ok(()), files::make_folder)?;
        let failed = format!("cannot lock {}", path.display());
        let lock = File::options().append(true).read(true).create(true).open(&path).context(&failed)?;
        // Whoever asks whether one is running holds the lock for a moment.
        for _ in 0..3 {
            match lock.try_lock() {
                Ok(()) => {
                    let _ = std::fs::remove_file(self.file("stop"));
                    return Ok(Some(Seat { resident: self, _lock: lock }));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOOK_INTERVAL),
                Err(TryLockError::Error(cause)) => return Err(cause).context(failed),
            }
        }
        Ok(None)
    }

    pub fn is_running(self) -> bool {
        File::open(self.file("lock")).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Waits until it has ended.
    pub fn stop(self) -> Result<()> {
        files::write(&self.file("stop"), "")?;
        let started = Instant::now();
        while self.is_running() {
            if started.elapsed() > PATIENCE {
                return Err(Error::Failure(format!("`noisedrift {}` does not end", self.command())));
            }
            std::thread::sleep(LOOK_INTERVAL);
        }
        Ok(())
    }
}

impl Seat {
    pub fn is_asked_to_leave(&self) -> bool {
        self.resident.file("stop").exists()
    }

    /// Keeps the seat until the process ends, and takes a request to leave as Ctrl-C.
    pub fn keep(self) -> Result<()> {
        let watch = move || {
            loop {
                std::thread::sleep(Duration::from_secs(1));
                if self.is_asked_to_leave() {
                    interrupt::request();
                }
            }
        };
        threads::spawn("seat", watch).map(drop)
    }
}
