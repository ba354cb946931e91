//! Typed reading of a TOML file, with errors that name the file, line, key and allowed range.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use toml_edit::{Document, DocumentMut, Item, TableLike};

use crate::error::{Error, Result};

const MOST_LISTED: usize = 40;
/// The limit that `toml_edit` has for brackets and dotted keys. Palettes have the same.
pub(super) const MAX_NESTING: usize = 80;

/// A parsed file and its name for error messages.
pub struct Source<'a> {
    origin: &'a str,
    document: Document<&'a str>,
}

impl<'a> Source<'a> {
    pub fn parse(origin: &'a str, text: &'a str) -> Result<Self> {
        let document = Document::parse(text).map_err(|error| {
            let line = line_of(text, error.span());
            syntax_error(origin, line, text.lines().nth(line - 1).unwrap_or_default(), error.message())
        })?;
        Ok(Self { origin, document })
    }

    pub fn root(&self) -> Table<'_> {
        Table { source: self, entries: self.document.as_table(), span: None }
    }

    pub fn into_editable(self) -> DocumentMut {
        self.document.into_mut()
    }
}

pub fn syntax_error(origin: &str, line: usize, written: &str, cause: &str) -> Error {
    if cause.contains("recursion") {
        return Error::Input(format!("{origin}:{line}: {}", too_deep()));
    }
    Error::Input(format!("{origin}:{line}: {cause}, in `{:.80}`{}", written.trim(), syntax_hint(written)))
}

pub(super) fn too_deep() -> String {
    format!("brackets or tables are nested more than {MAX_NESTING} deep; close or remove some")
}

pub fn line_of(text: &str, span: Option<Range<usize>>) -> usize {
    let start = span.map_or(0, |span| span.start);
    1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count()
}

fn syntax_hint(line: &str) -> &'static str {
    let decimal_comma = |three: &[u8]| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit();
    if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes"
    } else if line.contains('\u{a0}') {
        "; replace the no-break space with an ordinary one"
    } else if line.as_bytes().windows(3).any(decimal_comma) {
        "; write decimals with a point, as in 0.5"
    } else {
        ""
    }
}

/// "did you mean `x`?" if one name is close to what was written, else the list of names.
pub fn suggest<S: AsRef<str>>(written: &str, names: &[S]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    // No name is as long, and comparing takes time.
    let written = written.chars().take(64).collect::<String>().to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&written, name);
    match names.iter().min_by_key(|name| distance(name)) {
        Some(name) if distance(name) <= name.len() / 3 => format!("did you mean `{name}`?"),
        Some(_) if names.len() > MOST_LISTED => format!("the choices begin with {}", names[..MOST_LISTED].join(", ")),
        Some(_) => format!("the choices are {}", names.join(", ")),
        None => "there are none to choose from".into(),
    }
}

/// Whether they are at most one wrong, missing, extra or swapped letter apart. An edit distance would
/// take seconds over the words of a large file.
pub fn is_typo_of(written: &str, name: &str) -> bool {
    let (mut written, mut name) = (written.chars(), name.chars());
    while written.clone().next().is_some_and(|letter| name.as_str().starts_with(letter)) {
        written.next();
        name.next();
    }
    let (whole, whole_name, first) = (written.as_str(), name.as_str(), (written.next(), name.next()));
    let (rest, rest_of_name) = (written.as_str(), name.as_str());
    rest == rest_of_name
        || whole == rest_of_name
        || rest == whole_name
        || ((name.next(), written.next()) == first && written.as_str() == name.as_str())
}

/// The entries' own spelling of `key`, which may be in another letter case.
pub fn as_written<'a>(entries: &'a dyn TableLike, key: &'a str) -> &'a str {
    let other_case = || entries.iter().map(|(written, _)| written).find(|written| written.eq_ignore_ascii_case(key));
    if entries.contains_key(key) { key } else { other_case().unwrap_or(key) }
}

/// The item called `key` in any letter case, which is added as an empty table if it is absent. `None` if `parent` is
/// not a table.
pub fn table_within<'a>(parent: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    let parent = parent.as_table_like_mut()?;
    let key = as_written(parent, key).to_owned();
    if !parent.contains_key(&key) {
        let mut table = toml_edit::Table::new();
        // A table that holds only other tables needs no header.
        table.set_implicit(true);
        parent.insert(&key, Item::Table(table));
    }
    parent.get_mut(&key)
}

#[derive(Clone)]
pub struct Table<'a> {
    source: &'a Source<'a>,
    entries: &'a dyn TableLike,
    span: Option<Range<usize>>,
}

impl<'a> Table<'a> {
    /// An error on the line of `key`, or of the table's header if the key is absent.
    pub fn error(&self, key: &str, problem: impl Display) -> Error {
        let span = self.entries.key(as_written(self.entries, key)).and_then(|key| key.span()).or(self.span.clone());
        let line = line_of(self.source.document.raw(), span);
        Error::Input(format!("{}:{line}: `{key:.60}` {problem}", self.source.origin))
    }

