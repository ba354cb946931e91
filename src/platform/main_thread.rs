//! Tasks that a drawing thread passes to the main thread. AppKit allows surfaces to be made only there. Every desktop
//! uses this path, so that it is tested.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::target::MainThreadTask;

pub struct MainThreadQueue {
    handle: MainThreadHandle,
    asked: Receiver<MainThreadTask>,
}

#[derive(Clone)]
pub struct MainThreadHandle {
    main_thread: Sender<MainThreadTask>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl MainThreadQueue {
    pub fn new() -> Self {
        let (main_thread, asked) = channel();
        Self { handle: MainThreadHandle { main_thread, wake: Arc::new(|| ()) }, asked }
    }

    /// `wake` ends the main thread's wait for events.
    pub fn wake_by(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.handle.wake = Arc::new(wake);
    }

    pub fn handle(&self) -> MainThreadHandle {
        self.handle.clone()
    }

    pub fn run(&self) {
        self.asked.try_iter().for_each(|task| task());
    }
}

impl MainThreadHandle {
    /// If the [`MainThreadQueue`] has been dropped, the task is dropped without running.
    pub fn ask(&self, task: MainThreadTask) {
        let _ = self.main_thread.send(task);
        (self.wake)();
    }
}
