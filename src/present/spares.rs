//! The devices of monitors that have gone, kept for those that come. Drivers do not give back all the
//! memory of a device that closes, and a laptop is docked and undocked for months.

use std::sync::{Arc, Mutex};

use crate::gpu::Gpu;
use crate::sync::lock;
use crate::system::guard;

/// Clones share the same list of devices.
#[derive(Clone, Default)]
pub struct SpareDevices(Arc<Mutex<Vec<Gpu>>>);

impl SpareDevices {
    /// Nothing else may use it from then on.
    pub fn keep(&self, gpu: Gpu) {
        if !gpu.is_tied_to_a_display() && works(&gpu) {
            lock(&self.0).push(gpu);
        }
    }

    /// Returns a spare device that still works. A suspend may have lost it, or it may be an external GPU that was
    /// unplugged.
    pub fn take(&self) -> Option<Gpu> {
        std::iter::from_fn(|| lock(&self.0).pop()).find(works)
    }
}

/// Only a submission reveals a lost device. It also frees what earlier work held.
fn works(gpu: &Gpu) -> bool {
    let submit_nothing = || {
        gpu.record(|_| ());
        gpu.wait()
    };
    guard(submit_nothing).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn a_device_is_handed_on_once_and_a_lost_one_never() {
        let (spares, sound, lost) = (SpareDevices::default(), Gpu::for_tests(), Gpu::for_tests());
        spares.keep(sound);
        spares.keep(lost.clone());
        lost.device.destroy();
        assert_eq!(spares.take().map(|gpu| gpu.wait()), Some(Ok(())));
        assert!(spares.take().is_none());
    }
}
