//! What stands for the `cuda` back end on systems for which NVIDIA makes no driver.

use super::{Availability, Backend, CudaRoute};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::render::Kernel;

const ABSENT: &str = "CUDA exists only on Linux and Windows";

pub struct Cuda;

impl Cuda {
    pub fn new(_: Option<&Gpu>, _: Option<CudaRoute>) -> Self {
        Self
    }

    pub fn availability(&mut self) -> Availability {
        Availability::Missing(ABSENT.into())
    }

    #[cfg(test)]
    pub fn has_started(&self) -> bool {
        false
    }

    pub fn start(&mut self) {}

    pub fn open(&mut self, _: Kernel) -> Result<Box<dyn Backend>> {
        Err(Error::failure(ABSENT))
    }
}
