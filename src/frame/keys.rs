//! `--detail keyframes`: which key frames a frame is made from. Keys have fixed times, so a frame is
//! still a pure function of its own inputs.

use std::sync::Arc;

use super::detail::{field_speed, steepness};
use super::flight::focal_length;
use super::path::fastest_turn;
use super::{Detail, Frame, Patch, View};
use crate::field::Roughness;
use crate::scene::{Look, Scene, Sound};

/// Keys that are closer than this on the clock would save too little.
const SHORTEST_SECONDS: f64 = 0.05;
/// In pixels. Even a hairline can be blended over this distance.
const SAFE_SHIFT: f64 = 0.15;
/// How far the camera may fly between keys, as a share of the distance to the nearest thing in view.
const LONGEST_TRAVEL: f64 = 0.02;
/// In radians: how far it may turn.
const WIDEST_TURN: f64 = 0.016;
/// The sun then moves by less than a pixel of 1080p from key to key.
const KEYS_IN_A_DAY: f64 = 12_000.0;
/// The furthest that a warp reaches, as a share of the canvas's longer side. Views have this margin, so tiles join.
const LONGEST_WARP: f64 = 0.06;

/// The scene that a loop was made from, the time near which it begins, and its length in the scene's own time.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub scene: Arc<Scene>,
    pub time: f64,
    pub cycle: f64,
}

/// All that decides the key frames, which are numbered.
#[derive(Clone, Debug, PartialEq)]
pub struct KeySeries {
    timeline: Timeline,
    view: View,
    headroom: f64,
}

#[derive(Clone, Debug, PartialEq)]
enum Timeline {
    /// Key 0 is at the scene's own time 0.
    Straight { scene: Arc<Scene>, interval: f64 },
    /// A whole number of keys, so that the loop closes.
    Looped { path: Loop, keys: f64 },
}

/// A frame's place among key frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Between {
    pub series: KeySeries,
    /// 2.25 is a quarter of the way from key 2 to key 3.
    pub position: f64,
}

impl KeySeries {
    pub fn key(&self, index: i64) -> Frame {
        let frame = match &self.timeline {
            Timeline::Straight { scene, interval } => Frame::at(scene.clone(), index as f64 * interval, self.view),
            Timeline::Looped { path, keys } => Frame::round(path.clone(), (index as f64 / keys).fract(), self.view),
        };
        let scene = frame.scene.clone();
        Frame { brightness: 1.0, headroom: self.headroom, is_key: true, ..frame }.at_detail(Detail::Auto, &scene.look)
    }
}

/// The seconds of the scene's own time from one key to the next. `None` if every frame must be drawn in full.
pub fn key_interval(scene: &Scene, look: &Look, view: View, sound: Sound) -> Option<f64> {
    // Keys are drawn ahead of time, when the sound is not yet known.
    let keying = look.keying.filter(|_| scene.speed > 0.0 && (sound == Sound::default() || !look.follows_sound()))?;
    let safe_shift = SAFE_SHIFT / (f64::from(view.canvas[1]) * scene.zoom);
    let motion = match &scene.camera {
        Some(camera) => {
            // An estimate. A camera at height 0 is inside a volume, and not just above the ground.
            let reach = scene.fields.iter().map(|field| field.reach).fold(0.0, f64::max);
            let height = camera.height.abs();
            let nearest = if height > 0.0 { (2.0 * height).min(reach / 4.0) } else { reach / 4.0 };
            let fields = Roughness::of(&scene.fields, 0.0).into_iter().map(Roughness::speed).fold(0.0, f64::max);
            let moving = (keying.shift.max(safe_shift) / (fields * focal_length(view)))
                .min(LONGEST_TRAVEL / (camera.speed - keying.wind).abs());
            (nearest * moving).min(WIDEST_TURN / (fastest_turn(camera) * scene.zoom.max(1.0)))
        }
        None => (keying.shift / (look.sharpening() * steepness(scene))).max(safe_shift) / field_speed(scene, look),
    };
    Some(keying.seconds.min(motion).min(scene.day_length() / KEYS_IN_A_DAY))
        .filter(|interval| interval / scene.speed >= SHORTEST_SECONDS)
}

