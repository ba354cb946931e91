//! `cpu` and `reference` each want every core. When both run, `cpu` goes first. Thread priorities
//! would say the same, but each system honours them differently, and some sandboxes not at all.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use crate::sync::lock;

/// The thread that cancels a frame may itself hold the claim, so a cancelled frame must stop waiting.
const CANCEL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Cores {
    claims: AtomicUsize,
    waiting: Mutex<()>,
    freed: Condvar,
}

/// While one exists, [`Cores::wait_while_claimed`] blocks.
pub struct Claim(Arc<Cores>);

impl Cores {
    pub fn claim(self: &Arc<Self>) -> Claim {
        self.claims.fetch_add(1, Ordering::Relaxed);
        Claim(self.clone())
    }

    /// Returns how long it waited. With no claim, this costs one load.
    pub fn wait_while_claimed(&self, cancelled: &AtomicBool) -> Option<Duration> {
        let is_claimed = || self.claims.load(Ordering::Relaxed) > 0;
        let started = is_claimed().then(Instant::now)?;
        while is_claimed() && !cancelled.load(Ordering::Relaxed) {
            drop(self.freed.wait_timeout_while(lock(&self.waiting), CANCEL_INTERVAL, |()| is_claimed()));
        }
        Some(started.elapsed())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _waiting = lock(&self.0.waiting);
        self.0.claims.fetch_sub(1, Ordering::Relaxed);
        self.0.freed.notify_all();
    }
}
