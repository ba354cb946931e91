//! The scene that is playing, with the tuning and the settings applied. It never jumps, however those change.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::engine::Showing;
use crate::scene::{BRIGHTNESS, Palette, RealSky, Scene, Tuning};
use crate::settings::{Hour, Origin, Sources, keys};

/// The next id for a scene that comes on screen. All channels share it, so that a screen also fades when it changes
/// channel.
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// The user's unsaved changes to each scene, by [`tuning_key`].
pub type Tunings = HashMap<String, Tuning>;

/// A key for the scene that is the same whether it was opened by its name or by its path.
pub fn tuning_key(scene: &Scene) -> String {
    scene.files.last().map_or(scene.name.clone(), |file| tuning_key_of_file(file))
}

pub fn tuning_key_of_file(file: &Path) -> String {
    std::path::absolute(file).unwrap_or(file.into()).to_string_lossy().into()
}

/// The user's tunings and settings, which replace a scene's own values.
#[derive(Default)]
pub struct Style {
    pub tunings: Tunings,
    pub palette: Option<Palette>,
    pub speed: Option<f64>,
    pub zoom: Option<f64>,
    pub brightness: Option<f64>,
    hour: Option<Hour>,
    /// Unless the user has asked for an hour, a time-lapse stays one.
    is_default_hour: bool,
    /// There is one while the hour is `now`.
    pub real_sky: Option<RealSky>,
}

impl Style {
    pub(super) fn set_numbers(&mut self, sources: &Sources) {
        let settings = sources.settings();
        (self.speed, self.zoom, self.brightness) = (settings.speed, settings.zoom, settings.brightness);
        (self.hour, self.is_default_hour) = (settings.hour, sources.resolve(keys::HOUR).1 == Origin::Default);
    }

    pub fn tuned(&self, scene: &Scene) -> Scene {
        self.tunings.get(&tuning_key(scene)).map_or_else(|| scene.clone(), |tuning| tuning.applied_to(scene))
    }

    /// No scene may be brighter than the user's setting.
    pub fn max_brightness(&self) -> f64 {
        self.brightness.unwrap_or(*BRIGHTNESS.end())
    }

    pub fn with_settings(&self, scene: &Scene) -> Scene {
        let scene = self.with_hour(scene.clone());
        if scene.has_own_style() {
            return Scene { brightness: scene.brightness.min(self.max_brightness()), ..scene };
        }
        Scene {
            speed: self.speed.unwrap_or(scene.speed),
            zoom: self.zoom.unwrap_or(scene.zoom),
            brightness: self.brightness.unwrap_or(scene.brightness),
            ..self.palette.iter().cloned().fold(scene, Scene::with_palette)
        }
    }

    fn with_hour(&self, scene: Scene) -> Scene {
        // A scene with its own style follows the sun only if a flag has made it do so.
        let keeps_hour = scene
            .sky
            .is_none_or(|sky| (scene.has_own_style() && sky.real.is_none()) || (self.is_default_hour && sky.day > 0.0));
        match (self.hour, self.real_sky) {
            _ if keeps_hour => scene,
            (Some(Hour::At(hour)), _) => scene.with_hour(hour),
            // A scene that its palette lights would be faded in again with each correction.
            (_, Some(real)) if self.palette.is_none() || scene.has_own_style() => scene.with_real_sky(real),
            _ => scene,
        }
    }
}

pub struct Current {
    /// Replaces the seed in the scene's file, also when that is reloaded.
    pub seed: Option<u32>,
    /// As its file and the flags have it.
    pub untuned: Scene,
    /// The same with the tuning.
    pub tuned: Scene,
    /// The same with the settings too.
    adjusted: Scene,
    /// The same, shifted in time so that no change of speed has made it jump.
    pub showing: Showing,
}

impl Current {
    /// The scene is at its own start when the clock shows `zero`, so a saved one shows what was saved.
    pub(super) fn new(scene: Scene, seed: Option<u32>, style: &Style, zero: f64, fade_seconds: f64) -> Self {
        let untuned = Scene { seed: seed.unwrap_or(scene.seed), ..scene };
        let tuned = style.tuned(&untuned);
        let adjusted = style.with_settings(&tuned);
        let scene = Scene { start: adjusted.start - adjusted.speed * zero, ..adjusted.clone() }.into();
        let showing = Showing { scene, id: NEXT_ID.fetch_add(1, Ordering::Relaxed), fade_seconds };
        Self { seed, untuned, tuned, adjusted, showing }
    }

    pub(super) fn reload(&mut self, scene: Scene, style: &Style) {
        self.untuned = Scene { seed: self.seed.unwrap_or(scene.seed), ..scene };
        self.tuned = style.tuned(&self.untuned);
    }

    /// Call it after any change to `tuned` or to the style. With `fade_seconds`, a difference is cross-faded.
    pub(super) fn update(&mut self, style: &Style, clock: f64, fade_seconds: Option<f64>) {
        let adjusted = style.with_settings(&self.tuned);
        if adjusted == self.adjusted {
            return;
        }
        self.showing.scene = self.showing.scene.continued_as(&self.adjusted, &adjusted, clock).into();
        self.adjusted = adjusted;
        if let Some(seconds) = fade_seconds {
            (self.showing.id, self.showing.fade_seconds) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), seconds);
        }
    }
}
