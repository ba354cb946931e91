//! The experiments that time one field off screen: what each one measures, and on which back ends.
//! The result of each is a table, with a row for each back end and a column for each piece of work.

use serde::{Deserialize, Serialize};

use super::script::Show;
use crate::backend::{Kind, Method};
use crate::render::Kernel;

pub const BUDGET_MS: f64 = 1000.0 / 60.0;
/// In `scaling`, a back end that takes longer than this is not tried on the next size, which has up to 9 times the pixels.
const LONGEST_SCALING_MS: f64 = 40.0;
const FULL_HD: [u32; 2] = [1920, 1080];
const FOUR_K: [u32; 2] = [3840, 2160];
const EIGHT_K: [u32; 2] = [7680, 4320];
pub const USUAL_OCTAVES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Experiment {
    Load,
    Scaling,
    Divergence,
    Bandwidth,
}

/// What the time in a cell includes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timed {
    FieldAndTransfer,
    Field,
    /// From asking for the field until it is ready in the memory of whatever computed it.
    RoundTrip,
    /// Only copying the field from the graphics device to main memory.
    Download,
}

/// One piece of work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    pub size: [u32; 2],
    pub octaves: usize,
    /// `None` for the kernel that each row names.
    pub kernel: Option<Kernel>,
    pub timed: Timed,
}

impl Column {
    /// How a row's back end does this work.
    pub fn method_for(&self, row: Method) -> Method {
        self.kernel.map_or(row, |kernel| row.kind.with(kernel))
    }

    pub fn pixels(&self) -> f64 {
        f64::from(self.size[0]) * f64::from(self.size[1])
    }

    pub fn size_name(&self) -> String {
        match self.size {
            [1, 1] => "one pixel".into(),
            FULL_HD => "1080p".into(),
            FOUR_K => "4K".into(),
            EIGHT_K => "8K".into(),
            [width, height] => format!("{width}×{height}"),
        }
    }
}

impl Experiment {
    pub const ALL: [Self; 4] = [Self::Load, Self::Scaling, Self::Divergence, Self::Bandwidth];

    pub fn of(show: Show) -> Option<Self> {
        Self::ALL.into_iter().find(|experiment| experiment.show() == show)
    }

    pub fn show(self) -> Show {
        match self {
            Self::Load => Show::Load,
            Self::Scaling => Show::Scaling,
            Self::Divergence => Show::Divergence,
            Self::Bandwidth => Show::Bandwidth,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Scaling => "scaling",
            Self::Divergence => "divergence",
            Self::Bandwidth => "bandwidth",
        }
    }

    /// A software adapter gets less work than a GPU, and has no bus to copy over.
    fn columns(self, has_gpu: bool) -> Vec<Column> {
        let column = |size, octaves| Column { size, octaves, kernel: None, timed: Timed::Field };
        match self {
            Self::Load => [(FULL_HD, 2), (FULL_HD, 6), (FOUR_K, 6), (EIGHT_K, 6), (EIGHT_K, 12)]
                .map(|(size, octaves)| Column { timed: Timed::FieldAndTransfer, ..column(size, octaves) })
                .into(),
            Self::Scaling => [[1, 1], [4, 3], [16, 9], [64, 36], [224, 126], [640, 360], FULL_HD, FOUR_K, EIGHT_K]
                .map(|size| Column { timed: Timed::RoundTrip, ..column(size, USUAL_OCTAVES) })
                .into(),
            Self::Divergence => {
                // Both sides are multiples of three, so each branch gets a third of the pixels in either kernel.
                let work = column(if has_gpu { FULL_HD } else { [192, 108] }, USUAL_OCTAVES);
                [Kernel::BranchByRow, Kernel::BranchByColumn].map(|it| Column { kernel: Some(it), ..work }).into()
            }
            Self::Bandwidth => {
                let size = if has_gpu { FOUR_K } else { [640, 360] };
                let fill = Column { kernel: Some(Kernel::Fill), ..column(size, 1) };
                // The kernel is compiled for these numbers of octaves, and rounds others up. With more, the finest
                // cells would be as small as a pixel, and those octaves would cost several times as much.
                let computing = [2, 4, 6, 8].map(|octaves| column(size, octaves));
                let download = has_gpu.then_some(Column { timed: Timed::Download, ..fill });
                [fill].into_iter().chain(computing).chain(download).collect()
            }
        }
    }

    /// An empty table for those of the `candidates` that take part.
    pub fn table(self, mut candidates: Vec<Row>) -> Table {
        let has_gpu = has_gpu(&candidates);
        candidates.retain(|&Row { method: Method { kind, kernel }, is_gpu, .. }| match (self, kind) {
            (Self::Load, _) | (Self::Scaling, Kind::Cpu) => true,
            // A software adapter takes part only where there is no GPU. `scaling` needs a real GPU.
            _ => kind.has_kernels() && kernel == Kernel::Folded && (is_gpu || !has_gpu && self != Self::Scaling),
        });
        Table::new(self, candidates)
    }

    /// Whether a back end with these cells so far is tried on the next column.
    pub fn goes_on(self, cells: &[Cell]) -> bool {
        let limit_ms = match self {
            Self::Load => BUDGET_MS,
            Self::Scaling => LONGEST_SCALING_MS,
            Self::Divergence | Self::Bandwidth => f64::INFINITY,
        };
        cells.iter().all(|cell| cell.ms().is_some_and(|ms| ms <= limit_ms))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cell {
    #[serde(skip)]
    Measuring,
    /// The median.
    Ms(f64),
    /// The medians of a GPU's own work, and of the rest of the round trip.
    RoundTrip([f64; 2]),
    /// Not tried, because lighter work was already too slow, or the back end has failed.
    Skipped,
    /// The device or the memory is too small.
    TooLarge,
}

impl Cell {
    pub fn ms(self) -> Option<f64> {
        match self {
            Self::Ms(ms) => Some(ms),
            Self::RoundTrip([work_ms, rest_ms]) => Some(work_ms + rest_ms),
            Self::Measuring | Self::Skipped | Self::TooLarge => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub method: Method,
    pub device: String,
    /// False for a software adapter.
    pub is_gpu: bool,
    /// One for each column that has been begun.
    pub cells: Vec<Cell>,
}

impl Row {
    /// A time of zero is below the timer's resolution, and no ratio can be made of it.
    pub fn ms(&self, column: usize) -> Option<f64> {
        self.cells.get(column)?.ms().filter(|&ms| ms > 0.0)
    }

    /// The GPU's own part of a round trip.
    pub fn work_ms(&self, column: usize) -> Option<f64> {
        let Cell::RoundTrip([work_ms, _]) = *self.cells.get(column)? else { return None };
        Some(work_ms).filter(|&ms| ms > 0.0)
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn new(experiment: Experiment, rows: Vec<Row>) -> Self {
        Self { columns: experiment.columns(has_gpu(&rows)), rows }
    }

    pub fn has_gpu(&self) -> bool {
        has_gpu(&self.rows)
    }

    /// Whether it has rows, and all their cells are settled.
    pub fn is_whole(&self) -> bool {
        let is_full = |row: &Row| row.cells.len() == self.columns.len() && !row.cells.contains(&Cell::Measuring);
        !self.rows.is_empty() && self.rows.iter().all(is_full)
    }
}

fn has_gpu(rows: &[Row]) -> bool {
    rows.iter().any(|row| row.is_gpu)
}
