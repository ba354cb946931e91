//! The user's scenes and palettes on the disk. Nothing here is for the frame's thread.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::catalog::{Catalog, Entry, Neighbours};
use crate::error::{Error, Result};
use crate::render;
use crate::scene::{Palette, Scene};
use crate::settings::{Settings, Store};
use crate::system::files;

/// A palette that replaces each scene's own.
pub struct ChosenPalette {
    pub palette: Palette,
    pub file: Option<PathBuf>,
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
        Ok(Self { palette, file: file.and_then(|file| std::path::absolute(file).ok()) })
    }
}

#[derive(Clone, Default)]
pub struct Library {
    /// `None` where there is no place for settings.
    pub store: Option<Store>,
}

impl Library {
    fn folder(&self) -> Option<PathBuf> {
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
    pub fn showpieces(&self) -> impl Iterator<Item = Scene> {
        self.catalog().entries.into_iter().filter(Entry::is_showpiece).flat_map(|entry| entry.load())
    }

    pub fn load(&self, name: &Path) -> Result<Scene> {
        playable(&self.catalog().find(name)?)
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
        let named =
            listed.flatten().map(|name| ("playlist", name)).chain(settings.scene.iter().map(|name| ("scene", name)));
        let scenes = named.filter_map(|(key, name)| Some((key, self.load(&files::file_or_name(file, name)).err()?)));
        let palette = settings.palette.as_ref().and_then(|text| ChosenPalette::find(text.as_ref(), file).err());
        scenes.chain(palette.map(|cause| ("palette", cause))).collect()
    }

    /// Adds a scene to the user's. It never replaces one.
    pub fn save_scene(&self, name: &str, scene: &Scene) -> Result<PathBuf> {
        let name = name.trim().trim_end_matches(".toml");
        if name.is_empty()
            || name.starts_with('.')
            || name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
        {
            return Err(Error::input(r#"a scene needs a name without / \ : * ? " < > | or a leading dot"#));
        }
        let folder =
            self.folder().ok_or_else(|| Error::failure("this account has no folder for settings; use --config"))?;
        let path = folder.join(format!("{name}.toml"));
        if path.exists() || self.catalog().place(name.as_ref()).is_some() {
            return Err(Error::Input(format!("there is already a scene called `{name}`; choose another name")));
        }
        files::make_folder(&folder)?;
        files::write(&path, scene.to_toml()).map(|()| path)
    }
}

/// A scene as it is written, with a look that compiles.
pub fn playable(entry: &Entry) -> Result<Scene> {
    let scene = entry.load()?;
    render::check(&scene.look)?;
    Ok(scene)
}
