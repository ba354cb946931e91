//! Finds and reads the files that a scene or a palette names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::picture;
use crate::error::Result;
use crate::scene::{Palette, Resolver, Srgb};
use crate::system::files;

/// Names are relative to this file. With an empty path they are relative to the working folder.
pub struct DiskResolver<'a>(pub &'a Path);

impl DiskResolver<'_> {
    /// Reads a palette from its name, its file's name or its colours. Text that is not Unicode must name a file.
    pub fn palette(&self, text: &OsStr) -> Result<Palette> {
        let from_file = || Palette::read(&files::near(self.0, text.as_ref()), self);
        text.to_str().map_or_else(from_file, |text| Palette::find(text, self))
    }

    /// The file that [`Self::palette`] would read, if any.
    pub fn palette_file(&self, text: &OsStr) -> Option<PathBuf> {
        text.to_str().map_or_else(|| Some(files::near(self.0, text.as_ref())), |text| Palette::file(text, self))
    }
}

impl Resolver for DiskResolver<'_> {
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
