//! Timing what is recorded between two points.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::Gpu;
use super::lookout::{Lookout, Mark, Span};
use super::stamps::{Stamping, Stamps};
use crate::render::PassStamps;
use crate::timing::milliseconds;

/// Measurements in flight. Beyond this many, work goes untimed.
const SLOTS: usize = 6;
/// Reading timestamps back stalls the device for 10 to 20 µs, so some figures skip frames.
const OCCASIONALLY: u64 = 8;
/// After this many false readings in a row, the host's clock takes over.
const MOST_FALSE_READINGS: u32 = 2;

enum Start {
    OnDevice(Stamps),
    Watched(Mark),
    Awaited(Instant),
}

enum Reading {
    OnDevice(Stamps, Arc<OnceLock<()>>),
    Watched(Span),
    Known(f64),
}

/// Each result comes back later, with the `T` that its span ended with. On the device's own clock
/// it neither submits nor waits. Without one, a span can only be timed by submitting it alone.
pub struct Timer<T> {
    gpu: Gpu,
    stamping: Option<Stamping>,
    false_readings: u32,
    free: Vec<Stamps>,
    lookout: Option<Lookout>,
    running: Option<Start>,
    /// Unless it waits for each, it times one span in this many.
    pub every: u64,
    spans: u64,
    pending: VecDeque<(Reading, T)>,
}

impl<T> Timer<T> {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            stamping: gpu.stamping.filter(|&stamping| stamping == Stamping::Anywhere),
            false_readings: 0,
            free: Vec::new(),
            lookout: None,
            running: None,
            every: 1,
            spans: 0,
            pending: VecDeque::new(),
        }
    }

    pub fn occasional(gpu: &Gpu) -> Self {
        Self { every: OCCASIONALLY, ..Self::new(gpu) }
    }

    /// For spans whose passes are given what [`Self::begin`] returns.
    pub fn of_passes(self) -> Self {
        Self { stamping: self.gpu.stamping, ..self }
    }

    pub fn begin(&mut self) -> PassStamps {
        let (is_its_turn, mut on_passes) = (self.spans.is_multiple_of(self.every), PassStamps::default());
        self.spans += 1;
        self.running = match self.stamping {
            _ if self.pending.len() >= SLOTS => None,
            // A failure stays on record in `gpu`.
            None if self.gpu.may_be_awaited => self.gpu.wait().ok().map(|()| Start::Awaited(Instant::now())),
            _ if !is_its_turn => None,
            None => Some(Start::Watched(Mark::submit(&self.gpu))),
            Some(stamping) => {
                // All at once, so that steady frames make nothing.
                self.free.resize_with(SLOTS - self.pending.len(), || Stamps::new(&self.gpu.device));
                let stamps = self.free.swap_remove(0);
                match stamping {
                    Stamping::Anywhere => self.gpu.record(|encoder| encoder.write_timestamp(&stamps.queries, 0)),
                    Stamping::OnPasses => on_passes = PassStamps::new(&stamps.queries),
                }
                Some(Start::OnDevice(stamps))
            }
        };
        on_passes
    }

    pub fn end(&mut self, payload: T) {
        let reading = match self.running.take() {
            Some(Start::OnDevice(stamps)) => {
                if self.stamping == Some(Stamping::Anywhere) {
                    self.gpu.record(|encoder| encoder.write_timestamp(&stamps.queries, 1));
                }
                let has_arrived = stamps.send_back(&self.gpu);
                Reading::OnDevice(stamps, has_arrived)
            }
            Some(Start::Watched(earlier_work)) => {
                self.lookout = self.lookout.take().or_else(Lookout::start);
                let Some(lookout) = &mut self.lookout else { return };
                Reading::Watched(lookout.watch(&self.gpu, earlier_work))
            }
            Some(Start::Awaited(began)) if self.gpu.wait().is_ok() => Reading::Known(milliseconds(began.elapsed())),
            _ => return,
        };
        self.pending.push_back((reading, payload));
    }

    /// The oldest finished measurement, in milliseconds, as of the last poll of the device.
    pub fn finished(&mut self) -> Option<(f64, T)> {
        let is_ready = |(reading, _): &mut (Reading, T)| match reading {
            Reading::OnDevice(_, has_arrived) => has_arrived.get().is_some(),
            Reading::Watched(span) => span.elapsed_ms().is_some(),
            Reading::Known(_) => true,
        };
        match self.pending.pop_front_if(is_ready)? {
            (Reading::Known(elapsed), payload) => Some((elapsed, payload)),
            (Reading::Watched(span), payload) => Some((span.elapsed_ms()?, payload)),
            (Reading::OnDevice(stamps, _), payload) => {
                let elapsed = stamps.read_ms(&self.gpu);
                self.free.push(stamps);
                self.false_readings = if elapsed.is_some() { 0 } else { self.false_readings + 1 };
                if self.false_readings >= MOST_FALSE_READINGS {
                    self.stamping = None;
                }
                elapsed.map(|elapsed| (elapsed, payload)).or_else(|| self.finished())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Plan;
    use crate::render::{FieldPass, Kernel};
    use crate::testing::cases;

    /// Times the fields at these sizes, and only ever polls the device.
    fn readings(gpu: &Gpu, sides: &[u32], stamps_the_pass: bool) -> Vec<f64> {
        let (mut timer, mut readings) = (Timer::new(gpu).of_passes(), Vec::new());
        let (mut pass, mut plan) = (FieldPass::new(&gpu.pipelines, Kernel::Folded), Plan::default());
        for &side in sides {
            let job = cases::built_in("flat", [side; 2], 0.0);
            plan.update(&job);
            let stamps = Some(timer.begin()).filter(|_| stamps_the_pass).unwrap_or_default();
            gpu.record(|encoder| pass.record(encoder, &job, &plan, stamps).map(drop)).unwrap();
            timer.end(());
            gpu.submit();
            while !timer.pending.is_empty() {
                gpu.poll().unwrap();
                readings.extend(timer.finished().map(|(ms, ())| ms));
            }
        }
        readings
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn a_clock_that_stands_still_gives_way_to_a_lookout() {
        let gpu = Gpu { stamping: Some(Stamping::OnPasses), may_be_awaited: false, ..Gpu::for_tests() };
        let readings = readings(&gpu, &[64; 5], false);
        assert!(readings.len() == 3 && readings.iter().all(|&ms| ms > 0.0), "{readings:?}");
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn nvidia_stamps_on_passes_grow_with_the_work() {
        let gpu = Gpu { stamping: Some(Stamping::OnPasses), ..Gpu::for_tests() };
        let readings = readings(&gpu, &[64, 64, 8192], true);
        assert!(readings.len() == 3 && readings[2] > readings[1], "{readings:?}");
    }
}
