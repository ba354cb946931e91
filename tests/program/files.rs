//! Files as people save them.

use crate::sandbox::Sandbox;

const SCENE: &str = "version = 1\nlook = 'plain'\npalette = 'fire'\n[[field]]\nname = 'a'\nfractal = 'ridged'\n[[field]]\nwarp.x = 'a'\n";
const PALETTE: &str = "#102030\n#d04020\n#f0e0a0\n";

/// The same text as different editors and hands leave it.
fn untidy(text: &str) -> Vec<Vec<u8>> {
    let notepad = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        notepad.clone().into(),
        notepad.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        notepad.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\n\n{}", text.replace('\n', " \t\n\n")).into(),
        [b"# Caf\xe9 colours\n", text.trim_end().as_bytes()].concat(),
        text.to_uppercase().into(),
    ]
}

#[test]
fn untidy_scenes_and_palettes_under_awkward_names_draw_the_same() {
    let sandbox = Sandbox::without_driver();
    for (flag, text, extension) in [("--scene", SCENE, "toml"), ("--palette", PALETTE, "hex")] {
        let draw = |name: String, contents: &[u8]| {
            sandbox.write(&name, contents);
            let output =
                sandbox.command("render --size 48X27").args([flag, &name, "-o", "-my picturé.PNG"]).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            sandbox.picture("-my picturé.PNG")
        };
        let clean = draw(format!("clean.{extension}"), text.as_bytes());
        for contents in untidy(text) {
            assert!(draw(format!("-my café.{}", extension.to_uppercase()), &contents) == clean, "{contents:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Xvfb"]
fn untidy_settings_and_talks_do_the_same() {
    let (sandbox, server) = (Sandbox::without_driver(), crate::desktop::Server::xvfb("320x200"));
    let run = |arguments: &str| {
        let arguments = format!("{arguments} --size 64x36 --duration 0.7 --stats stats.json");
        assert_eq!(server.launch(&mut sandbox.logged(&arguments)).ended(), Some(0), "{}", sandbox.text("stderr"));
        assert_eq!(sandbox.text("stderr").matches("noisedrift: ").count(), 1, "{}", sandbox.text("stderr"));
        sandbox.json("stats.json")
    };
    for contents in untidy("version = 1\nscene = 'flat'\nfps = 7\nsaver_monitors = 'each'\n") {
        sandbox.write("-settings.toml", contents);
        assert_eq!(run("--config -settings.toml")["governor"]["fps"], 7.0);
    }
    for contents in untidy("version = 1\nscene = 'flat'\n[[step]]\nshow = 'race'\n") {
        sandbox.write("-talk.toml", contents);
        run("demo --talk -talk.toml");
    }
}

#[test]
fn the_users_scene_replaces_ours_but_not_in_a_benchmark() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("noisedrift/scenes/ink.toml", "palette = 'red'\n[[field]]");
    sandbox.write("noisedrift/scenes/flat.toml", "broken");
    let listed = sandbox.succeed("scenes").stdout;
    let inks: Vec<_> = listed.lines().filter(|line| line.starts_with("ink ")).collect();
    assert!(inks.len() == 1 && inks[0].contains("yours"), "{listed}");
    sandbox.succeed("render --scene ink --size 2x2 -o out.png");
    assert_eq!(sandbox.picture("out.png").get_pixel(0, 0).0, [255, 0, 0]);
    sandbox.succeed("bench --backend cpu --size 8x8 --duration 0");
}

#[cfg(target_os = "linux")]
#[test]
fn files_are_found_from_home_behind_links_and_by_any_bytes() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::without_driver();
    let latin1 = std::ffi::OsStr::from_bytes(b"caf\xe9.hex");
    sandbox.write("real/green.hex", "00ff00");
    sandbox.write("real/near.toml", "palette = 'green.hex'\n[[field]]");
    sandbox.write("real/home.toml", "palette = '~/real/green.hex'\n[[field]]");
    std::os::unix::fs::symlink("real/near.toml", sandbox.path("link.toml")).unwrap();
    std::fs::write(sandbox.path("").join(latin1), "00ff00").unwrap();
    for (flag, name) in [
        ("--scene", "link.toml".as_ref()),
        ("--scene", "~/real/home.toml".as_ref()),
        ("--palette", "~/real/green.hex".as_ref()),
        ("--palette", latin1),
    ] {
        assert!(
            sandbox.command("render --size 2x2 --output=~/out.png").arg(flag).arg(name).status().unwrap().success()
        );
        assert_eq!(sandbox.picture("out.png").get_pixel(0, 0).0, [0, 255, 0], "{name:?}");
    }
}

/// Expects exit code 2, and `input` to be as it was.
fn assert_protected(sandbox: &Sandbox, arguments: &str, input: &str) {
    let before = std::fs::read(sandbox.path(input)).unwrap();
    let outcome = sandbox.run(arguments);
    assert!(outcome.code == Some(2) && outcome.stderr.contains("which is an input"), "{arguments}: {}", outcome.stderr);
    assert!(std::fs::read(sandbox.path(input)).unwrap() == before, "{arguments}");
}

#[test]
fn render_writes_over_none_of_its_inputs() {
    let sandbox = Sandbox::without_driver();
    sandbox.succeed("render --scene flat --size 8x8 -o 3.png");
    sandbox.write("sub/scene.toml", "palette = '../3.png'\n[[field]]");
    sandbox.write("clip.mkv", "the user's video");
    sandbox.write("settings.npy", "fps = 30");
    std::fs::hard_link(sandbox.path("3.png"), sandbox.path("hard.jpg")).unwrap();
    for (flags, input) in [
        ("--scene 3.png -o 3.png", "3.png"),
        ("--palette 3.png -o ./sub/../3.png", "3.png"),
        ("--palette 3.png -o hard.jpg", "3.png"),
        ("--scene sub/scene.toml -o 3.png --field 0", "3.png"),
        ("--scene 3.png --duration 1 --fps 4 -o %d.png", "3.png"),
        ("--sound clip.mkv -o clip.mkv", "clip.mkv"),
        ("--config settings.npy -o settings.npy", "settings.npy"),
    ] {
        assert_protected(&sandbox, &format!("render --size 8x8 {flags}"), input);
    }
    assert!(!sandbox.path("0.png").exists());
    sandbox.succeed("render --size 8x8 --scene 3.png --duration 1 --fps 3 -o %d.png");
    #[cfg(unix)]
    {
        sandbox.write("look.wgsl", "fn look(position: vec2f) -> vec3f { return vec3(1.0); }");
        sandbox.write("look.toml", "look = 'look.wgsl'");
        std::os::unix::fs::symlink("look.wgsl", sandbox.path("link.png")).unwrap();
        assert_protected(&sandbox, "render --size 8x8 --scene look.toml -o link.png", "look.wgsl");
    }
}

#[test]
fn no_file_of_a_report_replaces_an_input() {
    let sandbox = Sandbox::without_driver();
    let bench = "bench --scene flat --backend cpu --size 8x8 --duration 0 --report out";
    sandbox.succeed(bench);
    let written: Vec<_> = sandbox.path("out").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(!written.is_empty());
    for name in written {
        let file = format!("out/{}", name.display());
        sandbox.write(&file, "red blue");
        assert_protected(&sandbox, &format!("{bench} --palette {file}"), &file);
    }
}

#[test]
fn statistics_replace_no_input() {
    let sandbox = Sandbox::without_driver();
    for name in ["named.toml", "listed.toml", "dark.toml", "step.toml"] {
        sandbox.write(name, "[[field]]");
    }
    for name in ["flag.hex", "set.hex", "own/scenes/mine.hex", "code.txt"] {
        sandbox.write(name, "ff0000");
    }
    sandbox.write("own/config.toml", "palette = '../set.hex'\ndark.scene = '../dark.toml'");
    sandbox.write("own/scenes/mine.toml", "palette = 'mine.hex'\n[[field]]");
    sandbox.write("talk.toml", "[[step]]\nshow = 'code'\nfile = 'code.txt'\nscene = 'step.toml'");
    for (command, input) in [
        ("", "own/config.toml"),
        ("", "set.hex"),
        ("", "own/scenes/mine.hex"),
        ("--scene named.toml", "named.toml"),
        ("saver --palette flag.hex", "flag.hex"),
        ("idle --playlist ink,listed.toml", "listed.toml"),
        ("wallpaper", "dark.toml"),
        ("demo --talk talk.toml", "talk.toml"),
        ("demo --talk talk.toml", "code.txt"),
        ("demo --talk talk.toml", "step.toml"),
    ] {
        assert_protected(
            &sandbox,
            &format!("{command} --config own/config.toml --duration 0 --stats ./{input}"),
            input,
        );
    }
}
