//! From flags and settings to the things that the commands run on.

use std::sync::Arc;
use std::time::Duration;

use super::FULL_HD;
use super::arguments::{CommonArguments, WindowArguments};
use crate::diagnostics::bench::Bench;
use crate::engine::{Budget, Director, Flags, Library, Pane, State};
use crate::error::{Context, Error, Result};
use crate::frame::{Detail, Frame, View};
use crate::present::{Setup, SpareDevices};
use crate::scene::Scene;
use crate::settings::{Settings, Store};
use crate::sound::SoundCapture;
use crate::system::files::{self, AtomicFile};
use crate::system::{machine, note};
use crate::timing::Clock;
use crate::{backend, gpu};

impl WindowArguments {
    /// A trial, so that a bad path is reported before the run and not after it.
    pub fn check_stats(&self) -> Result<()> {
        self.stats.as_deref().map_or(Ok(()), |path| AtomicFile::new(path).map(drop))
    }

    pub fn write_stats(&self, report: impl FnOnce() -> serde_json::Value) -> Result<()> {
        self.stats.as_deref().map_or(Ok(()), |path| files::write(path, format!("{:#}\n", report())))
    }
}

impl CommonArguments {
    /// For the flags that every command obeys in the same way.
    pub fn apply(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            // The back ends have pools of their own. This one colours and finishes.
            let threads = usize::from(threads).min(backend::Options::default().threads);
            rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().context("cannot start threads")?;
        }
        let adapter = self.adapter.as_deref().map_or(Ok(()), gpu::check_adapter);
        adapter.map_err(|cause| Error::Input(format!("--adapter: {cause}")))
    }

    pub fn store(&self) -> Option<Store> {
        self.config.clone().map(|path| Store { path }).or_else(Store::usual)
    }

    /// Fails only for a file that `--config` names, and that has no text to read.
    pub fn settings(&self) -> Result<Settings> {
        match self.store().map_or(Ok(Settings::default()), |store| store.load()) {
            Err(error) if self.config.is_none() => {
                note(format_args!("using the default settings: {error}"));
                Ok(Settings::default())
            }
            outcome => outcome,
        }
    }

    pub fn library(&self) -> Library {
        Library { store: self.store() }
    }

    pub fn flags(&self, window: &WindowArguments) -> Flags {
        Flags {
            library: self.library(),
            scene: self.scene.clone(),
            seed: self.seed,
            palette: self.palette.clone(),
            speed: self.speed,
            zoom: self.zoom,
            params: self.param.clone(),
            playlist: window.playlist.clone(),
            dwell: window.dwell,
            fps: self.fps,
            saver: None,
        }
    }

    pub fn state(&self, director: &Director, wanted: Option<backend::Kind>) -> State {
        let mut state = State::new(director.showing(), Clock::new(self.time), wanted, self.kernel);
        state.wanted_detail = self.detail;
        state.set_budget(Budget { fps: director.preferences.fps, share: 1.0, lowest_fps: None });
        state
    }

    pub fn check_memory(&self, scene: &Arc<Scene>) -> Result<()> {
        let Some([width, height]) = self.size else { return Ok(()) };
        let frame = Frame::new(scene.clone(), 0.0, View::whole([width, height]));
        machine::check_memory(Pane::bytes_needed(&frame), format_args!("--size {width}x{height}"))
    }

    pub fn screen_setup(&self, window: &WindowArguments, director: &Director) -> Setup {
        let mut backends = self.backend_options();
        // An external GPU that the settings name may be unplugged.
        let is_there = |name: &&str| {
            gpu::check_adapter(name).map_err(|cause| note(self.library().blame("adapter", &cause))).is_ok()
        };
        backends.adapter =
            backends.adapter.or_else(|| director.preferences.adapter.as_deref().filter(is_there).map(Into::into));
        let wants_sound = self.sound.is_some() || director.preferences.wants_sound;
        Setup {
            backends,
            route: window.present,
            low_power: false,
            may_use_cuda: true,
            wants_hdr: self.hdr || director.preferences.wants_hdr,
            sound_capture: wants_sound.then(SoundCapture::start).and_then(|started| started.map_err(note).ok()),
            lose_device_after: window.lose_device,
            spares: SpareDevices::default(),
        }
    }

    pub fn scene(&self) -> Result<Scene> {
        self.flags(&WindowArguments::default()).load_scene()
    }

    fn with_flags(&self, scene: Scene) -> Result<Scene> {
        let flags = self.flags(&WindowArguments::default());
        flags.check_params(std::slice::from_ref(&scene)).and_then(|()| flags.applied_to(scene))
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
            cuda_route: self.cuda_route,
            adapter: self.adapter.as_deref().map(Into::into),
        }
    }

    pub fn bench(&self, default_scenes: &[&str]) -> Result<Bench> {
        // Ours and never the user's of those names, so that figures can be compared.
        let built_in = default_scenes.iter().map(|name| self.with_flags(Scene::built_in(name)?));
        let scenes: Vec<Result<Scene>> = if self.scene.is_some() { vec![self.scene()] } else { built_in.collect() };
        Ok(Bench {
            scenes: scenes.into_iter().map(|scene| Ok(scene?.into())).collect::<Result<_>>()?,
            backends: self.backend.iter().map(|choice| choice.0).collect(),
            kernel: self.kernel,
            detail: self.detail.unwrap_or(Detail::Full),
            baselines: false,
            energy_fps: None,
            size: self.size.unwrap_or(FULL_HD),
            time: self.time,
            duration: self.duration.unwrap_or(Duration::from_secs(1)),
            options: self.backend_options(),
        })
    }
}
