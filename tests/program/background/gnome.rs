//! The wallpaper on GNOME 48, with and without our extension.

use std::time::{Duration, Instant};

use image::imageops::crop_imm;
use rustix::process::{Pid, Signal, kill_process};

use super::wallpaper::{lies_behind_follows_and_rests, moves, rests};
use super::*;
use crate::process::{Process, eventually, output_of, pause};

const UUID: &str = "wallpaper@noisedrift";
const OVERVIEW_GREY: [u8; 3] = [34, 34, 38];
/// Red, as the lock screen dims it.
const DIM_RED: [u8; 3] = [165, 0, 0];

/// GNOME's programs say which parts of their title bars are opaque, and winit does not.
fn blue_window(login: &Login) -> Process {
    let script = "
        imports.gi.versions.Gtk = '3.0';
        const { Gtk } = imports.gi;
        Gtk.init(null);
        const [window, style] = [new Gtk.Window({ default_width: 400, default_height: 250 }), new Gtk.CssProvider()];
        style.load_from_data('window { background: blue; }');
        Gtk.StyleContext.add_provider_for_screen(window.get_screen(), style, 800);
        window.show_all();
        Gtk.main();";
    Process::start(login.other("gjs", "-c").arg(script))
}

fn set_property(login: &Login, service: &str, name: &str, value: &str) {
    let object = format!("--dest {service} --object-path /{}", service.replace('.', "/"));
    login.shell(&format!(
        "gdbus call --session {object} --method org.freedesktop.DBus.Properties.Set {service} {name} '<{value}>'"
    ));
}

fn show_overview(login: &Login, is_shown: bool) {
    set_property(login, "org.gnome.Shell", "OverviewActive", &is_shown.to_string());
}

fn is_overview(shot: &RgbImage) -> bool {
    share(shot, OVERVIEW_GREY) > 0.25
}

/// There is no GDM to check a password, so the shell is told to unlock.
fn set_locked(login: &Login, is_locked: bool) {
    let shield = "--dest org.gnome.ScreenSaver --object-path /org/gnome/ScreenSaver --timeout 90";
    let call = if is_locked { "Lock" } else { "SetActive false" };
    login.shell(&format!("gdbus call --session {shield} --method org.gnome.ScreenSaver.{call}"));
}

/// The lock screen goes black unless there is input.
fn lock_screen_shows(login: &Login, what: &str, mut accept: impl FnMut(&RgbImage) -> bool) {
    login.shows(what, |shot| {
        login.press();
        accept(shot)
    });
}

/// The share of the pixels that differ, between the top bar and the dock.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    let [a, b] = [a, b].map(|shot| crop_imm(shot, 0, 100, shot.width(), 300).to_image());
    a.pixels().zip(b.pixels()).filter(|(a, b)| a != b).count() as f64 / a.pixels().len() as f64
}

/// Accepts a screenshot once the picture has changed five times, at least a second apart. No animation of the shell's
/// lasts that long.
fn keeps_changing() -> impl FnMut(&RgbImage) -> bool {
    let (mut last, mut changes) = (None::<(Instant, RgbImage)>, 0);
    move |shot| {
        if last
            .as_ref()
            .is_none_or(|(time, last)| time.elapsed() > Duration::from_secs(1) && difference(last, shot) > 0.03)
        {
            last = Some((Instant::now(), shot.clone()));
            changes += 1;
        }
        changes > 5
    }
}

/// Our wallpaper's process that is not among `known`.
fn new_process(login: &Login, known: &[Pid]) -> Pid {
    eventually("a wallpaper's process", || {
        login.processes("noisedrift wallpaper").into_iter().find(|pid| !known.contains(pid))
    })
}

fn assert_no_script_failed(login: &Login) {
    let log = login.log();
    assert!(!log.contains(&format!("{UUID}/")) && !log.contains("noisedrift cannot"), "{log}");
}

