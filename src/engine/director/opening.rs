//! Finding what to show first. This reads the disk, before there are any frames to hold up.

use std::path::PathBuf;

use super::Flags;
use super::library::ChosenPalette;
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

impl Opening {
    /// What a flag names must be there. What the settings name may be gone, and costs only itself.
    pub fn find(flags: &Flags, settings: &Settings) -> Result<Self> {
        let library = &flags.library;
        let ignore = |key: &str, cause: Error| note(library.blame(key, &cause));
        let stored_palette = || {
            let found = ChosenPalette::find(settings.palette.as_ref()?.as_ref(), library.settings_file());
            found.map_err(|cause| ignore("palette", cause)).ok()
        };
        let palette = flags.find_palette()?.or_else(stored_palette);
        let programme = flags.programme(settings);
        let (mut playlist, mut may_play) = (None, Vec::new());
        if let Some((names, missing)) = programme.playlist.map(|names| library.playlist(&names)) {
            for cause in missing {
                match flags.playlist {
                    Some(_) if flags.saver.is_none() || names.is_empty() => return Err(cause),
                    Some(_) => note(passed_over(&cause)),
                    None => ignore("playlist", cause),
                }
            }
            if !flags.params.is_empty() {
                may_play.extend(names.iter().flat_map(|name| library.load(name)));
            }
            playlist = Some(Playlist::new(names, fastrand::Rng::new()));
        }

        let load = |source: PathBuf| library.load(&source).map(|scene| (source, scene));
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
        if found.is_none() && flags.playlist.is_some() {
            return Err(Error::input("--playlist: none of its scenes can be shown"));
        }
        // The user may have a scene of that name, and it may be broken.
        let (source, scene) = match found.or_else(|| load(DEFAULT_SCENE.into()).map_err(note).ok()) {
            Some(found) => found,
            None => (DEFAULT_SCENE.into(), Scene::built_in(DEFAULT_SCENE)?),
        };
        may_play.insert(0, scene.clone());
        flags.check_params(&may_play)?;
        Ok(Self { source, scene, seed, palette, playlist, dwell: programme.dwell })
    }
}

pub fn passed_over(cause: &Error) -> String {
    format!("passing over a scene of the playlist: {cause}")
}
