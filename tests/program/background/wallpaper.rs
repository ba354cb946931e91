use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Pid, Signal};

use super::desk::{Desk, Kind};
use super::services::{Portal, serve};
use super::*;
use crate::desktop::{Server, first_accepted};
use crate::process::{Process, eventually, output_of, pause, sleep_count_of};
use crate::sandbox::Sandbox;

pub(super) const WINDOW: &str = "--config window.toml --scene flat --palette blue,blue --fps 5";

/// Drawing threads sleep between frames, and for good while they rest.
fn sleeps_in_a_second(wallpaper: Pid) -> u64 {
    let before = sleep_count_of(wallpaper, "output");
    pause(1000);
    sleep_count_of(wallpaper, "output").saturating_sub(before)
}

pub(super) fn rests(wallpaper: impl Into<Pid>) {
    let wallpaper = wallpaper.into();
    eventually("rest", || (0..3).all(|_| sleeps_in_a_second(wallpaper) == 0).then_some(()));
}

pub(super) fn moves(wallpaper: impl Into<Pid>) {
    let wallpaper = wallpaper.into();
    eventually("movement", || (0..3).all(|_| sleeps_in_a_second(wallpaper) > 0).then_some(()));
}

/// `window.toml` must hold `timings = false`. `blue_window` opens a window that covers over a tenth of the screen.
pub(super) fn lies_behind_follows_and_rests(desk: &impl Session, blue_window: impl FnOnce() -> Process) {
    desk.run("set palette red,red");
    let mut wallpaper = desk.start("wallpaper");
    desk.shows("the wallpaper", |shot| share(shot, RED) > 0.9);
    let window = blue_window();
    desk.shows("a window over the wallpaper", |shot| share(shot, BLUE) > 0.1 && share(shot, RED) > 0.5);
    desk.run("set palette lime,lime");
    desk.press();
    desk.shows("another palette", |shot| share(shot, BLUE) > 0.1 && share(shot, GREEN) > 0.5);
    moves(&wallpaper);

    desk.maximise();
    desk.shows("a maximised window", |shot| share(shot, BLUE) > 0.8);
    rests(&wallpaper);
    drop(window);
    moves(&wallpaper);
    let window = desk.start(&format!("{WINDOW} --fullscreen"));
    desk.shows("a full-screen window", |shot| share(shot, BLUE) > 0.98);
    rests(&wallpaper);
    drop(window);
    desk.run("set palette red,red");
    desk.shows("the wallpaper once more", |shot| share(shot, RED) > 0.9);

    wallpaper.signal(Signal::TERM);
    assert_eq!(wallpaper.ended(), Some(0));
    desk.shows("the old wallpaper", |shot| share(shot, RED) < 0.01);
}

#[test]
#[ignore = "needs sway"]
fn desktop_on_sway() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("window.toml", "timings = false");
    let desk = Desk::sway(&sandbox);
    let Kind::Sway(sway) = &desk.kind else { unreachable!() };
    output_of(&mut sway.client("swaymsg", "for_window [shell=xdg_shell] floating enable"));
    lies_behind_follows_and_rests(&desk, || desk.start(&format!("{WINDOW} --size 200x100")));
}

#[test]
#[ignore = "needs sway and swaybg"]
fn desktop_on_sway_it_stays_above_a_configured_background() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::sway(&sandbox);
    let Kind::Sway(sway) = &desk.kind else { unreachable!() };
    let configuration = sandbox.text("sway.conf");
    let reload_with = |colour: &str| {
        sandbox.write("sway.conf", format!("{configuration}output * bg {colour} solid_color\n"));
        output_of(&mut sway.client("swaymsg", "reload"));
    };
    reload_with("#0000ff");
    desk.shows("sway's background", |shot| share(shot, BLUE) > 0.9);
    desk.run("set palette red,red");
    let mut wallpaper = desk.start("wallpaper");
    desk.shows("the wallpaper", |shot| share(shot, RED) > 0.9);

    reload_with("#00ff00");
    // The wallpaper would show in any case until the new swaybg has started.
    pause(2000);
    desk.shows("the wallpaper after a reload", |shot| share(shot, RED) > 0.9);
    moves(&wallpaper);
    output_of(&mut sway.client("swaymsg", "create_output"));
    first_accepted("the wallpaper on a new output", || sway.screenshot("HEADLESS-2"), |shot| share(shot, RED) > 0.9);

    wallpaper.signal(Signal::TERM);
    assert_eq!(wallpaper.ended(), Some(0));
    desk.shows("the new background", |shot| share(shot, GREEN) > 0.9);
}

#[test]
#[ignore = "needs openbox and D-Bus"]
fn desktop_on_x11() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("window.toml", "timings = false");
    let desk = Desk::x11(&sandbox, true);
    lies_behind_follows_and_rests(&desk, || desk.start(&format!("{WINDOW} --size 300x200")));
}

