//! Writing files that are whole or absent.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use crate::error::{Context, Result};
use crate::sync::lock;

const PREFIX: &str = ".noisedrift-";
const SUFFIX: &str = ".part";
const RANDOM_LETTERS: usize = 8;
/// The limit on a chain of links, which is the same as Linux's.
const MOST_LINKS: usize = 40;

/// The temporary files that this process is writing.
static UNFINISHED: Mutex<Vec<Weak<Path>>> = Mutex::new(Vec::new());

/// For an exit that runs no destructors.
pub(super) fn remove_unfinished() {
    lock(&UNFINISHED).iter().filter_map(Weak::upgrade).for_each(|path| _ = std::fs::remove_file(path));
}

/// A file that takes its name only once it is complete. Dropping it leaves any earlier file alone.
pub struct AtomicFile {
    path: PathBuf,
    file: tempfile::NamedTempFile,
    location: Arc<Path>,
}

impl AtomicFile {
    pub fn new(named: &Path) -> Result<Self> {
        let path = destination(named).context(cannot_write(named))?;
        let folder = match path.parent() {
            _ if is_special(&path) => std::env::temp_dir(),
            Some(folder) if !folder.as_os_str().is_empty() => folder.into(),
            _ => ".".into(),
        };
        remove_abandoned(&folder);
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).suffix(SUFFIX).rand_bytes(RANDOM_LETTERS);
        let file = builder.make_in(folder, create_in_use).context(cannot_write(&path))?;
        let location: Arc<Path> = file.path().into();
        let mut unfinished = lock(&UNFINISHED);
        unfinished.retain(|path| path.strong_count() > 0);
        unfinished.push(Arc::downgrade(&location));
        Ok(Self { path, file, location })
    }

    pub fn write(&mut self, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        let mut writer = BufWriter::new(self.file.as_file());
        fill(&mut writer).and_then(|()| io::Write::flush(&mut writer)).context(cannot_write(&self.path))
    }

    /// Where the unfinished file is, for another program to fill.
    pub fn location(&self) -> &Path {
        &self.location
    }

    pub fn finish(self) -> Result<()> {
        self.finish_if(|| true).map(drop)
    }

    /// Returns whether the file was written. `may_replace` is asked after the slow work, just before the rename.
    pub fn finish_if(self, may_replace: impl FnOnce() -> bool) -> Result<bool> {
        let failed = cannot_write(&self.path);
        if is_special(&self.path) {
            let target = File::options().write(true).open(&self.path);
            return target
                .and_then(|mut target| io::copy(&mut self.file.reopen()?, &mut target))
                .map(|_| true)
                .context(&failed);
        }
        if let Ok(earlier) = self.path.metadata() {
            // Not every file system has permissions.
            let _ = self.file.as_file().set_permissions(earlier.permissions());
        }
        self.file.as_file().sync_all().context(&failed)?;
        if !may_replace() {
            return Ok(false);
        }
        self.file.persist(self.path).map_err(|refused| refused.error).context(&failed)?;
        Ok(true)
    }
}

/// A free file name that no other thread or process will choose until this is dropped.
pub struct Reservation {
    pub path: PathBuf,
    /// An empty file that is named like those of [`AtomicFile`], so that it is cleaned up with them if the process is
    /// killed.
    marker: tempfile::NamedTempFile,
}

