//! Timestamps from the device's own clock, and reading them back.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::Objects;

/// No span takes a minute: the device would count as hung.
const LONGEST_MS: f64 = 60_000.0;

/// Where a pass writes the times at which it begins and ends, for devices that take none between passes.
#[derive(Default)]
pub struct PassStamps {
    queries: Option<wgpu::QuerySet>,
    beginning: Option<u32>,
    end: Option<u32>,
}

impl PassStamps {
    pub fn for_compute(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        Some(wgpu::ComputePassTimestampWrites {
            query_set: self.queries.as_ref().filter(|_| self.beginning.or(self.end).is_some())?,
            beginning_of_pass_write_index: self.beginning,
            end_of_pass_write_index: self.end,
        })
    }

    pub(super) fn for_render(&self) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.for_compute().map(|writes| wgpu::RenderPassTimestampWrites {
            query_set: writes.query_set,
            beginning_of_pass_write_index: writes.beginning_of_pass_write_index,
            end_of_pass_write_index: writes.end_of_pass_write_index,
        })
    }
}

/// The flags are set by the device's callbacks.
enum Progress {
    Unused,
    Running(Arc<OnceLock<()>>),
    Fetching(Arc<OnceLock<()>>),
}

/// The two timestamps of one span of work. Call `finish`, then `fetch` once `can_fetch`, then
/// `read_ms` once `has_arrived`. After that they can be used again.
pub struct Stamps {
    /// Query 0 is the start, and query 1 the end.
    pub queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    progress: Progress,
}

impl Stamps {
    pub fn new(device: &wgpu::Device) -> Self {
        let descriptor = wgpu::QuerySetDescriptor { label: Some("timer"), ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            queries: device.create_query_set(&descriptor),
            resolved: device.buffer("timer", 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: device.buffer("timer readback", 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            progress: Progress::Unused,
        }
    }

    /// For a pass that is the first of the span, the last, both or neither.
    pub fn on_pass(&self, is_first: bool, is_last: bool) -> PassStamps {
        PassStamps { queries: Some(self.queries.clone()), beginning: is_first.then_some(0), end: is_last.then_some(1) }
    }

    /// `encoder` holds the end of the span, or is submitted after it.
    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let is_written = Arc::new(OnceLock::new());
        self.progress = Progress::Running(is_written.clone());
        encoder.on_submitted_work_done(move || _ = is_written.set(()));
    }

    /// Apple's GPUs mostly give zeros for timestamps that are resolved in the submission that writes
    /// them, so they are fetched only when that submission has finished.
    pub fn can_fetch(&self) -> bool {
        matches!(&self.progress, Progress::Running(is_written) if is_written.get().is_some())
    }

    pub fn fetch(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let has_arrived = Arc::new(OnceLock::new());
        self.progress = Progress::Fetching(has_arrived.clone());
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |_| _ = has_arrived.set(()));
    }

    pub fn has_arrived(&self) -> bool {
        matches!(&self.progress, Progress::Fetching(has_arrived) if has_arrived.get().is_some())
    }

    /// `None` for a reading that cannot be true.
    pub fn read_ms(&mut self, tick_ns: f32) -> Option<f64> {
        self.progress = Progress::Unused;
        let ticks = bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).ok()?);
        self.readable.unmap();
        elapsed_ms(ticks, tick_ns)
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
}
