//! Reading the text files that users write, and writing files that are whole or absent.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use crate::error::{Context, Error, Result};

const MAX_TEXT_BYTES: u64 = 1 << 20;

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let refuse = |why: &dyn std::fmt::Display| Error::Input(format!("{}: {why}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| refuse(&cause))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(refuse(&"the file is larger than the limit of 1 MiB"));
    }
    // A stray legacy byte becomes U+FFFD: harmless in a comment, and reported anywhere else.
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(refuse(&"this is not a text file; save it as UTF-8"));
    }
    Ok(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}

/// `name` as a file in `folder` if there is one, and otherwise as it stands.
pub fn beside(folder: &Path, name: &str) -> PathBuf {
    Some(folder.join(name)).filter(|path| path.is_file()).unwrap_or(name.trim().into())
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// A file that takes its name only once it is complete. Dropping it leaves any earlier file alone.
pub struct Draft {
    path: PathBuf,
    file: tempfile::NamedTempFile,
}

/// A device or a pipe, like `/dev/stdout`, which must be written to and never replaced.
fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        // A link, say into a folder of dotfiles, must stay a link.
        let path = path.canonicalize().ok().filter(|_| path.is_symlink() && !is_special(path)).unwrap_or(path.into());
        let folder = match path.parent() {
            _ if is_special(&path) => std::env::temp_dir(),
            Some(folder) if !folder.as_os_str().is_empty() => folder.into(),
            _ => ".".into(),
        };
        let file = tempfile::Builder::new()
            .prefix(".noisedrift-")
            .suffix(".part")
            // Ordinary permissions, not a temporary file's private ones.
            .make_in(folder, |draft| File::create_new(draft))
            .context(cannot_write(&path))?;
        Ok(Self { path, file })
    }

    pub fn write(&mut self, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        let mut writer = BufWriter::new(self.file.as_file());
        fill(&mut writer).and_then(|()| io::Write::flush(&mut writer)).context(cannot_write(&self.path))
    }

    /// Where the unfinished file is, for another program to fill.
    pub fn location(&self) -> &Path {
        self.file.path()
    }

    pub fn finish(self) -> Result<()> {
        let failed = cannot_write(&self.path);
        if is_special(&self.path) {
            let target = File::options().write(true).open(&self.path);
            return target
                .and_then(|mut target| io::copy(&mut self.file.reopen()?, &mut target))
                .map(drop)
                .context(&failed);
        }
        if let Ok(earlier) = self.path.metadata() {
            // Not every file system has permissions.
            let _ = self.file.as_file().set_permissions(earlier.permissions());
        }
        self.file.as_file().sync_all().context(&failed)?;
        self.file.persist(self.path).map_err(|refused| refused.error).context(&failed)?;
        Ok(())
    }
}

/// Replaces the file, whole or not at all.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut draft = Draft::new(path)?;
    draft.write(|file| io::Write::write_all(file, contents.as_ref()))?;
    draft.finish()
}

/// `noisedrift-NAME-N` and `ending`, in the user's pictures or home folder, with the first free N.
pub fn unused_among_pictures(name: &str, ending: &str) -> PathBuf {
    let folder = dirs::picture_dir().filter(|folder| folder.is_dir()).or_else(dirs::home_dir).unwrap_or_default();
    let mut paths = (1..).map(|number: u64| folder.join(format!("noisedrift-{name}-{number}{ending}")));
    paths.find(|path| !path.exists()).unwrap_or_default()
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).context(format_args!("cannot make {}", folder.display()))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_and_utf16_read_as_the_same_text() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("text");
        let text = "\u{feff}seed = 1 # é";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            std::fs::write(&path, bytes).unwrap();
            assert_eq!(read_text(&path).unwrap(), "seed = 1 # é");
        }
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_file_is_refused() {
        let error = read_text(Path::new("/dev/zero")).unwrap_err();
        assert!(error.to_string().contains("1 MiB"), "{error}");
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
            let mut draft = Draft::new(path).unwrap();
            draft.write(|out| io::Write::write_all(out, b"new")).unwrap();
            draft.finish().unwrap();
        }
        assert!(link.is_symlink() && is_special(&pipe));
        assert_eq!([std::fs::read(&file).unwrap(), reader.join().unwrap()], [b"new"; 2]);
    }

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("picture");
        std::fs::write(&path, b"earlier").unwrap();
        let mut draft = Draft::new(&path).unwrap();
        assert!(draft.write(|_| Err(io::Error::other("disk full"))).is_err());
        drop(draft);
        assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