#[test]
#[ignore = "needs the root of tests/desktops"]
fn desktop_with_default_settings_it_moves_everywhere_and_never_hinders_unlocking() {
    let mut login = Login::new("gnome", 1);
    show_overview(&login, false);
    let mut last = login.screenshot();
    let old_wallpaper = login.shows("the old wallpaper", |shot| {
        pause(1000);
        share(shot, OVERVIEW_GREY) < 0.01 && difference(&std::mem::replace(&mut last, shot.clone()), shot) == 0.0
    });
    let said = login.run("install --lock-screen");
    assert!(said.contains("on the lock screen from your next login"), "{said}");
    login.shows("the moving picture", keeps_changing());

    login.log_in_again();
    let mut has_changed = keeps_changing();
    login.shows("the overview", |shot| is_overview(shot) && has_changed(shot));
    show_overview(&login, false);
    login.shows("the moving picture after a second login", keeps_changing());
    assert!(login.run("doctor").contains("(loaded, with the lock screen)"));
    let wallpaper = new_process(&login, &[]);
    set_locked(&login, true);
    let on_lock_screen = new_process(&login, &[wallpaper]);
    rests(wallpaper);
    lock_screen_shows(&login, "the lock screen", keeps_changing());

    kill_process(on_lock_screen, Signal::KILL).unwrap();
    set_locked(&login, false);
    moves(wallpaper);
    login.shows("an unlock after our process was killed", keeps_changing());

    login.run("set scene flat");
    login.run("set palette red,red");
    only_its_own_process_reaches_the_lock_screen(&login, wallpaper);
    login.shell(
        "mkdir .config/noisedrift/scenes
         printf 'palette = \"blue\"\\nignore_settings = true\\n[[field]]' >.config/noisedrift/scenes/blue.toml
         noisedrift set monitor.LVDS1.scene blue",
    );
    login.shows("a monitor's own scene on GNOME", |shot| share(shot, BLUE) > 0.9);
    login.run("uninstall --lock-screen");
    assert!(login.run("doctor").contains("(loaded)"));
    assert_no_script_failed(&login);

    login.run("uninstall");
    login.shows("the old wallpaper after uninstall", |shot| difference(shot, &old_wallpaper) == 0.0);
    assert_eq!(
        login.shell("dconf read /org/gnome/shell/enabled-extensions; ls .local/share/gnome-shell/extensions"),
        ""
    );
}

fn only_its_own_process_reaches_the_lock_screen(login: &Login, wallpaper: Pid) {
    let lock = || {
        set_locked(login, true);
        lock_screen_shows(login, "a red lock screen", |shot| share(shot, DIM_RED) > 0.8);
        new_process(login, &[wallpaper])
    };
    let on_lock_screen = lock();
    set_property(login, "org.gnome.Mutter.DisplayConfig", "PowerSaveMode", "3");
    rests(on_lock_screen);
    set_property(login, "org.gnome.Mutter.DisplayConfig", "PowerSaveMode", "0");

    // This copy is started exactly as the extension's is, but on the public socket.
    let copy = Process::start(
        &mut login
            .other("env", "NOISEDRIFT_GNOME_LOCK_SCREEN=1 WGPU_BACKEND=noop noisedrift wallpaper --palette blue,blue"),
    );
    eventually("the copy's first frames", || (copy.sleep_count("output") > 0).then_some(()));
    let has_no_blue = |shot: &RgbImage| shot.pixels().all(|pixel| pixel[2] <= pixel[0].saturating_add(2));
    for _ in 0..4 {
        pause(500);
        lock_screen_shows(login, "the lock screen beside a copy", |shot| {
            assert!(has_no_blue(shot));
            share(shot, DIM_RED) > 0.8
        });
    }
    // The desktop's red window has our name too.
    kill_process(on_lock_screen, Signal::KILL).unwrap();
    lock_screen_shows(login, "the lock screen without our process", |shot| {
        let [red, green, blue] = shot.get_pixel(100, 400).0;
        red < green && green < blue
    });
    set_locked(login, false);
    login.shows("the copy after the lock", |shot| share(shot, BLUE) > 0.9);
    drop(copy);

    let frozen = lock();
    kill_process(frozen, Signal::STOP).unwrap();
    set_locked(login, false);
    login.shows("an unlock while our process hangs", |shot| share(shot, RED) > 0.9);
    eventually("the end of the process that hangs", || {
        (login.processes("noisedrift wallpaper") == [wallpaper]).then_some(())
    });
}

