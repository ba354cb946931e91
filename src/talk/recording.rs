//! The file that `demo --record` writes and `demo --recorded` shows.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::experiment::{Cell, Experiment, Row, Table};
use super::findings::{Findings, Ladder, LadderRow, Recorded};
use crate::backend::{Kind, Method};
use crate::error::{Error, Result};
use crate::render::Kernel;
use crate::system::files;
use crate::system::machine::Machine;

const FORMAT: &str = "noisedrift talk recording";
/// It rises only when the meaning of a key changes. New keys and experiments are ignored by earlier programs.
const VERSION: u64 = 1;
const MOST_ROWS: usize = 8;
const LONGEST_NAME: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    format: String,
    version: u64,
    date: String,
    machine: MachineRecord,
    experiments: Experiments,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MachineRecord {
    cpu: String,
    cores: usize,
    adapter: Option<String>,
    simd: String,
    os: String,
    noisedrift: String,
}

/// Those that ran to their end, each under its step's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experiments {
    ladder: Option<LadderRecord>,
    load: Option<TableRecord>,
    scaling: Option<TableRecord>,
    divergence: Option<TableRecord>,
    bandwidth: Option<TableRecord>,
    difference: Option<DifferenceRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct LadderRecord {
    scene: String,
    size: [u32; 2],
    threads: usize,
    one_core_ms: Option<f64>,
    rows: Vec<RungRecord>,
}

