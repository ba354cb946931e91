//! Our CPU kernel: one generic source for every instruction set, chosen at run time.
//!
//! Each thread walks down a band of rows, [`ROWS`] at a time. It makes those rows of every field in
//! its own cache, where warps find their sources, and then copies them out. The destination is
//! only written, in long runs, so it can be a GPU's mapped memory.

mod enlarged;
mod flat;
mod level;
mod polynomial;
mod scanner;
mod warped;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{dispatch, f32x16, prelude::*};
pub use level::InstructionSet;

use super::fields::{LANES, Lanes};
use super::{Fields, Fractal, Job, Layer, MAX_FIELDS, Plan, Sheet, bands};
use crate::error::Result;
use crate::sync::lock;

/// Rows made together: the side of a warped field's square block.
const ROWS: usize = 4;
impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, values: f32x16<S>) {
        values.store_array(&mut self.0);
    }
}

/// The `index`th register's worth of a row. Loops that keep many values live use the processor's
/// own width, because sixteen lanes of each would not fit in its registers.
#[inline(always)]
fn register<S: Simd>(simd: S, row: &[Lanes], index: usize) -> S::f32s {
    let values: &[f32] = bytemuck::cast_slice(row);
    S::f32s::from_slice(simd, &values[index * S::f32s::LEN..][..S::f32s::LEN])
}

#[inline(always)]
fn set_register<S: Simd>(lanes: &mut Lanes, index: usize, values: S::f32s) {
    values.store_slice(&mut lanes.0[index * S::f32s::LEN..][..S::f32s::LEN]);
}

#[inline(always)]
fn registers_per_vector<S: Simd>() -> usize {
    LANES / S::f32s::LEN
}

/// [`ROWS`] rows of sixteen columns of one field.
type Tile = [Lanes; ROWS];

/// 6t⁵ - 15t⁴ + 10t³, written about its middle: in f32 that loses a tenth as much to rounding.
#[inline(always)]
fn fade<S: Simd>(t: f32x16<S>) -> f32x16<S> {
    let s = t - 0.5;
    let square = s * s;
    s.mul_add(square.mul_add(square.mul_add(6.0, -5.0), 1.875), 0.5)
}

/// Adds one octave to the sum of the finer ones. Going from fine to coarse turns the ridged
/// fractal's running weight into a plain product.
#[inline(always)]
fn accumulate<S: Simd>(fractal: Fractal, sum: f32x16<S>, noise: f32x16<S>, amplitude: f32) -> f32x16<S> {
    match fractal {
        Fractal::Fbm => noise.max(-1.0).min(1.0).mul_add(amplitude, sum),
        Fractal::Billow => noise.abs().min(1.0).mul_add(amplitude, sum),
        Fractal::Ridged => {
            let ridge = noise.abs().min(1.0) - 1.0;
            (sum + amplitude) * (ridge * ridge)
        }
    }
}

/// Calls `$body` with `$fractal` as a constant, so that each fractal gets a loop without branches.
macro_rules! for_fractal {
    ($value:expr, $fractal:ident => $body:expr) => {
        match $value {
            Fractal::Fbm => {
                let $fractal = Fractal::Fbm;
                $body
            }
            Fractal::Billow => {
                let $fractal = Fractal::Billow;
                $body
            }
            Fractal::Ridged => {
                let $fractal = Fractal::Ridged;
                $body
            }
        }
    };
}
use for_fractal;

/// Where [`ROWS`] rows of one field go. Rows beyond the canvas are empty.
struct Destination<'a>([&'a mut [[f32; LANES]]; ROWS]);

impl<'a> Destination<'a> {
    #[inline(always)]
    fn new(out: &'a mut [f32], stride: usize, vectors: usize) -> Self {
        let mut rows = out.chunks_mut(stride).map(|row| &mut row.as_chunks_mut().0[..vectors]);
        Self(std::array::from_fn(|_| rows.next().unwrap_or_default()))
    }

    fn nowhere() -> Self {
        Self(Default::default())
    }

    #[inline(always)]
    fn put<S: Simd>(&mut self, row: usize, vector: usize, values: f32x16<S>) {
        if let Some(out) = self.0[row].get_mut(vector) {
            values.store_array(out);
        }
    }

    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, tiles: &[Tile]) {
        for (vector, tile) in tiles.iter().enumerate() {
            for (row, lanes) in tile.iter().enumerate() {
                self.put(row, vector, lanes.load(simd));
            }
        }
    }
}

/// One thread's working memory for one layer.
#[derive(Default)]
struct Walker {
    scanner: scanner::Scanner,
    window: enlarged::Window,
    /// The current rows.
    tiles: Vec<Tile>,
}

pub struct Evaluator {
    instructions: InstructionSet,
    plan: Plan,
    /// One for each of the plan's fields, as each workspace has a walker.
    axes: Vec<flat::Axes>,
    coarse: Vec<Fields>,
    idle: Mutex<Vec<Vec<Walker>>>,
}

/// A sheet being made. `first` is where its layers begin among the plan's fields.
#[derive(Clone, Copy)]
struct Task<'a> {
    job: &'a Job,
    sheet: &'a Sheet,
    first: usize,
    cancelled: &'a AtomicBool,
}

