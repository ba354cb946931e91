//! Windows.

#![cfg(windows)]

pub mod awake;
pub mod power;
pub mod refresh;
pub mod saver;
pub mod workerw;
