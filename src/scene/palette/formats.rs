//! Telling the text formats of palettes apart by their contents, and reading those with a structure.

use colorgrad::{Color, GimpGradient, Gradient, GradientBuilder, LinearGradient};

use super::{Palette, Srgb, list, opaque};
use crate::error::{Error, Result};

/// A curved GIMP segment becomes this many straight ones.
const CURVE_STEPS: usize = 16;

pub fn parse(text: &str) -> Result<Palette> {
    let lower = text.to_ascii_lowercase();
    // Numbered from 1, trimmed, and without blank ones.
    let lines = || (1..).zip(lower.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let after =
        |header: &str| Some(lines().skip(1 + lines().position(|(_, line)| line == header)?).collect::<Vec<_>>());
    if let Some(lines) = after("gimp palette") {
        let is_colour = |(_, line): &&(usize, &str)| {
            !["#", "name:", "columns:", "channels:"].iter().any(|start| line.starts_with(start))
        };
        Palette::even(lines.iter().filter(is_colour).map(decimal_row).collect::<Result<_>>()?)
    } else if let Some(lines) = after("jasc-pal") {
        jasc(&lines)
    } else if let Some(lines) = after("gimp gradient") {
        gimp_gradient(&lines)
    } else if let Some((_, arguments)) = lower.split_once("-gradient(") {
        css_gradient(arguments)
    } else if let Some((_, path)) = lower.split_once("coolors.co/") {
        let colours =
            path.split(['?', '#', '\n']).next().unwrap_or_default().trim().trim_end_matches('/').rsplit('/').next();
        Palette::from_words(&colours.unwrap_or_default().split('-').collect::<Vec<_>>()).map_err(|cause| {
            Error::Input(format!("{cause}; links are not fetched, so the colours must be in the link itself"))
        })
    } else {
        Palette::even(list::parse(text)?)
    }
}

/// `255 128 0`, and perhaps a name.
fn decimal_row(&(number, line): &(usize, &str)) -> Result<Srgb> {
    let channels: Option<Vec<u8>> = line.split_whitespace().take(3).map(|word| word.parse::<u8>().ok()).collect();
    channels
        .and_then(|channels| channels.try_into().ok())
        .ok_or_else(|| Error::Input(format!("line {number}: expected three numbers from 0 to 255")))
}

fn jasc(lines: &[(usize, &str)]) -> Result<Palette> {
    let [_version, (number, count), rows @ ..] = lines else {
        return Err(Error::input("the JASC palette is cut short"));
    };
    if count.parse::<usize>() != Ok(rows.len()) {
        return Err(Error::Input(format!("line {number}: the count is {count}, but {} colours follow", rows.len())));
    }
    Palette::even(rows.iter().map(decimal_row).collect::<Result<_>>()?)
}

fn gimp_gradient(lines: &[(usize, &str)]) -> Result<Palette> {
    let lines: Vec<_> = lines.iter().filter(|(_, line)| !line.starts_with("name:") && !line.starts_with('#')).collect();
    let Some(((_, count), segments)) = lines.split_first() else {
        return Err(Error::input("the GIMP gradient is cut short"));
    };
    if count.parse::<usize>() != Ok(segments.len()) {
        return Err(Error::Input(format!(
            "the GIMP gradient announces {count} segments, but {} follow",
            segments.len()
        )));
    }
    let mut stops = Vec::new();
    for (number, line) in segments {
        let refuse = || Error::Input(format!("line {number}: not a gradient segment"));
        let values: Option<Vec<f32>> =
            line.split_whitespace().map(|word| word.parse().ok().filter(|value: &f32| value.is_finite())).collect();
        let values = values
            .filter(|values| values.len() >= 13 && values[..3].is_sorted() && values[0] >= 0.0 && values[2] <= 1.0)
            .ok_or_else(refuse)?;
        let (left, middle, right) = (values[0], values[1], values[2]);
        let end = |first: usize| opaque(&Color::new(values[first], values[first + 1], values[first + 2], 1.0).clamp());
        stops.push((left.into(), end(3)));
        if values[11..13] != [0.0, 0.0] || (2.0 * middle - left - right).abs() > 1e-4 {
            // The library draws the curve; it is given this one segment, stretched over [0, 1].
            let rest: Vec<String> = values[3..].iter().map(f32::to_string).collect();
            let alone = format!(
                "GIMP Gradient\nName:\n1\n0 {} 1 {}",
                (middle - left) / (right - left).max(1e-6),
                rest.join(" ")
            );
            let curve =
                GimpGradient::new(alone.as_bytes(), &Color::new(0.0, 0.0, 0.0, 1.0), &Color::new(1.0, 1.0, 1.0, 1.0))
                    .map_err(|_| refuse())?;
            let shares = (1..CURVE_STEPS).map(|step| step as f32 / CURVE_STEPS as f32);
            stops
                .extend(shares.map(|share| ((left + share * (right - left)).into(), opaque(&curve.at(share).clamp()))));
        }
        stops.push((right.into(), end(7)));
    }
    Palette::positioned(stops)
}

/// `arguments` runs from just after the opening parenthesis.
fn css_gradient(arguments: &str) -> Result<Palette> {
    let mut depth = 1;
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    let end = arguments.find(closes).ok_or_else(|| Error::input("the gradient has no closing parenthesis"))?;
    let arguments = arguments[..end].split_whitespace().collect::<Vec<_>>().join(" ");
    let is_direction = |first: &str| {
        first.split(' ').any(|word| {
            ["to", "in", "at", "circle", "ellipse", "left", "right", "top", "bottom"].contains(&word)
                || ["deg", "grad", "rad", "turn"]
                    .iter()
                    .any(|unit| word.strip_suffix(unit).is_some_and(|angle| angle.parse::<f64>().is_ok()))
        })
    };
    let stops = arguments
        .split_once(',')
        .filter(|(first, _)| !first.contains('(') && is_direction(first))
        .map_or(&arguments[..], |(_, stops)| stops);
    let mut builder = GradientBuilder::new();
    builder
        .css(stops)
        .build::<LinearGradient>()
        .map_err(|_| Error::input("the gradient's stops must be colours, each with an optional percentage"))?;
    Palette::positioned(
        builder
            .get_positions()
            .iter()
            .map(|&position| position.into())
            .zip(builder.get_colors().iter().map(opaque))
            .collect(),
    )
}
