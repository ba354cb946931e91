//! The web page, in Chromium and Firefox. Every visit asks for reduced motion, and so begins paused.

mod browser;
mod launch;
mod server;

use base64::Engine;
use browser::Browser;
use launch::{Brand, WebGpu};

use crate::sandbox::Sandbox;

const SIZE: [u32; 2] = [360, 200];

fn link_to(scene: &str) -> String {
    let deflated = miniz_oxide::deflate::compress_to_vec(scene.as_bytes(), 6);
    format!("s={}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(deflated))
}

fn choose(backend: &str) -> String {
    format!("document.querySelector('[value={backend}]').click()")
}

/// Compares the page's picture with `render`'s of the same link.
fn assert_renders_alike(browser: &mut Browser, sandbox: &Sandbox) {
    let link = browser.run("location.href");
    sandbox.succeed(&format!(
        "render --scene {} --size {}x{} -o expected.png",
        link.as_str().unwrap(),
        SIZE[0],
        SIZE[1]
    ));
    let (found, expected) = (browser.picture(), sandbox.picture("expected.png"));
    // Two drivers round differently, and at a flight's edges that moves a pixel.
    let unlike = found.iter().zip(expected.iter()).filter(|(found, expected)| found.abs_diff(**expected) > 3).count();
    assert!(
        found.dimensions() == expected.dimensions() && unlike * 100 < found.len(),
        "{unlike} values differ in {link}"
    );
}

#[test]
#[ignore = "needs the page"]
fn package_the_page_is_under_three_megabytes_and_names_no_other_host() {
    let files: Vec<_> = server::folder().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let compressed = |file| miniz_oxide::deflate::compress_to_vec(&std::fs::read(file).unwrap(), 1).len();
    assert!((100_000..3_000_000).contains(&files.iter().map(compressed).sum::<usize>()));
    let scenes = Sandbox::without_driver().succeed("scenes").stdout;
    let names = scenes.lines().filter_map(|line| line.split_whitespace().next());
    for name in names.filter(|name| !["flat", "warp"].contains(name)) {
        assert!(server::folder().join(format!("{name}.jpg")).exists(), "{name} has no thumbnail");
    }
    assert!(
        include_str!("../../../web/index.html").contains("default-src 'self'; script-src 'self' 'wasm-unsafe-eval';")
    );
}

fn with_webgpu_scenes_and_back_ends_give_renders_picture(brand: Brand) {
    let sandbox = Sandbox::new();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Software, SIZE);
    browser.visit("silk");
    browser.until("document.body.dataset.frames > 0 && notice.hidden");
    browser.drawn_after("palette.value = 'nord'; palette.onchange()");
    for backend in ["reference", "cpu", "wgpu"] {
        browser.drawn_after(&choose(backend));
        assert_renders_alike(&mut browser, &sandbox);
    }
    browser.until("verdict.textContent.split('times as fast').length === 3");
    browser.drawn_after(&format!("palette.value = ''; {}", choose("cpu")));
    let scenes = match brand {
        Brand::Chromium => browser.run("[...scenes.children].map((button) => button.value).join()"),
        // Firefox compiles shaders with wgpu, as the program does. So one scene for each kind of pass is enough.
        Brand::Firefox => "ink,fjord,cumulus".into(),
    };
    for scene in scenes.as_str().unwrap().split(',') {
        browser.drawn_after(&format!("scenes.querySelector('[value={scene}]').click()"));
        assert_renders_alike(&mut browser, &sandbox);
    }
    assert_eq!(browser.run("controls.scrollWidth <= controls.clientWidth && notice.hidden"), true);
    assert!(browser.errors.is_empty(), "{:?}", browser.errors);
}

