//! A snapshot of the engine, for the panels to show.

use std::sync::Arc;

use super::statistics::FrameRecord;
use super::{Choices, Controls, Exhibit, Player, State};
use crate::backend::{Availability, Kind};
use crate::frame::Detail;
use crate::render::Kernel;
use crate::scene::{Palette, Scene};
use crate::settings::SaverSettings;
use crate::timing::{Percentiles, Quality};

#[derive(Clone, Debug)]
pub struct Status {
    pub scene: String,
    pub canvas: [u32; 2],
    pub backend: Kind,
    pub kernel: Kernel,
    pub detail: Detail,
    pub device: String,
    pub backends: [BackendStatus; 4],
    pub history: Vec<FrameRecord>,
    /// The rate that was asked for.
    pub fps: f64,
    /// `None` when the governor is off.
    pub governed: Option<Quality>,
    pub paused: bool,
}

impl Status {
    pub fn of(player: &Player, state: &State) -> Self {
        let backend = |kind: Kind| BackendStatus {
            kind,
            availability: player.backends.availability(kind),
            recent: state.statistics.table.get(&kind.with(state.kernel)).copied(),
            is_measuring: player.timings.is_measuring(kind),
        };
        Self {
            scene: state.showing.scene.name.clone(),
            canvas: player.canvas(),
            backend: player.kind(),
            kernel: state.kernel,
            detail: state.detail(),
            device: player.lane.pane.device(),
            backends: Kind::ALL.map(backend),
            history: state.statistics.history.iter().copied().collect(),
            fps: state.budget().fps,
            governed: state.is_governed().then(|| state.quality()),
            paused: state.clock.paused,
        }
    }
}

#[derive(Clone, Debug)]
pub struct BackendStatus {
    pub kind: Kind,
    pub availability: Availability,
    /// Field and transfer time, from the latest comparison.
    pub recent: Option<[Percentiles; 2]>,
    pub is_measuring: bool,
}

/// How the scene on screen stands to its file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    pub is_tuned: bool,
    /// One that its tuning can be saved into.
    pub has_file: bool,
    /// It is in the user's folder of scenes.
    pub is_own: bool,
    /// Its name alone would bring it back.
    pub is_as_named: bool,
    pub can_undo: bool,
}

/// What the settings panel shows.
#[derive(Clone, Debug)]
pub struct SceneStatus {
    pub written: Scene,
    pub playing: Arc<Scene>,
    pub standing: Standing,
    /// What finds the palette that replaces each scene's own.
    pub palette_text: Option<String>,
    pub kept_palettes: Vec<(String, Palette)>,
    pub gallery: Vec<Exhibit>,
    pub choices: Choices,
    pub dwell: f64,
    pub saver: SaverSettings,
}

impl SceneStatus {
    pub fn of(Controls { director, gallery, .. }: &Controls) -> Self {
        let (written, preferences) = (director.written().clone(), &director.preferences);
        let chosen = preferences.palette.as_ref().filter(|_| !written.is_snapshot);
        Self {
            palette_text: chosen.map(|chosen| chosen.text.to_string_lossy().into()),
            written,
            playing: director.showing().scene,
            standing: director.standing(),
            kept_palettes: director.kept_palettes().into(),
            gallery: gallery.exhibits.clone(),
            choices: preferences.choices.clone(),
            dwell: director.dwell,
            saver: preferences.saver,
        }
    }

    /// For a copy of the scene on screen.
    pub fn unused_name(&self) -> String {
        let name =
            self.written.name.trim_start_matches("my-").trim_end_matches(|end: char| end.is_numeric() || end == '-');
        let mut names =
            (1..).map(|count: u64| if count == 1 { format!("my-{name}") } else { format!("my-{name}-{count}") });
        let is_taken =
            |name: &String| self.gallery.iter().any(|exhibit| exhibit.scene.name.to_lowercase() == name.to_lowercase());
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }
}
