use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The names from the crate's root down to a module or an item.
type Names = Vec<String>;

/// Each module and its text, without the tests, which may use anything.
fn sources() -> Vec<(Names, String)> {
    fn collect(path: &Path, found: &mut Vec<(Names, String)>) {
        if let Ok(entries) = path.read_dir() {
            return entries.for_each(|entry| collect(&entry.unwrap().path(), found));
        }
        let stem = path.with_extension("");
        let names: Names =
            stem.iter().skip(1).map(|name| name.to_str().unwrap().into()).filter(|name| name != "mod").collect();
        if path.extension().is_some_and(|end| end == "rs") && !names.iter().any(|name| name.contains("test")) {
            let text = std::fs::read_to_string(path).unwrap();
            let code =
                text.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim().starts_with("//"));
            found.push((names, code.collect::<Vec<_>>().join("\n")));
        }
    }
    let mut found = Vec::new();
    collect(Path::new("src"), &mut found);
    found
}

/// Reads a path such as `a::{b, c::d}` from the start of `text`, and adds each of its ends. Returns the rest.
fn read_path<'a>(text: &'a str, mut names: Names, ends: &mut Vec<Names>) -> &'a str {
    let mut rest = text.trim_start();
    if rest.starts_with('{') {
        while !rest.starts_with('}') {
            rest = read_path(&rest[1..], names.clone(), ends).trim_start_matches(|letter| !",}".contains(letter));
        }
        return &rest[1..];
    }
    let (name, rest) = rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap());
    match name {
        "crate" => names.clear(),
        "super" => drop(names.pop()),
        "self" | "" => {}
        name => names.push(name.into()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => read_path(rest, names, ends),
        None => {
            ends.push(names);
            rest
        }
    }
}

/// Each module with each thing that it names. A re-export counts as the file that defines it.
fn imports() -> Vec<(Names, Names)> {
    let (mut imports, mut origins) = (Vec::new(), BTreeMap::new());
    for (module, text) in sources() {
        let paths_at = |start: usize| {
            let mut ends = Vec::new();
            read_path(&text[start..], module.clone(), &mut ends);
            ends
        };
        for (start, word) in text.match_indices("pub use ") {
            origins.extend(
                paths_at(start + word.len()).into_iter().map(|end| ([&module, &end[end.len() - 1..]].concat(), end)),
            );
        }
        let starts = text.match_indices("crate::").chain(text.match_indices("super::")).map(|(start, _)| start);
        let ends = starts.filter(|&start| !text[..start].ends_with("::")).flat_map(paths_at);
        imports.extend(ends.map(|end| (module.clone(), end)));
    }
    let origin =
        |item: Names| (1..=item.len()).find_map(|length| origins.get(&item[..length]).cloned()).unwrap_or(item);
    imports.into_iter().map(|(module, item)| (module, origin(item))).collect()
}

#[test]
fn each_module_imports_only_those_above_it() {
    let declared =
        include_str!("../../src/lib.rs").lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    let (order, imports): (Vec<&str>, _) = (declared.collect(), imports());
    assert!(order.len() > 10 && imports.len() > 1000);
    let rank = |names: &Names| order.iter().position(|module| Some(*module) == names.first().map(String::as_str));
    for (module, item) in imports {
        assert!(rank(&item) <= rank(&module), "{module:?} imports {item:?}");
    }
}

#[test]
fn no_files_or_folders_in_one_module_import_each_other_in_a_circle() {
    // An import counts between the two children of the innermost module that holds both ends.
    let between_siblings = |(from, to): (Names, Names)| {
        let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
        Some((from.get(..=shared)?.join("::"), to.get(..=shared)?.join("::")))
    };
    let mut edges: BTreeSet<(String, String)> = imports().into_iter().filter_map(between_siblings).collect();
    assert!(edges.contains(&("render::painter".into(), "render::pipelines".into())), "re-exports are followed");
    // An edge that nothing leads to, or that leads nowhere, is part of no circle.
    loop {
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        if edges.extract_if(.., |(from, to)| !ends.contains(from) || !starts.contains(to)).count() == 0 {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:?}");
}

/// What features cannot hold: the standard library is always there, and one feature has the whole program.
#[test]
fn the_core_keeps_to_recording_and_the_engine_knows_no_window() {
    let beyond_the_core =
        ["request_device", "Queue", ".poll(", "thread::", "std::time", "std::fs", "read_dir", ".exists()"];
    let beyond_the_engine = ["winit::", "egui::"];
    for (modules, words) in [
        (&["field", "scene", "frame", "render"][..], &beyond_the_core[..]),
        (&["present", "modes", "install"], &["x11rb::", "zbus::", "smithay_client_toolkit::"]),
        (&["gpu", "backend", "picture", "engine", "playback", "editor"], &beyond_the_engine),
    ] {
        for (module, text) in sources().into_iter().filter(|(module, _)| modules.contains(&module[0].as_str())) {
            assert_eq!(words.iter().find(|word| text.contains(*word)), None, "{module:?}");
        }
    }
}
