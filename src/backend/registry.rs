//! Which back ends this machine has, and opening them.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use super::compute::Compute;
use super::threaded::{Reference, Threaded};
use super::{Backend, Kind, Method, cuda};
use crate::error::{Error, Result};
use crate::field::simd::{self, InstructionSet};
use crate::gpu::{Compiler, Gpu};
use crate::scene::Scene;
use crate::system::machine::Machine;
use crate::system::{note, threads};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub threads: usize,
    pub instructions: InstructionSet,
    /// Have CUDA copy its fields even where it could share the texture.
    pub cuda_copies: bool,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, instructions: InstructionSet::best(), cuda_copies: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Availability {
    Ready,
    /// CUDA, which is not loaded until someone asks for it.
    Unstarted,
    Starting,
    Missing(String),
}

pub struct Backends {
    gpu: Result<Gpu>,
    pub options: Options,
    compiler: Compiler,
    /// Filled by the thread that loads CUDA.
    cuda: OnceCell<Arc<OnceLock<Result<Arc<cuda::Driver>>>>>,
    /// Why each back end broke while running.
    broken: [Option<Error>; 4],
}

impl Backends {
    /// `gpu` is the device that will read the fields, or why there is none.
    pub fn new(gpu: Result<Gpu>, options: Options) -> Self {
        Self { gpu, options, compiler: Compiler::default(), cuda: OnceCell::new(), broken: Default::default() }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref().ok()
    }

    /// What `auto` means here.
    pub fn automatic(&self) -> Kind {
        if self.gpu().is_some_and(|gpu| !gpu.is_software()) { Kind::Wgpu } else { Kind::Cpu }
    }

    pub fn availability(&self, kind: Kind) -> Availability {
        let outcome = match (kind, &self.broken[kind as usize]) {
            (_, Some(error)) => Err(error.clone()),
            (Kind::Cuda, _) => match self.cuda.get().map(|loading| loading.get()) {
                None => cuda::probe().map(|()| Availability::Unstarted),
                Some(None) => Ok(Availability::Starting),
                Some(Some(driver)) => driver.clone().map(|_| Availability::Ready),
            },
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
        if kind == Kind::Cpu || matches!(error, Error::Input(_)) {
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

    pub fn machine(&self) -> Machine {
        Machine::describe(self.options.instructions.name, self.gpu().map(Gpu::describe))
    }

    /// Begins loading CUDA in the background: the driver may take seconds to compile our PTX.
    pub fn start_cuda(&self) -> &OnceLock<Result<Arc<cuda::Driver>>> {
        self.cuda.get_or_init(|| {
            let slot = Arc::new(OnceLock::new());
            let (filled, preferred) = (slot.clone(), self.gpu().and_then(cuda::identity));
            let load = move || drop(filled.set(cuda::Driver::load(preferred).map(Arc::new)));
            if let Err(error) = threads::spawn("cuda-load", load) {
                drop(slot.set(Err(error)));
            }
            slot
        })
    }

    #[cfg(test)]
    pub fn has_started_cuda(&self) -> bool {
        self.cuda.get().is_some()
    }

    /// Whether `method` can draw the scene without compiling anything. If not, that is under way.
    pub fn prepare(&mut self, scene: &Arc<Scene>, method: Method) -> Result<bool> {
        let Ok(gpu) = &self.gpu else { return Ok(true) };
        self.compiler.prepare(gpu, scene, (method.kind == Kind::Wgpu).then_some(method.kernel))
    }

    /// Waits for CUDA if that is still starting.
    pub fn open(&self, Method { kind, kernel }: Method) -> Result<Box<dyn Backend>> {
        let Options { threads, instructions, cuda_copies } = self.options;
        let on_threads = |what: &str| format!("{what}, {threads} thread{}", if threads == 1 { "" } else { "s" });
        Ok(match kind {
            Kind::Cuda => cuda::open(self.start_cuda().wait().clone()?, kernel, self.gpu(), cuda_copies)?,
            Kind::Wgpu => Box::new(Compute::new(self.computing_gpu()?, kernel)),
            Kind::Cpu => Box::new(Threaded::new(
                on_threads(instructions.name),
                simd::Evaluator::new(instructions),
                threads,
                self.gpu(),
            )?),
            Kind::Reference => Box::new(Threaded::new(on_threads("noise crate"), Reference, threads, self.gpu())?),
        })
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

impl Drop for Backends {
    /// A process that exits while another thread is inside the CUDA driver can crash.
    fn drop(&mut self) {
        if let Some(loading) = self.cuda.get() {
            loading.wait();
        }
    }
}
