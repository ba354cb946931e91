//! Finding scenes by name or path. A user's scene wins over a built-in one of the same name, so that a later
//! release cannot hide it.

mod decode;
mod disk_resolver;
mod embedded;
mod picture;
mod swatches;
mod wrong_kind;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use decode::{Decoded, decode};
pub use disk_resolver::DiskResolver;
pub use embedded::{SCENE_KEYWORD, has_scene};

use crate::error::{Error, Result};
use crate::scene::table::suggest;
use crate::scene::{BENCHMARKS, Look, Scene, is_link};
use crate::system::files;

/// A scene that has not been read yet.
#[derive(Clone)]
pub struct Entry {
    /// The name, path or link by which [`Catalog::find`] finds it again.
    pub name: PathBuf,
    /// `None` for a built-in, and for a link.
    pub file: Option<PathBuf>,
    pub replaces_built_in: bool,
}

impl Entry {
    pub fn load(&self) -> Result<Scene> {
        let Some(path) = &self.file else {
            let name = self.name.to_string_lossy();
            return if is_link(&name) { Scene::from_link(&name) } else { Scene::built_in(&name) };
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let parse = |text: &str| Scene::parse(&name, &path.display().to_string(), text, &DiskResolver(path));
        let mut scene = match embedded::scene(&name, path) {
            Some(scene) => scene?,
            None if files::extension(path) == "wgsl" => {
                Look::parse(&path.display().to_string(), &files::read_text(path)?)?;
                let scene = parse(&starter_naming(&path.file_name().unwrap_or_default().to_string_lossy()))?;
                Scene { description: String::new(), files: Vec::new(), ..scene }
            }
            None => files::read_text(path)
                .and_then(|text| parse(&text))
                .map_err(|cause| wrong_kind::explain(path, cause))?,
        };
        scene.files.push(path.into());
        Ok(scene)
    }

    /// Benchmark scenes are left out of the gallery and the playlist.
    pub fn is_in_gallery(&self) -> bool {
        self.file.is_some() || !BENCHMARKS.iter().any(|name| self.name == Path::new(name))
    }
}

/// One listing of the user's folder. It reads no scene.
pub struct Catalog {
    /// The built-in scenes, each of which the user's may replace, and then the user's others.
    pub entries: Vec<Entry>,
    /// Indices into `entries`, by each name as it is and in lower case.
    places: HashMap<OsString, usize>,
}

impl Catalog {
    pub fn new(user_folder: Option<&Path>) -> Self {
        let built_in = |name: &str| Entry { name: name.into(), file: None, replaces_built_in: false };
        let mut entries: Vec<Entry> = Scene::built_in_names().map(built_in).collect();
        let mut places: HashMap<OsString, usize> = Scene::built_in_names().map(OsString::from).zip(0..).collect();
        for path in user_files(user_folder) {
            let stem = path.file_stem().unwrap_or_default().to_owned();
            let replaced =
                places.get(&lower_case(stem.as_ref())).copied().filter(|&place| entries[place].file.is_none());
            // `a.toml` and `a.TOML` have one name between them, so the second goes by its path.
            let is_taken = places.get(&stem).is_some_and(|&place| entries[place].name == stem && replaced.is_none());
            let name = if is_taken { path.clone() } else { stem.into() };
            let place = replaced.unwrap_or(entries.len());
            places.insert(name.clone().into(), place);
            places.entry(lower_case(&name)).or_insert(place);
            let entry = Entry { name, file: Some(path), replaces_built_in: replaced.is_some() };
            match replaced {
                Some(place) => entries[place] = entry,
                None => entries.push(entry),
            }
        }
        Self { entries, places }
    }

    /// The place among the entries of the scene with this name, in any letter case.
    pub fn place(&self, name: &Path) -> Option<usize> {
        self.places.get(name.as_os_str()).or_else(|| self.places.get(&lower_case(name))).copied()
    }

