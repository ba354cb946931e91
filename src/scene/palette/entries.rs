//! JSON, TOML and `name value` lines, all as one flat list of names and values.

use std::collections::HashMap;

use toml_edit::{DocumentMut, TableLike};

/// No theme's names lie deeper, and a file's indentation may go on for ever.
const DEEPEST: usize = 8;

/// All in lower case.
pub struct Entry {
    /// What it lies within, outermost first.
    pub sections: Vec<String>,
    pub name: String,
    pub value: String,
}

pub fn entries(text: &str) -> Vec<Entry> {
    let (text, mut found) = (text.to_lowercase(), Vec::new());
    if let Ok(json) = serde_json::from_str(&text) {
        of_json(&json, &[], &mut found);
    } else if let Ok(toml) = text.parse::<DocumentMut>() {
        of_toml(toml.as_table(), &[], &mut found);
    } else {
        found = of_lines(&text);
    }
    found
}

impl Entry {
    fn at(path: &[&str], value: &str) -> Option<Self> {
        let (name, sections) = path.split_last().filter(|_| path.len() <= DEEPEST)?;
        // Only short names mean anything, and every entry has a copy of these.
        let sections = sections.iter().map(|section| section.chars().take(32).collect()).collect();
        Some(Self { sections, name: name.trim_start_matches(['-', '$']).into(), value: value.into() })
    }
}

fn of_json(value: &serde_json::Value, path: &[&str], found: &mut Vec<Entry>) {
    match value {
        serde_json::Value::Object(members) => {
            members.iter().for_each(|(name, value)| of_json(value, &[path, &[name]].concat(), found))
        }
        serde_json::Value::Array(items) => items.iter().for_each(|item| of_json(item, path, found)),
        serde_json::Value::String(text) => found.extend(Entry::at(path, text)),
        other => found.extend(Entry::at(path, &other.to_string())),
    }
}

fn of_toml(table: &dyn TableLike, path: &[&str], found: &mut Vec<Entry>) {
    for (name, item) in table.iter() {
        let path = [path, &[name]].concat();
        match (item.as_table_like(), item.as_str()) {
            (Some(inner), _) => of_toml(inner, &path, found),
            (_, Some(text)) => found.extend(Entry::at(&path, text)),
            _ => found.extend(Entry::at(&path, first_word(&item.to_string()))),
        }
    }
}

/// Sections come from `[headings]`, from indentation as in YAML, and from X's `program*name`.
fn of_lines(text: &str) -> Vec<Entry> {
    let (mut found, mut defined) = (Vec::new(), HashMap::new());
    let (mut heading, mut parents): (Vec<&str>, Vec<(usize, &str)>) = Default::default();
    for line in text.lines() {
        let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
        let definition = line.strip_prefix("#define");
        if line.is_empty() || (definition.is_none() && line.starts_with(['#', '!', ';', '/'])) {
            continue;
        }
        if let Some((inside, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            heading = inside.trim_start_matches('[').split('.').take(DEEPEST).collect();
            continue;
        }
        let line = definition.unwrap_or(line).trim();
        let (name, rest) = line.split_once([':', '=', ' ', '\t']).unwrap_or((line, ""));
        let (name, value) = (name.trim_matches(['"', '\'']), first_word(rest));
        parents.retain(|(outer, _)| *outer < indent);
        if matches!(value, "" | "{" | "[" | "#") {
            parents.extend((parents.len() < DEEPEST && name != "{").then_some((indent, name)));
            continue;
        }
        let value = defined.get(value).copied().unwrap_or(value);
        if definition.is_some() {
            defined.insert(name, value);
        }
        let outer = heading.iter().copied().chain(parents.iter().map(|(_, name)| *name));
        let path: Vec<&str> = outer.chain(name.split(['.', '*']).filter(|part| !part.is_empty())).collect();
        found.extend(Entry::at(&path, value));
    }
    found
}

/// Without quotes and punctuation round it. `rgb(1, 2, 3)` is one word.
fn first_word(text: &str) -> &str {
    let (text, mut depth) = (text.trim_start_matches([':', '=', ' ', '\t', '\u{a0}', '"', '\'']), 0);
    let ends = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth <= 0 && (letter.is_whitespace() || ",;\"'".contains(letter))
    };
    text.split(ends).next().unwrap_or_default()
}
