//! Turns the values in a theme file into colours. A value may name another entry, and theme files have
//! some spellings that CSS lacks.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use super::Srgb;
use super::entry::Entry;
use super::roles::is_neutral;
use super::spelling::{self, Word};
use crate::error::{Error, Result};

/// A longer chain of names is taken to be a cycle.
const MAX_REFERENCES: usize = 8;

pub struct Values<'a> {
    /// By dotted path, without any neutral sections at its start.
    definitions: HashMap<String, &'a str>,
    /// Of the file's values of eight hex digits, how those that start with `ff` compare in number with
    /// those that end with it. Alpha is at the end that is more often opaque.
    opaque_starts: Ordering,
}

impl<'a> Values<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        // Of those with one path the last is kept: a colour rather than another name, and then the outermost.
        sorted.sort_by_cached_key(|entry| (is_literal(&entry.value), Reverse(entry.sections.len())));
        let path = |entry: &Entry| path_of(entry.sections.iter().map(String::as_str), &entry.name);
        let definitions = sorted.into_iter().map(|entry| (path(entry), entry.value.as_str())).collect();
        let eights: Vec<[u8; 4]> = entries.iter().filter_map(|entry| eight_digits(&entry.value)).collect();
        let opaque = |end: usize| eights.iter().filter(|bytes| bytes[end] == 0xff).count();
        Self { definitions, opaque_starts: opaque(0).cmp(&opaque(3)) }
    }

    /// Follows `name`, `$name`, `@name`, `${section.name}` and `var(--name)`.
    pub fn resolved(&self, value: &'a str) -> &'a str {
        let follow = |value: &&'a str| {
            let name = value.strip_prefix("var(").unwrap_or(value).trim_matches(['$', '@', '-', '{', '}', ')']);
            let (sections, name) = name.rsplit_once('.').unwrap_or(("", name));
            self.definitions.get(&path_of(sections.split('.'), name)).copied().filter(|_| !is_literal(value))
        };
        std::iter::successors(Some(value), follow).take(MAX_REFERENCES).last().unwrap_or(value)
    }

    /// Whether it says that there is no colour.
    pub fn is_absent(&self, entry: &'a Entry) -> bool {
        let value = self.resolved(&entry.value).trim_start_matches('@');
        matches!(value, "" | "none" | "inherit" | "00000000")
            || css_colour(value).is_some_and(|colour| colour.to_rgba8() == [0; 4])
    }

    /// Whether it is more transparent than opaque.
    pub fn is_faint(&self, entry: &'a Entry) -> bool {
        css_colour(self.resolved(&entry.value)).is_some_and(|colour| colour.a < 0.5)
    }

    pub fn colour(&self, entry: &'a Entry) -> Result<Srgb> {
        let value = self.resolved(&entry.value);
        let colour = match (eight_digits(value), self.opaque_starts) {
            (Some([_, red, green, blue]), Ordering::Greater) | (Some([red, green, blue, _]), Ordering::Less) => {
                Ok([red, green, blue])
            }
            (Some([first, red, green, blue]), _) if [first, red, green] == [red, green, blue] => Ok([red, green, blue]),
            (Some(_), _) => Err(Error::Input(format!("`{value}` could be AARRGGBB or RRGGBBAA; write six digits"))),
            (None, _) => spelling::colour(&in_css_spelling(value)),
        };
        colour.map_err(|cause| Error::Input(format!("`{}`: {cause}", entry.name)))
    }
}

/// Whether it is a colour written in numbers.
pub fn is_literal(value: &str) -> bool {
    Word::of(&in_css_spelling(value)) == Word::Numbered
}

fn path_of<'a>(sections: impl Iterator<Item = &'a str>, name: &'a str) -> String {
    sections.skip_while(|section| is_neutral(section)).chain([name]).collect::<Vec<_>>().join(".")
}

/// With its alpha, unless it is not clear where that is.
fn css_colour(value: &str) -> Option<csscolorparser::Color> {
    spelling::css_colour(&in_css_spelling(value)).filter(|_| eight_digits(value).is_none())
}

/// The bytes of eight hex digits without a `#`, whose alpha could be at either end.
fn eight_digits(value: &str) -> Option<[u8; 4]> {
    let digits = value.strip_prefix("0x").unwrap_or(value);
    u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 8 && is_hex(digits)).map(u32::to_be_bytes)
}

fn is_hex(digits: &str) -> bool {
    digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn in_css_spelling(value: &str) -> String {
    // urxvt puts an opacity in front, as in `[90]#102030`.
    let value = value.rsplit(']').next().unwrap_or_default().replace(" (", "(").replace(" %", "%");
    let arguments = value.strip_prefix("rgb(").or(value.strip_prefix("rgba(")).and_then(|rest| rest.strip_suffix(')'));
    let levels: Vec<&str> = value.split(',').collect();
    if let Some(channels) = value.strip_prefix("rgb:") {
        let digits = channels.split('/').flat_map(|digits| digits.chars().cycle().take(2));
        "#".chars().chain(digits).collect()
    } else if let Some(digits) = arguments.filter(|digits| matches!(digits.len(), 6 | 8) && is_hex(digits)) {
        format!("#{digits}")
    } else if let Some(digits) = value.strip_prefix("argb:").filter(|digits| digits.len() == 8 && is_hex(digits)) {
        format!("#{}{}", &digits[2..], &digits[..2])
    } else if let Some(digits) = value.strip_prefix('#').filter(|digits| digits.len() == 12 && is_hex(digits)) {
        format!("#{}{}{}", &digits[..2], &digits[4..6], &digits[8..10])
    } else if levels.len() == 3 && levels.iter().all(|level| level.trim().parse::<u8>().is_ok()) {
        format!("rgb({value})")
    } else {
        value
    }
}
