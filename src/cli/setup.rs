//! From flags and settings to the things that the commands run on. Flags win over settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::FULL_HD;
use super::arguments::{CommonArguments, WindowArguments};
use crate::engine::{Director, Library, Pane, Playlist};
use crate::error::{Error, Result};
use crate::host::Setup;
use crate::offline::bench::Bench;
use crate::scene::Scene;
use crate::settings::{Settings, Store};
use crate::system::files::{self, Draft};
use crate::system::{machine, note};
use crate::{backend, scene};

const DWELL: f64 = 180.0;

/// A remembered file may be gone. That must not keep the window from opening.
fn ignore(key: &str, cause: Error) {
    note(format_args!("ignoring `{key}` in the settings: {cause}"));
}

impl WindowArguments {
    /// A trial, so that a bad path is reported before the run and not after it.
    pub fn check_stats(&self) -> Result<()> {
        self.stats.as_deref().map_or(Ok(()), |path| Draft::new(path).map(drop))
    }

    pub fn write_stats(&self, report: impl FnOnce() -> serde_json::Value) -> Result<()> {
        self.stats.as_deref().map_or(Ok(()), |path| files::write(path, format!("{:#}\n", report())))
    }
}

impl CommonArguments {
    pub fn store(&self) -> Option<Store> {
        self.config.clone().map(|path| Store { path }).or_else(Store::usual)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.store().map_or(Ok(Settings::default()), |store| store.load())
    }

    /// With the flags' preferences alone.
    pub fn library(&self) -> Result<Library> {
        let mut library = Library::new(self.store());
        library
            .set_palette(self.palette.as_deref(), Path::new(""))
            .map_err(|cause| Error::Input(format!("--palette: {cause}")))?;
        Ok(library)
    }

    /// With the settings' preferences too.
    fn personal_library(&self, settings: &Settings) -> Result<Library> {
        let mut library = self.library()?;
        (library.dials, library.saver) = ([settings.speed, settings.zoom, settings.brightness], settings.saver);
        if self.palette.is_none() {
            library
                .set_palette(settings.palette.as_deref(), &self.folder())
                .unwrap_or_else(|cause| ignore("palette", cause));
        }
        Ok(library)
    }

    fn folder(&self) -> PathBuf {
        self.store().map(|store| store.folder().to_owned()).unwrap_or_default()
    }

    pub fn director(&self, window: &WindowArguments, settings: &Settings) -> Result<Director> {
        let library = self.personal_library(settings)?;
        let beside_settings = |name: &String| files::beside(&self.folder(), name);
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
            let names = match &names[..] {
                [only] if only.as_os_str().eq_ignore_ascii_case("all") => library.showpieces(),
                _ => names.iter().try_for_each(|name| library.load(name).map(drop)).map(|()| names)?,
            };
            Ok::<_, Error>(Playlist::new(names, window.dwell.or(settings.dwell).unwrap_or(DWELL), fastrand::Rng::new()))
        });
        let playlist = playlist.transpose()?;
        let remembered = settings.scene.as_ref().filter(|_| playlist.is_none()).map(beside_settings);
        let first = self
            .scene
            .clone()
            .or_else(|| remembered.filter(|name| library.load(name).map_err(|cause| ignore("scene", cause)).is_ok()));
        Director::new(library, first, self.seed, playlist, self.time)
    }

    /// Every built-in scene, with nothing that a user wrote.
    pub fn default_director(&self) -> Result<Director> {
        let library = Library::default();
        let playlist = Playlist::new(library.showpieces(), DWELL, fastrand::Rng::new());
        Director::new(library, None, None, Some(playlist), self.time)
    }

    pub fn check_memory(&self, scene: &Scene) -> Result<()> {
        let Some([width, height]) = self.size else { return Ok(()) };
        machine::check_memory(Pane::bytes_needed(scene, [width, height]), format_args!("--size {width}x{height}"))
    }

    pub fn fps(&self, settings: &Settings) -> f64 {
        self.fps.or(settings.fps).unwrap_or(60.0)
    }

    pub fn screen_setup(&self, window: &WindowArguments) -> Setup {
        Setup {
            backends: self.backend_options(),
            route: window.present,
            low_power: false,
            lose_device_after: window.lose_device,
        }
    }

    pub fn scene(&self) -> Result<Scene> {
        self.load(self.scene.as_deref().unwrap_or(Path::new(scene::DEFAULT_SCENE)))
    }

    fn load(&self, name: &Path) -> Result<Scene> {
        let library = self.library()?;
        let scene = library.adjust(&library.load(name)?);
        Ok(Scene { seed: self.seed.unwrap_or(scene.seed), ..scene })
    }

    /// Without `auto`.
    pub fn named_backends(&self) -> Vec<backend::Kind> {
        self.backend.iter().filter_map(|choice| choice.0).collect()
    }

    pub fn one_backend(&self) -> Result<Option<backend::Kind>> {
        match self.backend[..] {
            [] => Ok(None),
            [choice] => Ok(choice.0),
            _ => Err(Error::input("--backend takes one name here; a list is for `bench`, `demo` and `soak`")),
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
