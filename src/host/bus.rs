//! What we ask of the desktop over D-Bus.

use std::time::Duration;

use zbus::blocking::Connection;
use zbus::blocking::connection::Builder;

use crate::error::{Context, Result};

/// A service that hangs must not hold up a talk.
const PATIENCE: Duration = Duration::from_secs(1);
/// In GNOME's session manager.
const INHIBITS_IDLE: u32 = 8;

pub struct Bus(Connection);

impl Bus {
    pub fn session() -> Result<Self> {
        Self::connect(Builder::session())
    }

    fn connect(address: zbus::Result<Builder>) -> Result<Self> {
        address
            .and_then(|address| address.method_timeout(PATIENCE).build())
            .map(Self)
            .context("there is no session bus")
    }

    /// `service` also names the interface, and with slashes the object.
    fn call(
        &self,
        service: &str,
        method: &str,
        arguments: &(impl serde::Serialize + zbus::zvariant::DynamicType),
    ) -> zbus::Result<()> {
        self.0
            .call_method(Some(service), format!("/{}", service.replace('.', "/")), Some(service), method, arguments)
            .map(drop)
    }

    /// Until this is dropped.
    pub fn inhibit_idling(&self) -> Result<()> {
        let (program, reason) = ("noisedrift", "A talk is on");
        self.call("org.freedesktop.ScreenSaver", "Inhibit", &(program, reason))
            .or_else(|_| self.call("org.gnome.SessionManager", "Inhibit", &(program, 0u32, reason, INHIBITS_IDLE)))
            .context("the desktop has no idle inhibitor")
    }

    /// In GNOME's overview a full-screen window is a thumbnail, and gets no keys.
    pub fn leave_gnomes_overview(&self) -> Result<()> {
        let (shell, change) =
            ("org.gnome.Shell", ("org.gnome.Shell", "OverviewActive", zbus::zvariant::Value::from(false)));
        let reply = self.0.call_method(
            Some(shell),
            "/org/gnome/Shell",
            Some("org.freedesktop.DBus.Properties"),
            "Set",
            &change,
        );
        reply.map(drop).context("cannot leave GNOME's overview")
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

        let (tell, heard) = channel();
        let gnome = Builder::address(address.as_str())
            .unwrap()
            .name("org.gnome.SessionManager")
            .unwrap()
            .name("org.gnome.Shell")
            .unwrap();
        let gnome = gnome.serve_at("/org/gnome/SessionManager", Session(tell.clone())).unwrap();
        let _gnome = gnome.serve_at("/org/gnome/Shell", Shell(tell)).unwrap().build().unwrap();
        bus.inhibit_idling().and_then(|()| bus.leave_gnomes_overview()).unwrap();
        assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["noisedrift inhibits 8", "overview false"]);
    }
}
