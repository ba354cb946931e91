//! Flattens a theme file into a list of names and values, whether it is JSON, TOML or plain lines.

use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::statements;

/// Deeper entries are dropped: no theme nests this deeply, and each entry holds a copy of its path.
pub const MAX_DEPTH: usize = 8;
/// Longer names are cut, for the same reason.
const MAX_NAME_LENGTH: usize = 48;

/// One value in a file. All text is in lower case.
pub struct Entry {
    /// The tables, blocks or prefixes that enclose it, outermost first.
    pub sections: Vec<String>,
    /// An item of a list is named by its index. A colour without a label has an empty name.
    pub name: String,
    pub value: String,
}

impl Entry {
    /// Splits the keys of `path` further at `.` and at the `*` of X resources.
    pub fn at(path: &[&str], value: &str) -> Option<Self> {
        let keys = path.iter().map(|key| &key[..key.floor_char_boundary(MAX_DEPTH * MAX_NAME_LENGTH)]);
        let parts = keys.flat_map(|key| key.split(['.', '*'])).map(str::trim).filter(|part| !part.is_empty());
        let shortened = |part: &str| part.trim_start_matches(['-', '$', '@']).chars().take(MAX_NAME_LENGTH).collect();
        let mut sections: Vec<String> = parts.take(MAX_DEPTH + 1).map(shortened).collect();
        let name = sections.pop().unwrap_or_default();
        (sections.len() < MAX_DEPTH).then(|| Self { sections, name, value: value.trim().into() })
    }
}

pub fn entries(text: &str) -> Vec<Entry> {
    let (text, mut found) = (text.to_lowercase(), Vec::new());
    let tree =
        serde_json::from_str(&text).or_else(|_| text.parse().map(|toml: DocumentMut| table_as_json(toml.as_table())));
    if let Ok(tree) = tree {
        flatten(&tree, &[], &mut found);
    }
    // To TOML, a file of `#define` lines is valid and empty.
    if found.is_empty() { statements::entries(&text) } else { found }
}

fn table_as_json(table: &dyn TableLike) -> serde_json::Value {
    let converted = |item: &Item| match item {
        Item::Value(value) => value_as_json(value),
        Item::Table(inner) => table_as_json(inner),
        Item::ArrayOfTables(tables) => tables.iter().map(|inner| table_as_json(inner)).collect(),
        Item::None => serde_json::Value::Null,
    };
    table.iter().map(|(name, item)| (name, converted(item))).collect()
}

fn value_as_json(value: &Value) -> serde_json::Value {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Array(values) => values.iter().map(value_as_json).collect(),
        Value::InlineTable(table) => table_as_json(table),
        // As written, because TOML takes the colour `0x102030` for an integer.
        other => other.clone().decorated("", "").to_string().into(),
    }
}

fn flatten(tree: &serde_json::Value, path: &[&str], found: &mut Vec<Entry>) {
    use serde_json::Value::{Array, Object};
    if path.iter().map(|key| key.len()).sum::<usize>() > MAX_DEPTH * MAX_NAME_LENGTH {
        return;
    }
    let text = |leaf: &serde_json::Value| leaf.as_str().map_or_else(|| leaf.to_string(), String::from);
    match tree {
        Object(members) => members.iter().for_each(|(name, value)| flatten(value, &[path, &[name]].concat(), found)),
        Array(channels) if channels.len() == 3 && channels.iter().all(|level| text(level).parse::<u8>().is_ok()) => {
            found.extend(Entry::at(path, &channels.iter().map(text).collect::<Vec<_>>().join(",")))
        }
        Array(items) => {
            for (index, item) in items.iter().enumerate() {
                match item {
                    Object(_) | Array(_) => flatten(item, path, found),
                    leaf => found.extend(Entry::at(&[path, &[&index.to_string()]].concat(), &text(leaf))),
                }
            }
        }
        leaf => found.extend(Entry::at(path, &text(leaf))),
    }
}
