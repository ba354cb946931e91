//! Adding, changing and removing the user's scenes. Nothing here replaces one unasked.

use std::path::{Path, PathBuf};

use super::Library;
use crate::catalog::Neighbours;
use crate::error::{Context, Error, Result};
use crate::scene::table::Source;
use crate::scene::{Scene, Tuning};
use crate::system::files;

impl Library {
    /// The file that a new scene of this name would have.
    pub fn place_for(&self, name: &str) -> Result<PathBuf> {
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
        if path.symlink_metadata().is_ok() || self.catalog().place(name.as_ref()).is_some() {
            return Err(Error::Input(format!("there is already a scene called `{name}`; choose another name")));
        }
        Ok(path)
    }

    /// Whether it is one of those in the user's folder. This reads nothing.
    pub fn owns(&self, scene: &Scene) -> bool {
        let whole = |path: &Path| std::path::absolute(path).ok();
        editable_file(scene)
            .is_some_and(|file| file.parent().and_then(whole) == self.folder().as_deref().and_then(whole))
    }

    pub fn save_scene(&self, name: &str, scene: &Scene) -> Result<PathBuf> {
        let path = self.place_for(name)?;
        path.parent().map_or(Ok(()), files::make_folder)?;
        files::write(&path, scene.to_toml()).map(|()| path)
    }

    pub(super) fn rename_scene(&self, file: &Path, name: &str) -> Result<PathBuf> {
        let path = self.place_for(name)?;
        std::fs::rename(file, &path).context(format_args!("cannot rename {}", file.display())).map(|()| path)
    }
}

/// The scene's own file, if that is TOML.
pub fn editable_file(scene: &Scene) -> Option<&Path> {
    let is_toml = |file: &&Path| !scene.is_snapshot && files::extension(file) != "wgsl";
    scene.files.last().map(PathBuf::as_path).filter(is_toml)
}

/// Keeps the file's comments and layout.
pub fn save_tuning(file: &Path, tuning: &Tuning) -> Result<()> {
    let (origin, text) = (file.display().to_string(), files::read_text(file)?);
    let mut document = Source::parse(&origin, &text)?.into_editable();
    tuning.write_into(&mut document);
    Scene::parse("", &origin, &document.to_string(), &Neighbours(file))?;
    files::rewrite(file, &text, document.to_string()).map(drop)
}
