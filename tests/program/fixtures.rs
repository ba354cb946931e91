//! The files in `tests/fixtures`: they open as they did in their releases, and together they use all that a file can.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use toml_edit::{DocumentMut, Item, TableLike};

use crate::sandbox::{Sandbox, largest_difference};

const RELEASES: [&str; 3] = ["version-1", "0.2", "0.3"];

fn fixture(release: &str, name: &str) -> PathBuf {
    std::path::absolute("tests/fixtures").unwrap().join(release).join(name)
}

fn text(release: &str, name: &str) -> String {
    std::fs::read_to_string(fixture(release, name)).unwrap()
}

/// The texts of all releases' files in `scenes` whose names end so.
fn scenes(ending: &str) -> Vec<String> {
    let files = RELEASES.into_iter().flat_map(|release| fixture(release, "scenes").read_dir().unwrap());
    let files = files.map(|file| file.unwrap().path()).filter(|path| path.to_string_lossy().ends_with(ending));
    files.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Each of `sources` is a file in that release's `scenes`, with a picture of the same name beside that folder. The
/// picture of `everything` and the release's link hold that scene too.
fn assert_draw_as_they_did(release: &str, sources: &[&str]) {
    let sandbox = Sandbox::new();
    let mut cases: Vec<(OsString, u32, &str)> = vec![
        (fixture(release, "everything.png").into(), 0, "everything"),
        (text(release, "link.txt").trim().into(), 0, "everything"),
    ];
    for source in sources {
        cases.push((fixture(release, "scenes").join(source).into(), 3, source.split_once('.').unwrap().0));
    }
    for (scene, time, picture) in cases {
        let mut render = sandbox.command(&format!("render --size 160x90 --time {time} -o out.png --scene"));
        let output = render.arg(&scene).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{scene:?}");
        let expected = image::open(fixture(release, &format!("{picture}.png"))).unwrap().into_rgb8();
        // From one driver to another, a few pixels of a flight's skyline may move.
        let found = sandbox.picture("out.png");
        let unlike =
            found.iter().zip(expected.iter()).filter(|(found, expected)| found.abs_diff(**expected) > 2).count();
        assert!(unlike < 100, "{scene:?}: {unlike}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_version_1_scene_draws_as_it_did() {
    let sandbox = Sandbox::new();
    let mut render = sandbox.command("render --scene everything --size 160x90 --time 3 -o out.png --config");
    assert!(render.arg(fixture("version-1", "config.toml")).status().unwrap().success());
    let expected = image::open(fixture("version-1", "everything.png")).unwrap().into_rgb8();
    assert!(largest_difference(&sandbox.picture("out.png"), &expected) <= 2);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn scenes_looks_pictures_and_links_of_0_2_draw_as_they_did() {
    assert_draw_as_they_did("0.2", &["everything.toml", "volume.wgsl", "internals.wgsl"]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn scenes_looks_pictures_and_links_of_0_3_draw_as_they_did() {
    assert_draw_as_they_did(
        "0.3",
        &["everything.toml", "planet.toml", "backdrop.toml", "strokes.wgsl", "scattered.toml"],
    );
}

#[test]
fn what_a_picture_of_0_3_does_not_show_is_kept_too() {
    let sandbox = Sandbox::without_driver();
    for scene in [
        fixture("0.3", "scenes/everything.toml").into_os_string(),
        fixture("0.3", "everything.png").into(),
        text("0.3", "link.txt").trim().into(),
    ] {
        let output = sandbox.command("render --size 8x8 -o out.png --scene").arg(&scene).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let written = String::from_utf8_lossy(&std::fs::read(sandbox.path("out.png")).unwrap()).into_owned();
        for line in ["credit = \"A fixture of noisedrift\"", "// @keyframes 0.5 s, shift 0.002, wind -0.1, waves"] {
            assert!(written.contains(line), "{scene:?}: {line}");
        }
    }
}

#[test]
fn settings_of_0_3_open_whole() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("stored.toml", text("0.3", "config.toml"));
    for (key, value) in [
        ("hour", "\"now\""),
        ("place", "[48.2, 16.4]"),
        ("saver_clock", "true"),
        ("wallpaper_still", "true"),
        ("light.hour", "9.5"),
        ("dark.hour", "22.25"),
        ("monitor.DP-1.scene", "\"planet\""),
    ] {
        let said = sandbox.succeed(&format!("set --config stored.toml {key}"));
        assert!(said.stdout.contains(&format!("{value} (from `{key}` in")), "{key}: {}", said.stdout);
        assert_eq!(said.stderr, "");
    }
}

/// Calls `visit` with `table` and each table within it, and with their paths, such as `.field.warp`.
fn visit_tables(table: &mut Item, path: &str, visit: &mut impl FnMut(&str, &mut dyn TableLike)) {
    if let Some(count) = table.as_array_of_tables().map(|tables| tables.len()) {
        (0..count).for_each(|index| visit_tables(&mut table[index], path, visit));
    } else if let Some(table) = table.as_table_like_mut() {
        visit(path, table);
        table.iter_mut().for_each(|(key, item)| visit_tables(item, &format!("{path}.{}", key.get()), visit));
    }
}

/// The program lists a table's keys when it refuses an unknown one. This asks for those of each table in `files`, and
/// returns the ones that none of the files has. Tables for which `kind_of` gives the same name count as one.
fn unused_keys(files: &[String], command: &str, kind_of: fn(&str) -> Option<&str>) -> Vec<String> {
    let sandbox = Sandbox::without_driver();
    let (mut used, mut examples) = (BTreeSet::new(), BTreeMap::new());
    for file in files {
        visit_tables(file.parse::<DocumentMut>().unwrap().as_item_mut(), "", &mut |path, table| {
            let Some(kind) = kind_of(path) else { return };
            used.extend(table.iter().map(|(key, _)| format!("{kind}.{key}")));
            examples.insert(kind.to_owned(), (file, path.to_owned()));
        });
    }
    let mut allowed = Vec::new();
    for (kind, (file, wanted)) in examples {
        let mut file: DocumentMut = file.parse().unwrap();
        visit_tables(file.as_item_mut(), "", &mut |path, table| {
            if path == wanted {
                table.insert("zzzz", toml_edit::value(0));
            }
        });
        sandbox.write("probe.toml", file.to_string());
        let refusal = sandbox.run(command).stderr;
        let choices = refusal.split_once("the choices are ").unwrap_or_else(|| panic!("{kind}: {refusal}")).1;
        allowed.extend(choices.lines().next().unwrap().split(", ").map(|key| format!("{kind}.{key}")));
    }
    allowed.retain(|key| !used.contains(key));
    allowed
}

#[test]
fn every_key_of_a_scene_has_a_fixture() {
    // The keys of these two are a look's parameters.
    let unused = unused_keys(&scenes(".toml"), "render --scene probe.toml -o out.png", |path| {
        Some(path).filter(|path| ![".params", ".sound"].contains(path))
    });
    assert_eq!(unused, [""; 0]);
}

#[test]
fn every_setting_has_a_fixture() {
    let files = RELEASES.map(|release| text(release, "config.toml"));
    let unused = unused_keys(&files, "set --config probe.toml fps", |path| match path {
        ".monitor" => None,
        ".dark" => Some(".light"),
        _ => Some(path),
    });
    assert_eq!(unused, [""; 0]);
}

/// The manual's tables list the functions, the declarations and the items of `@keyframes`.
#[test]
fn every_function_and_declaration_of_a_look_has_a_fixture() {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_@".contains(letter));
        words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit())).map(String::from).collect()
    };
    let without_remarks = |text: &String| -> Vec<String> {
        let is_remark = |line: &&str| line.starts_with('#') || (line.starts_with("// ") && !line.starts_with("// @"));
        text.lines().filter(|line| !is_remark(line)).flat_map(words).collect()
    };
    let used: BTreeSet<String> = scenes("").iter().flat_map(without_remarks).collect();
    let manual = std::fs::read_to_string("docs/looks.md").unwrap();
    let cells = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let mut listed: Vec<String> =
        cells.filter_map(|(cell, _)| words(cell.trim_start_matches("fn ")).into_iter().next()).collect();
    assert!(["palette", "@glows", "waves"].iter().all(|word| listed.contains(&word.to_string())), "{listed:?}");
    listed.retain(|word| !used.contains(word));
    assert_eq!(listed, [""; 0]);
}
