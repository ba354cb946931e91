//! What we ask of the desktop over D-Bus.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::blocking::Connection;
use zbus::blocking::connection::Builder;
use zbus::zvariant::{DynamicType, OwnedValue, Type, Value};

use crate::error::{Context, Result};

/// A service that hangs must not hold up a talk.
const TIMEOUT: Duration = Duration::from_secs(1);
/// The flag for idle inhibition in GNOME's session manager.
pub const INHIBITS_IDLE: u32 = 8;

/// A service's name, an object's path, and an interface of that object.
pub type Object<'a> = [&'a str; 3];

pub const DAEMON: Object = ["org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"];
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const GNOME_DISPLAYS: Object =
    ["org.gnome.Mutter.DisplayConfig", "/org/gnome/Mutter/DisplayConfig", "org.gnome.Mutter.DisplayConfig"];
pub const GNOME_SESSION: Object = ["org.gnome.SessionManager", "/org/gnome/SessionManager", "org.gnome.SessionManager"];

#[derive(Clone)]
pub struct Bus(pub Connection);

impl Bus {
    pub fn session() -> Result<Self> {
        Self::connect(Builder::session())
    }

    pub fn system() -> Result<Self> {
        Self::connect(Builder::system())
    }

    fn connect(address: zbus::Result<Builder>) -> Result<Self> {
        address.and_then(|address| address.method_timeout(TIMEOUT).build()).map(Self).context("there is no D-Bus")
    }

    /// Starts the service if it is not running and can be started.
    pub fn call<Answer: DeserializeOwned + Type>(
        &self,
        [service, path, interface]: Object,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Answer> {
        self.0.call_method(Some(service), path, Some(interface), method, arguments)?.body().deserialize()
    }

    pub fn property<Answer: TryFrom<OwnedValue>>(
        &self,
        [service, path, interface]: Object,
        name: &str,
    ) -> Option<Answer> {
        self.call::<OwnedValue>([service, path, PROPERTIES], "Get", &(interface, name)).ok()?.try_into().ok()
    }

    /// The connection that is the service now, if it is running.
    pub fn owner(&self, service: &str) -> Option<String> {
        self.call(DAEMON, "GetNameOwner", &service).ok()
    }

    /// The inhibition lasts until this connection is dropped.
    pub fn inhibit_idling(&self) -> Result<()> {
        let (program, reason) = ("noisedrift", "A talk is on");
        let common = ["org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver", "org.freedesktop.ScreenSaver"];
        self.call::<u32>(common, "Inhibit", &(program, reason))
            .or_else(|_| self.call(GNOME_SESSION, "Inhibit", &(program, 0u32, reason, INHIBITS_IDLE)))
            .map(drop)
            .context("the desktop has no idle inhibitor")
    }

    /// One of the desktop's settings, as its portal gives it.
    pub fn setting(&self, group: &str, key: &str) -> Option<zbus::zvariant::OwnedValue> {
        let portal =
            ["org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Settings"];
        self.call(portal, "Read", &(group, key)).ok()
    }

    /// In GNOME's overview a full-screen window is a thumbnail, and gets no keys.
    pub fn leave_gnomes_overview(&self) -> Result<()> {
        let change = ("org.gnome.Shell", "OverviewActive", Value::from(false));
        self.call(["org.gnome.Shell", "/org/gnome/Shell", PROPERTIES], "Set", &change)
            .context("cannot leave GNOME's overview")
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    struct Session(Sender<String>);

    #[zbus::interface(name = "org.gnome.SessionManager")]
    impl Session {
        fn inhibit(&self, program: &str, _window: u32, _reason: &str, flags: u32) -> u32 {
            self.0.send(format!("{program} inhibits {flags}")).map_or(0, |()| 1)
        }
    }

    struct Shell(Sender<String>);

    #[zbus::interface(name = "org.gnome.Shell")]
    impl Shell {
        #[zbus(property)]
        fn overview_active(&self) -> bool {
            true
        }

        #[zbus(property)]
        fn set_overview_active(&mut self, is_active: bool) {
            self.0.send(format!("overview {is_active}")).unwrap();
        }
    }

    struct Daemon(std::process::Child);

    impl Drop for Daemon {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    #[test]
    #[ignore = "needs dbus-daemon"]
    fn desktop_gnome_is_asked_to_stay_awake_and_to_leave_its_overview() {
        // With no folder of services, so that nothing real is started.
        let folder = tempfile::tempdir().unwrap();
        let policy = "<policy context='default'><allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/></policy>";
        let config = format!("<busconfig><listen>unix:dir={}</listen>{policy}</busconfig>", folder.path().display());
        std::fs::write(folder.path().join("bus.conf"), config).unwrap();
        let mut command = Command::new("dbus-daemon");
        command.args(["--config-file=bus.conf", "--print-address"]).current_dir(&folder).stdout(Stdio::piped());
        let mut daemon = Daemon(command.spawn().unwrap());
        let address = BufReader::new(daemon.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let bus = Bus::connect(Builder::address(address.as_str())).unwrap();
        assert!(bus.inhibit_idling().is_err() && bus.leave_gnomes_overview().is_err());

        let (tell, reported) = channel();
        let gnome = Builder::address(address.as_str())
            .unwrap()
            .name("org.gnome.SessionManager")
            .unwrap()
            .name("org.gnome.Shell")
            .unwrap();
        let gnome = gnome.serve_at("/org/gnome/SessionManager", Session(tell.clone())).unwrap();
        let _gnome = gnome.serve_at("/org/gnome/Shell", Shell(tell)).unwrap().build().unwrap();
        bus.inhibit_idling().and_then(|()| bus.leave_gnomes_overview()).unwrap();
        assert_eq!(reported.try_iter().collect::<Vec<_>>(), ["noisedrift inhibits 8", "overview false"]);
    }
}
