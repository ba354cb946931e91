//! The scenes that are part of the program.

use super::table::suggest;
use super::{NO_FILES, Scene};
use crate::error::{Error, Result};

pub const DEFAULT_SCENE: &str = "ink";
pub const BENCHMARKS: [&str; 2] = ["flat", "warp"];

/// The order in which they are offered. Scenes that are not named here follow, and then the benchmarks.
const ORDER: [&str; 18] = [
    "ink", "silk", "contours", "clouds", "embers", "flow", "aurora", "classic", "hills", "fjord", "canyon", "orbit",
    "range", "sea", "cumulus", "nebula", "caustics", "dunes",
];
/// Every file in `assets/scenes`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenes.rs"));

impl Scene {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        Self::gallery_names().chain(BENCHMARKS)
    }

    /// The names of the built-in scenes other than the benchmarks.
    pub fn gallery_names() -> impl Iterator<Item = &'static str> {
        let names = BUILT_IN.iter().map(|(name, _)| *name);
        ORDER.into_iter().chain(names.filter(|name| !ORDER.contains(name) && !BENCHMARKS.contains(name)))
    }

    /// `wanted` may be in any letter case.
    pub fn built_in(wanted: &str) -> Result<Self> {
        let Some((name, text)) = BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)) else {
            let names: Vec<&str> = Self::built_in_names().collect();
            return Err(Error::UnknownScene(format!(
                "there is no built-in scene `{wanted:.60}`; {}",
                suggest(wanted, &names)
            )));
        };
        Self::parse(name, name, text, NO_FILES)
    }
}
