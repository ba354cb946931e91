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
    window.press("Next");
    window.shows("the lattice", has_arrows);
    window.press("F5 Escape F5 Escape b");
    window.shows("a blank screen", is_black);
    window.press("Next");
    window.shows("the lattice again", has_arrows);
    // The fold takes three clicks of its own. On the linear axis, `cpu`'s bar would be too short to recognise.
    window.press("Next Right space Down Next Next Next Next l");
    window.shows("the ladder", |shot| on_show(shot) == ["cpu", "reference"]);
    window.press("p Prior");
    window.shows("the step before the ladder", |shot| on_show(shot).is_empty());
    window.press("period");
    window.shows("a blank screen", is_black);
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    assert!(sandbox.text("noisedrift-chart-1/warp.csv").contains(",800,450,reference,"));
    for (name, ground) in [("warp", [8, 9, 12]), ("warp-light", [255; 3])] {
        let chart = sandbox.picture(&format!("noisedrift-chart-1/{name}.png"));
        assert_eq!((on_show(&chart), chart[(0, 0)].0), (vec!["cpu", "reference"], ground));
        roxmltree::Document::parse(&sandbox.text(&format!("noisedrift-chart-1/{name}.svg"))).unwrap();
    }
}

#[test]
#[ignore = "needs Xvfb and zbarimg"]
fn a_speakers_own_talk_is_clicked_through_scanned_and_read_again_when_saved() {
    let sandbox = Sandbox::without_driver();
    let talk = |url: &str| {
        let picture = "[[step]]\nshow = 'picture'\nfile = 'green.png'\nnotes = 'Breathe.'";
        sandbox.write("talk.toml", format!("scene = 'flat'\n{picture}\n[[step]]\nshow = 'link'\nurl = '{url}'"));
    };
    RgbImage::from_pixel(30, 20, [0, 200, 0].into()).save(sandbox.path("green.png")).unwrap();
    talk("https://example.org/a?b=1&c=é");
    let window = Window::open(&sandbox, "demo --talk talk.toml --size 640x480 --backend cpu");
    let has_picture = |shot: &RgbImage| shot[(320, 240)].0 == [0, 200, 0];
    let scans_as = |url: &str| {
        window.shows("the link", |shot| {
            shot.save(sandbox.path("shot.png")).unwrap();
            sandbox.other("zbarimg", "--raw --quiet shot.png").output().unwrap().stdout.trim_ascii() == url.as_bytes()
        })
    };
    window.shows("the picture", has_picture);
    window.server.run("xdotool mousemove 100 100 click 1");
    scans_as("https://example.org/a?b=1&c=%C3%A9");
    talk("a space");
    eventually("the complaint", || sandbox.text("stderr").contains("keeping the talk as it was").then_some(()));
    talk("https://example.org/other");
    scans_as("https://example.org/other");
    window.server.run("xdotool click 3");
    window.shows("the picture again", has_picture);
    assert!(
        sandbox.text("stderr").contains(" 1/2 picture\n    Breathe.\n    Next: link"),
        "{}",
        sandbox.text("stderr")
    );
}

#[test]
#[ignore = "needs Xvfb and pdftoppm"]
fn a_pdf_and_a_folder_fill_the_screen_and_a_typed_number_jumps_among_them() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("deck.pdf", include_bytes!("../fixtures/slides/deck.pdf"));
    std::fs::create_dir(sandbox.path("deck")).unwrap();
    let save = |number: u8, level: u8| {
        RgbImage::from_pixel(16, 9, [level; 3].into()).save(sandbox.path(&format!("deck/Slide{number}.PNG"))).unwrap()
    };
    (1..=10).for_each(|number| save(number, 10 * number));
    let steps = "{show = 'slides', file = 'deck.pdf'}, {show = 'slides', file = 'deck'}";
    sandbox.write("talk.toml", format!("scene = 'flat'\nstep = [{steps}]"));
    let window = Window::open(&sandbox, "demo --talk talk.toml --size 320x180");
    let is_filled = |colour: [u8; 3]| move |shot: &RgbImage| shot.pixels().all(|pixel| pixel.0 == colour);
    window.shows("the first page", is_filled([255, 0, 0]));
    window.press("Next");
    window.shows("an upright page", |shot| [shot[(160, 0)].0, shot[(0, 0)].0] == [[0, 255, 0], [0; 3]]);
    window.press("1 3 Return");
    window.shows("the tenth picture", is_filled([100; 3]));
    save(10, 200);
    window.shows("the tenth picture as it was saved again", is_filled([200; 3]));
    window.press("9 9 Return");
    let said = ["13/13 slides, Slide10.PNG", "There is no step 99", "wgpu is left out"];
    eventually("the notes", || said.iter().all(|words| sandbox.text("stderr").contains(words)).then_some(()));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_run_is_recorded_and_then_shown_with_back_ends_that_take_no_part() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("talk.toml", "scene = 'flat'\nstep = [{show = 'ladder'}]");
    let window = Window::open(&sandbox, "demo --talk talk.toml --size 320x180 --backend reference --record run.json");
    eventually("the recording", || sandbox.path("run.json").exists().then_some(()));
    drop(window);
    assert_eq!(sandbox.json("run.json")["experiments"]["ladder"]["size"], serde_json::json!([320, 180]));
    let window = Window::open(&sandbox, "demo --talk talk.toml --size 800x450 --backend cpu --recorded run.json");
    window.shows("the recorded bar", |shot| on_show(shot) == ["reference"]);
}

