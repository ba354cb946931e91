//! From flags and settings to the things that the commands run on. Flags win over settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::FULL_HD;
use super::arguments::{Shared, WindowArguments};
use crate::engine::{Director, Library, Playlist};
use crate::error::{Error, Result, note};
use crate::offline::bench::Bench;
use crate::scene::Scene;
use crate::settings::{Settings, Store};
use crate::{backend, scene};

const DWELL: f64 = 180.0;

impl Shared {
    pub fn store(&self) -> Option<Store> {
        self.config.clone().map(|path| Store { path }).or_else(Store::usual)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.store().map_or(Ok(Settings::default()), |store| store.load())
    }

    /// With the flags' preferences alone.
    fn library(&self) -> Result<Library> {
        let mut library = Library::new(self.store());
        library
            .set_palette(self.palette.as_deref(), Path::new(""))
            .map_err(|cause| Error::Input(format!("--palette: {cause}")))?;
        Ok(library)
    }

    pub fn director(&self, window: &WindowArguments, settings: &Settings) -> Result<Director> {
        let mut library = self.library()?;
        library.dials = [settings.speed, settings.zoom, settings.brightness];
        // A remembered file may be gone. That must not keep the window from opening.
        let forget = |key: &str, cause: Error| note(format_args!("ignoring `{key}` in the settings: {cause}"));
        let folder = self.store().map(|store| store.folder().to_owned()).unwrap_or_default();
        if self.palette.is_none() {
            library.set_palette(settings.palette.as_deref(), &folder).unwrap_or_else(|cause| forget("palette", cause));
        }
        let beside_settings =
            |name: &String| Some(folder.join(name)).filter(|path| path.is_file()).unwrap_or(name.into());
        let mut names: Option<Vec<PathBuf>> =
            window.playlist.as_ref().map(|names| names.iter().map(PathBuf::from).collect());
        if names.is_none() && self.scene.is_none() {
            names = settings
                .playlist
                .as_ref()
                .filter(|names| !names.is_empty())
                .map(|names| names.iter().map(beside_settings).collect());
        }
        let playlist = names.map(|names| {
            let names = if names == [Path::new("all")] {
                library.showpieces()
            } else {
                names.iter().try_for_each(|name| library.load(name).map(drop)).map(|()| names)?
            };
            Ok::<_, Error>(Playlist::new(names, window.dwell.or(settings.dwell).unwrap_or(DWELL), fastrand::Rng::new()))
        });
        let playlist = playlist.transpose()?;
        let remembered = settings.scene.as_ref().filter(|_| playlist.is_none()).map(beside_settings);
        let first = self
            .scene
            .clone()
            .or_else(|| remembered.filter(|name| library.load(name).map_err(|cause| forget("scene", cause)).is_ok()));
        Director::new(library, first, self.seed, playlist, self.time)
    }

    pub fn scene(&self) -> Result<Scene> {
        self.load(self.scene.as_deref().unwrap_or(Path::new(scene::DEFAULT_SCENE)))
    }

    fn load(&self, name: &Path) -> Result<Scene> {
        let library = self.library()?;
        let scene = library.adjust(&library.load(name)?);
        Ok(Scene { seed: self.seed.unwrap_or(scene.seed), ..scene })
    }

    pub fn one_backend(&self) -> Result<Option<backend::Kind>> {
        match self.backend[..] {
            [] => Ok(None),
            [choice] => Ok(choice.0),
            _ => Err(Error::input("--backend takes one name here; a list is for `bench`")),
        }
    }

    pub fn backend_options(&self) -> backend::Options {
        let default = backend::Options::default();
        backend::Options {
            threads: self.threads.map_or(default.threads, usize::from),
            instructions: self.simd.unwrap_or(default.instructions),
            cuda_copies: self.cuda_copy,
        }
    }

    pub fn bench(&self, default_scenes: &[&str]) -> Result<Bench> {
        let names: Vec<&Path> =
            self.scene.as_deref().map_or_else(|| default_scenes.iter().map(Path::new).collect(), |name| vec![name]);
        Ok(Bench {
            scenes: names.into_iter().map(|name| Ok(self.load(name)?.into())).collect::<Result<_>>()?,
            backends: self.backend.iter().map(|choice| choice.0).collect(),
            kernel: self.kernel,
            baselines: false,
            size: self.size.unwrap_or(FULL_HD),
            time: self.time,
            duration: self.duration.unwrap_or(Duration::from_secs(1)),
            options: self.backend_options(),
        })
    }
}
