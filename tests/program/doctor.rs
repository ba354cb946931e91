use crate::sandbox::Sandbox;

#[test]
fn what_is_absent_is_explained_and_is_no_failure() {
    let said = Sandbox::without_driver().succeed("doctor").stdout;
    let line =
        |topic: &str| said.lines().find(|line| line.starts_with(topic)).unwrap_or_else(|| panic!("{topic}: {said}"));
    assert!(line("wgpu").contains("install a Vulkan or OpenGL driver") && line("cpu").contains("ok, off by"));
    assert!(line("saver log").contains("saver.log") && line("settings").contains("config.toml"));
    for topic in ["cuda", "reference", "SIMD", "monitor", "ffmpeg"] {
        line(topic);
    }
}

#[test]
fn broken_files_are_problems() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("config.toml", "zoom = 1,5");
    sandbox.write("scenes/mine.toml", "[[field]]\noctave = 3");
    let outcome = sandbox.run("doctor --config config.toml");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(1), "noisedrift: found 2 problems\n"));
    assert!(
        outcome.stdout.contains("write decimals with a point") && outcome.stdout.contains("did you mean `octaves`?")
    );
}

#[test]
fn what_the_settings_name_must_be_there() {
    let sandbox = Sandbox::without_driver();
    sandbox.write(
        "config.toml",
        "playlist = ['ink', 'gone']\nscene = 'lost.toml'\npalette = 'old.hex'\nadapter = 'Voodoo'",
    );
    let outcome = sandbox.run("doctor --config config.toml");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(1), "noisedrift: found 4 problems\n"));
    assert!(["`playlist`", "`scene`", "`palette`", "`adapter`"].iter().all(|key| outcome.stdout.contains(key)));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_adapter_is_chosen_by_part_of_its_name() {
    for (name, expected) in [("VULKAN", ", Vulkan"), ("gl", ", Gl"), ("Voodoo", "--adapter: no adapter has `Voodoo`")] {
        let outcome = Sandbox::new().run(&format!("doctor --adapter {name}"));
        let chosen = outcome.stdout.lines().find(|line| line.starts_with("drawing on")).unwrap_or(&outcome.stderr);
        assert!(chosen.contains(expected), "{chosen}");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_names_cudas_route() {
    for (flags, route) in [
        ("", ", inline"),
        ("--cuda-route shared", "shared texture (as asked)"),
        ("--cuda-route copied", "copied (as asked)"),
    ] {
        assert!(Sandbox::new().succeed(&format!("doctor {flags}")).stdout.contains(route), "{flags}");
    }
    assert!(Sandbox::without_driver().succeed("doctor").stdout.contains("copied (there is no graphics device)"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Xvfb"]
fn the_window_librarys_warnings_show_only_when_asked_for() {
    let server = crate::desktop::Server::xvfb("320x200");
    let sandbox = || Sandbox::without_driver().with("DISPLAY", &server.display);
    assert!(sandbox().with("RUST_LOG", "warn").succeed("doctor").stderr.contains("winit"));
    assert_eq!(sandbox().succeed("doctor").stderr, "");
}
