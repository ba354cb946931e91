//! Finding what to show first. This reads the disk, before there are any frames to hold up.

use std::path::PathBuf;

use super::Flags;
use super::library::{ChosenPalette, is_all};
use super::playlist::Playlist;
use crate::error::{Error, Result};
use crate::scene::{DEFAULT_SCENE, Scene};
use crate::settings::Settings;
use crate::system::note;

pub struct Opening {
    pub source: PathBuf,
    pub scene: Scene,
    pub seed: Option<u32>,
    pub palette: Option<ChosenPalette>,
    pub playlist: Option<Playlist>,
    pub dwell: f64,
}

/// What a flag names must be there. A file that the settings name may be gone, and costs only itself.
fn ignore(key: &str, cause: Error) {
    note(format_args!("ignoring `{key}` in the settings: {cause}"));
}

impl Opening {
    pub fn find(flags: &Flags, settings: &Settings) -> Result<Self> {
        let stored_palette = || {
            let found = ChosenPalette::find(settings.palette.as_ref()?, flags.folder());
            found.map_err(|cause| ignore("palette", cause)).ok()
        };
        let palette = flags.find_palette()?.or_else(stored_palette);
        for name in flags.playlist.iter().filter(|names| !is_all(names)).flatten() {
            flags.library.load(name)?;
        }
        let programme = flags.programme(settings);
        let mut playlist =
            programme.playlist.map(|names| Playlist::new(flags.library.playlist(names), fastrand::Rng::new()));

        let load = |source: PathBuf| flags.library.load(&source).map(|scene| (source, scene));
        let mut seed = flags.seed;
        let found = match (programme.first, &mut playlist) {
            (Some(source), _) if flags.scene.is_some() => Some(load(source)?),
            (Some(source), _) => load(source).map_err(|cause| ignore("scene", cause)).ok(),
            (None, Some(playlist)) => (0..playlist.length()).find_map(|_| {
                let (source, fresh) = playlist.advance()?;
                seed = flags.seed.or(Some(fresh));
                load(source).map_err(|cause| note(passed_over(&cause))).ok()
            }),
            (None, None) => None,
        };
        let (source, scene) = found.map_or_else(|| load(DEFAULT_SCENE.into()), Ok)?;
        Ok(Self { source, scene, seed, palette, playlist, dwell: programme.dwell })
    }
}

pub fn passed_over(cause: &Error) -> String {
    format!("passing over a scene of the playlist: {cause}")
}
