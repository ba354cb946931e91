//! The compute pipelines of one device. Each is compiled on first use, or ahead of it on any thread.

use std::sync::{Arc, Mutex, OnceLock};

use wgpu::{BindingType, BufferBindingType};

use super::between::{Between, IMMEDIATE_BYTES};
use super::objects::buffer_binding;
use super::pass::{self, Pass};
use super::{Entry, Kernel, Objects, program};

use crate::scene::{Look, Scene};
use crate::sync::lock;

/// A playlist returns to its looks for months, and drivers keep some memory from every compilation:
/// Mesa's software adapter, megabytes. This is enough for dozens, and a bound for a look being edited.
const KEPT: usize = 256;

#[derive(Clone)]
pub struct Pipeline {
    pub layout: wgpu::BindGroupLayout,
    pub compute: wgpu::ComputePipeline,
}

#[derive(PartialEq)]
enum Key {
    Field(Entry),
    /// By its entry point.
    Utility(&'static str),
    /// If the pass runs any of the look: its source, and whether the physical sky lights it.
    Colour(Pass, Option<(Arc<str>, bool)>),
}

impl Key {
    fn colour(pass: Pass, look: &Look, has_sky: bool) -> Self {
        Self::Colour(pass, pass.runs_the_look().then(|| (look.source.clone(), has_sky)))
    }
}

/// Clones share what is compiled.
#[derive(Clone)]
pub struct Pipelines {
    pub device: wgpu::Device,
    /// Whether passes can be given a [`Between`] without a buffer.
    pub(super) has_immediates: bool,
    field_shader: Arc<OnceLock<wgpu::ShaderModule>>,
    /// The one used last is last.
    kept: Arc<Mutex<Vec<(Key, Pipeline)>>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let has_immediates = device.features().contains(wgpu::Features::IMMEDIATES)
            && device.limits().max_immediate_size >= IMMEDIATE_BYTES;
        Self { device: device.clone(), has_immediates, field_shader: Arc::default(), kept: Arc::default() }
    }

    /// Compiles the scene's look for either form, and its fields if there is a `kernel`.
    pub fn prepare(&self, scene: &Scene, kernel: Option<Kernel>) {
        let has_sky = scene.active_sky().is_some();
        for pass in Pass::all_of(&scene.look, has_sky) {
            self.colour(pass, &scene.look, has_sky);
        }
        for entry in entries(scene, kernel) {
            self.field(entry);
        }
    }

    /// Whether [`Self::prepare`] has nothing to do.
    pub fn is_prepared(&self, scene: &Scene, kernel: Option<Kernel>) -> bool {
        let has_sky = scene.active_sky().is_some();
        let colours = Pass::all_of(&scene.look, has_sky).map(|pass| Key::colour(pass, &scene.look, has_sky));
        colours.chain(entries(scene, kernel).map(Key::Field)).all(|key| self.known(&key).is_some())
    }

    pub(super) fn field(&self, entry: Entry) -> Pipeline {
        self.known_or(Key::Field(entry), || {
            let module = self.field_shader.get_or_init(|| self.device.own_shader("field", FIELD_SOURCE));
            let layouts = self.device.layouts("field", wgpu::ShaderStages::COMPUTE, &field_bindings(entry));
            self.compile(module, entry.function, &layouts, &field_constants(entry))
        })
    }

    pub(super) fn colour(&self, pass: Pass, look: &Look, has_sky: bool) -> Pipeline {
        self.known_or(Key::colour(pass, look, has_sky), || {
            let bindings: Vec<_> = pass
                .slots(look, has_sky, self.has_immediates)
                .into_iter()
                .map(|slot| (slot, pass::binding_type(slot)))
                .collect();
            let immediate_bytes = if pass.reads_keys() && self.has_immediates { size_of::<Between>() } else { 0 };
            let layouts = self.device.layouts_with_immediates(
                pass.entry_point(),
                wgpu::ShaderStages::COMPUTE,
                &bindings,
                immediate_bytes as u32,
            );
            let module = match pass.runs_the_look() {
                true if look.is_built_in => self.device.own_shader(&look.name, &program::source(look, has_sky)),
                true => self.device.shader(&look.name, &program::source(look, has_sky)),
                false if pass == Pass::MakeNoise => self.device.own_shader("noise", program::MAKING_NOISE),
                false if pass == Pass::DrawClouds => self.device.own_shader("clouds", &program::clouds()),
                false if pass.fills_sky_table() => self.device.own_shader("atmosphere", program::ATMOSPHERE),
                false if pass.reads_keys() => {
                    self.device.own_shader("between keys", &program::between_keys(self.has_immediates))
                }
                false => self.device.own_shader("after the look", program::AFTER_THE_LOOK),
            };
            self.compile(&module, pass.entry_point(), &layouts, &[])
        })
    }

