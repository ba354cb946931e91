//! The race: a strip for each back end, each drawn as often as it can be.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Strip;
use super::act::{self, Act, Cast, StepContext};
use crate::engine::Lane;
use crate::error::Result;
use crate::timing::Samples;

/// The figures cover this much time, or two frames if those take longer.
const MEMORY: Duration = Duration::from_secs(2);
/// Figures that changed with every frame could not be read.
const LABEL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Record {
    finished: VecDeque<Instant>,
    field_ms: Samples,
}

impl Record {
    fn strip(&self, lane: &Lane) -> Strip {
        let span = self.finished.front().zip(self.finished.back()).map(|(first, last)| (*last - *first).as_secs_f64());
        Strip {
            field_ms: self.field_ms.recent_percentiles(self.finished.len()).map(|recent| recent.p50),
            fields_per_second: span.filter(|&span| span > 0.0).map(|span| (self.finished.len() - 1) as f64 / span),
            ..Strip::of(lane)
        }
    }
}

#[derive(Default)]
pub struct Race {
    records: [Record; 4],
    labelled: Option<Instant>,
    /// The window's, since then.
    frames: u32,
}

impl Act for Race {
    fn advance(&mut self, cast: &mut Cast, context: &mut StepContext) -> Result<bool> {
        let now = context.now;
        let is_label_due = self.labelled.is_none_or(|last| now - last >= LABEL_INTERVAL);
        self.frames += 1;
        if is_label_due {
            // No strip can beat this, and on a software adapter it is what holds them all back.
            let frames = f64::from(std::mem::take(&mut self.frames));
            let rate = self.labelled.replace(now).map(|last| frames / (now - last).as_secs_f64());
            context.findings.remark = rate.map(|rate| format!("window at {rate:.0} fps")).unwrap_or_default();
            context.findings.strips.clear();
        }
        for ((lane, view), record) in act::strips(&mut cast.lanes, context.canvas).zip(&mut self.records) {
            let (frame, kind) = (context.frame(view), lane.pane.method.kind);
            if context.play(lane, frame)? {
                record.finished.push_back(now);
            }
            if lane.pane.method.kind != kind {
                *record = Record::default();
            }
            while record.finished.len() > 2 && record.finished.front().is_some_and(|&first| now - first > MEMORY) {
                record.finished.pop_front();
            }
            while let Some(timing) = lane.pane.timing() {
                record.field_ms.push(timing.field_ms);
            }
            context.findings.strips.extend(is_label_due.then(|| record.strip(lane)));
        }
        Ok(true)
    }
}
