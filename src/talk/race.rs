//! The race: a strip for each back end, each drawn as often as it can be.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::Strip;
use super::findings::Conditions;
use super::step::{self, Lanes, StepContext, StepRenderer};
use crate::engine::{Lane, Pane};
use crate::error::Result;
use crate::frame::Frame;
use crate::gpu::Gpu;
use crate::system::machine;
use crate::timing::Samples;

/// The lightest and the heaviest load: four times 8K is beyond any processor that we know of.
const PIXELS: RangeInclusive<u64> = 10_000..=135_000_000;
/// The figures cover this much time, or two frames if those take longer.
const AVERAGING_TIME: Duration = Duration::from_secs(2);
/// Figures that changed with every frame could not be read.
const LABEL_INTERVAL: Duration = Duration::from_millis(500);

/// Whether the race may be run on this frame's canvas.
pub fn is_affordable(frame: &Frame, gpu: Option<&Gpu>) -> bool {
    let pixels = u64::from(frame.view.size[0]) * u64::from(frame.view.size[1]);
    // The strips' light, the slide's picture, and the one that it fades from.
    let bytes = Pane::bytes_needed(frame) + 3 * 8 * pixels;
    PIXELS.contains(&pixels) && gpu.is_none_or(|gpu| gpu.fits(frame)) && machine::check_memory(bytes, "").is_ok()
}

#[derive(Default)]
struct Record {
    finished: VecDeque<Instant>,
    ms: Samples,
}

impl Record {
    fn strip(&self, lane: &Lane) -> Strip {
        let span = self.finished.front().zip(self.finished.back()).map(|(first, last)| (*last - *first).as_secs_f64());
        Strip {
            ms: self.ms.recent_percentiles(self.finished.len()).map(|recent| recent.p50),
            fields_per_second: span.filter(|&span| span > 0.0).map(|span| (self.finished.len() - 1) as f64 / span),
            ..Strip::of(lane)
        }
    }
}

#[derive(Default)]
pub struct Race {
    records: [Record; 4],
    labelled: Option<Instant>,
    /// The window's frames since the labels were last updated.
    frames: u32,
}

impl StepRenderer for Race {
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool> {
        let (now, is_paused) = (context.now, context.state.clock.paused || context.scene.speed == 0.0);
        let conditions =
            context.findings.race.get_or_insert(Conditions { canvas: context.canvas, ..Default::default() });
        // A pause freezes the figures. They start again afterwards, so that it does not count in them.
        if std::mem::replace(&mut conditions.is_paused, is_paused) && !is_paused {
            *self = Self::default();
        }
        let is_label_due = self.labelled.is_none_or(|last| !is_paused && now - last >= LABEL_INTERVAL);
        self.frames += 1;
        if is_label_due {
            let frames = f64::from(std::mem::take(&mut self.frames));
            conditions.fps = self.labelled.replace(now).map(|last| frames / (now - last).as_secs_f64());
            context.findings.strips.clear();
        }
        for ((lane, view), record) in step::strips(&mut lanes.lanes, context.canvas).zip(&mut self.records) {
            let (frame, kind) = (context.frame(view), lane.pane.method.kind);
            if context.play(lane, frame)? {
                record.finished.push_back(now);
                context.state.statistics.count_field(lane.pane.method);
            }
            if lane.pane.method.kind != kind {
                *record = Record::default();
            }
            while record.finished.len() > 2
                && record.finished.front().is_some_and(|&first| now - first > AVERAGING_TIME)
            {
                record.finished.pop_front();
            }
            while let Some(timing) = lane.pane.timing() {
                record.ms.push(timing.field_ms + timing.transfer_ms);
                context.state.statistics.record(lane.pane.method, timing);
            }
            context.findings.strips.extend(is_label_due.then(|| record.strip(lane)));
        }
        Ok(true)
    }
}
