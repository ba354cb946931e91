//! GNOME's idle monitor, and whether its screen is off. The monitor's watches wait while anything inhibits idling,
//! which its idle time does not.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use zbus::Message;
use zbus::blocking::MessageIterator;

use super::bus::{Bus, DAEMON, GNOME_DISPLAYS, Object};
use crate::error::{Context, Error, Result};
use crate::platform::waiter::Waiter;
use crate::platform::{ENDED, IdleSensor};
use crate::system::threads;

const SERVICE: &str = "org.gnome.Mutter.IdleMonitor";
const CORE: Object = [SERVICE, "/org/gnome/Mutter/IdleMonitor/Core", SERVICE];
/// On X11 the shell can restart within a session. The bus outlives the session itself.
const LONGEST_ABSENCE: Duration = Duration::from_secs(10);

/// `None` on any other desktop.
pub fn is_screen_off() -> Option<bool> {
    let bus = Bus::session().ok().filter(|bus| bus.owner(GNOME_DISPLAYS[0]).is_some())?;
    // 0 is on, and -1 is unknown.
    Some(bus.property::<i32>(GNOME_DISPLAYS, "PowerSaveMode")? > 0)
}

pub struct Mutter {
    bus: Bus,
    after: Duration,
    fired: Receiver<u32>,
    /// The shell that has our watch, and that watch's number.
    watch: Option<(String, u32)>,
    last_seen: Instant,
    is_away: bool,
}

impl Mutter {
    /// `None` on any other desktop.
    pub fn open(after: Duration, waiter: &Waiter) -> Result<Option<Self>> {
        let Some(bus) = Bus::session().ok().filter(|bus| bus.owner(SERVICE).is_some()) else { return Ok(None) };
        let rule = format!("type='signal',interface='{SERVICE}',member='WatchFired'");
        // An iterator made for the rule would try to remove it from the closed connection, and log the failure.
        let messages = MessageIterator::from(&bus.0);
        bus.call::<()>(DAEMON, "AddMatch", &rule).context("cannot listen to GNOME")?;
        let ((tell, fired), wake) = (channel(), waiter.waker()?);
        threads::spawn("idle-watch", move || {
            let is_watch = |message: &Message| message.header().member().is_some_and(|name| name == "WatchFired");
            for watch in messages
                .map_while(|message| message.ok())
                .filter(is_watch)
                .flat_map(|signal| signal.body().deserialize())
            {
                let _ = tell.send(watch);
                wake();
            }
        })?;
        Ok(Some(Self { bus, after, fired, watch: None, last_seen: Instant::now(), is_away: false }))
    }

    fn renew_watch(&mut self) -> Result<()> {
        let shell = self.bus.owner(SERVICE);
        if self.watch.as_ref().map(|(owner, _)| owner) != shell.as_ref() {
            let add =
                |shell| Some((shell, self.bus.call(CORE, "AddIdleWatch", &(self.after.as_millis() as u64)).ok()?));
            self.watch = shell.and_then(add);
            self.is_away = false;
        }
        if self.watch.is_some() {
            self.last_seen = Instant::now();
        }
        if self.last_seen.elapsed() > LONGEST_ABSENCE { Err(Error::failure(ENDED)) } else { Ok(()) }
    }
}

impl IdleSensor for Mutter {
    fn wait(&mut self, waiter: &Waiter, longest: Duration) -> Result<bool> {
        self.renew_watch()?;
        waiter.wait(None, longest);
        for watch in self.fired.try_iter() {
            self.is_away = self.watch.as_ref().is_some_and(|(_, ours)| *ours == watch);
            // The only other watch is the one for the user's return, which fires once.
            self.is_away = self.is_away && self.bus.call::<u32>(CORE, "AddUserActiveWatch", &()).is_ok();
        }
        // The user may have come back before that watch was set.
        let is_long_enough = |idle_ms: u64| u128::from(idle_ms) + 100 >= self.after.as_millis();
        Ok(self.is_away && self.bus.call(CORE, "GetIdletime", &()).is_ok_and(is_long_enough))
    }
}

impl Drop for Mutter {
    /// That removes the watches, and ends the thread.
    fn drop(&mut self) {
        let _ = self.bus.0.clone().close();
    }
}