/// Collects the page's devices in `devices`. Each gets a method that reports it as lost.
const LIST_DEVICES: &str = "const request = GPUAdapter.prototype.requestDevice; window.devices = [];
    GPUAdapter.prototype.requestDevice = async function (...wishes) {
        const device = await request.apply(this, wishes), {promise, resolve} = Promise.withResolvers();
        device.lost.then(resolve);
        device.reportLoss = () => resolve({reason: 'unknown', message: 'by the test'});
        devices.push(Object.defineProperty(device, 'lost', {value: promise}));
        return device;
    }";

/// The script that takes the device from a page that may be drawing.
fn lose_busy_device(brand: Brand) -> &'static str {
    match brand {
        Brand::Chromium => "devices.at(-1).destroy()",
        // Firefox 153 stops painting any page that destroys a device while a frame of it is being read back.
        Brand::Firefox => "devices.at(-1).reportLoss()",
    }
}

fn a_link_is_not_trusted_and_a_lost_device_comes_back(brand: Brand) {
    let sandbox = Sandbox::new();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Software, SIZE);
    browser.before_each_page(LIST_DEVICES);
    browser.visit(&link_to("look = '<img src=x onerror=alert(1)>'\n[[field]]"));
    browser.until(
        "words.textContent.includes('`<img src=x') && words.children.length === 0 && document.body.dataset.frames > 0",
    );

    browser.visit(&link_to("wgsl = 'fn look(at: vec2f) -> vec3f { return vec3(0.0, 1.0, 0.0); }'\n[[field]]"));
    browser.until("devices.length === 1");
    browser.run("pause.click(); palette.value = 'fire'; palette.onchange()");
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert_eq!(browser.run("!consent.hidden && document.body.dataset.frames === '0'"), true);
    browser.drawn_after("pause.click(); consent.click()");
    assert_eq!(browser.picture()[(9, 9)].0, [0, 255, 0]);

    // The page is paused, and the screenshot has shown that its one frame is finished.
    browser.drawn_after("devices[0].destroy()");
    assert_eq!(browser.run("devices.length"), 2);
    assert_eq!(browser.picture()[(9, 9)].0, [0, 255, 0]);

    browser.drawn_after("pause.click()");
    browser.run(lose_busy_device(brand));
    browser.until("devices.length === 3");
    browser.drawn_after("");
    browser.drawn_after("pause.click()");
    assert_eq!(browser.picture()[(9, 9)].0, [0, 255, 0]);
}

fn without_webgpu_it_is_plain_keeps_its_time_and_stays_live_under_a_slow_back_end(brand: Brand) {
    let sandbox = Sandbox::without_driver();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Absent, SIZE);
    browser.visit("ink");
    browser.until("words.textContent.includes('simplified') && document.body.dataset.frames === '1'");
    browser.run(&format!("{}; pause.click()", choose("cpu")));
    browser.until("document.body.dataset.frames > 20");
    browser.run("pause.click()");
    browser.drawn_after("");
    assert_ne!(browser.run("location.hash"), "#ink");
    assert_renders_alike(&mut browser, &sandbox);

    // With this clock every frame seems slow, so the governor lowers the resolution until the page is paused.
    browser.run("const now = performance.now.bind(performance); performance.now = () => now() * 100");
    browser.run(&format!("{}; pause.click()", choose("auto")));
    browser.until("picture.width < innerWidth");
    browser.run("pause.click()");
    browser.until("picture.width === innerWidth");

    browser.visit(&link_to(crate::sandbox::HEAVY));
    browser.run(&choose("reference"));
    browser.drawn_after(&choose("cpu"));
    assert_eq!(browser.run("document.querySelector('[value=reference] small').textContent"), "");
    assert!(browser.errors.is_empty(), "{:?}", browser.errors);
}

