//! The frame plan: all that needs f64, done once a frame on the host.
//!
//! Time and offsets are reduced here to a lattice cell modulo 256 and a fraction, so the kernels
//! are as exact after ten years as in the first second. The `repr(C)` types are also the GPUs'.

use bytemuck::{Pod, Zeroable};

use super::Job;
use super::lattice::Lattice;
use crate::field::{Field, Fractal, MAX_OCTAVES};

/// A lattice corner with z folded in: its share of a sample is `gx * dx + gy * dy + c`.
/// Corner (x, y) is entry `table[x].hash ^ y` of its octave's table.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Corner {
    pub gx: f32,
    pub gy: f32,
    pub c: f32,
    /// The permutation table's entry at this index.
    pub hash: u32,
}

/// Positions are fixed-point, 8 bits of cell and 24 of fraction: they wrap as the lattice does,
/// and are equally exact at any frequency.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Octave {
    /// The position of the first sample in x and y.
    pub origin: [u32; 2],
    /// From one sample to the next.
    pub step: [u32; 2],
    /// Sixteen more bits of `step`, which would otherwise drift across a wide canvas.
    pub step_low: [u32; 2],
    /// Cells per unit of a field's own coordinates.
    pub frequency: f32,
    pub amplitude: f32,
    /// The slice's position, for kernels that do not use the folded corners.
    pub z: u32,
    pub padding: [u32; 3],
}

impl Octave {
    /// The lattice cell of a column (`axis` 0) or a row (`axis` 1), and how far into it that lies.
    #[inline(always)]
    pub fn locate(&self, axis: usize, index: u32) -> (u8, f32) {
        let whole = self.origin[axis].wrapping_add(index.wrapping_mul(self.step[axis]));
        let position = whole.wrapping_add(index.wrapping_mul(self.step_low[axis]) >> 16);
        ((position >> 24) as u8, (position & 0xff_ffff) as f32 / 16_777_216.0)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct FieldPlan {
    pub size: [u32; 2],
    /// From one sample to the next, in the field's own coordinates.
    pub step: [f32; 2],
    pub warp_layer: [u32; 2],
    pub warp_strength: [f32; 2],
    pub layer: u32,
    pub octave_count: u32,
    /// Where the first octave's corners are in [`Plan::tables`].
    pub first_table: u32,
    /// Added to the sum of the octaves. The GPU kernels have it as a constant.
    pub bias: f32,
    pub octaves: [Octave; MAX_OCTAVES],
}

/// Reused from frame to frame for its memory and its permutations; no noise value carries over.
#[derive(Default)]
pub struct Plan {
    pub fields: Vec<FieldPlan>,
    /// One per octave of each field.
    pub tables: Vec<[Corner; 256]>,
    lattices: Vec<Lattice>,
}

impl Plan {
    pub fn update(&mut self, job: &Job) {
        self.fields.clear();
        self.tables.resize(job.fields.iter().map(|field| field.octaves).sum(), Zeroable::zeroed());
        let mut table = 0;
        for (layer, field) in job.fields.iter().enumerate() {
            let mut plan = FieldPlan::new(job, layer, table);
            let step = field.stretch.map(|stretch| stretch * job.grid.pitch);
            let across = |axis: usize| {
                job.grid.centre(axis, 0) * field.stretch[axis] + field.offset[axis] + field.drift[axis] * job.time
            };
            // Scaled in the crate's order, so that large coordinates round as they do there.
            let mut point =
                [across(0), across(1), field.offset[2] + field.speed * job.time].map(|axis| axis * field.frequency);
            let mut frequency = field.frequency;
            for (index, amplitude) in amplitudes(field).enumerate() {
                let steps = step.map(|step| fixed_point(step * frequency, 40));
                plan.octaves[index] = Octave {
                    origin: [point[0], point[1]].map(|axis| fixed_point(axis, 24) as u32),
                    step: steps.map(|step| (step >> 16) as u32),
                    step_low: steps.map(|step| (step & 0xffff) as u32),
                    frequency: frequency as f32,
                    amplitude: amplitude as f32,
                    z: fixed_point(point[2], 24) as u32,
                    padding: [0; 3],
                };
                self.fold(table, job.octave_seed(layer, index), point[2]);
                table += 1;
                point = point.map(|axis| axis * field.lacunarity);
                frequency *= field.lacunarity;
            }
            self.fields.push(plan);
        }
    }

    fn fold(&mut self, table: usize, seed: u32, z: f64) {
        if self.lattices.get(table).is_none_or(|lattice| lattice.seed != seed) {
            self.lattices.truncate(table);
            self.lattices.push(Lattice::new(seed));
        }
        self.lattices[table].fold_z(z.floor() as i64 as u8, z - z.floor(), &mut self.tables[table]);
    }

    /// A field's octaves, each with its corners.
    pub fn octaves(
        &self,
        layer: usize,
    ) -> impl DoubleEndedIterator<Item = (&Octave, &[Corner; 256])> + ExactSizeIterator {
        let field = &self.fields[layer];
        field.octaves[..field.octave_count as usize].iter().zip(&self.tables[field.first_table as usize..])
    }
}

impl FieldPlan {
    fn new(job: &Job, layer: usize, first_table: usize) -> Self {
        let field = &job.fields[layer];
        // An axis without a source reads the first layer, at no strength.
        let source = |axis: usize| {
            field.warp.and_then(|warp| Some((warp.sources[axis]? as u32, warp.strength as f32))).unwrap_or((0, 0.0))
        };
        Self {
            size: job.grid.size,
            step: field.stretch.map(|stretch| (stretch * job.grid.pitch) as f32),
            warp_layer: [source(0).0, source(1).0],
            warp_strength: [source(0).1, source(1).1],
            layer: layer as u32,
            octave_count: field.octaves as u32,
            first_table: first_table as u32,
            bias: if field.fractal == Fractal::Fbm { 0.0 } else { -1.0 },
            octaves: Zeroable::zeroed(),
        }
    }
}

/// `cells` modulo 256, with `bits` bits of fraction.
fn fixed_point(cells: f64, bits: u32) -> u64 {
    ((cells - (cells / 256.0).floor() * 256.0) * (1u64 << bits) as f64).round() as u64
}

/// Each octave's weight, with the crate's normalisation multiplied in. For clamped octave values v:
///
/// - fBm is `Σ a·v`;
/// - billow is `Σ a·|v| - 1`;
/// - ridged is `Σ a·Π(1 - |v|)² - 1`, the product running over this octave and the coarser ones.
fn amplitudes(field: &Field) -> impl Iterator<Item = f64> {
    let (count, persistence) = (field.octaves as i32, field.persistence);
    let total: f64 = (0..count).map(|octave| persistence.powi(octave)).sum();
    let (first, ratio) = match field.fractal {
        Fractal::Fbm => (1.0 / total, persistence),
        Fractal::Billow => (2.0 / total, persistence),
        Fractal::Ridged => {
            // The crate's divisor runs one octave further than its sum does.
            let (mut signal, mut divisor) = (1.0, 1.0);
            for octave in 1..=count {
                signal = (signal / 2f64.powi(octave)).min(1.0) * persistence.powi(octave);
                divisor += signal;
            }
            (2.0 / divisor, persistence / 2.0)
        }
    };
    (0..count).map(move |octave| first * ratio.powi(octave))
}
