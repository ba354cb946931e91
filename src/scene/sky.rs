//! A scene's `[sky]`: where the sun and the moon are, and what the weather is. `docs/sky.md` has the keys.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use noise::{NoiseFn, Perlin};
use toml_edit::value;

use super::table::Table;
use super::{Palette, RealSky, Scene};
use crate::error::Result;

pub const HOUR: RangeInclusive<f64> = 0.0..=24.0;
/// With a shorter day, day and night would flash at top speed.
const SHORTEST_DAY: f64 = 10.0;
/// In degrees, on the model day. The moon stays low, so that it is in view.
const HIGHEST_SUN: f64 = 52.0;
const HIGHEST_MOON: f64 = 11.0;
/// About how long one kind of weather lasts.
const WEATHER_HOURS: f64 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    pub enabled: bool,
    /// At the scene's time zero.
    pub hour: f64,
    /// The scene's seconds in one day, or 0 if the hour stands still.
    pub day: f64,
    /// In degrees, as are the two offsets, which are added to the heights of the model day.
    pub turn: f64,
    pub sun_offset: f64,
    pub moon_offset: f64,
    /// The moon's phase: 0 and 1 are new, and 0.5 is full.
    pub moon: f64,
    pub haze: f64,
    pub clouds: f64,
    pub cirrus: f64,
    /// How far the seed and the time vary those three.
    pub weather: f64,
    /// In kilometres: one of the scene's units, the height of y = 0 above the sea, and of the clouds above that.
    pub scale: f64,
    pub altitude: f64,
    pub cloud_height: f64,
    /// It replaces the hour, the offsets and the phase. It would reveal the user's place, so it is never written.
    pub real: Option<RealSky>,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            enabled: true,
            hour: 17.5,
            day: 0.0,
            turn: 0.0,
            sun_offset: 0.0,
            moon_offset: 0.0,
            moon: 0.4,
            haze: 1.0,
            clouds: 0.4,
            cirrus: 0.3,
            weather: 1.0,
            scale: 1.0,
            altitude: 0.0,
            cloud_height: 4.0,
            real: None,
        }
    }
}

