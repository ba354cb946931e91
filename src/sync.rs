//! Sharing between threads without a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// What our locks guard is whole at every step, so it outlasts a holder that panicked.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