fn a_reload_keeps_the_choices_a_flight_is_replaced_and_a_bad_link_is_not_copied(brand: Brand) {
    let sandbox = Sandbox::without_driver();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Absent, SIZE);
    browser.visit("range");
    browser.until("words.textContent.includes('needs WebGPU') && location.hash === '#range'");
    browser
        .drawn_after("scenes.querySelector('[value=hills]').click(); hour.value = 21; hour.oninput(); hour.onchange()");
    browser.run(&format!("pause.click(); {}", choose("reference")));
    let state = "[...document.querySelectorAll('[aria-pressed=true]')].map((it) => it.value) + [hour.value, palette.value, pause.textContent]";
    browser.reload().until_started();
    assert_eq!(browser.run(state), "hills,reference21,,Pause");
    browser.run(&format!("palette.value = 'fire'; palette.onchange(); pause.click(); {}", choose("auto")));
    browser.reload().until_started();
    assert_eq!(browser.run(&format!("hour.disabled && {state}")), "hills,auto0,fire,Play");
    browser.until("document.body.classList.contains('idle')");

    browser.visit("s2=broken");
    browser.until("document.body.dataset.frames > 0");
    browser.drawn_after(&format!("copy.click(); {}", choose("cpu")));
    assert_renders_alike(&mut browser, &sandbox);
}

fn it_recovers_from_a_refused_adapter_and_says_when_a_download_fails(brand: Brand) {
    let sandbox = Sandbox::new();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Software, [96, 54]);
    let refuse_once = "const request = GPU.prototype.requestAdapter; window.asked = 0;
        GPU.prototype.requestAdapter = async function (...wishes) { return asked++ ? request.apply(this, wishes) : null; }";
    browser.before_each_page(refuse_once);
    browser.server.withhold(Some("worker.js"));
    browser.visit("flat");
    browser.until("asked > 2 && document.body.dataset.frames > 0");
    browser.drawn_after(&choose("cpu"));
    browser.until("words.textContent.includes('could not be downloaded')");
    browser.server.withhold(None);
    browser.drawn_after(&choose("cpu"));
    browser.until("notice.hidden && document.querySelector('[value=cpu] small').textContent !== ''");

    browser.server.withhold(Some("noisedrift_bg.wasm"));
    browser.reload().until("document.body.innerText.includes('The page could not be downloaded')");
}

/// Delays the news of finished work, as Firefox does but more. Counts the timestamps that are read, and puts each pair
/// 25 ms apart, so that the right figure does not depend on this machine's speed.
const SLOW_TO_ANSWER: &str = "const done = GPUQueue.prototype.onSubmittedWorkDone;
    GPUQueue.prototype.onSubmittedWorkDone = function () { return done.call(this).then(() => new Promise((go) => setTimeout(go, 200))); };
    const read = GPUBuffer.prototype.getMappedRange; window.readings = 0;
    GPUBuffer.prototype.getMappedRange = function (...range) {
        const bytes = read.apply(this, range);
        if (this.label === 'timer readback') {
            readings += 1;
            new BigUint64Array(bytes).set([1n, 25_000_001n]);
        }
        return bytes;
    }";

fn the_gpus_time_is_its_own_and_not_the_browsers_wait_or_the_cpus(brand: Brand) {
    let sandbox = Sandbox::new();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Software, [96, 54]);
    browser.before_each_page(LIST_DEVICES);
    browser.before_each_page(SLOW_TO_ANSWER);
    browser.visit("flat");
    browser.until("document.body.dataset.frames > 0");
    browser.run(&choose("wgpu"));
    // The page is paused, and still takes several readings.
    let shown = |backend: &str| format!("document.querySelector('[value={backend}] small').textContent");
    browser.until(&format!("readings >= 5 && {} !== ''", shown("wgpu")));
    assert_eq!(browser.run(&shown("wgpu")), "25 ms");

    browser.run("GPU.prototype.requestAdapter = async () => null");
    browser.run(&format!("{}; pause.click()", lose_busy_device(brand)));
    browser.until(&format!("words.textContent.includes('simplified') && {} !== ''", shown("cpu")));
    assert_eq!(browser.run(&shown("wgpu")), "");
}

