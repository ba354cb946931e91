//! Following the desktop's own delays and its power-saver mode, and the launcher.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::services::start_bus;
use super::*;
use crate::desktop::Server;
use crate::process::{copy_of_program, eventually, output_of, pause};
use crate::sandbox::Sandbox;

#[test]
#[ignore = "needs Xvfb and the desktops' schemas"]
fn desktop_the_default_delay_follows_the_desktops_and_the_users_is_kept() {
    let server = Server::xvfb("320x200");
    server.run("xset s 100");
    let on = |desktop: &str| {
        let sandbox = Sandbox::without_driver().with("XDG_CURRENT_DESKTOP", desktop);
        sandbox.with("GSETTINGS_BACKEND", "keyfile").with("DISPLAY", &server.display)
    };
    let shown = |sandbox: &Sandbox| sandbox.succeed("set saver_after").stdout;
    assert_eq!(shown(&on("i3")), "0.83 (the default: this desktop blanks or locks after 1m 40s)\n");
    server.run("xset s off");
    let cinnamon = on("X-Cinnamon");
    output_of(&mut cinnamon.other("gsettings", "set org.cinnamon.desktop.session idle-delay 60"));
    assert_eq!(shown(&cinnamon), "0.5 (the default: this desktop blanks or locks after 1m)\n");

    let gnome = on("GNOME");
    let blank_after = |seconds: u32| {
        output_of(&mut gnome.other("gsettings", &format!("set org.gnome.desktop.session idle-delay {seconds}")))
    };
    blank_after(7200);
    assert!(gnome.succeed("doctor").stdout.contains("saver after 5m (the default: this desktop "));
    let idle = server.launch(&mut gnome.command("idle --scene flat --palette red,red"));
    eventually("idle", || (!gnome.succeed("install --dry-run").stdout.contains("start `")).then_some(()));
    pause(1500);
    assert_eq!(idle.children(), []);
    blank_after(2);
    server.shows("the saver before GNOME blanks", |shot| share(shot, RED) > 0.99);

    gnome.succeed("set saver_after 7");
    assert!(shown(&gnome).starts_with("7 (from `saver_after`"));
    let said = gnome.succeed("install --dry-run").stdout;
    assert!(said.contains("comes after 7m (WARNING: this desktop blanks or locks after 2s"), "{said}");
}

/// Declares power-profiles-daemon under one of its names. Its flag says whether it is saving power.
macro_rules! power_profiles {
    ($type:ident, $name:literal) => {
        struct $type(Arc<AtomicBool>);

        #[zbus::interface(name = $name)]
        impl $type {
            #[zbus(property)]
            fn active_profile(&self) -> &str {
                if self.0.load(Ordering::Relaxed) { "power-saver" } else { "balanced" }
            }
        }
    };
}

power_profiles!(Profiles, "org.freedesktop.UPower.PowerProfiles");
power_profiles!(OldProfiles, "net.hadess.PowerProfiles");

#[test]
#[ignore = "needs Xvfb and D-Bus"]
fn desktop_the_wallpaper_stands_still_in_power_saver_mode() {
    let (sandbox, server, is_saving) =
        (Sandbox::without_driver(), Server::xvfb("160x100"), Arc::new(AtomicBool::new(true)));
    let (_daemon, bus) = start_bus(&sandbox);
    bus.object_server().at("/org/freedesktop/UPower/PowerProfiles", Profiles(is_saving.clone())).unwrap();
    bus.object_server().at("/net/hadess/PowerProfiles", OldProfiles(is_saving.clone())).unwrap();
    sandbox.write("fast.toml", "palette = ['red', 'yellow']\nfield = [{speed = 1, octaves = 1}]");
    let _wallpaper = server.launch(&mut sandbox.command("wallpaper --scene fast.toml"));
    for name in ["net.hadess.PowerProfiles", "org.freedesktop.UPower.PowerProfiles"] {
        bus.request_name(name).unwrap();
        let still = server.shows("a wallpaper that saves power", |shot| {
            pause(2500);
            shot.pixels().all(|pixel| pixel[0] > 200) && server.screenshot() == *shot
        });
        // Leaving the mode and ending the service both set it moving.
        if name.starts_with("net") {
            _ = bus.release_name(name).unwrap()
        } else {
            is_saving.store(false, Ordering::Relaxed)
        }
        server.shows("the wallpaper after power-saver mode", |shot| {
            crate::sandbox::largest_difference(shot, &still) > 60
        });
    }
}

#[test]
#[ignore = "needs desktop-file-utils and GLib's tools"]
fn desktop_the_launcher_stays_until_the_last_mode_goes_and_the_users_own_is_kept() {
    let sandbox = Sandbox::without_driver().with("XDG_CURRENT_DESKTOP", "sway").with("PATH", "/usr/bin");
    let program = copy_of_program(&sandbox, "it's \"$new\" 100%/noisedrift");
    let (entry, icon) = ("applications/noisedrift.desktop", "icons/hicolor/256x256/apps/noisedrift.png");
    let leaves = |arguments: &str| {
        let mut command = sandbox.other(&program, arguments);
        output_of(command.env("XDG_DATA_DIRS", sandbox.path("system")).env("WAYLAND_DISPLAY", "").env("PATH", ""));
        [entry, icon].map(|file| sandbox.path(file).exists())
    };
    assert_eq!(["install --dry-run", "install", "install --wallpaper"].map(leaves), [[false; 2], [true; 2], [true; 2]]);
    assert_eq!(sandbox.picture(icon).dimensions(), (256, 256));
    output_of(&mut sandbox.other("desktop-file-validate", entry));
    // The window fails without a display, and says so.
    let launched = sandbox.other("gio", "launch").arg(sandbox.path(entry)).output().unwrap();
    assert!(String::from_utf8_lossy(&launched.stderr).contains("noisedrift: there is no display"), "{launched:?}");
    assert_eq!(["uninstall --wallpaper", "uninstall"].map(leaves), [[true; 2], [false; 2]]);
    assert_eq!(["install --wallpaper", "uninstall --wallpaper"].map(leaves), [[true; 2], [false; 2]]);

    sandbox.write(&format!("system/{entry}"), "");
    assert_eq!(leaves("install"), [false; 2], "a package has one already");
    sandbox.write(entry, "[Desktop Entry]\nName=Mine\n");
    assert_eq!(
        (["install", "uninstall"].map(leaves), sandbox.text(entry).contains("Mine")),
        ([[true, false]; 2], true)
    );
}
