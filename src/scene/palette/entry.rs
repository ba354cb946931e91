//! A name and a value in a theme file.

/// Deeper entries are dropped: no theme nests this deeply, and each entry holds a copy of its path.
pub const MAX_DEPTH: usize = 8;

/// Longer names are cut, for the same reason.
pub const MAX_NAME_LENGTH: usize = 48;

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
