//! Timing what is recorded between two points.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use wgpu::{DeviceType, Features};

use super::Gpu;
use super::host_timer::{Elapsed, HostTimer, when_done};
use crate::render::{PassStamps, Stamps};
use crate::timing::milliseconds;

/// Measurements in flight. Beyond this many, work goes untimed.
const SLOTS: usize = 8;
/// Reading timestamps back stalls the device for 10 to 20 µs, so some figures skip frames.
pub const OCCASIONALLY: u64 = 8;
/// After this many false readings in a row, the host's clock takes over.
const MOST_FALSE_READINGS: u32 = 2;

/// Where a device can take a timestamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamping {
    Anywhere,
    /// At the ends of a pass that has work to do. Apple's GPUs leave an empty pass's at zero.
    OnPasses,
}

impl Stamping {
    pub fn of(features: Features, kind: DeviceType) -> Option<Self> {
        // Mesa's software adapter offers timestamps, but takes both after the work is done.
        let has_clock = features.contains(Features::TIMESTAMP_QUERY) && kind != DeviceType::Cpu;
        let is_free = features.contains(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
        has_clock.then_some(if is_free { Self::Anywhere } else { Self::OnPasses })
    }
}

enum Start {
    OnDevice(Stamps),
    /// With the time at which the work before the span ends.
    Watched(Arc<OnceLock<Instant>>),
    Awaited(Instant),
}

enum Reading {
    OnDevice(Stamps),
    OnHost(Elapsed),
}

/// Each result comes back later, with the `T` that its span ended with. On the device's own clock
/// it neither submits nor waits. Without one, a span can only be timed by submitting it alone.
pub struct Timer<T> {
    gpu: Gpu,
    stamping: Option<Stamping>,
    false_readings: u32,
    free: Vec<Stamps>,
    host_timer: Option<HostTimer>,
    running: Option<Start>,
    /// It times one span in this many, or all of them if it has no device clock and may wait.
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
            host_timer: None,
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
            None => Some(Start::Watched(when_done(&self.gpu, Instant::now))),
            Some(stamping) => {
                // All at once, so that steady frames make nothing.
                self.free.resize_with(SLOTS - self.pending.len(), || Stamps::new(&self.gpu.device));
                let stamps = self.free.swap_remove(0);
                match stamping {
                    Stamping::Anywhere => self.gpu.record(|encoder| encoder.write_timestamp(&stamps.queries, 0)),
                    Stamping::OnPasses => on_passes = stamps.on_pass(true, true),
                }
                Some(Start::OnDevice(stamps))
            }
        };
        on_passes
    }

    pub fn end(&mut self, payload: T) {
        let reading = match self.running.take() {
            Some(Start::OnDevice(mut stamps)) => {
                if self.stamping == Some(Stamping::Anywhere) {
                    self.gpu.record(|encoder| encoder.write_timestamp(&stamps.queries, 1));
                }
                self.gpu.record(|encoder| stamps.finish(encoder));
                Reading::OnDevice(stamps)
            }
            Some(Start::Watched(earlier_end)) => {
                self.host_timer = self.host_timer.take().or_else(HostTimer::start);
                let Some(host_timer) = &self.host_timer else { return };
                Reading::OnHost(host_timer.watch(&self.gpu, earlier_end))
            }
            Some(Start::Awaited(began)) if self.gpu.wait().is_ok() => {
                Reading::OnHost(Arc::new(milliseconds(began.elapsed()).into()))
            }
            _ => return,
        };
        self.pending.push_back((reading, payload));
    }

    /// The oldest finished measurement, in milliseconds, as of the last poll of the device. Timestamps
    /// take two trips: this call finds that the span has run, and the next submission fetches them.
    pub fn finished(&mut self) -> Option<(f64, T)> {
        for (reading, _) in &mut self.pending {
            if let Reading::OnDevice(stamps) = reading
                && stamps.can_fetch()
            {
                self.gpu.record(|encoder| stamps.fetch(encoder));
            }
        }
        let is_ready = |(reading, _): &mut (Reading, T)| match reading {
            Reading::OnDevice(stamps) => stamps.has_arrived(),
            Reading::OnHost(elapsed) => elapsed.get().is_some(),
        };
        match self.pending.pop_front_if(is_ready)? {
            (Reading::OnHost(elapsed), payload) => Some((*elapsed.get()?, payload)),
            (Reading::OnDevice(mut stamps), payload) => {
                let elapsed = stamps.read_ms(self.gpu.queue.get_timestamp_period());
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
            while !timer.pending.is_empty() {
                gpu.submit();
                gpu.poll().unwrap();
                readings.extend(timer.finished().map(|(ms, ())| ms));
            }
        }
        readings
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn a_clock_that_stands_still_is_replaced_by_the_host_timer() {
        let gpu = Gpu { stamping: Some(Stamping::OnPasses), may_be_awaited: false, ..Gpu::for_tests() };
        let readings = readings(&gpu, &[64; 5], false);
        assert!(readings.len() == 3 && readings.iter().all(|&ms| ms > 0.0), "{readings:?}");
    }

    #[test]
    fn apple_silicon_is_stamped_on_its_passes() {
        assert_eq!(Stamping::of(Features::TIMESTAMP_QUERY, DeviceType::IntegratedGpu), Some(Stamping::OnPasses));
        assert_eq!(Stamping::of(Features::empty(), DeviceType::IntegratedGpu), None);
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn timestamps_are_fetched_only_after_the_submission_that_writes_them() {
        let gpu = Gpu { stamping: Some(Stamping::Anywhere), ..Gpu::for_tests() };
        let mut timer = Timer::new(&gpu);
        timer.begin();
        timer.end(());
        let progress = |timer: &Timer<()>| match timer.pending.front() {
            Some((Reading::OnDevice(stamps), ())) => (stamps.can_fetch(), stamps.has_arrived()),
            _ => panic!("the span is not pending"),
        };
        assert!(timer.finished().is_none());
        gpu.wait().unwrap();
        assert_eq!(progress(&timer), (true, false));
        assert!(timer.finished().is_none());
        gpu.wait().unwrap();
        assert_eq!(progress(&timer), (false, true));
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn nvidia_stamps_on_passes_grow_with_the_work() {
        let gpu = Gpu { stamping: Some(Stamping::OnPasses), ..Gpu::for_tests() };
        let readings = readings(&gpu, &[64, 64, 8192], true);
        assert!(readings.len() == 3 && readings[2] > readings[1], "{readings:?}");
    }
}
