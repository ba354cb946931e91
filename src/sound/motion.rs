//! Smooths the four sound levels so that no parameter that follows them can flash.
//!
//! The levels always move together, along a straight line. A weighted sum of them can therefore change direction only
//! where a move ends, and a flash needs two such changes. Any eight moves in a row take over a second, so no music can
//! cause more than three flashes in a second.

use super::STEPS;
use super::bands::BandLevels;
use crate::scene::Sound;
use crate::timing::ease;

/// In steps: a beat's rise, and its rise and fall together.
const RISE: u32 = 7 * STEPS / 100;
const PULSE: u32 = 34 * STEPS / 100;
/// Music with no beat is followed in moves this long. One that a beat cuts short still has a
/// whole one, or a wait of the same length, before it.
const GLIDE: u32 = 2 * PULSE;

#[derive(Default)]
pub struct Motion {
    from: Sound,
    to: Sound,
    length: u32,
    elapsed: u32,
    /// Where a beat that is rising will fall to.
    afterwards: Option<Sound>,
    is_beating: bool,
}

impl Motion {
    pub fn step(&mut self, BandLevels { quick, slow, is_hit }: BandLevels) -> Sound {
        let with_beat = |[bass, middle, treble]: [f32; 3], beat: f32| [bass, middle, treble, beat];
        let is_over = self.elapsed >= self.length;
        if is_over && let Some(rest) = self.afterwards.take() {
            self.begin(rest, PULSE - RISE);
        } else if is_hit && (is_over || !self.is_beating) {
            // A hit is heard as it begins, well under the level that it will reach.
            self.begin(with_beat(quick.map(|level| (1.3 * level).min(1.0)), 1.0), RISE);
            self.afterwards = Some(with_beat(slow, 0.0));
            self.is_beating = true;
        } else if self.elapsed >= self.length + if self.is_beating { PULSE } else { 0 } {
            self.begin(with_beat(slow, 0.0), GLIDE);
            self.is_beating = false;
        }
        self.elapsed += 1;
        self.now()
    }

    fn begin(&mut self, to: Sound, length: u32) {
        self.from = self.now();
        self.to = to;
        self.length = length;
        self.elapsed = 0;
    }

    fn now(&self) -> Sound {
        if self.elapsed >= self.length {
            return self.to;
        }
        let share = ease(f64::from(self.elapsed) / f64::from(self.length)) as f32;
        std::array::from_fn(|index| self.from[index] + share * (self.to[index] - self.from[index]))
    }
}
