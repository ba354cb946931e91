//! A talk's file, which is read again whenever it or a file that it names is saved.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::deck::{Deck, Scenes};
use super::script::Script;
use crate::error::Result;
use crate::system::{Watcher, Worker, note};

const CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub struct Source {
    reader: Reader,
    worker: Worker<Option<Deck>>,
    last_check: Option<Instant>,
}

impl Source {
    /// `script` and `deck` are what `file` gave when it was last read.
    pub fn follow(file: PathBuf, script: &Script, deck: &Deck, scenes: Scenes) -> Result<Self> {
        let reader = Reader {
            watchers: [Watcher::new([file.clone()]), Watcher::new(script.files()), Watcher::new(scene_files(deck))],
            file,
            scenes,
        };
        Ok(Self { reader, worker: Worker::start("talk")?, last_check: None })
    }

    pub fn saved_deck(&mut self, now: Instant) -> Option<Deck> {
        let is_due = self.last_check.is_none_or(|last| now.saturating_duration_since(last) >= CHECK_INTERVAL);
        if is_due && self.worker.is_idle() {
            self.last_check = Some(now);
            let reader = self.reader.clone();
            self.worker.request(move || Ok(reader.check()));
        }
        self.worker.response(false)?.map_err(note).ok()?
    }
}

#[derive(Clone)]
struct Reader {
    file: PathBuf,
    scenes: Scenes,
    /// Of the talk's file, of the files that it names, and of those that its scenes name.
    watchers: [Watcher; 3],
}

impl Reader {
    /// Faults go to the terminal, and the room sees none.
    fn check(&self) -> Option<Deck> {
        if !self.watchers.each_ref().map(Watcher::has_changed).contains(&true) {
            return None;
        }
        let deck = self.read().map_err(|cause| note(format_args!("keeping the talk as it was: {cause}"))).ok()?;
        deck.warnings.iter().for_each(note);
        note(format_args!("read {} again", self.file.display()));
        Some(deck)
    }

    fn read(&self) -> Result<Deck> {
        let script = Script::load(&self.file)?;
        self.watchers[1].watch(script.files());
        let deck = Deck::prepare(&script, &self.scenes)?;
        self.watchers[2].watch(scene_files(&deck));
        Ok(deck)
    }
}

fn scene_files(deck: &Deck) -> Vec<PathBuf> {
    deck.scenes().flat_map(|scene| scene.files.clone()).collect()
}