impl Sky {
    /// Each key that is a number, with its range.
    fn numbers(&mut self) -> [(&'static str, RangeInclusive<f64>, &mut f64); 13] {
        [
            ("hour", HOUR, &mut self.hour),
            ("day", 0.0..=1e9, &mut self.day),
            ("turn", -180.0..=180.0, &mut self.turn),
            ("sun_offset", -180.0..=180.0, &mut self.sun_offset),
            ("moon_offset", -180.0..=180.0, &mut self.moon_offset),
            ("moon", 0.0..=1.0, &mut self.moon),
            ("haze", 0.0..=10.0, &mut self.haze),
            ("clouds", 0.0..=1.0, &mut self.clouds),
            ("cirrus", 0.0..=1.0, &mut self.cirrus),
            ("weather", 0.0..=1.0, &mut self.weather),
            ("scale", 0.0001..=10.0, &mut self.scale),
            ("altitude", 0.0..=10.0, &mut self.altitude),
            ("cloud_height", 0.1..=20.0, &mut self.cloud_height),
        ]
    }

    pub(super) fn parse(table: &Table) -> Result<Self> {
        let mut sky = Self::default();
        table.allow_only(&[&["enabled"][..], &sky.numbers().map(|(key, ..)| key)].concat())?;
        for (key, range, number) in sky.numbers() {
            *number = table.number(key, range)?.unwrap_or(*number);
        }
        if sky.day != 0.0 && sky.day < SHORTEST_DAY {
            return Err(table.must_be("day", format_args!("at least {SHORTEST_DAY} seconds, or 0 for a fixed hour")));
        }
        sky.enabled = table.read("enabled", "true or false", |item| item.as_bool())?.unwrap_or(true);
        Ok(sky)
    }

    pub(super) fn to_table(mut self) -> toml_edit::Table {
        let mut table: toml_edit::Table = self.numbers().into_iter().map(|(key, _, number)| (key, *number)).collect();
        table["enabled"] = value(self.enabled);
        table
    }

    /// The sun's height over the horizon, in degrees.
    pub fn sun_height(&self) -> f64 {
        (model_height(self.hour, HIGHEST_SUN) + self.sun_offset).clamp(-90.0, 90.0)
    }

    /// The hour at which the sun stands where the moon is now.
    pub fn moon_hour(&self) -> f64 {
        self.hour - 24.0 * self.moon
    }

    pub fn moon_height(&self) -> f64 {
        (model_height(self.moon_hour(), HIGHEST_MOON) + self.moon_offset).clamp(-90.0, 90.0)
    }

    /// With its own weather, and the sun and the moon where `other` has them.
    #[must_use]
    pub fn at_time_of(self, other: Self) -> Self {
        let Self { hour, day, sun_offset, moon_offset, real, .. } = other;
        Self { hour, day, sun_offset, moon_offset, real, ..self }
    }

    fn with_heights(self, [sun, moon]: [f64; 2]) -> Self {
        let sun_offset = sun - model_height(self.hour, HIGHEST_SUN);
        Self { sun_offset, moon_offset: moon - model_height(self.moon_hour(), HIGHEST_MOON), ..self }
    }

    /// The hours that a time-lapse has gone through at the scene's own `time`.
    fn lapse(&self, time: f64) -> f64 {
        if self.day > 0.0 { 24.0 * time / self.day } else { 0.0 }
    }

    fn with_weather(self, seed: u32, hours: f64) -> Self {
        let perlin = Perlin::new(seed);
        // Between the lattice's lines, on which Perlin noise is zero.
        let [haze, clouds, cirrus] =
            [0.4, 7.6, 15.5].map(|row| self.weather * perlin.get([hours / WEATHER_HOURS + 0.37 * row, row]));
        Self {
            haze: (self.haze * haze.exp2()).min(10.0),
            clouds: (self.clouds * (1.0 + 0.8 * clouds)).min(1.0),
            cirrus: (self.cirrus * (1.0 + cirrus)).clamp(0.0, 1.0),
            weather: 0.0,
            ..self
        }
    }

    /// Exact heights, with the time at which a file was made, would give the place to within a few kilometres.
    fn rounded(self) -> Self {
        let heights = [self.sun_height(), self.moon_height()].map(f64::round);
        let [hour, moon, haze, clouds, cirrus] =
            [(self.hour, 10.0), (self.moon, 50.0), (self.haze, 20.0), (self.clouds, 50.0), (self.cirrus, 50.0)]
                .map(|(number, steps)| (number * steps).round() / steps);
        Self { hour, moon, haze, clouds, cirrus, ..self }.with_heights(heights)
    }
}

/// In degrees, for something that rises at 6 and sets at 18.
fn model_height(hour: f64, highest: f64) -> f64 {
    (-highest.to_radians().sin() * (TAU * hour / 24.0).cos()).asin().to_degrees()
}

impl Scene {
    /// The sky that lights it, or `None` if its palette does.
    pub fn active_sky(&self) -> Option<&Sky> {
        self.sky.as_ref().filter(|sky| sky.enabled && self.palette.background().is_none())
    }

    /// With a palette that the user has chosen, which then lights it.
    #[must_use]
    pub fn with_palette(self, palette: Palette) -> Self {
        Self { palette, sky: self.sky.map(|sky| Sky { enabled: false, ..sky }), ..self }
    }

    /// At this hour of the model day. A time-lapse has it at the scene's start.
    #[must_use]
    pub fn with_hour(self, hour: f64) -> Self {
        let at_hour = |sky: Sky| {
            let hour = (hour - sky.lapse(self.start)).rem_euclid(24.0);
            Sky { hour, sun_offset: 0.0, moon_offset: 0.0, real: None, ..sky }
        };
        Self { sky: self.sky.map(at_hour), ..self }
    }

    #[must_use]
    pub fn with_real_sky(self, real: RealSky) -> Self {
        Self { sky: self.sky.map(|sky| Sky { day: 0.0, real: Some(real), ..sky }), ..self }
    }

    /// The sky at the scene's own `time`, with a fixed hour and with the variation of the weather already applied.
    pub fn sky_at(&self, time: f64) -> Option<Sky> {
        let sky = self.sky?;
        let Some(real) = sky.real else {
            let hour = (sky.hour + sky.lapse(time)).rem_euclid(24.0);
            return Some(Sky { hour, day: 0.0, ..sky }.with_weather(self.seed, time / 3600.0 + sky.lapse(time)));
        };
        let real = if self.speed > 0.0 { real.at_clock((time - self.start) / self.speed) } else { real };
        let fixed = Sky { hour: real.hour(), moon: real.moon_phase, real: None, ..sky };
        Some(fixed.with_heights(real.heights()).with_weather(self.seed, real.unix_seconds / 3600.0))
    }

