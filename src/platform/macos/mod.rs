//! macOS.

#![cfg(not(any(target_os = "linux", windows)))]

pub mod awake;
pub mod screens;
