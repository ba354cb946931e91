use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

use super::*;
use crate::desktop::{Server, first_accepted};
use crate::process::{Process, eventually, output_of, pause};

pub struct Sway<'a> {
    pub process: Process,
    sandbox: &'a Sandbox,
    pub program: PathBuf,
}

impl<'a> Sway<'a> {
    /// The second output is left of the first, and has two pixels to each of the desktop's units.
    pub fn start(sandbox: &'a Sandbox, outputs: &str) -> Self {
        Self::start_with(sandbox, &[("WLR_BACKENDS", "headless"), ("WLR_HEADLESS_OUTPUTS", outputs)])
    }

    fn start_with(sandbox: &'a Sandbox, backend: &[(&str, &str)]) -> Self {
        let program = copy_of_program(sandbox, "bin/noisedrift");
        sandbox.write(
            "sway.conf",
            "xwayland disable\noutput HEADLESS-1 mode 400x240 position 0 0\n\
             output HEADLESS-2 mode 400x600 scale 2 position -200 0\n\
             output X11-1 mode 400x240 position 0 0\noutput X11-2 mode 400x240 position 400 0\n",
        );
        let mut sway = unprivileged(sandbox, "sway", "--config sway.conf --unsupported-gpu");
        sway.envs(backend.iter().copied()).env("WLR_RENDERER", "pixman").env("WLR_LIBINPUT_NO_DEVICES", "1");
        sway.env("SWAYSOCK", sandbox.path("sway.sock"));
        let sway = Self { process: Process::start(sway.stderr(std::process::Stdio::null())), sandbox, program };
        eventually("sway", || sway.client("swaymsg", "nop").output().unwrap().status.success().then_some(()));
        sway
    }

    pub fn client(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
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

    pub fn screenshot(&self, output: &str) -> RgbImage {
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
fn desktop_outputs_of_mixed_scale_are_spanned_as_they_come_and_a_key_ends_it() {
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

/// Here sway's outputs are X11 windows, which can be closed, and which bring a pointer.
#[test]
#[ignore = "needs sway and Xvfb"]
fn desktop_an_output_may_be_unplugged_and_only_a_real_movement_ends_it() {
    let sandbox = still_sandbox(Sandbox::without_driver());
    let [alone, span] = [400, 800].map(|width| still_picture(&sandbox, width, 240));
    for flags in ["", "--fullscreen"] {
        let server = Server::xvfb("1024x768");
        let sway = Sway::start_with(
            &sandbox,
            &[("WLR_BACKENDS", "x11"), ("WLR_X11_OUTPUTS", "2"), ("DISPLAY", &server.display)],
        );
        let mut saver = sway.noisedrift(&format!("saver {flags}"));
        sway.shows("a span in windows", "X11-1", |shot| is_like(shot, &part(&span, [0, 0, 400, 240])));

        let (connection, screen) = server.connect();
        let atom = |name: &str| connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let second = *connection.query_tree(screen.root).unwrap().reply().unwrap().children.last().unwrap();
        let close = ClientMessageEvent::new(32, second, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        connection.send_event(false, second, EventMask::NO_EVENT, close).unwrap().check().unwrap();
        sway.shows("one output again", "X11-1", |shot| is_like(shot, &alone));

        assert!(saver.is_running(), "{flags}: {}", sandbox.text("stderr"));
        saver.signal(rustix::process::Signal::TERM);
        assert_eq!(saver.ended(), Some(0));

        server.run("xdotool mousemove 100 100");
        saver = sway.noisedrift(&format!("saver {flags}"));
        sway.shows("a saver under the pointer", "X11-1", |shot| is_like(shot, &alone));
        server.run("xdotool mousemove 102 101 mousemove 99 100");
        pause(1000);
        assert!(saver.is_running(), "{flags}: {}", sandbox.text("stderr"));
        server.run("xdotool mousemove 200 150");
        assert_eq!(saver.ended(), Some(0));
    }
}

#[test]
#[ignore = "needs sway"]
fn desktop_a_hidden_output_is_not_drawn_and_stalls_no_other() {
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
fn desktop_swayidle_starts_it() {
    let sandbox = still_sandbox(Sandbox::without_driver());
    let (expected, sway) = (still_picture(&sandbox, 400, 240), Sway::start(&sandbox, "1"));
    let _idle = Process::start(sway.client("swayidle", "-w timeout 1").arg("bin/noisedrift saver &"));
    sway.shows("the saver from swayidle", "HEADLESS-1", |shot| is_like(shot, &expected));
}

#[test]
#[ignore = "needs sway and swayidle"]
fn desktop_a_talk_keeps_the_desktop_from_idling_and_the_saver_does_not() {
    let sandbox = Sandbox::without_driver();
    let sway = Sway::start(&sandbox, "1");
    let is_red = |shot: &RgbImage| shot.get_pixel(200, 5).0 == [255, 0, 0];
    let demo = sway.noisedrift("demo --race --backend cpu --palette red,red");
    sway.shows("a talk on sway", "HEADLESS-1", is_red);
    let _idle = Process::start(sway.client("swayidle", "timeout 1").arg("touch idle"));
    pause(3000);
    assert!(!sandbox.path("idle").exists());
    let _saver = sway.noisedrift("saver --palette blue,blue");
    sway.shows("the saver over the talk", "HEADLESS-1", |shot| shot.get_pixel(200, 5).0 == [0, 0, 255]);
    drop(demo);
    eventually("idleness", || sandbox.path("idle").exists().then_some(()));
}

#[test]
#[ignore = "needs sway"]
fn desktop_the_saver_and_the_window_end_with_a_message_when_the_compositor_does() {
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
