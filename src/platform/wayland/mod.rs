//! Wayland.

#![cfg(target_os = "linux")]

pub mod awake;
mod dispatch;
pub mod idle;
mod saver;