impl Frame {
    /// Has the frame made from key frames, if its scene allows that.
    pub(super) fn between_keys(self, look: &Look) -> Self {
        let moving = self.moving_scene();
        let Some(interval) = key_interval(moving, look, self.view, self.sound) else { return self };
        let (timeline, position) = match self.on_loop.clone() {
            Some(path) => {
                // Enough for a short loop's circle to be nearly straight between two.
                let keys = (path.cycle / interval).ceil().max(24.0);
                (Timeline::Looped { path, keys }, self.turn * keys)
            }
            None => (Timeline::Straight { scene: self.scene.clone(), interval }, self.job.time / interval),
        };
        let view = self.key_view();
        Self {
            between: Some(Between { series: KeySeries { timeline, view, headroom: self.headroom }, position }),
            ..self
        }
    }

    fn key_view(&self) -> View {
        self.view.grown_within_canvas(self.longest_warp())
    }

    /// A flight's keys can be larger than its frames. This has their size, at any detail.
    pub fn largest_key(&self) -> Option<Self> {
        self.scene.camera.and(self.scene.look.keying)?;
        Some(Self { is_key: true, ..Self::at(self.scene.clone(), 0.0, self.key_view()) })
    }

    /// In pixels. Only a flight's keys are warped; others are just blended.
    pub fn longest_warp(&self) -> u32 {
        let side = self.view.canvas[0].max(self.view.canvas[1]);
        self.scene.camera.map_or(0, |_| (LONGEST_WARP * f64::from(side)) as u32 + 64)
    }

    pub fn keys_hold_draft(&self) -> bool {
        self.scene.look.keying.is_some_and(|keying| keying.is_draft_only)
    }

    /// The samples that a key holds, or that are made from keys.
    pub fn keyed(&self) -> Patch {
        self.draft().filter(|_| self.keys_hold_draft()).unwrap_or(self.drawn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HD: View = View { canvas: [1920, 1080], origin: [0; 2], size: [1920, 1080] };

    fn interval(scene: &Scene) -> Option<f64> {
        key_interval(scene, &scene.look, HD, Sound::default())
    }

    #[test]
    fn the_interval_follows_the_scenes_motion() {
        let dunes = |keys: &str, field: &str| {
            interval(&Scene::from_toml(&format!("look = 'dunes'\n{keys}\n[[field]]\nreach = 46\n{field}")).unwrap())
        };
        assert_eq!(dunes("camera = {height = 2, speed = 0.16}", "speed = 0"), Some(0.5));
        assert_eq!(dunes("camera = {height = 1, speed = -0.16}", "speed = 0"), Some(0.25));
        assert_eq!(dunes("camera = {speed = 5}", "speed = 0"), None);
        assert_eq!(dunes("", "drift = [0.5, 0]"), None);
        assert_eq!(dunes("speed = 0", "speed = 0"), None);
    }

    #[test]
    fn a_scene_that_follows_the_sound_has_no_keys_while_there_is_any() {
        let mut range = Scene::built_in("range").unwrap();
        let with_sound = |scene: &Scene| key_interval(scene, &scene.look, HD, [0.1, 0.0, 0.0, 0.0]);
        assert!(interval(&range).is_some() && with_sound(&range).is_none());
        range.look.params.iter_mut().for_each(|param| param.sound_gains = [0.0; 4]);
        assert_eq!(with_sound(&range), interval(&range));
    }

    #[test]
    fn a_moving_sun_shortens_the_interval() {
        let with_day = |day: f64| {
            let mut dunes = Scene::built_in("dunes").unwrap();
            dunes.sky.iter_mut().for_each(|sky| sky.day = day);
            interval(&dunes)
        };
        assert_eq!([86_400.0, 6000.0, 240.0].map(with_day), [with_day(0.0), Some(0.5), None]);
    }

    #[test]
    fn a_loops_last_key_is_its_first() {
        let scene = Scene::built_in("dunes").unwrap();
        let frame = Frame::on_loop(&scene, 5.0, HD, 100.0, 0.9999).at_detail(Detail::Keyframes, &scene.look);
        let Between { series, position } = frame.between.unwrap();
        assert!(series.key(position.ceil() as i64) == series.key(0) && series.key(1) != series.key(0));
    }
}