    /// The names of the scenes in the gallery, starting at the neighbour of `name` and wrapping round.
    pub fn gallery_names_from(mut self, name: &Path, is_backwards: bool) -> impl Iterator<Item = PathBuf> + use<> {
        let first = self.place(name).map_or(0, |place| place + usize::from(!is_backwards));
        self.entries.rotate_left(first);
        if is_backwards {
            self.entries.reverse();
        }
        self.entries.into_iter().filter(Entry::is_in_gallery).map(|entry| entry.name)
    }

    /// `wanted` is a scene's name or a file.
    pub fn find(&self, wanted: &Path) -> Result<Entry> {
        if wanted.to_str().is_some_and(is_link) {
            return Ok(Entry { name: wanted.into(), file: None, replaces_built_in: false });
        }
        if let Some(place) = self.place(wanted) {
            return Ok(self.entries[place].clone());
        }
        let path = files::with_home(wanted);
        match path.metadata() {
            Ok(_) => Ok(Entry { name: wanted.into(), file: Some(path), replaces_built_in: false }),
            Err(cause) if path.extension().is_some() || path.components().count() > 1 => {
                Err(Error::in_file(&path, cause))
            }
            Err(_) => {
                let text = wanted.to_string_lossy();
                let names: Vec<_> = self.entries.iter().map(|entry| entry.name.to_string_lossy()).collect();
                Err(Error::Input(format!("there is no scene or file `{text}`; {}", suggest(&text, &names))))
            }
        }
    }
}

/// The scene file that `new` writes. A `.wgsl` file that is opened by itself is shown with this scene too.
pub fn starter_naming(look_file: &str) -> String {
    include_str!("../../assets/starter.toml")
        .replace("\"starter.wgsl\"", &toml_edit::Value::from(look_file).to_string())
}

fn lower_case(name: &Path) -> OsString {
    name.to_string_lossy().to_lowercase().into()
}

fn user_files(folder: Option<&Path>) -> Vec<PathBuf> {
    let is_scene = |path: &PathBuf| {
        // These are Emacs' lock files and macOS' resource forks.
        let is_hidden = matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.', b'#' | b'_', ..]);
        !is_hidden && files::extension(path) == "toml" && !path.is_dir()
    };
    let mut paths: Vec<PathBuf> = folder.into_iter().flat_map(files::list).filter(is_scene).collect();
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
        for entry in Catalog::new(None).entries {
            assert!(!entry.load().unwrap().description.is_empty());
        }
    }

    fn with_files(names: &[&str]) -> (tempfile::TempDir, Catalog) {
        let folder = tempfile::tempdir().unwrap();
        for (name, seed) in names.iter().zip(100..) {
            std::fs::write(folder.path().join(name), format!("seed = {seed}\n[[field]]")).unwrap();
        }
        let catalog = Catalog::new(Some(folder.path()));
        (folder, catalog)
    }

    #[test]
    fn the_users_scenes_are_found_in_any_case_and_win_over_ours() {
        let (_folder, catalog) = with_files(&["Mine.TOML", "Ink.toml", "flat.toml", ".#Mine.toml", "._Mine.toml"]);
        let find = |name: &str| catalog.find(name.as_ref());
        assert_eq!(["mine", "ink", "FLAT"].map(|name| find(name).unwrap().load().unwrap().seed), [100, 101, 102]);
        assert_eq!(catalog.entries.len(), Scene::built_in_names().count() + 1);
        assert_eq!(["flat", "warp"].map(|name| find(name).unwrap().is_in_gallery()), [true, false]);
        assert!(find("flatt").err().unwrap().to_string().contains("did you mean `flat`?"));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn scenes_whose_names_differ_only_in_case_can_all_be_reached() {
        let (_folder, catalog) = with_files(&["A.toml", "a.TOML", "a.toml", "INK.toml", "ink.toml"]);
        let seed = |entry: &Entry| catalog.find(&entry.name).unwrap().load().unwrap().seed;
        let mut seeds: Vec<u32> = catalog.entries.iter().filter(|entry| entry.file.is_some()).map(seed).collect();
        seeds.sort();
        assert_eq!(seeds, [100, 101, 102, 103, 104]);
    }
}
