//! What is needed to read a scene or a palette, and to read it again when its files are saved.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Flags;
use super::user_files::locate;
use crate::catalog::DiskResolver;
use crate::error::Result;
use crate::scene::{Palette, Scene};
use crate::system::{Watcher, files};

#[derive(Clone)]
pub struct SceneSource {
    /// A scene's name, a file or a link.
    pub name: PathBuf,
    /// The file that names it, or an empty path for the working folder.
    pub named_in: PathBuf,
    pub(super) watcher: Watcher,
}

impl SceneSource {
    pub fn new(name: impl Into<PathBuf>) -> Self {
        Self::named_in(name, PathBuf::new())
    }

    pub(super) fn named_in(name: impl Into<PathBuf>, file: PathBuf) -> Self {
        Self { name: name.into(), named_in: file, watcher: Watcher::default() }
    }

    /// A copy for another channel, with a watcher of its own.
    pub(super) fn unshared(&self) -> Self {
        Self { watcher: self.watcher.duplicate(), ..self.clone() }
    }

    /// The scene after `from` in the gallery, or before it. A broken one does not block the way to those beyond it.
    pub fn read_neighbour(flags: &Flags, from: &Path, is_backwards: bool) -> Option<(Self, Scene)> {
        let mut sources = flags.files.catalog().gallery_names_from(from, is_backwards).map(Self::new);
        sources.find_map(|source| source.read(flags).ok().map(|scene| (source, scene)))
    }

    pub fn read(&self, flags: &Flags) -> Result<Scene> {
        let scene = flags.files.load(&locate(&self.name, &self.named_in))?;
        self.watcher.watch(scene.files.clone());
        // The director applies the other flags along with the settings, which such a scene ignores.
        if scene.has_own_style() {
            Flags { seed: None, ..flags.clone() }.applied_to(scene)
        } else {
            Ok(flags.with_params(scene))
        }
    }
}

#[derive(Clone)]
pub struct PaletteSource {
    /// A palette's name, a file or a list of colours.
    pub text: OsString,
    /// The file that names it, or an empty path for the working folder.
    pub named_in: PathBuf,
    pub(super) watcher: Watcher,
}

impl PaletteSource {
    pub fn new(text: OsString, named_in: PathBuf) -> Self {
        Self { text, named_in, watcher: Watcher::default() }
    }

    /// A file that does not exist yet is watched too, since a theme generator may run after login.
    pub fn read(&self) -> Result<Palette> {
        self.watcher.watch([files::near(&self.named_in, self.text.as_ref())]);
        DiskResolver(&self.named_in).palette(&self.text)
    }
}
