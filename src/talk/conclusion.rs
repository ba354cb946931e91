//! The one sentence under an experiment's chart. It says only what the table shows, so it also has words for a
//! machine on which the expected effect is absent.

use super::experiment::{Experiment, Row, Table, Timed, USUAL_OCTAVES};
use crate::backend::Kind;
use crate::timing::{format_count, format_ms, format_times};

/// Times that differ by less than this factor count as equal, since they vary about as much from run to run.
const MARGIN: f64 = 1.1;

/// Empty while the experiment is being measured.
pub fn conclusion(experiment: Experiment, table: &Table) -> String {
    if table.rows.is_empty() {
        return "This experiment is left out, because no back end here can run it.".into();
    }
    let sentence = match experiment {
        _ if !table.is_whole() => return String::new(),
        Experiment::Load => return String::new(),
        Experiment::Scaling => scaling(table),
        Experiment::Divergence => divergence(table),
        Experiment::Bandwidth => bandwidth(table),
    };
    sentence.unwrap_or_else(|| "Too little could be measured for a conclusion.".into())
}

/// The CPU against the fastest back end on a GPU, at each size that both have done.
pub struct CpuAgainstGpu {
    /// The column, and the times of the CPU and of the GPU.
    pub sizes: Vec<(usize, f64, f64)>,
    /// The pixels and the time at which the lines cross for the last time, if the CPU wins clearly on one pixel and
    /// the GPU on the largest size, and the GPU has no clear win before that crossing.
    pub crossing: Option<[f64; 2]>,
}

impl CpuAgainstGpu {
    pub fn of(table: &Table) -> Option<Self> {
        let cpu = table.rows.iter().find(|row| row.method.kind == Kind::Cpu)?;
        let gpu_ms = |it| table.rows.iter().filter(|row| row.is_gpu).filter_map(|row| row.ms(it)).reduce(f64::min);
        let sizes: Vec<_> = (0..table.columns.len()).map_while(|it| Some((it, cpu.ms(it)?, gpu_ms(it)?))).collect();
        let [(_, cpu_first, gpu_first), .., (_, cpu_last, gpu_last)] = sizes[..] else { return None };
        let is_crossed = gpu_first > MARGIN * cpu_first && cpu_last > MARGIN * gpu_last;
        let last_loss = sizes.iter().rposition(|&(_, cpu, gpu)| gpu >= cpu).filter(|_| is_crossed);
        let has_no_earlier_win = |&index: &usize| sizes[..index].iter().all(|&(_, cpu, gpu)| cpu <= MARGIN * gpu);
        let crossing = last_loss.filter(has_no_earlier_win).map(|index| {
            // Between two sizes, the chart's lines are straight on logarithmic axes.
            let [(left, cpu_left, gpu_left), (right, cpu_right, gpu_right)] = [sizes[index], sizes[index + 1]];
            let (behind, ahead) = ((gpu_left / cpu_left).ln(), (cpu_right / gpu_right).ln());
            let between = |from: f64, to: f64| from * (to / from).powf(behind / (behind + ahead));
            [between(table.columns[left].pixels(), table.columns[right].pixels()), between(cpu_left, cpu_right)]
        });
        Some(Self { sizes, crossing })
    }
}

fn scaling(table: &Table) -> Option<String> {
    let Some(CpuAgainstGpu { sizes, crossing }) = CpuAgainstGpu::of(table) else {
        return scaling_of_one_processor(table);
    };
    let (&(_, cpu_first, gpu_first), &(last, cpu_last, gpu_last)) = (sizes.first()?, sizes.last()?);
    let (largest, at_the_end) = (table.columns[last].size_name(), speed(cpu_last / gpu_last));
    Some(match crossing {
        Some([pixels, _]) => format!(
            "The GPU needs {} ms even for one pixel, so it wins only from about {} pixels; at {largest} it is {at_the_end}.",
            format_ms(gpu_first),
            format_count(rounded(pixels)),
        ),
        None => {
            format!("On one pixel the GPU is {}, and at {largest} it is {at_the_end}.", speed(cpu_first / gpu_first))
        }
    })
}

