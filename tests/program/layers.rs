use std::path::Path;

fn sources(path: &Path) -> Vec<(String, String)> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())],
    }
}

#[test]
fn each_module_imports_only_those_above_it() {
    let modules: Vec<_> = include_str!("../../src/lib.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(modules.len() > 10);
    for (index, module) in modules.iter().enumerate() {
        let folder = Path::new("src").join(module);
        for (file, text) in sources(&if folder.is_dir() { folder } else { folder.with_extension("rs") }) {
            // Tests may use anything.
            let text =
                text.split("#[cfg(test)]\nmod tests {").next().filter(|_| !file.contains("test")).unwrap_or_default();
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
