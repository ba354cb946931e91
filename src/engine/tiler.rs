//! Cutting a canvas into tiles that fit the device and the memory, with their margins and effects.

use std::cell::OnceCell;

use super::Pane;
use crate::error::{Error, Result};
use crate::frame::{Frame, View};
use crate::gpu::Gpu;
use crate::system::machine;

const STEP: u32 = 256;
const LARGEST: u32 = 4096;
/// Up to this size, free memory is not checked. That takes a millisecond, which a thumbnail need not spend.
const UNCHECKED_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct Tiler {
    /// It is read once, so that every frame of a video has the same tiles.
    spare_bytes: OnceCell<u64>,
}

impl Tiler {
    pub fn tiles(&self, gpu: Option<&Gpu>, canvas: [u32; 2], frame: impl Fn(View) -> Frame) -> Result<Vec<View>> {
        let first = |side: u32| frame(View { size: canvas.map(|length| length.min(side)), ..View::whole(canvas) });
        let fits_device = |side: u32| gpu.is_none_or(|gpu| gpu.fits(&first(side)));
        if !fits_device(STEP) {
            return Err(Error::failure(
                "at this size and zoom the look reaches further than this adapter's largest texture; lower either",
            ));
        }
        // The need is doubled, because a tile of another size is allocated before the last is freed, and drivers need
        // room too.
        let bytes = |side: u32| 2 * Pane::bytes_needed(&first(side));
        let spare = || *self.spare_bytes.get_or_init(|| machine::spare_memory().unwrap_or(u64::MAX));
        let fits = |&side: &u32| fits_device(side) && (bytes(side) <= UNCHECKED_BYTES || bytes(side) <= spare());
        let side = (1..=LARGEST / STEP).rev().map(|steps| steps * STEP).find(fits);
        let too_large = || machine::too_large(format_args!("--size {}x{}", canvas[0], canvas[1]), bytes(STEP), spare());
        Ok(View::tiles(canvas, side.ok_or_else(too_large)?).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::scene::Scene;

    #[test]
    fn tiles_shrink_to_fit_and_margins_count() {
        let tiles = |name: &str, canvas, mebibytes: u64| {
            let scene = Arc::new(Scene::built_in(name).unwrap());
            Tiler { spare_bytes: (mebibytes << 20).into() }
                .tiles(None, canvas, |view| Frame::new(scene.clone(), 0.0, view))
        };
        assert_eq!(
            [9000, 300].map(|spare| tiles("flat", [7680, 4320], spare).unwrap()[0].size),
            [[4096; 2], [2560; 2]]
        );
        assert!(tiles("flat", [16, 16384], 100).is_ok());
        assert!(tiles("flow", [16, 16384], 1000).unwrap_err().to_string().contains("MiB of memory"));
    }
}
