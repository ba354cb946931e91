//! Telling the text formats of palettes apart by their contents, and reading those with a structure.

use super::{Line, Palette, Srgb, css, gimp_gradient, list, spelling, theme_file};
use crate::error::{Error, Result};

pub fn parse(text: &str) -> Result<Palette> {
    let lower = text.to_ascii_lowercase();
    let lines = || (1..).zip(lower.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let after =
        |header: &str| Some(lines().skip(1 + lines().position(|(_, line)| line == header)?).collect::<Vec<_>>());
    if let Some(lines) = after("gimp palette") {
        let is_colour =
            |(_, line): &&Line| !["#", "name:", "columns:", "channels:"].iter().any(|start| line.starts_with(start));
        return Palette::even(lines.iter().filter(is_colour).map(decimal_row).collect::<Result<_>>()?);
    } else if let Some(lines) = after("jasc-pal") {
        return jasc(&lines);
    } else if let Some(lines) = after("gimp gradient") {
        return gimp_gradient::parse(&lines);
    }
    spelling::check_nesting(text)?;
    if let Some(theme) = theme_file::parse(text) {
        return theme;
    }
    let code = css::without_comments(text)?;
    if let Some((_, arguments)) = code.to_ascii_lowercase().split_once("-gradient(") {
        return css::gradient(arguments);
    }
    if let Some(arguments) = code.trim().to_ascii_lowercase().strip_prefix("theme(") {
        let inside = arguments.strip_suffix(')').ok_or_else(|| Error::input("the theme has no closing parenthesis"))?;
        return Palette::written_theme(inside);
    }
    let is_paint_net = lines().any(|(_, line)| line.starts_with(';') && line.contains("paint.net"));
    // Beside colours, a link only says where they once came from.
    match lower.split_once("coolors.co/").filter(|_| !list::has_numbered_colour(&code)) {
        Some((_, path)) => coolors_link(path),
        None => list::parse(&code, is_paint_net).and_then(Palette::even).map_err(|cause| {
            let may_be_a_theme = lines().count() > 1 && text.contains(['=', ':', '<', '{']);
            if may_be_a_theme { Error::Input(format!("{cause}; {}", theme_file::FORMATS)) } else { cause }
        }),
    }
}

fn coolors_link(path: &str) -> Result<Palette> {
    let colours =
        path.split(['?', '#', '\n']).next().unwrap_or_default().trim().trim_end_matches('/').rsplit('/').next();
    Palette::from_words(&colours.unwrap_or_default().split('-').collect::<Vec<_>>()).map_err(|cause| {
        Error::Input(format!("{cause}; links are not fetched, so the colours must be in the link itself"))
    })
}

/// `255 128 0`, and perhaps a name.
fn decimal_row(&(number, line): &Line) -> Result<Srgb> {
    let channels: Option<Vec<u8>> = line.split_whitespace().take(3).map(|word| word.parse::<u8>().ok()).collect();
    channels
        .and_then(|channels| channels.try_into().ok())
        .ok_or_else(|| Error::Input(format!("line {number}: expected three numbers from 0 to 255")))
}

fn jasc(lines: &[Line]) -> Result<Palette> {
    let [_version, (number, count), rows @ ..] = lines else {
        return Err(Error::input("the JASC palette is cut short"));
    };
    if count.parse::<usize>() != Ok(rows.len()) {
        return Err(Error::Input(format!("line {number}: the count is {count}, but {} colours follow", rows.len())));
    }
    Palette::even(rows.iter().map(decimal_row).collect::<Result<_>>()?)
}
