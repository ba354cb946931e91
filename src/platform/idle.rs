//! Choosing how to learn that the user is away.

use std::time::Duration;

use super::waiter::Waiter;
use super::{IdleSensor, dbus, wayland, x11};
use crate::error::Result;
use crate::system::display::is_wayland;

/// Returns a sensor that reports after `after` without input, and its name for `doctor`.
pub fn open(after: Duration, waiter: &Waiter) -> Result<(Box<dyn IdleSensor>, &'static str)> {
    let is_wayland = is_wayland()?;
    Ok(match dbus::mutter::Mutter::open(after, waiter)? {
        Some(monitor) => (Box::new(monitor), "Mutter's idle monitor"),
        None if is_wayland => (Box::new(wayland::idle::Notifier::open(after)?), "Wayland's idle protocol"),
        None => (Box::new(x11::idle::Server::open(after)?), "X11's screen saver extension"),
    })
}
