//! Which hour a scene is shown at, and following the real sun.

use crate::mode::Mode;
use crate::playback::Director;
use crate::scene::{RealSky, Scene, Sky};
use crate::testing::window::*;

const LAPSE: (&str, &str) = ("lapse.toml", "look = 'sea'\nsky.day = 300\n[[field]]");
const OWN: (&str, &str) = ("own.toml", "look = 'sea'\nignore_settings = true\nsky.hour = 9\n[[field]]");

fn director(mode: Mode, settings: &str, flags: Flags) -> (Director, Home) {
    let home = Home::new(&[LAPSE, OWN]);
    std::fs::write(home.file().path, settings).unwrap();
    (home.director(mode, flags), home)
}

fn sky(director: &Director) -> Option<Sky> {
    director.showing().scene.active_sky().copied()
}

#[test]
fn the_screensaver_and_the_wallpaper_follow_the_sun_unless_something_says_otherwise() {
    let now = |flags: Flags| flags.with(keys::HOUR, Some(Value::text("now")));
    let own_hour = Scene::built_in("sea").unwrap().sky.unwrap().hour.to_string();
    for (mode, settings, flags, expected) in [
        (Mode::Wallpaper, "", showing("sea"), "now"),
        (Mode::Saver, "", showing("sea"), "now"),
        (Mode::Window, "", showing("sea"), own_hour.as_str()),
        (Mode::Window, "hour = 'Now'", showing("sea"), "now"),
        (Mode::Wallpaper, "hour = 06:30:00", showing("sea"), "6.5"),
        (Mode::Wallpaper, "palette = 'moss'", showing("sea"), "palette"),
        (Mode::Wallpaper, "", showing("lapse"), "17.5"),
        (Mode::Wallpaper, "hour = 'now'", showing("lapse"), "now"),
        (Mode::Wallpaper, "hour = 3", showing("own"), "9"),
        (Mode::Window, "hour = 3", now(showing("own")), "now"),
    ] {
        let describe = |sky: Sky| if sky.real.is_some() { "now".into() } else { sky.hour.to_string() };
        assert_eq!(
            sky(&director(mode, settings, flags).0).map_or("palette".into(), describe),
            expected,
            "{mode:?} {settings}"
        );
    }
}

#[test]
fn the_sky_is_corrected_after_the_clock_has_lost_time_and_only_then() {
    let (mut director, _home) = director(Mode::Wallpaper, "place = [-33.9, 151.2]", showing("sea"));
    let (first, mut now) = (sky(&director).unwrap().real.unwrap(), Instant::now());
    assert_eq!(first.latitude, (-33.9_f64).to_radians());
    // By the calendar no time passes, so a clock that is an hour behind has lost one, as in a suspend.
    for (clock, corrected_at) in [(first.clock + 5.0, first.clock), (first.clock - 3600.0, first.clock - 3600.0)] {
        for _ in 0..10 {
            now += Duration::from_secs(1);
            director.tick(now, clock);
            director.finish(clock);
        }
        assert_eq!(sky(&director).unwrap().real.unwrap().clock, corrected_at);
    }
}

#[test]
fn the_sky_of_a_paused_scene_is_corrected_only_once_it_plays_again() {
    let (mut director, _home) = director(Mode::Wallpaper, "", showing("sea"));
    let (first, mut now) = (sky(&director).unwrap().real.unwrap(), Instant::now());
    // The sun has moved on by an hour since the clock stopped.
    director.style.real_sky = Some(RealSky { clock: first.clock + 3600.0, ..first });
    for (clock, changes) in [(first.clock, false), (first.clock + 1.0, true)] {
        let ticks = (0..10).map(|_| {
            now += Duration::from_secs(1);
            let has_changed = director.tick(now, clock);
            director.finish(clock);
            has_changed
        });
        assert_eq!(ticks.filter(|has_changed| *has_changed).count(), usize::from(changes));
    }
}

#[test]
fn the_hour_of_a_scene_that_keeps_its_own_changes_apart_from_its_weather() {
    let home = Home::new(&[OWN]);
    let mut run = home.run(without_gpu(), showing("own").with(keys::HOUR, Some(Value::Number(4.0))));
    let mut hazy = run.director().current().tuned.clone();
    hazy.sky.iter_mut().for_each(|sky| sky.haze = 3.0);
    let state = |run: &Run| sky(run.director()).map(|sky| (sky.hour, sky.haze));
    run.direct(EditCommand::Edit(hazy.into()));
    run.direct(set_number(keys::HOUR, 20.0));
    run.direct(EditCommand::Set(keys::HOUR, None));
    assert_eq!(state(&run), Some((4.0, 3.0)));
    run.direct(EditCommand::Save);
    run.finish();
    assert_eq!(state(&run), Some((4.0, 3.0)));
}

#[test]
fn the_apps_hour_can_be_undone_and_tunes_a_scene_that_keeps_its_own() {
    let home = Home::new(&[OWN]);
    for (name, is_stored) in [("sea", true), ("own", false)] {
        let mut run = home.run(without_gpu(), showing(name));
        let before = sky(run.director());
        run.direct(set_number(keys::HOUR, 4.0));
        assert_eq!((sky(run.director()).unwrap().hour, run.director().settings().hour.is_some()), (4.0, is_stored));
        run.direct(EditCommand::Undo);
        assert_eq!(sky(run.director()), before);
        run.finish();
    }
}