#[test]
fn a_recording_is_never_written_over_and_a_bad_one_is_refused_at_the_start() {
    let (sandbox, recording) = (Sandbox::without_driver(), include_str!("../fixtures/recording.json"));
    sandbox.write("run.json", recording);
    sandbox.write("talk.toml", "step = [{show = 'race'}]");
    for (arguments, message) in [
        ("--record run.json", "run.json: it exists already"),
        ("--recorded run.json --stats ./run.json", "would replace the recording"),
        ("--record new.json --stats ./new.json", "name the same file"),
        ("--record new.json --talk talk.toml", "nothing to record"),
        ("--record gone/new.json", "cannot write gone/new.json"),
        ("--recorded talk.toml", "talk.toml: this is not a recording"),
        ("--recorded gone.json", "gone.json: No such file"),
    ] {
        let outcome = sandbox.run(&format!("demo {arguments}"));
        assert!(outcome.code > Some(0) && outcome.stderr.contains(message), "{arguments}: {}", outcome.stderr);
    }
    assert_eq!((&*sandbox.text("run.json"), sandbox.path("new.json").exists()), (recording, false));
}

#[test]
fn without_poppler_a_pdf_is_refused_with_advice() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("deck.pdf", include_bytes!("../fixtures/slides/deck.pdf"));
    sandbox.write("talk.toml", "step = [{show = 'slides', file = 'deck.pdf'}]");
    let output = sandbox.command("demo --talk talk.toml").env("PATH", sandbox.path("")).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains("Install Poppler"), "{message}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_races_statistics_count_each_strips_fields() {
    let sandbox = Sandbox::without_driver();
    let window = Window::open(&sandbox, "demo --race --size 320x180 --scene flat --stats stats.json");
    let first = window.shows("the race", |shot| on_show(shot) == ["cpu", "reference"]);
    for x in [0, 319] {
        window.shows("a strip that moves", |shot| (0..60).any(|y| shot[(x, y)][1].abs_diff(first[(x, y)][1]) > 8));
    }
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    let stats = sandbox.json("stats.json");
    let counted =
        stats["backends"].as_object().unwrap().values().filter(|backend| backend["fields"].as_u64() > Some(0));
    assert_eq!(counted.count(), 2, "{stats}");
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
fn desktop_the_talk_keeps_to_its_monitor_and_keeps_the_display_awake() {
    let sandbox = Sandbox::without_driver();
    let server = Server::xorg(&sandbox);
    server.run("xrandr --output DUMMY1 --mode wide --pos 400x0");
    let _manager = server.openbox(&sandbox);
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
    server.run("xset s off");

    let is_on_the_first = |shot: &RgbImage| [0, 399].iter().all(|&x| shot[(x, 0)].0 == [255, 0, 0]);
    server.run("xrandr --output DUMMY1 --off");
    server.shows("the race on the monitor that is left", is_on_the_first);
    pause(2000);
    server.run("xrandr --output DUMMY1 --mode wide --pos 400x0");
    let is_on_the_second =
        |shot: &RgbImage| shot.width() == 800 && [400, 799].iter().all(|&x| shot[(x, 0)].0 == [255, 0, 0]);
    let has_moved = |what: &str, x: u32, accept: &dyn Fn(&RgbImage) -> bool| {
        server.shows(what, |shot| {
            // Openbox leaves the last picture on the root window.
            server.run("xsetroot -solid black");
            accept(shot) && shot[(x, 0)].0 == [0; 3]
        })
    };
    has_moved("the race back on the projector", 399, &is_on_the_second);
    server.run("xdotool key m");
    has_moved("the race on the next monitor", 400, &is_on_the_first);
    server.run("xdotool key q");
    assert_eq!(demo.ended(), Some(0));
}
