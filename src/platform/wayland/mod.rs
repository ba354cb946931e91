//! Wayland.

#![cfg(target_os = "linux")]

pub mod awake;
mod dispatch;
pub mod idle;
pub mod monitors;
mod saver;
