//! A snapshot of the engine, for the panels to show.

use super::statistics::FrameRecord;
use super::{Player, State};
use crate::backend::{Availability, Kind};
use crate::frame::Detail;
use crate::render::Kernel;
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
