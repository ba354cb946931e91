//! The `cuda` back end: `shaders/field.cu`, embedded as PTX, so that users need only the driver.

#![expect(unsafe_code, reason = "the CUDA driver is a C library")]

mod copied;
mod driver;
mod launcher;
mod shared;

use std::sync::Arc;

pub use driver::{Driver, probe};

use super::threaded::Threaded;
use super::{Backend, Kernel};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::sharing::Exporter;

/// The UUID by which CUDA knows this graphics device, if the two can share.
pub fn identity(gpu: &Gpu) -> Option<[u8; 16]> {
    Exporter::new(gpu).ok().map(|exporter| exporter.uuid())
}

/// Shares the texture if it can, and otherwise copies.
pub fn open(driver: Arc<Driver>, kernel: Kernel, gpu: Option<&Gpu>, must_copy: bool) -> Result<Box<dyn Backend>> {
    let sharing = match gpu {
        _ if must_copy => Err(Error::failure("as asked")),
        Some(gpu) => shared::SharedRoute::new(driver.clone(), kernel, gpu),
        None => Err(Error::failure("there is no graphics device")),
    };
    match sharing {
        Ok(shared) => Ok(Box::new(shared)),
        Err(why) => {
            let device = format!("{}, copied ({why})", driver.name);
            Ok(Box::new(Threaded::new(device, copied::CopiedRoute::new(driver, kernel)?, 1, gpu)?))
        }
    }
}
