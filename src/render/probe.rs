//! Reading a coarse grid of each picture back from the device, without waiting for it.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use wgpu::{BindingResource, BufferBindingType, BufferUsages, TextureView};

use super::objects::{Uniform, buffer_binding};
use super::pipelines::Pipeline;
use super::{Form, Mix, Objects, Painted, Pipelines};

const SOURCE: &str = concat!(include_str!("../../shaders/colour.wgsl"), include_str!("../../shaders/probe.wgsl"));
/// One thread for each of the shader's 48 by 27 cells.
const WORKGROUPS: [u32; 2] = [3, 9];
const BYTES: usize = 48 * 27 * size_of::<[f32; 4]>();

/// Each grid comes back later, with the `T` that it was recorded with.
pub struct Probe<T> {
    device: wgpu::Device,
    pipeline: Pipeline,
    uniform: Uniform,
    cells: wgpu::Buffer,
    bound: Option<([TextureView; 2], wgpu::BindGroup)>,
    free: Vec<wgpu::Buffer>,
    /// The flag is set when the buffer can be read.
    pending: VecDeque<(wgpu::Buffer, Arc<OnceLock<()>>, T)>,
}

impl<T> Probe<T> {
    pub fn new(pipelines: &Pipelines) -> Self {
        let picture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let [uniform, storage] =
            [BufferBindingType::Uniform, BufferBindingType::Storage { read_only: false }].map(buffer_binding);
        let device = &pipelines.device;
        Self {
            device: device.clone(),
            pipeline: pipelines.utility(
                "reduce_to_grid",
                SOURCE,
                &[(0, picture), (1, picture), (2, uniform), (3, storage)],
            ),
            uniform: Uniform::new(device, "probe", size_of::<[f32; 4]>()),
            cells: device.buffer("probe", BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            bound: None,
            free: Vec::new(),
            pending: VecDeque::new(),
        }
    }

    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, Mix { picture, leaving }: Mix<Painted>, payload: T) {
        let (leaving, share) = leaving.unwrap_or((picture, 0.0));
        let textures = [picture.texture, leaving.texture];
        let [first, second] = textures.map(|texture| f32::from(Form::of(texture) == Form::Finished));
        self.uniform.write_if_changed(encoder, bytemuck::bytes_of(&[first, second, share as f32, 0.0]));
        self.bound.take_if(|(bound, _)| bound.each_ref() != textures);
        let (_, bindings) = self.bound.get_or_insert_with(|| {
            let resources = [
                (0, BindingResource::TextureView(textures[0])),
                (1, BindingResource::TextureView(textures[1])),
                (2, self.uniform.buffer.as_entire_binding()),
                (3, self.cells.as_entire_binding()),
            ];
            (textures.map(Clone::clone), self.device.bind("probe", &self.pipeline.layout, &resources))
        });
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("probe"), ..Default::default() });
        pass.set_pipeline(&self.pipeline.compute);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.dispatch_workgroups(WORKGROUPS[0], WORKGROUPS[1], 1);
        drop(pass);

        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let readable = self.free.pop().unwrap_or_else(|| self.device.buffer("probe readback", BYTES, usage));
        let has_arrived = Arc::new(OnceLock::new());
        self.pending.push_back((readable.clone(), has_arrived.clone(), payload));
        encoder.copy_buffer_to_buffer(&self.cells, 0, &readable, 0, BYTES as u64);
        encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., move |_| _ = has_arrived.set(()));
    }

    /// How many have been recorded and not yet taken.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// The oldest grid, if it has arrived. One that a lost device has taken with it is left out.
    pub fn take(&mut self) -> Option<(Vec<[f32; 3]>, T)> {
        let (readable, _, payload) = self.pending.pop_front_if(|(_, has_arrived, _)| has_arrived.get().is_some())?;
        let bytes = readable.get_mapped_range(..).ok()?;
        let cells = bytes
            .chunks(size_of::<[f32; 4]>())
            .map(|cell| bytemuck::pod_read_unaligned(&cell[..size_of::<[f32; 3]>()]));
        let grid = cells.collect();
        drop(bytes);
        readable.unmap();
        self.free.push(readable);
        Some((grid, payload))
    }
}
