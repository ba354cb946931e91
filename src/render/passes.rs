//! Recording the compute passes that colour fields.

use std::ops::Range;

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::between::Between;
use super::pass::{Pass, slot};
use super::pipelines::Pipeline;
use super::{Objects, PassStamps, Pipelines};
use crate::scene::Look;

/// From one entry of the table of bands to the next. No device asks for a larger alignment.
const BAND_BYTES: u32 = 256;

#[derive(Clone, PartialEq)]
pub enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub type Binding = (u32, Resource);

pub fn texture(number: u32, view: &wgpu::TextureView) -> Binding {
    (number, Resource::Texture(view.clone()))
}

pub fn buffer(number: u32, buffer: &wgpu::Buffer) -> Binding {
    (number, Resource::Buffer(buffer.clone()))
}

struct Dispatch {
    pass: Pass,
    bindings: Vec<Binding>,
    pipeline: Pipeline,
    group: wgpu::BindGroup,
    /// For each band.
    workgroups: [u32; 2],
    bands: u32,
}

/// One look's passes.
pub struct Passes {
    pipelines: Pipelines,
    look: Look,
    has_sky: bool,
    next: Vec<Dispatch>,
    /// Kept for their bind groups.
    last: Vec<Dispatch>,
    /// Entry `count + index` holds `index` and `count`, where `count` is a power of two.
    band_table: Option<wgpu::Buffer>,
    /// The passes that have bands are split into at least so many.
    pub fewest_bands: u32,
    /// The immediate data of the passes that read key frames, if the device takes any.
    pub between: Option<Between>,
}

impl Passes {
    pub fn new(pipelines: &Pipelines, look: &Look) -> Self {
        Self {
            pipelines: pipelines.clone(),
            look: look.clone(),
            has_sky: false,
            next: Vec::new(),
            last: Vec::new(),
            band_table: None,
            fewest_bands: 1,
            between: None,
        }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.pipelines.device
    }

    pub fn use_look(&mut self, look: &Look, has_sky: bool) {
        if self.look.source != look.source || self.has_sky != has_sky {
            (self.look, self.has_sky, self.last) = (look.clone(), has_sky, Vec::new());
        }
    }

    /// Has `pass` make each point of `size`, after those added before. `bindings` fill its [`Pass::slots`].
    pub fn add(&mut self, pass: Pass, bindings: &[Binding], size: [u32; 2]) {
        self.add_costing(pass, bindings, size, size);
    }

    /// The same, where the points are strips that together make `samples`.
    pub fn add_costing(&mut self, pass: Pass, bindings: &[Binding], size: [u32; 2], samples: [u32; 2]) {
        let group = pass.group(&self.look);
        let [across, down] = [0, 1].map(|axis| size[axis].div_ceil(group[axis]));
        if !pass.has_bands() {
            return self.dispatch(pass, bindings, [across, down], 1);
        }
        let needed = self.look.depth.map_or(1, |_| pass.bands(u64::from(samples[0]) * u64::from(samples[1])));
        let bands = needed.max(self.fewest_bands.min(down)).next_power_of_two();
        let table = self.band_table(bands);
        self.dispatch(pass, &[bindings, &[table]].concat(), [across, down.div_ceil(bands)], bands);
    }

    fn band_table(&mut self, bands: u32) -> Binding {
        self.band_table.take_if(|table| table.size() < u64::from(2 * bands * BAND_BYTES));
        let table = self.band_table.get_or_insert_with(|| {
            let mut entries = vec![[0; BAND_BYTES as usize / 4]; 2 * bands as usize];
            for (entry, number) in entries[1..].iter_mut().zip(1u32..) {
                let count = 1 << number.ilog2();
                entry[..2].copy_from_slice(&[number - count, count]);
            }
            let (contents, usage) = (bytemuck::cast_slice(entries.as_flattened()), BufferUsages::UNIFORM);
            let descriptor = wgpu::util::BufferInitDescriptor { label: Some("bands"), contents, usage };
            self.pipelines.device.maker().create_buffer_init(&descriptor)
        });
        buffer(slot::BAND, table)
    }

    fn dispatch(&mut self, pass: Pass, bindings: &[Binding], workgroups: [u32; 2], bands: u32) {
        let kept = self.last.iter().position(|last| last.pass == pass && last.bindings == bindings);
        let dispatch = kept.map(|index| self.last.swap_remove(index)).unwrap_or_else(|| {
            let pipeline = self.pipelines.colour(pass, &self.look, self.has_sky);
            let resources = bindings.iter().map(|(number, resource)| match resource {
                Resource::Buffer(buffer) => {
                    let size = wgpu::BufferSize::new(16).filter(|_| *number == slot::BAND);
                    (*number, wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size }))
                }
                Resource::Texture(view) => (*number, wgpu::BindingResource::TextureView(view)),
                Resource::Sampler(sampler) => (*number, wgpu::BindingResource::Sampler(sampler)),
            });
            let group = self.device().bind(pass.entry_point(), &pipeline.layout, &resources.collect::<Vec<_>>());
            Dispatch { pass, bindings: bindings.to_vec(), pipeline, group, workgroups, bands }
        });
        self.next.push(Dispatch { workgroups, bands, ..dispatch });
    }

    /// Records all that was added.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, stamps: PassStamps) {
        let steps = self.close();
        self.record_steps(encoder, 0..steps, stamps);
    }

    /// Ends the list of passes, and returns its number of steps. A step is one band of one pass.
    pub fn close(&mut self) -> usize {
        self.last = std::mem::take(&mut self.next);
        self.last.iter().map(|dispatch| dispatch.bands as usize).sum()
    }

    pub fn record_steps(&self, encoder: &mut wgpu::CommandEncoder, steps: Range<usize>, stamps: PassStamps) {
        let descriptor = wgpu::ComputePassDescriptor { label: Some("look"), timestamp_writes: stamps.for_compute() };
        let mut compute = encoder.begin_compute_pass(&descriptor);
        let all = self.last.iter().flat_map(|dispatch| (0..dispatch.bands).map(move |band| (dispatch, band)));
        for (dispatch, band) in all.take(steps.end).skip(steps.start) {
            let Dispatch { pass, pipeline, group, workgroups: [across, down], bands, .. } = dispatch;
            compute.set_pipeline(&pipeline.compute);
            compute.set_bind_group(0, group, pass.has_bands().then_some((bands + band) * BAND_BYTES).as_slice());
            if let Some(between) = self.between.as_ref().filter(|_| pass.reads_keys()) {
                compute.set_immediates(0, bytemuck::bytes_of(between));
            }
            compute.dispatch_workgroups(*across, *down, 1);
        }
    }
}
