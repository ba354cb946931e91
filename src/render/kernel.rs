//! Which GPU entry point computes a field, and over what grid. The WGSL and the CUDA agree on both.

use std::ops::Range;

use crate::field::{Field, Fractal, Job, MAX_OCTAVES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    #[default]
    Folded,
    /// A thread a pixel, eight hashes an octave.
    Textbook,
    /// Writes every pixel and computes nothing: the floor in benchmarks, not a field.
    Fill,
    /// These two show what divergence costs, and compute no scene's field. Each pixel takes one of three equally
    /// long branches, which is the same for neighbouring threads in the first, and differs in the second.
    BranchByRow,
    BranchByColumn,
}

impl Kernel {
    #[cfg(all(test, feature = "app"))]
    pub const ALL: [Self; 5] = [Self::Folded, Self::Textbook, Self::Fill, Self::BranchByRow, Self::BranchByColumn];

    pub fn name(self) -> &'static str {
        match self {
            Self::Folded => "folded",
            Self::Textbook => "textbook",
            Self::Fill => "fill",
            Self::BranchByRow => "branch-by-row",
            Self::BranchByColumn => "branch-by-column",
        }
    }

    /// In order. On a small grid, waiting for one layer before the next takes longer than either does.
    pub fn batches(self, job: &Job) -> Vec<Batch> {
        let (mut batches, mut first): (Vec<Batch>, usize) = (Vec::new(), 0);
        for (index, sheet) in job.sheets().enumerate() {
            for (layer, place) in sheet.layers.iter().zip(first..) {
                let (field, source) = (&job.fields[layer.field], layer.from.map(|from| usize::from(from.sheet)));
                let entry = if source.is_some() { Entry::ENLARGING } else { self.entry(field) };
                let pushes = field.warp.filter(|_| source.is_none()).into_iter().flat_map(|warp| warp.pushes());
                let last_read = pushes.map(|(field, _)| first + sheet.layer_of(field)).max();
                let is_alike = |batch: &&mut Batch| (batch.entry, batch.sheet, batch.source) == (entry, index, source);
                if let Some(batch) =
                    batches.last_mut().filter(is_alike).filter(|batch| last_read < Some(batch.plans.start))
                {
                    batch.plans.end += 1;
                    continue;
                }
                let [width, height] = sheet.grid.size;
                let workgroups =
                    [width.div_ceil(entry.threads[0]), height.div_ceil(entry.threads[1] * entry.rows_per_thread)];
                batches.push(Batch { entry, workgroups, plans: place..place + 1, sheet: index, source });
            }
            first += sheet.layers.len();
        }
        batches
    }

    pub fn entry(self, field: &Field) -> Entry {
        let warped = field.warp.is_some();
        let (function, threads, rows_per_thread) = match self {
            Self::Folded if warped => ("warped_field", [COLUMNS, 1], WARPED_ROWS),
            Self::Folded => ("flat_field", [COLUMNS, 1], FLAT_ROWS),
            Self::Textbook => ("textbook_field", [16, 8], 1),
            Self::Fill => ("fill_field", [COLUMNS, 1], FLAT_ROWS),
            Self::BranchByRow => ("branch_by_row", [COLUMNS, 1], 1),
            Self::BranchByColumn => ("branch_by_column", [COLUMNS, 1], 1),
        };
        let branches = matches!(self, Self::BranchByRow | Self::BranchByColumn);
        // Few sizes, because each is a kernel of its own in the PTX.
        let octaves = (function == "flat_field")
            .then(|| if field.octaves <= 8 { field.octaves.next_multiple_of(2) } else { MAX_OCTAVES });
        Entry {
            octaves,
            function,
            fractal: if branches { Fractal::Fbm } else { field.fractal },
            reads_warp: warped && self == Self::Textbook,
            threads,
            rows_per_thread,
        }
    }
}

const COLUMNS: u32 = 64;
const FLAT_ROWS: u32 = 48;
const WARPED_ROWS: u32 = 6;
const ENLARGED_ROWS: u32 = 32;

/// Layers that have one entry point, and read none of each other.
pub struct Batch {
    pub entry: Entry,
    /// For each layer.
    pub workgroups: [u32; 2],
    /// Among the plan's fields.
    pub plans: Range<usize>,
    /// The sheet that it writes, and the one that it enlarges, if it does.
    pub sheet: usize,
    pub source: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub function: &'static str,
    pub fractal: Fractal,
    /// Selects the variant of a function that serves both kinds of field.
    pub reads_warp: bool,
    /// For the function that unrolls its octaves: their number, rounded up.
    pub octaves: Option<usize>,
    /// In one workgroup.
    pub threads: [u32; 2],
    rows_per_thread: u32,
}

impl Entry {
    /// The same for every fractal.
    pub const ENLARGING: Self = Self {
        function: "enlarged_field",
        fractal: Fractal::Fbm,
        reads_warp: false,
        octaves: None,
        threads: [COLUMNS, 1],
        rows_per_thread: ENLARGED_ROWS,
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_shaders_use_the_hosts_strip_sizes() {
        for (name, value) in [
            ("COLUMNS", COLUMNS),
            ("FLAT_ROWS", FLAT_ROWS),
            ("WARPED_ROWS", WARPED_ROWS),
            ("ENLARGED_ROWS", ENLARGED_ROWS),
        ] {
            assert!(include_str!("../../shaders/field.wgsl").contains(&format!("const {name} = {value}u;")));
            assert!(include_str!("../../shaders/field.cu").contains(&format!("constexpr unsigned {name} = {value};")));
        }
    }
}
