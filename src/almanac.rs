//! Where the real sun and moon are for the user. It uses no network and no location service.

use std::f64::consts::TAU;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use sofars::{eph, erst, pnp, vm};

use crate::scene::RealSky;

/// Latitude and longitude, in degrees north and east.
pub type Place = [f64; 2];

const TIME_ZONES: &str = include_str!("../assets/time-zones.txt");
/// The Julian date on which Unix time begins.
const UNIX_EPOCH: f64 = 2_440_587.5;
/// `plan94`'s number for the Earth-moon barycentre.
const EARTH: i32 = 3;

/// The sky now, which is when the program's clock shows `clock`. With no `place`, the system's time zone gives one.
pub fn sky_now(place: Option<Place>, clock: f64) -> RealSky {
    let now = Timestamp::now();
    sky_at(place.unwrap_or_else(|| place_of(&TimeZone::system(), now)), now, clock)
}

/// The zone's main city. A zone that has none, such as UTC, gets the point on the equator where the sun is highest at
/// its noon.
fn place_of(zone: &TimeZone, now: Timestamp) -> Place {
    let city = TIME_ZONES.lines().find_map(|line| {
        let mut words = line.split(' ');
        let place = [words.next()?.parse().ok()?, words.next()?.parse().ok()?];
        words.any(|name| Some(name) == zone.iana_name()).then_some(place)
    });
    city.unwrap_or([0.0, f64::from(zone.to_offset(now).seconds()) / 240.0])
}

/// The minute by which terrestrial time differs from UTC moves the moon by a hundredth of a degree, and is left out.
fn sky_at([latitude, longitude]: Place, when: Timestamp, clock: f64) -> RealSky {
    let unix_seconds = when.as_duration().as_secs_f64();
    let days = unix_seconds / 86_400.0;
    // It fails only for a planet that does not exist.
    let ([earth, _], _) = eph::plan94(UNIX_EPOCH, days, EARTH).unwrap_or_default();
    let ([moon, _], precession) = (eph::moon98(UNIX_EPOCH, days), pnp::pmat06(UNIX_EPOCH, days));
    let directions = [earth.map(|along| -along), moon];
    let [sun, moon] = directions.map(|direction| {
        let mut of_date = [0.0; 3];
        vm::rxp(&precession, &direction, &mut of_date);
        vm::c2s(&of_date)
    });
    let meridian = erst::gmst06(UNIX_EPOCH, days, UNIX_EPOCH, days) + longitude.to_radians();
    let elongation = vm::sepp(&directions[0], &directions[1]).copysign(vm::anpm(moon.0 - sun.0));
    RealSky {
        clock,
        unix_seconds,
        latitude: latitude.to_radians(),
        hour_angles: [meridian - sun.0, meridian - moon.0],
        declinations: [sun.1, moon.1],
        moon_phase: (elongation / TAU).rem_euclid(1.0),
    }
}

#[cfg(test)]
mod tests {
    use jiff::{ToSpan, ZonedDateTime};

    use super::*;
    use crate::scene::Scene;

    /// Tables give the moment at which the sun's upper edge is on the horizon.
    const SUN_RADIUS: f64 = 0.27;
    const TIKSI: Place = [71.636, 128.883];

    /// Each minute of a local day, and the sky then. All are carried on from midnight, as in a running wallpaper.
    fn day(place: Place, date: &str, zone: &str) -> Vec<(ZonedDateTime, RealSky)> {
        let start: ZonedDateTime = format!("{date}T00:00[{zone}]").parse().unwrap();
        let sky = sky_at(place, start.timestamp(), 0.0);
        (0..1440).map(|minute| (&start + minute.minutes(), sky.at_clock(60.0 * f64::from(minute)))).collect()
    }

