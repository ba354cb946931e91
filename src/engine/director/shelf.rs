//! Adding, changing and removing the user's scenes. Nothing here replaces one unasked.

use std::path::{Path, PathBuf};

use super::Library;
use crate::catalog::Neighbours;
use crate::error::{Error, Result};
use crate::scene::table::Source;
use crate::scene::{Scene, Tuning};
use crate::system::files;

impl Library {
    /// The file that a new scene of this name would have.
    pub fn place_for(&self, name: &str) -> Result<PathBuf> {
        let (name, path) = self.path_of(name)?;
        if path.symlink_metadata().is_ok() || self.catalog().place(name.as_ref()).is_some() {
            return Err(name_is_taken(name));
        }
        Ok(path)
    }

    /// The file that the scene in `file` would have under this name, which may be its own name in another case.
    pub(super) fn place_for_renamed(&self, file: &Path, name: &str) -> Result<PathBuf> {
        let (name, path) = self.path_of(name)?;
        let has_name = |file: &Path| {
            file.file_stem().is_some_and(|stem| stem.to_string_lossy().to_lowercase() == name.to_lowercase())
        };
        if !has_name(file) {
            return self.place_for(name);
        }
        // Where the file system ignores case, `path` exists and is `file` itself, so only the listing can tell.
        let namesakes =
            self.catalog().entries.iter().filter(|entry| entry.file.as_deref().is_some_and(has_name)).count();
        if namesakes > 1 { Err(name_is_taken(name)) } else { Ok(path) }
    }

    /// Checks a name that the user has typed. Returns it without its extension, and its file.
    fn path_of<'a>(&self, name: &'a str) -> Result<(&'a str, PathBuf)> {
        let name = name.trim().trim_end_matches(".toml");
        if name.is_empty()
            || name.starts_with('.')
            || name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
        {
            return Err(Error::input(r#"a scene needs a name without / \ : * ? " < > | or a leading dot"#));
        }
        let folder =
            self.folder().ok_or_else(|| Error::failure("this account has no folder for settings; use --config"))?;
        Ok((name, folder.join(format!("{name}.toml"))))
    }

    /// Whether it is one of those in the user's folder. This reads nothing.
    pub fn owns(&self, scene: &Scene) -> bool {
        editable_file(scene).is_some_and(|file| self.owns_file(file))
    }

    pub(super) fn owns_file(&self, file: &Path) -> bool {
        let whole = |path: &Path| std::path::absolute(path).ok();
        file.parent().and_then(whole) == self.folder().as_deref().and_then(whole)
    }

    /// Whether it is built in or in the user's folder, and so can be found by its name.
    pub(super) fn lists(&self, scene: &Scene) -> bool {
        self.owns(scene) || (scene.files.is_empty() && !scene.is_snapshot)
    }

    pub fn save_scene(&self, name: &str, scene: &Scene) -> Result<PathBuf> {
        let path = self.place_for(name)?;
        path.parent().map_or(Ok(()), files::make_folder)?;
        files::create(&path, scene.to_toml()).map(|()| path)
    }
}

fn name_is_taken(name: &str) -> Error {
    Error::Input(format!("there is already a scene called `{name}`; choose another name"))
}

/// The scene's own file, if that is TOML.
pub fn editable_file(scene: &Scene) -> Option<&Path> {
    let is_toml = |file: &&Path| !scene.is_snapshot && files::extension(file) != "wgsl";
    scene.files.last().map(PathBuf::as_path).filter(is_toml)
}

/// Keeps the file's comments and layout.
pub fn save_tuning(file: &Path, tuning: &Tuning) -> Result<()> {
    let origin = file.display().to_string();
    let with_tuning = |text: Option<&str>| {
        let text = text.ok_or_else(|| Error::Input(format!("{origin} no longer exists; use \"Save as\"")))?;
        let mut document = Source::parse(&origin, text)?.into_editable();
        tuning.write_into(&mut document);
        let updated = document.to_string();
        Scene::parse("", &origin, &updated, &Neighbours(file)).map(|_| updated)
    };
    files::update_text(file, with_tuning).map(drop)
}
