//! What the user wants of every scene.

use crate::scene::{self, Palette, Scene};
use crate::settings::{SaverSettings, Settings};

const USUAL_FPS: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dial {
    Speed,
    Zoom,
    Brightness,
}

impl Dial {
    pub const ALL: [Self; 3] = [Self::Speed, Self::Zoom, Self::Brightness];

    /// Also its key in the settings.
    pub fn name(self) -> &'static str {
        ["speed", "zoom", "brightness"][self as usize]
    }

    pub fn range(self) -> std::ops::RangeInclusive<f64> {
        [scene::SPEED, scene::ZOOM, scene::BRIGHTNESS][self as usize].clone()
    }

    pub fn of(self, scene: &Scene) -> f64 {
        [scene.speed, scene.zoom, scene.brightness][self as usize]
    }
}

pub struct Preferences {
    /// These replace what a scene says.
    pub dials: [Option<f64>; 3],
    pub palette: Option<Palette>,
    pub fps: f64,
    pub shows_timings: bool,
    pub adapter: Option<String>,
    pub saver: SaverSettings,
}

impl Preferences {
    pub fn new(settings: &Settings, palette: Option<Palette>) -> Self {
        Self {
            dials: dials(settings),
            palette,
            fps: settings.fps.unwrap_or(USUAL_FPS),
            shows_timings: settings.timings.unwrap_or(true),
            adapter: settings.adapter.clone(),
            saver: settings.saver,
        }
    }

    /// Takes up the keys that differ, and so leaves alone what the user has just changed here.
    pub fn follow(&mut self, earlier: &Settings, now: &Settings) {
        let mut followed = Self::new(now, self.palette.take());
        for dial in Dial::ALL.map(|dial| dial as usize) {
            if dials(earlier)[dial] == dials(now)[dial] {
                followed.dials[dial] = self.dials[dial];
            }
        }
        if earlier.saver == now.saver {
            followed.saver = self.saver;
        }
        *self = followed;
    }

    pub fn applied_to(&self, scene: &Scene) -> Scene {
        let [speed, zoom, brightness] = Dial::ALL.map(|dial| self.dials[dial as usize].unwrap_or(dial.of(scene)));
        Scene {
            speed,
            zoom,
            brightness,
            palette: self.palette.as_ref().unwrap_or(&scene.palette).clone(),
            ..scene.clone()
        }
    }
}

fn dials(settings: &Settings) -> [Option<f64>; 3] {
    [settings.speed, settings.zoom, settings.brightness]
}
