//! Picks a background and accents from the theme file of a terminal, an editor or a desktop.

use std::collections::HashMap;

use super::entries::entries;
use super::entry::Entry;
use super::roles::{Rank, Role, mentions_background, role_of};
use super::spelling::Word;
use super::theme_values::{Values, is_literal};
use super::{Palette, Srgb, css, list, theme};
use crate::error::{Error, Result};

/// The end of every refusal of a file that may be a theme.
pub const FORMATS: &str = "themes are read from JSON, TOML, YAML, INI, CSS, X resources and lines of `name colour`, \
    or can be written as theme(BACKGROUND ACCENT …)";

const ANSI_ACCENTS: [u8; 12] = [1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14];
/// The last of base16's eight is a brown for things that are deprecated.
const BASE_ACCENTS: [u8; 7] = [8, 9, 10, 11, 12, 13, 14];
/// A file with this many of a terminal's sixteen colours takes its accents from them.
const SOME_OF_SIXTEEN: usize = 4;
/// With this many, the first of them is the background if the file names none.
const MOST_OF_SIXTEEN: usize = 14;
/// A file that gives this many roles two different values holds several themes.
const MANY_CLASHES: usize = 6;

/// `None` if `text` is not a theme. A list whose labels happen to be `red` or `color1` is not one.
pub fn parse(text: &str) -> Option<Result<Palette>> {
    let entries = entries(text);
    let file = ThemeFile::new(&entries);
    let is_a_set = file.count(Role::Ansi) >= SOME_OF_SIXTEEN || file.is_base16();
    // CSS for a gradient usually sets `background`, often with a plain colour as a fallback.
    if text.to_ascii_lowercase().contains("-gradient(") && !is_a_set && file.get(Role::Foreground).is_none() {
        return None;
    }
    let palette = match file.background() {
        background if file.inherits(background) => Err(Error::input(
            "this theme inherits colours from another file, which is not read; give that file, or name a `background`",
        )),
        Some(background) => file.palette(background),
        None if names_a_background(&entries, text) => {
            Err(Error::input("it is not clear which colour is the main background; name that one `background`"))
        }
        None => return None,
    };
    Some(palette.map_err(|cause| Error::Input(format!("{cause}; {FORMATS}"))))
}

fn names_a_background(entries: &[Entry], text: &str) -> bool {
    let is_named = |entry: &Entry| mentions_background(&entry.name) && is_literal(&entry.value);
    let code = css::without_comments(text).unwrap_or_default();
    // The second test finds labels in any layout that a list allows.
    entries.iter().any(is_named) || list::coloured_lines(&code).any(|line| mentions_background(&line.to_lowercase()))
}

struct ThemeFile<'a> {
    entries: &'a [Entry],
    values: Values<'a>,
    /// The entries that could fill each role, the best first.
    roles: HashMap<Role, Vec<(Rank, &'a Entry)>>,
}

impl<'a> ThemeFile<'a> {
    fn new(entries: &'a [Entry]) -> Self {
        let (values, mut roles) = (Values::new(entries), HashMap::<Role, Vec<_>>::new());
        // In reverse, so that the later of two equal lines wins, as it does in terminals.
        for entry in entries.iter().rev() {
            if let Some((role, rank)) = role_of(entry).filter(|_| !values.is_absent(entry)) {
                roles.entry(role).or_default().push((rank, entry));
            }
        }
        for candidates in roles.values_mut() {
            candidates.sort_by_cached_key(|(rank, entry)| (rank.unknown_sections, values.is_faint(entry), *rank));
        }
        Self { entries, values, roles }
    }

    fn candidates(&self, role: Role) -> &[(Rank, &'a Entry)] {
        self.roles.get(&role).map_or(&[], Vec::as_slice)
    }

    fn get(&self, role: Role) -> Option<&'a Entry> {
        self.candidates(role).first().map(|(_, entry)| *entry)
    }

    fn count(&self, role: fn(u8) -> Role) -> usize {
        (0..16).filter_map(|slot| self.get(role(slot))).count()
    }

    fn is_base16(&self) -> bool {
        self.count(Role::Base) >= MOST_OF_SIXTEEN
    }

