//! A snapshot of the engine, for the panels to show.

use std::sync::Arc;

use super::{Exhibit, FrameRecord};
use crate::backend::{Availability, Kernel, Kind};
use crate::scene::Scene;
use crate::settings::SaverSettings;
use crate::timing::{Percentiles, Quality};

#[derive(Clone, Debug)]
pub struct Status {
    pub scene: String,
    pub canvas: [u32; 2],
    pub backend: Kind,
    pub kernel: Kernel,
    pub device: String,
    pub backends: [BackendStatus; 4],
    pub history: Vec<FrameRecord>,
    /// The rate that was asked for.
    pub fps: f64,
    /// `None` when the governor is off.
    pub governed: Option<Quality>,
    pub paused: bool,
}

#[derive(Clone, Debug)]
pub struct BackendStatus {
    pub kind: Kind,
    pub availability: Availability,
    /// Field and transfer time.
    pub recent: Option<[Percentiles; 2]>,
}

/// What the settings panel shows.
#[derive(Clone, Debug)]
pub struct SceneStatus {
    pub written: Scene,
    pub playing: Arc<Scene>,
    pub palette_is_replaced: bool,
    pub gallery: Vec<Exhibit>,
    pub saver: SaverSettings,
}
