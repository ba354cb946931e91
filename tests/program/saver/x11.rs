use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;
use x11rb::protocol::xproto::ConnectionExt;

use super::*;
use crate::desktop::Server;
use crate::faults::vulkan::with_loader;
use crate::process::{Process, eventually, pause};
use crate::sandbox::HEAVY;

/// Longer than the time at its start for which the saver ignores input.
const SETTLING_MS: u64 = 1200;

fn white_desktop(size: &str) -> Server {
    let server = Server::xvfb(size);
    server.run("xsetroot -solid white");
    server
}

fn is_white(picture: &RgbImage) -> bool {
    picture.iter().all(|&level| level == 255)
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn it_rises_from_black_ignores_jitter_and_gives_the_focus_back() {
    for flags in ["--present surface --backend wgpu", ""] {
        let (sandbox, server) = (still_sandbox(Sandbox::new()), white_desktop("320x200"));
        let (connection, screen) = server.connect();
        server.run(&format!("xdotool windowfocus {}", screen.root));
        let expected = still_picture(&sandbox, 320, 200);
        let mut saver = server.launch(&mut sandbox.command(&format!("saver {flags}")));
        server.shows("the saver on X11", |shot| {
            let is_dimmer = shot.iter().zip(expected.iter()).all(|(&now, &full)| now <= full.saturating_add(8));
            assert!(is_dimmer || is_white(shot), "a flash");
            is_like(shot, &expected)
        });
        assert!(!saver.proc("maps").contains("libcuda"));
        server.run("xdotool mousemove_relative 3 2 mousemove_relative -- -5 -1");
        pause(500);
        assert!(saver.is_running());
        assert_ne!(connection.get_input_focus().unwrap().reply().unwrap().focus, screen.root);
        server.run("xdotool key a");
        assert_eq!(saver.ended(), Some(0));
        server.shows("the desktop", is_white);
        assert_eq!(connection.get_input_focus().unwrap().reply().unwrap().focus, screen.root);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn input_and_sigterm_end_it_in_the_middle_of_a_slow_frame() {
    let (sandbox, server) = (Sandbox::without_driver(), white_desktop("3840x2160"));
    sandbox.write("heavy.toml", HEAVY);
    let endings: [&dyn Fn(&Process); 4] = [
        &|_| drop(server.run("xdotool key Shift_L")),
        &|_| drop(server.run("xdotool click 1")),
        &|_| drop(server.run("xdotool mousemove_relative 30 0")),
        &|saver| saver.signal(Signal::TERM),
    ];
    for end in endings {
        let arguments = "saver --scene heavy.toml --backend reference --threads 1 --stats stats.json";
        let mut saver = server.launch(&mut sandbox.command(arguments));
        crate::process::eventually("the cover", || {
            (!server.run("xdotool search --name noisedrift").is_empty()).then_some(())
        });
        crate::process::eventually("a frame under way", || saver.has_busy_thread("field-0").then_some(()));
        pause(SETTLING_MS);
        end(&saver);
        assert_eq!(saver.ended(), Some(0));
        let stats = sandbox.json("stats.json");
        assert!(stats["frames"].as_u64() > Some(0) && stats["backends"] == serde_json::json!({}), "{stats}");
    }
}

#[test]
#[ignore = "needs Xorg's dummy driver"]
fn desktop_monitors_are_spanned_cloned_or_left_black_and_may_come_and_go() {
    let sandbox = still_sandbox(Sandbox::without_driver());
    let server = Server::xorg(&sandbox);
    let (left, right) = ([0, 0, 400, 240], [400, 40, 200, 300]);
    let [wide, tall, both] =
        [(400, 240), (200, 300), (600, 340)].map(|(width, height)| still_picture(&sandbox, width, height));

    let mut saver = server.launch(&mut sandbox.command("saver"));
    server.shows("one monitor", |shot| is_like(&part(shot, left), &wide));
    server.run("xrandr --output DUMMY1 --mode tall --pos 400x40");
    server.shows("a span", |shot| [left, right].iter().all(|&place| is_like(&part(shot, place), &part(&both, place))));
    server.run("xrandr --output DUMMY1 --off");
    server.shows("one monitor again", |shot| is_like(&part(shot, left), &wide));
    assert!(saver.is_running());
    drop(saver);

    server.run("xrandr --output DUMMY1 --mode tall --pos 400x40");
    server.run("xsetroot -solid white");
    let is_another = |shot: &RgbImage| {
        shot.pixels().all(|pixel| (0x78..0xf8).contains(&pixel[0])) && largest_difference(shot, &tall) > 40
    };
    for mode in ["clone", "primary", "each"] {
        let is_right = |shot: &RgbImage| match mode {
            "clone" => is_like(shot, &tall),
            "primary" => is_black(shot),
            _ => is_another(shot),
        };
        let _saver = server.launch(&mut sandbox.command(&format!("saver --monitors {mode}")));
        server.shows(mode, |shot| is_like(&part(shot, left), &wide) && is_right(&part(shot, right)));
    }

    sandbox.write("noisedrift/scenes/black.toml", "brightness = 0\n[[field]]");
    let _saver = server.launch(&mut sandbox.command("saver"));
    let set = |words: &str| sandbox.command(words).env("DISPLAY", &server.display).output().unwrap().stderr;
    assert!(String::from_utf8(set("set monitor.DP-9.scene black")).unwrap().contains("there are DUMMY0, DUMMY1"));
    server.shows("a span beside an absent monitor", |shot| is_like(&part(shot, left), &part(&both, left)));
    assert!(set("set monitor.dummy1.scene black").is_empty());
    server.shows("a monitor's own scene", |shot| is_like(&part(shot, left), &wide) && is_black(&part(shot, right)));
}

#[test]
#[ignore = "needs Xorg's dummy driver, a graphics adapter and a C compiler"]
fn desktop_a_monitor_that_comes_takes_the_device_of_one_that_went() {
    let sandbox = with_loader(still_sandbox(Sandbox::new().with("WGPU_BACKEND", "vulkan")), "");
    let (server, tall) = (Server::xorg(&sandbox), still_picture(&sandbox, 200, 300));
    let (connection, screen) = server.connect();
    let windows = || connection.query_tree(screen.root).unwrap().reply().unwrap().children.len();
    let _saver = server.launch(&mut sandbox.logged("saver --monitors clone --present surface"));
    server.shows("one monitor", |shot| !is_black(shot));
    let with_one_monitor = windows();
    for _ in 0..3 {
        server.run("xrandr --output DUMMY1 --mode tall --pos 400x40");
        server.shows("the second monitor", |shot| is_like(&part(shot, [400, 40, 200, 300]), &tall));
        sandbox.write("vulkan-fails", "vkCreateDevice -2 nothing");
        server.run("xrandr --output DUMMY1 --off");
        eventually("its window to go", || (windows() == with_one_monitor).then_some(()));
    }
    let said = sandbox.text("stderr");
    assert!(!sandbox.path("vulkan-failed").exists() && !said.contains("Restarting"), "{said}");
}

#[test]
#[ignore = "needs Xvfb"]
fn it_draws_nothing_while_the_display_is_off() {
    let (sandbox, server, is_off) =
        (Sandbox::without_driver(), Server::xvfb("320x200"), Arc::new(AtomicBool::new(false)));
    let display = super::power::with_dpms(&server.display, is_off.clone());
    let _saver = Process::start(sandbox.logged("saver --scene flat").env("DISPLAY", display));
    let moves = |first: &RgbImage| {
        pause(1500);
        *first != server.screenshot()
    };
    server.shows("movement", |shot| !is_black(shot) && moves(shot));
    is_off.store(true, Ordering::Relaxed);
    server.shows("no movement", |shot| !moves(shot));
    is_off.store(false, Ordering::Relaxed);
    server.shows("movement again", moves);
}

#[test]
#[ignore = "needs Xvfb"]
fn broken_files_give_way_to_the_defaults_and_it_can_end_in_black() {
    let (sandbox, server) = (Sandbox::without_driver(), white_desktop("320x200"));
    sandbox.write("noisedrift/config.toml", "speed = 'fast'");
    sandbox.write("broken.toml", "[[field]]\noctaves = 99");
    let mut saver = server.launch(&mut sandbox.logged("saver --scene broken.toml --black-after 0.1"));
    server.shows("a built-in scene", |shot| !is_white(shot) && shot.iter().any(|&level| level > 30));
    server.shows("true black", is_black);
    assert!(saver.is_running());
    let log = sandbox.text("noisedrift/saver.log");
    assert!(["config.toml:1: `speed`", "broken.toml:2: `octaves`"].iter().all(|why| log.contains(why)), "{log}");
    assert_eq!(sandbox.text("noisedrift/config.toml"), "speed = 'fast'");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_dim_saver_stays_dim_whatever_else_is_wrong_with_its_settings() {
    let (sandbox, server) = (Sandbox::without_driver(), white_desktop("800x480"));
    sandbox.write("noisedrift/scenes/white.toml", "palette = 'white'\n[[field]]");
    sandbox.write("noisedrift/scenes/wip.toml", "look = 'wip.wgsl'\n[[field]]");
    sandbox.write("noisedrift/scenes/wip.wgsl", "fn look(");
    sandbox.write(
        "noisedrift/config.toml",
        "zoom = 9\nbrightness = 0.05\ndwell = 1\nplaylist = ['gone', 'wip', 'white']\npalette = \"fi",
    );
    for command in ["saver", "--size 800x480 --backend cpu"] {
        let mut program = server.launch(&mut sandbox.logged(command));
        server.shows("a dim grey", |shot| shot.get_pixel(799, 0).0.iter().all(|level| (62..=64).contains(level)));
        let is_named = |why| sandbox.text("stderr").contains(why);
        let whys = [
            "config.toml:1: `zoom`",
            "config.toml:5: ",
            "config.toml: `playlist`: there is no scene or file `gone`",
            "wip.wgsl",
        ];
        crate::process::eventually("each warning", || whys.into_iter().all(is_named).then_some(()));
        assert!(program.is_running());
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn it_rises_above_a_notification_but_not_above_a_locker() {
    let (sandbox, server) = (still_sandbox(Sandbox::without_driver()), white_desktop("320x200"));
    let expected = still_picture(&sandbox, 320, 200);
    let _saver = server.launch(&mut sandbox.command("saver"));
    server.shows("the saver", |shot| is_like(shot, &expected));
    let _notification = server.cover(100, 40);
    server.shows("no notification", |shot| is_like(shot, &expected));
    let _locker_and_prompt = [server.cover(320, 200), server.cover(100, 40)];
    pause(2000);
    assert!(is_white(&server.screenshot()));
}

#[test]
#[ignore = "needs Xvfb and openbox"]
fn desktop_it_also_runs_in_a_window_managers_full_screen_windows() {
    let (sandbox, server) = (still_sandbox(Sandbox::without_driver()), white_desktop("320x200"));
    let _manager = server.openbox(&sandbox);
    let expected = still_picture(&sandbox, 320, 200);
    let mut saver = server.launch(&mut sandbox.command("saver --fullscreen"));
    server.shows("the saver under openbox", |shot| is_like(shot, &expected));
    server.run("xdotool key a");
    assert_eq!(saver.ended(), Some(0));
}
