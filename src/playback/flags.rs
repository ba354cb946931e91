//! What the command line asks to see.

use std::path::{Path, PathBuf};

use super::user_files::UserFiles;
use crate::almanac::{self, Place};
use crate::catalog::DiskResolver;
use crate::error::{Error, Result};
use crate::mode::Mode;
use crate::scene::{DEFAULT_SCENE, Scene};
use crate::settings::{FlagValues, Hour, Key, Settings, SettingsFile, Sources, Stored, Value};

#[derive(Clone, Default)]
pub struct Flags {
    pub files: UserFiles,
    /// The flags that stand for a setting.
    pub values: FlagValues,
    pub seed: Option<u32>,
    /// What the clock shows at the start.
    pub clock: f64,
    /// Names of a look's parameters, and values as they were typed.
    pub params: Vec<(String, String)>,
}

impl Flags {
    #[must_use]
    pub fn with(mut self, key: &'static Key, value: Option<Value>) -> Self {
        self.values.remove(key.name);
        self.values.extend(value.map(|value| (key.name, value)));
        self
    }

    /// The values that the flags alone give, as if there were no settings file.
    fn settings(&self) -> Settings {
        Sources { flags: self.values.clone(), ..Sources::new(Stored::default(), Mode::Window) }.settings()
    }

    pub fn scene(&self) -> Option<PathBuf> {
        self.settings().scene
    }

    /// Loads the scene that the flags name, or the default one, and applies the other flags to it.
    pub fn load_scene(&self) -> Result<Scene> {
        let scene = self.files.load(&self.scene().unwrap_or(DEFAULT_SCENE.into()))?;
        self.check_params(std::slice::from_ref(&scene))?;
        self.applied_to(scene)
    }

    /// The scene with all that these flags replace.
    pub fn applied_to(&self, scene: Scene) -> Result<Scene> {
        let Settings { palette, speed, zoom, hour, .. } = self.settings();
        let palette = palette.map(|text| DiskResolver(Path::new("")).palette(&text)).transpose();
        let scene = palette.map_err(in_palette_flag)?.into_iter().fold(scene, Scene::with_palette);
        let scene = match hour {
            Some(Hour::At(hour)) => scene.with_hour(hour),
            Some(Hour::Now) => scene.with_real_sky(almanac::sky_now(self.place()?, self.clock)),
            None => scene,
        };
        let (speed, zoom) = (speed.unwrap_or(scene.speed), zoom.unwrap_or(scene.zoom));
        Ok(Scene { seed: self.seed.unwrap_or(scene.seed), speed, zoom, ..self.with_params(scene) })
    }

    /// No flag gives it, so even the commands that ignore the settings read this one.
    fn place(&self) -> Result<Option<Place>> {
        let stored = self.files.settings.as_ref().map(SettingsFile::load).transpose()?;
        Ok(Sources::new(stored.unwrap_or_default(), Mode::Window).settings().place)
    }

    /// A run may show many scenes, and each takes the parameters that its look has.
    pub fn with_params(&self, mut scene: Scene) -> Scene {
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
}

pub(super) fn in_palette_flag(cause: Error) -> Error {
    Error::Input(format!("--palette: {cause}"))
}