#[test]
#[ignore = "needs the root of tests/desktops"]
fn desktop_it_rests_when_covered_keeps_icons_has_the_real_resolution_and_falls_back() {
    let mut login = Login::with_monitor_size("gnome", 1, [1000, 625]).without_driver();
    show_overview(&login, false);
    login.shell("echo 'timings = false' >window.toml");
    lies_behind_follows_and_rests(&login, || blue_window(&login));

    login.run("set scene flat");
    login.run("install --wallpaper");
    login.shell("gsettings set org.gnome.mutter experimental-features \"['scale-monitor-framebuffer', 'xwayland-native-scaling']\"");
    login.log_in_again();
    login.shows("a red overview", |shot| is_overview(shot) && share(shot, RED) > 0.3);
    let wallpaper = new_process(&login, &[]);
    show_overview(&login, false);
    let window = blue_window(&login);
    login.shows("a window over the extension's picture", |shot| share(shot, BLUE) > 0.05 && !is_overview(shot));
    login.maximise();
    rests(wallpaper);
    show_overview(&login, true);
    moves(wallpaper);
    drop(window);
    show_overview(&login, false);

    set_locked(&login, true);
    rests(wallpaper);
    assert_eq!(login.processes("noisedrift wallpaper"), [wallpaper], "the lock screen was not asked for");
    set_locked(&login, false);
    a_window_that_mutter_has_paired_with_the_wrong_surface_returns(&login, wallpaper);

    // A fixed dock takes its strip out of the work area.
    login.shell("gsettings set org.gnome.shell.extensions.dash-to-dock dock-fixed true");
    login.shell("gnome-extensions enable ding@rastersoft.com; gnome-extensions enable dash-to-dock@micxgx.gmail.com");
    let has_icons = |shot: &RgbImage| share(&crop_imm(shot, 0, 40, 150, 250).to_image(), RED) < 0.9;
    login.shows("icons and a dock", |shot| {
        has_icons(shot) && shot.get_pixel(500, 600).0 != RED && shot.get_pixel(990, 620).0 == RED
    });
    moves(wallpaper);

    // Xwayland's screen is then 1600x1000. A nested shell shows the monitor at its logical size, 800x500.
    login.shell("gdctl set --logical-monitor --primary --monitor LVDS1 --scale 1.25");
    login.run("set palette lime,lime");
    login.shows("a scaled monitor", |shot| shot.get_pixel(795, 495).0 == GREEN && shot.get_pixel(900, 300).0 != GREEN);
    let windows = login.shell("xwininfo -root -tree | grep noisedrift-wallpaper");
    assert!(windows.contains(" 1000x62"), "{windows}");

    login.shell(&format!("gnome-extensions disable {UUID}"));
    login.run("set palette red,red");
    login.shows("the window without the extension", |shot| has_icons(shot) && share(shot, RED) > 0.4);
    show_overview(&login, true);
    login.shows("the overview without the extension", |shot| is_overview(shot) && share(shot, RED) == 0.0);
    assert_no_script_failed(&login);

    login.run("uninstall");
    let lists = login
        .shell("gsettings get org.gnome.shell enabled-extensions; dconf read /org/gnome/shell/disabled-extensions");
    assert_eq!(lists, "['ding@rastersoft.com', 'dash-to-dock@micxgx.gmail.com']");
}

/// Mutter makes this mistake by chance, when another program starts just as our window is mapped.
fn a_window_that_mutter_has_paired_with_the_wrong_surface_returns(login: &Login, wallpaper: Pid) {
    for (switch, title) in [("disable", "noisedrift"), ("enable", "noisedrift monitor 0")] {
        // This keeps our new window from being seen before the mistake is made.
        let cover = blue_window(login);
        login.shows("a window to maximise", |shot| share(shot, BLUE) > 0.05 && !is_overview(shot));
        login.maximise();
        rests(wallpaper);
        login.shell(&format!("gnome-extensions {switch} {UUID}"));
        let window = eventually(title, || {
            let found = login.shell(&format!("xwininfo -name '{title}' || true"));
            let id = found.split_whitespace().find(|word| word.starts_with("0x"))?;
            found.contains("IsViewable").then(|| id.to_owned())
        });
        // A stopped process cannot repair it before the screenshot.
        kill_process(wallpaper, Signal::STOP).unwrap();
        output_of(login.other("python3", "-c").args([include_str!("wrong_surface.py"), &window]));
        drop(cover);
        login.shows(&format!("a lost surface after {switch}"), |shot| share(shot, BLUE) + share(shot, RED) == 0.0);
        kill_process(wallpaper, Signal::CONT).unwrap();
        login.shows(&format!("a new surface after {switch}"), |shot| share(shot, RED) > 0.4);
    }
}
