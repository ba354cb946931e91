//! Timestamps on the passes themselves, for devices that take none between passes.

/// Where a run of passes writes the times at which it begins and ends: queries 0 and 1.
#[derive(Default)]
pub struct PassStamps {
    queries: Option<wgpu::QuerySet>,
    has_begun: bool,
}

impl PassStamps {
    #[cfg(feature = "app")]
    pub fn new(queries: &wgpu::QuerySet) -> Self {
        Self { queries: Some(queries.clone()), has_begun: false }
    }

    /// Each pass writes the end, and the last one's stands.
    pub(super) fn next_compute(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: self.queries.as_ref()?,
            beginning_of_pass_write_index: is_first.then_some(0),
            end_of_pass_write_index: Some(1),
        })
    }

    pub(super) fn next_render(&mut self) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.next_compute().map(|writes| wgpu::RenderPassTimestampWrites {
            query_set: writes.query_set,
            beginning_of_pass_write_index: writes.beginning_of_pass_write_index,
            end_of_pass_write_index: writes.end_of_pass_write_index,
        })
    }
}
