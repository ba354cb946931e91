//! `idle`: starting the screensaver whenever the user is away. The saver is a process of its own, so this one holds no
//! graphics device and survives a graphics failure. It reads the desktop's state but never changes it.

mod saver_process;

use std::process::Command;
use std::time::{Duration, Instant};

use saver_process::SaverProcess;
pub use saver_process::answer_ping;

use crate::error::Result;
use crate::platform::idle;
use crate::platform::idle_blockers::IdleBlockers;
use crate::platform::waiter::Waiter;
use crate::system::daemon::InstanceLock;
use crate::system::{interrupt, note};

/// How often it polls the things that send no event: the settings, D-Bus inhibitors, the lock, and a request to end.
const POLL_INTERVAL: Duration = Duration::from_secs(4);
/// Between checks on a saver that is still running after input.
const PING_INTERVAL: Duration = Duration::from_millis(250);

/// `after` says how long the user must be away, which may change. Returns when asked to, and fails
/// when the session ends.
pub fn run(instance: &InstanceLock, mut after: impl FnMut() -> Duration, mut command: Command) -> Result<()> {
    let waiter = Waiter::new()?;
    waiter.wake_on(signal_hook::consts::SIGCHLD)?;
    let (mut wait, blockers) = (after(), IdleBlockers::default());
    let (mut sensor, mut saver) = (idle::open(wait, &waiter)?.0, None::<SaverProcess>);
    let (mut not_before, mut next_lock_check, mut is_away) = (Instant::now(), Instant::now(), false);
    while !interrupt::is_requested() && !instance.is_asked_to_stop() {
        let left = not_before.saturating_duration_since(Instant::now());
        let longest = match &saver {
            Some(saver) if !is_away || saver.has_unanswered_ping() => PING_INTERVAL,
            Some(_) => next_lock_check.saturating_duration_since(Instant::now()),
            None if left.is_zero() => POLL_INTERVAL,
            None => left.min(POLL_INTERVAL),
        };
        is_away = sensor.wait(&waiter, longest)?;
        if std::mem::replace(&mut wait, after()) != wait {
            sensor = idle::open(wait, &waiter)?.0;
            not_before = Instant::now();
            continue;
        }
        let is_over = match &mut saver {
            Some(saver) => {
                let is_due = Instant::now() >= next_lock_check;
                if is_due {
                    next_lock_check = Instant::now() + POLL_INTERVAL;
                }
                !saver.supervise(!is_away) || (is_due && blockers.lock().is_some())
            }
            None if !is_away => false,
            None if blockers.lock().or_else(|| blockers.inhibitor()).is_some() => true,
            None if Instant::now() < not_before => false,
            None => {
                let started = SaverProcess::start(&mut command);
                saver = started.map_err(|cause| note(format_args!("cannot start the screensaver: {cause}"))).ok();
                next_lock_check = Instant::now() + POLL_INTERVAL;
                saver.is_none()
            }
        };
        // When an inhibitor such as a film ends, the whole delay starts again, as after input.
        if is_over {
            saver = None;
            not_before = Instant::now() + wait;
        }
    }
    Ok(())
}
