use std::process::Command;

use image::RgbImage;

use crate::sandbox::Sandbox;

pub const CLIP: &str = "render --scene flat --palette fire --size 96x64 --time 3";

pub fn output_of(sandbox: &Sandbox, program: &str, arguments: &str) -> Vec<u8> {
    let output =
        Command::new(program).args(arguments.split(' ')).current_dir(sandbox.path("")).output().expect(program);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    let mut names: Vec<_> =
        sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn ten_seconds_at_60_fps_are_600_numbered_pictures_each_a_still_of_its_time() {
    let sandbox = Sandbox::without_driver();
    sandbox.succeed("render --scene flat --size 16x9 --time 2 --duration 10 --fps 60 -o %04d.png");
    assert_eq!(names(&sandbox), (0..600).map(|index| format!("{index:04}.png")).collect::<Vec<_>>());
    sandbox.succeed("render --scene flat --size 16x9 --time 11.5 -o still.png");
    assert!(
        sandbox.picture("0570.png") == sandbox.picture("still.png")
            && sandbox.picture("0000.png") != sandbox.picture("still.png")
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn videos_have_every_frame_the_pngs_colours_and_the_same_bytes_each_run() {
    let sandbox = Sandbox::without_driver();
    sandbox.succeed(&format!("{CLIP} -o still.png"));
    // The awkward name would be an option and a protocol to ffmpeg.
    for (name, fps, frames) in [("-a:$b.mp4", 60, "600"), ("b.webm", 60, "600"), ("c.gif", 25, "250")] {
        let export = || {
            sandbox.succeed(&format!("{CLIP} --duration 10 --fps {fps} --output={name}"));
            std::fs::read(sandbox.path(name)).unwrap()
        };
        assert!(export() == export(), "{name} differs between runs");
        let entries = "stream=nb_read_frames,color_space,color_transfer,color_primaries,color_range";
        let probe = String::from_utf8(output_of(
            &sandbox,
            "ffprobe",
            &format!("-v error -count_frames -show_entries {entries} file:{name}"),
        ))
        .unwrap();
        let tags = ["color_space=bt709", "color_transfer=iec61966-2-1", "color_primaries=bt709", "color_range=tv"];
        assert!(
            probe.contains(&format!("nb_read_frames={frames}\n"))
                && (name == "c.gif" || tags.iter().all(|tag| probe.contains(tag))),
            "{probe}"
        );

        let decode = format!(
            "-v error -i file:{name} -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -"
        );
        let (first, still) =
            (RgbImage::from_raw(96, 64, output_of(&sandbox, "ffmpeg", &decode)).unwrap(), sandbox.picture("still.png"));
        for channel in 0..3 {
            let mean = |picture: &RgbImage| {
                picture.pixels().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / (96.0 * 64.0)
            };
            // The wrong matrix moves these reds by more than ten levels.
            assert!((mean(&first) - mean(&still)).abs() < 1.5, "{name}: {} against {}", mean(&first), mean(&still));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_missing_or_dying_ffmpeg_is_explained_and_leaves_the_earlier_file() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::without_driver().with("PATH", ".");
    sandbox.write("a.mp4", "earlier");
    let fails = |message: &str| {
        let outcome = sandbox.run(&format!("{CLIP} --duration 1 -o a.mp4"));
        assert!(outcome.code == Some(1) && outcome.stderr.contains(message), "{}", outcome.stderr);
    };
    fails("video needs the ffmpeg program");
    sandbox.write("ffmpeg", "#!/bin/sh\necho No space left >&2\nexit 1\n");
    std::fs::set_permissions(sandbox.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    fails("No space left");
    assert_eq!(names(&sandbox), ["a.mp4", "ffmpeg"]);
    assert_eq!(std::fs::read(sandbox.path("a.mp4")).unwrap(), b"earlier");
}

#[test]
#[ignore = "needs ffmpeg"]
fn lossless_video_is_tagged_as_srgb() {
    let sandbox = Sandbox::without_driver();
    for depth in [8, 16] {
        sandbox.succeed(&format!("{CLIP} --duration 0.1 --depth {depth} -o a.mkv"));
        let found = crate::editors::probe(&sandbox, "a.mkv");
        assert!(found.contains("color_transfer=iec61966-2-1") && found.contains("color_primaries=bt709"), "{found}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_loop_warns_only_if_all_its_frames_are_the_same() {
    let sandbox = Sandbox::without_driver();
    for output in ["%d.png", "%d.png --depth 16", "%d.png --field 0", "%d.jpg", "%d.exr", "a.mkv"] {
        for (speed, is_still) in [(0, true), (4, false)] {
            let said =
                sandbox.succeed(&format!("{CLIP} --loop --duration 2 --fps 2 --speed {speed} -o {output}")).stderr;
            assert_eq!(said.contains("every frame of this loop is the same"), is_still, "{output}: {said}");
        }
    }
}

#[test]
fn requests_that_make_no_sense_say_what_is_missing() {
    for (flags, message) in [
        ("-o a.mp4", "needs --duration"),
        ("-o a.png --loop", "--loop needs --duration"),
        ("-o a.png --duration 1", "like %04d.png"),
        ("-o a.png --hdr", "--hdr is for .exr"),
        ("-o a.gif --duration 1 --hdr", "--hdr is for .exr"),
        ("-o a.jpg --depth 16", "--depth 16 is for .png"),
        ("-o a.mp4 --duration 1 --depth 16", "--depth 16 is for .png"),
        ("-o a.jpg --field 0", "--field is for .png and .exr"),
        ("-o a.png --field 5", "no field `5`"),
        ("-o a.mp4 --sound", "needs a file"),
        ("-o a.mp4 --duration 1 --fps 30/0", "from 1 to 1000"),
        ("-o a.webm --duration 1 --size 15x8", "even width and height"),
    ] {
        let outcome = Sandbox::without_driver().run(&format!("render {flags}"));
        assert!(outcome.code == Some(2) && outcome.stderr.contains(message), "{flags}: {}", outcome.stderr);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_documented_example_look_runs() {
    let (sandbox, look) = (Sandbox::new(), include_str!("../../docs/examples/ripples.wgsl"));
    assert!(include_str!("../../docs/looks.md").contains(look));
    sandbox.write("ripples.wgsl", look);
    sandbox.write("ripples.toml", include_str!("../../docs/examples/ripples.toml"));
    sandbox.succeed("render --scene ripples.toml --size 160x90 --duration 1 --fps 2 -o %d.png");
    let (first, second) = (sandbox.picture("0.png"), sandbox.picture("1.png"));
    assert!(first.iter().max().unwrap() - first.iter().min().unwrap() > 150 && first != second);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_manuals_flight_has_sky_over_land_and_moves() {
    let (sandbox, look) = (Sandbox::new(), include_str!("../../docs/examples/flight.wgsl"));
    assert!(include_str!("../../docs/looks.md").contains(look));
    sandbox.write("flight.wgsl", look);
    // A file that has a new built-in's name is still the one that is meant.
    sandbox.write("sea", include_str!("../../docs/examples/flight.toml"));
    sandbox.succeed("render --scene sea --size 160x90 --duration 1 --fps 2 -o %d.png");
    let [first, second] = ["0.png", "1.png"].map(|name| image::open(sandbox.path(name)).unwrap().into_rgb8());
    let ([red, _, blue], [_, green, other_blue]) = (first[(5, 0)].0, first[(80, 85)].0);
    assert!(blue > red && green > other_blue && first != second);
}
