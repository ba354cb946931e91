//! Scenes from strangers that flash, or that would hang the graphics device, and a device that has hung.

use image::RgbImage;
use rustix::process::Signal;

use crate::desktop::{Server, Window};
use crate::faults::vulkan::with_loader;
use crate::process::{eventually, pause};
use crate::sandbox::Sandbox;

/// The whole picture is one value of the noise, which swings between black and white many times a second.
pub const FLASHING_FIELD: &str = "palette = ['black', 'black', 'white', 'white']\nspeed = 4\n\
    field = [{frequency = 1, octaves = 1, stretch = [0, 0], offset = [0.3, 0.4, 0], speed = 5}]";

const GREEN: &str = "wgsl = 'fn look(at: vec2f) -> vec3f { return vec3(0.0, 1.0, 0.01 * phase(9.0)); }'\n[[field]]";

fn slow_scene() -> String {
    let step = "x = sin(x * 3.1 + at.x) + cos(x + at.y); ".repeat(20);
    format!(
        "wgsl = 'fn look(at: vec2f) -> vec3f {{ var x = field(0u); loop {{ {step} if x > 9.0 {{ break; }} }} return vec3(x); }}'\n[[field]]"
    )
}

fn says(sandbox: &Sandbox, message: &str) {
    eventually(message, || sandbox.text("stderr").contains(message).then_some(()));
}

/// The default scene has many colours, and those of these tests have one at a time.
fn is_default_scene(shot: &RgbImage) -> bool {
    let reds = || shot.rows().next_back().unwrap().map(|pixel| pixel[0]);
    reds().max().unwrap() - reds().min().unwrap() > 20
}

