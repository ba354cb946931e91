//! X11, including Xwayland.

#![cfg(target_os = "linux")]

pub mod awake;
pub mod idle;
pub mod monitors;
pub mod other_depth;
mod saver;
pub mod server;

/// The result of an X11 request.
type Request<T> = std::result::Result<T, x11rb::errors::ReplyOrIdError>;
