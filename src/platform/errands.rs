//! Work that a drawing thread has the main thread do. AppKit allows no surface to be made elsewhere,
//! and every desktop goes the same way, so that this is tested.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::target::Errand;

pub struct Errands {
    asker: Asker,
    asked: Receiver<Errand>,
}

#[derive(Clone)]
pub struct Asker {
    errands: Sender<Errand>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Errands {
    pub fn new() -> Self {
        let (errands, asked) = channel();
        Self { asker: Asker { errands, wake: Arc::new(|| ()) }, asked }
    }

    /// `wake` ends the main thread's wait for events.
    pub fn wake_by(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.asker.wake = Arc::new(wake);
    }

    pub fn asker(&self) -> Asker {
        self.asker.clone()
    }

    pub fn run(&self) {
        self.asked.try_iter().for_each(|errand| errand());
    }
}

impl Asker {
    /// Once the [`Errands`] are gone, it is dropped undone.
    pub fn ask(&self, errand: Errand) {
        let _ = self.errands.send(errand);
        (self.wake)();
    }
}
