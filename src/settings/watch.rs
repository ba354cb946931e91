//! Noticing that a file was saved.
//!
//! It looks at the few files a few times a second. Unlike change notifications, that works the same
//! for editors that replace the file, for links and on network drives.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(250);

type Stamp = Option<(SystemTime, u64)>;

#[derive(Clone, Default)]
pub struct Watcher {
    files: Vec<(PathBuf, Stamp)>,
    last_look: Option<Instant>,
}

fn stamp(path: &PathBuf) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    pub fn new(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { files: files.into_iter().map(|path| (path.clone(), stamp(&path))).collect(), last_look: None }
    }

    /// `None` if it is too soon to look again; else whether any file has changed since the last look.
    pub fn look(&mut self, now: Instant) -> Option<bool> {
        if self.last_look.is_some_and(|last| now - last < INTERVAL) {
            return None;
        }
        self.last_look = Some(now);
        let mut changed = false;
        for (path, known) in &mut self.files {
            changed |= std::mem::replace(known, stamp(path)) != *known;
        }
        Some(changed)
    }
}