impl Reservation {
    /// Reserves the first free one of `name(1)`, `name(2)` and so on.
    pub fn first_free(folder: &Path, name: impl Fn(u64) -> String) -> Result<Self> {
        remove_abandoned(folder);
        let is_free = |path: &Path| path.symlink_metadata().is_err();
        let mut number = 0;
        loop {
            number += 1;
            let name = name(number);
            let path = folder.join(&name);
            if !is_free(&path) {
                continue;
            }
            let marker = format!("{PREFIX}{:0RANDOM_LETTERS$x}{SUFFIX}", crc32fast::hash(name.as_bytes()));
            match tempfile::Builder::new().prefix(&marker).rand_bytes(0).make_in(folder, create_in_use) {
                // The name's previous holder may have written its file since the check above.
                Ok(marker) if is_free(&path) => return Ok(Self { path, marker }),
                Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(cause).context(cannot_write(&path));
                }
                _ => {}
            }
        }
    }

    /// A child process that inherits this handle keeps the name reserved, even if this process ends first.
    pub fn handle(&self) -> Result<File> {
        self.marker.as_file().try_clone().context(cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A device or a pipe, like `/dev/stdout`, which must be written to and never replaced.
fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// The file to replace. A link, say into a folder of dotfiles, stays a link even if it dangles.
fn destination(named: &Path) -> io::Result<PathBuf> {
    if is_special(named) {
        return Ok(named.into());
    }
    let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let path = std::iter::successors(Some(named.to_owned()), follow).take(MOST_LINKS).find(|path| !path.is_symlink());
    let path = path.ok_or_else(|| io::Error::other("its links lead round in a circle"))?;
    // A rename needs only the folder's permission, and root needs none, so the file's own is checked here.
    if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    match File::options().write(true).open(&path) {
        Err(refusal) if refusal.kind() == io::ErrorKind::PermissionDenied => Err(refusal),
        _ => Ok(path),
    }
}

/// Creates the file with ordinary permissions, and marks it as in use. On Unix that is a lock. On Windows being open is
/// enough, and a lock would keep ffmpeg out.
fn create_in_use(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    if cfg!(unix) && file.lock().is_ok() && !path.exists() {
        // Another process took it for abandoned before it was locked. This asks for another name.
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Removes the temporary files of processes that were killed.
fn remove_abandoned(folder: &Path) {
    // Numbered pictures would otherwise list their folder once each.
    static LAST: Mutex<Option<PathBuf>> = Mutex::new(None);
    if lock(&LAST).replace(folder.into()).as_deref() == Some(folder) {
        return;
    }
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let middle = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        if middle.is_some_and(|middle| middle.len() == RANDOM_LETTERS) && entry.metadata().is_ok_and(|it| it.is_file())
        {
            let _ = remove_if_unused(&entry.path());
        }
    }
}

#[cfg(unix)]
fn remove_if_unused(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    file.try_lock()?;
    std::fs::remove_file(path)
}

#[cfg(windows)]
fn remove_if_unused(path: &Path) -> io::Result<()> {
    std::os::windows::fs::OpenOptionsExt::share_mode(File::options().read(true), 0).open(path)?;
    std::fs::remove_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::files::write;

    #[test]
    fn a_name_is_not_given_out_again_while_its_file_is_still_being_made() {
        let folder = tempfile::tempdir().unwrap();
        let reserve = || Reservation::first_free(folder.path(), |number| format!("{number}.png")).unwrap();
        let path = |name: &str| folder.path().join(name);
        write(&path("1.png"), "earlier").unwrap();
        let [second, third] = [reserve(), reserve()];
        assert_eq!([&second.path, &third.path], [&path("2.png"), &path("3.png")]);
        assert!(!second.path.exists(), "a file takes its name only when it is complete");

        write(&third.path, "new").unwrap();
        drop([second, third]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
        assert_eq!(reserve().path, path("2.png"));
    }

    #[test]
    fn a_read_only_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        std::fs::write(&path, "earlier").unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(&path, permissions).unwrap();
        assert!(write(&path, "new").unwrap_err().to_string().ends_with("kept: it is read-only"));
        assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
    }

    #[cfg(unix)]
    #[test]
    fn dangling_links_get_their_target_and_a_circle_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for (link, target) in [("first", "second"), ("second", "absent"), ("circle", "circle")] {
            std::os::unix::fs::symlink(target, path(link)).unwrap();
        }
        write(&path("first"), "new").unwrap();
        assert_eq!(std::fs::read(path("absent")).unwrap(), b"new");
        assert!(write(&path("circle"), "new").unwrap_err().to_string().contains("circle"));
        assert!(["first", "second", "circle"].iter().all(|link| path(link).is_symlink()));
    }

    #[cfg(unix)]
    #[test]
    fn links_and_pipes_are_written_through_and_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, pipe] = ["file", "link", "pipe"].map(|name| folder.path().join(name));
        std::fs::write(&file, "earlier").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            || std::fs::read(pipe).unwrap()
        });
        for path in [&link, &pipe] {
            let mut output = AtomicFile::new(path).unwrap();
            output.write(|out| io::Write::write_all(out, b"new")).unwrap();
            output.finish().unwrap();
        }
        assert!(link.is_symlink() && is_special(&pipe));
        assert_eq!([std::fs::read(&file).unwrap(), reader.join().unwrap()], [b"new"; 2]);
    }

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("picture");
        std::fs::write(&path, b"earlier").unwrap();
        let mut output = AtomicFile::new(&path).unwrap();
        assert!(output.write(|_| Err(io::Error::other("disk full"))).is_err());
        drop(output);
        assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
