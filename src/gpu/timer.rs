//! Timing work on the device's own clock, without waiting for it.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use wgpu::{BufferUsages, Features};

use super::Gpu;
use crate::timing::milliseconds;

/// Measurements in flight. Beyond this many, work goes untimed.
const SLOTS: usize = 6;

struct Slot {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

enum Reading {
    /// The flag is set when the mapping ends, to whether it worked.
    OnDevice(Slot, Arc<OnceLock<bool>>),
    Known(f64),
}

/// Times the work from [`Self::begin`] to [`Self::submit`], which may span submissions. Each
/// result comes back later, with the `T` that was submitted beside it.
pub struct Timer<T> {
    gpu: Gpu,
    free: Vec<Slot>,
    running: Option<Slot>,
    began: Instant,
    /// One span in this many is timed, and the spans begun so far.
    every: u64,
    spans: u64,
    pending: VecDeque<(Reading, T)>,
    pub last_submission: Option<wgpu::SubmissionIndex>,
}

impl<T> Timer<T> {
    pub fn new(gpu: &Gpu) -> Self {
        let slot = |_| Slot {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timer"),
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: gpu.buffer("timer", 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer("timer readback", 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        };
        let slots = if has_timestamps(gpu) { SLOTS } else { 0 };
        Self {
            gpu: gpu.clone(),
            free: (0..slots).map(slot).collect(),
            running: None,
            began: Instant::now(),
            every: 1,
            spans: 0,
            pending: VecDeque::new(),
            last_submission: None,
        }
    }

    /// For figures that need not cover every frame: reading timestamps back stalls the device for
    /// 10 to 20 µs.
    pub fn occasional(gpu: &Gpu) -> Self {
        Self { every: 8, ..Self::new(gpu) }
    }

    pub fn time_every_span(&mut self) {
        self.every = 1;
    }

    /// A new encoder, with the clock started.
    pub fn begin(&mut self, label: &str) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.encoder(label);
        if self.running.is_none() && self.spans.is_multiple_of(self.every) {
            self.running = self.free.pop();
        }
        self.spans += 1;
        match &self.running {
            Some(slot) => self.stamp(&mut encoder, slot, 0),
            // The host's clock must not count earlier work. A failure stays on record in `gpu`.
            None if !has_timestamps(&self.gpu) => drop(self.gpu.wait()),
            None => {}
        }
        self.began = Instant::now();
        encoder
    }

    /// Stops the clock after `encoder`, and submits that after `earlier`.
    pub fn submit(&mut self, earlier: Option<wgpu::CommandBuffer>, mut encoder: wgpu::CommandEncoder, payload: T) {
        let mut reading = self.running.take().map(|slot| {
            self.stamp(&mut encoder, &slot, 1);
            encoder.resolve_query_set(&slot.queries, 0..2, &slot.resolved, 0);
            encoder.copy_buffer_to_buffer(&slot.resolved, 0, &slot.readable, 0, 16);
            let mapped = Arc::new(OnceLock::new());
            let flag = mapped.clone();
            encoder.map_buffer_on_submit(&slot.readable, wgpu::MapMode::Read, .., move |outcome| {
                flag.get_or_init(|| outcome.is_ok());
            });
            Reading::OnDevice(slot, mapped)
        });
        self.last_submission = Some(self.gpu.queue.submit(earlier.into_iter().chain([encoder.finish()])));
        if !has_timestamps(&self.gpu) && self.pending.len() < SLOTS && self.gpu.wait().is_ok() {
            reading = Some(Reading::Known(milliseconds(self.began.elapsed())));
        }
        self.pending.extend(reading.map(|reading| (reading, payload)));
    }

    /// The oldest finished measurement, in milliseconds, as of the last poll of the device.
    pub fn finished(&mut self) -> Option<(f64, T)> {
        let ready = |(reading, _): &mut (Reading, T)| !matches!(reading, Reading::OnDevice(_, mapped) if mapped.get().is_none());
        let (slot, payload) = match self.pending.pop_front_if(ready)? {
            (Reading::Known(elapsed), payload) => return Some((elapsed, payload)),
            (Reading::OnDevice(slot, _), payload) => (slot, payload),
        };
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&slot.readable.get_mapped_range(..).ok()?);
        slot.readable.unmap();
        self.free.push(slot);
        Some((end.saturating_sub(start) as f64 * f64::from(self.gpu.queue.get_timestamp_period()) / 1e6, payload))
    }

    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, slot: &Slot, index: u32) {
        if self.gpu.device.features().contains(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS) {
            return encoder.write_timestamp(&slot.queries, index);
        }
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &slot.queries,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: None,
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("timestamp"),
            timestamp_writes: Some(writes),
        });
    }
}

/// Mesa's software adapter offers timestamps, but takes both after the work is done.
fn has_timestamps(gpu: &Gpu) -> bool {
    gpu.device.features().contains(Features::TIMESTAMP_QUERY) && !gpu.is_software()
}
