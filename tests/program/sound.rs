//! `--sound`, from a file and from a real PulseAudio.

use std::process::Stdio;

use crate::desktop::Window;
use crate::editors::probe;
use crate::export::output_of;
use crate::process::{Process, eventually};
use crate::sandbox::Sandbox;

/// Red is the bass, by a binding, and blue the treble, by the interface. Green says that it is drawing.
const METER: &str = "sound.level.bass = 1
wgsl = '''// @param level = 0 in 0 to 1
fn look(position: vec2f) -> vec3f { return vec3(params.level, 1.0, sound().z); }'''
[[field]]";

fn write_sound(sandbox: &Sandbox, name: &str, source: &str) {
    output_of(sandbox, "ffmpeg", &format!("-v error -f lavfi -i {source} file:{name}"));
}

#[test]
#[ignore = "needs ffmpeg and a graphics adapter"]
fn a_track_moves_the_picture_the_same_way_each_time_and_silence_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("meter.toml", METER);
    write_sound(&sandbox, "a:b.wav", "aevalsrc=gte(t\\,1)*sin(400*t):d=3");
    write_sound(&sandbox, "silence.wav", "aevalsrc=0:d=0.3");
    let render = |flags: &str, name: &str| {
        sandbox.succeed(&format!("render --size 32x18 --fps 10 {flags} -o {name}"));
        std::fs::read(sandbox.path(name.replace("%d", "2").as_str())).unwrap()
    };
    assert!(render("--sound silence.wav", "%d.png") == render("--duration 0.3", "%d.png"));
    render("--scene meter.toml --sound a:b.wav", "%d.png");
    let [before, during] = ["9.png", "29.png"].map(|name| sandbox.picture(name)[(0, 0)].0);
    assert!(before == [0, 255, 0] && during[0] > 230 && during[2] < 80, "{before:?} {during:?}");
    for (name, flags, frames) in
        [("a.mp4", "", 30), ("a.webm", "--duration 2", 20), ("a.mov", "--duration 4", 40), ("a.mkv", "", 30)]
    {
        let flags = format!("--scene meter.toml --sound a:b.wav {flags}");
        assert!(render(&flags, name) == render(&flags, name), "{name}");
        let found = probe(&sandbox, name);
        assert!(
            found.contains("codec_type=audio") && found.contains(&format!("nb_read_frames={frames}\n")),
            "{name}: {found}"
        );
    }
    let refused = sandbox.run("render --sound meter.toml -o b.mp4");
    assert!(refused.code == Some(2) && refused.stderr.contains("gives no sound") && !sandbox.path("b.mp4").exists());
}

#[test]
#[ignore = "needs ffmpeg and a graphics adapter"]
fn a_track_that_starts_late_in_its_file_stays_in_step_with_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("meter.toml", METER);
    let sources = "-f lavfi -i color=s=16x16:d=2 -itsoffset 1 -f lavfi -i sine=60:d=1";
    output_of(&sandbox, "ffmpeg", &format!("-v error {sources} -c:v ffv1 -c:a flac late.mkv"));
    for name in ["out.mkv", "out.mp4"] {
        sandbox.succeed(&format!("render --scene meter.toml --size 16x16 --fps 50 --sound late.mkv -o {name}"));
        let frames = output_of(&sandbox, "ffmpeg", &format!("-v error -i {name} -f rawvideo -pix_fmt rgb24 -"));
        let seen = frames.chunks(16 * 16 * 3).position(|frame| frame[0] > 40).unwrap() as f64 / 50.0;
        let decode = format!("-v error -i {name} -af aresample=1000:first_pts=0 -ac 1 -f u8 -");
        let heard = output_of(&sandbox, "ffmpeg", &decode).iter().position(|level| level.abs_diff(128) > 4);
        let heard = heard.unwrap() as f64 / 1000.0;
        assert!((heard - 1.0).abs() < 0.1 && (seen - heard).abs() < 0.1, "{name}: seen at {seen}, heard at {heard}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_file_without_sound_is_refused_in_one_plain_line() {
    let sandbox = Sandbox::without_driver();
    sandbox.succeed("render --scene flat --size 8x8 --duration 0.1 -o silent.mkv");
    sandbox.write("words.wav", "not a sound");
    for (name, cause) in [
        ("silent.mkv", "the file has no audio track"),
        ("words.wav", "is not audio or video"),
        ("absent.wav", "No such file"),
        (".", "it is a folder"),
    ] {
        let refused = sandbox.run(&format!("render --scene flat --sound {name} -o out.mp4"));
        let said = refused.stderr;
        assert!(refused.code == Some(2) && said.contains(cause) && said.lines().count() == 1, "{name}: {said}");
    }
}

#[test]
#[ignore = "needs PulseAudio, Xvfb, ffmpeg and a graphics adapter"]
fn desktop_it_hears_the_default_output_whichever_that_is_and_never_the_microphone() {
    let sandbox = Sandbox::new();
    sandbox.write("meter.toml", METER);
    write_sound(&sandbox, "low.wav", "sine=60:d=200");
    write_sound(&sandbox, "high.wav", "sine=7000:d=200");
    let control = |arguments: &str| {
        let output = sandbox.other("pactl", arguments).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    };
    let window = Window::open(&sandbox, "--scene meter.toml --size 200x200 --sound");
    let shows = |what: &str, accept: fn([u8; 3]) -> bool| drop(window.shows(what, |shot| accept(shot[(100, 120)].0)));
    eventually("the notice", || sandbox.text("stderr").contains("carrying on without sound").then_some(()));
    shows("no sound", |pixel| pixel == [0, 255, 0]);

    let mut server =
        sandbox.other("pulseaudio", "-n --daemonize=no --exit-idle-time=-1 -L module-native-protocol-unix");
    let server = Process::start(server.stderr(Stdio::null()));
    let load = |module: &str| eventually(module, || control(&format!("load-module {module}")));
    load("module-null-source source_name=microphone");
    let mut outputs = [("first", "low"), ("second", "high")].map(|(sink, file)| {
        let module = load(&format!("module-null-sink sink_name={sink} norewinds=1"));
        (
            module,
            Some(Process::start(sandbox.other("paplay", &format!("--device {sink} {file}.wav")).stderr(Stdio::null()))),
        )
    });
    control("set-default-source microphone").and(control("set-default-sink first")).unwrap();
    shows("bass", |[red, _, blue]| red > 230 && blue < 80);
    // Or the server would move it along.
    outputs[0].1 = None;
    shows("silence", |pixel| pixel == [0, 255, 0]);
    control("set-default-sink second").unwrap();
    shows("treble", |[red, _, blue]| red < 80 && blue > 230);

    outputs.iter().for_each(|(module, _)| drop(control(&format!("unload-module {module}")).unwrap()));
    shows("silence again", |pixel| pixel == [0, 255, 0]);
    assert_eq!(control("list short source-outputs").unwrap(), "");
    drop(server);
    window.press("q");
    assert_eq!(window.closed(), Some(0));
}
