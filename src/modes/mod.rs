//! The ways in which the program runs on a desktop: the window, the screensaver and the wallpaper, and `idle`.

#[cfg(target_os = "linux")]
pub mod idle;
pub mod saver;
pub mod window;
