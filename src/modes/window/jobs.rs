//! The preview and the export. Each is a process that a thread waits for, so that no frame does.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::error::{Context, Error, Result};
use crate::export::background::Export;
use crate::playback::UserFiles;
use crate::scene::Scene;
use crate::system::{files, guard, program, threads};
use crate::ui::ExportStatus;

pub enum Reply {
    Export(ExportStatus),
    Message(String),
}

pub struct BackgroundJobs {
    sender: Sender<Reply>,
    pub replies: Receiver<Reply>,
    is_cancelled: Arc<AtomicBool>,
}

impl BackgroundJobs {
    pub fn new() -> Self {
        let (sender, replies) = channel();
        Self { sender, replies, is_cancelled: Arc::default() }
    }

    pub fn preview(&self, scene: Scene, user_files: &UserFiles) -> Result<()> {
        let (mut command, sender) = (Command::new(program::path()?), self.sender.clone());
        command.arg("saver").stdin(Stdio::null());
        command.args(user_files.settings.iter().flat_map(|file| ["--config".as_ref(), file.path.as_os_str()]));
        let run = move || {
            let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
            let file = folder.path().join("scene.toml");
            // The scene has the settings in it already.
            files::write(&file, Scene { ignores_settings: true, ..scene }.to_toml())?;
            let output = command.arg("--scene").arg(file).output().context("cannot start noisedrift")?;
            let cause = || program::last_message(&String::from_utf8_lossy(&output.stderr), output.status);
            output.status.success().then_some(()).ok_or_else(|| Error::Failure(cause()))
        };
        threads::spawn("preview", move || {
            guard(run).map_err(|cause| sender.send(Reply::Message(cause.to_string())).is_ok())
        })
        .map(drop)
    }

    pub fn export(&mut self, scene: Scene, export: Export) -> Result<()> {
        self.is_cancelled = Arc::default();
        let (sender, is_cancelled) = (self.sender.clone(), self.is_cancelled.clone());
        let run = move || {
            let report = |status| _ = sender.send(Reply::Export(status));
            let should_continue = |done| {
                report(ExportStatus::Running(done));
                !is_cancelled.load(Ordering::Relaxed)
            };
            report(match guard(|| export.run(&scene, should_continue)) {
                Ok(file) => file.map_or(ExportStatus::Cancelled, ExportStatus::Saved),
                Err(cause) => ExportStatus::Failed(cause.to_string()),
            });
        };
        threads::spawn("export", run).map(drop)
    }

    pub fn cancel_export(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
