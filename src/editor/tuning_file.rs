//! Each scene's tuning is kept in a file beside the settings, until it is saved into the scene or reset.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use toml_edit::{DocumentMut, Item};

use super::{Editor, When};
use crate::error::Result;
use crate::playback::Tunings;
use crate::scene::Tuning;
use crate::scene::table::Source;
use crate::settings::{SAVE_DELAY, SettingsFile};
use crate::system::{files, note, update_text};

const NEW_FILE: &str = "# What you have changed in the window and not saved: each key's own value, then yours.\n";
const RETRY_DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct UnsavedTunings {
    keys: BTreeSet<String>,
    pub due: Option<Instant>,
    has_failed: bool,
}

impl Editor {
    /// Returns the tuning that the scene had.
    pub(super) fn set_tuning(&mut self, when: When, key: String, tuning: Tuning) -> Tuning {
        let is_empty = tuning.is_empty();
        let earlier = self.director.style.tunings.insert(key.clone(), tuning).unwrap_or_default();
        if !(earlier.is_empty() && is_empty) {
            self.unsaved_tunings.keys.insert(key);
            self.unsaved_tunings.due = Some(when.now + SAVE_DELAY);
        }
        earlier
    }

    pub(super) fn save_tunings(&mut self) {
        self.unsaved_tunings.due = None;
        let keys = std::mem::take(&mut self.unsaved_tunings.keys);
        let Some(file) = self.director.settings_file.clone().filter(|_| !keys.is_empty()) else { return };
        let mut changed = self.director.style.tunings.clone();
        changed.retain(|key, _| keys.contains(key));
        self.request(
            move || Ok(save(&file, &changed)),
            |editor, when, outcome| {
                let had_failed = std::mem::replace(&mut editor.unsaved_tunings.has_failed, outcome.is_err());
                let Err(error) = outcome else { return };
                editor.unsaved_tunings.keys.extend(keys);
                editor.unsaved_tunings.due = Some(when.now + RETRY_DELAY);
                editor.director.messages.extend((!had_failed).then(|| error.to_string()));
            },
        );
    }
}

pub fn load(settings: &SettingsFile) -> Tunings {
    let path = settings.tunings();
    let read = || -> Result<DocumentMut> {
        let text = if path.exists() { files::read_text(&path)? } else { String::new() };
        Ok(Source::parse(&path.display().to_string(), &text)?.into_editable())
    };
    let tuning = |(key, item): (&str, &Item)| Some((key.to_owned(), Tuning::from_table(item.as_table_like()?)));
    read().map_err(note).unwrap_or_default().iter().filter_map(tuning).collect()
}

/// An empty tuning removes its scene's. Other scenes' are left alone, since another window may have changed them.
fn save(settings: &SettingsFile, changed: &Tunings) -> Result<()> {
    files::make_folder(settings.folder())?;
    let (_lock, path) = (settings.lock(), settings.tunings());
    let with_changes = |text: Option<&str>| {
        let mut file = Source::parse(&path.display().to_string(), text.unwrap_or_default())?.into_editable();
        for (key, tuning) in changed {
            file.remove(key);
            if !tuning.is_empty() {
                file.insert(key, Item::Table(tuning.to_table()));
            }
        }
        Ok(NEW_FILE.to_owned() + &file.to_string().replace("\r\n", "\n").replace(NEW_FILE, ""))
    };
    update_text(&path, with_changes).map(drop)
}
