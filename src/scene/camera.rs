//! The camera of a scene with depth, and its table in the scene file.

use std::ops::RangeInclusive;

use toml_edit::{Array, value};

use super::table::Table;
use crate::error::Result;

const HEIGHT: RangeInclusive<f64> = -1000.0..=1000.0;
const SPEED: RangeInclusive<f64> = -10.0..=10.0;
const HORIZON: RangeInclusive<f64> = -1.0..=2.0;
/// Wide enough for any place that a century's flight reaches, so that a scene saved there opens.
const OFFSET: RangeInclusive<f64> = -1e11..=1e11;

/// It flies level along z, and looks that way. x is to the right and y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub height: f64,
    pub speed: f64,
    /// How far down the canvas level rays are, from 0 to 1.
    pub horizon: f64,
    /// Its x and z at time zero.
    pub offset: [f64; 2],
}

impl Default for Camera {
    fn default() -> Self {
        Self { height: 2.0, speed: 0.1, horizon: 0.35, offset: [0.0; 2] }
    }
}

impl Camera {
    /// Its x and z at the scene's own `time`.
    pub fn place(&self, time: f64) -> [f64; 2] {
        [self.offset[0], self.offset[1] + self.speed * time]
    }

    pub(super) fn parse(table: &Table) -> Result<Self> {
        table.allow_only(&["height", "speed", "horizon", "offset"])?;
        let default = Self::default();
        Ok(Self {
            height: table.number("height", HEIGHT)?.unwrap_or(default.height),
            speed: table.number("speed", SPEED)?.unwrap_or(default.speed),
            horizon: table.number("horizon", HORIZON)?.unwrap_or(default.horizon),
            offset: table.numbers("offset", OFFSET)?.unwrap_or(default.offset),
        })
    }

    pub(super) fn to_table(self) -> toml_edit::Table {
        let mut table: toml_edit::Table =
            [("height", self.height), ("speed", self.speed), ("horizon", self.horizon)].into_iter().collect();
        table["offset"] = value(self.offset.into_iter().collect::<Array>());
        table
    }
}
