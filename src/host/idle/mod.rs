//! `idle`: starting the screensaver whenever the user is away. The saver is a process of its own, so
//! this one holds no graphics, and outlives any fault of theirs. It only ever listens to the desktop.

mod holds;
mod mutter;
mod saver_process;
mod wayland;
mod x11;

use std::process::Command;
use std::time::{Duration, Instant};

pub use holds::Holds;
use saver_process::SaverProcess;
pub use saver_process::answer_ping;

use super::desktop;
use super::waiter::Waiter;
use crate::error::Result;
use crate::system::resident::Seat;
use crate::system::{interrupt, note};

/// For all that sends no event: the settings, inhibitors over D-Bus, the lock, a request to leave.
const LOOK_INTERVAL: Duration = Duration::from_secs(4);
/// Between checks on a saver that is still running after input.
const PING_INTERVAL: Duration = Duration::from_millis(250);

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

/// `after` says how long the user must be away, which may change. Returns when asked to, and fails
/// when the session ends.
pub fn run(seat: &Seat, mut after: impl FnMut() -> Duration, mut command: Command) -> Result<()> {
    let waiter = Waiter::new()?;
    waiter.wake_on(signal_hook::consts::SIGCHLD)?;
    let (mut wait, holds) = (after(), Holds::default());
    let (mut sensor, mut saver) = (self::sensor(wait, &waiter)?.0, None::<SaverProcess>);
    let (mut not_before, mut next_lock_check, mut is_away) = (Instant::now(), Instant::now(), false);
    while !interrupt::is_requested() && !seat.is_asked_to_leave() {
        let left = not_before.saturating_duration_since(Instant::now());
        let longest = match &saver {
            Some(saver) if !is_away || saver.has_unanswered_ping() => PING_INTERVAL,
            Some(_) => next_lock_check.saturating_duration_since(Instant::now()),
            None if left.is_zero() => LOOK_INTERVAL,
            None => left.min(LOOK_INTERVAL),
        };
        is_away = sensor.wait(&waiter, longest)?;
        if std::mem::replace(&mut wait, after()) != wait {
            sensor = self::sensor(wait, &waiter)?.0;
            not_before = Instant::now();
            continue;
        }
        let is_over = match &mut saver {
            Some(saver) => {
                let is_due = Instant::now() >= next_lock_check;
                if is_due {
                    next_lock_check = Instant::now() + LOOK_INTERVAL;
                }
                !saver.supervise(!is_away) || (is_due && holds.lock().is_some())
            }
            None if !is_away => false,
            None if holds.lock().or_else(|| holds.inhibitor()).is_some() => true,
            None if Instant::now() < not_before => false,
            None => {
                let started = SaverProcess::start(&mut command);
                saver = started.map_err(|cause| note(format_args!("cannot start the screensaver: {cause}"))).ok();
                next_lock_check = Instant::now() + LOOK_INTERVAL;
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
