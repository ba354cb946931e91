//! Saving settings and tunings again after a save has failed, for example on a full disk.

use toml_edit::Value;

use super::Disk;
use crate::engine::director::errands::News;
use crate::engine::director::tunings::Retunings;
use crate::settings::Store;

/// About two seconds.
const CHECKS_BETWEEN_RETRIES: u32 = 8;

struct FailedSetting {
    key: String,
    value: Option<Value>,
    /// The key's value in the file when the save failed. If that changes, the file has the newer choice.
    in_file: Option<String>,
}

#[derive(Default)]
pub struct FailedSaves {
    settings: Vec<FailedSetting>,
    pub tunings: Retunings,
    checks: u32,
}

impl FailedSaves {
    /// Records the outcome of a save. It supersedes any earlier failure of the same keys.
    pub fn record_settings(&mut self, store: &Store, changes: &[(&str, Option<Value>)], has_failed: bool) {
        self.settings.retain(|failed| changes.iter().all(|(key, _)| *key != failed.key));
        if has_failed {
            self.settings.extend(changes.iter().map(|&(key, ref value)| FailedSetting {
                key: key.into(),
                value: value.clone(),
                in_file: store.value_text(key),
            }));
        }
    }

    fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.tunings.is_empty()
    }
}

impl Disk {
    pub(super) fn retry_saves_when_due(&mut self) {
        self.failed_saves.checks = (self.failed_saves.checks + 1) % CHECKS_BETWEEN_RETRIES;
        if self.failed_saves.checks == 0 {
            self.retry_saves();
        }
    }

    pub(super) fn retry_saves(&mut self) {
        let Some(store) = self.flags.library.store.as_ref() else { return };
        self.failed_saves.settings.retain(|failed| store.value_text(&failed.key) == failed.in_file);
        if self.failed_saves.is_empty() {
            return;
        }
        // The first failure was reported, so these are not. `remember` records a new failure itself.
        let settings = std::mem::take(&mut self.failed_saves.settings);
        if !settings.is_empty() {
            let changes: Vec<_> = settings.iter().map(|failed| (failed.key.as_str(), failed.value.clone())).collect();
            let _ = self.remember(&changes);
        }
        if !self.failed_saves.tunings.is_empty() {
            let _ = self.remember_tunings(Vec::new());
        }
        if self.failed_saves.is_empty() {
            self.news.push(News::Message("The changes that could not be saved earlier are saved now".into()));
        }
    }
}
