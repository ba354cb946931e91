//! The wallpaper among other X11 windows and displays.

use rustix::process::Signal;
use x11rb::connection::Connection;
use x11rb::properties::{WmSizeHints, WmSizeHintsSpecification};
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ColormapAlloc, ConfigureWindowAux, ConnectionExt as _, CreateWindowAux, EventMask,
    PropMode, StackMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::wallpaper::{moves, rests};
use super::*;
use crate::desktop::Server;
use crate::process::pause;
use crate::sandbox::Sandbox;

const SCREEN: &str = "800x500";
const WALLPAPER: &str = "wallpaper --scene flat --palette red,red";
/// Left, top, width and height.
const SMALL: [u16; 4] = [300, 100, 200, 200];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Normal,
    Desktop,
    /// A desktop window with an alpha channel, as Cinnamon's icons have.
    Icons,
    OverrideRedirect,
}

/// A window of one colour, which lasts until this is dropped.
struct Client {
    connection: RustConnection,
    root: Window,
    window: Window,
}

impl Client {
    fn open(server: &Server, kind: Kind, [x, y, width, height]: [u16; 4], [red, green, blue]: [u8; 3]) -> Self {
        let (connection, screen) = server.connect();
        let client = Self { window: connection.generate_id().unwrap(), root: screen.root, connection };
        let Self { connection, root, window } = &client;
        let attributes = CreateWindowAux::new()
            .background_pixel(u32::from_be_bytes([255, red, green, blue]))
            .override_redirect(u32::from(kind == Kind::OverrideRedirect));
        let depth = if kind == Kind::Icons { 32 } else { screen.root_depth };
        let visual = screen.allowed_depths.iter().find(|allowed| allowed.depth == depth).unwrap().visuals[0].visual_id;
        let (class, colormap) = (WindowClass::INPUT_OUTPUT, connection.generate_id().unwrap());
        connection.create_colormap(ColormapAlloc::NONE, colormap, *root, visual).unwrap();
        let attributes = attributes.colormap(colormap).border_pixel(0);
        connection
            .create_window(depth, *window, *root, x as i16, y as i16, width, height, 0, class, visual, &attributes)
            .unwrap();
        let position = Some((WmSizeHintsSpecification::UserSpecified, x.into(), y.into()));
        WmSizeHints { position, ..WmSizeHints::new() }.set_normal_hints(connection, *window).unwrap();
        if matches!(kind, Kind::Desktop | Kind::Icons) {
            let [property, value] =
                ["_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DESKTOP"].map(|name| client.atom(name));
            connection.change_property32(PropMode::REPLACE, *window, property, AtomEnum::ATOM, &[value]).unwrap();
        }
        connection.map_window(*window).unwrap().check().unwrap();
        server.shows("a new window", |shot| share(shot, [red, green, blue]) > 0.05);
        client
    }

    fn atom(&self, name: &str) -> u32 {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn lower(&self) {
        let below = ConfigureWindowAux::new().stack_mode(StackMode::BELOW);
        self.connection.configure_window(self.window, &below).unwrap().check().unwrap();
    }

    fn add_state(&self, name: &str) {
        let message =
            ClientMessageEvent::new(32, self.window, self.atom("_NET_WM_STATE"), [1, self.atom(name), 0, 0, 0]);
        self.connection
            .send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, message)
            .unwrap()
            .check()
            .unwrap();
    }
}

fn shows_blue_on_the_wallpaper(server: &Server, what: &str) {
    server.shows(what, |shot| share(shot, BLUE) > 0.09 && share(shot, RED) > 0.8);
}

#[test]
#[ignore = "needs openbox"]
fn desktop_it_stays_below_the_windows_when_a_window_manager_starts_ends_and_starts_again() {
    let (sandbox, server) = (Sandbox::without_driver(), Server::xvfb(SCREEN));
    let mut wallpaper = server.launch(&mut sandbox.command(WALLPAPER));
    server.shows("the wallpaper before a window manager", |shot| share(shot, RED) > 0.99);
    for signal in [Signal::KILL, Signal::TERM] {
        let mut manager = server.openbox(&sandbox);
        let window = Client::open(&server, Kind::Normal, SMALL, BLUE);
        shows_blue_on_the_wallpaper(&server, "a window under a late window manager");
        manager.signal(signal);
        manager.ended();
        window.lower();
        shows_blue_on_the_wallpaper(&server, "a window after the window manager");
    }
    assert!(wallpaper.is_running());
}