    /// London's times are from whattime.city, and the others from voshod-solnca.ru.
    #[test]
    fn the_sun_rises_and_sets_within_three_minutes_of_published_times() {
        for (place, date, zone, published) in [
            ([55.752, 37.616], "2015-12-25", "Europe/Moscow", ["09:00", "16:01"]),
            ([21.307, -157.849], "2015-02-12", "Pacific/Honolulu", ["07:05", "18:29"]),
            ([-37.829, 144.958], "2015-02-12", "Australia/Melbourne", ["06:46", "20:24"]),
            ([-37.829, 144.958], "2015-08-12", "Australia/Melbourne", ["07:10", "17:42"]),
            ([-34.608, -58.438], "2015-03-08", "America/Argentina/Buenos_Aires", ["06:48", "19:23"]),
            // Summer time began between these two.
            ([51.507, -0.128], "2026-03-28", "Europe/London", ["05:46", "18:26"]),
            ([51.507, -0.128], "2026-03-29", "Europe/London", ["06:44", "19:28"]),
            (TIKSI, "2015-03-01", "Asia/Yakutsk", ["08:04", "17:12"]),
        ] {
            let day = day(place, date, zone);
            let is_up = |(_, sky): &&(ZonedDateTime, RealSky)| sky.heights()[0] > -SUN_RADIUS;
            let found = [day.iter().find(is_up).unwrap(), day.iter().rfind(is_up).unwrap()];
            for (((when, sky), published), hour) in found.into_iter().zip(published).zip([6.0, 18.0]) {
                let gap = when.time().duration_since(published.parse().unwrap()).abs();
                assert!(gap.as_secs() <= 180 && (sky.hour() - hour).abs() < 0.3, "{when} is not {published}");
            }
        }
    }

    #[test]
    fn inside_the_polar_circle_the_sun_stays_up_or_down_and_the_hour_still_runs() {
        for (place, date, is_up) in
            [(TIKSI, "2015-07-01", true), (TIKSI, "2015-12-01", false), ([-90.0, 0.0], "2015-12-01", true)]
        {
            let day = day(place, date, "UTC");
            assert!(day.iter().all(|(_, sky)| (sky.heights()[0] > 0.0) == is_up), "{date}");
            assert!(day.windows(2).all(|pair| (pair[1].1.hour() - pair[0].1.hour()).rem_euclid(24.0) < 0.06));
        }
    }

    #[test]
    fn the_moon_is_new_and_in_front_of_the_sun_in_an_eclipse_and_full_two_weeks_before() {
        let in_dallas = |when: &str| sky_at([32.78, -96.8], when.parse().unwrap(), 0.0);
        let eclipse = in_dallas("2024-04-08T18:42:40Z");
        assert!(eclipse.heights().iter().all(|height| (height - 64.7).abs() < 0.3), "{:?}", eclipse.heights());
        assert!((eclipse.moon_phase - 0.5).abs() > 0.495);
        assert!((in_dallas("2024-03-25T07:00Z").moon_phase - 0.5).abs() < 0.005);
        assert!((in_dallas("2024-04-15T19:13Z").moon_phase - 0.25).abs() < 0.005);
    }

    #[test]
    fn a_time_zone_gives_its_city_by_any_of_its_names_or_else_its_meridian() {
        let place = |zone: TimeZone| place_of(&zone, Timestamp::UNIX_EPOCH);
        assert_eq!(place(TimeZone::get("Australia/Sydney").unwrap()), [-33.9, 151.2]);
        assert_eq!(place(TimeZone::get("Asia/Calcutta").unwrap()), [22.5, 88.4]);
        assert_eq!([place(TimeZone::UTC), place(TimeZone::fixed(jiff::tz::offset(-5)))], [[0.0, 0.0], [0.0, -75.0]]);
    }

    #[test]
    fn the_real_sky_keeps_to_the_clock_at_any_speed_and_a_stored_scene_does_not_tell_near_places_apart() {
        let when = "2015-12-25T12:00Z".parse().unwrap();
        let scene = |place: Place, speed: f64| {
            Scene { speed, start: 77.0, ..Scene::built_in("sea").unwrap() }.with_real_sky(sky_at(place, when, 500.0))
        };
        for speed in [0.1, 1.0, 4.0] {
            let moscow = scene([55.752, 37.616], speed);
            let at_sunset = moscow.sky_at(moscow.time_at(500.0 + 61.0 * 60.0)).unwrap();
            assert!((at_sunset.sun_height() + SUN_RADIUS).abs() < 0.2, "{at_sunset:?}");
        }
        let [one, other] =
            [[55.752, 37.616], [55.8, 37.7]].map(|place| scene(place, 1.0).starting_at(500.0).to_shared_toml());
        assert_eq!(one, other);
        assert_eq!(Scene::from_toml(&one).unwrap().sky.unwrap().sun_height().round(), 5.0);
    }
}
