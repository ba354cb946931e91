//! The load: one field with ever more octaves and pixels, off screen, on one back end at a time.

use std::sync::Arc;

use super::act::{Act, Cast, StepContext};
use super::backdrop::Backdrop;
use super::{Cell, LoadRow};
use crate::backend::{Backend, Method};
use crate::engine::Pane;
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::scene::Scene;
use crate::system::machine;
use crate::timing::Samples;

pub const BUDGET_MS: f64 = 1000.0 / 60.0;
/// A name, a size and the octaves. Each is more work than the last.
pub const LOADS: [(&str, [u32; 2], usize); 5] = [
    ("1080p", [1920, 1080], 2),
    ("1080p", [1920, 1080], 6),
    ("4K", [3840, 2160], 6),
    ("8K", [7680, 4320], 6),
    ("8K", [7680, 4320], 12),
];
/// A cell's figure is the median of this many frames, or of fewer if they are far too slow anyway.
const FRAMES: usize = 7;
const MOST_FRAMES: usize = 100;

fn scene(load: usize) -> Result<Arc<Scene>> {
    let mut scene = Scene::built_in("flat")?;
    scene.fields.iter_mut().for_each(|field| field.octaves = LOADS[load].2);
    Ok(scene.into())
}

struct Trial {
    backend: Box<dyn Backend>,
    frame: Frame,
    /// Those started, and the timings still to be ignored.
    frames: usize,
    warm_up: usize,
    ms: Samples,
}

impl Trial {
    /// `None` if it is too large for this machine.
    fn begin(context: &StepContext, method: Method, load: usize) -> Result<Option<Self>> {
        let size = LOADS[load].1;
        let frame = Frame::new(scene(load)?, 0.0, View::whole(size));
        let has_room = machine::check_memory(Pane::bytes_needed(&frame), "").is_ok();
        if !has_room || context.backends.gpu().is_some_and(|gpu| !gpu.fits(&frame)) {
            return Ok(None);
        }
        let mut backend = context.backends.open(method)?;
        backend.start(&frame.job)?;
        Ok(Some(Self { backend, frame, frames: 1, warm_up: method.kind.warm_up_frames(), ms: Samples::default() }))
    }

    fn advance(&mut self) -> Result<Cell> {
        if self.backend.poll(false)?.is_none() {
            return Ok(Cell::Measuring);
        }
        while let Some(timing) = self.backend.timing() {
            match self.warm_up.checked_sub(1) {
                Some(left) => self.warm_up = left,
                None => self.ms.push(timing.field_ms + timing.transfer_ms),
            }
        }
        match self.ms.percentiles() {
            Some(ms) if self.ms.count() >= FRAMES || ms.p50 > 5.0 * BUDGET_MS => Ok(Cell::Ms(ms.p50)),
            _ if self.frames > MOST_FRAMES => Ok(Cell::Skipped),
            _ => {
                self.frame.job.time += BUDGET_MS / 1000.0;
                self.frames += 1;
                self.backend.start(&self.frame.job).map(|()| Cell::Measuring)
            }
        }
    }
}

#[derive(Default)]
pub struct Load {
    has_begun: bool,
    trial: Option<Trial>,
    afterwards: Backdrop,
}

impl Act for Load {
    fn advance(&mut self, cast: &mut Cast, context: &mut StepContext) -> Result<bool> {
        if !self.has_begun {
            // The picture then stands still, so that drawing it takes nothing from the trials.
            self.has_begun = cast.narrator.collect(context.backends)?;
            if self.has_begun {
                context.show(&cast.narrator, View::whole(context.canvas));
            }
            let working = cast.lanes.iter().filter(|lane| !lane.is_stand_in());
            let rows =
                working.map(|lane| LoadRow { method: lane.wanted, device: lane.pane.device(), cells: Vec::new() });
            context.findings.loads = rows.collect();
            let frame = context.whole_frame();
            return if self.has_begun { Ok(false) } else { context.request(&mut cast.narrator, frame).map(|()| false) };
        }
        // Column by column, as the load rises.
        let measured = |row: &LoadRow| row.cells.iter().filter(|&&cell| cell != Cell::Measuring).count();
        let rows = context.findings.loads.iter().map(measured).zip(0..);
        let Some((load, index)) = rows.min().filter(|&(load, _)| load < LOADS.len()) else {
            return self.afterwards.advance(cast, context).map(|_| true);
        };
        let row = &context.findings.loads[index];
        let (method, kind) = (row.method, row.method.kind);
        let is_worth_trying = row.cells[..load].iter().all(|cell| matches!(cell, Cell::Ms(ms) if *ms <= BUDGET_MS));
        let outcome = match &mut self.trial {
            Some(trial) => trial.advance(),
            None if !is_worth_trying || context.backends.failure(kind).is_some() => Ok(Cell::Skipped),
            None if !context.backends.prepare(&scene(load)?, method)? => Ok(Cell::Measuring),
            None => Trial::begin(context, method, load).map(|trial| {
                self.trial = trial;
                if self.trial.is_some() { Cell::Measuring } else { Cell::TooLarge }
            }),
        };
        let cell = outcome.or_else(|error| context.backends.set_aside(kind, error).map(|()| Cell::Skipped))?;
        if cell != Cell::Measuring {
            self.trial = None;
        }
        context.findings.loads[index].cells.splice(load.., [cell]);
        Ok(false)
    }
}
