//! The program as users run it. One test binary, because each takes a while to link.

mod bench;
#[cfg(target_os = "linux")]
mod desktop;
mod errors;
mod export;
mod layers;
mod render;
mod sandbox;
#[cfg(target_os = "linux")]
mod window;
