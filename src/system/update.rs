//! Changing a text file that the user's editor may save at the same moment.
//!
//! Editors take no lock, so the file is compared again around the rename, and the change starts over if it differs.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::time::{Duration, Instant};

use super::files::{self, decode_text, read_limited};
use crate::error::{Context, Error, Result};

const MAX_ATTEMPTS: usize = 20;
/// Many editors empty a file and then write it. A file that has been empty for this long is meant to be empty.
const EMPTY_FILE_WAIT: Duration = Duration::from_secs(1);

/// Replaces the file's text, which is `None` if there is no file, with what `edit` makes of it. The line ends stay
/// as they were. `edit` may be called several times. Returns the text that was written.
pub fn update_text(path: &Path, mut edit: impl FnMut(Option<&str>) -> Result<String>) -> Result<String> {
    let unreadable = |cause: io::Error| Error::in_file(path, cause);
    for _ in 0..MAX_ATTEMPTS {
        let file = open_if_present(path).map_err(unreadable)?;
        let bytes = file.as_ref().map(read_when_written).transpose().map_err(unreadable)?;
        // Windows cannot replace a file that is open.
        let file = file.filter(|_| cfg!(unix));
        let read_again = || open_if_present(path)?.as_ref().map(read_limited).transpose();
        let is_unchanged = || read_again().is_ok_and(|now| now == bytes);
        let text = bytes.as_deref().map(|bytes| decode_text(path, bytes)).transpose();
        let edited =
            text.and_then(|text| in_format_of(path, text.as_deref().unwrap_or_default(), edit(text.as_deref())?));
        let updated = match edited {
            // The text may have been only half saved.
            Err(_) if !is_unchanged() => continue,
            edited => edited?,
        };

        if !files::write_if(path, updated.as_bytes(), is_unchanged)? {
            continue;
        }
        // An editor that opened the file before the rename has saved into the replaced file, which we can still read.
        let replaced = file.as_ref().map(read_when_written).transpose();
        match replaced.context(format_args!("cannot read {}", path.display()))? {
            Some(saved) if Some(&saved) != bytes.as_ref() => files::write(path, saved)?,
            _ => return Ok(updated),
        }
    }
    Err(Error::Failure(format!("nothing was saved, because another program keeps changing {}", path.display())))
}

fn open_if_present(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Reads the file from its start. If it has only just been emptied, waits for its new contents.
fn read_when_written(mut file: &File) -> io::Result<Vec<u8>> {
    let (started, mut was_old) = (Instant::now(), false);
    let mut read = move || file.rewind().and_then(|()| read_limited(file));
    loop {
        let bytes = read()?;
        // A save during a read joins the start of the old text to the end of the new one.
        let is_complete = (!bytes.is_empty() || was_old) && read()? == bytes;
        if is_complete || started.elapsed() > EMPTY_FILE_WAIT {
            return Ok(bytes);
        }
        // A file system changes the length before the time, so an old time counts only after one more read.
        std::thread::sleep(Duration::from_millis(20));
        was_old = file.metadata()?.modified()?.elapsed().is_ok_and(|age| age > EMPTY_FILE_WAIT);
    }
}

fn in_format_of(path: &Path, original: &str, updated: String) -> Result<String> {
    if original.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::Input(format!("{} is not UTF-8, so nothing was saved to it", path.display())));
    }
    Ok(if original.contains("\r\n") { updated.replace("\r\n", "\n").replace('\n', "\r\n") } else { updated })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Appends a line to a file that holds `before`, and calls `interfere` after each read. Returns the final text.
    fn append_line(before: Option<&str>, mut interfere: impl FnMut(&Path, usize)) -> (Result<String>, String) {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut attempts) = (folder.path().join("file"), 0);
        before.into_iter().for_each(|text| std::fs::write(&path, text).unwrap());
        let outcome = update_text(&path, |text| {
            interfere(&path, attempts);
            attempts += 1;
            Ok(format!("{}ours\n", text.unwrap_or_default()))
        });
        (outcome, std::fs::read_to_string(path).unwrap())
    }

    #[test]
    fn a_save_between_our_read_and_our_write_is_kept() {
        let in_place = |path: &Path| std::fs::write(path, "new\n").unwrap();
        let by_rename = |path: &Path| files::write(path, "new\n").unwrap();
        for save in [in_place, by_rename] {
            for before in [Some("old\n"), None] {
                let (_, text) = append_line(before, |path, attempt| {
                    if attempt == 0 {
                        save(path)
                    }
                });
                assert_eq!(text, "new\nours\n");
            }
        }
    }

    #[test]
    fn a_file_that_has_just_been_emptied_is_read_once_it_is_written() {
        let (_, text) = append_line(Some("old\n"), |path, attempt| {
            if attempt == 0 {
                let mut editor = File::create(path).unwrap();
                std::thread::spawn(move || {
                    std::thread::sleep(Duration::from_millis(100));
                    editor.write_all(b"new\n").unwrap();
                });
            }
        });
        assert_eq!(text, "new\nours\n");
    }

    #[cfg(unix)]
    #[test]
    fn a_save_into_the_file_that_we_have_replaced_is_kept() {
        // The editor writes to the file that we read, but the check by name sees the old text.
        let (_, text) = append_line(Some("old\n"), |path, attempt| {
            if attempt == 0 {
                std::fs::write(path, "new\n").unwrap();
                files::write(path, "old\n").unwrap();
            }
        });
        assert_eq!(text, "new\nours\n");
    }

    #[test]
    fn a_half_saved_file_is_no_error_once_it_is_complete() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        std::fs::write(&path, "ha").unwrap();
        let outcome = update_text(&path, |text| {
            if text == Some("ha") {
                std::fs::write(&path, "half").unwrap();
                return Err(Error::input("cut short"));
            }
            Ok(format!("{} and ours", text.unwrap()))
        });
        assert_eq!(outcome.unwrap(), "half and ours");
    }

    #[test]
    fn a_file_that_stays_empty_is_edited_and_one_that_keeps_changing_is_left_alone() {
        assert_eq!(append_line(Some(""), |_, _| ()).1, "ours\n");
        let (outcome, text) = append_line(None, |path, attempt| std::fs::write(path, attempt.to_string()).unwrap());
        assert!(outcome.unwrap_err().to_string().contains("keeps changing"));
        assert_eq!(text, (MAX_ATTEMPTS - 1).to_string());
    }
}
