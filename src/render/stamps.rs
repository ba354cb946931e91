//! Timestamps on the passes themselves, for devices that take none between passes.

/// Where a pass writes the times at which it begins and ends: queries 0 and 1.
#[derive(Default)]
pub struct PassStamps {
    queries: Option<wgpu::QuerySet>,
}

impl PassStamps {
    #[cfg(feature = "app")]
    pub fn new(queries: &wgpu::QuerySet) -> Self {
        Self { queries: Some(queries.clone()) }
    }

    pub(super) fn for_compute(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        Some(wgpu::ComputePassTimestampWrites {
            query_set: self.queries.as_ref()?,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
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
