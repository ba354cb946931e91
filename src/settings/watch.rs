//! Noticing that a file was saved, by looking at it. Unlike change notifications, that works the
//! same for editors that replace the file, for links and on network drives.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct Watcher {
    files: Vec<(PathBuf, Stamp)>,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    pub fn new(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { files: files.into_iter().map(|path| (path.clone(), stamp(&path))).collect() }
    }

    /// Whether any file has changed since the last look.
    pub fn has_changed(&mut self) -> bool {
        let mut has_changed = false;
        for (path, known) in &mut self.files {
            has_changed |= std::mem::replace(known, stamp(path)) != *known;
        }
        has_changed
    }
}
