//! What keeps the screensaver off although the user is away: a locked session, or a program that inhibits idling. No
//! desktop has all of these services, so a query that fails counts as "no".

use std::time::Duration;

use super::dbus::bus::{Bus, GNOME_SESSION, INHIBITS_IDLE, Object};
use super::processes;
use super::x11::idle::Server;

const LOGIN_MANAGER: Object = ["org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager"];
const LOGIN_SESSION: Object =
    ["org.freedesktop.login1", "/org/freedesktop/login1/session/auto", "org.freedesktop.login1.Session"];
const GNOME_SHIELD: Object = ["org.gnome.Shell.ScreenShield", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"];
const XFCE_SAVER: Object = ["org.xfce.ScreenSaver", "/org/xfce/ScreenSaver", "org.xfce.ScreenSaver"];
/// Each answers `GetActive`.
const DESKTOP_SAVERS: [Object; 5] = [
    GNOME_SHIELD,
    ["org.freedesktop.ScreenSaver", "/ScreenSaver", "org.freedesktop.ScreenSaver"],
    XFCE_SAVER,
    ["org.mate.ScreenSaver", "/org/mate/ScreenSaver", "org.mate.ScreenSaver"],
    ["org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver", "org.cinnamon.ScreenSaver"],
];
const POWERDEVIL: Object = [
    "org.kde.Solid.PowerManagement",
    "/org/kde/Solid/PowerManagement/PolicyAgent",
    "org.kde.Solid.PowerManagement.PolicyAgent",
];
const POWERDEVIL_SCREEN_POLICY: u32 = 4;
const XFCE_POWER: Object =
    ["org.xfce.PowerManager", "/org/freedesktop/PowerManagement/Inhibit", "org.freedesktop.PowerManagement.Inhibit"];
/// Wayland tells no client that the session is locked, and these tell nobody else.
const WAYLAND_LOCKERS: [&str; 4] = ["swaylock", "hyprlock", "gtklock", "waylock"];

pub struct IdleBlockers {
    session: Option<Bus>,
    system: Option<Bus>,
    x11: Option<Server>,
    is_wayland: bool,
}

impl Default for IdleBlockers {
    fn default() -> Self {
        let is_wayland = crate::system::display::is_wayland().unwrap_or(false);
        let x11 = if is_wayland { None } else { Server::open(Duration::ZERO).ok() };
        Self { session: Bus::session().ok(), system: Bus::system().ok(), x11, is_wayland }
    }
}

impl IdleBlockers {
    /// The session bus, if that service is on it. Asking one that is not would start it.
    fn running(&self, [service, ..]: Object) -> Option<&Bus> {
        self.session.as_ref().filter(|bus| bus.owner(service).is_some())
    }

    fn returns_true(
        &self,
        object: Object,
        method: &str,
        arguments: &(impl serde::Serialize + zbus::zvariant::DynamicType),
    ) -> bool {
        self.running(object).is_some_and(|bus| bus.call(object, method, arguments).unwrap_or(false))
    }

    /// Describes the lock or the other session that has the screen, if there is one.
    pub fn lock(&self) -> Option<String> {
        let login = |name: &str| self.system.as_ref()?.property::<bool>(LOGIN_SESSION, name);
        if login("LockedHint") == Some(true) || login("Active") == Some(false) {
            return Some("the session is locked, or another is in front".into());
        }
        if let Some([service, ..]) =
            DESKTOP_SAVERS.into_iter().find(|&saver| self.returns_true(saver, "GetActive", &()))
        {
            return Some(format!("{service} is active"));
        }
        match &self.x11 {
            // GNOME's overview also grabs the keyboard, and GNOME's lock was already checked above.
            Some(_) if self.running(GNOME_SHIELD).is_some() => None,
            Some(server) => server.is_keyboard_grabbed()?.then(|| "a locker or a menu has the keyboard".into()),
            None if self.is_wayland => {
                processes::in_session(&WAYLAND_LOCKERS).next().map(|(locker, _)| format!("{locker} is running"))
            }
            None => None,
        }
    }

    /// Names the program that inhibits idling. Wayland's own inhibitors are not listed: the compositor just sends no
    /// idle event.
    pub fn inhibitor(&self) -> Option<String> {
        let in_login = || self.system.as_ref()?.property::<String>(LOGIN_MANAGER, "BlockInhibited");
        let in_xfce = || self.running(XFCE_SAVER)?.call::<Vec<String>>(XFCE_SAVER, "GetInhibitors", &()).ok();
        let way = if self.returns_true(GNOME_SESSION, "IsInhibited", &INHIBITS_IDLE) {
            "the session manager"
        } else if self.returns_true(POWERDEVIL, "HasInhibition", &POWERDEVIL_SCREEN_POLICY) {
            "KDE's power management"
        } else if self.returns_true(XFCE_POWER, "HasInhibit", &()) || in_xfce().is_some_and(|all| !all.is_empty()) {
            "Xfce"
        } else if in_login().is_some_and(|kinds| kinds.split(':').any(|kind| kind == "idle")) {
            "logind"
        } else if self.x11.as_ref().and_then(Server::is_suspended) == Some(true) {
            "XScreenSaverSuspend"
        } else {
            return None;
        };
        Some(format!("a program inhibits idling through {way}"))
    }
}
