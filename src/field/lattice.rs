//! The random lattice of one octave, as the `noise` crate makes it, and its folding along z.

use noise::permutationtable::{NoiseHasher, PermutationTable};

/// A lattice corner with z folded in: its share of a sample is `gx * dx + gy * dy + c`.
/// Corner (x, y) is entry `table[x].hash ^ y` of its octave's table.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Corner {
    pub gx: f32,
    pub gy: f32,
    pub c: f32,
    /// The permutation table's entry at this index.
    pub hash: u32,
}

/// Stretches Perlin noise's natural range of ±√3/2 to ±1.
const SCALE: f64 = 1.154_700_538_379_251_5;

/// The gradient for the low four bits of a hash.
#[rustfmt::skip]
const GRADIENTS: [[i8; 3]; 16] = [
    [1, 1, 0], [-1, 1, 0], [1, -1, 0], [-1, -1, 0],
    [1, 0, 1], [-1, 0, 1], [1, 0, -1], [-1, 0, -1],
    [0, 1, 1], [0, -1, 1], [0, 1, -1], [0, -1, -1],
    [1, 1, 0], [-1, 1, 0], [0, -1, 1], [0, -1, -1],
];

pub fn fade(t: f64) -> f64 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

pub struct Lattice {
    pub seed: u32,
    permutation: [u8; 256],
}

impl Lattice {
    pub fn new(seed: u32) -> Self {
        // The crate's table is private, but the hash of one coordinate is that entry.
        let table = PermutationTable::new(seed);
        Self { seed, permutation: std::array::from_fn(|index| table.hash(&[index as isize]) as u8) }
    }

    pub fn gradient(&self, point: [i64; 3]) -> [i8; 3] {
        let hash =
            point.into_iter().fold(0, |hash: u8, coordinate| self.permutation[usize::from(hash ^ coordinate as u8)]);
        GRADIENTS[usize::from(hash & 15)]
    }

    /// Step 1: blends the lattice planes on either side of the slice at `cell + dz`.
    ///
    /// The hash of (x, y, z) is `p[p[p[x] ^ y] ^ z]`, so x and y matter only through the byte
    /// `p[x] ^ y`, and 256 corners describe the whole endless slice.
    pub fn fold_z(&self, cell: u8, dz: f64, corners: &mut [Corner; 256]) {
        // (gx, gy, c) and a spare lane, so that adding two planes is one vector instruction.
        let plane = |weight: f64, dz: f64| {
            let (slope, rise) = ((weight * SCALE) as f32, (weight * SCALE * dz) as f32);
            GRADIENTS.map(|[x, y, z]| [f32::from(x) * slope, f32::from(y) * slope, f32::from(z) * rise, 0.0])
        };
        let (near, far) = (plane(1.0 - fade(dz), dz), plane(fade(dz), dz - 1.0));
        let gradient = |hash: u8, z: u8| usize::from(self.permutation[usize::from(hash ^ z)] & 15);
        for (corner, &hash) in corners.iter_mut().zip(&self.permutation) {
            let (near, far) = (&near[gradient(hash, cell)], &far[gradient(hash, cell.wrapping_add(1))]);
            *corner = bytemuck::cast::<[f32; 4], _>(std::array::from_fn(|lane| near[lane] + far[lane]));
            corner.hash = hash.into();
        }
    }
}
