//! `idle`: starting the screensaver whenever the user is away. The saver is a process of its own, so
//! this one holds no graphics, and outlives any fault of theirs. It only ever listens to the desktop.

mod holds;
mod mutter;
mod wayland;
mod x11;

use std::process::{Child, Command};
use std::time::{Duration, Instant};

pub use holds::Holds;
use rustix::process::{Pid, Signal, kill_process};

use super::desktop;
use super::waiter::Waiter;
use crate::error::Result;
use crate::system::resident::Seat;
use crate::system::{interrupt, note};

/// For all that sends no event: the settings, inhibitors over D-Bus, the lock, a request to leave.
const LOOK_INTERVAL: Duration = Duration::from_secs(4);

/// One desktop's way to say that there has been no input for some time.
trait Sensor {
    /// Waits for news, for `longest` at most. Returns whether the user is away.
    fn wait(&mut self, waiter: &Waiter, longest: Duration) -> Result<bool>;
}

/// With its name, for people.
fn sensor(after: Duration, waiter: &Waiter) -> Result<(Box<dyn Sensor>, &'static str)> {
    let is_wayland = desktop::is_wayland()?;
    Ok(match mutter::Mutter::open(after, waiter)? {
        Some(monitor) => (Box::new(monitor), "Mutter's idle monitor"),
        None if is_wayland => (Box::new(wayland::Notifier::open(after)?), "Wayland's idle protocol"),
        None => (Box::new(x11::Server::open(after)?), "X11's screen saver extension"),
    })
}

/// For `doctor`: how this desktop tells that the user is away.
pub fn route() -> Result<&'static str> {
    Ok(sensor(Duration::from_secs(3600), &Waiter::new()?)?.1)
}

/// Ends when dropped.
struct Saver(Child);

impl Drop for Saver {
    fn drop(&mut self) {
        // Once it has been waited for, its number may be another's.
        if let Ok(None) = self.0.try_wait() {
            let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
            let _ = self.0.wait();
        }
    }
}

/// `after` says how long the user must be away, which may change. Returns when asked to, and fails
/// when the session ends.
pub fn run(seat: &Seat, mut after: impl FnMut() -> Duration, mut command: Command) -> Result<()> {
    let waiter = Waiter::new()?;
    waiter.wake_on(signal_hook::consts::SIGCHLD)?;
    let (mut wait, holds) = (after(), Holds::default());
    let (mut sensor, mut saver, mut not_before) = (self::sensor(wait, &waiter)?.0, None::<Saver>, Instant::now());
    while !interrupt::is_requested() && !seat.is_asked_to_leave() {
        let left = not_before.saturating_duration_since(Instant::now());
        let is_away = sensor.wait(&waiter, if left.is_zero() { LOOK_INTERVAL } else { left.min(LOOK_INTERVAL) })?;
        if std::mem::replace(&mut wait, after()) != wait {
            sensor = self::sensor(wait, &waiter)?.0;
            not_before = Instant::now();
            continue;
        }
        let is_over = match saver.as_mut().map(|saver| saver.0.try_wait()) {
            Some(Ok(None)) => holds.lock().is_some(),
            Some(outcome) => {
                if let Some(status) = outcome.ok().flatten().filter(|status| !status.success()) {
                    note(format_args!("the screensaver failed ({status}), and will be tried again"));
                }
                true
            }
            None if !is_away => false,
            None if holds.lock().or_else(|| holds.inhibitor()).is_some() => true,
            None if Instant::now() < not_before => false,
            None => {
                let started =
                    command.spawn().map_err(|cause| note(format_args!("cannot start the screensaver: {cause}")));
                saver = started.ok().map(Saver);
                saver.is_none()
            }
        };
        // The end of a film counts as input: the saver must not follow hard on it.
        if is_over {
            saver = None;
            not_before = Instant::now() + wait;
        }
    }
    Ok(())
}
