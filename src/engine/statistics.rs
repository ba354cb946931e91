//! What a window measures while it runs: for the overlay, and for `--stats`.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use serde_json::{Value, json};

use crate::backend::{Kind, Method};
use crate::timing::{Percentiles, Samples, Timing, milliseconds};

/// A frame is late if it comes this many periods after the last: nearer the next deadline than its own.
const LATE: f64 = 1.5;

#[derive(Clone, Copy, Debug)]
pub struct FrameRecord {
    /// Since the frame before.
    pub interval_ms: f64,
    pub backend: Kind,
    /// The latest field and transfer times, together.
    pub work_ms: f64,
}

#[derive(Default)]
struct BackendRecord {
    fields: u64,
    field_ms: Samples,
    transfer_ms: Samples,
}

#[derive(Default)]
pub struct Statistics {
    /// Whether only recent frames are kept, which is enough without `--stats`.
    pub is_brief: bool,
    frames: u64,
    late_frames: u64,
    first_and_last: Option<(Instant, Instant)>,
    interval_ms: Samples,
    backends: BTreeMap<Method, BackendRecord>,
    latest_work: Option<(Kind, f64)>,
    pub history: VecDeque<FrameRecord>,
    /// The figures that may be compared with each other. The rest are of frames as they happened to run.
    pub table: BTreeMap<Method, [Percentiles; 2]>,
}

impl Statistics {
    /// The overlay's graph covers this many frames.
    pub const HISTORY: usize = 240;

    pub fn count_frame(&mut self, now: Instant, fps: f64, backend: Kind) {
        self.frames += 1;
        let Some((_, last)) = &mut self.first_and_last else { return self.first_and_last = Some((now, now)) };
        let interval_ms = milliseconds(now - std::mem::replace(last, now));
        self.interval_ms.push_among_last(self.kept(), interval_ms);
        self.late_frames += u64::from(interval_ms * fps / 1000.0 > LATE);
        if self.history.len() == Self::HISTORY {
            self.history.pop_front();
        }
        // The GPU's clocks may have changed since, so the last back end's bars must not stand beside the new ones.
        if self.history.back().is_some_and(|last| last.backend != backend) {
            self.history.iter_mut().for_each(|frame| frame.work_ms = 0.0);
        }
        let work_ms = self.latest_work.filter(|(kind, _)| *kind == backend).map_or(0.0, |(_, ms)| ms);
        self.history.push_back(FrameRecord { interval_ms, backend, work_ms });
    }

    /// Leaves the time since the last frame out of the figures, because no frame is due while the window is hidden.
    pub fn rest(&mut self, now: Instant) {
        if let Some((first, last)) = &mut self.first_and_last {
            *first += now.saturating_duration_since(*last);
            *last = now;
        }
    }

    pub fn count_field(&mut self, method: Method) {
        self.backends.entry(method).or_default().fields += 1;
    }

    pub fn record(&mut self, method: Method, timing: Timing) {
        let (kept, record) = (self.kept(), self.backends.entry(method).or_default());
        record.field_ms.push_among_last(kept, timing.field_ms);
        record.transfer_ms.push_among_last(kept, timing.transfer_ms);
        self.latest_work = Some((method.kind, timing.field_ms + timing.transfer_ms));
    }

    fn kept(&self) -> usize {
        if self.is_brief { Self::HISTORY } else { Samples::KEPT }
    }

    pub fn to_json(&self) -> Value {
        let entry = |(method, record): (&Method, &BackendRecord)| {
            let figures = json!({
                "fields": record.fields,
                "field_ms": record.field_ms.percentiles(),
                "transfer_ms": record.transfer_ms.percentiles(),
            });
            (method.label(), figures)
        };
        let row = |(method, [field_ms, transfer_ms]): (&Method, &[_; 2])| {
            (method.label(), json!({"field_ms": field_ms, "transfer_ms": transfer_ms}))
        };
        let intervals = self.interval_ms.percentiles();
        json!({
            "frames": self.frames,
            "late_frames": self.late_frames,
            "seconds": self.first_and_last.map_or(0.0, |(first, last)| (last - first).as_secs_f64()),
            "interval_ms": {"p50": intervals.map(|all| all.p50), "p99": intervals.map(|all| all.p99), "max": self.interval_ms.max},
            "backends": self.backends.iter().map(entry).collect::<serde_json::Map<_, _>>(),
            "comparison": self.table.iter().map(row).collect::<serde_json::Map<_, _>>(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Kernel;

    #[test]
    fn brief_statistics_keep_only_the_recent_frames() {
        let held = |is_brief| {
            let (mut statistics, method) =
                (Statistics { is_brief, ..Statistics::default() }, Kind::Cpu.with(Kernel::Folded));
            for _ in 0..1000 {
                statistics.count_frame(Instant::now(), 60.0, Kind::Cpu);
                statistics.record(method, Timing::default());
            }
            let record = &statistics.backends[&method];
            [&statistics.interval_ms, &record.field_ms, &record.transfer_ms].map(Samples::count)
        };
        assert_eq!([held(true), held(false)], [[Statistics::HISTORY; 3], [999, 1000, 1000]]);
    }
}
