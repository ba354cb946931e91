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
const ANGLE: RangeInclusive<f64> = -360.0..=360.0;
const PITCH: RangeInclusive<f64> = -90.0..=90.0;

/// It flies along z. x is to the right and y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub height: f64,
    pub speed: f64,
    /// How far down the canvas its axis points, from 0 to 1.
    pub horizon: f64,
    /// Its x and z at time zero.
    pub offset: [f64; 2],
    /// In degrees: it looks to the right, looks up, and lowers its right side.
    pub yaw: f64,
    pub pitch: f64,
    pub roll: f64,
    /// From 0 to 1: how much its path winds and rises.
    pub wander: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { height: 2.0, speed: 0.1, horizon: 0.35, offset: [0.0; 2], yaw: 0.0, pitch: 0.0, roll: 0.0, wander: 0.0 }
    }
}

impl Camera {
    /// Its x and z at the scene's own `time`, without any `wander`.
    pub fn place(&self, time: f64) -> [f64; 2] {
        [self.offset[0], self.offset[1] + self.speed * time]
    }

    /// Whether it ever looks any other way than along z.
    pub fn turns(&self) -> bool {
        [self.yaw, self.pitch, self.roll, self.wander] != [0.0; 4]
    }

    pub(super) fn parse(table: &Table) -> Result<Self> {
        table.allow_only(&["height", "speed", "horizon", "offset", "yaw", "pitch", "roll", "wander"])?;
        let default = Self::default();
        Ok(Self {
            height: table.number("height", HEIGHT)?.unwrap_or(default.height),
            speed: table.number("speed", SPEED)?.unwrap_or(default.speed),
            horizon: table.number("horizon", HORIZON)?.unwrap_or(default.horizon),
            offset: table.numbers("offset", OFFSET)?.unwrap_or(default.offset),
            yaw: table.number("yaw", ANGLE)?.unwrap_or(default.yaw),
            pitch: table.number("pitch", PITCH)?.unwrap_or(default.pitch),
            roll: table.number("roll", ANGLE)?.unwrap_or(default.roll),
            wander: table.number("wander", 0.0..=1.0)?.unwrap_or(default.wander),
        })
    }

    pub(super) fn to_table(self) -> toml_edit::Table {
        let mut table: toml_edit::Table =
            [("height", self.height), ("speed", self.speed), ("horizon", self.horizon)].into_iter().collect();
        table["offset"] = value(self.offset.into_iter().collect::<Array>());
        table.extend([("yaw", self.yaw), ("pitch", self.pitch), ("roll", self.roll), ("wander", self.wander)]);
        table
    }
}
