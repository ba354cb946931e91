//! What the command line asks to see. It wins over the settings, also when they are read again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Library;
use super::library::ChosenPalette;
use crate::error::{Error, Result};
use crate::platform::scheme::{Scheme, SchemeReader};
use crate::scene::{DEFAULT_SCENE, Scene};
use crate::settings::{Monitors, Role, Settings};
use crate::system::files;

const USUAL_DWELL: f64 = 180.0;
const WALLPAPER_FPS: f64 = 30.0;

#[derive(Clone, Default)]
pub struct Flags {
    pub library: Library,
    pub scene: Option<PathBuf>,
    pub seed: Option<u32>,
    pub palette: Option<OsString>,
    pub speed: Option<f64>,
    pub zoom: Option<f64>,
    /// Names of a look's parameters, and values as they were typed.
    pub params: Vec<(String, String)>,
    pub playlist: Option<Vec<PathBuf>>,
    pub dwell: Option<f64>,
    pub fps: Option<f64>,
    /// `Some` for the screensaver and the wallpaper, which shuffle unless they are told not to.
    pub saver: Option<SaverFlags>,
}

#[derive(Clone, Copy, Default)]
pub struct SaverFlags {
    pub monitors: Option<Monitors>,
    pub black_after: Option<f64>,
    pub battery_fps: Option<f64>,
    pub is_wallpaper: bool,
    /// The desktop's, once the settings have made it matter.
    pub scheme: Option<Scheme>,
}

/// Which scenes play.
#[derive(PartialEq)]
pub struct Programme {
    /// `None` leaves it to the playlist, or to the default.
    pub first: Option<PathBuf>,
    pub playlist: Option<Vec<PathBuf>>,
    pub dwell: f64,
}

impl Flags {
    /// `settings` as they apply to this run.
    pub(super) fn over(&self, mut settings: Settings) -> Settings {
        if let Some(scheme) = self.saver.and_then(|flags| flags.scheme) {
            settings = settings.in_scheme(scheme);
        }
        settings.fps = self.fps.or(settings.fps);
        settings.speed = self.speed.or(settings.speed);
        settings.zoom = self.zoom.or(settings.zoom);
        settings.dwell = self.dwell.or(settings.dwell);
        if self.palette.is_some() {
            settings.palette = None;
        }
        settings.playlist.take_if(|names| names.is_empty());
        if let Some(flags) = self.saver {
            let saver = &mut settings.saver;
            saver.monitors = flags.monitors.unwrap_or(saver.monitors);
            saver.black_after = flags.black_after.unwrap_or(saver.black_after);
            saver.battery_fps = flags.battery_fps.unwrap_or(saver.battery_fps);
            let all = || vec!["all".into()];
            if flags.is_wallpaper {
                let fps = self.fps.or(settings.wallpaper_fps).unwrap_or(WALLPAPER_FPS);
                settings.fps = Some(fps);
                saver.battery_fps = flags.battery_fps.unwrap_or(saver.battery_fps.min(fps / 2.0).max(1.0));
                saver.black_after = 0.0;
                // As in the window, so that `set scene` shows; but with nothing chosen, it shuffles.
                settings.playlist = settings.playlist.or_else(|| settings.scene.is_none().then(all));
            } else {
                settings.playlist = saver.shuffle.then(|| settings.playlist.take().unwrap_or_else(all));
            }
            let role = if flags.is_wallpaper { Role::Wallpaper } else { Role::Saver };
            if let Some(scene) = settings.pinned[role as usize].clone() {
                settings.scene = Some(scene);
                settings.playlist = None;
            }
        }
        settings
    }

    /// Asks the desktop, if that could change anything. Returns whether its scheme is another now.
    pub(super) fn follow_scheme(&mut self, settings: &Settings, reader: &mut SchemeReader) -> bool {
        let Some(flags) = self.saver.as_mut().filter(|_| settings.schemes.iter().any(Option::is_some)) else {
            return false;
        };
        // A portal that fails to answer once must not flip the picture.
        let scheme = reader.read().or(flags.scheme).or(Some(Scheme::Light));
        std::mem::replace(&mut flags.scheme, scheme) != scheme
    }

    pub(super) fn programme(&self, settings: &Settings) -> Programme {
        let dwell = settings.dwell.unwrap_or(USUAL_DWELL);
        if self.scene.is_some() || self.playlist.is_some() {
            return Programme { first: self.scene.clone(), playlist: self.playlist.clone(), dwell };
        }
        let beside = |name: &String| files::file_or_name(self.library.settings_file(), name);
        let playlist = settings.playlist.as_ref().map(|names| names.iter().map(beside).collect());
        Programme { first: settings.scene.as_ref().filter(|_| playlist.is_none()).map(beside), playlist, dwell }
    }

    /// The one scene that they ask for.
    pub fn load_scene(&self) -> Result<Scene> {
        let scene = self.library.load(self.scene.as_deref().unwrap_or(DEFAULT_SCENE.as_ref()))?;
        self.check_params(std::slice::from_ref(&scene))?;
        self.applied_to(scene)
    }

    /// The scene with all that these flags replace.
    pub fn applied_to(&self, scene: Scene) -> Result<Scene> {
        let palette = self.find_palette()?.map_or(scene.palette.clone(), |chosen| chosen.palette);
        let (speed, zoom) = (self.speed.unwrap_or(scene.speed), self.zoom.unwrap_or(scene.zoom));
        Ok(Scene { seed: self.seed.unwrap_or(scene.seed), palette, speed, zoom, ..self.with_params(scene) })
    }

    /// A director's preferences carry the other flags, but pass a snapshot by.
    pub(super) fn for_director(&self, scene: Scene) -> Result<Scene> {
        if scene.is_snapshot { self.applied_to(scene) } else { Ok(self.with_params(scene)) }
    }

    /// A run may show many scenes, and each takes those that its look can.
    pub(super) fn with_params(&self, mut scene: Scene) -> Scene {
        self.params.iter().for_each(|(name, value)| _ = scene.look.set_param(name, value));
        scene
    }

    /// Each parameter must suit one of `scenes`.
    pub fn check_params(&self, scenes: &[Scene]) -> Result<()> {
        for (name, value) in &self.params {
            let tries: Vec<_> = scenes.iter().map(|scene| scene.look.clone().set_param(name, value)).collect();
            if let (false, Some(Err(cause))) = (tries.iter().any(Result::is_ok), tries.first()) {
                return Err(Error::Input(format!("--param: {cause}")));
            }
        }
        Ok(())
    }

    pub(super) fn find_palette(&self) -> Result<Option<ChosenPalette>> {
        let found = self.palette.as_ref().map(|text| ChosenPalette::find(text, Path::new("")));
        found.transpose().map_err(|cause| Error::Input(format!("--palette: {cause}")))
    }
}
