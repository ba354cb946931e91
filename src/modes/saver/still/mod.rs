//! The still wallpaper: deciding when the desktop gets a new picture. A child process draws and sets each one, so that
//! this one holds no graphics device in between.

#[cfg(target_os = "linux")]
pub mod in_plasma;
mod picture;
mod plan;

use std::sync::Arc;
use std::time::{Duration, Instant};

use picture::PictureProcess;
pub use picture::draw_if_asked;

use crate::error::{Error, Result};
use crate::install::still::StillFolder;
use crate::platform::monitor::MonitorName;
use crate::platform::power::PowerWatcher;
use crate::platform::screen_power::ScreenPower;
use crate::platform::session::Session;
use crate::playback::Director;
use crate::scene::{Scene, Sky};
use crate::settings::Settings;
use crate::system::remote::Remote;
use crate::system::{interrupt, note};
use crate::timing::Clock;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// At login the desktop may not be ready for the first picture. The wait doubles with each failure, up to `dwell`.
const FIRST_RETRY: Duration = Duration::from_secs(5);
/// A picture also takes long when other programs keep the machine busy, which must not stop the wallpaper for hours.
const MAX_DWELLS_BETWEEN_PICTURES: f64 = 5.0;

/// Runs the wallpaper with no window, until it is time to end. Returns true if it ends because `wallpaper_still` was
/// turned off.
pub fn run(mut director: Director, time: f64, duration: Option<Duration>) -> Result<bool> {
    let (session, mut still) = (Session::join()?, StillWallpaper::new()?);
    let (started, power) = (Instant::now(), PowerWatcher::start(true));
    let (mut clock, mut remote) = (Clock::anchored(time, started), Remote::default());
    while !interrupt::is_requested() && duration.is_none_or(|duration| started.elapsed() < duration) {
        session.check()?;
        let now = Instant::now();
        clock.tick(now);
        if remote.poll(now) {
            director.skip_scene(clock.time());
            still.next_picture_after = now;
        }
        clock.paused = power.now().is_saving || remote.is_paused;
        director.tick(now, clock.time());
        // Otherwise a new setting could be drawn before the scene or the palette that it names has been read.
        director.finish(clock.time());
        director.messages.drain(..).for_each(note);
        if !director.settings().is_still() {
            return Ok(true);
        }
        still.update(&director, clock.time());
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(false)
}

/// The main scene, with no name, and then the monitors' own.
type Scenes = Vec<(Option<MonitorName>, Arc<Scene>)>;

/// What the last picture was made from.
struct Drawn {
    scenes: Scenes,
    settings: Settings,
    /// The clock's time.
    time: f64,
}

/// For a new picture.
#[derive(Debug, PartialEq)]
enum Need {
    None,
    /// Time has passed, so it can wait for the screen to be on.
    Soon,
    /// The user has changed something.
    AtOnce,
}

impl Drawn {
    fn need(&self, scenes: &Scenes, settings: &Settings, time: f64) -> Need {
        // A correction of the real sun and moon is not the user's doing.
        let uncorrected =
            |scene: &Scene| Scene { sky: scene.sky.map(|sky| Sky { real: None, ..sky }), ..scene.clone() };
        let (is_new, has_playlist) = (*scenes != self.scenes, settings.playlist.is_some());
        // A playlist brings a new main scene after each `dwell`.
        let chosen = |scenes: &Scenes| -> Vec<_> {
            scenes.iter().skip(has_playlist.into()).map(|(name, scene)| (*name, uncorrected(scene))).collect()
        };
        if *settings != self.settings || (is_new && chosen(scenes) != chosen(&self.scenes)) {
            Need::AtOnce
        } else if is_new || (!has_playlist && time - self.time >= settings.dwell) {
            Need::Soon
        } else {
            Need::None
        }
    }
}

/// Dropping it puts the earlier wallpaper back, unless ours is installed and so returns at the next login.
pub struct StillWallpaper {
    folder: StillFolder,
    drawn: Option<Drawn>,
    process: Option<PictureProcess>,
    next_poll: Instant,
    /// Only the user's own change brings a picture before this time, so that drawing keeps within its share of the time.
    next_picture_after: Instant,
    /// While pictures fail: the last error, and how long the wait after it is.
    failure: Option<(Error, Duration)>,
    may_have_pictures: bool,
    screen: ScreenPower,
}

impl StillWallpaper {
    pub fn new() -> Result<Self> {
        let (folder, now) = (StillFolder::usual()?, Instant::now());
        folder.report(None);
        Ok(Self {
            folder,
            drawn: None,
            process: None,
            next_poll: now,
            next_picture_after: now,
            failure: None,
            may_have_pictures: true,
            screen: ScreenPower::watch(),
        })
    }

    /// Beside the live wallpaper, it does nothing unless the lock screen needs a picture. `time` is the clock's.
    pub fn update(&mut self, director: &Director, time: f64) {
        let (now, settings) = (Instant::now(), director.settings());
        if now < self.next_poll {
            return;
        }
        self.next_poll = now + POLL_INTERVAL;
        if let Some(process) = &mut self.process {
            let Some(outcome) = process.outcome() else { return };
            let rest = process.elapsed().mul_f64(1.0 / director.mode().policy().time_share - 1.0);
            self.next_picture_after =
                now + rest.min(Duration::from_secs_f64(MAX_DWELLS_BETWEEN_PICTURES * settings.dwell));
            self.process = None;
            self.record(outcome, settings.dwell);
        }
        if !settings.is_still() && !self.folder.is_for_lock_screen() {
            self.drawn = None;
            if std::mem::take(&mut self.may_have_pictures) {
                let _ = self.folder.restore_while_live().map_err(note);
            }
            return;
        }
        let own = director.on_monitors().map(|(name, showing)| (Some(name), showing.scene.clone()));
        let scenes: Scenes = [(None, director.showing().scene)].into_iter().chain(own).collect();
        let is_due = |drawn: &Drawn| {
            let need = drawn.need(&scenes, settings, time);
            need == Need::AtOnce
                || (now >= self.next_picture_after
                    && (need == Need::Soon || self.failure.is_some())
                    && !self.screen.is_off())
        };
        if self.folder.take_request() || self.drawn.as_ref().is_none_or(is_due) {
            self.may_have_pictures = true;
            match PictureProcess::start(&scenes, time, settings) {
                Ok(process) => self.process = Some(process),
                Err(error) => self.record(Err(error), settings.dwell),
            }
            self.drawn = Some(Drawn { scenes, settings: settings.clone(), time });
        }
    }

    /// An error is logged only when it differs from the last one.
    fn record(&mut self, outcome: Result<()>, dwell: f64) {
        self.folder.report(Some(&outcome));
        let (earlier, Err(error)) = (self.failure.take(), outcome) else { return };
        if earlier.as_ref().is_none_or(|(last, _)| *last != error) {
            note(&error);
        }
        let wait = earlier.map_or(FIRST_RETRY, |(_, wait)| (2 * wait).min(Duration::from_secs_f64(dwell)));
        self.next_picture_after = self.next_picture_after.max(Instant::now() + wait);
        self.failure = Some((error, wait));
    }
}

impl Drop for StillWallpaper {
    fn drop(&mut self) {
        self.process = None;
        self.folder.report(None);
        if self.may_have_pictures && !crate::install::starts_wallpaper_at_login() {
            let _ = self.folder.restore().map_err(note);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::almanac::sky_now;
    use crate::mode::Mode;
    use crate::settings::Sources;

    #[test]
    fn only_the_users_change_needs_a_picture_while_the_screen_is_off() {
        let settings = Sources::new(Default::default(), Mode::Wallpaper).settings();
        let settings = Settings { playlist: None, ..settings };
        let sea = Scene::built_in("sea").unwrap().with_real_sky(sky_now(None, 0.0));
        let alone = |scene: Scene| vec![(None, Arc::new(scene))];
        let drawn = Drawn { scenes: alone(sea.clone()), settings: settings.clone(), time: 0.0 };
        assert_eq!(drawn.need(&drawn.scenes, &settings, 1.0), Need::None);
        assert_eq!(drawn.need(&drawn.scenes, &settings, settings.dwell), Need::Soon);
        assert_eq!(drawn.need(&alone(sea.clone().with_real_sky(sky_now(None, 9.0))), &settings, 1.0), Need::Soon);
        assert_eq!(drawn.need(&alone(Scene { seed: 99, ..sea.clone() }), &settings, 1.0), Need::AtOnce);
        let with_own = [alone(sea.clone()), vec![(Some(MonitorName::new("A")), sea.into())]].concat();
        assert_eq!(drawn.need(&with_own, &settings, 1.0), Need::AtOnce);
    }
}
