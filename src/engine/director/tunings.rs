//! Each scene's tuning, which waits in a file beside the settings until it is saved or reset.

use std::collections::HashMap;
use std::time::Instant;

use toml_edit::{DocumentMut, Item};

use super::unsaved::REST;
use crate::error::Result;
use crate::scene::table::Source;
use crate::scene::{Scene, Tuning};
use crate::settings::Store;
use crate::system::{files, note};

const NEW_FILE: &str = "# What you have changed in the window and not saved: each key's own value, then yours.\n";

/// An empty tuning removes its scene's.
pub type Retunings = Vec<(String, Tuning)>;

#[derive(Default)]
pub struct Tunings {
    by_scene: HashMap<String, Tuning>,
    changed: Vec<String>,
    last_change: Option<Instant>,
}

/// The same however the scene was asked for.
pub fn key_of(scene: &Scene) -> String {
    scene.files.last().map_or(scene.name.clone(), |file| key_of_file(file))
}

pub fn key_of_file(file: &std::path::Path) -> String {
    std::path::absolute(file).unwrap_or(file.into()).to_string_lossy().into()
}

impl Tunings {
    pub fn load(store: &Store) -> Self {
        let file = read(store).map_err(note).unwrap_or_default();
        let tuning = |(key, item): (&str, &Item)| Some((key.to_owned(), Tuning::from_table(item.as_table_like()?)));
        Self { by_scene: file.iter().filter_map(tuning).collect(), ..Self::default() }
    }

    pub fn applied_to(&self, scene: &Scene) -> Scene {
        self.by_scene.get(&key_of(scene)).map_or_else(|| scene.clone(), |tuning| tuning.applied_to(scene))
    }

    /// Returns the one that it had.
    pub fn set(&mut self, now: Instant, key: String, tuning: Tuning) -> Tuning {
        let earlier = self.by_scene.insert(key.clone(), tuning.clone()).unwrap_or_default();
        if !(earlier.is_empty() && tuning.is_empty()) {
            self.changed.retain(|known| *known != key);
            self.changed.push(key);
            self.last_change = Some(now);
        }
        earlier
    }

    pub fn take_if_at_rest(&mut self, now: Instant) -> Option<Retunings> {
        if now.saturating_duration_since(self.last_change?) >= REST { self.take() } else { None }
    }

    pub fn take(&mut self) -> Option<Retunings> {
        self.last_change.take()?;
        Some(self.changed.drain(..).filter_map(|key| Some((key.clone(), self.by_scene.get(&key)?.clone()))).collect())
    }
}

fn read(store: &Store) -> Result<DocumentMut> {
    let path = store.tunings();
    let text = if path.exists() { files::read_text(&path)? } else { String::new() };
    Ok(Source::parse(&path.display().to_string(), &text)?.into_editable())
}

/// Leaves the other scenes' as they are now: another window may have changed them.
pub fn save(store: &Store, changes: &Retunings) -> Result<()> {
    files::make_folder(store.folder())?;
    let (_turn, path) = (store.wait_for_turn(), store.tunings());
    let with_changes = |text: Option<&str>| {
        let mut file = Source::parse(&path.display().to_string(), text.unwrap_or_default())?.into_editable();
        for (key, tuning) in changes {
            file.remove(key);
            if !tuning.is_empty() {
                file.insert(key, Item::Table(tuning.to_table()));
            }
        }
        Ok(NEW_FILE.to_owned() + &file.to_string().replace("\r\n", "\n").replace(NEW_FILE, ""))
    };
    files::update_text(&path, with_changes).map(drop)
}
