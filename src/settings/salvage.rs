//! Recovers the valid statements from a file that is not valid TOML, such as one that was cut off.

use std::collections::HashSet;

use toml_edit::Document;

use crate::error::Error;
use crate::scene::table::{line_of, syntax_error};

const MOST_REPORTED: usize = 20;

/// `text` with its broken statements blanked, so that the others stay on their lines.
pub fn valid_toml(origin: &str, text: &str, faults: &mut Vec<Error>) -> String {
    if Document::parse(text).is_ok() {
        return text.into();
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut valid, mut keys, mut first_line) = (String::new(), HashSet::new(), 1);
    let (mut tables, mut top_keys, mut is_in_broken_table) = (HashSet::new(), HashSet::new(), false);
    for statement in lines.chunk_by(|_, next| !has_key(next) && !is_header(next)) {
        let (mut kept, whole) = (statement.len(), statement.concat());
        let mut report = |index: usize, cause: &str| {
            let fault = || syntax_error(origin, first_line + index, statement[index], cause);
            faults.extend((faults.len() < MOST_REPORTED).then(fault));
        };
        if let Err(error) = Document::parse(&whole) {
            // The error may be in what follows a complete statement.
            kept = (line_of(&whole, error.span()) - 1).min(kept - 1);
            kept = if Document::parse(statement[..kept].concat()).is_ok() { kept } else { 0 };
            report(kept, error.message());
        }
        let key =
            Document::parse(statement[..kept].concat()).ok().and_then(|alone| Some(alone.iter().next()?.0.to_owned()));
        let is_new = match is_header(statement[0]) {
            true => key.is_none_or(|name| tables.insert(name.clone()) && !top_keys.contains(&name)),
            false => key.is_none_or(|key| if tables.is_empty() { &mut top_keys } else { &mut keys }.insert(key)),
        };
        if !is_new {
            report(0, "duplicate key");
            kept = 0;
        }
        // Without their header, its keys would count as those of the table before.
        if is_header(statement[0]) {
            is_in_broken_table = kept == 0;
            keys.clear();
        }
        kept = if is_in_broken_table { 0 } else { kept };
        valid += &(statement[..kept].concat() + &"\n".repeat(statement.len() - kept));
        first_line += statement.len();
    }
    valid
}

fn is_header(line: &str) -> bool {
    line.trim_start().starts_with('[')
}

fn has_key(line: &str) -> bool {
    let is_key = |key: &str| key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    line.split_once('=').is_some_and(|(key, _)| is_key(key.trim()))
}
