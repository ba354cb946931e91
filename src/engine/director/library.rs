//! The user's scenes and palettes on the disk. Nothing here is for the frame's thread.

use std::path::{Path, PathBuf};

use crate::catalog::{self, Folder};
use crate::error::{Error, Result};
use crate::render;
use crate::scene::{Palette, Scene};
use crate::settings::Store;
use crate::system::files;

/// A palette that replaces each scene's own.
pub struct ChosenPalette {
    pub palette: Palette,
    pub file: Option<PathBuf>,
}

impl ChosenPalette {
    /// A file is looked for in `folder`.
    pub fn find(text: &str, folder: &Path) -> Result<Self> {
        let file = Palette::file(text, &Folder(folder)).and_then(|file| std::path::absolute(file).ok());
        Ok(Self { palette: Palette::find(text, &Folder(folder))?, file })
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

    pub fn catalog(&self) -> Vec<Result<Scene>> {
        catalog::all(self.folder().as_deref())
    }

    /// The scenes that are meant to be looked at.
    pub fn showpieces(&self) -> impl Iterator<Item = Scene> {
        self.catalog().into_iter().flatten().filter(|scene| !scene.is_benchmark())
    }

    /// A scene as it is written, with a look that compiles.
    pub fn load(&self, name: &Path) -> Result<Scene> {
        let scene = catalog::find(name, self.folder().as_deref())?;
        render::check(&scene.look)?;
        Ok(scene)
    }

    /// `names`, or every scene for the one word `all`.
    pub fn playlist(&self, names: Vec<PathBuf>) -> Vec<PathBuf> {
        if is_all(&names) { self.showpieces().map(|scene| scene.name.into()).collect() } else { names }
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

pub fn is_all(names: &[PathBuf]) -> bool {
    matches!(names, [only] if only.as_os_str().eq_ignore_ascii_case("all"))
}
