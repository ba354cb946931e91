//! The frame plan: all that needs f64, done once a frame on the host.
//!
//! Time and offsets are reduced here to a lattice cell modulo 256 and a fraction, so the kernels
//! are as exact after ten years as in the first second. The GPU kernels read the `repr(C)` types too.

use bytemuck::{Pod, Zeroable};

use super::lattice::Lattice;
use super::{Corner, Enlargement, Fractal, Job, MAX_FIELDS, MAX_OCTAVES, Sheet};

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
    /// For a layer that is enlarged, which needs only `size` and `layer` besides.
    pub coarse: Enlargement,
}

/// Reused from frame to frame for its memory and its permutations; no noise value carries over.
#[derive(Default)]
pub struct Plan {
    /// One per layer of each sheet.
    pub fields: Vec<FieldPlan>,
    /// One per octave of each field that is computed.
    pub tables: Vec<[Corner; 256]>,
    lattices: Vec<Lattice>,
}

impl Plan {
    pub fn update(&mut self, job: &Job) {
        let is_used = |field: &usize| job.sheets().any(|sheet| sheet.layers.iter().any(|layer| layer.field == *field));
        let used = || (0..job.fields.len()).filter(is_used);
        self.tables.resize(used().map(|index| job.fields[index].octaves).sum(), Zeroable::zeroed());
        let (mut first_tables, mut table) = ([0; MAX_FIELDS], 0);
        for index in used() {
            let field = &job.fields[index];
            first_tables[index] = table;
            for (octave, z) in field.in_each_octave(field.offset[2] + field.speed * job.time).enumerate() {
                self.fold(table, job.octave_seed(index, octave), z);
                table += 1;
            }
        }
        self.fields.clear();
        for sheet in job.sheets() {
            let plan = |layer: usize| FieldPlan::new(job, sheet, layer, first_tables[sheet.layers[layer].field]);
            self.fields.extend((0..sheet.layers.len()).map(plan));
        }
    }

    fn fold(&mut self, table: usize, seed: u32, z: f64) {
        if self.lattices.get(table).is_none_or(|lattice| lattice.seed != seed) {
            self.lattices.truncate(table);
            self.lattices.push(Lattice::new(seed));
        }
        self.lattices[table].fold_z(z.floor() as i64 as u8, z - z.floor(), &mut self.tables[table]);
    }

    /// The octaves of one of [`Self::fields`], each with its corners.
    pub fn octaves(
        &self,
        index: usize,
    ) -> impl DoubleEndedIterator<Item = (&Octave, &[Corner; 256])> + ExactSizeIterator {
        let field = &self.fields[index];
        field.octaves[..field.octave_count as usize].iter().zip(&self.tables[field.first_table as usize..])
    }
}

impl FieldPlan {
    fn new(job: &Job, sheet: &Sheet, layer: usize, first_table: usize) -> Self {
        let (field, grid) = (&job.fields[sheet.layers[layer].field], &sheet.grid);
        let pushes = field.warp.map_or([(0, 0.0); 2], |warp| warp.pushes());
        let step = field.stretch.map(|stretch| stretch * grid.pitch);
        let across = |axis: usize| {
            grid.centre(axis, 0) * field.stretch[axis] + field.offset[axis] + field.drift[axis] * job.time
        };
        let [xs, ys, zs, frequencies] =
            [across(0), across(1), field.offset[2] + field.speed * job.time, 1.0].map(|at| field.in_each_octave(at));
        let mut octaves = [Octave::zeroed(); MAX_OCTAVES];
        let each = xs.zip(ys).zip(zs).zip(frequencies).zip(field.amplitudes());
        for (octave, ((((x, y), z), frequency), amplitude)) in octaves.iter_mut().zip(each) {
            let steps = step.map(|step| fixed_point(step * frequency, 40));
            *octave = Octave {
                origin: [x, y].map(|axis| fixed_point(axis, 24) as u32),
                step: steps.map(|step| (step >> 16) as u32),
                step_low: steps.map(|step| (step & 0xffff) as u32),
                frequency: frequency as f32,
                amplitude: amplitude as f32,
                z: fixed_point(z, 24) as u32,
                padding: [0; 3],
            };
        }
        Self {
            size: grid.size,
            step: step.map(|step| step as f32),
            warp_layer: pushes.map(|(source, _)| sheet.layer_of(source) as u32),
            warp_strength: pushes.map(|(_, strength)| strength as f32),
            layer: layer as u32,
            octave_count: field.octaves as u32,
            first_table: first_table as u32,
            bias: if field.fractal == Fractal::Fbm { 0.0 } else { -1.0 },
            octaves,
            coarse: sheet.layers[layer].from.unwrap_or(Zeroable::zeroed()),
        }
    }
}

/// `cells` modulo 256, with `bits` bits of fraction.
fn fixed_point(cells: f64, bits: u32) -> u64 {
    ((cells - (cells / 256.0).floor() * 256.0) * (1u64 << bits) as f64).round() as u64
}
