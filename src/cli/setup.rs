//! Builds the scenes, options and state that the commands need from the flags and the settings.

use std::sync::Arc;
use std::time::Duration;

use super::FULL_HD;
use super::arguments::{CommonArguments, WindowArguments};
use crate::diagnostics::bench::Bench;
use crate::engine::{Budget, Pane, State};
use crate::error::{Context, Error, Result};
use crate::frame::{Detail, Frame, View};
use crate::playback::{Director, Flags, UserFiles};
use crate::present::{Setup, SpareDevices};
use crate::scene::Scene;
use crate::settings::{Hour, Origin, SettingsFile, Stored, Value, keys};
use crate::sound::SoundCapture;
use crate::system::files::{self, AtomicFile};
use crate::system::{machine, note};
use crate::timing::Clock;
use crate::{backend, gpu};

impl WindowArguments {
    /// Checks that the file of `--stats` can be written, so that a bad path is reported before the run.
    pub fn check_stats(&self) -> Result<()> {
        self.stats.as_deref().map_or(Ok(()), |path| AtomicFile::new(path).map(drop))
    }

    pub fn write_stats(&self, report: impl FnOnce() -> serde_json::Value) -> Result<()> {
        self.stats.as_deref().map_or(Ok(()), |path| files::write(path, format!("{:#}\n", report())))
    }
}

impl CommonArguments {
    /// Applies the flags that have the same effect in every command.
    pub fn apply(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            // The back ends have pools of their own. The global pool colours and finishes pictures on the CPU.
            let threads = usize::from(threads).min(backend::Options::default().threads);
            rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().context("cannot start threads")?;
        }
        let adapter = self.adapter.as_deref().map_or(Ok(()), gpu::check_adapter);
        adapter.map_err(|cause| Error::Input(format!("--adapter: {cause}")))
    }

    pub fn settings_file(&self) -> Option<SettingsFile> {
        self.config.clone().map(|path| SettingsFile { path }).or_else(SettingsFile::usual)
    }

    /// Fails only for a file that `--config` names, and that has no text to read.
    pub fn stored(&self) -> Result<Stored> {
        match self.settings_file().map_or(Ok(Stored::default()), |file| file.load()) {
            Err(error) if self.config.is_none() => {
                note(format_args!("using the default settings: {error}"));
                Ok(Stored::default())
            }
            outcome => outcome,
        }
    }

    pub fn user_files(&self) -> UserFiles {
        UserFiles { settings: self.settings_file() }
    }

    pub fn flags(&self, window: &WindowArguments) -> Flags {
        Flags {
            files: self.user_files(),
            seed: self.seed,
            clock: self.time,
            params: self.param.clone(),
            ..Flags::default()
        }
        .with(keys::SCENE, self.scene.as_ref().map(Value::text))
        .with(keys::PLAYLIST, Value::list(window.playlist.iter().flatten()))
        .with(keys::DWELL, window.dwell.map(Value::Number))
        .with(keys::PALETTE, self.palette.as_ref().map(Value::text))
        .with(keys::HOUR, self.hour.map(Hour::to_value))
        .with(keys::SPEED, self.speed.map(Value::Number))
        .with(keys::ZOOM, self.zoom.map(Value::Number))
        .with(keys::FPS, self.fps.map(Value::Number))
        .with(keys::ADAPTER, self.adapter.as_ref().map(Value::text))
        .with(keys::HDR, self.hdr.then_some(Value::Switch(true)))
        .with(keys::SOUND, self.sound.is_some().then_some(Value::Switch(true)))
    }

    pub fn state(&self, director: &Director, wanted: Option<backend::Kind>) -> State {
        let policy = director.mode().policy();
        let mut state = State::new(policy, director.showing(), Clock::new(self.time), wanted, self.kernel);
        state.wanted_detail = self.detail;
        state.set_budget(Budget { fps: director.settings().fps, share: policy.time_share, refresh_hz: None });
        state
    }

    pub fn check_memory(&self, scene: &Arc<Scene>) -> Result<()> {
        let Some([width, height]) = self.size else { return Ok(()) };
        let frame = Frame::new(scene.clone(), 0.0, View::whole([width, height]));
        machine::check_memory(Pane::bytes_needed(&frame), format_args!("--size {width}x{height}"))
    }

    pub fn screen_setup(&self, window: &WindowArguments, director: &Director) -> Setup {
        let (settings, origin) = (director.settings(), director.sources().resolve(keys::ADAPTER).1);
        // An external GPU that the settings name may be unplugged.
        let is_there = |name: &&str| {
            origin == Origin::Flag
                || gpu::check_adapter(name)
                    .map_err(|cause| note(director.flags.files.in_settings(origin, &cause)))
                    .is_ok()
        };
        let adapter = settings.adapter.as_deref().filter(is_there).map(Into::into);
        let saves_power = director.mode().policy().saves_power;
        Setup {
            backends: backend::Options { adapter, ..self.backend_options() },
            route: window.present,
            low_power: saves_power,
            may_use_cuda: !saves_power || self.named_backends().contains(&backend::Kind::Cuda),
            wants_hdr: settings.hdr,
            sound_capture: settings.sound.then(SoundCapture::start).and_then(|started| started.map_err(note).ok()),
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

    /// The back ends that `--backend` names, leaving out `auto`.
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
        // A user's scene of the same name never replaces these, so that figures can be compared between machines.
        let built_in = default_scenes.iter().map(|name| self.with_flags(Scene::built_in(name)?));
        let scenes: Vec<Result<Scene>> = if self.scene.is_some() { vec![self.scene()] } else { built_in.collect() };
        Ok(Bench {
            scenes: scenes.into_iter().map(|scene| Ok(scene?.into())).collect::<Result<_>>()?,
            backends: self.backend.iter().map(|choice| choice.0).collect(),
            kernel: self.kernel,
            detail: self.detail.unwrap_or(Detail::Full),
            baselines: false,
            measures_energy: false,
            fps: self.fps.unwrap_or(60.0),
            size: self.size.unwrap_or(FULL_HD),
            time: self.time,
            duration: self.duration.unwrap_or(Duration::from_secs(1)),
            options: self.backend_options(),
        })
    }
}
