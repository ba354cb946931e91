//! Choices on their way to the settings file. Only what the user changes is saved, so flags never
//! end up there.

use std::time::{Duration, Instant};

use toml_edit::Value;

/// A slider that is being dragged is saved when it comes to rest.
pub const REST: Duration = Duration::from_millis(600);

/// Keys to set, or with `None` to remove.
pub type Changes = Vec<(&'static str, Option<Value>)>;

#[derive(Default)]
pub struct Unsaved {
    changes: Changes,
    last_change: Option<Instant>,
}

impl Unsaved {
    pub fn remember(&mut self, now: Instant, key: &'static str, value: Option<Value>) {
        self.changes.retain(|(earlier, _)| *earlier != key);
        self.changes.push((key, value));
        self.last_change = Some(now);
    }

    pub fn take_if_at_rest(&mut self, now: Instant) -> Option<Changes> {
        if now.saturating_duration_since(self.last_change?) >= REST { self.take() } else { None }
    }

    pub fn take(&mut self) -> Option<Changes> {
        self.last_change.take().map(|_| std::mem::take(&mut self.changes))
    }
}
