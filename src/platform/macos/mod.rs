//! macOS.

pub mod awake;
