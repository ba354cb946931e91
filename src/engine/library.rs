//! The user's scenes and preferences: loading scenes as the user wants them, and remembering choices.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::catalog::{self, Folder};
use crate::error::{Error, Result};
use crate::render;
use crate::scene::{self, Palette, Scene};
use crate::settings::{SaverSettings, Store};
use crate::system::files;

/// A slider that is being dragged is saved when it comes to rest.
const SAVE_DELAY: Duration = Duration::from_millis(600);

/// Preferences that hold for every scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dial {
    Speed,
    Zoom,
    Brightness,
}

impl Dial {
    pub const ALL: [Self; 3] = [Self::Speed, Self::Zoom, Self::Brightness];

    /// Also its key in the settings.
    pub fn name(self) -> &'static str {
        ["speed", "zoom", "brightness"][self as usize]
    }

    pub fn range(self) -> std::ops::RangeInclusive<f64> {
        [scene::SPEED, scene::ZOOM, scene::BRIGHTNESS][self as usize].clone()
    }

    pub fn of(self, scene: &Scene) -> f64 {
        [scene.speed, scene.zoom, scene.brightness][self as usize]
    }
}

#[derive(Clone, Default)]
pub struct Library {
    /// `None` where there is no place for settings.
    store: Option<Store>,
    /// These replace what a scene says.
    pub dials: [Option<f64>; 3],
    pub saver: SaverSettings,
    palette: Option<Palette>,
    palette_file: Option<PathBuf>,
    unsaved: Vec<(&'static str, Option<toml_edit::Value>)>,
    last_change: Option<Instant>,
}

impl Library {
    pub fn new(store: Option<Store>) -> Self {
        Self { store, ..Self::default() }
    }

    fn folder(&self) -> Option<PathBuf> {
        self.store.as_ref().map(Store::scenes)
    }

    pub fn catalog(&self) -> Vec<Result<Scene>> {
        catalog::all(self.folder().as_deref())
    }

    /// The names of the scenes that are meant to be looked at.
    pub fn showpieces(&self) -> Vec<PathBuf> {
        self.catalog()
            .into_iter()
            .flatten()
            .filter(|scene| !scene.is_benchmark())
            .map(|scene| scene.name.into())
            .collect()
    }

    /// A scene as it is written, with a look that compiles.
    pub fn load(&self, name: &Path) -> Result<Scene> {
        let scene = catalog::find(name, self.folder().as_deref())?;
        render::check(&scene.look)?;
        Ok(scene)
    }

    /// `scene` with the user's preferences.
    pub fn adjust(&self, scene: &Scene) -> Scene {
        let [speed, zoom, brightness] = Dial::ALL.map(|dial| self.dials[dial as usize].unwrap_or(dial.of(scene)));
        Scene {
            speed,
            zoom,
            brightness,
            palette: self.palette.as_ref().unwrap_or(&scene.palette).clone(),
            ..scene.clone()
        }
    }

    /// `None` gives each scene its own palette back. Files are looked for in `folder`.
    pub fn set_palette(&mut self, text: Option<&str>, folder: &Path) -> Result<()> {
        self.palette = text.map(|text| Palette::find(text, &Folder(folder))).transpose()?;
        self.palette_file = text.and_then(|text| std::path::absolute(Palette::file(text, &Folder(folder))?).ok());
        Ok(())
    }

    pub fn has_palette(&self) -> bool {
        self.palette.is_some()
    }

    pub fn palette_file(&self) -> Option<PathBuf> {
        self.palette_file.clone()
    }

    pub fn reload_palette(&mut self) -> Result<()> {
        self.palette_file().map_or(Ok(()), |file| self.set_palette(Some(&file.to_string_lossy()), Path::new("")))
    }

    /// Only what the user changes is saved, so flags never end up in the settings.
    pub fn remember(&mut self, now: Instant, key: &'static str, value: Option<toml_edit::Value>) {
        self.unsaved.retain(|(earlier, _)| *earlier != key);
        self.unsaved.push((key, value));
        self.last_change = Some(now);
    }

    pub fn save_when_at_rest(&mut self, now: Instant) -> Result<()> {
        if self.last_change.is_some_and(|changed| now - changed >= SAVE_DELAY) { self.save() } else { Ok(()) }
    }

    pub fn save(&mut self) -> Result<()> {
        match (&self.store, self.last_change.take()) {
            (Some(store), Some(_)) => store.save(&std::mem::take(&mut self.unsaved)),
            _ => Ok(()),
        }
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
        if path.exists()
            || self.catalog().iter().flatten().any(|known| known.name.to_lowercase() == name.to_lowercase())
        {
            return Err(Error::Input(format!("there is already a scene called `{name}`; choose another name")));
        }
        files::make_folder(&folder)?;
        files::write(&path, scene.to_toml()).map(|()| path)
    }
}
