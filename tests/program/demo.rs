use image::RgbImage;

use crate::desktop::{Server, Window};
use crate::process::{eventually, pause};
use crate::sandbox::Sandbox;
use crate::window::COLOURS;

/// The back ends that have a bar, a strip's label or a filled cell, known by their colours.
pub fn on_show(screenshot: &RgbImage) -> Vec<&'static str> {
    let has_run = |colour: [u8; 3]| {
        screenshot.as_raw().as_chunks::<3>().0.chunks(24).any(|run| run.iter().all(|&pixel| pixel == colour))
    };
    COLOURS.into_iter().filter(|(_, colour)| has_run(*colour)).map(|(name, _)| name).collect()
}

fn is_black(screenshot: &RgbImage) -> bool {
    screenshot.iter().all(|&level| level == 0)
}

#[test]
#[ignore = "needs Xvfb"]
fn a_clicker_steps_blanks_and_cannot_quit_and_p_saves_the_chart() {
    let sandbox = Sandbox::without_driver();
    let window = Window::open(&sandbox, "demo --size 800x450 --backend cpu,reference");
    let has_arrows = |shot: &RgbImage| shot.pixels().any(|pixel| pixel.0 == [0xf0, 0xe4, 0x42]);
    window.shows("the lattice", has_arrows);
    window.press("F5 Escape F5 Escape b");
    window.shows("a blank screen", is_black);
    window.press("Next");
    window.shows("the lattice again", has_arrows);
    window.press("Next Right space Down");
    window.shows("the ladder", |shot| on_show(shot) == ["cpu", "reference"]);
    window.press("p Prior");
    window.shows("the step before the ladder", |shot| on_show(shot).is_empty());
    window.press("period");
    window.shows("a blank screen", is_black);
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    assert!(sandbox.text("noisedrift-chart-1/ink.csv").contains(",800,450,reference,"));
    assert_eq!(on_show(&sandbox.picture("noisedrift-chart-1/ink.png")), ["cpu", "reference"]);
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn r_starts_and_ends_a_race_in_the_ordinary_window() {
    let sandbox = Sandbox::new();
    sandbox.write("noisedrift/config.toml", "timings = false");
    let window = Window::open(&sandbox, "--size 640x360 --scene flat --palette grey");
    window.press("r");
    window.shows("the race", |shot| on_show(shot).ends_with(&["wgpu", "cpu", "reference"]));
    window.press("r");
    window.shows("the picture alone", |shot| on_show(shot).is_empty() && !is_black(shot));
}

#[test]
#[ignore = "needs Xorg's dummy driver and openbox"]
fn desktop_the_talk_fills_the_chosen_monitor_and_keeps_the_display_awake() {
    let sandbox = Sandbox::without_driver();
    let server = Server::xorg(&sandbox);
    server.run("xrandr --output DUMMY1 --mode wide --pos 400x0");
    let _manager = server.launch(sandbox.other("openbox", "--startup").arg("touch managed"));
    eventually("openbox", || sandbox.path("managed").exists().then_some(()));
    assert_eq!(server.launch(&mut sandbox.logged("demo --monitor projector")).ended(), Some(2));
    assert!(sandbox.text("stderr").contains("2 DUMMY1, 400x240"), "{}", sandbox.text("stderr"));

    let mut demo = server.launch(&mut sandbox.logged("demo --race --monitor dummy1 --backend cpu --palette red,red"));
    let is_racing = |shot: &RgbImage| {
        [(399, [0, 0, 0]), (400, [255, 0, 0]), (799, [255, 0, 0])]
            .iter()
            .all(|&(x, colour)| shot.get_pixel(x, 0).0 == colour)
    };
    server.shows("the race on the second monitor", is_racing);
    server.run("xsetroot -solid black");
    server.run("xset s noblank s 3 0");
    for _ in 0..20 {
        pause(250);
        assert!(is_racing(&server.screenshot()), "the server's own saver came on");
    }
    server.run("xdotool key q");
    assert_eq!(demo.ended(), Some(0));
}
