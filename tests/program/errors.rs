use crate::sandbox::Sandbox;

fn expect(sandbox: &Sandbox, arguments: &str, code: i32, message: &str) {
    let outcome = sandbox.run(arguments);
    assert_eq!(outcome.code, Some(code), "{arguments}: {}", outcome.stderr);
    assert!(outcome.stderr.contains(message) && outcome.stdout.is_empty(), "{arguments}: {}", outcome.stderr);
}

#[test]
fn bad_input_exits_with_2_and_says_what_is_allowed() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("bad.toml", "version = 1\n[[field]]\noctaves = 40\n");
    sandbox.write("own/scene.toml", "look = 'own.wgsl'\n[[field]]");
    sandbox.write("own/own.wgsl", "fn look(position: vec2f) -> vec3f {\n  return nothing;\n}");
    for (flags, message) in [
        ("--scene bad.toml", "bad.toml:3: `octaves` must be a whole number from 1 to 12, not 40"),
        ("--scene own/scene.toml", "own.wgsl:2: no definition in scope"),
        ("--scene absent.toml", "absent.toml: "),
        ("--scene flatt", "did you mean `flat`?"),
        ("--size 99999x1", "from 1 to 16384"),
        ("--time nan", "--time <SECONDS>': must be a number from"),
        ("--fps 0", "must be a number from 1 to 1000"),
        ("--seed -1", "must be a whole number from 0 to 4294967295"),
        ("--threads 0", "must be a whole number from 1 to 1024"),
        ("--duration -1", "must be a number from 0 to"),
        ("--backend vulkan", "auto, cuda, wgpu, cpu, reference"),
        ("--backend cpu,wgpu", "takes one name here"),
        ("--palette nonsense", "--palette: `nonsense` is"),
    ] {
        expect(&sandbox, flags, 2, message);
        expect(&sandbox, &format!("render -o out.png {flags}"), 2, message);
    }
    expect(&sandbox, "render -o out.bmp", 2, "out.bmp: the name must end in .png");
    expect(&sandbox, "--fullscreen render -o out.png", 2, "a window's flags go after");
    assert!(!sandbox.path("out.png").exists());
}

#[test]
fn what_cannot_be_done_exits_with_1_and_leaves_the_earlier_file() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("out.png", "earlier");
    for command in ["render -o out.png", "bench"] {
        expect(&sandbox, &format!("{command} --backend wgpu"), 1, "the wgpu back end cannot run: no graphics adapter");
    }
    assert_eq!(std::fs::read(sandbox.path("out.png")).unwrap(), b"earlier");
    expect(&sandbox, "render -o absent/out.png", 1, "cannot write absent/out.png");
}

#[test]
fn commands_offer_only_the_flags_that_they_use_and_accept_the_rest() {
    let sandbox = Sandbox::without_driver();
    for command in ["install", "uninstall", "scenes", "doctor"] {
        let help = sandbox.succeed(&format!("{command} --help")).stdout;
        assert!(!help.contains("--simd") && !help.contains("--fps") && help.contains("--help"), "{help}");
    }
    sandbox.write("own/scenes/mine.toml", "[[field]]");
    for arguments in ["scenes --fps 9 --config own/c.toml", "--config own/c.toml --fps 9 scenes"] {
        assert!(sandbox.succeed(arguments).stdout.contains("mine"));
    }
    assert!(sandbox.succeed("render --help").stdout.contains("--simd"));
}

#[test]
fn a_scene_that_is_another_kind_of_file_is_told_what_it_is() {
    let sandbox = Sandbox::without_driver();
    let glsl = "#version 330\nvoid mainImage(out vec4 colour, in vec2 at) { colour = vec4(1.0); }";
    sandbox.succeed("render --scene flat --size 8x8 -o photo.jpg");
    expect(&sandbox, "render -o out.png --scene photo.jpg", 2, "a JPEG picture carries no scene");
    for (name, text, message) in [
        ("toy.frag", glsl, "toy.frag: this is GLSL, but looks are written in WGSL"),
        ("toy.wgsl", glsl, "toy.wgsl: this is GLSL"),
        ("look.txt", "fn look(at: vec2f) -> vec3f { return vec3(1.0); }", "its name must end in .wgsl"),
        ("list.hex", "102030\nd04020", "this is a palette, not a scene"),
        ("theme.toml", "background = '#102030'\nred = '#d04020'", "this is a palette, not a scene"),
        ("slip.toml", "palette = '#102030'\nsead = 1", "did you mean `seed`?"),
    ] {
        sandbox.write(name, text);
        expect(&sandbox, &format!("render -o out.png --scene {name}"), 2, message);
    }
}