#[test]
#[ignore = "needs openbox"]
fn desktop_it_goes_below_widgets_and_stays_above_the_desktops_own_background() {
    for (kind, has_background) in [(Kind::Desktop, false), (Kind::Desktop, true), (Kind::OverrideRedirect, false)] {
        let (sandbox, server) = (Sandbox::without_driver(), Server::xvfb(SCREEN));
        let _manager = server.openbox(&sandbox);
        let _background = has_background.then(|| Client::open(&server, Kind::Desktop, [0, 0, 800, 500], GREEN));
        let widget = Client::open(&server, kind, SMALL, BLUE);
        let _wallpaper = server.launch(&mut sandbox.command(WALLPAPER));
        shows_blue_on_the_wallpaper(&server, "a widget that was there first");
        if !has_background {
            widget.lower();
        }
        pause(1000);
        shows_blue_on_the_wallpaper(&server, "a widget a little later");
    }
}

#[test]
#[ignore = "needs openbox"]
fn desktop_on_cinnamon_it_goes_below_icons_that_were_there_first_and_has_a_class_that_nemo_ignores() {
    let (sandbox, server) = (Sandbox::without_driver().with("XDG_CURRENT_DESKTOP", "X-Cinnamon"), Server::xvfb(SCREEN));
    let _manager = server.openbox(&sandbox);
    // Nothing is transparent without a compositor, so this leaves a strip of the screen free.
    let _icons = Client::open(&server, Kind::Icons, [0, 0, 800, 450], GREEN);
    let _wallpaper = server.launch(&mut sandbox.command(WALLPAPER));
    server.shows("icons that were there first", |shot| share(shot, GREEN) > 0.89 && share(shot, RED) > 0.09);
    assert_eq!(server.run("xdotool search --class conky").lines().count(), 1);
}

#[test]
#[ignore = "needs openbox"]
fn desktop_it_moves_while_a_maximised_window_is_shaded() {
    let (sandbox, server) = (Sandbox::without_driver(), Server::xvfb(SCREEN));
    let _manager = server.openbox(&sandbox);
    let wallpaper = server.launch(&mut sandbox.command(WALLPAPER));
    let window = Client::open(&server, Kind::Normal, SMALL, BLUE);
    shows_blue_on_the_wallpaper(&server, "a window before it is shaded");
    ["_NET_WM_STATE_MAXIMIZED_VERT", "_NET_WM_STATE_MAXIMIZED_HORZ"].iter().for_each(|state| window.add_state(state));
    rests(&wallpaper);
    window.add_state("_NET_WM_STATE_SHADED");
    moves(&wallpaper);
}

#[test]
#[ignore = "needs Xvfb"]
fn each_display_has_one_wallpaper_and_uninstall_ends_them_all() {
    let (sandbox, servers) = (Sandbox::without_driver(), [SCREEN; 2].map(Server::xvfb));
    let wallpapers = servers.each_ref().map(|server| {
        let wallpaper = server.launch(&mut sandbox.command(WALLPAPER));
        server.shows("a wallpaper on each display", |shot| share(shot, RED) > 0.99);
        wallpaper
    });
    let on_first = |arguments: &str| {
        let output = sandbox.command(arguments).env("DISPLAY", format!("{}.0", servers[0].display)).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(on_first("wallpaper --duration 1").contains("is running already"));
    let report = on_first("doctor");
    assert!(report.contains(&format!("wallpaper on {}", servers[1].display)), "{report}");
    sandbox.succeed("uninstall");
    assert_eq!(wallpapers.map(|mut wallpaper| wallpaper.ended()), [Some(0); 2]);
}
