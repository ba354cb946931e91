//! The real sun and moon over one place. Their angles are given for one moment, and advance from there at their mean
//! rates.

use std::f64::consts::{PI, TAU};

/// The seconds from one crossing of the meridian to the next, for the sun and for the moon.
const DAYS: [f64; 2] = [86_400.0, 89_428.0];
const MONTH: f64 = 29.530_59 * 86_400.0;
/// In degrees: how far the air raises what is on the horizon, and how far the Earth's radius lowers the moon there.
const REFRACTION: f64 = 0.57;
const MOON_PARALLAX: f64 = 0.95;
/// In polar summer and winter, the hours from 6 to 18 still take between a sixth and five sixths of the day.
const LEAST_HALF_DAY: f64 = PI / 6.0;

/// Angles are in radians, and each pair is the sun's and the moon's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RealSky {
    /// The moment, by the program's clock and by the calendar.
    pub clock: f64,
    pub unix_seconds: f64,
    pub latitude: f64,
    /// How far west of the meridian they are.
    pub hour_angles: [f64; 2],
    pub declinations: [f64; 2],
    pub moon_phase: f64,
}

impl RealSky {
    #[must_use]
    pub fn at_clock(self, clock: f64) -> Self {
        let seconds = clock - self.clock;
        Self {
            clock,
            unix_seconds: self.unix_seconds + seconds,
            hour_angles: [0, 1].map(|body| self.hour_angles[body] + TAU * seconds / DAYS[body]),
            moon_phase: (self.moon_phase + seconds / MONTH).rem_euclid(1.0),
            ..self
        }
    }

    /// In degrees over the horizon, as they are seen.
    pub fn heights(&self) -> [f64; 2] {
        let [sun, moon] = [0, 1].map(|body| {
            let (declination, latitude) = (self.declinations[body], self.latitude);
            let sine =
                latitude.sin() * declination.sin() + latitude.cos() * declination.cos() * self.hour_angles[body].cos();
            sine.clamp(-1.0, 1.0).asin().to_degrees()
        });
        [sun, moon - MOON_PARALLAX * moon.to_radians().cos()]
            .map(|height| height + REFRACTION * (-height.max(0.0) / 5.0).exp())
    }

    /// The time of day, stretched so that the sun rises at about 6 and sets at about 18.
    pub fn hour(&self) -> f64 {
        let half_day = (-self.latitude.tan() * self.declinations[0].tan()).clamp(-1.0, 1.0).acos();
        let half_day = half_day.clamp(LEAST_HALF_DAY, PI - LEAST_HALF_DAY);
        let from_noon = (self.hour_angles[0] + PI).rem_euclid(TAU) - PI;
        let by_day = from_noon.abs().min(half_day) / half_day;
        let by_night = (from_noon.abs() - half_day).max(0.0) / (PI - half_day);
        12.0 + 6.0 * (by_day + by_night).copysign(from_noon)
    }

    /// The largest difference in any angle, in degrees, when both are at `other`'s clock.
    pub fn degrees_from(&self, other: &Self) -> f64 {
        let angles = |sky: &Self| [sky.hour_angles, sky.declinations, [sky.latitude, TAU * sky.moon_phase]].concat();
        let differences = angles(&self.at_clock(other.clock)).into_iter().zip(angles(other));
        differences.map(|(one, other)| ((one - other + PI).rem_euclid(TAU) - PI).abs().to_degrees()).fold(0.0, f64::max)
    }
}
