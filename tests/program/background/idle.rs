use rustix::process::{Pid, Signal, kill_process};
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, GrabStatus};

use super::desk::{Desk, Kind};
use super::services::*;
use super::*;
use crate::process::{Process, eventually, output_of, pause};
use crate::sandbox::Sandbox;

const IDLE: &str = "idle --after 1s --scene flat --palette red,red";

fn shows_the_saver(desk: &impl Session, what: &str) {
    desk.shows(what, |shot| share(shot, RED) > 0.99);
}

/// For longer than the interval at which `idle` checks.
fn stays_off(desk: &impl Session, idle: &Process) {
    for _ in 0..25 {
        pause(200);
        assert_eq!(idle.children(), []);
    }
    assert!(share(&desk.screenshot(), RED) < 0.01);
}

/// Something holds the saver off until `release`.
fn comes_and_goes(desk: &impl Session, release: impl FnOnce()) {
    let mut idle = desk.start(IDLE);
    stays_off(desk, &idle);
    release();
    shows_the_saver(desk, "the saver after idling");
    let first = idle.children();
    desk.shows("the desktop after a key", |shot| {
        desk.press();
        share(shot, RED) < 0.01
    });
    shows_the_saver(desk, "the saver once more");
    assert_ne!(idle.children(), first);
    idle.signal(Signal::TERM);
    assert_eq!(idle.ended(), Some(0));
    desk.shows("the desktop after idle", |shot| share(shot, RED) < 0.01);
}

fn talk(desk: &impl Session) -> Process {
    let talk = desk.start("demo --race --backend cpu --palette blue,blue --fps 5");
    desk.shows("a talk", |shot| share(shot, BLUE) > 0.3);
    talk
}

/// Asks the desktop to stay awake as a video player does, until the process is dropped.
fn player(login: &Login) -> Process {
    let script = "import dbus, signal\n\
        saver = dbus.SessionBus().get_object('org.freedesktop.ScreenSaver', '/org/freedesktop/ScreenSaver')\n\
        saver.Inhibit('player', 'A video is on', dbus_interface='org.freedesktop.ScreenSaver')\n\
        signal.pause()";
    eventually("the desktop's inhibitor service", || {
        login
            .other("gdbus", "wait --session --timeout 1 org.freedesktop.ScreenSaver")
            .status()
            .unwrap()
            .success()
            .then_some(())
    });
    let player = Process::start(login.other("python3", "-c").arg(script));
    eventually("the player's inhibitor", || (!login.run("doctor").contains("held off by nothing")).then_some(()));
    player
}

#[test]
#[ignore = "needs the root of tests/desktops"]
fn desktop_on_gnome_it_waits_for_a_player_ends_a_saver_that_hangs_and_ends_with_the_shell() {
    let login = Login::new("gnome", 1).without_driver();
    let player = player(&login);
    comes_and_goes(&login, || drop(player));
    one_key_ends_a_saver_that_hangs(&login);
    let doctor = login.other("env", "RUST_LOG=warn noisedrift doctor").output().unwrap();
    let [report, warnings] = [doctor.stdout, doctor.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(report.contains("Mutter's idle monitor") && !warnings.contains("zbus"), "{report}{warnings}");

    let mut idle = login.start("idle");
    eventually("idle", || (!login.run("install --dry-run").contains("start `")).then_some(()));
    // The session manager is stopped, because it would end the whole session, and `idle` with it.
    login.shell("pkill -STOP -f gnome-session-binar[y]; pkill -KILL -x gnome-shell");
    assert_eq!(idle.ended(), Some(1));
}

#[test]
#[ignore = "needs the root of tests/desktops"]
fn desktop_on_plasma_it_waits_for_a_talk_and_for_a_player() {
    let login = Login::new("plasma", 1).without_driver();
    let talk = talk(&login);
    comes_and_goes(&login, || drop(talk));
    let player = player(&login);
    let idle = login.start(IDLE);
    stays_off(&login, &idle);
    drop(player);
    shows_the_saver(&login, "the saver after a video");
}

#[test]
#[ignore = "needs sway"]
fn desktop_on_sway_it_waits_for_a_talk_and_for_a_locker() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::sway(&sandbox);
    let talk = talk(&desk);
    comes_and_goes(&desk, || drop(talk));
    let Kind::Sway(sway) = &desk.kind else { unreachable!() };
    output_of(&mut sandbox.other("cp", "/bin/sleep swaylock"));
    let locker = Process::start(&mut sway.client(sandbox.path("swaylock"), "600"));
    let mut idle = desk.start(IDLE);
    stays_off(&desk, &idle);
    drop(locker);
    shows_the_saver(&desk, "the saver after a lock");
    sway.process.signal(Signal::KILL);
    assert_eq!(idle.ended(), Some(1));
}

