//! Starting threads without a panic.

use std::thread::JoinHandle;

use super::guard;
use crate::error::{Context, Error, Result};

pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).spawn(work).context("cannot start a thread")
}

/// One piece of work on a thread of its own. Dropping it waits: a process that exits while another
/// thread is inside a driver can crash.
pub struct Task<T>(Option<JoinHandle<Result<T>>>);

impl<T: Send + 'static> Task<T> {
    pub fn start(name: &str, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Self> {
        spawn(name, || guard(work)).map(|thread| Self(Some(thread)))
    }

    pub fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn wait(mut self) -> Result<T> {
        let outcome = self.0.take().and_then(|thread| thread.join().ok());
        outcome.unwrap_or_else(|| Err(Error::failure("a thread stopped")))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            let _ = thread.join();
        }
    }
}
