//! The four ways to compute a frame's fields, behind one trait. Knows nothing of windows or looks.

mod awaited;
mod compute;
#[cfg_attr(not(any(target_os = "linux", windows)), path = "cuda/absent.rs")]
mod cuda;
mod downloading;
mod precedence;
mod registry;
mod threaded;

pub use precedence::Claim;
pub use registry::{Backends, Options};

use crate::error::Result;
use crate::field::{Fields, Job};
use crate::gpu::{Gpu, Readback};
use crate::render::{FieldTexture, Kernel};
use crate::timing::Timing;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(any(target_os = "linux", windows)), expect(dead_code, reason = "there is no CUDA"))]
pub enum Availability {
    Ready,
    /// CUDA, which is not loaded until someone asks for it.
    Unstarted,
    Starting,
    Missing(String),
}

/// In the order of the keys 1 to 4, which is also the order of falling back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Cuda,
    Wgpu,
    Cpu,
    Reference,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Cuda, Self::Wgpu, Self::Cpu, Self::Reference];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Wgpu => "wgpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        }
    }

    /// Whether [`Kernel`] makes a difference to it.
    pub fn has_kernels(self) -> bool {
        matches!(self, Self::Cuda | Self::Wgpu)
    }

    /// How it computes when `wanted` is the kernel asked for.
    pub fn with(self, wanted: Kernel) -> Method {
        Method { kind: self, kernel: if self.has_kernels() { wanted } else { Kernel::Folded } }
    }

    pub fn folded(self) -> Method {
        self.with(Kernel::Folded)
    }

    /// Frames that pay for compiling, page faults and cold caches, and are left out of statistics.
    /// `reference` compiles nothing, and one of its frames outlasts all such costs.
    pub fn warm_up_frames(self) -> usize {
        if self == Self::Reference { 0 } else { 3 }
    }
}

/// How `cuda`'s fields reach the look, in the order of falling back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CudaRoute {
    /// Its kernels are launched from Vulkan's command buffer.
    Inline,
    /// A CUDA context writes into Vulkan's texture.
    Shared,
    /// They come back through pinned memory.
    Copied,
}

impl CudaRoute {
    pub const NAMED: [(&str, Self); 3] = [("inline", Self::Inline), ("shared", Self::Shared), ("copied", Self::Copied)];
}

/// A back end, with the kernel that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Method {
    pub kind: Kind,
    pub kernel: Kernel,
}

impl Method {
    /// Its name in tables, which keep other kernels' figures apart.
    pub fn label(self) -> String {
        match self.kernel {
            Kernel::Folded => self.kind.name().into(),
            other => format!("{}-{}", self.kind.name(), other.name()),
        }
    }

    /// The same, for an audience.
    pub fn name(self) -> String {
        self.label().replace('-', " ")
    }
}

/// Finished fields: in a texture whenever there is a graphics device.
pub enum Computed<'a> {
    Texture(&'a Gpu, &'a FieldTexture),
    Memory(&'a Fields),
}

impl Computed<'_> {
    pub fn to_memory(&self) -> Result<Fields> {
        match self {
            Self::Texture(gpu, texture) => Readback::default().fields(gpu, texture),
            Self::Memory(fields) => Ok((*fields).clone()),
        }
    }
}

/// Back ends are started and then polled, so that a slow one holds up nothing else.
/// Dropping one cancels its work.
pub trait Backend {
    /// What it runs on, for people.
    fn device(&self) -> String;

    /// Begins a frame, abandoning any that is unfinished.
    fn start(&mut self, job: &Job) -> Result<()>;

    /// The started frame's fields if they are finished, or with `wait` once they are. Work that is
    /// recorded for the graphics device counts as finished: what reads it is recorded after it.
    fn poll(&mut self, wait: bool) -> Result<Option<Computed<'_>>>;

    /// Abandons the started frame, if it can be stopped.
    fn cancel(&mut self) {}

    /// The oldest measurement not yet taken. A device's arrive a frame or two late.
    fn timing(&mut self) -> Option<Timing>;
}

/// Starts a frame and waits for it.
pub fn compute<'a>(backend: &'a mut dyn Backend, job: &Job) -> Result<Computed<'a>> {
    backend.start(job)?;
    backend.poll(true)?.ok_or_else(|| crate::error::Error::failure("the back end dropped its frame"))
}

#[cfg(test)]
pub mod tests;
