//! The load: one field with ever more octaves and pixels, off screen, on one back end at a time.

use std::sync::Arc;

use super::lesson::Finished;
use super::stage::{Act, Cast, StepContext};
use super::{Cell, Entrant, LoadRow};
use crate::backend::Backend;
use crate::engine::Pane;
use crate::error::Result;
use crate::render::{Frame, View};
use crate::scene::{self, Scene};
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

pub fn scenes() -> Result<Vec<Arc<Scene>>> {
    let flat = scene::Scene::built_in("flat")?;
    let with_octaves = |octaves: usize| {
        let mut scene = flat.clone();
        scene.fields.iter_mut().for_each(|field| field.octaves = octaves);
        scene.into()
    };
    Ok(LOADS.iter().map(|&(_, _, octaves)| with_octaves(octaves)).collect())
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
    fn begin(context: &StepContext, entrant: Entrant, load: usize) -> Result<Option<Self>> {
        let size = LOADS[load].1;
        let frame = Frame::new(scenes()?[load].clone(), 0.0, View::whole(size));
        let has_room = machine::check_memory(Pane::bytes_needed(&frame.scene, size), "").is_ok();
        if !has_room || context.backends.gpu().is_some_and(|gpu| !frame.fits(gpu)) {
            return Ok(None);
        }
        let mut backend = context.backends.open(entrant.kind, entrant.kernel)?;
        backend.start(&frame.job)?;
        Ok(Some(Self { backend, frame, frames: 1, warm_up: entrant.kind.warm_up_frames(), ms: Samples::default() }))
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
                (self.frame.job.time, self.frames) = (self.frame.job.time + BUDGET_MS / 1000.0, self.frames + 1);
                self.backend.start(&self.frame.job).map(|()| Cell::Measuring)
            }
        }
    }
}

#[derive(Default)]
pub struct Load {
    has_begun: bool,
    trial: Option<Trial>,
}

impl Act for Load {
    fn advance(&mut self, cast: &mut Cast, context: &mut StepContext) -> Result<bool> {
        if !self.has_begun {
            // The picture then stands still, so that drawing it takes nothing from the trials.
            self.has_begun = cast.narrator.collect(context)?;
            cast.narrator.show(context, View::whole(context.canvas));
            let working = cast.lanes.iter().filter(|lane| !lane.is_stand_in());
            let rows =
                working.map(|lane| LoadRow { entrant: lane.entrant, device: lane.pane.device(), cells: Vec::new() });
            context.findings.loads = rows.collect();
            let frame = context.whole_frame();
            return if self.has_begun { Ok(false) } else { cast.narrator.request(context, frame).map(|()| false) };
        }
        // Column by column, as the load rises.
        let measured = |row: &LoadRow| row.cells.iter().filter(|&&cell| cell != Cell::Measuring).count();
        let rows = context.findings.loads.iter().map(measured).zip(0..);
        let Some((load, index)) = rows.min().filter(|&(load, _)| load < LOADS.len()) else {
            return Finished.advance(cast, context).map(|_| true);
        };
        let row = &context.findings.loads[index];
        let kind = row.entrant.kind;
        let is_worth_trying = row.cells[..load].iter().all(|cell| matches!(cell, Cell::Ms(ms) if *ms <= BUDGET_MS));
        let outcome = match &mut self.trial {
            Some(trial) => trial.advance(),
            None if !is_worth_trying || context.backends.is_broken(kind) => Ok(Cell::Skipped),
            None => Trial::begin(context, row.entrant, load).map(|trial| {
                self.trial = trial;
                if self.trial.is_some() { Cell::Measuring } else { Cell::TooLarge }
            }),
        };
        let cell = outcome.or_else(|error| context.set_aside(kind, error).map(|()| Cell::Skipped))?;
        self.trial.take_if(|_| cell != Cell::Measuring);
        context.findings.loads[index].cells.splice(load.., [cell]);
        Ok(false)
    }
}
