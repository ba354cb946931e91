//! What the user wants of every scene.

use super::library::ChosenPalette;
use crate::scene::{self, Scene};
use crate::settings::{SaverSettings, Settings, Timings};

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

    pub(super) fn turned(self, mut scene: Scene, value: f64) -> Scene {
        *[&mut scene.speed, &mut scene.zoom, &mut scene.brightness][self as usize] = value;
        scene
    }
}

/// Settings that the panels show and change, and that do nothing to a scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub timings: Timings,
    pub palettes: Vec<String>,
    pub playlist: Vec<String>,
    pub pinned: [Option<String>; 2],
    pub page: Option<String>,
}

impl Choices {
    fn of(settings: &Settings) -> Self {
        let Settings { timings, palettes, playlist, pinned, page, .. } = settings.clone();
        Self { timings: timings.unwrap_or_default(), palettes, playlist: playlist.unwrap_or_default(), pinned, page }
    }
}

pub struct Preferences {
    /// These replace what a scene says.
    pub dials: [Option<f64>; 3],
    pub palette: Option<ChosenPalette>,
    pub fps: f64,
    pub choices: Choices,
    /// These three are read when a screen opens.
    pub adapter: Option<String>,
    pub wants_hdr: bool,
    pub wants_sound: bool,
    pub saver: SaverSettings,
}

impl Preferences {
    pub fn new(settings: &Settings, palette: Option<ChosenPalette>) -> Self {
        Self {
            dials: dials(settings),
            palette,
            fps: settings.fps.unwrap_or(USUAL_FPS),
            choices: Choices::of(settings),
            adapter: settings.adapter.clone(),
            wants_hdr: settings.hdr,
            wants_sound: settings.sound,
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
        if Choices::of(earlier) == followed.choices {
            followed.choices = std::mem::take(&mut self.choices);
        }
        *self = followed;
    }

    /// No scene may be brighter than the user's setting.
    pub fn max_brightness(&self) -> f64 {
        self.dials[Dial::Brightness as usize].unwrap_or(*scene::BRIGHTNESS.end())
    }

    pub fn applied_to(&self, scene: &Scene) -> Scene {
        if scene.is_snapshot {
            return Scene { brightness: scene.brightness.min(self.max_brightness()), ..scene.clone() };
        }
        let [speed, zoom, brightness] = Dial::ALL.map(|dial| self.dials[dial as usize].unwrap_or(dial.of(scene)));
        Scene {
            speed,
            zoom,
            brightness,
            palette: self.palette.as_ref().map_or(&scene.palette, |chosen| &chosen.palette).clone(),
            ..scene.clone()
        }
    }
}

fn dials(settings: &Settings) -> [Option<f64>; 3] {
    [settings.speed, settings.zoom, settings.brightness]
}
