use image::{GenericImageView, RgbImage};

use crate::desktop::Window;
use crate::process::eventually;
use crate::sandbox::{HEAVY, Sandbox, largest_difference};

pub const COLOURS: [(&str, [u8; 3]); 4] = [
    ("cuda", [0x00, 0x9e, 0x73]),
    ("wgpu", [0x56, 0xb4, 0xe9]),
    ("cpu", [0xe6, 0x9f, 0x00]),
    ("reference", [0xcc, 0x79, 0xa7]),
];

/// The back end that the timings name, in their line or in their title, known by its colour.
pub fn title(screenshot: &RgbImage) -> Option<&'static str> {
    let has = |colour: [u8; 3]| {
        screenshot
            .view(20, 20, 240, 22)
            .pixels()
            .any(|(_, _, pixel)| (0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) < 12))
    };
    COLOURS.into_iter().find(|(_, colour)| has(*colour)).map(|(name, _)| name)
}

/// Waits until no field is under way, and two screenshots some way apart are the same.
pub fn still(window: &Window) -> RgbImage {
    window.shows("a still picture", |first| {
        let is_computing = window.program.has_busy_thread("field-0");
        std::thread::sleep(std::time::Duration::from_millis(700));
        !is_computing && *first == window.screenshot() && title(first).is_none()
    })
}

/// Pauses, then visits the back ends by their keys: each must draw, and draw the same picture.
fn switch_back_ends(sandbox: &Sandbox, flags: &str, choices: &[(&str, &str)]) {
    sandbox.write("noisedrift/config.toml", "");
    let window = Window::open(
        sandbox,
        &format!("--scene warp --palette grey --size 480x360 --backend cpu --stats stats.json {flags}"),
    );
    let first = window.shows("the overlay", |shot| title(shot) == Some("cpu"));
    window.shows("movement", |shot| *shot.view(450, 0, 30, 200).to_image() != *first.view(450, 0, 30, 200).to_image());
    window.press("space h h");
    // Panels are tinted, and the picture is grey.
    window.shows("no notice", |shot| shot.pixels().all(|pixel| pixel[0].abs_diff(pixel[2]) <= 2));
    let paused = still(&window);
    assert!(paused.iter().max().unwrap() - paused.iter().min().unwrap() > 60, "the picture is blank");
    for (key, name) in choices {
        window.press(&format!("h {key}"));
        window.shows(name, |shot| title(shot) == Some(name));
        window.press("h h");
        assert!(largest_difference(&still(&window), &paused) <= 1, "{name} shows another picture");
    }
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    let stats = sandbox.json("stats.json");
    assert!(choices.iter().all(|(_, name)| stats["backends"][name]["fields"].as_u64() > Some(0)), "{stats}");
}

