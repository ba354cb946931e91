//! Four desktops behind one face.

use std::fs::File;
use std::process::{Command, Stdio};

use image::RgbImage;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};
use zbus::blocking::Connection;

use super::services::start_bus;
use crate::desktop::{Server, first_accepted};
use crate::process::{Process, eventually, output_of, pause};
use crate::sandbox::Sandbox;
use crate::saver::wayland::Sway;

pub enum Kind<'a> {
    Gnome { _shell: Process, input: String },
    Kwin { _compositor: Process, server: Server },
    Sway(Sway<'a>),
    X11 { _manager: Option<Process>, server: Server },
}

pub struct Desk<'a> {
    pub name: &'static str,
    pub kind: Kind<'a>,
    pub sandbox: &'a Sandbox,
    pub bus: Connection,
    environment: Vec<(&'static str, String)>,
    _daemon: Process,
}

const REMOTE: &str = "org.gnome.Mutter.RemoteDesktop";
const REMOTE_SESSION: &str = "org.gnome.Mutter.RemoteDesktop.Session";

impl<'a> Desk<'a> {
    pub fn gnome(sandbox: &'a Sandbox) -> Self {
        let (_daemon, bus) = start_bus(sandbox);
        let mut shell =
            sandbox.other("gnome-shell", "--headless --wayland --virtual-monitor 800x500 --wayland-display wl");
        let log = File::create(sandbox.path("shell.log")).unwrap();
        shell.env("XDG_CURRENT_DESKTOP", "GNOME").env("LIBGL_ALWAYS_SOFTWARE", "1").env("GSETTINGS_BACKEND", "keyfile");
        sandbox.write("glib-2.0/settings/keyfile", "[org/gnome/shell]\nwelcome-dialog-last-shown-version='999'\n[org/gnome/desktop/interface]\nenable-animations=false\nenable-hot-corners=false\n");
        sandbox.write("gnome-shell/lock-warning-shown", "");
        let _shell = Process::start(shell.stdout(log.try_clone().unwrap()).stderr(log));
        let log = eventually("GNOME Shell", || {
            Some(sandbox.text("shell.log")).filter(|log| log.contains("GNOME Shell started"))
        });
        let display = log.split("Using public X11 display ").nth(1).unwrap().split(',').next().unwrap();
        let is_authority = |path: &std::path::PathBuf| path.to_string_lossy().contains(".mutter-Xwaylandauth");
        let authority =
            sandbox.path("").read_dir().unwrap().map(|file| file.unwrap().path()).find(is_authority).unwrap();
        let environment = [
            ("XDG_CURRENT_DESKTOP", "GNOME"),
            ("WAYLAND_DISPLAY", "wl"),
            ("DISPLAY", display),
            ("XAUTHORITY", authority.to_str().unwrap()),
            ("GSETTINGS_BACKEND", "keyfile"),
        ];
        let session =
            bus.call_method(Some(REMOTE), "/org/gnome/Mutter/RemoteDesktop", Some(REMOTE), "CreateSession", &());
        let input = session.unwrap().body().deserialize::<zbus::zvariant::OwnedObjectPath>().unwrap().to_string();
        bus.call_method(Some(REMOTE), input.as_str(), Some(REMOTE_SESSION), "Start", &()).unwrap();
        let desk = Self::new("GNOME", Kind::Gnome { _shell, input }, sandbox, (_daemon, bus), &environment);
        // Its keyboard appears with the first key.
        desk.press();
        desk
    }

    pub fn kwin(sandbox: &'a Sandbox) -> Self {
        let (bus, server) = (start_bus(sandbox), Server::xvfb("800x500"));
        // A copy asks for no capability, which containers often lack.
        output_of(&mut sandbox.other("cp", "/usr/bin/kwin_wayland ."));
        let flags = format!("--x11-display {} --width 800 --height 500 --no-lockscreen --socket wl", server.display);
        let mut kwin = sandbox.other(sandbox.path("kwin_wayland"), &flags);
        let _compositor = Process::start(
            kwin.env("KWIN_COMPOSE", "Q").stdout(Stdio::null()).stderr(File::create(sandbox.path("kwin.log")).unwrap()),
        );
        eventually("KWin", || {
            bus.1.call_method(Some("org.kde.KWin"), "/KWin", None::<&str>, "currentDesktop", &()).ok()
        });
        Self::new(
            "KWin",
            Kind::Kwin { _compositor, server },
            sandbox,
            bus,
            &[("XDG_CURRENT_DESKTOP", "KDE"), ("WAYLAND_DISPLAY", "wl")],
        )
    }

    pub fn sway(sandbox: &'a Sandbox) -> Self {
        Self::new(
            "sway",
            Kind::Sway(Sway::start(sandbox, "1")),
            sandbox,
            start_bus(sandbox),
            &[("XDG_CURRENT_DESKTOP", "sway")],
        )
    }

