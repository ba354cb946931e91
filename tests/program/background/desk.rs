//! sway or a bare X server, with a private D-Bus.

use std::process::Command;

use image::RgbImage;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};
use zbus::blocking::Connection;

use super::Session;
use super::services::start_bus;
use crate::desktop::Server;
use crate::process::{Process, output_of};
use crate::sandbox::Sandbox;
use crate::saver::wayland::Sway;

pub enum Kind<'a> {
    Sway(Sway<'a>),
    X11 { _manager: Option<Process>, server: Server },
}

pub struct Desk<'a> {
    pub kind: Kind<'a>,
    pub sandbox: &'a Sandbox,
    pub bus: Connection,
    _daemon: Process,
}

impl<'a> Desk<'a> {
    pub fn sway(sandbox: &'a Sandbox) -> Self {
        Self::new(Kind::Sway(Sway::start(sandbox, "1")), sandbox)
    }

    pub fn x11(sandbox: &'a Sandbox, has_manager: bool) -> Self {
        let server = Server::xvfb("800x500");
        let _manager = has_manager.then(|| server.openbox(sandbox));
        Self::new(Kind::X11 { _manager, server }, sandbox)
    }

    fn new(kind: Kind<'a>, sandbox: &'a Sandbox) -> Self {
        let (_daemon, bus) = start_bus(sandbox);
        Self { kind, sandbox, bus, _daemon }
    }
}

impl Session for Desk<'_> {
    fn name(&self) -> &str {
        match self.kind {
            Kind::Sway(_) => "sway",
            Kind::X11 { .. } => "X11",
        }
    }

    fn command(&self, arguments: &str) -> Command {
        let (mut command, variable) = match &self.kind {
            Kind::Sway(sway) => (sway.client(&sway.program, arguments), ("XDG_CURRENT_DESKTOP", "sway")),
            Kind::X11 { server, .. } => (self.sandbox.command(arguments), ("DISPLAY", server.display.as_str())),
        };
        command.envs([variable]);
        command
    }

    fn screenshot(&self) -> RgbImage {
        match &self.kind {
            Kind::X11 { server, .. } => server.screenshot(),
            Kind::Sway(sway) => sway.screenshot("HEADLESS-1"),
        }
    }

    fn press(&self) {
        match &self.kind {
            Kind::X11 { server, .. } => drop(server.run("xdotool key Shift_L")),
            Kind::Sway(sway) => drop(output_of(&mut sway.client("wtype", "-s 300 -k a -s 100"))),
        }
    }

    fn maximise(&self) {
        match &self.kind {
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

    fn saver_log(&self) -> String {
        self.sandbox.text("noisedrift/saver.log")
    }
}
