//! Which GPU entry point computes a field, and over what grid. The WGSL and the CUDA agree on both.

use crate::field::{Field, Fractal, MAX_OCTAVES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    #[default]
    Folded,
    /// A thread a pixel, eight hashes an octave.
    Textbook,
    /// Writes every pixel and computes nothing: the floor in benchmarks, not a field.
    Fill,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Folded => "folded",
            Self::Textbook => "textbook",
            Self::Fill => "fill",
        }
    }

    pub fn entry(self, field: &Field) -> Entry {
        let warped = field.warp.is_some();
        let (function, threads, rows_per_thread) = match self {
            Self::Folded if warped => ("warped_field", [COLUMNS, 1], WARPED_ROWS),
            Self::Folded => ("flat_field", [COLUMNS, 1], FLAT_ROWS),
            Self::Textbook => ("textbook_field", [16, 8], 1),
            Self::Fill => ("fill_field", [COLUMNS, 1], FLAT_ROWS),
        };
        // Few sizes, because each is a kernel of its own in the PTX.
        let octaves = (function == "flat_field")
            .then(|| if field.octaves <= 8 { field.octaves.next_multiple_of(2) } else { MAX_OCTAVES });
        Entry {
            octaves,
            function,
            fractal: field.fractal,
            reads_warp: warped && self == Self::Textbook,
            threads,
            rows_per_thread,
        }
    }
}

const COLUMNS: u32 = 64;
const FLAT_ROWS: u32 = 48;
const WARPED_ROWS: u32 = 6;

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
    pub fn workgroups(self, [width, height]: [u32; 2]) -> [u32; 2] {
        [width.div_ceil(self.threads[0]), height.div_ceil(self.threads[1] * self.rows_per_thread)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_shaders_use_the_hosts_strip_sizes() {
        for (name, value) in [("COLUMNS", COLUMNS), ("FLAT_ROWS", FLAT_ROWS), ("WARPED_ROWS", WARPED_ROWS)] {
            assert!(include_str!("../../shaders/field.wgsl").contains(&format!("const {name} = {value}u;")));
            assert!(include_str!("../../shaders/field.cu").contains(&format!("constexpr unsigned {name} = {value};")));
        }
    }
}
