//! The user's scenes and palettes on the disk. These functions block, so a thread that draws calls them through
//! the store.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::catalog::{Catalog, DiskResolver, Entry, has_scene};
use crate::error::{Error, Result};
use crate::render;
use crate::scene::Scene;
use crate::settings::{KeyPath, Kind, Origin, SettingsFile, Stored, means_all};
use crate::system::{files, note};

#[derive(Clone, Default)]
pub struct UserFiles {
    /// `None` on an account that has no folder for settings.
    pub settings: Option<SettingsFile>,
}

impl UserFiles {
    pub fn scene_folder(&self) -> Option<PathBuf> {
        self.settings.as_ref().map(SettingsFile::scenes)
    }

    /// The path is empty if there is no settings file.
    pub fn settings_path(&self) -> &Path {
        self.settings.as_ref().map_or(Path::new(""), |file| &file.path)
    }

    /// The file to which the names in a value from `origin` are relative. Empty for the working folder.
    pub(super) fn named_in(&self, origin: Origin) -> PathBuf {
        if let Origin::File(_) = origin { self.settings_path().into() } else { PathBuf::new() }
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(self.scene_folder().as_deref())
    }

    /// The scenes of the gallery that can be read, each with the name that finds it.
    pub fn gallery_scenes(&self) -> impl Iterator<Item = (PathBuf, Scene)> + use<> {
        let entries = self.catalog().entries.into_iter().filter(Entry::is_in_gallery);
        entries.filter_map(|entry| entry.load().ok().map(|scene| (entry.name, scene)))
    }

    pub fn load(&self, name: &Path) -> Result<Scene> {
        playable(&self.catalog().find(name)?).inspect(|scene| scene.look.warnings.iter().for_each(note))
    }

    /// Whether a dropped file is a scene rather than a palette. A TOML file that is neither counts as a broken scene.
    pub fn is_scene(&self, file: &Path) -> bool {
        let is_theme = || DiskResolver(Path::new("")).palette(file.as_ref()).is_ok_and(|it| it.background().is_some());
        match files::extension(file).as_str() {
            "wgsl" => true,
            "toml" => self.load(file).is_ok() || !is_theme(),
            _ => has_scene(file),
        }
    }

    /// Returns those of the playlist's scenes that exist, with `all` spelt out, and an error for each of the others.
    pub(super) fn playlist(&self, names: &[PathBuf], named_in: &Path) -> (Vec<PathBuf>, Vec<Error>) {
        let (catalog, mut missing) = (self.catalog(), Vec::new());
        if means_all(names) {
            return (catalog.gallery_names_from(Path::new(""), false).collect(), missing);
        }
        let exists =
            |name: &&PathBuf| catalog.find(&locate(name, named_in)).map_err(|cause| missing.push(cause)).is_ok();
        (names.iter().filter(exists).cloned().collect(), missing)
    }

    /// Prefixes `cause` with the settings file and the key, if the value at fault comes from there.
    pub fn in_settings(&self, origin: Origin, cause: &Error) -> Error {
        let Origin::File(path) = origin else { return cause.clone() };
        Error::Input(format!("{}: `{path}`: {cause}", self.settings_path().display()))
    }

    /// All that is wrong with the user's scenes, and with what the settings name.
    pub fn faults(&self, stored: &Stored) -> Vec<Error> {
        let in_scenes: Vec<Error> = self.catalog().entries.iter().filter_map(|entry| playable(entry).err()).collect();
        // A swatch whose file has gone is only left out of the app.
        let is_reported =
            |(path, cause): &(KeyPath, Error)| path.key.kind != Kind::Palettes && !in_scenes.contains(cause);
        let others = self.faults_in_names(stored).into_iter().filter(is_reported);
        let others: Vec<Error> = others.map(|(path, cause)| self.in_settings(Origin::File(path), &cause)).collect();
        [in_scenes, others].concat()
    }

    /// Each key that names a scene or a palette which cannot be used, and why not.
    pub fn faults_in_names(&self, stored: &Stored) -> Vec<(KeyPath, Error)> {
        let (catalog, file) = (self.catalog(), self.settings_path());
        let fault = |kind: &Kind, name: &OsString| match kind {
            Kind::Scene | Kind::Playlist => {
                catalog.find(&files::file_or_name(file, name.as_ref())).and_then(|entry| playable(&entry)).err()
            }
            Kind::Palette | Kind::Palettes => DiskResolver(file).palette(name).err(),
            _ => None,
        };
        let entries =
            stored.entries().filter(|(path, value)| path.key.kind != Kind::Playlist || !means_all(value.texts()));
        let names = entries.flat_map(|(path, value)| value.texts().iter().map(move |name| (path, name)));
        names.filter_map(|(path, name)| Some((path, fault(&path.key.kind, name)?))).collect()
    }
}

/// A name from the command line or the app is used unchanged. One from the settings may be a file beside them.
pub(super) fn locate(name: &Path, named_in: &Path) -> PathBuf {
    if named_in.as_os_str().is_empty() { name.into() } else { files::file_or_name(named_in, name) }
}

/// A scene as it is written, with a look that compiles. Tests ensure that the built-in looks do.
fn playable(entry: &Entry) -> Result<Scene> {
    let scene = entry.load()?;
    if !scene.look.is_built_in {
        render::check(&scene.look)?;
    }
    Ok(scene)
}