fn is_green(shot: &RgbImage) -> bool {
    matches!(shot.get_pixel(2, 2).0, [0, 255, _])
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn the_screensaver_replaces_a_scene_that_flashes() {
    for sandbox in [Sandbox::new(), Sandbox::without_driver()] {
        sandbox.write("flashing.toml", FLASHING_FIELD);
        let server = Server::xvfb("96x54");
        let _saver = server.launch(&mut sandbox.logged("saver --scene flashing.toml"));
        says(&sandbox, "`flashing` is not shown: it flashes more than three times a second");
        server.shows("the default scene in its place", is_default_scene);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_window_warns_of_a_file_that_flashes_and_replaces_a_picture_that_does() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("flashing.toml", FLASHING_FIELD);
    sandbox.succeed("render --scene flashing.toml --size 8x8 -o shared.png");
    for (scene, message) in [("flashing.toml", "which can cause seizures"), ("shared.png", "`shared` is not shown")] {
        let _window = Window::start(&sandbox, &format!("--scene {scene} --size 96x54"));
        says(&sandbox, message);
        assert_eq!(sandbox.text("stderr").contains("is not shown"), scene == "shared.png");
    }
}

#[test]
fn a_look_over_the_limits_is_refused_by_every_command() {
    let sandbox = Sandbox::without_driver();
    let look = "const A = array<f32, 300000000>(); fn look(at: vec2f) -> vec3f { return vec3(A[1]); }";
    sandbox.write("large.toml", format!("wgsl = '{look}'\n[[field]]"));
    for command in ["set scene large.toml", "render --scene large.toml -o out.png", "--scene large.toml"] {
        let outcome = sandbox.run(command);
        assert!(outcome.code == Some(2) && outcome.stderr.contains("at most 16384 elements"), "{}", outcome.stderr);
    }
}

#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn a_look_that_is_too_slow_is_given_up_and_the_next_scene_is_shown() {
    let sandbox = Sandbox::new().with("WGPU_ADAPTER_NAME", "llvmpipe");
    sandbox.write("noisedrift/scenes/slow.toml", slow_scene());
    sandbox.write("noisedrift/scenes/green.toml", GREEN);
    let outcome = sandbox.run("render --scene slow --size 4k -o out.png");
    assert!(outcome.code == Some(2) && outcome.stderr.contains("too slow here"), "{}", outcome.stderr);

    sandbox.succeed("set scene slow");
    let server = Server::xvfb("640x360");
    let _wallpaper = server.launch(&mut sandbox.logged("wallpaper"));
    says(&sandbox, "`slow` is not shown: its look is too slow");
    server.shows("the default scene in place of a slow one", is_default_scene);
    sandbox.succeed("set scene green");
    server.shows("the next scene", is_green);
}

/// The user's scene is `green`, and Vulkan fails on cue.
fn with_green_scene() -> Sandbox {
    let sandbox = Sandbox::new().with("WGPU_BACKEND", "vulkan").with("WGPU_ADAPTER_NAME", "llvmpipe");
    sandbox.write("noisedrift/scenes/green.toml", GREEN);
    sandbox.write("noisedrift/config.toml", "scene = 'green'\ntimings = false");
    with_loader(sandbox, "")
}

#[test]
#[ignore = "needs Xvfb, a C compiler and a graphics adapter"]
fn q_and_sigterm_end_a_window_whose_driver_never_returns() {
    let endings: [fn(&Window); 2] = [|window| window.press("q"), |window| window.program.signal(Signal::TERM)];
    for end in endings {
        let sandbox = with_green_scene();
        let window = Window::open(&sandbox, "--size 160x90");
        window.shows("the scene", is_green);
        sandbox.write("vulkan-fails", "vkQueueSubmit 1000 never");
        eventually("the hang", || sandbox.path("vulkan-failed").exists().then_some(()));
        end(&window);
        assert_eq!(window.closed(), Some(0));
    }
}

#[test]
#[ignore = "needs Xvfb, a C compiler and a graphics adapter"]
fn a_wallpaper_whose_look_hangs_starts_again_without_it_until_it_is_asked_for() {
    let (sandbox, server) = (with_green_scene(), Server::xvfb("160x90"));
    let mut wallpaper = server.launch(&mut sandbox.logged("wallpaper"));
    server.shows("the scene before it hangs", is_green);
    // Every wait times out.
    sandbox.write("vulkan-fails", "vkWaitSemaphores 2 never");
    says(&sandbox, "`green` has hung the graphics device");
    std::fs::remove_file(sandbox.path("vulkan-fails")).unwrap();
    says(&sandbox, "its look has hung or crashed this program");
    server.shows("the default scene after a hang", is_default_scene);
    assert!(wallpaper.is_running());
    drop(wallpaper);

    Window::open(&sandbox, "--size 320x240").shows("no green at the next start", is_default_scene);
    Window::open(&sandbox, "--size 160x90 --scene green").shows("green when it is named", is_green);
}

#[test]
#[ignore = "needs Xvfb, a C compiler and a graphics adapter"]
fn a_look_that_crashed_a_run_is_not_opened_again_but_one_that_was_only_interrupted_is() {
    for (signal, is_opened_again) in [(Signal::KILL, false), (Signal::TERM, true)] {
        let sandbox = with_green_scene();
        sandbox.succeed("set scene ink");
        let window = Window::open(&sandbox, "--size 160x90");
        window.shows("the scene before", is_default_scene);
        sandbox.write("vulkan-fails", "vkCreateComputePipelines 1000 never");
        sandbox.succeed("set scene green");
        eventually("the compiler", || sandbox.path("noisedrift/quarantine").read_dir().ok()?.next()?.ok());
        pause(200);
        window.program.signal(signal);
        window.closed();
        std::fs::remove_file(sandbox.path("vulkan-fails")).unwrap();
        let window = Window::open(&sandbox, "--size 320x240");
        window.shows("a scene at the next start", if is_opened_again { is_green } else { is_default_scene });
    }
}

#[test]
#[ignore = "needs Xvfb, a C compiler and a graphics adapter"]
fn another_scene_can_be_chosen_while_a_look_has_hung_the_compiler() {
    let (sandbox, server) = (with_green_scene(), Server::xvfb("160x90"));
    sandbox.write("noisedrift/scenes/stuck.toml", GREEN.replace("0.0, 1.0", "1.0, 0.0"));
    sandbox.succeed("set scene ink");
    let _wallpaper = server.launch(&mut sandbox.logged("wallpaper"));
    server.shows("the scene before", is_default_scene);
    sandbox.write("vulkan-fails", "vkCreateComputePipelines 1000 never");
    sandbox.succeed("set scene stuck");
    eventually("the hang", || sandbox.path("vulkan-failed").exists().then_some(()));
    std::fs::remove_file(sandbox.path("vulkan-fails")).unwrap();
    sandbox.succeed("set scene green");
    server.shows("the scene after", is_green);
}
