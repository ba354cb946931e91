//! How a scene reaches the files that it names. The caller decides what a file is.

use std::path::{Path, PathBuf};

use super::Srgb;
use crate::error::{Error, Result};

pub trait Resolver {
    /// The path that the other methods, and messages, know `name` by.
    fn locate(&self, name: &str) -> PathBuf {
        name.into()
    }

    fn exists(&self, path: &Path) -> bool;

    fn text(&self, path: &Path) -> Result<String>;

    /// The main colours of a picture, or `None` if the file is no picture.
    fn colours(&self, _path: &Path) -> Option<Result<Vec<Srgb>>> {
        None
    }
}

/// Files that are texts, which a function gives by name.
pub struct Texts<F>(pub F);

/// For what is built in, or typed in.
pub const NO_FILES: &Texts<fn(&str) -> Option<String>> = &Texts(|_| None);

impl<F: Fn(&str) -> Option<String>> Resolver for Texts<F> {
    fn exists(&self, path: &Path) -> bool {
        self.text(path).is_ok()
    }

    fn text(&self, path: &Path) -> Result<String> {
        self.0(&path.to_string_lossy()).ok_or_else(|| Error::in_file(path, "there is no such file"))
    }
}

/// For a scene in a picture or a link. It may come from anyone, and must not make us read the user's files.
pub struct NoFileAccess;

impl Resolver for NoFileAccess {
    fn exists(&self, _: &Path) -> bool {
        false
    }

    fn text(&self, _: &Path) -> Result<String> {
        Err(Error::input("a scene in a picture or a link may name no file"))
    }
}
