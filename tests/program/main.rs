//! The program as users run it. One test binary, because each takes a while to link.
//!
//! Most of it needs Linux: X servers, compositors, signals and Wine.

#![cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "the helpers of the tests that need Linux"))]

#[cfg(target_os = "linux")]
mod background;
mod bench;
#[cfg(target_os = "linux")]
mod demo;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod displays;
mod doctor;
mod editors;
mod errors;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod fixtures;
#[cfg(target_os = "linux")]
mod harm;
mod layers;
mod library;
mod manual;
#[cfg(target_os = "linux")]
mod page;
#[cfg(target_os = "linux")]
mod process;
mod render;
mod sandbox;
#[cfg(target_os = "linux")]
mod saver;
mod set;
mod sharing;
mod sky;
#[cfg(target_os = "linux")]
mod sound;
#[cfg(target_os = "linux")]
mod window;
