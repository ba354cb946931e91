//! The user's scenes and palettes on the disk. Nothing here is for the frame's thread.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::catalog::{Catalog, Entry, Neighbours};
use crate::engine::Exhibit;
use crate::error::{Error, Result};
use crate::render;
use crate::scene::{Palette, Scene};
use crate::settings::{Role, Settings, Store};
use crate::system::{files, note};

/// A palette that replaces each scene's own.
#[derive(Clone)]
pub struct ChosenPalette {
    pub palette: Palette,
    pub file: Option<PathBuf>,
    /// What finds it again from anywhere, on one line.
    pub text: OsString,
}

impl ChosenPalette {
    /// A file is looked for near `named_in`.
    pub fn find(written: &OsStr, named_in: &Path) -> Result<Self> {
        let disk = Neighbours(named_in);
        let (palette, file) = match written.to_str() {
            Some(text) => (Palette::find(text, &disk)?, Palette::file(text, &disk)),
            None => {
                let file = files::near(named_in, written.as_ref());
                (Palette::read(&file, &disk)?, Some(file))
            }
        };
        let file = file.and_then(|file| std::path::absolute(file).ok());
        let name = written.to_str().filter(|name| Palette::is_built_in(name)).map(|name| name.trim().to_lowercase());
        let text = file.clone().map_or_else(|| name.unwrap_or_else(|| palette.to_string()).into(), OsString::from);
        Ok(Self { palette, file, text })
    }
}

#[derive(Clone, Default)]
pub struct Library {
    /// `None` where there is no place for settings.
    pub store: Option<Store>,
}

impl Library {
    pub(super) fn folder(&self) -> Option<PathBuf> {
        self.store.as_ref().map(Store::scenes)
    }

    /// Empty where there is none.
    pub(super) fn settings_file(&self) -> &Path {
        self.store.as_ref().map_or(Path::new(""), |store| &store.path)
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(self.folder().as_deref())
    }

    /// The scenes that are meant to be looked at, and can be read.
    pub fn exhibits(&self) -> impl Iterator<Item = Exhibit> {
        let entries = self.catalog().entries.into_iter().filter(Entry::is_showpiece);
        entries.filter_map(|entry| {
            let scene = entry.load().ok()?;
            // One whose look does not compile has no thumbnail to wait for.
            let is_drawn = !scene.look.is_built_in && render::check(&scene.look).is_err();
            Some(Exhibit { source: entry.name, scene: scene.into(), thumbnail: None, is_drawn })
        })
    }

    #[cfg(test)]
    pub fn showpieces(&self) -> impl Iterator<Item = Scene> {
        self.exhibits().map(|exhibit| std::sync::Arc::unwrap_or_clone(exhibit.scene))
    }

    pub fn load(&self, name: &Path) -> Result<Scene> {
        playable(&self.catalog().find(name)?).inspect(|scene| scene.look.warnings.iter().for_each(note))
    }

    /// Those of `names` that are there, or every scene for the one word `all`; and why the others are not.
    pub fn playlist(&self, names: &[PathBuf]) -> (Vec<PathBuf>, Vec<Error>) {
        let (catalog, mut missing) = (self.catalog(), Vec::new());
        if matches!(names, [only] if only.as_os_str().eq_ignore_ascii_case("all")) {
            return (
                catalog.entries.into_iter().filter(Entry::is_showpiece).map(|entry| entry.name).collect(),
                missing,
            );
        }
        let is_there = |name: &&PathBuf| catalog.find(name).map_err(|cause| missing.push(cause)).is_ok();
        (names.iter().filter(is_there).cloned().collect(), missing)
    }

    /// Says that what the settings' `key` names cannot be used.
    pub fn blame(&self, key: &str, cause: &Error) -> Error {
        Error::Input(format!("{}: `{key}`: {cause}", self.settings_file().display()))
    }

    /// All that is wrong with the user's scenes, and with what the settings name.
    pub fn faults(&self, settings: &Settings) -> Vec<Error> {
        let mut faults: Vec<Error> = self.catalog().entries.iter().filter_map(|entry| playable(entry).err()).collect();
        for settings in [settings].into_iter().chain(settings.schemes.iter().flatten().map(Box::as_ref)) {
            let named = self.faults_in_names(settings).into_iter();
            let unsaid: Vec<_> = named.filter(|(_, cause)| !faults.contains(cause)).collect();
            faults.extend(unsaid.iter().map(|(key, cause)| self.blame(key, cause)));
        }
        faults
    }

    /// Each key that names a scene or a palette which cannot be used, and why not.
    pub fn faults_in_names(&self, settings: &Settings) -> Vec<(&'static str, Error)> {
        let file = self.settings_file();
        let listed =
            settings.playlist.iter().filter(|names| !matches!(&names[..], [only] if only.eq_ignore_ascii_case("all")));
        let single =
            [("scene", &settings.scene)].into_iter().chain(Role::ALL.map(Role::key).into_iter().zip(&settings.pinned));
        let single = single.filter_map(|(key, name)| Some((key, name.as_ref()?)));
        let named = listed.flatten().map(|name| ("playlist", name)).chain(single);
        let scenes = named.filter_map(|(key, name)| Some((key, self.load(&files::file_or_name(file, name)).err()?)));
        let palette = settings.palette.as_ref().and_then(|text| ChosenPalette::find(text.as_ref(), file).err());
        scenes.chain(palette.map(|cause| ("palette", cause))).collect()
    }
}

/// A scene as it is written, with a look that compiles.
pub fn playable(entry: &Entry) -> Result<Scene> {
    let scene = entry.load()?;
    render::check(&scene.look)?;
    Ok(scene)
}
