//! Output and messages. Messages go to standard error, and also to the screensaver's log, since nobody reads its
//! standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use super::files;
use crate::error::{Context, Result, one_line};
use crate::sync::lock;

/// A driver may warn once a frame.
const MOST_WARNINGS: usize = 20;
/// A log that has grown beyond this begins again.
const MAX_BYTES: u64 = 256 * 1024;

static LOG_FILE: OnceLock<PathBuf> = OnceLock::new();
static SHOWS_WARNINGS: AtomicBool = AtomicBool::new(false);
static SHOWS_GRAPHICS_WARNINGS: AtomicBool = AtomicBool::new(false);

/// `None` on an account with no home folder.
pub fn path() -> Option<PathBuf> {
    Some(files::state_folder().ok()?.join("saver.log"))
}

/// Messages go to the log from now on.
pub fn keep() {
    if let Some(path) = path() {
        LOG_FILE.get_or_init(|| path);
    }
}

/// Writes a line to standard error, and to the log if one is kept. Unlike `eprintln!`, it survives
/// a closed stream.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "noisedrift: {message}");
    append(&message);
}

/// Writes to standard output. It is no error if the reader has closed it, as `head` does.
pub fn print(text: impl Display) -> Result<()> {
    match write!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Libraries warn of much that is harmless, like each driver that is absent. So their warnings go only
/// to the screensaver's log, unless `RUST_LOG` names a level to show.
pub fn listen_to_libraries() {
    static LISTENER: WarningLogger = WarningLogger(Mutex::new(Vec::new()));
    let asked = std::env::var("RUST_LOG").ok().and_then(|level| level.parse::<log::LevelFilter>().ok());
    SHOWS_WARNINGS.store(asked.is_some(), Ordering::Relaxed);
    if log::set_logger(&LISTENER).is_ok() {
        log::set_max_level(asked.unwrap_or(log::LevelFilter::Warn));
    }
}

/// Shows the graphics libraries' warnings, which may explain a missing adapter or a wrong frame. Those of the window
/// and D-Bus libraries, such as a monitor that reports no size, are nothing that a user can act on.
pub fn show_graphics_warnings() {
    SHOWS_GRAPHICS_WARNINGS.store(true, Ordering::Relaxed);
}

fn is_shown(target: &str) -> bool {
    let is_graphics = ["wgpu", "naga"].iter().any(|library| target.starts_with(library));
    SHOWS_WARNINGS.load(Ordering::Relaxed) || (is_graphics && SHOWS_GRAPHICS_WARNINGS.load(Ordering::Relaxed))
}

/// Holds the warnings that it has passed on.
struct WarningLogger(Mutex<Vec<String>>);

impl log::Log for WarningLogger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &log::Record) {
        let message = one_line(&format!("{}: {}", record.target(), record.args()));
        if log::max_level() <= log::LevelFilter::Warn {
            let mut logged = lock(&self.0);
            if logged.len() >= MOST_WARNINGS || logged.contains(&message) {
                return;
            }
            logged.push(message.clone());
        }
        if is_shown(record.target()) { note(message) } else { append(&message) }
    }

    fn flush(&self) {}
}

/// A log that cannot be written is no reason to stop, and there is nowhere to say so.
fn append(message: &dyn Display) {
    let Some(path) = LOG_FILE.get() else { return };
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
