//! Keeping a running program's settings and their file in step, in both directions.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::error::{Error, Result};
use crate::platform::scheme::{Scheme, SchemeReader};
use crate::settings::{Change, LiveSettings, SettingsFile, Sources, Stored};
use crate::sync::lock;
use crate::system::{Watcher, Worker, note};

type Contents = (Stored, Vec<Error>);

pub enum Response {
    Polled { contents: Option<Contents>, scheme: Option<Scheme> },
    ReadForRetry(Result<Contents>),
    Saved { changes: Vec<Change>, outcome: Result<Contents>, is_retry: bool },
}

pub struct Follower {
    pub live: LiveSettings,
    /// `None` if the settings are neither followed nor saved.
    file: Option<SettingsFile>,
    watcher: Watcher,
    scheme: Arc<Mutex<SchemeReader>>,
    store: Worker<Response>,
}

impl Follower {
    pub(super) fn new(mut live: LiveSettings, file: Option<SettingsFile>, store: Worker<Response>) -> Self {
        let mut reader = SchemeReader::default();
        if let Some(scheme) = needs_scheme(live.sources()).then(|| reader.read()).flatten() {
            live.set_scheme(scheme);
        }
        let watcher = Watcher::new(file.iter().map(|file| file.path.clone()));
        Self { live, file, watcher, scheme: Arc::new(reader.into()), store }
    }

    pub fn sources(&self) -> &Sources {
        self.live.sources()
    }

    pub fn file(&self) -> Option<&SettingsFile> {
        self.file.as_ref()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.store.is_idle()
    }

    /// Has the file read if it was saved. A slow check also asks for the colour scheme, and retries failed saves.
    pub(super) fn poll(&mut self, is_slow_check: bool) {
        let Some(file) = self.file.clone() else { return };
        let (watcher, reader) = (self.watcher.clone(), self.scheme.clone());
        let follows_scheme = self.sources().mode.policy().follows_scheme;
        let is_scheme_due = is_slow_check && needs_scheme(self.sources());
        self.store.request(move || {
            let contents = watcher.has_changed().then(|| file.read()).transpose()?;
            let has_new_tables = follows_scheme && contents.as_ref().is_some_and(|(read, _)| read.depends_on_scheme());
            Ok(Response::Polled {
                contents,
                scheme: (is_scheme_due || has_new_tables).then(|| lock(&reader).read()).flatten(),
            })
        });
        if is_slow_check {
            self.retry_saves();
        }
    }

    pub(super) fn save_if_due(&mut self, now: Instant) {
        if self.live.is_due_to_save(now) {
            self.save();
        }
    }

    /// Has the user's changes saved now.
    pub fn save(&mut self) {
        self.request_save(false);
    }

    /// The file is read first, since it may have a newer value by now.
    pub(super) fn retry_saves(&mut self) {
        if let Some(file) = self.file.clone().filter(|_| self.live.has_failed_saves()) {
            self.store.request(move || Ok(Response::ReadForRetry(file.read())));
        }
    }

    fn request_save(&mut self, is_retry: bool) {
        let changes = self.live.begin_save(is_retry);
        if let Some(file) = self.file.clone().filter(|_| !changes.is_empty()) {
            self.store.request(move || Ok(Response::Saved { outcome: file.save(&changes), changes, is_retry }));
        }
    }

    /// Returns whether the values in force may have changed.
    pub(super) fn handle_responses(&mut self, wait: bool, messages: &mut Vec<String>) -> bool {
        let mut has_changed = false;
        while let Some(response) = self.store.response(wait) {
            has_changed |= !matches!(response, Ok(Response::Polled { contents: None, scheme: None }));
            messages.extend(response.map_or_else(|error| Some(error.to_string()), |it| self.handle_response(it)));
        }
        has_changed
    }

    /// Returns what to tell the user.
    fn handle_response(&mut self, response: Response) -> Option<String> {
        match response {
            Response::Polled { contents, scheme } => {
                // A portal that fails to answer once must not flip the picture.
                scheme.into_iter().for_each(|scheme| self.live.set_scheme(scheme));
                self.adopt(contents?).map(|fault| fault.to_string())
            }
            Response::ReadForRetry(contents) => {
                self.adopt(contents.ok()?);
                self.request_save(true);
                None
            }
            Response::Saved { changes, outcome, is_retry } => {
                self.live.finish_save(&changes, outcome.is_ok());
                match outcome.map(|contents| self.adopt(contents)) {
                    Ok(_) => is_retry.then(|| "The changes that could not be saved earlier are saved now".into()),
                    Err(error) => (!is_retry).then(|| error.to_string()),
                }
            }
        }
    }

    /// A file with a fault changes nothing, so that a typing slip cannot make a dim picture bright. Returns the fault.
    fn adopt(&mut self, (stored, faults): Contents) -> Option<Error> {
        if faults.is_empty() {
            stored.unknown_keys.iter().filter(|key| !self.sources().stored.unknown_keys.contains(key)).for_each(note);
            self.live.file_was_read(stored);
        }
        faults.into_iter().next()
    }
}

fn needs_scheme(sources: &Sources) -> bool {
    sources.mode.policy().follows_scheme && sources.stored.depends_on_scheme()
}
