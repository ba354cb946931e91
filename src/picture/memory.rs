//! The two forms of a picture in main memory.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::error::Result;
use crate::gpu::{Gpu, Readback};
use crate::scene::colour;

/// Rows of values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Raster<T> {
    pub size: [u32; 2],
    pub values: Vec<T>,
}

/// `0x00RRGGBB`, as softbuffer takes them.
pub type Pixels = Raster<u32>;

/// Linear light, in which 1 is white, laid out as in a texture. The fourth channel means nothing.
pub type Light = Raster<[f16; 4]>;

impl<T: Clone + Default> Raster<T> {
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
        self.values.resize(size[0] as usize * size[1] as usize, T::default());
        self.values.shrink_to_fit();
    }

    /// By the nearest values, which is good enough for a picture that is about to be replaced.
    pub(super) fn stretch(&mut self, size: [u32; 2]) {
        if size != self.size {
            let nearest = |axis: usize, at: u32| at as usize * self.size[axis] as usize / size[axis] as usize;
            let rows = (0..size[1]).map(|y| self.row(nearest(1, y)));
            let values = rows.flat_map(|row| (0..size[0]).map(|x| row[nearest(0, x)].clone())).collect();
            *self = Self { size, values };
        }
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.size[0] as usize..][..self.size[0] as usize]
    }
}

impl Pixels {
    pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
        u32::from_be_bytes([0, red, green, blue])
    }

    pub fn unpack(pixel: u32) -> [u8; 3] {
        let [_, red, green, blue] = pixel.to_be_bytes();
        [red, green, blue]
    }
}

impl Light {
    pub fn texel([red, green, blue]: [f64; 3]) -> [f16; 4] {
        [red, green, blue, 1.0].map(f16::from_f64)
    }

    pub(super) fn decode(&mut self, pixels: &Pixels) {
        let light = colour::linear_levels().map(f16::from_f64);
        self.resize(pixels.size);
        for (texel, &pixel) in self.values.iter_mut().zip(&pixels.values) {
            let [red, green, blue] = Pixels::unpack(pixel).map(|level| light[usize::from(level)]);
            *texel = [red, green, blue, f16::ONE];
        }
    }

    /// Becomes `picture` with `share` of `leaving` mixed in. Just after a resize the two may differ
    /// in size, and then there is no mixing.
    pub(super) fn mix(&mut self, picture: &Self, leaving: &Self, share: f64) {
        const BATCH: usize = 1024;
        if picture.size != leaving.size {
            return self.clone_from(picture);
        }
        self.resize(picture.size);
        let [above, below] = [picture, leaving].map(|light| light.values.as_flattened().chunks(BATCH));
        let (mut mixed, mut under) = ([0.0; BATCH], [0.0; BATCH]);
        for (out, (above, below)) in self.values.as_flattened_mut().chunks_mut(BATCH).zip(above.zip(below)) {
            above.convert_to_f32_slice(&mut mixed[..out.len()]);
            below.convert_to_f32_slice(&mut under[..out.len()]);
            for (mixed, under) in mixed.iter_mut().zip(&under) {
                *mixed += share as f32 * (under - *mixed);
            }
            out.convert_from_f32_slice(&mixed[..out.len()]);
        }
    }
}

/// Reads the `Rgba8Unorm` picture that `readback` has recorded into `out`, as [`Pixels`] has them.
pub fn read_pixels(gpu: &Gpu, readback: &Readback, out: &mut [u32]) -> Result<()> {
    readback.rows(gpu, |row, bytes| {
        let (texels, _) = bytes.as_chunks();
        for (pixel, &[red, green, blue, _]) in out[row * texels.len()..].iter_mut().zip(texels) {
            *pixel = Pixels::pack([red, green, blue]);
        }
    })
}
