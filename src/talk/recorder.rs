//! Saving a talk's measurements each time that an experiment ends, so that none is lost however the talk ends.

use std::path::{Path, PathBuf};

use super::experiment::Experiment;
use super::findings::Findings;
use super::recording::{Experiments, Recording};
use crate::error::{Context, Error, Result};
use crate::system::files::{self, AtomicFile};
use crate::system::note;
use crate::system::threads::Task;

pub struct Recorder {
    path: PathBuf,
    experiments: Experiments,
    /// What had been finished in the last frame. Medians are worked out only when this changes.
    progress: (bool, Option<f64>, [bool; 4], Option<f32>),
    /// Dropping it waits, so the program does not end during a write.
    writing: Option<Task<()>>,
}

impl Recorder {
    /// Refuses a file that exists: `--record` is easily typed for `--recorded`, on a machine that could not make it again.
    pub fn new(path: &Path) -> Result<Self> {
        if path.exists() {
            let advice = "it exists already; `--recorded` shows a recording, and `--record` needs a new name";
            return Err(Error::in_file(path, advice));
        }
        AtomicFile::new(path)?;
        Ok(Self { path: path.into(), experiments: Experiments::default(), progress: Default::default(), writing: None })
    }

    pub fn observe(&mut self, findings: &Findings) -> Result<()> {
        let tables = Experiment::ALL.map(|experiment| findings.whole_table(experiment).is_some());
        let progress = (findings.has_whole_ladder(), findings.ladder.one_core_ms, tables, findings.max_error);
        if std::mem::replace(&mut self.progress, progress) == progress {
            return Ok(());
        }
        let earlier = self.experiments.clone();
        self.experiments.update(findings);
        if self.experiments == earlier {
            return Ok(());
        }
        let (path, machine, experiments) = (self.path.clone(), findings.machine.clone(), self.experiments.clone());
        let save = move || {
            let names = experiments.names().join(", ");
            let text = serde_json::to_string_pretty(&Recording::made_today(&machine, experiments));
            let saved = text.context("cannot write the recording").and_then(|text| files::write(&path, text + "\n"));
            note(saved.map_or_else(|error| error.to_string(), |()| format!("recorded in {}: {names}", path.display())));
            Ok(())
        };
        // This waits for the last write, so that it cannot overtake the new one.
        self.writing = None;
        self.writing = Some(Task::start("recording", save)?);
        Ok(())
    }
}
