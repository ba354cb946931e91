//! The errands that write the settings and the user's scenes.

use std::path::Path;

use toml_edit::Value;

use super::Disk;
use crate::engine::director::errands::{Cause, News};
use crate::engine::director::shelf::save_tuning;
use crate::engine::director::tunings::{self, Retunings, key_of_file};
use crate::error::{Context, Error, Result};
use crate::scene::{DEFAULT_SCENE, Scene, Tuning};
use crate::settings::Role;
use crate::system::files;

impl Disk {
    pub(super) fn remember(&mut self, changes: &[(&str, Option<Value>)]) -> Result<()> {
        let Some(store) = &self.flags.library.store else { return Ok(()) };
        let saved = store.save(changes);
        self.failed_saves.record_settings(store, changes, saved.is_err());
        let Some((before, after)) = saved? else { return Ok(()) };
        // What someone else had saved is news. Our own changes are not.
        let adopted = self.adopt(before);
        if let Some(followed) = &mut self.settings {
            followed.known = self.flags.over(after);
        }
        adopted
    }

    /// Also saves the tunings whose save has failed before.
    pub(super) fn remember_tunings(&mut self, changes: Retunings) -> Result<()> {
        let Some(store) = &self.flags.library.store else { return Ok(()) };
        let unsaved = &mut self.failed_saves.tunings;
        unsaved.retain(|(earlier, _)| changes.iter().all(|(key, _)| key != earlier));
        unsaved.extend(changes);
        tunings::save(store, unsaved).map(|()| unsaved.clear())
    }

    /// For changes that the director does not know of yet.
    fn remember_and_report(&mut self, changes: &[(&str, Option<Value>)]) -> Result<()> {
        let known = |disk: &Self| disk.settings.as_ref().map(|followed| Box::new(followed.known.clone()));
        let earlier = known(self);
        self.remember(changes)?;
        self.news.extend(earlier.zip(known(self)).map(|(earlier, now)| News::Settings { earlier, now }));
        Ok(())
    }

    pub(super) fn save(&mut self, file: &Path, tuning: &Tuning) -> Result<()> {
        save_tuning(file, tuning)?;
        self.news.push(News::TuningMoved(key_of_file(file), None));
        self.reload()?;
        self.tell(format!("Saved {}", file.display()));
        Ok(())
    }

    pub(super) fn save_as(
        &mut self,
        name: &str,
        scene: &Scene,
        tuned: String,
        since: f64,
        role: Option<Role>,
    ) -> Result<()> {
        let file = self.library().save_scene(name, scene)?;
        let name = name_of(&file);
        self.news.push(News::TuningMoved(tuned, None));
        self.show(name.as_str().into(), Cause::Saved { since });
        self.tell(format!("Saved {}", file.display()));
        role.map_or(Ok(()), |role| self.remember_and_report(&[(role.key(), Some(name.into()))]))
    }

    pub(super) fn move_scene(&mut self, file: &Path, name: Option<&str>) -> Result<()> {
        if !self.library().owns_file(file) {
            return Err(Error::Input(format!("{} is not in your folder of scenes", file.display())));
        }
        // Worked out first, while the settings' names still find the scene.
        let (catalog, settings_file) = (self.library().catalog(), self.library().settings_file().to_owned());
        let settings = self.library().store.as_ref().map(|store| store.read()).transpose()?.unwrap_or_default().0;
        let is_old = |name: &str| {
            let entry = catalog.find(&files::file_or_name(&settings_file, name));
            entry.is_ok_and(|entry| entry.file.is_some_and(|found| key_of_file(&found) == key_of_file(file)))
        };
        let moved = name.map(|name| self.library().place_for_renamed(file, name)).transpose()?;
        let new_name = moved.as_deref().map(name_of);
        let changes = settings.renaming(&is_old, new_name.as_deref());

        match &moved {
            Some(moved) => std::fs::rename(file, moved).context(format_args!("cannot rename {}", file.display()))?,
            None => files::move_to_trash(file)?,
        }
        self.news.push(News::TuningMoved(key_of_file(file), moved.as_deref().map(key_of_file)));
        if self.shown.files.last().is_some_and(|shown| key_of_file(shown) == key_of_file(file)) {
            self.show(new_name.as_deref().unwrap_or(DEFAULT_SCENE).into(), Cause::Opened);
        }
        self.tell(match moved {
            Some(moved) => format!("Renamed {} to {}", name_of(file), moved.display()),
            None => format!("Moved {} to the trash", file.display()),
        });
        self.remember_and_report(
            &changes.iter().map(|(key, value)| (key.as_str(), value.clone())).collect::<Vec<_>>(),
        )?;
        if let Some(names) =
            self.settings.as_ref().filter(|_| self.flags.playlist.is_none() && settings.playlist.is_some())
        {
            let names = self.flags.programme(&names.known).playlist;
            self.news.push(News::PlaylistRenamed(names.map(|names| self.library().playlist(&names).0)));
        }
        Ok(())
    }

    fn tell(&mut self, message: String) {
        self.news.push(News::Message(message));
        self.list_scenes();
    }
}

fn name_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}
