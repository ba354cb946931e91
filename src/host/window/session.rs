//! What a window's user has going on. It outlasts the window and any device.

use std::time::Instant;

use super::outlets::Outlets;
use crate::engine::{Controls, Director};
use crate::system::{files, note};
use crate::talk::{Talk, slides};

pub struct Session {
    pub controls: Controls,
    /// While there is one, it takes the picture over.
    pub talk: Option<Talk>,
    pub(super) outlets: Outlets,
}

impl Session {
    pub fn new(director: Director, talk: Option<Talk>) -> Self {
        Self { controls: Controls::new(director), talk, outlets: Outlets::default() }
    }

    pub(super) fn toggle_race(&mut self) {
        self.talk = self.talk.is_none().then(|| Talk::race(Vec::new()));
    }

    pub(super) fn save_chart(&mut self) {
        let Some(Talk { findings, chart, .. }) = &self.talk else { return };
        let (ladder, machine, view) = (findings.ladder.clone(), findings.machine.clone(), *chart);
        self.controls.director.write(move || {
            let files::Reservation { path: folder, .. } = &files::reserve_among_pictures("chart", "")?;
            slides::save_chart(&ladder, &machine, view, folder)?;
            Ok(format!("Saved the chart in {}", folder.display()))
        });
    }

    /// Waits for whatever is still to be saved.
    pub fn close(&mut self, clock: f64) {
        self.controls.director.finish(Instant::now(), clock);
        self.controls.director.take_messages().into_iter().for_each(note);
    }
}