/// For a table with only the CPU, or only the GPU.
fn scaling_of_one_processor(table: &Table) -> Option<String> {
    let row = table.rows.iter().find(|row| row.ms(1).is_some())?;
    let last = (1..table.columns.len()).rfind(|&column| row.ms(column).is_some())?;
    let (first_ms, last_ms, largest) = (row.ms(0)?, row.ms(last)?, table.columns[last]);
    Some(format!(
        "On {}, {} has {} times the work of one pixel, and takes {} as long.",
        subject(row),
        largest.size_name(),
        format_count(largest.pixels()),
        format_times(last_ms / first_ms),
    ))
}

fn divergence(table: &Table) -> Option<String> {
    let row = fastest(table, 0)?;
    let (subject, ratio) = (subject(row), row.ms(1)? / row.ms(0)?);
    let effect = if is_even(ratio) { "about".into() } else { format_times(ratio) };
    Some(format!(
        "On {subject}, the same work takes {effect} as long when neighbouring threads take different branches."
    ))
}

fn bandwidth(table: &Table) -> Option<String> {
    let usual = table.columns.iter().position(|column| column.octaves == USUAL_OCTAVES)?;
    let row = fastest(table, usual)?;
    let (floor_ms, usual_ms) = (row.ms(0)?, row.ms(usual)?);
    let share = match floor_ms / usual_ms {
        share if share > MARGIN => "longer than".into(),
        share if is_even(share) => "about as long as".into(),
        share if share < 0.01 => "under 1% of the time of".into(),
        share => format!("{:.0}% of the time of", 100.0 * share),
    };
    let download_ms = table.columns.iter().position(|column| column.timed == Timed::Download).and_then(|it| row.ms(it));
    let download = download_ms
        .map(|ms| format!(", and copying it to the CPU takes {} as long as computing it", format_times(ms / usual_ms)));
    Some(format!(
        "On {}, merely writing the picture takes {share} {USUAL_OCTAVES} octaves{}.",
        subject(row),
        download.unwrap_or_default()
    ))
}

fn fastest(table: &Table, column: usize) -> Option<&Row> {
    let timed = table.rows.iter().filter_map(|row| Some((row, row.ms(column)?)));
    timed.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
}

fn subject(row: &Row) -> &'static str {
    match row.method.kind {
        Kind::Cpu => "the CPU",
        kind if row.is_gpu => kind.name(),
        _ => "the software adapter",
    }
}

fn is_even(ratio: f64) -> bool {
    (1.0 / MARGIN..=MARGIN).contains(&ratio)
}

/// `factor` is the CPU's time over the GPU's.
fn speed(factor: f64) -> String {
    format!("{} as fast as the CPU", if is_even(factor) { "about".into() } else { format_times(factor) })
}

