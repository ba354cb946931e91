//! Which back ends this machine has, and opening them.

use std::cell::RefCell;
use std::sync::Arc;

use super::awaited::Awaited;
use super::compute::Compute;
use super::cuda::Cuda;
use super::downloading::Downloading;
use super::precedence::{Claim, Cores};
use super::threaded::{Threaded, reference_filler, simd_filler};
use super::{Availability, Backend, CudaRoute, Kind, Method};
use crate::error::{Error, Result};
use crate::field::simd::{self, InstructionSet};
use crate::gpu::{Compiler, Gpu, Request};
use crate::scene::Scene;
use crate::system::machine::Machine;
use crate::system::note;

#[derive(Clone, Debug)]
pub struct Options {
    pub threads: usize,
    pub instructions: InstructionSet,
    /// `None` for the first that works.
    pub cuda_route: Option<CudaRoute>,
    pub adapter: Option<Arc<str>>,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, instructions: InstructionSet::best(), cuda_route: None, adapter: None }
    }
}

impl Options {
    /// For the device of a run that may use `cuda`, or will not.
    pub fn request(&self, may_use_cuda: bool) -> Request {
        let launches_cuda = may_use_cuda && self.cuda_route.is_none_or(|route| route == CudaRoute::Inline);
        Request { launches_cuda, named: self.adapter.clone(), ..Request::default() }
    }
}

pub struct Backends {
    gpu: Result<Gpu>,
    pub options: Options,
    compiler: Compiler,
    cuda: RefCell<Cuda>,
    cores: Arc<Cores>,
    /// Why each back end broke while running.
    broken: [Option<Error>; 4],
}

impl Backends {
    /// `gpu` is the device that will read the fields, or why there is none.
    pub fn new(gpu: Result<Gpu>, options: Options) -> Self {
        let cuda = Cuda::new(gpu.as_ref().ok(), options.cuda_route).into();
        Self { gpu, options, compiler: Compiler::default(), cuda, cores: Arc::default(), broken: Default::default() }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref().ok()
    }

    /// What `auto` means here.
    pub fn automatic(&self) -> Kind {
        if self.has_hardware() { Kind::Wgpu } else { Kind::Cpu }
    }

    /// Whether the looks run on a GPU, and not on a software adapter or on nothing.
    pub fn has_hardware(&self) -> bool {
        self.gpu().is_some_and(|gpu| !gpu.is_software())
    }

    /// False for `wgpu` on a software adapter.
    pub fn is_gpu(&self, kind: Kind) -> bool {
        kind == Kind::Cuda || (kind == Kind::Wgpu && self.has_hardware())
    }

    pub fn availability(&self, kind: Kind) -> Availability {
        let outcome = match (kind, &self.broken[kind as usize]) {
            (_, Some(error)) => Err(error.clone()),
            (Kind::Cuda, _) => Ok(self.cuda.borrow_mut().availability()),
            (Kind::Wgpu, _) => self.computing_gpu().map(|_| Availability::Ready),
            (Kind::Cpu | Kind::Reference, _) => Ok(Availability::Ready),
        };
        outcome.unwrap_or_else(|error| Availability::Missing(error.to_string()))
    }

    /// Why the back end broke while running, if it did.
    pub fn failure(&self, kind: Kind) -> Option<&Error> {
        self.broken[kind as usize].as_ref()
    }

    /// Marks a back end that failed on its own. A failed device or a failed `cpu`, after which
    /// nothing is left, is passed on instead.
    pub fn set_aside(&mut self, kind: Kind, error: Error) -> Result<()> {
        self.gpu().map_or(Ok(()), Gpu::check)?;
        if kind == Kind::Cpu || !error.is_worth_retrying() {
            return Err(error);
        }
        note(format_args!("{} failed: {error}", kind.name()));
        self.broken[kind as usize] = Some(error);
        Ok(())
    }

    /// What takes the place of a back end that cannot run.
    pub fn fallback(&self, kind: Kind) -> Kind {
        if kind == Kind::Cuda && self.availability(Kind::Wgpu) == Availability::Ready { Kind::Wgpu } else { Kind::Cpu }
    }

    /// `reference` is paused for as long as this is held.
    pub fn claim_cores(&self) -> Claim {
        self.cores.claim()
    }

    pub fn machine(&self) -> Machine {
        Machine::describe(self.options.instructions.name, self.gpu().map(Gpu::describe))
    }

    /// Begins loading CUDA in the background.
    pub fn start_cuda(&self) {
        self.cuda.borrow_mut().start();
    }

    #[cfg(test)]
    pub fn has_started_cuda(&self) -> bool {
        self.cuda.borrow().has_started()
    }

    /// Whether `method` can draw the scene without compiling anything. If not, that is under way.
    pub fn prepare(&mut self, scene: &Arc<Scene>, method: Method) -> Result<bool> {
        let Ok(gpu) = &self.gpu else { return Ok(true) };
        self.compiler.prepare(gpu, scene, (method.kind == Kind::Wgpu).then_some(method.kernel))
    }

    /// Waits for CUDA if that is still starting.
    pub fn open(&self, Method { kind, kernel }: Method) -> Result<Box<dyn Backend>> {
        Ok(match kind {
            Kind::Cuda => self.cuda.borrow_mut().open(kernel)?,
            Kind::Wgpu => Box::new(Compute::new(self.computing_gpu()?, kernel)),
            Kind::Cpu => self.open_cpu(self.gpu())?,
            Kind::Reference => self.open_reference(self.options.threads)?,
        })
    }

    /// As [`Self::open`], but its timings last until the fields are ready where they were computed. So `cpu` uploads
    /// nothing, and a GPU is waited for.
    pub fn open_awaited(&self, method: Method) -> Result<Box<dyn Backend>> {
        match method.kind {
            Kind::Cpu => self.open_cpu(None),
            _ => Ok(Box::new(Awaited::new(self.open(method)?, self.gpu()))),
        }
    }

    /// As [`Self::open`], but its timings are those of copying its fields to main memory.
    pub fn open_downloading(&self, method: Method) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Downloading::new(self.open(method)?, self.gpu.as_ref().map_err(Error::clone)?)))
    }

    fn open_cpu(&self, gpu: Option<&Gpu>) -> Result<Box<dyn Backend>> {
        let Options { threads, instructions, .. } = self.options;
        let filler = simd_filler(simd::Evaluator::new(instructions));
        let mut backend = Threaded::new(on_threads(instructions.name, threads), filler, threads, gpu)?;
        backend.cores = Some(self.cores.clone());
        Ok(Box::new(backend))
    }

    pub fn open_reference(&self, threads: usize) -> Result<Box<dyn Backend>> {
        let device = on_threads("noise crate", threads);
        Ok(Box::new(Threaded::new(device, reference_filler(self.cores.clone()), threads, self.gpu())?))
    }

    fn computing_gpu(&self) -> Result<&Gpu> {
        let gpu = self.gpu.as_ref().map_err(Error::clone)?;
        let features = gpu.adapter.get_texture_format_features(wgpu::TextureFormat::R32Float);
        if !features.flags.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE) {
            return Err(Error::failure("this adapter cannot read and write float textures in a shader"));
        }
        Ok(gpu)
    }
}

fn on_threads(what: &str, threads: usize) -> String {
    format!("{what}, {threads} thread{}", if threads == 1 { "" } else { "s" })
}