#[test]
#[ignore = "needs Xvfb and D-Bus"]
fn desktop_it_fades_to_the_colour_scheme_and_takes_neither_clicks_nor_keys() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::x11(&sandbox, false);
    let Kind::X11 { server, .. } = &desk.kind else { unreachable!() };
    let is_dark = serve(&desk.bus, "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", Portal);
    sandbox.write("noisedrift/config.toml", "palette = 'red red'\n[dark]\npalette = 'blue blue'");
    let _earlier = server.cover(100, 100);
    let mut wallpaper = desk.start("wallpaper");
    desk.shows("the dark wallpaper", |shot| {
        assert_eq!(share(shot, RED), 0.0);
        share(shot, BLUE) > 0.9 && shot.get_pixel(50, 50).0 == [255; 3]
    });
    // A slow machine may show no frame of one fade.
    let mut turns = [(false, RED), (true, BLUE)].into_iter().cycle().take(9);
    assert!(turns.any(|(is_on, colour)| {
        is_dark.set(is_on);
        let mut has_faded = false;
        desk.shows("the other scheme", |shot| {
            let [red, _, blue] = shot.get_pixel(400, 300).0;
            has_faded |= red > 20 && blue > 20;
            share(shot, colour) > 0.9
        });
        has_faded
    }));

    server.run("xdotool mousemove 400 300 click 1 key a");
    let (connection, screen) = server.connect();
    use x11rb::protocol::xproto::ConnectionExt;
    assert_eq!(connection.query_pointer(screen.root).unwrap().reply().unwrap().child, x11rb::NONE);
    assert_eq!(connection.get_input_focus().unwrap().reply().unwrap().focus, 1, "the focus is still the pointer's");
    assert!(
        String::from_utf8(desk.command("wallpaper").output().unwrap().stderr).unwrap().contains("is running already")
    );
    assert!(wallpaper.is_running());
    drop(desk.kind);
    assert_eq!(wallpaper.ended(), Some(1));
}

#[test]
#[ignore = "needs Xvfb"]
fn it_rests_while_the_display_is_off_and_seldom_wakes_at_no_speed() {
    let (sandbox, server, is_off) =
        (Sandbox::without_driver(), Server::xvfb("320x200"), Arc::new(AtomicBool::new(false)));
    let display = crate::saver::power::with_dpms(&server.display, is_off.clone());
    let wallpaper = Process::start(sandbox.command("wallpaper --palette red,red").env("DISPLAY", display));
    server.shows("a wallpaper with no manager", |shot| share(shot, RED) > 0.99);
    is_off.store(true, Ordering::Relaxed);
    rests(&wallpaper);
    is_off.store(false, Ordering::Relaxed);
    moves(&wallpaper);
    sandbox.succeed("set speed 0");
    eventually("few wake-ups", || (0..3).all(|_| sleeps_in_a_second(wallpaper.pid()) <= 3).then_some(()));
    sandbox.succeed("set brightness 0");
    server.shows("a still wallpaper that follows", |shot| share(shot, [0; 3]) > 0.99);
}

#[test]
#[ignore = "needs Xvfb"]
fn it_pauses_resumes_and_skips_and_no_setting_changes() {
    let (sandbox, server) = (Sandbox::without_driver(), Server::xvfb("160x100"));
    let refusal = sandbox.run("pause");
    assert!(refusal.code == Some(1) && refusal.stderr.contains("no wallpaper is running"));
    sandbox.write("noisedrift/scenes/one.toml", "palette = ['red', 'yellow']\nfield = [{speed = 1, octaves = 1}]");
    sandbox.write("noisedrift/scenes/two.toml", "palette = ['blue', 'blue']\n[[field]]");
    let is_first = |shot: &image::RgbImage| shot.pixels().all(|pixel| pixel[0] > 200);
    for (choice, has_playlist) in [("scene = 'one'", false), ("playlist = ['one', 'two']", true)] {
        sandbox.write("noisedrift/config.toml", choice);
        let mut wallpaper = server.launch(&mut sandbox.command("wallpaper"));
        if !is_first(&server.shows("either scene", |shot| is_first(shot) || share(shot, BLUE) > 0.99)) {
            assert!(has_playlist);
            sandbox.succeed("next");
        }
        sandbox.succeed("pause");
        let still = server.shows("a paused wallpaper", |shot| {
            pause(1000);
            is_first(shot) && server.screenshot() == *shot
        });
        sandbox.succeed("resume");
        server.shows("movement", |shot| is_first(shot) && crate::sandbox::largest_difference(shot, &still) > 60);
        sandbox.succeed("pause");
        sandbox.succeed("next");
        server.shows("the next scene", |shot| share(shot, BLUE) > 0.99);
        assert_eq!(sandbox.text("noisedrift/config.toml"), choice);
        wallpaper.signal(Signal::TERM);
        assert_eq!(wallpaper.ended(), Some(0));
    }
}

#[test]
#[ignore = "needs Xorg and a graphics adapter"]
fn desktop_it_survives_a_new_monitor_a_suspend_and_a_lost_device() {
    let sandbox = Sandbox::new();
    let server = Server::xorg(&sandbox);
    let mut wallpaper = server.launch(&mut sandbox.logged("wallpaper --scene flat --palette red,red --lose-device 1"));
    eventually("a lost device", || sandbox.text("stderr").contains("Restarting the picture").then_some(()));
    server.run("xrandr --output DUMMY1 --mode wide --pos 400x0");
    server.shows("a wallpaper on two monitors", |shot| shot.width() == 800 && share(shot, RED) > 0.99);
    wallpaper.signal(Signal::STOP);
    server.run("xrandr --output DUMMY1 --off");
    output_of(&mut sandbox.command("set brightness 0"));
    pause(3000);
    wallpaper.signal(Signal::CONT);
    server.shows("a wallpaper after a suspend", |shot| shot.width() == 400 && share(shot, [0; 3]) > 0.99);
    sandbox.succeed("set brightness 1");
    server.shows("a wallpaper that still follows", |shot| share(shot, RED) > 0.99);
    assert!(wallpaper.is_running());
}