#[test]
#[ignore = "needs openbox and D-Bus"]
fn desktop_on_x11_it_waits_for_a_player_and_gives_way_to_a_locker() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::x11(&sandbox, true);
    let Kind::X11 { server, .. } = &desk.kind else { unreachable!() };
    let (player, screen) = server.connect();
    player.screensaver_suspend(1).unwrap().check().unwrap();
    assert!(desk.run("doctor").contains("through XScreenSaverSuspend"));
    comes_and_goes(&desk, || player.screensaver_suspend(0).unwrap().check().unwrap());

    let idle = desk.start(IDLE);
    shows_the_saver(&desk, "the saver before a lock");
    let (locker, _) = server.connect();
    let grab = locker.grab_keyboard(false, screen.root, x11rb::CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC);
    assert_eq!(grab.unwrap().reply().unwrap().status, GrabStatus::SUCCESS);
    eventually("the saver's end", || idle.children().is_empty().then_some(()));
    stays_off(&desk, &idle);
    let quiet = player.screensaver_query_info(screen.root).unwrap().reply().unwrap().ms_since_user_input;
    assert!(quiet > 7000, "the display's own blanking must not be put off: {quiet}");
}

#[test]
#[ignore = "needs Xvfb and D-Bus"]
fn desktop_doctor_names_each_hold_that_is_known_over_d_bus() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::x11(&sandbox, false);
    for (switch, said) in [
        (
            serve(&desk.bus, "org.freedesktop.login1", "/org/freedesktop/login1/session/auto", LoginSession),
            "the session is locked",
        ),
        (
            serve(&desk.bus, "org.freedesktop.ScreenSaver", "/ScreenSaver", Locker),
            "org.freedesktop.ScreenSaver is active",
        ),
        (
            serve(&desk.bus, "org.freedesktop.login1", "/org/freedesktop/login1", LoginManager),
            "a program inhibits idling through logind",
        ),
        (Switch::default(), "nothing"),
    ] {
        let report = desk.run("doctor");
        assert!(report.contains(&format!("held off by {said}")), "{report}");
        switch.set(false);
    }
}

#[test]
#[ignore = "needs Xvfb, D-Bus and a graphics adapter"]
fn desktop_it_follows_the_settings_outlives_a_failed_saver_and_is_there_only_once() {
    let sandbox = Sandbox::new();
    let desk = Desk::x11(&sandbox, false);
    let mut idle = desk.start("idle --scene flat --palette red,red --monitors clone");
    // A second copy that got the lock first would never end.
    let is_held = |lock: std::fs::File| lock.try_lock_shared().is_err();
    eventually("idle's lock", || {
        let mut files = sandbox.path("noisedrift").read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.path()));
        std::fs::File::open(files.find(|file| file.extension() == Some("lock".as_ref()))?)
            .is_ok_and(is_held)
            .then_some(())
    });
    assert!(!desk.run("install --dry-run").contains("start `"));
    let second = desk.command("idle").output().unwrap();
    assert!(second.status.success() && String::from_utf8(second.stderr).unwrap().contains("is running already"));
    assert_eq!(idle.children(), []);
    eventually("seconds in which no thread wakes", || {
        let before = idle.sleep_count("");
        assert!(before > 0);
        pause(2500);
        (idle.sleep_count("") == before).then_some(())
    });

    desk.run("set saver_after 0.02");
    shows_the_saver(&desk, "the saver from the settings");
    let first = idle.children();
    kill_process(first[0], Signal::KILL).unwrap();
    eventually("another saver", || Some(idle.children()).filter(|now| !now.is_empty() && *now != first));
    assert!(sandbox.text("noisedrift/saver.log").contains("the screensaver failed"));
    assert!(!idle.proc("maps").contains("libvulkan"));
    drop(desk.kind);
    assert_eq!(idle.ended(), Some(1));
}

/// Stops the saver with SIGSTOP once it covers the screen.
fn freeze_the_saver(desk: &impl Session, idle: &Process) -> Pid {
    shows_the_saver(desk, "the saver before it hangs");
    let saver = idle.children()[0];
    kill_process(saver, Signal::STOP).unwrap();
    saver
}

fn one_key_ends_a_saver_that_hangs(desk: &impl Session) {
    let idle = desk.start(IDLE);
    let saver = freeze_the_saver(desk, &idle);
    desk.press();
    eventually("the end of the saver that hangs", || (!idle.children().contains(&saver)).then_some(()));
    assert!(desk.saver_log().contains("did not respond to input"));
    eventually("the next saver", || idle.children().pop());
}

#[test]
#[ignore = "needs sway"]
fn desktop_on_sway_one_key_ends_a_saver_that_hangs() {
    one_key_ends_a_saver_that_hangs(&Desk::sway(&Sandbox::without_driver()));
}

#[test]
#[ignore = "needs openbox and D-Bus"]
fn desktop_on_x11_one_key_ends_a_saver_that_hangs() {
    one_key_ends_a_saver_that_hangs(&Desk::x11(&Sandbox::without_driver(), true));
}

#[test]
#[ignore = "needs Xvfb and D-Bus"]
fn desktop_a_working_saver_outlasts_a_small_movement_and_uninstall_ends_one_that_hangs() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::x11(&sandbox, false);
    let Kind::X11 { server, .. } = &desk.kind else { unreachable!() };
    let mut idle = desk.start(IDLE);
    shows_the_saver(&desk, "the saver before a small movement");
    let first = idle.children();
    server.run("xdotool mousemove_relative 2 0");
    pause(3000);
    assert_eq!(idle.children(), first);

    freeze_the_saver(&desk, &idle);
    desk.run("uninstall");
    assert_eq!(idle.ended(), Some(0));
    desk.shows("the desktop after a saver that hung", |shot| share(shot, RED) < 0.01);
}
