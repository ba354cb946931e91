//! Single words as colours.

use std::collections::HashSet;

use super::{Srgb, opaque};
use crate::error::{Error, Result};
use crate::scene::table::{MAX_NESTING, is_typo_of, too_deep};

/// How likely it is that a word is meant as a colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    /// A colour written in numbers: `#f80`, `ff8800`, `rgb(…)`.
    Numbered,
    /// A valid colour that could also be part of a label: `gold`, `f80`, `facade`.
    Named,
    /// It looks like a colour in numbers, but is not valid: `#ff88zz`.
    Misspelt,
    Other,
}

impl Word {
    pub fn of(word: &str) -> Self {
        let lower = word.to_ascii_lowercase();
        let functions = ["rgb", "rgba", "hsl", "hsla", "hsv", "hsva", "hwb", "lab", "lch", "oklab", "oklch", "color"];
        let is_function = lower.split_once('(').is_some_and(|(name, _)| functions.contains(&name));
        let is_marked = is_function || lower.starts_with('#') || lower.starts_with("0x");
        let digits = word.chars().filter(char::is_ascii_hexdigit).count();
        let has_number = word.contains(|letter: char| letter.is_ascii_digit());
        match colour(word) {
            Ok(_) if is_marked || (digits == word.len() && digits >= 6 && !is_wordlike(word)) => Self::Numbered,
            Ok(_) => Self::Named,
            Err(_) if is_function || (is_marked && digits >= 2 && 2 * digits >= word.len() - 1) => Self::Misspelt,
            Err(_) if has_number && (5..=9).contains(&word.len()) && digits + 2 >= word.len() && digits >= 4 => {
                Self::Misspelt
            }
            Err(_) => Self::Other,
        }
    }
}

/// Hex digits that could be English, like `decade`; but not `ffeedd` or `fafafa`.
pub fn is_wordlike(word: &str) -> bool {
    let letters = word.to_ascii_lowercase().into_bytes();
    letters.iter().all(|letter| (b'a'..=b'f').contains(letter))
        && letters.iter().collect::<HashSet<_>>().len() >= 3
        && letters[0] != letters[1]
}

pub fn is_near_a_name(word: &str) -> bool {
    let lower = word.to_lowercase();
    csscolorparser::NAMED_COLORS
        .keys()
        .any(|name| name.as_str().len().abs_diff(lower.len()) <= 2 && is_typo_of(&lower, name.as_str()))
}

fn without_0x(word: &str) -> &str {
    word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word)
}

pub fn colour(word: &str) -> Result<Srgb> {
    let word = word.trim();
    // "255 128 100" would otherwise pass for three short hex colours.
    if matches!(word.len(), 3 | 4)
        && word.bytes().all(|byte| byte.is_ascii_digit())
        && word.bytes().any(|byte| byte != word.as_bytes()[0])
    {
        return Err(Error::Input(format!(
            "`{word}` is ambiguous: write #{word} for hex, or rgb(…) for decimal channels"
        )));
    }
    css_colour(word).map(|colour| opaque(&colour)).ok_or_else(|| Error::Input(format!("`{word:.40}` is not a colour")))
}

pub fn css_colour(word: &str) -> Option<csscolorparser::Color> {
    check_nesting(word).ok()?;
    csscolorparser::parse(without_0x(word)).ok()
}

/// The parsers of colours and gradients recurse at each bracket, and could overflow the stack.
pub fn check_nesting(text: &str) -> Result<()> {
    let (mut depth, mut line) = (0_usize, 1);
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' => line += 1,
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Error::Input(format!("line {line}: {}", too_deep())));
        }
    }
    Ok(())
}

/// Colours that were written together, and so have any alpha at the same end.
pub fn colours(words: &[&str], is_paint_net: bool) -> Result<Vec<Srgb>> {
    let eight =
        |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 8 && !digits.starts_with('+'));
    let bare: Vec<u32> = words.iter().filter_map(|word| eight(without_0x(word.trim()))).collect();
    let hashed: Vec<u32> = words.iter().filter_map(|word| eight(word.trim().strip_prefix('#')?)).collect();
    let odd_ends: HashSet<u8> =
        hashed.iter().map(|&value| value as u8).filter(|end| ![0, 0x80, 0xff].contains(end)).collect();
    if odd_ends.len() >= 2 && hashed.iter().all(|value| value >> 24 == 0xff) {
        return Err(Error::input("to CSS these are #RRGGBBAA, but they look like #AARRGGBB; write six digits each"));
    }
    let is_alpha_first = is_paint_net || has_alpha_first(&bare)?;
    let read = |word: &&str| match eight(without_0x(word.trim())).map(u32::to_be_bytes) {
        Some([_, red, green, blue]) if is_alpha_first => Ok([red, green, blue]),
        _ => colour(word),
    };
    words.iter().map(read).collect()
}

/// Alpha is the end that is always opaque; failing that, the end that is always the same.
fn has_alpha_first(values: &[u32]) -> Result<bool> {
    let [firsts, lasts] = [24, 0].map(|shift| values.iter().map(|value| (value >> shift) as u8).collect::<Vec<_>>());
    let opaque = |ends: &[u8]| ends.iter().filter(|&&end| end == 0xff).count();
    let is_constant = |ends: &[u8]| ends.iter().all(|&end| end == ends[0] && end != 0);
    let evidence = |ends: &[u8]| (opaque(ends) == ends.len(), is_constant(ends), opaque(ends));
    if evidence(&firsts) == evidence(&lasts) && !is_constant(&firsts) {
        return Err(Error::input("eight hex digits may be AARRGGBB or RRGGBBAA, and these could be either; write six"));
    }
    Ok(evidence(&firsts) >= evidence(&lasts))
}