fn a_link_that_flashes_is_stopped_with_and_without_webgpu(brand: Brand) {
    // The page's clock runs slowly, so that a slow machine too draws many frames in each of its seconds.
    let slow_clock = "const now = performance.now.bind(performance); performance.now = () => now() / 10;";
    for webgpu in [WebGpu::Software, WebGpu::Absent] {
        let sandbox = Sandbox::new();
        let mut browser = Browser::open(brand, &sandbox, webgpu, [96, 54]);
        browser.before_each_page(slow_clock);
        browser.visit(&link_to(crate::harm::FLASHING_FIELD));
        browser.until("document.body.dataset.frames > 0");
        browser.run("pause.click()");
        browser.until("words.textContent.includes('flashes more than three times a second')");
    }
}

/// The controls then stay for ten minutes, however slowly the test runs.
const VERY_SLOW_CLOCK: &str = "const now = performance.now.bind(performance); performance.now = () => now() / 100;";

fn the_controls_fit_each_screen_hide_at_a_tap_and_go_full_screen(brand: Brand) {
    let sandbox = Sandbox::without_driver();
    let mut browser = Browser::open(brand, &sandbox, WebGpu::Absent, [390, 844]);
    browser.before_each_page(VERY_SLOW_CLOCK);
    browser.visit("ink");
    browser.until("!notice.hidden");
    let covered = "controls.offsetWidth * controls.offsetHeight / (innerWidth * innerHeight)";
    let is_reachable = "(control) => {
        const {x, y, width, height} = control.getBoundingClientRect();
        return control.contains(document.elementFromPoint(x + width / 2, y + height / 2)) && control.scrollWidth <= control.clientWidth;
    }";
    for (size, controls) in [([1440, 900], ""), ([844, 390], ":not(#scenes *)"), ([390, 844], ":not(#scenes *)")] {
        browser.resize(size);
        let controls = format!("[...controls.querySelectorAll(':is(button, select, input){controls}')]");
        assert_eq!(browser.run(&format!("{controls}.every({is_reachable})")), true, "{size:?}");
        assert!(browser.run(covered).as_f64().unwrap() < 0.45, "{size:?}");
    }

    // `packaging/web` and this test are built with the same variables.
    let link = browser.run("home.checkVisibility() && home.href");
    assert_eq!(link.as_str(), option_env!("NOISEDRIFT_HOME").filter(|home| !home.is_empty()));

    for opacity in [0, 1] {
        browser.press("touch", "picture");
        browser.until(&format!("getComputedStyle(controls).opacity === '{opacity}'"));
    }
    browser.press("mouse", "fullscreen");
    browser.until("document.fullscreenElement !== null && fullscreen.textContent === 'Leave full screen'");
    browser.until("picture.clientWidth === innerWidth && picture.clientHeight === innerHeight");
    browser.run("fullscreen.click()");
    browser.until("document.fullscreenElement === null && fullscreen.textContent === 'Full screen'");
    assert!(browser.errors.is_empty(), "{:?}", browser.errors);
}

/// Makes a test of each function, for each browser.
macro_rules! in_each_browser {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            #[ignore = "needs Chromium, its driver, the page and a graphics adapter"]
            fn desktop_chromium() {
                super::$test(super::Brand::Chromium);
            }

            #[test]
            #[ignore = "needs Firefox, the page and a graphics adapter"]
            fn desktop_firefox() {
                super::$test(super::Brand::Firefox);
            }
        }
    )*};
}

in_each_browser! {
    with_webgpu_scenes_and_back_ends_give_renders_picture,
    a_link_is_not_trusted_and_a_lost_device_comes_back,
    without_webgpu_it_is_plain_keeps_its_time_and_stays_live_under_a_slow_back_end,
    a_reload_keeps_the_choices_a_flight_is_replaced_and_a_bad_link_is_not_copied,
    it_recovers_from_a_refused_adapter_and_says_when_a_download_fails,
    the_gpus_time_is_its_own_and_not_the_browsers_wait_or_the_cpus,
    a_link_that_flashes_is_stopped_with_and_without_webgpu,
    the_controls_fit_each_screen_hide_at_a_tap_and_go_full_screen,
}
