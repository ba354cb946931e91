//! An export that the window has asked for. It is a `render` process, so no frame waits for it, and it carries on if
//! the window is closed. The two processes share a temporary folder, through which progress and cancelling pass.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::error::{Context, Error, Result};
use crate::scene::Scene;
use crate::system::{files, interrupt, program, threads};

const FOLDER_VARIABLE: &str = "NOISEDRIFT_EXPORT_FOLDER";
/// Holds the share of the frames that are done.
const PROGRESS: &str = "progress";
/// The process stops when this file appears.
const CANCEL: &str = "cancel";
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A process that is stuck in a driver cannot notice the request to stop.
const LONGEST_STOPPING: Duration = Duration::from_secs(10);

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from));

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Export {
    pub size: [u32; 2],
    pub extension: &'static str,
    pub animation: Option<Animation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation {
    pub seconds: f64,
    pub fps: f64,
    pub is_loop: bool,
}

impl Export {
    /// Writes the file among the user's pictures, and returns its path, or `None` if it was cancelled. `should_continue` is
    /// called several times a second, with the share that is done if that is known.
    pub fn run(self, scene: &Scene, mut should_continue: impl FnMut(Option<f32>) -> bool) -> Result<Option<PathBuf>> {
        const FAILED: &str = "cannot start the export";
        let output = files::reserve_among_pictures(&scene.name, &format!(".{}", self.extension))?;
        let folder = tempfile::tempdir().context(FAILED)?;
        let [file, messages, progress] = ["scene.toml", "messages", PROGRESS].map(|name| folder.path().join(name));
        files::write(&file, scene.to_toml())?;
        let mut command = self.command(&file, &output.path)?;
        // With the handle, the name stays reserved even if the window is closed first.
        command.env(FOLDER_VARIABLE, folder.path()).stdin(output.handle()?).stdout(Stdio::null());
        let mut child = command.stderr(File::create(&messages).context(FAILED)?).spawn().context(FAILED)?;
        let (mut done, mut cancelled) = (None, None::<Instant>);
        let status = loop {
            if let Some(status) = child.try_wait().context(FAILED)? {
                break status;
            }
            // The file is empty for a moment each time that it is written.
            done = files::read_text(&progress).ok().and_then(|text| text.parse().ok()).or(done);
            if cancelled.is_none() && !should_continue(done) {
                cancelled = Some(Instant::now());
                let _ = File::create(folder.path().join(CANCEL));
            }
            if cancelled.is_some_and(|since| since.elapsed() > LONGEST_STOPPING) {
                let _ = child.kill();
            }
            std::thread::sleep(POLL_INTERVAL);
        };
        match status.success() {
            true => Ok(Some(output.path.clone())),
            false if cancelled.is_some() => Ok(None),
            false => Err(Error::Failure(program::last_message(&files::read_text(&messages)?, status))),
        }
    }

    fn command(self, scene: &Path, output: &Path) -> Result<Command> {
        let (mut command, [width, height]) = (Command::new(program::path()?), self.size);
        command.args(["render", &format!("--size={width}x{height}")]);
        command.arg("--scene").arg(scene).arg("--output").arg(output);
        if let Some(Animation { seconds, fps, is_loop }) = self.animation {
            command.args([format!("--duration={seconds}"), format!("--fps={fps}")]).args(is_loop.then_some("--loop"));
        }
        Ok(command)
    }
}

/// In a `render` that the window has started, makes its Cancel button act like Ctrl-C.
pub fn follow_parent() -> Result<()> {
    let Some(cancel) = FOLDER.as_ref().map(|folder| folder.join(CANCEL)) else { return Ok(()) };
    let watch = move || {
        while !cancel.exists() {
            std::thread::sleep(POLL_INTERVAL);
        }
        interrupt::request();
    };
    threads::spawn("cancel", watch).map(drop)
}

/// Does nothing unless the window has started this process.
pub(super) fn report_progress(share: f64) {
    let _ = FOLDER.as_ref().map(|folder| std::fs::write(folder.join(PROGRESS), share.to_string()));
}
