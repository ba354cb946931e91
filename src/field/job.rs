//! What a back end is asked for: which fields, on which grids.

use super::{Field, Shape};

/// Where a rectangle of samples lies on the canvas, in canvas heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Columns and rows.
    pub size: [u32; 2],
    /// The top left corner of the first sample.
    pub origin: [f64; 2],
    /// The side of one sample.
    pub pitch: f64,
}

impl Grid {
    /// One sample per pixel of a whole canvas.
    #[cfg(test)]
    pub fn canvas(size: [u32; 2]) -> Self {
        Self { size, origin: [0.0; 2], pitch: 1.0 / f64::from(size[1]) }
    }

    /// The centre of a column (`axis` 0) or a row (`axis` 1).
    pub fn centre(&self, axis: usize, index: usize) -> f64 {
        self.origin[axis] + (index as f64 + 0.5) * self.pitch
    }
}

/// Everything that decides one frame's fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub fields: Vec<Field>,
    pub seed: u32,
    pub time: f64,
    /// What `fine` is enlarged from, the coarsest first.
    pub coarse: Vec<Sheet>,
    /// What the back end delivers.
    pub fine: Sheet,
}

/// Some fields on one grid, in the scene's order. It has the sources of every warp that it computes.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    pub grid: Grid,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    pub field: usize,
    /// `None` for a layer that is computed at each of its samples.
    pub from: Option<Enlargement>,
}

/// Where a layer is interpolated from: a cubic through four samples each way. GPUs read it too.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Enlargement {
    /// The distance from the coarse sheet's second sample to this layer's first, in this layer's samples.
    pub start: [u32; 2],
    /// The spacing of the coarse sheet in this layer's samples: 2, 4 or 8.
    pub step: u32,
    pub sheet: u16,
    pub layer: u16,
}

impl Enlargement {
    /// The first of the four coarse samples round one of our columns (`axis` 0) or rows, and their weights.
    pub fn taps(&self, axis: usize, index: usize) -> (usize, [f64; 4]) {
        let (place, step) = (self.start[axis] as usize + index, self.step as usize);
        (place / step, cubic_weights((place % step) as f64 / step as f64))
    }
}

/// The Lagrange interpolation weights for a point `t` of the way from the second sample to the third.
pub(super) fn cubic_weights(t: f64) -> [f64; 4] {
    let (inner, outer) = (t * (1.0 - t) / 6.0, (1.0 + t) * (2.0 - t) / 2.0);
    [inner * (t - 2.0), outer * (1.0 - t), outer * t, inner * (-1.0 - t)]
}

impl Job {
    /// Every field at every sample.
    pub fn exact(fields: Vec<Field>, seed: u32, time: f64, grid: Grid) -> Self {
        let layers = (0..fields.len()).map(|field| Layer { field, from: None }).collect();
        Self { fields, seed, time, coarse: Vec::new(), fine: Sheet { grid, layers } }
    }

    pub fn shape(&self) -> Shape {
        self.fine.shape()
    }

    /// In the order in which they are made.
    pub fn sheets(&self) -> impl Iterator<Item = &Sheet> {
        self.coarse.iter().chain([&self.fine])
    }

    /// Whether memory of these shapes suits its sheets.
    pub fn has_shapes(&self, shapes: impl Iterator<Item = Shape>) -> bool {
        self.sheets().map(Sheet::shape).eq(shapes)
    }

    /// The seed of one octave of one field.
    pub fn octave_seed(&self, field: usize, octave: usize) -> u32 {
        self.seed.wrapping_add((16 * field + octave) as u32)
    }
}

impl Sheet {
    pub fn shape(&self) -> Shape {
        Shape { width: self.grid.size[0] as usize, height: self.grid.size[1] as usize, fields: self.layers.len() }
    }

    /// The index of a field's layer. For a field that is not in this sheet, it is that of a neighbouring layer.
    pub fn layer_of(&self, field: usize) -> usize {
        self.layers.iter().rposition(|layer| layer.field <= field).unwrap_or(0)
    }
}
