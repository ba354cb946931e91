//! Getting fields from the host to the device. They are computed straight into mapped staging
//! memory, which saves the copy that `write_texture` would make.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use super::{Gpu, Timer};
use crate::error::{Context, Result};
use crate::field::Shape;
use crate::render::{FieldTexture, Objects};
use crate::timing::{Timing, milliseconds};

/// One is filled while the device copies from the other.
const BUFFERS: usize = 2;

/// Mapped memory for one frame's fields, laid out as [`Shape`] says.
pub struct Staging {
    buffer: wgpu::Buffer,
}

impl Staging {
    /// Reading the slice is allowed but very slow: the memory may be write-combining.
    #[expect(unsafe_code, reason = "wgpu's write-only slice cannot be split among threads")]
    pub fn fill<R>(&mut self, fill: impl FnOnce(&mut [f32]) -> Result<R>) -> Result<R> {
        let mut mapped = self.buffer.get_mapped_range_mut(..).context("cannot write to the graphics device")?;
        let mut bytes = mapped.slice(..);
        // SAFETY: `mapped` owns the whole range until we return, and nothing else uses it. wgpu
        // zeroes buffers before their first mapping, so every byte is initialised.
        let bytes = unsafe { bytes.as_raw_ptr().as_mut() };
        fill(bytemuck::try_cast_slice_mut(bytes).context("mapped memory is misaligned")?)
    }
}

pub struct Uploader {
    gpu: Gpu,
    pub texture: FieldTexture,
    returned: (Sender<Staging>, Receiver<Staging>),
    timer: Timer<Timing>,
}

impl Uploader {
    pub fn new(gpu: &Gpu, shape: Shape) -> Result<Self> {
        let uploader = Self {
            gpu: gpu.clone(),
            texture: FieldTexture::new(&gpu.device, shape)?,
            returned: channel(),
            timer: Timer::new(gpu),
        };
        for _ in 0..BUFFERS {
            let buffer = gpu.device.buffer(
                "field staging",
                shape.values() * 4,
                wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            );
            buffer.map_async(wgpu::MapMode::Write, .., uploader.return_when_mapped(&buffer));
        }
        gpu.check()?;
        Ok(uploader)
    }

    fn return_when_mapped(
        &self,
        buffer: &wgpu::Buffer,
    ) -> impl FnOnce(std::result::Result<(), wgpu::BufferAsyncError>) + use<> {
        let (returned, buffer) = (self.returned.0.clone(), buffer.clone());
        // A failed mapping is reported by `fill`.
        move |_| drop(returned.send(Staging { buffer }))
    }

    pub fn staging(&mut self) -> Result<Staging> {
        self.gpu.poll()?;
        self.returned.1.try_recv().or_else(|_| {
            self.gpu.wait()?;
            self.returned.1.try_recv().context("the graphics device kept its staging memory")
        })
    }

    /// Takes back staging memory whose contents are not wanted.
    pub fn give_back(&mut self, staging: Staging) {
        drop(self.returned.0.send(staging));
    }

    /// Copies to the texture. `timing` comes back from [`Self::timing`] with the copy added.
    pub fn upload(&mut self, Staging { buffer }: Staging, mut timing: Timing) {
        let started = Instant::now();
        buffer.unmap();
        timing.transfer_ms += milliseconds(started.elapsed());
        let shape = self.texture.shape;
        self.timer.begin();
        self.gpu.record(|encoder| {
            for layer in 0..shape.fields {
                let layout = self.texture.layout_in_memory(layer);
                let (destination, size) = self.texture.layer(layer);
                encoder.copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                    destination,
                    size,
                );
            }
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., self.return_when_mapped(&buffer));
        });
        self.timer.end(timing);
    }

    pub fn timing(&mut self) -> Option<Timing> {
        self.timer.finished().map(|(copy_ms, timing)| Timing { transfer_ms: timing.transfer_ms + copy_ms, ..timing })
    }
}
