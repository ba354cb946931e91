//! Notices an animation whose frames are all the same.

use std::hash::{DefaultHasher, Hasher};

#[derive(Default)]
pub struct Repeats {
    first_hash: Option<u64>,
    has_changed: bool,
}

impl Repeats {
    /// Frames are hashed only until one differs from the first.
    pub fn observe(&mut self, frame: &[u8]) {
        if !self.has_changed {
            let mut hasher = DefaultHasher::new();
            hasher.write(frame);
            self.has_changed = *self.first_hash.get_or_insert(hasher.finish()) != hasher.finish();
        }
    }

    pub fn are_all_the_same(&self) -> bool {
        !self.has_changed
    }
}