impl Task<'_> {
    fn is_warp_source(self, layer: usize) -> bool {
        let computed = self.sheet.layers.iter().filter(|layer| layer.from.is_none());
        let mut pushes = computed.filter_map(|layer| self.job.fields[layer.field].warp).flat_map(|warp| warp.pushes());
        pushes.any(|(source, _)| source == self.sheet.layers[layer].field)
    }
}

impl Evaluator {
    pub fn new(instructions: InstructionSet) -> Self {
        Self { instructions, plan: Plan::default(), axes: Vec::new(), coarse: Vec::new(), idle: Mutex::default() }
    }

    /// Fills `out`, laid out as [`Job::shape`] says.
    pub fn compute(&mut self, job: &Job, out: &mut [f32], cancelled: &AtomicBool) -> Result<()> {
        self.plan.update(job);
        self.axes.resize_with(self.plan.fields.len(), Default::default);
        self.coarse.resize_with(job.coarse.len(), Fields::default);
        let mut first = 0;
        for (index, sheet) in job.coarse.iter().enumerate() {
            let mut fields = std::mem::take(&mut self.coarse[index]).with_shape(sheet.shape())?;
            self.fill(Task { job, sheet, first, cancelled }, fields.values_mut());
            self.coarse[index] = fields;
            first += sheet.layers.len();
        }
        self.fill(Task { job, sheet: &job.fine, first, cancelled }, out);
        Ok(())
    }

    fn fill(&mut self, task: Task, out: &mut [f32]) {
        let (shape, level) = (task.sheet.shape(), self.instructions.level);
        for (layer, index) in task.sheet.layers.iter().zip(task.first..) {
            let field = &task.job.fields[layer.field];
            if field.warp.is_none() {
                dispatch!(level, simd => self.axes[index].update(simd, &self.plan, index, field.fractal));
            }
        }

        // Every band starts by folding each octave anew, so bands are as tall as balance allows.
        let threads = bands::threads();
        let band_count = if threads == 1 { 1 } else { 4 * threads };
        let band_rows = shape.height.div_ceil(band_count).next_multiple_of(4 * ROWS);
        bands::for_each(out, band_rows * shape.stride(), |band, out| {
            let mut walkers = lock(&self.idle).pop().unwrap_or_default();
            walkers.resize_with(self.axes.len(), Default::default);
            let own = &mut walkers[task.first..][..shape.fields];
            dispatch!(level, simd => self.band(simd, task, band * band_rows, own, out));
            lock(&self.idle).push(walkers);
        });
    }

    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, task: Task, first_row: usize, walkers: &mut [Walker], out: &mut [f32]) {
        let (shape, axes) = (task.sheet.shape(), &self.axes[task.first..]);
        let vectors = shape.width.div_ceil(LANES);
        let is_source: [bool; MAX_FIELDS] =
            std::array::from_fn(|layer| layer < shape.fields && task.is_warp_source(layer));
        for (walker, axes) in walkers.iter_mut().zip(axes) {
            walker.tiles.resize(vectors, Tile::default());
            walker.scanner.restart(axes);
            walker.window.restart();
        }

        for (group, out) in out.chunks_mut(ROWS * shape.stride()).enumerate() {
            if task.cancelled.load(Ordering::Relaxed) {
                return;
            }
            let top = first_row + group * ROWS;
            for (layer, &Layer { field, from }) in task.sheet.layers.iter().enumerate() {
                let (earlier, rest) = walkers.split_at_mut(layer);
                let (Walker { scanner, window, tiles }, field) = (&mut rest[0], &task.job.fields[field]);
                let mut out = Destination::new(&mut out[layer * shape.pitch()..], shape.stride(), vectors);
                if let Some(from) = from {
                    let tiles = if is_source[layer] { &mut tiles[..] } else { &mut [] };
                    window.rows(simd, from, &self.coarse[usize::from(from.sheet)], top, tiles, &mut out);
                } else if field.warp.is_none() {
                    scanner.rows(simd, &self.plan, &axes[layer], top, (tiles, is_source[layer]), &mut out);
                } else {
                    let index = task.first + layer;
                    let pushes = self.plan.fields[index].warp_layer.map(|source| &earlier[source as usize].tiles[..]);
                    warped::rows(simd, &self.plan, index, field.fractal, top, pushes, tiles);
                    out.copy(simd, tiles);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::cases;

    fn compute(evaluator: &mut Evaluator, job: &Job) -> Fields {
        let mut fields = Fields::new(job.shape()).unwrap();
        evaluator.compute(job, fields.values_mut(), &AtomicBool::new(false)).unwrap();
        fields
    }

    #[test]
    fn every_instruction_set_matches_the_crate() {
        for instructions in InstructionSet::available() {
            println!("testing {}", instructions.name);
            let mut evaluator = Evaluator::new(instructions);
            cases::hold_against_the_crate(200, |job| compute(&mut evaluator, job));
        }
    }

    #[cfg(feature = "threads")]
    #[test]
    fn the_number_of_threads_changes_no_bit() {
        let job = cases::built_in("warp", [301, 777], 12.3);
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| compute(&mut Evaluator::new(InstructionSet::best()), &job))
        });
        assert!((0..3).all(|layer| one.max_difference(&five, layer) == 0.0));
    }
}
