//! Back ends that fill host memory on threads of their own: `cpu`, `reference`, and `cuda` when it
//! cannot share its texture.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::precedence::Cores;
use super::{Backend, Computed};
use crate::error::{Context, Error, Result};
use crate::field::{Fields, Job, reference, simd};
use crate::gpu::{Gpu, Staging, Uploader};
use crate::sync::lock;
use crate::system::interrupt;
use crate::timing::{Timing, milliseconds};

/// A frame of `reference` can take minutes, and Ctrl-C must not wait for it.
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(50);

/// Fills the slice, which is laid out as [`Job::shape`] says, and never reads it. The flag cancels the work.
pub type Filler = Box<dyn FnMut(&Job, &mut [f32], &AtomicBool) -> Result<Timing> + Send>;

/// It pauses while there is a claim on the cores, and its time leaves those pauses out.
pub fn reference_filler(cores: Arc<Cores>) -> Filler {
    Box::new(move |job, out, cancelled| {
        let waited_ns = AtomicU64::new(0);
        let carries_on = || {
            if let Some(waited) = cores.wait_while_claimed(cancelled) {
                waited_ns.fetch_add(waited.as_nanos() as u64, Ordering::Relaxed);
            }
            !cancelled.load(Ordering::Relaxed)
        };
        let timing = timed(|| reference::compute(job, out, &carries_on))?;
        let waited_ms = waited_ns.into_inner() as f64 / 1e6 / rayon::current_num_threads() as f64;
        Ok(Timing { field_ms: timing.field_ms - waited_ms, ..timing })
    })
}

pub fn simd_filler(mut evaluator: simd::Evaluator) -> Filler {
    Box::new(move |job, out, cancelled| timed(|| evaluator.compute(job, out, cancelled)))
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Timing> {
    let started = Instant::now();
    work().map(|()| Timing { field_ms: milliseconds(started.elapsed()), transfer_ms: 0.0 })
}

enum Destination {
    Staging(Staging),
    Memory(Fields),
}

pub struct Threaded {
    device: String,
    gpu: Option<Gpu>,
    pool: rayon::ThreadPool,
    /// If set, they are claimed for each frame.
    pub cores: Option<Arc<Cores>>,
    filler: Arc<Mutex<Filler>>,
    running: Option<Receiver<(Destination, Result<Timing>)>>,
    cancelled: Arc<AtomicBool>,
    uploader: Option<Uploader>,
    fields: Fields,
    timing: Option<Timing>,
}

impl Threaded {
    pub fn new(device: String, filler: Filler, threads: usize, gpu: Option<&Gpu>) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("field-{index}"));
        // With no handler, rayon ends the process. With one, `poll` finds that the frame is gone.
        let pool = pool.panic_handler(drop).build();
        Ok(Self {
            device,
            gpu: gpu.cloned(),
            pool: pool.context(format_args!("cannot start {threads} threads"))?,
            cores: None,
            filler: Arc::new(filler.into()),
            running: None,
            cancelled: Arc::default(),
            uploader: None,
            fields: Fields::default(),
            timing: None,
        })
    }

    fn destination(&mut self, job: &Job) -> Result<Destination> {
        let shape = job.shape();
        let Some(gpu) = &self.gpu else {
            return std::mem::take(&mut self.fields).with_shape(shape).map(Destination::Memory);
        };
        let kept = self.uploader.take().filter(|uploader| uploader.texture.shape == shape);
        let uploader = self.uploader.insert(kept.map_or_else(|| Uploader::new(gpu, shape), Ok)?);
        Ok(Destination::Staging(uploader.staging()?))
    }
}

fn worker_lost() -> Error {
    Error::failure("a field thread stopped")
}

impl Backend for Threaded {
    fn device(&self) -> String {
        self.device.clone()
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        self.cancel();
        let mut destination = self.destination(job)?;
        let (job, cancelled, (sender, receiver)) = (job.clone(), self.cancelled.clone(), channel());
        let (claim, filler) = (self.cores.as_ref().map(Cores::claim), self.filler.clone());
        self.pool.spawn(move || {
            let outcome = match &mut destination {
                Destination::Staging(staging) => staging.fill(|out| lock(&filler)(&job, out, &cancelled)),
                Destination::Memory(fields) => lock(&filler)(&job, fields.values_mut(), &cancelled),
            };
            // Both go before the result, so that this thread never closes a driver while the process ends.
            drop((claim, filler));
            drop(sender.send((destination, outcome)));
        });
        self.running = Some(receiver);
        Ok(())
    }

