//! Running the `ffmpeg` program.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Seek};
use std::path::Path;
use std::process::{Child, Command};

use crate::error::{Context, Error, Result};

/// Dropping it stops the program.
pub struct Ffmpeg {
    pub process: Child,
    /// A file and not a pipe, which could fill up while we are busy with another.
    messages: std::fs::File,
}

impl Ffmpeg {
    pub fn start(prepare: impl FnOnce(&mut Command)) -> Result<Self> {
        let (mut command, failed) = (Command::new("ffmpeg"), "cannot make a temporary file");
        let messages = tempfile::tempfile().context(failed)?;
        prepare(command.args(["-v", "error", "-y"]).stderr(messages.try_clone().context(failed)?));
        match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::failure(
                "video needs the ffmpeg program, which is not on the PATH; install it, or write pictures with -o %04d.png",
            )),
            started => Ok(Self { process: started.context("cannot start ffmpeg")?, messages }),
        }
    }

    pub fn wait(&mut self) -> Result<()> {
        let status = self.process.wait().context("lost ffmpeg")?;
        if status.success() {
            return Ok(());
        }
        let mut said = String::new();
        // The status alone is still worth reporting.
        let _ = self.messages.rewind().and_then(|()| self.messages.read_to_string(&mut said));
        Err(Error::Failure(format!("ffmpeg failed ({status}): {}", said.trim())))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The prefix keeps a name with a colon or a leading dash a file name.
pub fn as_file(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].join("".as_ref())
}

/// What `ffmpeg -encoders` prints; nothing if it cannot be run.
pub fn encoders() -> String {
    let listing = Command::new("ffmpeg").args(["-v", "error", "-encoders"]).output();
    String::from_utf8_lossy(&listing.map(|output| output.stdout).unwrap_or_default()).into()
}
