//! Holding back any picture that would make the screen flash more than three times a second.

use std::time::Instant;

use super::{Picture, Pixels};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::render::{Mix, Probe};
use crate::scene::colour;
use crate::timing::flashes::{Flashes, Grid, grid_of};

/// With more pictures than this under way, it waits for the device.
const MOST_PENDING: usize = 2;

#[derive(Default)]
pub struct FlashGuard {
    flashes: Flashes,
    probe: Option<Probe<Instant>>,
}

impl FlashGuard {
    /// Whether the picture may be shown now. It waits for the device only when the limit is near.
    pub fn admits(&mut self, gpu: Option<&Gpu>, mix: Mix<Picture>, now: Instant) -> Result<bool> {
        let Some((gpu, painted)) = gpu.zip(mix.filter_map(Picture::texture)) else {
            return Ok(self.flashes.admit(now, &grid_in_memory(mix)));
        };
        let probe = self.probe.get_or_insert_with(|| Probe::new(&gpu.pipelines));
        while let Some((grid, shown_at)) = probe.take() {
            self.flashes.admit(shown_at, &grid);
        }
        gpu.record(|encoder| probe.record(encoder, painted, now));
        let mut is_safe = true;
        if probe.pending() > MOST_PENDING || self.flashes.is_near_limit(now, probe.pending()) {
            gpu.wait()?;
            while let Some((grid, shown_at)) = probe.take() {
                is_safe = self.flashes.admit(shown_at, &grid);
            }
        }
        Ok(is_safe)
    }
}

fn grid_in_memory(Mix { picture, leaving }: Mix<Picture>) -> Grid {
    let decoded = colour::linear_levels().map(|light| light as f32);
    let reduce = |picture: Picture| match picture {
        Picture::Finished(pixels) => {
            grid_of(pixels.size, |x, y| Pixels::unpack(pixels.row(y)[x]).map(|level| decoded[usize::from(level)]))
        }
        Picture::Light(light) => {
            grid_of(light.size, |x, y| std::array::from_fn(|channel| light.row(y)[x][channel].into()))
        }
        Picture::Texture(_) => Grid::new(),
    };
    let mut grid = reduce(picture);
    if let Some((leaving, share)) = leaving {
        for (value, under) in grid.as_flattened_mut().iter_mut().zip(reduce(leaving).as_flattened()) {
            *value += share as f32 * (under - *value);
        }
    }
    grid
}
