//! Advancing the picture frame by frame, on whichever back end is wanted and works.
//!
//! Each frame paints the fields that were started one frame earlier, then starts the next. Every
//! back end so has a whole period to work in, none is waited for, and all lag time equally.

use std::sync::Arc;
use std::time::Instant;

use super::{BackendStatus, Command, NO_DRIVER_NOTICE, Pane, State, Status};
use crate::backend::{Availability, Backends, Kernel, Kind};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::look::{Frame, View};
use crate::scene::Scene;
use crate::timing::Work;

pub struct Renderer {
    pub pane: Pane,
    backends: Backends,
    /// What the overlay's figures were measured on.
    workload: Option<(Arc<Scene>, View)>,
}

impl Renderer {
    pub fn new(backends: Backends, state: &mut State, now: Instant) -> Result<Self> {
        if backends.gpu().is_none() {
            state.announce(now, NO_DRIVER_NOTICE.into());
        }
        backends.warm_up(&state.scene, state.kernel);
        // `cpu` always opens at once; the first frame moves on to what is wanted.
        Ok(Self { pane: Pane::new(&backends, Kind::Cpu, Kernel::Folded)?, backends, workload: None })
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.backends.gpu()
    }

    pub fn apply(&self, state: &mut State, now: Instant, command: Command) {
        match command {
            Command::UseBackend(kind) => match self.backends.availability(kind) {
                Availability::Missing(why) => state.announce(now, format!("{} is not available: {why}", kind.name())),
                _ => state.backend = Some(kind),
            },
            Command::NextBackend => {
                let mut following =
                    Kind::ALL.into_iter().cycle().skip(state.backend.unwrap_or(self.pane.kind) as usize + 1);
                state.backend =
                    following.find(|&kind| !matches!(self.backends.availability(kind), Availability::Missing(_)));
            }
            Command::ToggleKernel => {
                state.kernel = if state.kernel == Kernel::Folded { Kernel::Textbook } else { Kernel::Folded }
            }
            Command::TogglePause => state.clock.paused ^= true,
        }
    }

    /// Runs one frame, which stands for the instant `due`. `present_ms` is what showing the last one
    /// cost. Returns whether there is a new picture; after an error the renderer must be rebuilt.
    pub fn advance(&mut self, state: &mut State, due: Instant, canvas: [u32; 2], present_ms: f64) -> Result<bool> {
        state.clock.tick(due);
        let collected = self.pane.collect(false);
        let fresh = self.survive(state, due, self.pane.kind, collected)?;
        if fresh {
            state.statistics.count_field(self.pane.kind, self.pane.kernel);
        }
        self.record_timings(state, due, present_ms);

        let kind = self.choose_backend(state, due);
        let kernel = kind.runs(state.kernel);
        if (kind, kernel) != (self.pane.kind, self.pane.kernel) {
            let switched = self.pane.switch(&self.backends, kind, kernel);
            self.survive(state, due, kind, switched)?;
        }

        let view = View::whole(self.picture_size(canvas, state.quality().scale));
        let workload = Some((state.scene.clone(), view));
        if self.workload != workload {
            self.workload = workload;
            state.statistics.workload_changed();
        }
        let requested = self.pane.request(Frame::new(state.scene.clone(), state.clock.time(), view));
        self.survive(state, due, self.pane.kind, requested)?;
        Ok(fresh)
    }

    pub fn status(&self, state: &State) -> Status {
        let backend = |kind: Kind| BackendStatus {
            kind,
            availability: self.backends.availability(kind),
            recent: state.statistics.recent(kind, kind.runs(state.kernel)),
        };
        Status {
            scene: state.scene.name.clone(),
            canvas: self.workload.as_ref().map_or([0; 2], |(_, view)| view.canvas),
            backend: self.pane.kind,
            kernel: state.kernel,
            device: self.pane.device(),
            backends: Kind::ALL.map(backend),
            history: state.statistics.history.iter().copied().collect(),
            fps: state.fps,
            governed: state.is_governed().then(|| state.quality()),
            paused: state.clock.paused,
        }
    }

    fn record_timings(&mut self, state: &mut State, now: Instant, present_ms: f64) {
        while let Some(timing) = self.pane.timing() {
            state.statistics.record(self.pane.kind, self.pane.kernel, timing);
            if state.is_governed() {
                let draw_ms = timing.field_ms + timing.transfer_ms + self.pane.look_ms();
                state.governor.observe(now, Work { draw_ms, present_ms });
            }
        }
    }

    /// The wanted back end, or the next in line if that is missing. While CUDA starts, the picture
    /// carries on as it is.
    fn choose_backend(&self, state: &mut State, now: Instant) -> Kind {
        let wanted = state.backend.unwrap_or_else(|| self.backends.automatic());
        match self.backends.availability(wanted) {
            Availability::Ready => wanted,
            Availability::Unstarted | Availability::Starting => {
                self.backends.start_cuda();
                if self.workload.is_some() { self.pane.kind } else { self.backends.automatic() }
            }
            Availability::Missing(why) => {
                let wgpu_works = wanted == Kind::Cuda && self.backends.availability(Kind::Wgpu) == Availability::Ready;
                let fallback = if wgpu_works { Kind::Wgpu } else { Kind::Cpu };
                if state.backend.is_some() {
                    state.backend = Some(fallback);
                    state
                        .announce(now, format!("{} is not available, using {}: {why}", wanted.name(), fallback.name()));
                }
                fallback
            }
        }
    }

    /// A back end that fails on its own is set aside. Only a failed device or a failed `cpu`, after
    /// which nothing is left, is passed on.
    fn survive<T: Default>(&mut self, state: &mut State, now: Instant, kind: Kind, outcome: Result<T>) -> Result<T> {
        let Err(error) = outcome else { return outcome };
        self.gpu().map_or(Ok(()), Gpu::check)?;
        if kind == Kind::Cpu || matches!(error, Error::Input(_)) {
            return Err(error);
        }
        state.announce(now, format!("{} failed: {error}", kind.name()));
        self.backends.mark_broken(kind, error);
        Ok(T::default())
    }

    /// The governor, or the device's largest texture, may make it smaller than the window.
    /// Presenting then enlarges its colours rather than its fields, so lighting shows no facets.
    fn picture_size(&self, window: [u32; 2], scale: f64) -> [u32; 2] {
        let limit = self.gpu().map_or(u32::MAX, Gpu::max_side);
        let scale = scale.min(f64::from(limit) / f64::from(window[0].max(window[1])));
        window.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
    }
}
