//! The actions that are available only in the window: choosing, tuning, undoing, and saving, renaming and deleting
//! scenes.

mod commands;
mod controls;
mod gallery;
mod history;
mod palettes;
mod scene_files;
mod status;
#[cfg(test)]
mod tests;
mod tuning_file;
mod undo;

use std::collections::VecDeque;
use std::time::Instant;

pub use commands::EditCommand;
pub use controls::{Command, Controls};
pub use gallery::SceneEntry;
pub use scene_files::place_for;
#[cfg(test)]
pub use status::EditState;
pub use status::SceneStatus;

use crate::error::Result;
use crate::playback::Director;
use crate::scene::Scene;
use crate::settings::{Key, keys};
use crate::system::Worker;
use gallery::Gallery;
use history::History;
use tuning_file::UnsavedTunings;

/// The settings that replace one of a scene's own numbers.
pub const STYLE_KEYS: [&Key; 4] = [keys::SPEED, keys::ZOOM, keys::BRIGHTNESS, keys::HOUR];

/// The scene's number that `key` replaces. `None` for the hour, which is more than one number.
pub fn style_number<'a>(scene: &'a mut Scene, key: &Key) -> Option<&'a mut f64> {
    let numbers = [&mut scene.speed, &mut scene.zoom, &mut scene.brightness];
    STYLE_KEYS.into_iter().zip(numbers).find_map(|(style_key, number)| (style_key == key).then_some(number))
}

/// The time of an event, by the machine's clock and by the scene's.
#[derive(Clone, Copy)]
pub struct When {
    pub now: Instant,
    pub clock: f64,
}

/// What the editor does once the store has read or written what it was asked to.
type Response = Box<dyn FnOnce(&mut Editor, When) + Send>;

pub struct Editor {
    pub director: Director,
    pub gallery: Gallery,
    history: History,
    unsaved_tunings: UnsavedTunings,
    /// Presses of the arrow keys that are not done yet. `true` is backwards.
    steps: VecDeque<bool>,
    store: Worker<Response>,
}

impl Editor {
    pub fn new(mut director: Director) -> Self {
        if let Some(file) = &director.settings_file {
            director.set_tunings(tuning_file::load(file));
        }
        Self {
            store: director.store.share(),
            director,
            gallery: Gallery::default(),
            history: History::default(),
            unsaved_tunings: UnsavedTunings::default(),
            steps: VecDeque::new(),
        }
    }

    /// Call it once a frame.
    pub fn tick(&mut self, when: When) {
        if self.director.tick(when.now, when.clock) | self.handle_responses(when, false) {
            self.gallery.record_change(when.now);
        }
        if self.unsaved_tunings.due.is_some_and(|due| when.now >= due) {
            self.save_tunings();
        }
        let Director { flags, style, .. } = &self.director;
        self.gallery.update(when.now, |scene| style.with_settings(&style.tuned(&flags.with_params(scene.clone()))));
    }

    /// Waits until everything is saved.
    pub fn finish(&mut self, when: When) {
        self.handle_responses(when, true);
        self.save_tunings();
        self.handle_responses(when, true);
        self.director.finish(when.clock);
    }

    /// Has a file written by the store. `write` returns what to tell the user.
    pub fn write(&mut self, write: impl FnOnce() -> Result<String> + Send + 'static) {
        self.request(write, |editor, _, message| editor.show_message(message));
    }

    /// Runs `work` on the store's thread, and then `handle` on this one. A failure is shown to the user instead.
    fn request<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        handle: impl FnOnce(&mut Self, When, T) + Send + 'static,
    ) {
        self.store
            .request(|| work().map(|done| Box::new(|editor: &mut Self, when| handle(editor, when, done)) as Response));
    }

    fn handle_responses(&mut self, when: When, wait: bool) -> bool {
        let mut has_any = false;
        while let Some(response) = self.store.response(wait) {
            match response {
                Ok(handle) => handle(self, when),
                Err(error) => self.show_message(error.to_string()),
            }
            self.director.apply_own_changes(when.clock);
            has_any = true;
        }
        has_any
    }

    fn show_message(&mut self, message: String) {
        self.director.messages.push(message);
    }
}
