//! Reading a texture back into main memory.

use super::Gpu;
use crate::error::{Context, Result};

/// Keeps its buffer from one read to the next.
#[derive(Default)]
pub struct Readback {
    buffer: Option<wgpu::Buffer>,
}

impl Readback {
    /// Waits for the device, then calls `take` with each row of four-byte texels.
    pub fn rows(
        &mut self,
        gpu: &Gpu,
        source: wgpu::TexelCopyTextureInfo,
        size: wgpu::Extent3d,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        let pitch = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = pitch as usize * size.height as usize;
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.sized_buffer(&mut self.buffer, "readback", bytes, usage);

        let mut encoder = gpu.encoder("readback");
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, size);
        // A failure shows when the range is asked for.
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., |_| {});
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()?;

        let mapped = buffer.get_mapped_range(..).context("cannot read from the graphics device")?;
        for (row, bytes) in mapped.chunks(pitch as usize).enumerate() {
            take(row, &bytes[..size.width as usize * 4]);
        }
        drop(mapped);
        buffer.unmap();
        Ok(())
    }
}
