//! Terminals' and desktops' theme files. Whatever the syntax, each gives values to well-known names.

use std::collections::HashMap;

use super::entries::{Entry, entries};
use super::{Palette, Srgb, spelling};
use crate::error::{Error, Result};

const ANSI_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const ANSI_ACCENTS: [u8; 12] = [1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14];
/// The last of base16's eight is a brown for things that are deprecated.
const BASE_ACCENTS: [u8; 7] = [8, 9, 10, 11, 12, 13, 14];
/// Sections that hold the main colours. Under any other, a name counts only if it is nowhere else.
const MAIN_SECTIONS: [&str; 8] = ["colors", "colours", "primary", "special", "normal", "bright", "palette", "schemes"];
/// Sections whose `background` or `red` is something else's.
const SIDE_SECTIONS: [&str; 8] = ["cursor", "selection", "search", "hints", "bar", "indicator", "dim", "tab"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Background,
    Foreground,
    Ansi(u8),
    Base(u8),
}

impl Role {
    fn of(Entry { sections, name, .. }: &Entry) -> Option<Self> {
        let is_aside = |section: &String| section.split(['_', '-']).any(|word| SIDE_SECTIONS.contains(&word));
        let numbered = |prefix: &str, radix: u32| u8::from_str_radix(name.strip_prefix(prefix)?, radix).ok();
        let (is_bright, plain) = match name.strip_prefix("bright") {
            Some(plain) => (true, plain.trim_start_matches(['_', '-'])),
            None => (sections.iter().any(|section| section == "bright"), name.as_str()),
        };
        let named = ANSI_NAMES.iter().position(|&known| known == plain || (known, plain) == ("magenta", "purple"));
        match name.as_str() {
            _ if sections.iter().any(is_aside) => None,
            "background" => Some(Self::Background),
            "foreground" => Some(Self::Foreground),
            _ => (named.map(|index| Self::Ansi(index as u8 + 8 * u8::from(is_bright))))
                .or(numbered("color", 10).map(Self::Ansi))
                .or(numbered("base", 16).filter(|_| name.len() == "base00".len()).map(Self::Base)),
        }
    }
}

/// `None` if `text` is no theme. A list whose labels happen to be `red` or `color1` is none.
pub fn parse(text: &str) -> Option<Result<Palette>> {
    let (entries, mut roles, mut clashes) = (entries(text), HashMap::<Role, &Entry>::new(), 0);
    let distance = |entry: &Entry| entry.sections.iter().filter(|name| !MAIN_SECTIONS.contains(&name.as_str())).count();
    for (role, entry) in entries.iter().filter_map(|entry| Some((Role::of(entry)?, entry))) {
        let known = roles.entry(role).or_insert(entry);
        clashes += usize::from(distance(known) == distance(entry) && known.value != entry.value);
        // As in the terminals themselves, the later of two lines wins.
        if distance(entry) <= distance(known) {
            *known = entry;
        }
    }
    let has = |role: Role| roles.contains_key(&role);
    let count = |role: fn(u8) -> Role| (0..16).map(role).filter(|&role| has(role)).count();
    let needed = match (has(Role::Background), has(Role::Foreground)) {
        (true, true) => 4,
        (true, false) => 8,
        (false, _) if has(Role::Ansi(0)) && !has(Role::Ansi(16)) => 14,
        (false, _) => usize::MAX,
    };
    let is_base16 = count(Role::Base) >= 14;
    if !is_base16 && count(Role::Ansi) < needed {
        return None;
    } else if clashes >= 6 {
        return Some(Err(Error::input(
            "this holds more than one theme; copy the one that you want to a file of its own",
        )));
    }
    let colour = |role: Role| roles.get(&role).map(|entry| colour_of(entry)).transpose();
    let read = || {
        let (ground, ink, accents): (Role, Role, Vec<Role>) = match is_base16 {
            true => (Role::Base(0), Role::Base(5), BASE_ACCENTS.map(Role::Base).into()),
            false => (Role::Ansi(0), Role::Ansi(15), ANSI_ACCENTS.map(Role::Ansi).into()),
        };
        let either = |named: Role, usual: Role| colour(if has(named) { named } else { usual });
        let background =
            either(Role::Background, ground)?.ok_or_else(|| Error::input("the theme has no background"))?;
        let accents = accents.into_iter().filter_map(|role| colour(role).transpose()).collect::<Result<Vec<Srgb>>>()?;
        Palette::arranged(background, either(Role::Foreground, ink)?, &accents)
    };
    Some(read())
}

fn colour_of(Entry { name, value, .. }: &Entry) -> Result<Srgb> {
    // X's own spelling, and urxvt's opacity in front.
    let value = value.rsplit(']').next().unwrap_or_default();
    let hex =
        value.strip_prefix("rgb:").map(|channels| channels.split('/').map(|digits| digits.chars().cycle().take(2)));
    let word = hex.map_or(value.into(), |channels| "#".chars().chain(channels.flatten()).collect::<String>());
    spelling::colour(&word).map_err(|cause| Error::Input(format!("`{name}`: {cause}")))
}
