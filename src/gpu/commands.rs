//! What is recorded for the next submission. Everything on a device records here, so work runs in
//! the order in which it was asked for, and a frame is one submission.

use super::Gpu;
use crate::sync::lock;

#[derive(Default)]
pub struct Commands {
    finished: Vec<wgpu::CommandBuffer>,
    open: Option<wgpu::CommandEncoder>,
    latest: Option<wgpu::SubmissionIndex>,
    #[cfg(test)]
    submissions: u64,
}

impl Commands {
    fn close(&mut self) {
        self.finished.extend(self.open.take().map(wgpu::CommandEncoder::finish));
    }
}

impl Gpu {
    /// `record` must not call this again.
    pub fn record<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        record(lock(&self.commands).open.get_or_insert_with(|| self.encoder("frame")))
    }

    pub(super) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// For raw commands, which wgpu allows in no encoder that it also records into.
    #[cfg(any(target_os = "linux", windows))]
    pub(super) fn append(&self, buffer: wgpu::CommandBuffer) {
        let mut commands = lock(&self.commands);
        commands.close();
        commands.finished.push(buffer);
    }

    /// Returns the submission that ends the work so far, which is an earlier one if nothing was recorded.
    /// A device that has failed gets nothing: what was recorded may then name raw objects that are gone.
    pub fn submit(&self) -> Option<wgpu::SubmissionIndex> {
        let mut commands = lock(&self.commands);
        commands.close();
        let buffers = std::mem::take(&mut commands.finished);
        self.check().ok()?;
        if !buffers.is_empty() {
            commands.latest = Some(self.queue.submit(buffers));
            #[cfg(test)]
            {
                commands.submissions += 1;
            }
        }
        commands.latest.clone()
    }

    #[cfg(test)]
    pub fn submissions(&self) -> u64 {
        lock(&self.commands).submissions
    }
}
