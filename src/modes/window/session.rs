//! The editor and the background jobs of a window. They outlast the window and any device.

use std::time::Instant;

use super::jobs::BackgroundJobs;
use crate::editor::{Controls, When};
use crate::playback::Director;
use crate::system::{files, note};
use crate::talk::{Talk, slides};

pub struct Session {
    pub controls: Controls,
    pub(super) jobs: BackgroundJobs,
}

impl Session {
    pub fn new(director: Director) -> Self {
        Self { controls: Controls::new(director), jobs: BackgroundJobs::default() }
    }

    pub(super) fn save_chart(&mut self, Talk { findings, chart, .. }: &Talk) {
        let (ladder, machine, view) = (findings.ladder.clone(), findings.machine.clone(), *chart);
        self.controls.editor.write(move || {
            let files::Reservation { path: folder, .. } = &files::reserve_among_pictures("chart", "")?;
            slides::save_chart(&ladder, &machine, view, folder)?;
            Ok(format!("Saved the chart in {}", folder.display()))
        });
    }

    /// Waits for whatever is still to be saved.
    pub fn close(&mut self) {
        self.controls.editor.finish(When { now: Instant::now(), clock: 0.0 });
        self.controls.editor.director.messages.drain(..).for_each(note);
    }
}
