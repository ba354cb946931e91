//! Timing a device that has no clock, without waiting for it: a thread watches for its work to end.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::Gpu;
use super::waiting::TIMEOUT;
use crate::system::Worker;
use crate::timing::milliseconds;

/// Also the shortest time that it reports. A wait in the driver would hold locks that the frame needs.
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// When the work submitted before it was seen to have ended.
#[derive(Clone, Default)]
pub struct Mark(Arc<OnceLock<Instant>>);

impl Mark {
    pub fn submit(gpu: &Gpu) -> Self {
        let mark = Self::default();
        let reached = mark.0.clone();
        gpu.submit();
        gpu.queue.on_submitted_work_done(move || _ = reached.set(Instant::now()));
        mark
    }
}

pub struct Span {
    earlier_work: Mark,
    submitted: Instant,
    end: Mark,
}

impl Span {
    pub fn elapsed_ms(&self) -> Option<f64> {
        let start = self.submitted.max(*self.earlier_work.0.get()?);
        Some(milliseconds(self.end.0.get()?.saturating_duration_since(start).max(POLL_INTERVAL)))
    }
}

pub struct HostTimer(Worker<()>);

impl HostTimer {
    pub fn start() -> Option<Self> {
        Worker::start("host-timer").ok().map(Self)
    }

    /// Submits what has been recorded since `earlier_work`.
    pub fn watch(&mut self, gpu: &Gpu, earlier_work: Mark) -> Span {
        while self.0.response(false).is_some() {}
        // A failure stays on record in `gpu`.
        let _ = gpu.poll();
        let span = Span { earlier_work, submitted: Instant::now(), end: Mark::submit(gpu) };
        let (gpu, Mark(end)) = (gpu.clone(), span.end.clone());
        self.0.request(move || {
            let started = Instant::now();
            while gpu.poll().is_ok() && end.get().is_none() && started.elapsed() < TIMEOUT {
                std::thread::sleep(POLL_INTERVAL);
            }
            Ok(())
        });
        span
    }
}

impl Drop for HostTimer {
    /// A process that exits while another thread is inside a driver can crash.
    fn drop(&mut self) {
        while self.0.response(true).is_some() {}
    }
}
