use rustix::process::Signal;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ColormapAlloc, ConfigureWindowAux, ConnectionExt, CreateWindowAux, WindowClass};
use x11rb::rust_connection::RustConnection;

use super::*;
use crate::desktop::Server;
use crate::process::{eventually, output_of, pause};

/// A host's window of 200x100, with the depth of 32 that compositing desktops give it.
fn host_window(server: &Server) -> (RustConnection, u32) {
    let (connection, screen) = server.connect();
    let visual = screen.allowed_depths.iter().find(|depth| depth.depth == 32).unwrap().visuals[0].visual_id;
    let (window, colours) = (connection.generate_id().unwrap(), connection.generate_id().unwrap());
    connection.create_colormap(ColormapAlloc::NONE, colours, screen.root, visual).unwrap();
    let attributes = CreateWindowAux::new().colormap(colours).border_pixel(0).background_pixel(0xff00_0000);
    connection
        .create_window(32, window, screen.root, 0, 0, 200, 100, 0, WindowClass::INPUT_OUTPUT, visual, &attributes)
        .unwrap();
    connection.map_window(window).unwrap().check().unwrap();
    (connection, window)
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn a_hack_follows_its_hosts_window_leaves_it_the_input_and_ends_with_it() {
    let (sandbox, server) = (still_sandbox(Sandbox::new()), Server::xvfb("320x200"));
    let (small, large) = (still_picture(&sandbox, 200, 100), still_picture(&sandbox, 300, 180));
    for spelling in 0..3 {
        let (connection, window) = host_window(&server);
        let (arguments, variable) = [
            (format!("--root --window-id {window:#x}"), "0x1".to_owned()),
            (format!("saver -window-id {window} --present surface"), String::new()),
            (String::new(), window.to_string()),
        ][spelling]
            .clone();
        let mut saver = server.launch(sandbox.logged(&arguments).env("XSCREENSAVER_WINDOW", variable));
        server.shows("a hack", |shot| is_like(&part(shot, [0, 0, 200, 100]), &small));
        saver.signal(Signal::USR1);
        server.run("xdotool mousemove 50 50 click 1 key a");
        connection
            .configure_window(window, &ConfigureWindowAux::new().width(300).height(180))
            .unwrap()
            .check()
            .unwrap();
        server.shows("a larger hack", |shot| is_like(&part(shot, [0, 0, 300, 180]), &large));
        connection.destroy_window(window).unwrap().check().unwrap();
        assert_eq!(saver.ended(), Some(0), "{}", sandbox.text("stderr"));
    }
    assert_eq!(server.launch(&mut sandbox.logged("--window-id 0x7654321")).ended(), Some(2));
    assert!(sandbox.text("stderr").contains("there is no window 0x7654321"));

    let _saver = server.launch(&mut sandbox.command("-root"));
    let whole = still_picture(&sandbox, 320, 200);
    server.shows("a hack on the root", |shot| is_like(shot, &whole));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_hack_in_a_hidden_window_draws_nothing() {
    let (sandbox, server) = (Sandbox::without_driver(), Server::xvfb("320x200"));
    let (connection, window) = host_window(&server);
    connection.unmap_window(window).unwrap().check().unwrap();
    let arguments = format!("--window-id {window} --duration 2 --stats stats.json");
    assert_eq!(server.launch(&mut sandbox.logged(&arguments)).ended(), Some(0));
    assert!(sandbox.json("stats.json")["frames"].as_u64().unwrap() <= 1);
}

/// Starts the daemon, has it blank the screen with the one saver in its list, and wakes it.
pub fn activate_through_xscreensaver(sandbox: &Sandbox, what: &str) {
    let server = Server::xvfb("320x200");
    let expected = still_picture(sandbox, 320, 200);
    let _daemon = server.launch(&mut unprivileged(sandbox, "xscreensaver", "--no-splash"));
    eventually("the daemon", || server.run("xscreensaver-command --select 1").contains("select").then_some(()));
    server.shows(what, |shot| is_like(shot, &expected));
    server.run("xscreensaver-command --deactivate");
    server.shows("the desktop after XScreenSaver", is_black);
}

pub const XSCREENSAVER_SETTINGS: &str = "fade: False\nunfade: False\nlock: False\nmode: one\nselected: 0\n";

#[test]
#[ignore = "needs Xvfb and XScreenSaver"]
fn desktop_xscreensaver_runs_what_install_registered_even_from_an_awkward_folder() {
    let sandbox = still_sandbox(Sandbox::without_driver());
    let program = copy_of_program(&sandbox, "Zoë's $HOME; \"new\"/noisedrift");
    sandbox.write(".xscreensaver", XSCREENSAVER_SETTINGS);
    output_of(&mut sandbox.other(&program, "install"));
    activate_through_xscreensaver(&sandbox, "the saver in XScreenSaver");
}

#[test]
#[ignore = "needs Xvfb and xsecurelock"]
fn desktop_xsecurelock_runs_it() {
    let (sandbox, server) = (still_sandbox(Sandbox::without_driver()), Server::xvfb("320x200"));
    let expected = still_picture(&sandbox, 320, 200);
    let mut locker = sandbox.other("xsecurelock", "");
    let _locker = server.launch(locker.env("XSECURELOCK_SAVER", env!("CARGO_BIN_EXE_noisedrift")));
    server.shows("the saver in xsecurelock", |shot| is_like(shot, &expected));
    server.run("xdotool key a");
    pause(300);
    server.shows("its prompt above the saver", |shot| !is_like(shot, &expected));
}
