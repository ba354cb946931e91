//! `ext-idle-notify`, or KDE's older protocol. Either waits while a window inhibits idling.

use std::time::Duration;

use smithay_client_toolkit::reexports::client::globals::{GlobalListContents, registry_queue_init};
use smithay_client_toolkit::reexports::client::protocol::wl_registry::WlRegistry;
use smithay_client_toolkit::reexports::client::protocol::wl_seat::WlSeat;
use smithay_client_toolkit::reexports::client::{Connection, EventQueue};
use smithay_client_toolkit::reexports::protocols::ext::idle_notify::v1::client::{
    ext_idle_notification_v1::{self, ExtIdleNotificationV1},
    ext_idle_notifier_v1::ExtIdleNotifierV1,
};
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle::OrgKdeKwinIdle;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle_timeout::{self, OrgKdeKwinIdleTimeout};

use super::dispatch::on_event;
use crate::error::{Context, Result};
use crate::platform::waiter::Waiter;
use crate::platform::{ENDED, IdleSensor};

pub struct Notifier {
    queue: EventQueue<IsAway>,
    is_away: IsAway,
}

struct IsAway(bool);

impl Notifier {
    pub fn open(after: Duration) -> Result<Self> {
        let connection = Connection::connect_to_env().context("there is no Wayland display")?;
        let (globals, queue) = registry_queue_init(&connection).context(ENDED)?;
        let (handle, ms) = (queue.handle(), after.as_millis() as u32);
        let seat: WlSeat = globals.bind(&handle, 1..=1, ()).context("the desktop has no seat")?;
        let standard = globals.bind(&handle, 1..=1, ()).map(|notifier: ExtIdleNotifierV1| {
            notifier.get_idle_notification(ms, &seat, &handle, ());
        });
        let older = |_| {
            globals
                .bind(&handle, 1..=1, ())
                .map(|idle: OrgKdeKwinIdle| _ = idle.get_idle_timeout(&seat, ms, &handle, ()))
        };
        standard.or_else(older).context("this desktop does not tell when the user is away")?;
        Ok(Self { queue, is_away: IsAway(false) })
    }
}

impl IdleSensor for Notifier {
    fn wait(&mut self, waiter: &Waiter, longest: Duration) -> Result<bool> {
        waiter.wait_for_wayland(&self.queue, longest)?;
        self.queue.dispatch_pending(&mut self.is_away).context(ENDED)?;
        Ok(self.is_away.0)
    }
}

on_event!(IsAway: ExtIdleNotificationV1, (), |is_away, _, event, _| {
    is_away.0 = matches!(event, ext_idle_notification_v1::Event::Idled)
});
on_event!(IsAway: OrgKdeKwinIdleTimeout, (), |is_away, _, event, _| {
    is_away.0 = matches!(event, org_kde_kwin_idle_timeout::Event::Idle)
});
on_event!(IsAway: WlRegistry, GlobalListContents, |_, _, _, _| {});
on_event!(IsAway: WlSeat, (), |_, _, _, _| {});
on_event!(IsAway: ExtIdleNotifierV1, (), |_, _, _, _| {});
on_event!(IsAway: OrgKdeKwinIdle, (), |_, _, _, _| {});
