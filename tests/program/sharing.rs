//! Starting a scene, passing it on in one file or in a picture, and the flags that change one.

use crate::sandbox::{Sandbox, largest_difference};

fn assert_same_picture(sandbox: &Sandbox, flags: [&str; 2]) {
    let [one, other] = flags.map(|flags| {
        sandbox.succeed(&format!("render --size 96x54 {flags} -o compared.png"));
        sandbox.picture("compared.png")
    });
    assert!(largest_difference(&one, &other) <= 1, "{flags:?}");
    assert!(one.iter().max() != one.iter().min(), "{flags:?} is blank");
}

fn assert_refused(sandbox: &Sandbox, arguments: &str, expected: &str) {
    let outcome = sandbox.run(arguments);
    assert!(outcome.code == Some(2) && outcome.stderr.contains(expected), "{arguments}: {}", outcome.stderr);
}

fn write_png(sandbox: &Sandbox, name: &str, scene: Option<&str>) {
    let mut encoder = png::Encoder::new(std::fs::File::create(sandbox.path(name)).unwrap(), 1, 1);
    scene.into_iter().for_each(|scene| encoder.add_ztxt_chunk("noisedrift scene".into(), scene.into()).unwrap());
    encoder.write_header().unwrap().write_image_data(&[9]).unwrap();
}

#[test]
#[ignore = "needs a graphics adapter"]
fn new_writes_a_scene_that_runs_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.succeed("new mine");
    assert_same_picture(&sandbox, ["--scene mine", "--scene noisedrift/scenes/mine.wgsl"]);
    sandbox.succeed("new ./copy --from silk");
    assert_same_picture(&sandbox, ["--scene copy.toml", "--scene silk"]);
    sandbox.write("taken.wgsl", "mine");
    for (name, expected) in
        [("MINE", "already"), ("silk", "already"), ("taken.toml", "already"), ("other --from slik", "`silk`?")]
    {
        assert_refused(&sandbox, &format!("new {name}"), expected);
    }
    assert!(sandbox.text("taken.wgsl") == "mine" && !sandbox.path("taken.toml").exists());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_picture_carries_on_from_itself_without_its_files_or_their_names() {
    let sandbox = Sandbox::new();
    sandbox.succeed("new private/secret");
    sandbox.write("private/secret.hex", "102030 f0e0d0");
    let flags = "--scene private/secret.toml --palette private/secret.hex --param bands=9 --zoom 1.5 --speed 2";
    sandbox.succeed(&format!("render --size 8x8 {flags} --time 20 -o shared.png"));
    let bytes = String::from_utf8_lossy(&std::fs::read(sandbox.path("shared.png")).unwrap()).into_owned();
    assert!(bytes.contains("fn look") && !bytes.contains("secret") && !bytes.contains("private"));
    assert_same_picture(&sandbox, [&format!("{flags} --time 23"), "--scene shared.png --time 3"]);
    sandbox.succeed("render --size 8x8 --scene flat --palette shared.png -o coloured.png");
}

#[test]
fn a_pictures_scene_has_the_usual_limits_and_names_no_file() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("mine.wgsl", "fn look(position: vec2f) -> vec3f { return vec3(1.0); }");
    sandbox.write("mine.hex", "ff0000");
    for (scene, expected) in [
        (None, "carries no scene"),
        (Some("look = 'mine.wgsl'\n[[field]]"), "may name no file"),
        (Some("palette = 'mine.hex'\n[[field]]"), "there is no file"),
        (Some("[[field]]\noctaves = 13"), "from 1 to 12"),
        (Some("wgsl = '''\n\nfn look() { oops }'''\n[[field]]"), "in.png:3: "),
        (Some(&" ".repeat(1 << 20 | 1)), "1 MiB"),
        (Some(&" ".repeat(3 << 20)), "larger than the limit of 1 MiB"),
    ] {
        write_png(&sandbox, "in.png", scene);
        assert_refused(&sandbox, "render --scene in.png -o out.png", expected);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn param_zoom_and_speed_are_the_scenes_own_keys() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.toml", "look = 'silk'\n[[field]]");
    sandbox.write("set.toml", "look = 'silk'\nzoom = 2\nspeed = 3\nparams = {folds = 8, sheen = 0}\n[[field]]");
    let flags = "--scene plain.toml --time 5 --zoom 2 --speed 3 --param Folds=8 --param sheen=0";
    assert_same_picture(&sandbox, [flags, "--scene set.toml --time 5"]);
    for command in ["render -o out.png", "bench", "demo", ""] {
        assert_refused(&sandbox, &format!("{command} --scene silk --param flods=8"), "did you mean `folds`?");
        assert_refused(&sandbox, &format!("{command} --scene silk --param folds=0,5"), "a number from 4 to 60");
    }
}

#[test]
fn a_picture_holds_the_credit_and_declarations_but_no_comment() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("mine.toml", "# secret\ncredit = 'By Ann'\nlook = 'mine.wgsl'");
    let look = "// @param red = 1 in 0 to 1 secret\nfn look(at: vec2f) -> vec3f { return vec3(params.red); } // secret";
    sandbox.write("mine.wgsl", look);
    sandbox.succeed("render --scene mine.toml --size 8x8 -o first.png");
    sandbox.succeed("render --scene first.png --param red=0.5 --size 8x8 --depth 16 -o second.png");
    for name in ["first.png", "second.png"] {
        let bytes = String::from_utf8_lossy(&std::fs::read(sandbox.path(name)).unwrap()).into_owned();
        assert!(bytes.contains("By Ann") && bytes.contains("@param red") && !bytes.contains("secret"), "{bytes}");
    }
}

#[test]
fn a_png_with_a_huge_text_chunk_is_refused_with_the_cause() {
    let sandbox = Sandbox::without_driver();
    let mut encoder = png::Encoder::new(std::fs::File::create(sandbox.path("in.png")).unwrap(), 1, 1);
    encoder.add_itxt_chunk("noisedrift scene".into(), " ".repeat(65 << 20)).unwrap();
    encoder.write_header().unwrap().write_image_data(&[9]).unwrap();
    assert_refused(&sandbox, "render --scene in.png -o out.png", "too much text or other metadata");
}

#[test]
fn a_link_opens_with_the_punctuation_around_it() {
    let sandbox = Sandbox::without_driver();
    let link = include_str!("../fixtures/0.2/link.txt").trim();
    assert_same_picture(&sandbox, [&format!("--scene {link}"), &format!("--scene <{}>.", link.replace('#', "%23"))]);
    assert_refused(&sandbox, &format!("render -o out.png --scene {}", &link[..200]), "cut short or damaged");
}
