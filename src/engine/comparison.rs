//! Timing back ends under the same conditions, in the time that is left between a window's frames.
//!
//! The GPU is warmed up first. Then the back ends that run on it take turns within each gap between
//! frames, so that all see the same clocks. `cpu` and `reference` follow, each with the cores to itself.

use std::time::{Duration, Instant};

use crate::backend::{Backend, Backends, Claim, Kind, Method};
use crate::error::Result;
use crate::field::Job;
use crate::gpu::WarmUpLoad;
use crate::timing::WARM_UP;
use crate::timing::{Percentiles, Samples, Timing, milliseconds};

/// Nothing runs for this long, so that dragging a slider or the window's edge costs nothing extra.
const DELAY: Duration = Duration::from_millis(200);
/// The share of a gap that is filled. The rest is a margin for the next frame.
const FILLED_SHARE: f64 = 0.75;
/// A gap is taken to be at least this many times as long as the frame before it, up to the limit in milliseconds. Where
/// presenting takes most of the time, the GPU would otherwise stay at a low clock. True figures matter more than the frames that this delays.
const SHORTEST_GAP_RATIO: f64 = 2.0;
const LONGEST_FORCED_GAP_MS: f64 = 1000.0 / 60.0;
/// The first frame in a gap finds the processor's caches cold, so the median needs two more.
const FRAMES_IN_A_GAP: usize = 3;
/// A back end is done when it has the fewest samples, and has reached any of the three limits after that.
const FEWEST_SAMPLES: usize = 3;
const MOST_SAMPLES: usize = 60;
const MOST_WORK_MS: f64 = 100.0;
const LONGEST_TURN: Duration = Duration::from_millis(700);
/// A GPU whose timer gives no readings is not kept busy for longer than this.
const GIVE_UP_AFTER: Duration = Duration::from_secs(20);
/// After a pause this long, as when the window was hidden, the conditions are no longer the same.
const LONGEST_PAUSE_MS: f64 = 1000.0;
const FRAME_STEP: f64 = 1.0 / 60.0;
/// A frame of `cpu` that is this short, and uploads nothing, is waited for. Several then fit in a gap, as the GPU's do.
const LONGEST_WAIT_MS: f64 = 0.5;

/// One of the functions of [`Backends`] that open a back end.
pub type Opener = fn(&Backends, Method) -> Result<Box<dyn Backend>>;

/// The time between a frame that has just been presented and the next.
#[derive(Clone, Copy)]
pub struct Gap {
    pub now: Instant,
    pub ms: f64,
    /// What the frame took the host.
    pub frame_ms: f64,
}

impl Gap {
    /// The time that may be filled with work.
    fn room_ms(self, live: Live) -> f64 {
        let ms = self.ms.max((SHORTEST_GAP_RATIO * self.frame_ms).min(LONGEST_FORCED_GAP_MS));
        (FILLED_SHARE * (ms - live.device_ms)).max(0.0)
    }
}

/// What the window itself is drawing.
#[derive(Clone, Copy, Default)]
pub struct Live {
    /// `None` while the picture stands still.
    pub method: Option<Method>,
    /// What one of its frames costs the graphics device.
    pub device_ms: f64,
}

/// The samples of one back end.
#[derive(Clone, Default)]
pub struct Figures {
    pub field_ms: Samples,
    pub transfer_ms: Samples,
}

impl Figures {
    /// Of the field and of the transfer.
    pub fn percentiles(&self) -> Option<[Percentiles; 2]> {
        Some([self.field_ms.percentiles()?, self.transfer_ms.percentiles()?])
    }
}

/// Back ends with the same turn are measured together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Gpu,
    Cpu,
    Reference,
}

struct Entry {
    method: Method,
    figures: Figures,
    /// Opened when it first has to run a frame beside the window's own.
    backend: Option<Box<dyn Backend>>,
    open: Opener,
    is_running: bool,
    ignored_timings: usize,
    /// Whether its samples are those of the window's own frames.
    uses_live_frames: bool,
    latest_ms: Option<f64>,
    is_awaited: bool,
    is_sampling: bool,
    is_done: bool,
}

impl Entry {
    fn new(method: Method, open: Opener) -> Self {
        Self {
            method,
            figures: Figures::default(),
            backend: None,
            open,
            is_running: false,
            ignored_timings: method.kind.warm_up_frames(),
            uses_live_frames: false,
            latest_ms: None,
            is_awaited: false,
            is_sampling: false,
            is_done: false,
        }
    }

