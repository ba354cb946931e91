//! Reading a talk's file again whenever it, or a file that it names, is saved.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::deck::{Deck, Scenes};
use super::script::Script;
use crate::error::Result;
use crate::system::{Watcher, guard, note, threads};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Starts a thread that sends each new deck. `script` and `deck` are what `file` gave when it was last read.
/// Faults go to the terminal, so the audience sees none.
pub fn follow(file: PathBuf, script: &Script, deck: &Deck, scenes: Scenes) -> Result<Receiver<Deck>> {
    let scene_files = |deck: &Deck| deck.scenes().flat_map(|scene| scene.files.clone()).collect::<Vec<_>>();
    // These watch the talk's file, the files that it names, and those that its scenes name.
    let watchers = [Watcher::new([file.clone()]), Watcher::new(script.files()), Watcher::new(scene_files(deck))];
    let (sender, decks) = channel();
    let watch = move || loop {
        std::thread::sleep(POLL_INTERVAL);
        let read = || {
            let script = Script::load(&file)?;
            watchers[1].watch(script.files());
            Deck::prepare(&script, &scenes).inspect(|deck| watchers[2].watch(scene_files(deck)))
        };
        match watchers.each_ref().map(Watcher::has_changed).contains(&true).then(|| guard(read)) {
            None => {}
            Some(Err(cause)) => note(format_args!("keeping the talk as it was: {cause}")),
            Some(Ok(deck)) => {
                deck.warnings.iter().for_each(note);
                note(format_args!("read {} again", file.display()));
                let Ok(()) = sender.send(deck) else { return };
            }
        }
    };
    threads::spawn("talk", watch).map(|_| decks)
}
