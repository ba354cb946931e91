//! `cpu` and `reference` each want every core. When both run, `cpu` goes first. Thread priorities
//! would say the same, but each system honours them differently, and some sandboxes not at all.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use crate::sync::lock;

#[derive(Default)]
pub struct Cores {
    claims: AtomicUsize,
    waiting: Mutex<()>,
    freed: Condvar,
}

/// While there is one, those who give way stand still.
pub struct Claim(Arc<Cores>);

impl Cores {
    pub fn claim(self: &Arc<Self>) -> Claim {
        self.claims.fetch_add(1, Ordering::Relaxed);
        Claim(self.clone())
    }

    /// With no claim, this costs one load.
    pub fn give_way(&self) {
        let is_claimed = || self.claims.load(Ordering::Relaxed) > 0;
        if is_claimed() {
            drop(self.freed.wait_while(lock(&self.waiting), |()| is_claimed()));
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _waiting = lock(&self.0.waiting);
        self.0.claims.fetch_sub(1, Ordering::Relaxed);
        self.0.freed.notify_all();
    }
}
