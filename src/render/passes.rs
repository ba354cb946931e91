//! Recording the compute passes that colour fields.

use std::sync::Arc;

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::pass::{Pass, slot};
use super::pipelines::Pipeline;
use super::{Objects, PassStamps, Pipelines};
use crate::scene::Look;

const WORKGROUP: [u32; 2] = [32, 4];
/// For the passes that run a look with depth.
const DEEP_WORKGROUP: [u32; 2] = [8, 8];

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
    workgroups: [u32; 2],
}

/// One look's passes.
pub struct Passes {
    pipelines: Pipelines,
    look: Look,
    next: Vec<Dispatch>,
    /// Kept for their bind groups.
    last: Vec<Dispatch>,
    /// Each holds its own index.
    bands: Vec<wgpu::Buffer>,
}

impl Passes {
    pub fn new(pipelines: &Pipelines, look: &Look) -> Self {
        Self { pipelines: pipelines.clone(), look: look.clone(), next: Vec::new(), last: Vec::new(), bands: Vec::new() }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.pipelines.device
    }

    pub fn source(&self) -> &Arc<str> {
        &self.look.source
    }

    /// Has `pass` make each point of `size`, after those added before. `bindings` fill its [`Pass::slots`].
    pub fn add(&mut self, pass: Pass, bindings: &[Binding], size: [u32; 2]) {
        self.add_costing(pass, bindings, size, size);
    }

    /// The same, where the points are strips that together make `samples`.
    pub fn add_costing(&mut self, pass: Pass, bindings: &[Binding], size: [u32; 2], samples: [u32; 2]) {
        if !pass.runs_the_look() || self.look.depth.is_none() {
            let workgroups = [0, 1].map(|axis| size[axis].div_ceil(WORKGROUP[axis] * pass.share()[axis]));
            return self.dispatch(pass, bindings, workgroups);
        }
        let bands = pass.bands(u64::from(samples[0]) * u64::from(samples[1]));
        for index in self.bands.len() as u32..bands {
            let contents = bytemuck::bytes_of(&[index; 4]).to_vec();
            let band = wgpu::util::BufferInitDescriptor {
                label: Some("band"),
                contents: &contents,
                usage: BufferUsages::UNIFORM,
            };
            self.bands.push(self.device().maker().create_buffer_init(&band));
        }
        for index in 0..bands as usize {
            let workgroups = [size[0].div_ceil(DEEP_WORKGROUP[0]), size[1].div_ceil(DEEP_WORKGROUP[1] * bands)];
            self.dispatch(pass, &[bindings, &[buffer(slot::BAND, &self.bands[index])]].concat(), workgroups);
        }
    }

    fn dispatch(&mut self, pass: Pass, bindings: &[Binding], workgroups: [u32; 2]) {
        let kept = self.last.iter().position(|last| last.pass == pass && last.bindings == bindings);
        let dispatch = kept.map(|index| self.last.swap_remove(index)).unwrap_or_else(|| {
            let pipeline = self.pipelines.colour(pass, &self.look);
            let resources = bindings.iter().map(|(number, resource)| match resource {
                Resource::Buffer(buffer) => (*number, buffer.as_entire_binding()),
                Resource::Texture(view) => (*number, wgpu::BindingResource::TextureView(view)),
                Resource::Sampler(sampler) => (*number, wgpu::BindingResource::Sampler(sampler)),
            });
            let group = self.device().bind(pass.entry_point(), &pipeline.layout, &resources.collect::<Vec<_>>());
            Dispatch { pass, bindings: bindings.to_vec(), pipeline, group, workgroups }
        });
        self.next.push(Dispatch { workgroups, ..dispatch });
    }

    /// Records all that was added.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, stamps: PassStamps) {
        self.last = std::mem::take(&mut self.next);
        let descriptor = wgpu::ComputePassDescriptor { label: Some("look"), timestamp_writes: stamps.for_compute() };
        let mut compute = encoder.begin_compute_pass(&descriptor);
        for Dispatch { pipeline, group, workgroups: [across, down], .. } in &self.last {
            compute.set_pipeline(&pipeline.compute);
            compute.set_bind_group(0, group, &[]);
            compute.dispatch_workgroups(*across, *down, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::pass::{LOOK_ROWS, STRIP_ROWS};

    #[test]
    fn the_shaders_use_the_hosts_strip_sizes() {
        assert!(include_str!("../../shaders/strips.wgsl").contains(&format!("const LOOK_ROWS = {LOOK_ROWS}u;")));
        assert!(include_str!("../../shaders/enlarge.wgsl").contains(&format!("const STRIP_ROWS = {STRIP_ROWS}u;")));
        let [across, down] = DEEP_WORKGROUP;
        assert!(include_str!("../../shaders/depth/bands.wgsl").contains(&format!("= vec2({across}u, {down}u);")));
    }
}
