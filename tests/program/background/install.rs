use super::*;
use crate::process::{copy_of_program, eventually, output_of};
use crate::sandbox::Sandbox;

const IDLE_FILE: &str = "autostart/noisedrift-idle.desktop";

#[test]
#[ignore = "needs the root of tests/desktops"]
fn desktop_on_gnome_it_takes_effect_at_once_and_uninstall_undoes_all() {
    let desk = Login::new("gnome", 1).without_driver();
    let idle_file = desk.home(".config").join(IDLE_FILE);
    desk.shell("echo 'timeout: 0:10:00' >.xscreensaver");
    desk.run("set saver_after 5");
    let trial = desk.run("install --dry-run");
    assert!(trial.contains("Would start `noisedrift idle`") && !idle_file.exists(), "{trial}");
    assert!(trial.contains("WARNING: this desktop blanks or locks after 5m"), "{trial}");

    desk.run("set palette red,red");
    desk.run("set saver_after 0.05");
    let said = desk.run("install");
    assert!(said.lines().count() <= 7 && !said.contains("WARNING") && said.contains("does not lock"), "{said}");
    output_of(desk.folder.other("desktop-file-validate", "").arg(&idle_file).env("LC_ALL", "C"));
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
    assert_eq!(desk.shell("ls .config/autostart; cat .xscreensaver"), "timeout: 0:10:00");
    assert_eq!(desk.shell("dconf read /org/gnome/desktop/session/idle-delay"), "");
    assert_eq!(
        desk.shell("dconf read /org/gnome/shell/enabled-extensions; ls .local/share/gnome-shell/extensions"),
        ""
    );
}

#[test]
fn each_desktop_gets_its_own_way_and_no_other() {
    for (desktop, has_xscreensaver, expected) in [
        ("KDE", true, "It starts at login."),
        ("XFCE", true, "Choose Noisedrift in xscreensaver-settings."),
        ("sway", false, "sway's config:\n    exec /"),
        ("Hyprland", false, "hl.exec_cmd(\"/"),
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

#[test]
fn hyprland_gets_a_line_in_the_language_of_the_file_that_it_reads() {
    let sandbox = Sandbox::new().with("XDG_CURRENT_DESKTOP", "Hyprland");
    let program = copy_of_program(&sandbox, "a\"#/noisedrift");
    let advice = || output_of(sandbox.other(&program, "install --wallpaper").env_remove("HYPRLAND_CONFIG"));
    sandbox.write("hypr/hyprland.conf", "");
    let said = advice();
    assert!(
        said.contains("hyprland.conf:\n    exec-once = '/") && said.contains("a\"##/noisedrift' wallpaper\n"),
        "{said}"
    );
    sandbox.write("hypr/hyprland.lua", "");
    let said = advice();
    assert!(said.contains("hyprland.lua:\n    hl.on(\"hyprland.start\", function() hl.exec_cmd(\"'/"), "{said}");
    assert!(said.contains("a\\\"#/noisedrift' wallpaper\") end)\n"), "{said}");
}

#[test]
fn the_users_edits_to_an_entry_stay_and_the_message_is_true() {
    let sandbox = Sandbox::without_driver().with("XDG_CURRENT_DESKTOP", "KDE");
    let program = copy_of_program(&sandbox, "bin/noisedrift");
    let install = || output_of(sandbox.other("noisedrift", "install").env("PATH", sandbox.path("bin")));
    let entry = "[Desktop Entry]\nType=Application\nName=Mine\nExec=env A=1 noisedrift --fps 9 idle\nX-Delay=3\n";
    install();
    sandbox.write(IDLE_FILE, entry);
    assert!(install().starts_with("Nothing to change.\nIt starts at login.\n"));

    let moved = format!("{}Hidden=true\n", entry.replace("noisedrift", "/gone/noisedrift"));
    sandbox.write(IDLE_FILE, &moved);
    let said = install();
    assert!(said.contains("It does not start at login") && said.contains("`Hidden=true`"), "{said}");
    assert_eq!(sandbox.text(IDLE_FILE), moved.replace("/gone/noisedrift", &format!("\"{}\"", program.display())));
    assert!(sandbox.succeed("doctor").stdout.contains("(turned off by `Hidden=true`)"));

    sandbox.write(IDLE_FILE, "[Desktop Entry]\nhalf a line");
    let outcome = sandbox.run("install");
    assert!(outcome.code == Some(2) && outcome.stderr.contains("line 2 is not a key"), "{}", outcome.stderr);
    assert_eq!(sandbox.text(IDLE_FILE), "[Desktop Entry]\nhalf a line");
}

#[test]
fn a_link_is_recorded_as_it_was_run_and_doctor_notices_when_it_is_gone() {
    for (desktop, file) in [("KDE", IDLE_FILE), ("XFCE", ".xscreensaver")] {
        let sandbox = Sandbox::without_driver().with("XDG_CURRENT_DESKTOP", desktop);
        sandbox.write(".xscreensaver", "");
        let link = sandbox.path("").canonicalize().unwrap().join("noisedrift");
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_noisedrift"), &link).unwrap();
        std::fs::create_dir(sandbox.path("elsewhere")).unwrap();
        output_of(sandbox.other("sh", "-c").arg("cd elsewhere && ../noisedrift install"));
        assert!(sandbox.text(file).contains(link.to_str().unwrap()), "{}", sandbox.text(file));
        sandbox.succeed("doctor");

        std::fs::remove_file(&link).unwrap();
        let outcome = sandbox.run("doctor");
        let expected = format!("starts {}, which does not exist; run `noisedrift install` again", link.display());
        assert!(outcome.code == Some(1) && outcome.stdout.contains(&expected), "{}", outcome.stdout);
        sandbox.succeed("install");
        sandbox.succeed("doctor");
    }
}

#[test]
#[ignore = "needs GLib's tools"]
fn desktop_glib_starts_an_entry_whatever_is_in_the_programs_path() {
    for folder in ["100%", "a=b %u", "it's \"$new\" `now`"] {
        let sandbox = Sandbox::new().with("XDG_CURRENT_DESKTOP", "GNOME");
        let program = copy_of_program(&sandbox, &format!("{folder}/noisedrift"));
        output_of(&mut sandbox.other(&program, "install"));
        output_of(sandbox.other("desktop-file-validate", IDLE_FILE).env("LC_ALL", "C"));
        // `idle` fails without a display, and says so in its log.
        output_of(sandbox.other("gio", "launch").arg(sandbox.path(IDLE_FILE)));
        eventually("the program's start", || sandbox.text("noisedrift/saver.log").contains("no display").then_some(()));
    }
}
