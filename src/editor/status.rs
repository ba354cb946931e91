//! A copy of what the app shows.

use std::sync::Arc;

use super::history::Direction;
use super::scene_files::{editable_file, is_in_scene_folder, is_listed};
use super::{Editor, STYLE_KEYS, SceneEntry};
use crate::playback::Current;
use crate::scene::{Palette, Scene};
use crate::settings::{Settings, Sources, Value, keys};

/// How the scene on screen relates to its file.
#[derive(Clone, Copy, Debug, Default)]
pub struct EditState {
    pub is_tuned: bool,
    /// It has a file that its tuning can be saved into.
    pub has_file: bool,
    /// It is in the user's folder of scenes.
    pub is_own: bool,
    /// Opening the scene by its name would give this same picture.
    pub is_as_named: bool,
    pub can_undo: bool,
    pub can_redo: bool,
}

#[derive(Clone, Debug)]
pub struct SceneStatus {
    /// As its file and the user's tuning have it.
    pub tuned: Scene,
    /// The same with the settings.
    pub playing: Arc<Scene>,
    /// The hour of its sky, if one lights it.
    pub hour: Option<f64>,
    pub state: EditState,
    /// What finds the palette that replaces each scene's own.
    pub palette_text: Option<String>,
    pub swatches: Vec<(String, Palette)>,
    pub gallery: Vec<SceneEntry>,
    pub settings: Settings,
    pub sources: Sources,
}

impl Editor {
    pub fn status(&self, clock: f64) -> SceneStatus {
        let Current { seed, untuned, tuned, showing, .. } = self.director.current();
        let (flags, file) = (&self.director.flags, editable_file(tuned));
        let is_varied = seed.is_some() || !flags.params.is_empty() || self.has_window_only_values();
        let palette = self.director.palette().filter(|_| !tuned.has_own_style());
        SceneStatus {
            state: EditState {
                is_tuned: tuned != untuned,
                has_file: file.is_some(),
                is_own: file.is_some_and(|file| is_in_scene_folder(&flags.files, file)),
                is_as_named: is_listed(&flags.files, tuned) && tuned == untuned && !is_varied,
                can_undo: self.history.has_step(Direction::Undo),
                can_redo: self.history.has_step(Direction::Redo),
            },
            tuned: tuned.clone(),
            playing: showing.scene.clone(),
            hour: showing
                .scene
                .active_sky()
                .and(showing.scene.sky_at(showing.scene.time_at(clock)))
                .map(|sky| sky.hour),
            palette_text: palette.map(|source| source.text.to_string_lossy().into()),
            swatches: self.gallery.swatches.clone(),
            gallery: self.gallery.entries.clone(),
            settings: self.director.settings().clone(),
            sources: self.director.sources().clone(),
        }
    }

    /// Whether a flag or a dropped palette makes the picture differ from what the settings' file gives.
    pub(super) fn has_window_only_values(&self) -> bool {
        let (sources, palette) = (self.director.sources(), self.director.palette());
        palette.map(|source| Value::text(&source.text)).as_ref() != self.stored(keys::PALETTE)
            || STYLE_KEYS.into_iter().any(|key| sources.resolve(key).0.as_ref() != self.stored(key))
    }
}

impl SceneStatus {
    /// For a copy of the scene on screen.
    pub fn unused_name(&self) -> String {
        let name =
            self.tuned.name.trim_start_matches("my-").trim_end_matches(|end: char| end.is_numeric() || end == '-');
        let mut names =
            (1..).map(|count: u64| if count == 1 { format!("my-{name}") } else { format!("my-{name}-{count}") });
        let is_taken =
            |name: &String| self.gallery.iter().any(|it| it.scene.name.to_lowercase() == name.to_lowercase());
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }
}
