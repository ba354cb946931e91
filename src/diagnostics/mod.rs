//! The commands that measure and check this machine: `bench`, `soak` and `doctor`.

pub mod bench;
pub mod doctor;
mod energy;
pub mod report;
pub mod soak;
