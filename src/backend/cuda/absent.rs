//! What stands for the `cuda` back end on systems for which NVIDIA makes no driver.

use std::sync::Arc;

use super::{Backend, Kernel};
use crate::error::{Error, Result};
use crate::gpu::Gpu;

pub enum Driver {}

impl Driver {
    pub fn load(_preferred: Option<[u8; 16]>) -> Result<Self> {
        Err(absent())
    }
}

fn absent() -> Error {
    Error::failure("CUDA exists only on Linux and Windows")
}

pub fn probe() -> Result<()> {
    Err(absent())
}

pub fn identity(_: &Gpu) -> Option<[u8; 16]> {
    None
}

pub fn open(driver: Arc<Driver>, _: Kernel, _: Option<&Gpu>, _must_copy: bool) -> Result<Box<dyn Backend>> {
    match *driver {}
}
