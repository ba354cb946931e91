//! Lists of colours, as people type, paste and export them. Lospec's `.hex` and Paint.NET's `.txt`
//! are such lists.

use super::{Srgb, opaque};
use crate::error::{Error, Result};
use crate::scene::table::is_slip_for;

pub fn colour(word: &str) -> Result<Srgb> {
    let word = word.trim();
    let bare = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    // "255 128 100" would otherwise pass for three short hex colours.
    if matches!(word.len(), 3 | 4)
        && word.bytes().all(|byte| byte.is_ascii_digit())
        && word.bytes().any(|byte| byte != word.as_bytes()[0])
    {
        return Err(Error::Input(format!(
            "`{word}` is ambiguous: write #{word} for hex, or rgb(…) for decimal channels"
        )));
    }
    csscolorparser::parse(bare).map(|colour| opaque(&colour)).map_err(|_| {
        let shown: String = word.chars().take(40).collect();
        Error::Input(format!("`{shown}` is not a colour"))
    })
}

pub fn parse(text: &str) -> Result<Vec<Srgb>> {
    let lines: Vec<(usize, Vec<&str>)> =
        (1..).zip(text.lines().map(words)).filter(|(_, words)| !words.is_empty()).collect();
    let titles = lines.iter().take(lines.len().saturating_sub(1)).take_while(|(_, words)| is_title(words)).count();

    // Eight bare digits are Paint.NET's AARRGGBB, unless they are plainly CSS's opaque RRGGBBAA.
    let is_long = |word: &str| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let long = || lines[titles..].iter().flat_map(|(_, words)| words).filter(|word| is_long(word));
    let alpha_first = long().all(|word| word[..2].eq_ignore_ascii_case("ff"))
        || !long().all(|word| word[6..].eq_ignore_ascii_case("ff"));

    let mut colours = Vec::new();
    for (number, words) in &lines[titles..] {
        for word in words {
            let read = colour(if alpha_first && is_long(word) { &word[2..] } else { word });
            colours.push(read.map_err(|cause| {
                if lines.len() > 1 { Error::Input(format!("line {number}: {cause}")) } else { cause }
            })?);
        }
    }
    Ok(colours)
}

/// A line's words, without its comment. Separators inside `rgb(…)` do not split.
fn words(line: &str) -> Vec<&str> {
    let line = line.split("//").next().unwrap_or_default().trim();
    let line = line.split("# ").next().unwrap_or_default();
    if line.starts_with(';') || line == "#" {
        return Vec::new();
    }
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth <= 0 && (c.is_whitespace() || ",;|\"'“”[]".contains(c))
    };
    line.split(separates).filter(|word| !word.is_empty()).collect()
}

/// Prose above the colours. A line of colours with a slip in it is no title: that must be reported.
fn is_title(words: &[&str]) -> bool {
    let is_attempt = |word: &&&str| {
        let (lower, digits) = (word.to_lowercase(), word.chars().filter(char::is_ascii_hexdigit).count());
        let near_a_name = || csscolorparser::NAMED_COLORS.keys().any(|name| is_slip_for(&lower, name.as_str()));
        (digits >= 4 && word.contains(|c: char| c.is_ascii_digit()) && (5..=9).contains(&word.len()))
            || colour(word).is_ok()
            || lower.starts_with("rgb")
            || near_a_name()
    };
    2 * words.iter().filter(is_attempt).count() <= words.len()
        && colour(words[0].trim_end_matches(char::is_alphabetic)).is_err()
        && words.iter().any(|word| !is_attempt(&word))
}
