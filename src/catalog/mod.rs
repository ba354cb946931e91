//! Finding scenes by name or path: the built-in ones, then the user's.

mod folder;
mod picture;

use std::path::{Path, PathBuf};

pub use folder::Folder;

use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::scene::table::suggest;
use crate::system::files;

/// The built-in scenes, then those in `user_folder`. A broken file is an error in its place.
pub fn all(user_folder: Option<&Path>) -> Vec<Result<Scene>> {
    let built_in = Scene::built_in_names().map(Scene::built_in);
    built_in.chain(user_files(user_folder).iter().map(|path| load(path))).collect()
}

/// `wanted` is a scene's name, in any letter case, or a file.
pub fn find(wanted: &Path, user_folder: Option<&Path>) -> Result<Scene> {
    let text = wanted.to_string_lossy();
    if Scene::built_in_names().any(|name| name.eq_ignore_ascii_case(&text)) {
        return Scene::built_in(&text);
    }
    let user_files = user_files(user_folder);
    if let Some(path) = user_files.iter().find(|path| stem(path).to_lowercase() == text.to_lowercase()) {
        return load(path);
    }
    if wanted.exists() || wanted.extension().is_some() || wanted.components().count() > 1 {
        return load(wanted);
    }
    let built_in_names = Scene::built_in_names().map(String::from);
    let names: Vec<String> = built_in_names.chain(user_files.iter().map(|path| stem(path))).collect();
    Err(Error::Input(format!("there is no scene or file `{text}`; {}", suggest(&text, &names))))
}

fn load(path: &Path) -> Result<Scene> {
    let folder = Folder(path.parent().unwrap_or(Path::new("")));
    let mut scene = Scene::parse(&stem(path), &path.display().to_string(), &files::read_text(path)?, &folder)?;
    scene.files.push(path.into());
    Ok(scene)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn user_files(folder: Option<&Path>) -> Vec<PathBuf> {
    let entries = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| files::extension(path) == "toml");
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scene_file_is_built_in_valid_and_described() {
        let on_disk = user_files(Some(Path::new("assets/scenes")));
        assert_eq!(on_disk.len(), Scene::built_in_names().count());
        for scene in all(None) {
            assert!(!scene.unwrap().description.is_empty());
        }
    }

    #[test]
    fn user_scenes_are_found_by_name_in_any_case() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("Mine.TOML"), "seed = 9\n[[field]]").unwrap();
        assert_eq!(find(Path::new("mine"), Some(folder.path())).unwrap().seed, 9);
        let error = find(Path::new("flatt"), Some(folder.path())).unwrap_err();
        assert!(error.to_string().contains("did you mean `flat`?"), "{error}");
    }
}
