//! Timing what is recorded between two points.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use wgpu::{BufferUsages, Features};

use super::Gpu;
use crate::render::Objects;
use crate::timing::milliseconds;

/// Measurements in flight. Beyond this many, work goes untimed.
const SLOTS: usize = 6;
/// Reading timestamps back stalls the device for 10 to 20 µs, so some figures skip frames.
const OCCASIONALLY: u64 = 8;

/// Two timestamps, and the way back for them.
struct Stamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Stamps {
    fn new(device: &wgpu::Device) -> Self {
        let descriptor = wgpu::QuerySetDescriptor { label: Some("timer"), ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            queries: device.create_query_set(&descriptor),
            resolved: device.buffer("timer", 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: device.buffer("timer readback", 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        }
    }

    fn stamp(&self, gpu: &Gpu, index: u32) {
        if gpu.device.features().contains(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS) {
            return gpu.record(|encoder| encoder.write_timestamp(&self.queries, index));
        }
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: None,
        };
        let descriptor = wgpu::ComputePassDescriptor { label: Some("timestamp"), timestamp_writes: Some(writes) };
        gpu.record(|encoder| drop(encoder.begin_compute_pass(&descriptor)));
    }

    /// The flag is set when they can be read.
    fn send_back(&self, gpu: &Gpu) -> Arc<OnceLock<()>> {
        let has_arrived = Arc::new(OnceLock::new());
        let flag = has_arrived.clone();
        gpu.record(|encoder| {
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |_| _ = flag.set(()));
        });
        has_arrived
    }

    fn read_ms(&self, gpu: &Gpu) -> Option<f64> {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).ok()?);
        self.readable.unmap();
        Some(end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
    }
}

enum Start {
    OnDevice(Stamps),
    OnHost(Instant),
}

enum Reading {
    OnItsWay(Stamps, Arc<OnceLock<()>>),
    Known(f64),
}

/// Each result comes back later, with the `T` that its span ended with. On the device's own clock
/// it neither submits nor waits. Without one, a span can only be timed by running it alone.
pub struct Timer<T> {
    gpu: Gpu,
    free: Vec<Stamps>,
    running: Option<Start>,
    /// The device's clock times one span in this many.
    pub every: u64,
    spans: u64,
    pending: VecDeque<(Reading, T)>,
}

impl<T> Timer<T> {
    pub fn new(gpu: &Gpu) -> Self {
        let slots = if gpu.has_timestamps { SLOTS } else { 0 };
        let free = (0..slots).map(|_| Stamps::new(&gpu.device)).collect();
        Self { gpu: gpu.clone(), free, running: None, every: 1, spans: 0, pending: VecDeque::new() }
    }

    pub fn occasional(gpu: &Gpu) -> Self {
        Self { every: OCCASIONALLY, ..Self::new(gpu) }
    }

    pub fn begin(&mut self) {
        // A span that never ended gives its stamps back.
        if let Some(Start::OnDevice(stamps)) = self.running.take() {
            self.free.push(stamps);
        }
        if !self.gpu.has_timestamps {
            // A failure stays on record in `gpu`.
            self.running = self.gpu.wait().ok().map(|()| Start::OnHost(Instant::now()));
        } else if self.spans.is_multiple_of(self.every) {
            self.running = self.free.pop().inspect(|stamps| stamps.stamp(&self.gpu, 0)).map(Start::OnDevice);
        }
        self.spans += 1;
    }

    pub fn end(&mut self, payload: T) {
        let reading = match self.running.take() {
            Some(Start::OnDevice(stamps)) => {
                stamps.stamp(&self.gpu, 1);
                let has_arrived = stamps.send_back(&self.gpu);
                Reading::OnItsWay(stamps, has_arrived)
            }
            Some(Start::OnHost(began)) if self.pending.len() < SLOTS && self.gpu.wait().is_ok() => {
                Reading::Known(milliseconds(began.elapsed()))
            }
            _ => return,
        };
        self.pending.push_back((reading, payload));
    }

    /// The oldest finished measurement, in milliseconds, as of the last poll of the device.
    pub fn finished(&mut self) -> Option<(f64, T)> {
        let is_ready = |(reading, _): &mut (Reading, T)| match reading {
            Reading::OnItsWay(_, has_arrived) => has_arrived.get().is_some(),
            Reading::Known(_) => true,
        };
        match self.pending.pop_front_if(is_ready)? {
            (Reading::Known(elapsed), payload) => Some((elapsed, payload)),
            (Reading::OnItsWay(stamps, _), payload) => {
                let elapsed = stamps.read_ms(&self.gpu)?;
                self.free.push(stamps);
                Some((elapsed, payload))
            }
        }
    }
}