    /// The same scene with nothing of the user's place in it: a real sky is fixed as it is when the clock shows `clock`.
    #[must_use]
    pub fn without_place(&self, clock: f64) -> Self {
        let is_real = self.sky.is_some_and(|sky| sky.real.is_some());
        let sky = if is_real { self.sky_at(self.time_at(clock)).map(Sky::rounded) } else { self.sky };
        Self { sky, ..self.clone() }
    }

    /// The scene's own seconds in which the sun goes round once. Infinite if it stands still.
    pub fn day_length(&self) -> f64 {
        match self.active_sky() {
            Some(sky) if sky.real.is_some() => 86_400.0 * self.speed,
            Some(sky) if sky.day > 0.0 => sky.day,
            _ => f64::INFINITY,
        }
    }

    /// Its sky `turn` of the way round a loop of `seconds`. As with a look's `phase`, the loop has a whole number of days.
    pub(super) fn sky_on_loop(&self, time: f64, seconds: f64, turn: f64) -> Option<Sky> {
        let days = self.sky.filter(|sky| sky.day > 0.0).map_or(0.0, |sky| (seconds / sky.day + 0.75).floor());
        self.sky_at(time).map(|sky| Sky { hour: (sky.hour + 24.0 * days * turn).rem_euclid(24.0), ..sky })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::NO_FILES;

    fn scene(keys: &str) -> Scene {
        Scene::from_toml(&format!("look = 'sea'\nfield = [{{}}]\n{keys}")).unwrap()
    }

    #[test]
    fn the_model_sun_rises_at_6_and_sets_at_18() {
        let height = |hour: f64| scene("[sky]").with_hour(hour).sky_at(1e5).unwrap().sun_height().round();
        assert_eq!([0.0, 6.0, 12.0, 18.0, 24.0].map(height), [-52.0, 0.0, 52.0, 0.0, -52.0]);
    }

    #[test]
    fn a_time_lapse_starts_at_the_hour_that_is_asked_for_and_closes_on_a_loop() {
        let lapse = scene("start = 70\nsky = {hour = 3, day = 240}");
        assert_eq!(lapse.sky_at(70.0).unwrap().hour, 10.0);
        assert_eq!([70.0, 100.0].map(|time| lapse.clone().with_hour(23.0).sky_at(time).unwrap().hour), [23.0, 2.0]);
        let on_loop = |seconds: f64, turn: f64| lapse.on_loop(70.0, seconds, turn).sky_at(70.0).unwrap();
        assert_eq!((on_loop(200.0, 1.0), on_loop(200.0, 0.5).hour), (on_loop(200.0, 0.0), 22.0));
        assert_eq!(on_loop(20.0, 0.5).hour, 10.0);
    }

    #[test]
    fn the_weather_differs_by_seed_and_by_day_and_changes_slowly() {
        let usual = scene("[sky]");
        let clouds = |seed: u32, time: f64| Scene { seed, ..usual.clone() }.sky_at(time).unwrap().clouds;
        let spread =
            |values: Vec<f64>| values.iter().copied().fold(0.0, f64::max) - values.iter().copied().fold(1.0, f64::min);
        assert!(spread((0..10).map(|seed| clouds(seed, 0.0)).collect()) > 0.15);
        assert!(spread((0..10).map(|day| clouds(1, 86_400.0 * f64::from(day))).collect()) > 0.15);
        assert!(
            (0..1000)
                .map(|minute| 60.0 * f64::from(minute))
                .all(|at| (clouds(1, at) - clouds(1, at + 60.0)).abs() < 0.003)
        );
        assert_eq!(scene("sky.weather = 0").sky_at(5e4).unwrap().clouds, 0.4);
    }

    #[test]
    fn a_chosen_palette_or_a_theme_lights_the_scene_also_after_saving() {
        let chosen = scene("[sky]").with_palette(Palette::find("moss", NO_FILES).unwrap());
        assert!(scene("[sky]").active_sky().is_some());
        for scene in
            [scene(""), scene("palette = 'theme(#000 #f00)'\n[sky]"), Scene::from_toml(&chosen.to_toml()).unwrap()]
        {
            assert_eq!(scene.active_sky(), None);
        }
    }
}
