//! Messages: to standard error, and to the screensaver's log, since nobody reads its standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;

/// A log that has grown beyond this begins again.
const MAX_BYTES: u64 = 256 * 1024;

static KEPT_AT: OnceLock<PathBuf> = OnceLock::new();

/// `None` on an account with no home folder.
pub fn path() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("noisedrift").join("saver.log"))
}

/// Messages go to the log from now on.
pub fn keep() {
    if let Some(path) = path() {
        KEPT_AT.get_or_init(|| path);
    }
}

/// Writes a line to standard error, and to the log if one is kept. Unlike `eprintln!`, it survives
/// a closed stream.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "noisedrift: {message}");
    append(&message);
}

/// A log that cannot be written is no reason to stop, and there is nowhere to say so.
fn append(message: &dyn Display) {
    let Some(path) = KEPT_AT.get() else { return };
    if let Some(folder) = path.parent() {
        let _ = std::fs::create_dir_all(folder);
    }
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        let _ = File::create(path);
    }
    // One write a line, because XScreenSaver runs a process for each monitor.
    let line =
        format!("{} {message}\n", humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)));
    let _ = File::options().create(true).append(true).open(path).and_then(|mut log| log.write_all(line.as_bytes()));
}