    /// A small shader of ours that belongs to no scene.
    pub fn utility(&self, entry_point: &'static str, source: &str, bindings: &[(u32, wgpu::BindingType)]) -> Pipeline {
        self.known_or(Key::Utility(entry_point), || {
            let layouts = self.device.layouts(entry_point, wgpu::ShaderStages::COMPUTE, bindings);
            self.compile(&self.device.own_shader(entry_point, source), entry_point, &layouts, &[])
        })
    }

    fn known(&self, key: &Key) -> Option<Pipeline> {
        let mut kept = lock(&self.kept);
        let index = kept.iter().rposition(|(known, _)| known == key)?;
        kept[index..].rotate_left(1);
        kept.last().map(|(_, pipeline)| pipeline.clone())
    }

    /// The lock is not held while compiling, which another thread's frame would wait for.
    fn known_or(&self, key: Key, compile: impl FnOnce() -> Pipeline) -> Pipeline {
        self.known(&key).unwrap_or_else(|| {
            let pipeline = compile();
            let mut kept = lock(&self.kept);
            kept.push((key, pipeline.clone()));
            if kept.len() > KEPT {
                kept.remove(0);
            }
            pipeline
        })
    }

    fn compile(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        (group, layout): &(wgpu::BindGroupLayout, wgpu::PipelineLayout),
        constants: &[(&str, f64)],
    ) -> Pipeline {
        #[cfg(test)]
        super::testing::COMPILED.with(|compiled| compiled.update(|count| count + 1));
        let compute = self.device.maker().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(layout),
            module,
            entry_point: Some(entry_point),
            // Our shaders write workgroup memory before they read it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Pipeline { layout: group.clone(), compute }
    }
}

pub(super) const FIELD_SOURCE: &str = concat!(
    include_str!("../../shaders/field.wgsl"),
    include_str!("../../shaders/baselines.wgsl"),
    include_str!("../../shaders/divergence.wgsl"),
);

fn field_bindings(entry: Entry) -> [(u32, BindingType); 3] {
    let plan = BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
    let fields = BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::ReadWrite,
        format: wgpu::TextureFormat::R32Float,
        view_dimension: wgpu::TextureViewDimension::D2Array,
    };
    let input = match entry == Entry::ENLARGING {
        true => (3, pass::binding_type(pass::slot::FIELDS)),
        false => (1, buffer_binding(BufferBindingType::Storage { read_only: true })),
    };
    [(0, plan), input, (2, fields)]
}

/// Only those that the entry point uses: WebKit before June 2026 refuses a pipeline that is given any other.
fn field_constants(entry: Entry) -> Vec<(&'static str, f64)> {
    let constants = [
        (entry != Entry::ENLARGING).then_some(("FRACTAL", f64::from(entry.fractal as u8))),
        entry.octaves.map(|octaves| ("OCTAVES", octaves as f64)),
        (entry.function == "textbook_field").then_some(("WARPED", f64::from(u8::from(entry.reads_warp)))),
    ];
    constants.into_iter().flatten().collect()
}

fn entries(scene: &Scene, kernel: Option<Kernel>) -> impl Iterator<Item = Entry> {
    let enlarging = kernel.and(scene.fields.iter().find_map(|field| field.warp)).map(|_| Entry::ENLARGING);
    scene.fields.iter().filter_map(move |field| Some(kernel?.entry(field))).chain(enlarging)
}

#[cfg(all(test, feature = "app"))]
mod tests {
    use super::*;
    use crate::render::testing::{COMPILED, overrides_used};

    #[test]
    fn each_field_kernel_is_given_just_the_overrides_that_it_uses() {
        let scene = Scene::built_in("warp").unwrap();
        for entry in Kernel::ALL.into_iter().flat_map(|kernel| entries(&scene, Some(kernel))) {
            let given: Vec<_> = field_constants(entry).into_iter().map(|(name, _)| name).collect();
            assert_eq!(given, overrides_used(FIELD_SOURCE, entry.function), "{}", entry.function);
        }
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn a_look_is_compiled_once_and_bloom_once_for_all_looks() {
        let pipelines = crate::gpu::Gpu::for_tests().pipelines;
        let compiled = |name: &str| {
            let (scene, before) = (Scene::built_in(name).unwrap(), COMPILED.get());
            let was_prepared = pipelines.is_prepared(&scene, None);
            pipelines.prepare(&scene, None);
            (was_prepared, COMPILED.get() - before)
        };
        assert_eq!(["embers", "aurora", "embers"].map(compiled), [(false, 9), (false, 1), (true, 0)]);
    }
}
