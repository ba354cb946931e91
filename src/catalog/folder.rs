//! The files that a scene or a palette names, on the disk.

use std::path::{Path, PathBuf};

use super::picture;
use crate::error::Result;
use crate::scene::{Resolver, Srgb};
use crate::system::files;

/// Names are relative to this folder.
pub struct Folder<'a>(pub &'a Path);

impl Resolver for Folder<'_> {
    fn locate(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists() && !path.is_dir()
    }

    fn text(&self, path: &Path) -> Result<String> {
        files::read_text(path)
    }

    fn colours(&self, path: &Path) -> Option<Result<Vec<Srgb>>> {
        matches!(files::extension(path).as_str(), "png" | "jpg" | "jpeg").then(|| picture::main_colours(path))
    }
}
