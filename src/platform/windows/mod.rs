//! Windows.

#![cfg(windows)]

pub mod awake;
pub mod refresh;
pub mod saver;
pub mod workerw;