    fn turn(&self) -> Turn {
        match self.method.kind {
            Kind::Cuda | Kind::Wgpu => Turn::Gpu,
            Kind::Cpu => Turn::Cpu,
            Kind::Reference => Turn::Reference,
        }
    }

    fn record(&mut self, timing: Timing, counts: bool) {
        self.latest_ms = Some(timing.field_ms + timing.transfer_ms);
        self.is_awaited = self.turn() == Turn::Cpu && timing.transfer_ms == 0.0 && timing.field_ms < LONGEST_WAIT_MS;
        if counts && self.is_sampling {
            self.figures.field_ms.push(timing.field_ms);
            self.figures.transfer_ms.push(timing.transfer_ms);
        }
    }

    /// Takes in the timings that have arrived. Returns whether it can start another frame.
    fn collect(&mut self) -> Result<bool> {
        let Some(backend) = &mut self.backend else { return Ok(true) };
        self.is_running = self.is_running && backend.poll(self.is_awaited)?.is_none();
        while let Some(timing) = self.backend.as_mut().and_then(|backend| backend.timing()) {
            self.record(timing, self.ignored_timings == 0);
            self.ignored_timings = self.ignored_timings.saturating_sub(1);
        }
        Ok(!self.is_running)
    }

    fn has_enough(&self, turn_time: Duration) -> bool {
        let count = self.figures.field_ms.count();
        // One frame of `reference` is long enough to be its own average.
        let fewest = if self.turn() == Turn::Reference { 1 } else { FEWEST_SAMPLES };
        let work_ms = count as f64 * self.latest_ms.unwrap_or(0.0);
        count >= fewest && (count >= MOST_SAMPLES || work_ms >= MOST_WORK_MS || turn_time >= LONGEST_TURN)
    }

    /// Starts the frames that fit in `room_ms`. Returns the time that they will take of it.
    fn run(&mut self, backends: &mut Backends, job: &mut Job, room_ms: f64, live: Live) -> Result<f64> {
        let fitting = match self.latest_ms {
            Some(ms) if self.is_awaited || backends.is_gpu(self.method.kind) => {
                ((room_ms / ms) as usize).min(FRAMES_IN_A_GAP)
            }
            _ => 0,
        };
        self.uses_live_frames = fitting == 0 && live.method == Some(self.method);
        // There is no other way to time one that neither fits nor is on screen.
        let needed = usize::from(!self.uses_live_frames && (self.is_sampling || self.latest_ms.is_none()));
        let mut taken_ms = 0.0;
        for _ in 0..fitting.max(needed) {
            if !self.collect()? {
                break;
            }
            let backend = self.backend.take().map_or_else(|| (self.open)(backends, self.method), Ok)?;
            job.time += FRAME_STEP;
            self.backend.insert(backend).start(job)?;
            self.is_running = true;
            taken_ms += if self.turn() == Turn::Gpu { self.latest_ms.unwrap_or(room_ms) } else { 0.0 };
        }
        // CUDA's copied route runs in a context of its own, and other work on the GPU would slow it.
        let is_disturbed_by_load = !self.collect()? && self.turn() == Turn::Gpu && self.is_sampling;
        Ok(if is_disturbed_by_load { f64::INFINITY } else { taken_ms })
    }
}

pub struct Comparison {
    job: Job,
    entries: Vec<Entry>,
    load: Option<WarmUpLoad>,
    /// When the first gap came, and the latest.
    gaps: Option<(Instant, Instant)>,
    sampling: Option<(Turn, Instant)>,
    /// Pauses `reference` while another back end is sampled.
    claim: Option<Claim>,
}

impl Comparison {
    /// The kernels of `methods` must be compiled for the job before the first [`Self::advance`].
    pub fn new(backends: &Backends, job: Job, methods: &[Method]) -> Self {
        let entries = methods.iter().map(|&method| Entry::new(method, Backends::open)).collect();
        Self { job, entries, load: WarmUpLoad::new(backends.gpu()), gaps: None, sampling: None, claim: None }
    }

