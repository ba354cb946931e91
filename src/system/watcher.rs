//! Noticing that files were saved, by polling. Unlike change notifications, that works the same for editors that
//! replace the file, for links and on network drives.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::sync::lock;

/// Where its links lead, and that file's time and length. In Nix's store all times are the same.
type Stamp = Option<(Option<PathBuf>, SystemTime, u64)>;

#[derive(Clone, Default)]
struct State {
    files: Vec<(PathBuf, Stamp)>,
    is_changing: bool,
}

/// Clones share their state, so that one can be polled on another thread.
#[derive(Clone, Default)]
pub struct Watcher(Arc<Mutex<State>>);

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((path.canonicalize().ok(), metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    pub fn new(files: impl IntoIterator<Item = PathBuf>) -> Self {
        let watcher = Self::default();
        watcher.watch(files);
        watcher
    }

    /// A copy that shares nothing with this one.
    pub fn duplicate(&self) -> Self {
        Self(Arc::new(lock(&self.0).clone().into()))
    }

    /// Replaces the list of files, which need not exist yet.
    pub fn watch(&self, files: impl IntoIterator<Item = PathBuf>) {
        lock(&self.0).files = files.into_iter().map(|path| (path.clone(), stamp(&path))).collect();
    }

    /// True once the files have changed and then stayed the same for one more call. An editor may empty or remove a
    /// file for a moment while it saves.
    pub fn has_changed(&self) -> bool {
        let (mut state, mut is_changing) = (lock(&self.0), false);
        for (path, known) in &mut state.files {
            is_changing |= std::mem::replace(known, stamp(path)) != *known;
        }
        std::mem::replace(&mut state.is_changing, is_changing) && !is_changing
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_to_another_file_of_the_same_time_and_length_is_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        let watcher = Watcher::new([link.clone()]);
        for name in ["a", "b"] {
            std::fs::File::create(folder.path().join(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let _ = std::fs::remove_file(&link);
            std::os::unix::fs::symlink(name, &link).unwrap();
            assert_eq!([(); 3].map(|()| watcher.has_changed()), [false, true, false]);
        }
    }
}
