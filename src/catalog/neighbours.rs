//! The files that a scene or a palette names, on the disk.

use std::path::{Path, PathBuf};

use super::picture;
use crate::error::Result;
use crate::scene::{Resolver, Srgb};
use crate::system::files;

/// Names are relative to this file. With an empty path they are relative to the working folder.
pub struct Neighbours<'a>(pub &'a Path);

impl Resolver for Neighbours<'_> {
    fn locate(&self, name: &str) -> PathBuf {
        files::near(self.0, name.as_ref())
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists() && !path.is_dir()
    }

    fn text(&self, path: &Path) -> Result<String> {
        files::read_text(path)
    }

    fn colours(&self, path: &Path) -> Option<Result<Vec<Srgb>>> {
        picture::colours(path)
    }
}
