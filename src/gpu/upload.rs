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
    device: wgpu::Device,
    bytes: u64,
    /// Made on first use, by the thread that fills it. Allocating and zeroing it can take longer than a frame.
    buffer: Option<wgpu::Buffer>,
}

impl Staging {
    fn buffer(&mut self) -> &wgpu::Buffer {
        self.buffer.get_or_insert_with(|| {
            self.device.maker().create_buffer(&wgpu::BufferDescriptor {
                label: Some("field staging"),
                size: self.bytes,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            })
        })
    }

    /// Reading the slice is allowed but very slow: the memory may be write-combining.
    #[expect(unsafe_code, reason = "wgpu's write-only slice cannot be split among threads")]
    pub fn fill<R>(&mut self, fill: impl FnOnce(&mut [f32]) -> Result<R>) -> Result<R> {
        let mut mapped = self.buffer().get_mapped_range_mut(..).context("cannot write to the graphics device")?;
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
            uploader.give_back(Staging { device: gpu.device.clone(), bytes: 4 * shape.values() as u64, buffer: None });
        }
        gpu.check()?;
        Ok(uploader)
    }

    pub fn staging(&mut self) -> Result<Staging> {
        self.gpu.poll()?;
        self.returned.1.try_recv().or_else(|_| {
            self.gpu.wait()?;
            self.returned.1.try_recv().context("the graphics device kept its staging memory")
        })
    }

    /// Takes back staging memory whose contents are not wanted.
    pub fn give_back(&self, staging: Staging) {
        drop(self.returned.0.send(staging));
    }

    /// Copies to the texture. `timing` comes back from [`Self::timing`] with the copy added.
    pub fn upload(&mut self, mut staging: Staging, mut timing: Timing) {
        let (buffer, returned) = (staging.buffer().clone(), self.returned.0.clone());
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
            // A failed mapping is reported by `fill`.
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |_| drop(returned.send(staging)));
        });
        self.timer.end(timing);
    }

    pub fn timing(&mut self) -> Option<Timing> {
        self.timer.finished().map(|(copy_ms, timing)| Timing { transfer_ms: timing.transfer_ms + copy_ms, ..timing })
    }
}
