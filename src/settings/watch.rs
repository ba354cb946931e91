//! Noticing that a file was saved, by looking at it. Unlike change notifications, that works the
//! same for editors that replace the file, for links and on network drives.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Where its links lead, and that file's time and length. In Nix's store all times are the same.
type Stamp = Option<(Option<PathBuf>, SystemTime, u64)>;

#[derive(Default)]
pub struct Watcher {
    files: Vec<(PathBuf, Stamp)>,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((path.canonicalize().ok(), metadata.modified().ok()?, metadata.len()))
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_to_another_file_of_the_same_time_and_length_is_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        let mut watcher = Watcher::new([link.clone()]);
        for name in ["a", "b"] {
            std::fs::File::create(folder.path().join(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let _ = std::fs::remove_file(&link);
            std::os::unix::fs::symlink(name, &link).unwrap();
            assert_eq!([watcher.has_changed(), watcher.has_changed()], [true, false]);
        }
    }
}