    fn poll(&mut self, wait: bool) -> Result<Option<Computed<'_>>> {
        let Some(running) = &self.running else { return Ok(None) };
        let (destination, outcome) = loop {
            match running.recv_timeout(if wait { INTERRUPT_INTERVAL } else { Duration::ZERO }) {
                Ok(finished) => break finished,
                Err(RecvTimeoutError::Timeout) if wait => interrupt::check()?,
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => return Err(worker_lost()),
            }
        };
        self.running = None;
        let timing = outcome?;
        match (destination, self.gpu.as_ref().zip(self.uploader.as_mut())) {
            (Destination::Staging(staging), Some((gpu, uploader))) => {
                uploader.upload(staging, timing);
                Ok(Some(Computed::Texture(gpu, &uploader.texture)))
            }
            (Destination::Memory(fields), _) => {
                self.fields = fields;
                self.timing = Some(timing);
                Ok(Some(Computed::Memory(&self.fields)))
            }
            (Destination::Staging(_), None) => Err(worker_lost()),
        }
    }

    /// Kernels look at the flag after every few rows, so this is brief.
    fn cancel(&mut self) {
        let Some(running) = self.running.take() else { return };
        self.cancelled.store(true, Ordering::Relaxed);
        match (running.recv(), &self.uploader) {
            (Ok((Destination::Staging(staging), _)), Some(uploader)) => uploader.give_back(staging),
            (Ok((Destination::Memory(fields), _)), _) => self.fields = fields,
            _ => {}
        }
        self.cancelled.store(false, Ordering::Relaxed);
    }

    fn timing(&mut self) -> Option<Timing> {
        self.timing.take().or_else(|| self.uploader.as_mut()?.timing())
    }
}

impl Drop for Threaded {
    fn drop(&mut self) {
        self.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reference_stands_still_until_the_back_end_that_goes_first_has_finished() {
        let (cores, job) = (Arc::<Cores>::default(), crate::testing::cases::built_in("flat", [4, 4], 0.0));
        let mut reference = Threaded::new(String::new(), reference_filler(cores.clone()), 2, None).unwrap();
        let (release, held) = channel();
        let waiting: Filler = Box::new(move |_, _, _| timed(|| held.recv().context("dropped")));
        let mut first = Threaded::new(String::new(), waiting, 1, None).unwrap();
        first.cores = Some(cores);
        first.start(&job).unwrap();
        reference.start(&job).unwrap();
        std::thread::sleep(Duration::from_millis(200));
        let has_finished_early = reference.poll(false).unwrap().is_some();
        release.send(()).unwrap();
        assert!(!has_finished_early && reference.poll(true).unwrap().is_some());
    }

    #[test]
    fn the_wait_for_a_claim_is_not_counted_and_can_be_cancelled_by_its_holder() {
        let (cores, job) = (Arc::<Cores>::default(), crate::testing::cases::built_in("flat", [4, 4], 0.0));
        let mut reference = Threaded::new(String::new(), reference_filler(cores.clone()), 1, None).unwrap();
        let claim = cores.claim();
        reference.start(&job).unwrap();
        reference.cancel();
        reference.start(&job).unwrap();
        std::thread::sleep(Duration::from_millis(1000));
        drop(claim);
        reference.poll(true).unwrap();
        assert!(reference.timing().unwrap().field_ms < 500.0);
    }

    #[test]
    fn a_panic_on_a_field_thread_is_an_error() {
        let panicking: Filler = Box::new(|_, _, _| panic!("as wgpu can, on a device that was lost"));
        let mut backend = Threaded::new(String::new(), panicking, 1, None).unwrap();
        let outcome = crate::backend::compute(&mut backend, &crate::testing::cases::built_in("flat", [4, 4], 0.0));
        assert_eq!(outcome.err(), Some(worker_lost()));
    }
}
