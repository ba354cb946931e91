use super::*;
use crate::desktop::first_accepted;
use crate::process::{Process, eventually, output_of, pause};

struct Sway<'a> {
    process: Process,
    sandbox: &'a Sandbox,
    program: PathBuf,
}

impl<'a> Sway<'a> {
    /// The second output is left of the first, and has two pixels to each of the desktop's units.
    fn start(sandbox: &'a Sandbox, outputs: &str) -> Self {
        let program = copy_of_program(sandbox, "bin/noisedrift");
        sandbox.write(
            "sway.conf",
            "xwayland disable\nswaybg_command -\noutput HEADLESS-1 mode 400x240 position 0 0\n\
             output HEADLESS-2 mode 400x600 scale 2 position -200 0\n",
        );
        let mut sway = unprivileged(sandbox, "sway", "--config sway.conf --unsupported-gpu");
        sway.env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman").env("WLR_LIBINPUT_NO_DEVICES", "1");
        sway.env("WLR_HEADLESS_OUTPUTS", outputs).env("SWAYSOCK", sandbox.path("sway.sock"));
        let sway = Self { process: Process::start(sway.stderr(std::process::Stdio::null())), sandbox, program };
        eventually("sway", || sway.client("swaymsg", "nop").output().unwrap().status.success().then_some(()));
        sway
    }

    fn client(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut client = unprivileged(self.sandbox, program, arguments);
        client.env("WAYLAND_DISPLAY", "wayland-1").env("SWAYSOCK", self.sandbox.path("sway.sock"));
        client
    }

    fn noisedrift(&self, arguments: &str) -> Process {
        let messages = std::fs::File::create(self.sandbox.path("stderr")).unwrap();
        Process::start(self.client(&self.program, arguments).stderr(messages))
    }

    fn shows(&self, what: &str, output: &str, accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        first_accepted(what, || self.screenshot(output), accept)
    }

    fn screenshot(&self, output: &str) -> RgbImage {
        output_of(&mut self.client("grim", &format!("-o {output} shot.png")));
        self.sandbox.picture("shot.png")
    }

    /// Without the pauses, the virtual keyboard is gone before anyone has seen it.
    fn press_until_ended(&self, saver: &mut Process) -> Option<i32> {
        eventually("the saver's end", || {
            output_of(&mut self.client("wtype", "-s 300 -k a -s 100"));
            (!saver.is_running()).then(|| saver.ended())
        })
    }
}

#[test]
#[ignore = "needs sway and a graphics adapter"]
fn outputs_of_mixed_scale_are_spanned_as_they_come_and_a_key_ends_it() {
    let sandbox = still_sandbox(Sandbox::new());
    let [alone, span, doubled] =
        [(400, 240), (600, 300), (1200, 600)].map(|(width, height)| still_picture(&sandbox, width, height));
    for flags in ["", "--present surface", "--fullscreen"] {
        let sway = Sway::start(&sandbox, "1");
        let mut saver = sway.noisedrift(&format!("saver {flags}"));
        sway.shows("one output", "HEADLESS-1", |shot| is_like(shot, &alone));
        output_of(&mut sway.client("swaymsg", "create_output"));
        sway.shows("the right of a span", "HEADLESS-1", |shot| is_like(shot, &part(&span, [200, 0, 400, 240])));
        sway.shows("the left of a span", "HEADLESS-2", |shot| is_like(shot, &part(&doubled, [0, 0, 400, 600])));
        assert_eq!(sway.press_until_ended(&mut saver), Some(0), "{flags}");
    }
}

#[test]
#[ignore = "needs sway"]
fn a_hidden_output_is_not_drawn_and_stalls_no_other() {
    let sandbox = Sandbox::without_driver();
    let sway = Sway::start(&sandbox, "2");
    let mut saver = sway.noisedrift("saver --scene flat --fullscreen --stats stats.json");
    sway.shows("both outputs", "HEADLESS-2", |shot| shot.pixels().any(|pixel| pixel[0] != pixel[2]));
    output_of(&mut sway.client("swaymsg", "focus output HEADLESS-2; workspace elsewhere; focus output HEADLESS-1"));
    // Until the visible output has drawn far more frames than both had before.
    for _ in 0..60 {
        let before = sway.screenshot("HEADLESS-1");
        pause(100);
        sway.shows("movement on the other output", "HEADLESS-1", |shot| *shot != before);
    }
    assert_eq!(sway.press_until_ended(&mut saver), Some(0));
    let stats = sandbox.json("stats.json");
    let [first, second] = [0, 1].map(|output| stats["outputs"][output]["frames"].as_u64().unwrap());
    assert!(first.max(second) > 2 * first.min(second), "{stats}");
}

#[test]
#[ignore = "needs sway and swayidle"]
fn swayidle_starts_it() {
    let sandbox = still_sandbox(Sandbox::without_driver());
    let (expected, sway) = (still_picture(&sandbox, 400, 240), Sway::start(&sandbox, "1"));
    let _idle = Process::start(sway.client("swayidle", "-w timeout 1").arg("bin/noisedrift saver &"));
    sway.shows("the saver from swayidle", "HEADLESS-1", |shot| is_like(shot, &expected));
}

#[test]
#[ignore = "needs sway"]
fn the_saver_and_the_window_end_with_a_message_when_the_compositor_does() {
    for arguments in ["saver", "saver --fullscreen", "--fullscreen"] {
        let sandbox = Sandbox::without_driver();
        let mut sway = Sway::start(&sandbox, "1");
        let mut program = sway.noisedrift(&format!("{arguments} --scene flat --palette fire"));
        sway.shows("a picture on sway", "HEADLESS-1", |shot| {
            shot.pixels().any(|pixel| pixel[0] > pixel[2].saturating_add(80))
        });
        sway.process.signal(rustix::process::Signal::KILL);
        sway.process.ended();
        let (code, said) = (program.ended(), sandbox.text("stderr"));
        assert!(
            code == Some(1) && said.contains("the connection to the display ended"),
            "{arguments}: {code:?} {said}"
        );
    }
}
