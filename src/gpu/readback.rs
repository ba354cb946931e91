//! Reading a texture back into main memory.

use super::Gpu;
use crate::error::{Context, Error, Result};
use crate::field::Fields;
use crate::render::{FieldTexture, Objects};

/// Keeps its buffer from one read to the next.
#[derive(Default)]
pub struct Readback {
    buffer: Option<wgpu::Buffer>,
    row_bytes: usize,
}

impl Readback {
    fn pitch(&self) -> usize {
        self.row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
    }

    /// Records the copy that [`Self::rows`] then reads.
    pub fn record(&mut self, gpu: &Gpu, (source, size): (wgpu::TexelCopyTextureInfo, wgpu::Extent3d)) {
        self.row_bytes = (size.width * source.texture.format().block_copy_size(None).unwrap_or(4)) as usize;
        let pitch = self.pitch();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.device.sized_buffer(&mut self.buffer, "readback", pitch * size.height as usize, usage);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch as u32), rows_per_image: None };
        gpu.record(|encoder| {
            encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, size);
            // A failure shows when the range is asked for.
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., |_| {});
        });
    }

    pub fn record_whole(&mut self, gpu: &Gpu, view: &wgpu::TextureView) {
        self.record(gpu, (view.texture().as_image_copy(), view.texture().size()));
    }

    /// Waits for the device, then calls `take` with each row.
    pub fn rows(&self, gpu: &Gpu, mut take: impl FnMut(usize, &[u8])) -> Result<()> {
        gpu.wait()?;
        let buffer = self.buffer.as_ref().ok_or_else(|| Error::failure("nothing was copied"))?;
        let mapped = buffer.get_mapped_range(..).context("cannot read from the graphics device")?;
        for (row, bytes) in mapped.chunks(self.pitch()).enumerate() {
            take(row, &bytes[..self.row_bytes]);
        }
        drop(mapped);
        buffer.unmap();
        Ok(())
    }

    pub fn fields(&mut self, gpu: &Gpu, texture: &FieldTexture) -> Result<Fields> {
        let mut fields = Fields::new(texture.shape)?;
        for layer in 0..texture.shape.fields {
            self.record(gpu, texture.layer(layer));
            self.rows(gpu, |row, bytes| {
                bytemuck::cast_slice_mut(&mut fields.values_mut()[texture.shape.row(layer, row)])
                    .copy_from_slice(bytes);
            })?;
        }
        Ok(fields)
    }
}