    /// The error for a value that is not what `wanted` describes.
    pub fn must_be(&self, key: &str, wanted: impl Display) -> Error {
        let span = self.get(key).and_then(Item::span);
        let found = span.and_then(|span| self.source.document.raw().get(span)?.lines().next());
        let found: String = found.unwrap_or("a table").chars().take(60).collect();
        self.error(key, format_args!("must be {wanted}, not {found}"))
    }

    /// The file's name, and how many of its lines come before the text of `key`.
    pub fn place_of_text(&self, key: &str) -> (&'a str, usize) {
        let (raw, span) = (self.source.document.raw(), self.get(key).and_then(Item::span));
        // TOML drops a line break that follows the opening quotes.
        let opening = span.clone().and_then(|span| raw.get(span)?.lines().next());
        (self.source.origin, line_of(raw, span) - usize::from(!matches!(opening, Some("'''" | "\"\"\""))))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn get(&self, key: &str) -> Option<&'a Item> {
        self.entries.get(as_written(self.entries, key))
    }

    pub fn require_version(&self, version: i64) -> Result<()> {
        let wanted = match self.get("version") {
            Some(item) if item.as_integer() > Some(version) => {
                format!("{version} (a later one needs a newer noisedrift)")
            }
            Some(item) if item.is_str() => format!("{version}, without quotes"),
            _ => version.to_string(),
        };
        self.read("version", wanted, |item| item.as_integer().filter(|&written| written == version)).map(drop)
    }

    pub fn allow_only<S: AsRef<str>>(&self, keys: &[S]) -> Result<()> {
        self.unread(keys).into_iter().next().map_or(Ok(()), Err)
    }

    /// An error for each key that is not among `keys`, or is there a second time in another letter case.
    pub fn unread<S: AsRef<str>>(&self, keys: &[S]) -> Vec<Error> {
        let read: Vec<&str> = keys.iter().map(|known| as_written(self.entries, known.as_ref())).collect();
        let error = |key: &str| match read.iter().any(|read| read.eq_ignore_ascii_case(key)) {
            true => self.error(key, "is here twice, in different letter cases; remove one"),
            false => self.error(key, format_args!("is not a key here; {}", suggest(key, keys))),
        };
        // Finding each one's line takes a pass over the file.
        self.entries.iter().map(|(key, _)| key).filter(|key| !read.contains(key)).take(20).map(error).collect()
    }

    /// Absent keys are `None`; a value that `convert` refuses is an error.
    pub fn read<T>(
        &self,
        key: &str,
        wanted: impl Display,
        convert: impl FnOnce(&'a Item) -> Option<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(|item| convert(item).ok_or_else(|| self.must_be(key, wanted))).transpose()
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>> {
        self.read(key, "text in quotes", Item::as_str)
    }

    /// One of `choices`, by its name in any letter case.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let choose = |written: &str| {
            let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(written.trim()));
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            let unknown = || self.error(key, format_args!("cannot be `{written}`; {}", suggest(written, &names)));
            found.map(|(_, value)| *value).ok_or_else(unknown)
        };
        self.text(key)?.map(choose).transpose()
    }

    pub fn integer(&self, key: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.read(key, wanted, |item| item.as_integer().filter(|value| range.contains(value)))
    }

    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let wanted = format!("a number from {} to {}", range.start(), range.end());
        self.read(key, wanted, |item| number_in(item.as_value()?, &range))
    }

    pub fn numbers<const N: usize>(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<[f64; N]>> {
        let wanted = format!("a list of {N} numbers from {} to {}", range.start(), range.end());
        self.read(key, wanted, |item| {
            let numbers: Option<Vec<f64>> = item.as_array()?.iter().map(|value| number_in(value, &range)).collect();
            numbers?.try_into().ok()
        })
    }

    pub fn table(&self, key: &str) -> Result<Option<Self>> {
        self.read(key, "a table", |item| Some(self.child(item.as_table_like()?, item.span())))
    }

    /// The tables of `[[key]]`, or of `key = [{…}, {…}]`.
    pub fn tables(&self, key: &str) -> Result<Vec<Self>> {
        let tables = self.read(key, format_args!("written as [[{key}]] tables"), |item| match item {
            Item::ArrayOfTables(tables) => Some(tables.iter().map(|table| self.child(table, table.span())).collect()),
            _ => {
                item.as_array()?.iter().map(|value| Some(self.child(value.as_inline_table()?, value.span()))).collect()
            }
        })?;
        Ok(tables.unwrap_or_default())
    }

    fn child(&self, entries: &'a dyn TableLike, span: Option<Range<usize>>) -> Self {
        Self { source: self.source, entries, span }
    }
}

fn number_in(value: &toml_edit::Value, range: &RangeInclusive<f64>) -> Option<f64> {
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64))?;
    range.contains(&number).then_some(number)
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(5000))]
        #[test]
        fn a_typo_is_an_edit_distance_of_one(written in "[abé]{0,4}", name in "[abé]{0,4}") {
            assert_eq!(super::is_typo_of(&written, &name), strsim::damerau_levenshtein(&written, &name) <= 1);
        }
    }
}