/// To one significant digit, because the crossing lies between two measured sizes.
fn rounded(count: f64) -> f64 {
    let unit = 10f64.powf(count.log10().floor());
    (count / unit).round() * unit
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::talk::experiment::Cell;

    /// Each row is a back end, whether it is on a GPU, and its times. Columns beyond those were skipped.
    pub fn table(experiment: Experiment, rows: &[(Kind, bool, &[f64])]) -> Table {
        let row = |&(kind, is_gpu, times): &(Kind, bool, &[f64])| Row {
            method: kind.folded(),
            device: String::new(),
            is_gpu,
            cells: times.iter().copied().map(Cell::Ms).collect(),
        };
        let mut table = Table::new(experiment, rows.iter().map(row).collect());
        table.rows.iter_mut().for_each(|row| row.cells.resize(table.columns.len(), Cell::Skipped));
        table
    }

    fn said(experiment: Experiment, rows: &[(Kind, bool, &[f64])]) -> String {
        conclusion(experiment, &table(experiment, rows))
    }

    const CPU: (Kind, bool, &[f64]) = (Kind::Cpu, false, &[0.01, 0.01, 0.01, 0.01, 0.04, 0.2, 1.0, 4.0, 16.0]);

    #[test]
    fn scaling_names_a_crossing_only_where_the_lines_cross() {
        let against = |times: &[f64]| said(Experiment::Scaling, &[CPU, (Kind::Wgpu, true, times)]);
        // Half way from 2,304 pixels to 28,224 on a logarithmic axis is 8,064.
        assert_eq!(
            against(&[0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.04, 0.1, 0.4]),
            "The GPU needs 0.020 ms even for one pixel, so it wins only from about 8,000 pixels; at 8K it is 40× as fast as the CPU."
        );
        assert_eq!(
            against(&[0.0105, 0.01, 0.01, 0.01, 0.01, 0.02, 0.04, 0.1]),
            "On one pixel the GPU is about as fast as the CPU, and at 4K it is 40× as fast as the CPU."
        );
        assert_eq!(
            against(&[0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 2.0, 8.0, 32.0]),
            "On one pixel the GPU is 0.10× as fast as the CPU, and at 8K it is 0.50× as fast as the CPU."
        );
        // The GPU wins on 144 pixels too, so it does not win only from the last crossing.
        assert_eq!(
            against(&[0.02, 0.02, 0.005, 0.02, 0.02, 0.02, 0.04, 0.1, 0.4]),
            "On one pixel the GPU is 0.50× as fast as the CPU, and at 8K it is 40× as fast as the CPU."
        );
        let alone = "On the CPU, 8K has 33,177,600 times the work of one pixel, and takes 1,600× as long.";
        assert_eq!([against(&[]), said(Experiment::Scaling, &[CPU])], [alone; 2]);
    }

    #[test]
    fn divergence_is_claimed_only_where_it_costs_time() {
        let rows: [(_, _, &[f64]); 2] = [(Kind::Wgpu, true, &[0.2, 0.3]), (Kind::Cuda, true, &[0.1, 0.29])];
        assert!(said(Experiment::Divergence, &rows).starts_with("On cuda, the same work takes 2.9× as long when"));
        let even = said(Experiment::Divergence, &[(Kind::Wgpu, false, &[9.0, 9.5])]);
        assert!(even.starts_with("On the software adapter, the same work takes about as long when"), "{even}");
        assert!(said(Experiment::Divergence, &[(Kind::Wgpu, true, &[0.0, 1.0])]).starts_with("Too little"));
        assert!(said(Experiment::Divergence, &[]).contains("left out"));
    }

    #[test]
    fn bandwidth_gives_the_floors_share_and_the_copy_if_that_was_timed() {
        let on_gpu = |times: &[f64]| said(Experiment::Bandwidth, &[(Kind::Wgpu, true, times)]);
        assert_eq!(
            on_gpu(&[0.03, 0.04, 0.045, 0.05, 0.06, 0.7]),
            "On wgpu, merely writing the picture takes 60% of the time of 6 octaves, and copying it to the CPU takes 14× as long as computing it."
        );
        assert_eq!(
            on_gpu(&[1.02, 1.0, 1.0, 1.0]),
            "On wgpu, merely writing the picture takes about as long as 6 octaves."
        );
    }

    #[test]
    fn any_mixture_of_zeros_skipped_cells_and_extreme_times_gives_a_sentence_with_finite_figures() {
        let cells = [Cell::Ms(0.0), Cell::Skipped, Cell::Ms(1e-9), Cell::Ms(1.0), Cell::Ms(1e8)];
        for experiment in [Experiment::Scaling, Experiment::Divergence, Experiment::Bandwidth] {
            // Each of the six digits of `case` chooses the cell for every third column of one row.
            for case in 0..cells.len().pow(6) {
                let mut table = table(experiment, &[(Kind::Cpu, false, &[]), (Kind::Wgpu, true, &[])]);
                for (row, first_digit) in table.rows.iter_mut().zip([0, 3]) {
                    for (cell, column) in row.cells.iter_mut().zip(0..) {
                        *cell = cells[case / cells.len().pow(first_digit + column % 3) % cells.len()];
                    }
                }
                let sentence = conclusion(experiment, &table);
                assert!(
                    sentence.ends_with('.') && !sentence.contains("NaN") && !sentence.contains("inf"),
                    "{sentence}"
                );
            }
        }
    }

    #[test]
    fn nothing_is_concluded_before_the_last_cell_is_measured() {
        let mut table = table(Experiment::Scaling, &[CPU]);
        table.rows[0].cells[8] = Cell::Measuring;
        assert_eq!(conclusion(Experiment::Scaling, &table), "");
    }
}
