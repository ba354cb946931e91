//! Readings of the device's own clock.

use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, DeviceType, Features};

use super::Gpu;
use crate::render::Objects;

/// No span takes a minute: the device would count as hung.
const LONGEST_MS: f64 = 60_000.0;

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

/// Two timestamps, and the way back for them.
pub struct Stamps {
    pub queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Stamps {
    pub fn new(device: &wgpu::Device) -> Self {
        let descriptor = wgpu::QuerySetDescriptor { label: Some("timer"), ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            queries: device.create_query_set(&descriptor),
            resolved: device.buffer("timer", 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: device.buffer("timer readback", 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        }
    }

    /// The flag is set when they can be read.
    pub fn send_back(&self, gpu: &Gpu) -> Arc<OnceLock<()>> {
        let has_arrived = Arc::new(OnceLock::new());
        let flag = has_arrived.clone();
        gpu.record(|encoder| {
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |_| _ = flag.set(()));
        });
        has_arrived
    }

    /// `None` for a reading that cannot be true.
    pub fn read_ms(&self, gpu: &Gpu) -> Option<f64> {
        let ticks = bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).ok()?);
        self.readable.unmap();
        elapsed_ms(ticks, gpu.queue.get_timestamp_period())
    }
}

fn elapsed_ms([start, end]: [u64; 2], tick_ns: f32) -> Option<f64> {
    let ms = end.checked_sub(start).filter(|_| start > 0)? as f64 * f64::from(tick_ns) / 1e6;
    (ms > 0.0 && ms < LONGEST_MS).then_some(ms)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_backward_and_wild_readings_are_not_believed() {
        assert_eq!(elapsed_ms([1000, 51_000], 40.0), Some(2.0));
        // Metal marks a sample that it did not take with 0, or with all ones.
        for ticks in [[0, 0], [0, 51_000], [51_000, 0], [7, 7], [9, 8], [1000, u64::MAX], [u64::MAX; 2]] {
            assert_eq!(elapsed_ms(ticks, 40.0), None, "{ticks:?}");
        }
        assert_eq!(elapsed_ms([1000, 51_000], 0.0), None);
    }

    #[test]
    fn apple_silicon_is_stamped_on_its_passes() {
        assert_eq!(Stamping::of(Features::TIMESTAMP_QUERY, DeviceType::IntegratedGpu), Some(Stamping::OnPasses));
        assert_eq!(Stamping::of(Features::empty(), DeviceType::IntegratedGpu), None);
    }
}
