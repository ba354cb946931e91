use std::path::Path;

/// Each file of a module, without its tests, which may use anything.
fn sources(module: &str) -> Vec<(String, String)> {
    fn files(path: &Path) -> Vec<std::path::PathBuf> {
        match path.read_dir() {
            Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
            Err(_) => vec![path.into()],
        }
    }
    let folder = Path::new("src").join(module);
    let paths = files(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
    let read = |name: String| {
        let text = std::fs::read_to_string(&name).unwrap();
        (name, text.split("\nmod tests {").next().unwrap().to_owned())
    };
    paths.iter().map(|path| path.display().to_string()).filter(|name| !name.contains("test")).map(read).collect()
}

#[test]
fn each_module_imports_only_those_above_it() {
    let modules: Vec<_> = include_str!("../../src/lib.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(modules.len() > 10);
    for (index, module) in modules.iter().enumerate() {
        for (file, text) in sources(module) {
            for rest in text.split("crate::").skip(1) {
                let path = if rest.starts_with('{') {
                    rest.split(';').next()
                } else {
                    rest.split(|c: char| !c.is_alphanumeric()).next()
                };
                let later = path
                    .unwrap()
                    .split(|c: char| !c.is_alphanumeric())
                    .find(|name| modules[index + 1..].contains(name));
                assert_eq!(later, None, "{file}");
            }
        }
    }
}

/// What features cannot hold: the standard library is always there, and one feature has the whole program.
#[test]
fn the_core_keeps_to_recording_and_the_engine_knows_no_window() {
    let beyond_the_core =
        ["request_device", "Queue", ".poll(", "thread::", "std::time", "std::fs", "read_dir", ".exists()"];
    let beyond_the_engine = ["winit::", "egui::"];
    for (modules, words) in [
        (&["field", "scene", "frame", "render"][..], &beyond_the_core[..]),
        (&["gpu", "backend", "picture", "engine"], &beyond_the_engine),
    ] {
        for (file, text) in modules.iter().copied().flat_map(sources) {
            assert_eq!(words.iter().find(|word| text.contains(*word)), None, "{file}");
        }
    }
}
