//! The figures that a window shows for its back ends, and when they are measured.
//!
//! All that are shown together come from one [`Comparison`]. One is run when the work changes or another
//! back end is tried, and only while figures are on screen.

use std::collections::BTreeSet;

use super::State;
use super::comparison::{Comparison, Gap, Live};
use crate::backend::{Backends, Kind, Method};
use crate::error::Result;
use crate::frame::Frame;
use crate::render::Kernel;
use crate::timing::Timing;

#[derive(Default)]
pub struct Timings {
    /// The back ends that the table is to have.
    kinds: BTreeSet<Kind>,
    kernel: Option<Kernel>,
    running: Option<Comparison>,
    is_measured: bool,
}

impl Timings {
    /// The CPU's back ends take seconds of every core, so they are left out until they are chosen again.
    pub fn workload_changed(&mut self, state: &mut State, backends: &Backends) {
        self.kinds.retain(|&kind| backends.is_gpu(kind));
        state.statistics.table.clear();
        self.start_over();
    }

    pub fn start_over(&mut self) {
        self.running = None;
        self.is_measured = false;
    }

    pub fn observe(&mut self, method: Method, timing: Timing) {
        if let Some(comparison) = &mut self.running {
            comparison.observe(method, timing);
        }
    }

    /// Whether `kind` is to get a figure that it may not have yet.
    pub fn is_measuring(&self, kind: Kind) -> bool {
        !self.is_measured && self.kinds.contains(&kind)
    }

    /// `frame` is the window's latest, and `kind` the back end that draws it.
    pub fn advance(
        &mut self,
        state: &mut State,
        backends: &mut Backends,
        (frame, kind): (&Frame, Kind),
        gap: Gap,
        live: Live,
    ) -> Result<()> {
        if self.kinds.insert(kind) | (self.kernel.replace(state.kernel) != Some(state.kernel)) {
            self.start_over();
        }
        if self.is_measured || !state.shows_timings {
            self.running = None;
            return Ok(());
        }
        self.kinds.retain(|&kind| backends.failure(kind).is_none());
        let methods: Vec<Method> = self.kinds.iter().map(|kind| kind.with(state.kernel)).collect();
        for &method in &methods {
            if self.running.is_none() && !backends.prepare(&frame.scene, method)? {
                return Ok(());
            }
        }
        let comparison = self.running.get_or_insert_with(|| Comparison::new(backends, frame.job.clone(), &methods));
        comparison.advance(backends, gap, live)?;
        if comparison.is_finished() {
            let rows = comparison.figures().filter_map(|(method, figures)| Some((method, figures.percentiles()?)));
            state.statistics.table = rows.collect();
            self.running = None;
            self.is_measured = true;
        }
        Ok(())
    }
}
