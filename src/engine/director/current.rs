//! The scene that is playing, which carries on without a jump however it is edited.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::preferences::Preferences;
use super::tunings::Tunings;
use crate::engine::Showing;
use crate::scene::Scene;

/// One count for all directors, so that a screen also fades when it changes director.
static VISITS: AtomicU64 = AtomicU64::new(0);

pub struct Current {
    /// What finds it again.
    pub source: PathBuf,
    /// Replaces the seed in the scene's file, also when that is reloaded.
    pub seed: Option<u32>,
    /// As its file and the flags have it.
    pub untuned: Scene,
    /// That, with the panel's edits.
    pub written: Scene,
    /// That, with the user's preferences.
    adjusted: Scene,
    /// That, shifted so that no change of speed made it jump.
    pub showing: Showing,
}

impl Current {
    /// The scene is at its own start when the clock shows `zero`, so a saved one shows what was saved.
    pub fn new(
        source: PathBuf,
        scene: Scene,
        seed: Option<u32>,
        (tunings, preferences): (&Tunings, &Preferences),
        zero: f64,
        fade_seconds: f64,
    ) -> Self {
        let untuned = Scene { seed: seed.unwrap_or(scene.seed), ..scene };
        let written = tunings.applied_to(&untuned);
        let adjusted = preferences.applied_to(&written);
        let scene = Scene { start: adjusted.start - adjusted.speed * zero, ..adjusted.clone() }.into();
        let showing = Showing { scene, visit: VISITS.fetch_add(1, Ordering::Relaxed), fade_seconds };
        Self { source, seed, untuned, written, adjusted, showing }
    }

    pub fn reload(&mut self, scene: Scene, tunings: &Tunings) {
        self.untuned = Scene { seed: self.seed.unwrap_or(scene.seed), ..scene };
        self.written = tunings.applied_to(&self.untuned);
    }

    /// Makes what has changed since `before` a cross-fade, if it is not one already.
    pub fn fade_from(&mut self, before: &Showing, fade_seconds: f64) {
        if self.showing.visit == before.visit && self.showing.scene != before.scene {
            self.showing.visit = VISITS.fetch_add(1, Ordering::Relaxed);
            self.showing.fade_seconds = fade_seconds;
        }
    }

    /// After any change to `written` or to the preferences.
    pub fn carry_on(&mut self, preferences: &Preferences, clock: f64) {
        let adjusted = preferences.applied_to(&self.written);
        if adjusted != self.adjusted {
            self.showing.scene = self.showing.scene.continued_as(&self.adjusted, &adjusted, clock).into();
            self.adjusted = adjusted;
        }
    }
}
