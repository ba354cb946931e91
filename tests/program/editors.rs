//! The formats for editors, and HDR.

use crate::export::{CLIP, output_of};
use crate::sandbox::{Sandbox, largest_difference};

pub fn probe(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(output_of(sandbox, "ffprobe", &format!("-v error -count_frames -show_streams file:{name}")))
        .unwrap()
}

fn decoded(sandbox: &Sandbox, name: &str, layout: &str) -> Vec<u8> {
    output_of(
        sandbox,
        "ffmpeg",
        &format!(
            "-v error -i {name} -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt {layout} -"
        ),
    )
}

#[test]
#[ignore = "needs a graphics adapter"]
fn deep_png_jpeg_and_exr_are_the_pngs_picture_also_across_tiles() {
    let sandbox = Sandbox::new();
    let render = |output: &str| {
        sandbox.succeed(&format!("render --scene classic --size 4200x8 -o {output}"));
        image::open(sandbox.path(output.split(' ').next().unwrap())).unwrap()
    };
    let (plain, deep, linear) =
        (render("a.png").into_rgb8(), render("b.png --depth 16"), render("c.exr").into_rgb32f());
    // Dither moves a level by up to one and a half.
    assert!(largest_difference(&deep.to_rgb8(), &plain) <= 2);
    let lost: usize = render("d.JPG")
        .into_rgb8()
        .iter()
        .zip(plain.iter())
        .map(|(one, other)| usize::from(one.abs_diff(*other)))
        .sum();
    assert!(lost < 3 * plain.len());
    let deep = deep.as_rgb16().unwrap();
    assert!(deep.iter().collect::<std::collections::HashSet<_>>().len() > 1000);
    for (&word, light) in deep.iter().zip(linear.iter()).filter(|(_, light)| **light > 0.004) {
        assert!((((f32::from(word) / 65535.0 + 0.055) / 1.055).powf(2.4) - light).abs() < 1e-4, "{word} and {light}");
    }
}

#[test]
fn a_height_map_is_one_of_the_raw_fields() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("two.toml", "field = [{}, {name = 'land', octaves = 6}, {}]");
    for output in ["a.npy", "a.exr --field LAND", "a.png --field 1"] {
        sandbox.succeed(&format!("render --scene two.toml --size 4200x3 --time 5 -o {output}"));
    }
    let raw = std::fs::read(sandbox.path("a.npy")).unwrap();
    let raw = raw[128..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).skip(4200 * 3);
    let [exact, grey] = ["a.exr", "a.png"].map(|name| image::open(sandbox.path(name)).unwrap());
    for ((value, exact), grey) in raw.zip(exact.into_rgb32f().pixels()).zip(grey.as_luma16().unwrap().iter()) {
        assert!(exact.0 == [value; 3] && (f32::from(*grey) / 32767.5 - 1.0 - value).abs() < 2e-5);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn mkv_and_the_stream_lose_nothing_and_prores_has_a_broadcast_rate() {
    let sandbox = Sandbox::without_driver();
    let clip = format!("{CLIP} --duration 2.002 --fps 30000/1001");
    for (depth, layout) in [("8", "rgb24"), ("16", "rgb48le")] {
        sandbox.succeed(&format!("{CLIP} --depth {depth} -o still.png"));
        sandbox.succeed(&format!("{clip} --depth {depth} -o a.mkv"));
        sandbox.write("piped", sandbox.command(&format!("{clip} --depth {depth} -o -")).output().unwrap().stdout);
        for name in ["a.mkv", "piped"] {
            assert!(decoded(&sandbox, name, layout) == decoded(&sandbox, "still.png", layout), "{name} at {depth}");
            assert!(probe(&sandbox, name).contains("nb_read_frames=60\n"), "{name}");
        }
    }
    sandbox.succeed(&format!("{clip} -o a.mov"));
    let [film, still] = ["a.mov", "still.png"].map(|name| decoded(&sandbox, name, "rgb24"));
    for channel in 0..3 {
        let mean = |bytes: &[u8]| {
            bytes.iter().skip(channel).step_by(3).map(|&level| f64::from(level)).sum::<f64>() / (96.0 * 64.0)
        };
        assert!((mean(&film) - mean(&still)).abs() < 1.5, "{} against {}", mean(&film), mean(&still));
    }
    let found = probe(&sandbox, "a.mov");
    for line in [
        "codec_name=prores",
        "pix_fmt=yuv422p10le",
        "r_frame_rate=30000/1001",
        "nb_read_frames=60",
        "color_space=bt709",
    ] {
        assert!(found.lines().any(|found| found == line), "{line}: {found}");
    }
}

#[test]
#[ignore = "needs ffmpeg and a graphics adapter"]
fn hdr_keeps_the_sun_and_the_mid_tones_and_its_video_is_pq() {
    let sandbox = Sandbox::new();
    let [ordinary, bright] = ["", "--hdr"].map(|flag| {
        sandbox.succeed(&format!("render --scene sea --size 320x180 {flag} -o a.exr"));
        image::open(sandbox.path("a.exr")).unwrap().into_rgb32f().into_raw()
    });
    assert!(ordinary.iter().all(|&light| light <= 1.0) && bright.iter().any(|&light| light > 3.0));
    assert!(ordinary.iter().zip(&bright).all(|(&was, &is)| was > 0.4 || (is - was).abs() <= 0.01 * was + 1e-4));

    sandbox.write(
        "greys.wgsl",
        "fn look(at: vec2f) -> vec3f { return vec3(array(0.18, 1.0, 99.0)[min(u32(at.x), 2u)]); }",
    );
    for name in ["a.mp4", "a.webm", "a.mov", "a.mkv"] {
        sandbox.succeed(&format!("render --scene greys.wgsl --size 192x64 --hdr --duration 0.1 -o {name}"));
        let found = probe(&sandbox, name);
        for line in
            ["color_transfer=smpte2084", "color_primaries=bt2020", "color_space=bt2020nc", "p10le", "nb_read_frames=6"]
        {
            assert!(found.lines().any(|found| found.ends_with(line)), "{name}: {line}: {found}");
        }
        let luma = decoded(&sandbox, name, "yuv444p10le");
        for (column, nits) in [(32, 0.18 * 203.0), (96, 203.0), (160, 1000.0_f64)] {
            let raised = (nits / 10_000.0).powf(0.159_301_757_812_5);
            let expected =
                64.0 + 876.0 * ((0.835_937_5 + 18.851_562_5 * raised) / (1.0 + 18.6875 * raised)).powf(78.84375);
            let level = f64::from(u16::from_le_bytes(luma.as_chunks().0[32 * 192 + column]));
            assert!((level - expected).abs() <= 1.0, "{name}: {level} is not {expected}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Xvfb and a graphics adapter"]
fn on_an_ordinary_display_hdr_changes_nothing() {
    let (sandbox, flags) = (Sandbox::new(), "--scene embers --speed 0 --size 320x200 --backend cpu");
    sandbox.write("noisedrift/config.toml", "timings = false");
    sandbox.succeed(&format!("render {flags} -o expected.png"));
    let window = crate::desktop::Window::open(&sandbox, &format!("{flags} --hdr --present surface"));
    window.shows("the ordinary picture", |shot| *shot == sandbox.picture("expected.png"));
    assert_eq!(sandbox.text("stderr"), "");
}
