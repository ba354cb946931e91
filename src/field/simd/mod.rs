//! Our CPU kernel: one generic source for every instruction set, chosen at run time.
//!
//! Each thread walks down a band of rows, [`ROWS`] at a time, and keeps the rows that warps read in
//! its own cache. The destination is only written, in whole cache lines, so it can be a GPU's mapped memory.

mod cell;
mod clamp;
mod enlarged;
mod flat;
mod level;
mod output;
mod polynomial;
mod scanner;
mod warped;

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{dispatch, f32x16, prelude::*};
pub use level::InstructionSet;
use output::{Destination, Ring};

use super::fields::{LANES, Lanes};
use super::{Corner, Fields, Fractal, Job, Layer, MAX_FIELDS, Plan, Sheet, bands};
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

/// [`ROWS`] rows of sixteen columns of one field.
type Tile = [Lanes; ROWS];

/// The numbers of the bits that are set, the lowest first.
#[inline(always)]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = NonZero::new(mask)?.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(bit)
    })
}

#[inline(always)]
fn corner(table: &[Corner; 256], x: u8, y: u8) -> &Corner {
    &table[usize::from(table[usize::from(x)].hash as u8 ^ y)]
}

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

/// One thread's working memory for one layer.
#[derive(Default)]
struct LayerState {
    scanner: scanner::Scanner,
    window: enlarged::Window,
    ring: Ring,
    /// Whether the rows are written straight to the destination, and need no copying from `ring`.
    is_direct: bool,
}

pub struct Evaluator {
    instructions: InstructionSet,
    plan: Plan,
    /// One for each of the plan's fields.
    axes: Vec<flat::Axes>,
    coarse: Vec<Fields>,
    /// The working memory that no thread is using, kept for the next band.
    idle: Mutex<Vec<Vec<LayerState>>>,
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
            let mut states = lock(&self.idle).pop().unwrap_or_default();
            states.resize_with(self.axes.len(), Default::default);
            let own = &mut states[task.first..][..shape.fields];
            dispatch!(level, simd => self.band(simd, task, band * band_rows, own, out));
            lock(&self.idle).push(states);
        });
    }

    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, task: Task, first_row: usize, states: &mut [LayerState], out: &mut [f32]) {
        let (shape, axes) = (task.sheet.shape(), &self.axes[task.first..]);
        let vectors = shape.width.div_ceil(LANES);
        let is_source: [bool; MAX_FIELDS] =
            std::array::from_fn(|layer| layer < shape.fields && task.is_warp_source(layer));
        for (layer, (state, &Layer { field, from })) in states.iter_mut().zip(&task.sheet.layers).enumerate() {
            let has_spans = from.is_none() && task.job.fields[field].warp.is_none() && axes[layer].has_polynomial();
            let has_only_spans = has_spans && axes[layer].octaves.iter().all(|octave| octave.in_polynomial);
            state.is_direct = from.is_some() || has_only_spans && !is_source[layer];
            state.ring.resize(vectors, has_spans && !state.is_direct);
            state.scanner.restart(&axes[layer], first_row);
            state.window.restart();
        }

        let mut batch: warped::Batch = bytemuck::Zeroable::zeroed();
        for row in (0..out.len() / shape.stride()).step_by(ROWS) {
            if task.cancelled.load(Ordering::Relaxed) {
                return;
            }
            let top = first_row + row;
            for (layer, &Layer { field, from }) in task.sheet.layers.iter().enumerate() {
                let LayerState { scanner, window, ring, is_direct } = &mut states[layer];
                let mut out = Destination::new(out, shape, layer, row);
                if let Some(from) = from {
                    let tiles = if is_source[layer] { &mut ring.tiles[..] } else { &mut [] };
                    window.rows(simd, from, &self.coarse[usize::from(from.sheet)], top, tiles, &mut out);
                } else if task.job.fields[field].warp.is_none() {
                    scanner.rows(simd, &self.plan, &axes[layer], top, (ring, *is_direct), &mut out);
                }
            }

            // Copying a little of every layer between batches hides the stores' cache misses behind the warps.
            for first in (0..vectors).step_by(warped::BATCH) {
                let columns = first..vectors.min(first + warped::BATCH);
                for (layer, &Layer { field, .. }) in task.sheet.layers.iter().enumerate() {
                    let (earlier, [LayerState { ring, is_direct: false, .. }, ..]) = states.split_at_mut(layer) else {
                        continue;
                    };
                    let (tiles, field) = (&mut ring.at_mut(top)[columns.clone()], &task.job.fields[field]);
                    if field.warp.is_some() {
                        let (index, corner) = (task.first + layer, [(first * LANES) as u32, top as u32]);
                        let sources = self.plan.fields[index].warp_layer.map(|source| &earlier[source as usize].ring);
                        let pushes = sources.map(|ring| &ring.tiles[ring.range(top)][columns.clone()]);
                        batch.make(simd, &self.plan, (index, field.fractal), corner, pushes, tiles);
                    }
                    let mut out = Destination::new(out, shape, layer, row);
                    for (vector, tile) in columns.clone().zip(tiles) {
                        for (row, lanes) in tile.iter().enumerate() {
                            out.put(row, vector, lanes.load(simd));
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Grid;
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

    #[test]
    fn a_warp_beyond_the_precision_of_f32_stays_in_range() {
        for (strength, pitch) in [(1e3, 1e-12), (1e9, 1e-12), (-1e20, 1e-12), (1e9, 1e-3)] {
            let mut job = cases::built_in("warp", [70, 9], 12.3);
            job.fine.grid = Grid { origin: [0.3, 0.1], pitch, ..job.fine.grid };
            job.fields[2].warp.as_mut().unwrap().strength = strength;
            for instructions in InstructionSet::available() {
                let fields = compute(&mut Evaluator::new(instructions), &job);
                assert!((0..9).flat_map(|row| fields.row(2, row)).all(|value| value.abs() <= 1.0), "{strength}");
            }
        }
    }

    #[cfg(feature = "threads")]
    #[test]
    fn the_number_of_threads_changes_no_bit() {
        for name in ["flat", "warp"] {
            let job = cases::built_in(name, [301, 777], 12.3);
            let [one, five] = [1, 5].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| compute(&mut Evaluator::new(InstructionSet::best()), &job))
            });
            assert_eq!(one.max_error(&five), 0.0, "{name}");
        }
    }
}
