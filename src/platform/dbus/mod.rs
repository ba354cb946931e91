//! Desktop services on D-Bus.

#![cfg(target_os = "linux")]

pub mod bus;
pub mod gnome_extension;
pub mod kwin;
pub mod mutter;
pub mod plasma;
