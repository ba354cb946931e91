use super::desk::Desk;
use super::*;
use crate::process::output_of;
use crate::sandbox::Sandbox;

const IDLE_FILE: &str = "autostart/noisedrift-idle.desktop";

/// What `install` starts is in no process group of ours.
struct Uninstaller<'a>(&'a Desk<'a>);

impl Drop for Uninstaller<'_> {
    fn drop(&mut self) {
        let _ = self.0.command("uninstall").output();
    }
}

#[test]
#[ignore = "needs GNOME Shell"]
fn desktop_on_gnome_it_takes_effect_at_once_and_uninstall_undoes_all() {
    let sandbox = Sandbox::without_driver();
    let desk = Desk::gnome(&sandbox);
    let _uninstaller = Uninstaller(&desk);
    sandbox.write(".xscreensaver", "timeout: 0:10:00\n");
    let trial = desk.run("install --dry-run");
    assert!(trial.contains("Would start `noisedrift idle`") && !sandbox.path(IDLE_FILE).exists(), "{trial}");
    assert!(trial.contains("WARNING: this desktop blanks or locks after 5m"), "{trial}");

    desk.run("set palette red,red");
    desk.run("set saver_after 0.05");
    let said = desk.run("install");
    assert!(said.lines().count() <= 5 && !said.contains("WARNING") && said.contains("does not lock"), "{said}");
    output_of(sandbox.other("desktop-file-validate", IDLE_FILE).env("LC_ALL", "C"));
    assert!(desk.run("install").starts_with("Nothing to change."));
    desk.shows("the installed saver", |shot| share(shot, RED) > 0.99);

    desk.run("install --wallpaper");
    let report = desk.run("doctor");
    assert!(report.contains("idle; wallpaper") && report.contains("noisedrift-wallpaper.desktop"), "{report}");
    desk.run("uninstall --dry-run");
    desk.run("uninstall --wallpaper");
    assert!(desk.run("doctor").contains("running     idle\n"));
    desk.run("uninstall");
    desk.shows("the desktop after uninstall", |shot| share(shot, RED) < 0.01);
    assert_eq!(desk.run("uninstall"), "Nothing to change.\n");
    assert_eq!(
        (sandbox.path("autostart").read_dir().unwrap().count(), sandbox.text(".xscreensaver")),
        (0, "timeout: 0:10:00\n".into())
    );
    assert!(!sandbox.text("glib-2.0/settings/keyfile").contains("idle-delay"));
}

#[test]
fn each_desktop_gets_its_own_way_and_no_other() {
    for (desktop, has_xscreensaver, expected) in [
        ("KDE", true, "It starts at login."),
        ("XFCE", true, "Choose Noisedrift in xscreensaver-settings."),
        ("sway", false, "sway's config:\n    exec /"),
        ("Hyprland", false, "exec-once = /"),
        ("", false, "if this desktop runs autostart files"),
    ] {
        // With no XScreenSaver on the path.
        let sandbox = Sandbox::new().with("XDG_CURRENT_DESKTOP", desktop).with("PATH", "");
        if has_xscreensaver {
            sandbox.write(".xscreensaver", "");
        }
        let said = sandbox.succeed("install").stdout;
        assert!(said.contains(expected), "{said}");
        let is_hack = desktop == "XFCE";
        assert_eq!((sandbox.path(IDLE_FILE).exists(), !sandbox.text(".xscreensaver").is_empty()), (!is_hack, is_hack));
    }
}

#[test]
fn a_start_that_fails_is_reported() {
    let outcome = Sandbox::new().with("WAYLAND_DISPLAY", "absent").run("install --wallpaper");
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("cannot start `noisedrift wallpaper`"),
        "{}",
        outcome.stderr
    );
}
