//! Wayland.

pub mod awake;
mod dispatch;
pub mod idle;
pub mod saver;