    pub fn opening_with(mut self, open: Opener) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.open = open);
        self
    }

    /// Takes over from one that has just finished, so that a GPU that is still warm is not warmed up again.
    pub fn follow(&mut self, last: Self) {
        // The GPU is left idle during the turn of `reference`.
        if last.entries.iter().all(|entry| entry.turn() != Turn::Reference) {
            (self.load, self.gaps) = (last.load, last.gaps);
        }
    }

    /// Takes a timing of the window's own frames, which must be of the same work.
    pub fn observe(&mut self, method: Method, timing: Timing) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.method == method && entry.uses_live_frames) {
            entry.record(timing, true);
        }
    }

    pub fn is_finished(&self) -> bool {
        self.entries.iter().all(|entry| entry.is_done)
    }

    /// Of the back ends that are done and gave any.
    pub fn figures(&self) -> impl Iterator<Item = (Method, &Figures)> {
        let measured = self.entries.iter().filter(|entry| entry.is_done && entry.figures.field_ms.count() > 0);
        measured.map(|entry| (entry.method, &entry.figures))
    }

    /// Starts the work for one gap, and waits only for an awaited back end. One that fails is set aside.
    pub fn advance(&mut self, backends: &mut Backends, gap: Gap, live: Live) -> Result<()> {
        let elapsed = self.elapsed(backends, gap.now, live);
        let waiting = self.entries.iter().filter(|entry| !entry.is_done).map(Entry::turn).min();
        let Some(turn) = waiting.filter(|_| elapsed >= DELAY) else { return Ok(()) };
        let is_warm = self.load.is_none() || elapsed >= DELAY + WARM_UP;
        self.sampling = self.sampling.filter(|(last, _)| *last == turn).or(is_warm.then_some((turn, gap.now)));
        let turn_time = self.sampling.map_or(Duration::ZERO, |(_, since)| gap.now - since);
        self.claim = (is_warm && turn != Turn::Reference).then(|| backends.claim_cores());

        // The clocks matter to `cpu` too, for its upload. Beside a frame of `reference`, that is negligible.
        let is_loaded = self.load.is_some() && turn != Turn::Reference;
        let is_overdue = is_loaded && turn_time > GIVE_UP_AFTER;
        let mut room_ms = gap.room_ms(live);
        let is_due = |entry: &&mut Entry| !entry.is_done && entry.turn() == turn && (is_warm || turn == Turn::Gpu);
        let due: Vec<&mut Entry> = self.entries.iter_mut().filter(is_due).collect();
        let room_each_ms = room_ms / due.len() as f64;
        for entry in due {
            entry.is_sampling = is_warm;
            let outcome = entry.collect().and_then(|_| {
                entry.is_done = entry.has_enough(turn_time) || is_overdue;
                if entry.is_done { Ok(0.0) } else { entry.run(backends, &mut self.job, room_each_ms, live) }
            });
            match outcome {
                Ok(taken_ms) => room_ms -= taken_ms,
                Err(error) => {
                    *entry = Entry { is_done: true, ..Entry::new(entry.method, entry.open) };
                    backends.set_aside(entry.method.kind, error)?;
                }
            }
            if entry.is_done {
                entry.backend = None;
                entry.is_sampling = false;
            }
        }
        // Whichever goes first finds the caches cold, so they take that place in turn.
        self.entries.reverse();
        if let Some(gpu) = backends.gpu() {
            gpu.submit();
        }
        if let Some(load) = self.load.as_mut().filter(|_| is_loaded && room_ms > 0.0) {
            load.submit(room_ms);
        }
        Ok(())
    }

    /// The time since it began. After a pause, it begins again.
    fn elapsed(&mut self, backends: &Backends, now: Instant, live: Live) -> Duration {
        let is_long_ago = |last: Instant| milliseconds(now - last) > LONGEST_PAUSE_MS + 4.0 * live.device_ms;
        if self.load.is_some() && self.gaps.is_some_and(|(_, last)| is_long_ago(last)) {
            let entries = self.entries.iter().map(|entry| Entry::new(entry.method, entry.open)).collect();
            *self = Self { entries, ..Self::new(backends, self.job.clone(), &[]) };
        }
        let first = self.gaps.map_or(now, |(first, _)| first);
        self.gaps = Some((first, now));
        now - first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_lengthened_only_where_the_gpu_would_be_idle_for_most_of_a_frame() {
        let room = |ms, frame_ms, device_ms| {
            Gap { now: Instant::now(), ms, frame_ms }.room_ms(Live { method: None, device_ms })
        };
        assert_eq!([room(14.0, 2.0, 2.0), room(0.8, 0.2, 0.0)], [9.0, 0.75 * 0.8]);
        assert_eq!([room(1.0, 6.0, 0.0), room(0.0, 90.0, 0.0)], [9.0, 12.5]);
        assert_eq!(room(0.0, 40.0, 38.0), 0.0);
    }
}