/// The times are medians.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RungRecord {
    backend: String,
    device: String,
    is_gpu: bool,
    field_ms: Option<f64>,
    transfer_ms: Option<f64>,
    look_ms: Option<f64>,
    present_ms: Option<f64>,
    joules: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TableRecord {
    /// The width, height and octaves of each.
    columns: Vec<[usize; 3]>,
    rows: Vec<RowRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RowRecord {
    backend: String,
    device: String,
    is_gpu: bool,
    cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct DifferenceRecord {
    max_error: f32,
}

impl Experiments {
    /// In the order of [`Experiment::ALL`].
    fn tables(&self) -> impl Iterator<Item = (Experiment, &TableRecord)> {
        let records = [&self.load, &self.scaling, &self.divergence, &self.bandwidth];
        Experiment::ALL.into_iter().zip(records).filter_map(|(experiment, record)| Some((experiment, record.as_ref()?)))
    }

    /// Takes the experiments that are finished in `findings`, and keeps its own for the rest.
    pub fn update(&mut self, findings: &Findings) {
        let rung = |rung: &LadderRow| {
            let [field_ms, transfer_ms, look_ms, present_ms] = rung.medians();
            let (backend, device, is_gpu, joules) =
                (rung.method.label(), rung.device.clone(), rung.is_gpu, rung.joules);
            RungRecord { backend, device, is_gpu, field_ms, transfer_ms, look_ms, present_ms, joules }
        };
        if findings.has_whole_ladder() {
            let Ladder { scene, size, rungs, one_core_ms } = &findings.ladder;
            let (scene, rows) = (scene.clone(), rungs.iter().map(rung).collect());
            self.ladder =
                Some(LadderRecord { scene, size: *size, threads: findings.threads, one_core_ms: *one_core_ms, rows });
        }
        let records = [&mut self.load, &mut self.scaling, &mut self.divergence, &mut self.bandwidth];
        for (experiment, record) in Experiment::ALL.into_iter().zip(records) {
            *record = findings.whole_table(experiment).map(TableRecord::of).or(record.take());
        }
        if let Some(max_error) = findings.max_error.filter(|error| error.is_finite()) {
            self.difference = Some(DifferenceRecord { max_error });
        }
    }

    pub fn names(&self) -> Vec<&'static str> {
        let has_one_core = self.ladder.as_ref().is_some_and(|ladder| ladder.one_core_ms.is_some());
        let all =
            [("ladder", self.ladder.is_some()), ("threads", has_one_core), ("difference", self.difference.is_some())];
        let names = all.into_iter().filter_map(|(name, is_there)| is_there.then_some(name));
        names.chain(self.tables().map(|(experiment, _)| experiment.name())).collect()
    }
}

impl Recording {
    pub fn made_today(machine: &Machine, experiments: Experiments) -> Self {
        let Machine { version, os, cpu, cores, simd, adapter } = machine.clone();
        let machine =
            MachineRecord { cpu, cores, adapter, simd: simd.into(), os: os.into(), noisedrift: version.into() };
        Self {
            format: FORMAT.into(),
            version: VERSION,
            date: jiff::ZonedDateTime::now().date().to_string(),
            machine,
            experiments,
        }
    }

    /// The findings that a talk begins with, to show the recording in this file.
    pub fn load(path: &Path) -> Result<Findings> {
        Self::parse(&files::read_text(path)?).map_err(|cause| Error::in_file(path, cause))
    }

    pub fn parse(text: &str) -> Result<Findings> {
        let foreign = "this is not a recording from `noisedrift demo --record`";
        let damaged = |cause: &dyn std::fmt::Display| Error::Input(format!("the recording is damaged: {cause}"));
        let header: serde_json::Value = match serde_json::from_str(text) {
            Err(cause) if text.contains(FORMAT) => return Err(damaged(&cause)),
            parsed => parsed.unwrap_or_default(),
        };
        match header["version"].as_u64() {
            _ if header["format"] != FORMAT => return Err(Error::input(foreign)),
            Some(VERSION) => {}
            Some(later @ 2..) => {
                return Err(Error::Input(format!("a recording of version {later} needs a newer noisedrift")));
            }
            _ => return Err(damaged(&format_args!("`version` must be {VERSION}"))),
        }
        let recording: Self = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
        if recording.experiments.ladder.is_none() && recording.experiments.tables().next().is_none() {
            return Err(Error::input("the recording has no times, so there is nothing to show"));
        }
        recording.into_findings().map_err(|cause| damaged(&cause))
    }

    fn into_findings(self) -> Result<Findings> {
        let Self { date, machine: MachineRecord { cpu, cores, adapter, .. }, experiments, .. } = self;
        let date =
            date.parse::<jiff::civil::Date>().map_err(|_| Error::input("`date` must be like 2026-12-31"))?.to_string();
        let machine = Machine { cpu: name(cpu)?, cores, adapter: adapter.map(name).transpose()?, ..Machine::default() };
        let max_error = experiments.difference.as_ref().map(|difference| difference.max_error);
        require(max_error.is_none_or(|it| it.is_finite() && it >= 0.0), "`max_error` must be finite, and 0 or more")?;
        let recorded = Recorded {
            label: format!("Recorded on {date} with {}; {}", machine.graphics(), machine.processor()),
            has_ladder: experiments.ladder.is_some(),
            experiments: experiments.tables().map(|(experiment, _)| experiment).collect(),
            max_error,
        };
        let mut findings = Findings { recorded: Some(recorded), machine, ..Findings::default() };
        for (experiment, record) in experiments.tables() {
            let table = record.to_table(experiment);
            let table = table.map_err(|cause| Error::Input(format!("in `{}`, {cause}", experiment.name())))?;
            findings.tables.insert(experiment, table);
        }
        if let Some(LadderRecord { scene, size, threads, one_core_ms, rows }) = experiments.ladder {
            // The name goes into those of the saved chart's files.
            require(scene == super::ladder::BENCHMARK, "the ladder's `scene` must be the benchmark, `warp`")?;
            require(!size.contains(&0) && threads > 0, "the ladder's `size` and `threads` must be above 0")?;
            require((1..=MOST_ROWS).contains(&rows.len()), "the ladder must have 1 to 8 rows")?;
            let rungs: Vec<_> = rows.into_iter().map(|row| row.into_row(&date)).collect::<Result<_>>()?;
            (findings.rungs_planned, findings.rungs_finished, findings.threads) = (rungs.len(), rungs.len(), threads);
            require(one_core_ms != Some(0.0), "`one_core_ms` must be above 0")?;
            findings.ladder = Ladder { scene, size, rungs, one_core_ms: one_core_ms.map(time).transpose()? };
        }
        Ok(findings)
    }
}

impl RungRecord {
    fn into_row(self, date: &str) -> Result<LadderRow> {
        let row = LadderRow::new(method(&self.backend, self.is_gpu)?, name(self.device)?, self.is_gpu);
        require(self.joules.is_none_or(|joules| (0.0..=1e8).contains(&joules)), "`joules` must be from 0 to 1e8")?;
        let mut row = LadderRow { joules: self.joules, recorded_on: Some(date.into()), ..row };
        for (samples, ms) in row.stages.iter_mut().zip([self.field_ms, self.transfer_ms, self.look_ms, self.present_ms])
        {
            if let Some(ms) = ms {
                samples.push(time(ms)?);
            }
        }
        Ok(row)
    }
}

impl TableRecord {
    fn of(Table { columns, rows }: &Table) -> Self {
        let row = |Row { method, device, is_gpu, cells }: &Row| RowRecord {
            backend: method.label(),
            device: device.clone(),
            is_gpu: *is_gpu,
            cells: cells.clone(),
        };
        let columns = columns.iter().map(|column| [column.size[0] as usize, column.size[1] as usize, column.octaves]);
        Self { columns: columns.collect(), rows: rows.iter().map(row).collect() }
    }

    fn to_table(&self, experiment: Experiment) -> Result<Table> {
        require((1..=MOST_ROWS).contains(&self.rows.len()), "there must be 1 to 8 rows")?;
        let table = experiment.table(self.rows.iter().map(RowRecord::to_row).collect::<Result<_>>()?);
        require(table.rows.len() == self.rows.len(), "a row's back end does not take part in that step")?;
        require(Self::of(&table).columns == self.columns, "the `columns` are not those of that step")?;
        require(table.is_whole(), "each row must have a cell for each column").map(|()| table)
    }
}

impl RowRecord {
    fn to_row(&self) -> Result<Row> {
        for cell in &self.cells {
            let parts = if let Cell::RoundTrip(parts) = cell { &parts[..] } else { &[] };
            parts.iter().copied().chain(cell.ms()).try_for_each(|ms| time(ms).map(drop))?;
        }
        let (device, cells) = (name(self.device.clone())?, self.cells.clone());
        Ok(Row { method: method(&self.backend, self.is_gpu)?, device, is_gpu: self.is_gpu, cells })
    }
}

fn require(is_so: bool, message: &str) -> Result<()> {
    is_so.then_some(()).ok_or_else(|| Error::input(message))
}

/// The conclusions go by `is_gpu`, so it must suit the back end.
fn method(label: &str, is_gpu: bool) -> Result<Method> {
    let mut all = Kind::ALL.into_iter().flat_map(|kind| [kind.folded(), kind.with(Kernel::Textbook)]);
    let method = all.find(|method| method.label() == label);
    let method = method.ok_or_else(|| Error::Input(format!("`{label:.40}` is not a back end")))?;
    let is_possible = method.kind == Kind::Wgpu || is_gpu == (method.kind == Kind::Cuda);
    require(is_possible, &format!("`is_gpu` cannot be {is_gpu} for `{label}`")).map(|()| method)
}

fn name(text: String) -> Result<String> {
    require(text.len() <= LONGEST_NAME, "a device's name is too long").map(|()| text)
}

/// The limits keep the chart's axis and the ratios finite.
fn time(ms: f64) -> Result<f64> {
    let is_possible = ms == 0.0 || (1e-9..=1e8).contains(&ms);
    is_possible.then_some(ms).ok_or_else(|| Error::Input(format!("{ms:?} ms is not a possible time")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = include_str!("../../tests/fixtures/recording.json");
    const EXPERIMENTS: &str = include_str!("../../tests/fixtures/experiments/recording.json");

    #[test]
    fn a_stored_recording_opens_whole_and_is_written_again_unchanged() {
        let findings = Recording::parse(STORED).unwrap();
        assert_eq!(
            findings.ladder.rungs.iter().map(LadderRow::ms).collect::<Vec<_>>(),
            [801.0, 21.0, 2.0, 0.5].map(Some)
        );
        let mut again = Experiments::default();
        again.update(&Findings { max_error: findings.recorded.as_ref().unwrap().max_error, ..findings });
        assert_eq!(again, serde_json::from_str::<Recording>(STORED).unwrap().experiments);
        // An experiment that is being measured again does not take the place of a finished one.
        again.update(&Findings { rungs_planned: 4, ..Findings::default() });
        assert_eq!(again.names(), ["ladder", "threads", "difference", "load"]);
    }

    #[test]
    fn a_stored_recording_of_the_three_experiments_opens_whole() {
        let mut again = Experiments::default();
        again.update(&Recording::parse(EXPERIMENTS).unwrap());
        assert_eq!(again.names(), ["scaling", "divergence", "bandwidth"]);
        assert_eq!(again, serde_json::from_str::<Recording>(EXPERIMENTS).unwrap().experiments);
    }

    #[test]
    fn a_later_programs_experiments_are_passed_over() {
        let later = STORED.replace("\"load\": {", "\"latency\": {");
        let recorded = Recording::parse(&later).unwrap().recorded.unwrap();
        assert_eq!((recorded.has_ladder, recorded.experiments), (true, vec![]));
    }

    #[test]
    fn a_bad_files_fault_is_named() {
        let changed = |from: &str, to: &str| STORED.replace(from, to);
        for (text, message) in [
            (String::new(), "this is not a recording"),
            ("[[step]]".into(), "this is not a recording"),
            ("{\"version\": 1}".into(), "this is not a recording"),
            (STORED[..400].into(), "damaged: EOF"),
            (changed("\"version\": 1", "\"version\": 2"), "needs a newer noisedrift"),
            (changed("\"cores\"", "\"kernels\""), "missing field `cores` at line"),
            (changed("\"experiments\": {", "\"experiments\": {}, \"other\": {"), "nothing to show"),
            (changed("2026-03-14", "March"), "`date` must be"),
            (changed("\"warp\"", "\"../warp\""), "must be the benchmark"),
            (changed("\"cuda\"", "\"metal\""), "`metal` is not a back end"),
            (changed("800.0", "-800.0"), "-800.0 ms is not a possible time"),
            (changed("4320, 12", "4320, 11"), "`columns`"),
            (changed(", \"too-large\"", ""), "a cell for each column"),
            (changed("\"is_gpu\": false", "\"is_gpu\": true"), "`is_gpu` cannot be true for `cpu`"),
            (changed("\"is_gpu\": true", "\"is_gpu\": false"), "`is_gpu` cannot be false for `cuda`"),
            (changed("\"joules\": 0.5", "\"joules\": -0.5"), "`joules` must be"),
            (changed("\"max_error\": ", "\"max_error\": -"), "`max_error` must be"),
            (EXPERIMENTS.replace("\"cpu\",", "\"reference\","), "in `scaling`, a row's back end does not take part"),
        ] {
            let error = Recording::parse(&text).unwrap_err();
            assert!(matches!(&error, Error::Input(said) if said.contains(message)), "{message}: {error}");
        }
    }
}