    pub fn x11(sandbox: &'a Sandbox, has_manager: bool) -> Self {
        let server = Server::xvfb("800x500");
        let _manager = has_manager.then(|| {
            let manager =
                server.launch(sandbox.other("openbox", "--startup").arg("touch managed").stderr(Stdio::null()));
            eventually("openbox", || sandbox.path("managed").exists().then_some(manager.0.id()));
            manager
        });
        let display = server.display.clone();
        Self::new("X11", Kind::X11 { _manager, server }, sandbox, start_bus(sandbox), &[("DISPLAY", &display)])
    }

    fn new(
        name: &'static str,
        kind: Kind<'a>,
        sandbox: &'a Sandbox,
        (_daemon, bus): (Process, Connection),
        environment: &[(&'static str, &str)],
    ) -> Self {
        let environment = environment.iter().map(|&(name, value)| (name, value.into())).collect();
        Self { name, kind, sandbox, bus, environment, _daemon }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = match &self.kind {
            Kind::Sway(sway) => sway.client(&sway.program, arguments),
            _ => self.sandbox.command(arguments),
        };
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn other(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.sandbox.other(program, arguments);
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn start(&self, arguments: &str) -> Process {
        Process::start(&mut self.command(arguments))
    }

    pub fn run(&self, arguments: &str) -> String {
        output_of(&mut self.command(arguments))
    }

    pub fn screenshot(&self) -> RgbImage {
        match &self.kind {
            Kind::Gnome { .. } => {
                output_of(&mut self.other("gnome-screenshot", "-f shot.png"));
                self.sandbox.picture("shot.png")
            }
            Kind::Kwin { server, .. } | Kind::X11 { server, .. } => server.screenshot(),
            Kind::Sway(sway) => sway.screenshot("HEADLESS-1"),
        }
    }

    pub fn shows(&self, what: &str, accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        first_accepted(&format!("{what} on {}", self.name), || self.screenshot(), accept)
    }

    /// A key that means nothing.
    pub fn press(&self) {
        match &self.kind {
            Kind::Gnome { .. } => self.press_on_gnome(&[0xffe1]),
            Kind::Kwin { server, .. } => drop(server.run("xdotool mousemove 400 300 key Shift_L")),
            Kind::X11 { server, .. } => drop(server.run("xdotool key Shift_L")),
            Kind::Sway(sway) => drop(output_of(&mut sway.client("wtype", "-s 300 -k a -s 100"))),
        }
    }

    fn press_on_gnome(&self, keysyms: &[u32]) {
        let Kind::Gnome { input, .. } = &self.kind else { return };
        for stroke in keysyms.iter().map(|&key| (key, true)).chain(keysyms.iter().rev().map(|&key| (key, false))) {
            self.bus
                .call_method(Some(REMOTE), input.as_str(), Some(REMOTE_SESSION), "NotifyKeyboardKeysym", &stroke)
                .unwrap();
            pause(50);
        }
    }

    /// GNOME starts in its overview.
    pub fn show_the_desktop(&self) {
        let change = ("org.gnome.Shell", "OverviewActive", zbus::zvariant::Value::from(false));
        let _ = self.bus.call_method(
            Some("org.gnome.Shell"),
            "/org/gnome/Shell",
            Some("org.freedesktop.DBus.Properties"),
            "Set",
            &change,
        );
    }

    /// The window that has the keyboard. On sway, which has no such thing, it goes full screen.
    pub fn maximise(&self) {
        match &self.kind {
            Kind::Gnome { .. } => self.press_on_gnome(&[0xffeb, 0xff52]),
            Kind::Kwin { .. } => {
                self.sandbox.write("maximise.js", "workspace.activeClient.setMaximize(true, true);");
                let (kwin, scripting) = (Some("org.kde.KWin"), Some("org.kde.kwin.Scripting"));
                self.bus
                    .call_method(
                        kwin,
                        "/Scripting",
                        scripting,
                        "loadScript",
                        &self.sandbox.path("maximise.js").to_str().unwrap(),
                    )
                    .unwrap();
                self.bus.call_method(kwin, "/Scripting", scripting, "start", &()).unwrap();
            }
            Kind::Sway(sway) => drop(output_of(&mut sway.client("swaymsg", "fullscreen enable"))),
            Kind::X11 { server, .. } => {
                let (connection, screen) = server.connect();
                let atom = |name: &str| connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
                let add = [1, atom("_NET_WM_STATE_MAXIMIZED_VERT"), atom("_NET_WM_STATE_MAXIMIZED_HORZ"), 0, 0];
                let window = server.run("xdotool getactivewindow").parse().unwrap();
                let message = ClientMessageEvent::new(32, window, atom("_NET_WM_STATE"), add);
                connection
                    .send_event(false, screen.root, EventMask::SUBSTRUCTURE_REDIRECT, message)
                    .unwrap()
                    .check()
                    .unwrap();
            }
        }
    }
}