#[test]
#[ignore = "needs Xvfb"]
fn without_a_driver_the_window_works_and_switches() {
    switch_back_ends(&Sandbox::without_driver(), "", &[("4", "reference"), ("3", "cpu")]);
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn keys_switch_back_end_without_a_jump_on_every_route() {
    switch_back_ends(&Sandbox::new(), "--present surface", &[("2", "wgpu"), ("Tab", "cpu"), ("4", "reference")]);
    switch_back_ends(&Sandbox::new(), "--present offscreen", &[("2", "wgpu")]);
    switch_back_ends(&Sandbox::new(), "--present cpu", &[("2", "wgpu")]);
}

#[test]
#[ignore = "needs Xvfb and an NVIDIA GPU"]
fn nvidia_keys_visit_all_four_back_ends() {
    switch_back_ends(
        &Sandbox::new(),
        "",
        &[("1", "cuda"), ("2", "wgpu"), ("3", "cpu"), ("4", "reference"), ("Tab", "cuda")],
    );
    for flags in ["--cuda-route shared", "--cuda-route copied"] {
        switch_back_ends(&Sandbox::new(), flags, &[("1", "cuda")]);
    }
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn the_window_shows_what_render_writes_also_after_a_resize() {
    let sandbox = Sandbox::new();
    sandbox.write("still.toml", "look = 'classic'\npalette = 'spectrum'\nfield = [{speed = 0}, {speed = 0}]");
    let window = Window::open(&sandbox, "--scene still.toml --size 320x200 --backend wgpu --present surface");
    window.press("h h");
    for (width, height) in [(320, 200), (201, 333)] {
        window.resize(width, height);
        sandbox.succeed(&format!("render --scene still.toml --size {width}x{height} --backend wgpu -o expected.png"));
        let expected = sandbox.picture("expected.png");
        window.shows("the rendered picture", |shot| *shot == expected);
    }
    window.press("Escape");
    assert_eq!(window.closed(), Some(0));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_overlay_and_keys_stay_live_while_reference_is_busy() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("heavy.toml", HEAVY);
    let window = Window::open(
        &sandbox,
        "--scene heavy.toml --size 1920x1080 --backend reference --threads 1 --stats stats.json",
    );
    window.shows("the overlay", |shot| title(shot) == Some("reference"));
    window.press("h h");
    window.shows("no overlay", |shot| title(shot).is_none());
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    let stats = sandbox.json("stats.json");
    assert!(stats["frames"].as_u64() > Some(1) && stats["backends"] == serde_json::json!({}), "{stats}");
}

#[test]
#[ignore = "needs Xvfb"]
fn frames_are_paced_and_stats_has_the_promised_keys() {
    let sandbox = Sandbox::without_driver();
    assert_eq!(Window::start(&sandbox, "--size 64x64 --fps 20 --duration 3 --stats stats.json").closed(), Some(0));
    let stats = sandbox.json("stats.json");
    // Unpaced, this would be thousands. A slow machine can only make it fewer.
    assert!((1..=61).contains(&stats["frames"].as_u64().unwrap()), "{stats}");
    let cpu = &stats["backends"]["cpu"];
    let figures = [
        &stats["seconds"],
        &stats["late_frames"],
        &stats["interval_ms"]["p50"],
        &stats["interval_ms"]["p99"],
        &stats["interval_ms"]["max"],
        &cpu["fields"],
        &cpu["field_ms"]["p50"],
        &cpu["transfer_ms"]["p99"],
    ];
    assert!(figures.iter().all(|figure| figure.is_number()), "{stats}");
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn the_governor_lowers_the_resolution_under_overload_unless_a_back_end_was_picked() {
    // No adapter draws this in a millisecond.
    let sandbox = Sandbox::new();
    sandbox.write("heavy.toml", HEAVY);
    let run = |flags: &str| {
        let arguments = format!("--scene heavy.toml --size 640x360 --fps 1000 --stats stats.json {flags}");
        assert_eq!(Window::start(&sandbox, &arguments).closed(), Some(0));
        sandbox.json("stats.json").get("governor").unwrap().clone()
    };
    // A busy machine may spend the shorter runs on compiling.
    assert!([5, 15, 60].iter().any(|seconds| run(&format!("--duration {seconds}"))["scale"].as_f64().unwrap() < 1.0));
    assert!(run("--duration 3 --backend cpu").is_null());
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn settings_apply_arrows_change_scene_and_p_saves_what_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "noisedrift/config.toml",
        "# Mine.\nversion = 1\nscene = 'silk' # for now\nspeed = 0\ntimings = false\npalette = 'fire'\n",
    );
    let window = Window::open(&sandbox, "--size 400x240 --backend cpu --palette moss");
    for (scene, keys) in [("silk", "Right"), ("contours", "p s")] {
        // `render` ignores the settings, so it needs only the flag.
        sandbox.succeed(&format!("render --scene {scene} --size 400x240 --backend cpu --palette moss -o {scene}.png"));
        let expected = sandbox.picture(&format!("{scene}.png"));
        window.shows(scene, |shot| *shot == expected);
        window.press(keys);
    }
    let expected = sandbox.picture("contours.png");
    window.shows("the settings panel", |shot| shot.get_pixel(380, 20) != expected.get_pixel(380, 20));
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    assert!(largest_difference(&sandbox.picture("noisedrift-contours-1.png"), &expected) <= 1);
    let settings = std::fs::read_to_string(sandbox.path("noisedrift/config.toml")).unwrap();
    assert_eq!(
        settings,
        "# Mine.\nversion = 1\nscene = \"contours\" # for now\nspeed = 0\ntimings = false\npalette = 'fire'\n"
    );
}

#[test]
#[ignore = "needs Xvfb and ffmpeg"]
fn the_app_exports_a_picture_and_a_cancelled_video_leaves_nothing() {
    // The middles of the buttons, in a window of this size.
    const EXPORT_TAB: &str = "808 30";
    const VIDEO: &str = "686 124";
    const SIZE_720P: &str = "750 224";
    const SAVE_PICTURE: &str = "660 320";
    const SAVE_VIDEO_OR_CANCEL: &str = "622 370";
    let sandbox = Sandbox::without_driver();
    let window = Window::open(&sandbox, "--scene flat --size 1024x600 --fps 10 --settings");
    let click = |place: &str| window.server.run(&format!("xdotool mousemove {place} click 1"));
    let is_accent = |shot: &RgbImage, x, y| shot.get_pixel(x, y).0 == [44, 92, 158];
    window.shows("the app", |shot| is_accent(shot, 462, 30));
    click(EXPORT_TAB);
    window.shows("the export view", |shot| is_accent(shot, 594, 320));
    click(SIZE_720P);
    window.shows("the size 720p", |shot| is_accent(shot, 730, 224));
    click(SAVE_PICTURE);
    eventually("the picture", || sandbox.path("noisedrift-flat-1.png").exists().then_some(()));
    assert_eq!(sandbox.picture("noisedrift-flat-1.png").dimensions(), (1280, 720));

    window.shows("the export's end", |shot| is_accent(shot, 594, 320));
    click(VIDEO);
    window.shows("the video's options", |shot| is_accent(shot, 594, 370));
    click(SAVE_VIDEO_OR_CANCEL);
    window.shows("the video's progress", |shot| !is_accent(shot, 594, 370));
    let files = || sandbox.path("").read_dir().unwrap().flatten().map(|it| it.file_name().into_string().unwrap());
    eventually("the unfinished video", || files().any(|name| name.ends_with(".part")).then_some(()));
    click(SAVE_VIDEO_OR_CANCEL);
    window.shows("the cancelled export's end", |shot| is_accent(shot, 594, 370));
    assert_eq!(files().find(|name| name.ends_with(".part") || name.ends_with(".mp4")), None);
}