    /// The role that holds the background.
    fn background(&self) -> Option<Role> {
        let is_global = |role| self.candidates(role).first().is_some_and(|(rank, _)| rank.unknown_sections == 0);
        // A section that is named after a program or a theme also has other colours. One for a widget has not.
        let is_beside_accents = |background: &Entry| {
            let accents = ANSI_ACCENTS.iter().filter_map(|&slot| self.get(Role::Ansi(slot)));
            let is_related = |accent: &&Entry| {
                // X resources may set `URxvt.background` beside `*color1`.
                let are_resources = background.name == "background" && accent.name.starts_with("color");
                are_resources || accent.sections.first() == background.sections.first()
            };
            accents.filter(is_related).count() >= SOME_OF_SIXTEEN
        };
        // Any list may have sixteen items, so a bare index does not count as colour 0.
        let is_terminal = self.get(Role::Ansi(0)).is_some_and(|black| black.name.parse::<u8>().is_err())
            && self.count(Role::Ansi) >= MOST_OF_SIXTEEN
            && self.get(Role::Ansi(16)).is_none();
        if is_global(Role::Background) || self.get(Role::Background).is_some_and(is_beside_accents) {
            Some(Role::Background)
        } else if self.is_base16() {
            Some(Role::Base(0))
        } else if is_global(Role::Surface) && is_global(Role::Text) {
            Some(Role::Surface)
        } else {
            is_terminal.then_some(Role::Ansi(0))
        }
    }

    /// Whether the file extends another theme, and leaves it to that one to say what the background is.
    fn inherits(&self, background_role: Option<Role>) -> bool {
        // Only the other theme knows which of `bg0`, `bg1` and so on it uses.
        let is_own = |entry: &'a Entry| entry.name != "bg0" && is_literal(self.values.resolved(&entry.value));
        self.entries.iter().any(|entry| entry.name == "inherits" && entry.sections.is_empty())
            && !background_role.and_then(|role| self.get(role)).is_some_and(is_own)
    }

    fn palette(&self, background_role: Role) -> Result<Palette> {
        if self.has_several_themes(background_role) {
            return Err(Error::input(
                "this holds more than one theme; copy the one that you want to a file of its own",
            ));
        }
        let entry = self.get(background_role).ok_or_else(|| Error::input("the theme has no background"))?;
        let background = self.values.colour(entry)?;
        let last_resort = if self.is_base16() { Role::Base(5) } else { Role::Ansi(15) };
        // The foreground only hints at a hue, so one that cannot be read is left out.
        let foreground = [Role::Foreground, Role::Text, last_resort]
            .into_iter()
            .find_map(|role| self.values.colour(self.get(role)?).ok());
        Palette::arranged(background, foreground, &self.accents(background)?)
    }

    fn has_several_themes(&self, background_role: Role) -> bool {
        // The entries that rank as high as the best one, but have another value.
        let rivals = |role: Role| {
            let candidates = self.candidates(role);
            let is_rival = move |(rank, entry): &&(Rank, &'a Entry)| {
                let (best_rank, best) = candidates[0];
                *rank == best_rank && self.values.resolved(&entry.value) != self.values.resolved(&best.value)
            };
            candidates.iter().filter(is_rival)
        };
        // As with a `[dark]` and a `[light]` section.
        let is_elsewhere = |(rank, entry): &(Rank, &Entry)| {
            rank.unknown_sections == 0 && self.get(background_role).is_some_and(|best| best.sections != entry.sections)
        };
        let slots = (0..16).flat_map(|slot| [Role::Ansi(slot), Role::Base(slot)]);
        rivals(background_role).any(is_elsewhere)
            || slots.filter(|&role| rivals(role).next().is_some()).count() >= MANY_CLASHES
    }

    fn accents(&self, background: Srgb) -> Result<Vec<Srgb>> {
        let colours = |roles: &[Role]| {
            roles.iter().filter_map(|&role| self.get(role)).map(|entry| self.values.colour(entry)).collect()
        };
        let has = |slot: u8| self.get(Role::Ansi(slot)).is_some();
        if self.is_base16() {
            colours(&BASE_ACCENTS.map(Role::Base))
        } else if ANSI_ACCENTS.into_iter().filter(|&slot| has(slot)).count() >= SOME_OF_SIXTEEN {
            // Some files number the sixteen from 1.
            let first = u8::from(!has(0) && has(16) && !has(17));
            colours(&ANSI_ACCENTS.map(|slot| Role::Ansi(slot + first)))
        } else if (0..3).all(|index| self.get(Role::Accent(index)).is_some()) {
            colours(&[0, 1, 2, 3].map(Role::Accent))
        } else {
            self.other_colours(background)
        }
    }

    /// The accents of a file that has no well-known names for them.
    fn other_colours(&self, background: Srgb) -> Result<Vec<Srgb>> {
        let is_meant_as_colour =
            |value: &str| is_literal(value) || (value.starts_with('#') && Word::of(value) == Word::Misspelt);
        let is_named_colour = |value: &str| csscolorparser::NAMED_COLORS.contains_key(value.into());
        let entries = self.entries.iter().filter(|entry| {
            (is_meant_as_colour(&entry.value) || is_named_colour(self.values.resolved(&entry.value)))
                && !self.values.is_absent(entry)
        });
        let colours = entries.map(|entry| self.values.colour(entry)).collect::<Result<Vec<Srgb>>>()?;
        match theme::best_accents(background, colours) {
            accents if accents.is_empty() => Err(Error::input("this names a background, but no other colour")),
            accents => Ok(accents),
        }
    }
}
