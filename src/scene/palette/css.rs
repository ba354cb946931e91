//! CSS's gradients and comments.

use colorgrad::{GradientBuilder, LinearGradient};

use super::{Palette, opaque};
use crate::error::{Error, Result};

/// Any of these makes a gradient's first argument its shape or direction.
const GEOMETRY: [&str; 15] = [
    "to",
    "in",
    "at",
    "from",
    "circle",
    "ellipse",
    "left",
    "right",
    "top",
    "bottom",
    "center",
    "closest-side",
    "closest-corner",
    "farthest-side",
    "farthest-corner",
];
const UNITS: [&str; 10] = ["deg", "grad", "rad", "turn", "%", "px", "rem", "em", "vw", "vh"];

/// Without `/* … */`, and without the lines that are comments. Every line stays where it was.
pub fn without_comments(text: &str) -> Result<String> {
    let (mut code, mut is_inside) = (String::new(), false);
    for mut line in text.lines() {
        if !is_inside && ["//", "# ", ";"].iter().any(|mark| line.trim_start().starts_with(mark)) {
            line = "";
        }
        while let Some((before, after)) = line.split_once(if is_inside { "*/" } else { "/*" }) {
            code += if is_inside { " " } else { before };
            line = after;
            is_inside = !is_inside;
        }
        code += if is_inside { "" } else { line };
        code.push('\n');
    }
    if is_inside { Err(Error::input("a `/*` comment is never closed")) } else { Ok(code) }
}

/// `arguments` is in lower case, and runs from just after the opening parenthesis.
pub fn gradient(arguments: &str) -> Result<Palette> {
    let mut depth = 1;
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    let end = arguments.find(closes).ok_or_else(|| Error::input("the gradient has no closing parenthesis"))?;
    let arguments = arguments[..end].split_whitespace().collect::<Vec<_>>().join(" ");
    let is_measure = |word: &str| {
        word == "0"
            || UNITS.iter().any(|unit| word.strip_suffix(unit).is_some_and(|number| number.parse::<f64>().is_ok()))
    };
    let is_geometry = |first: &str| {
        first.split_whitespace().any(|word| GEOMETRY.contains(&word)) || first.split_whitespace().all(is_measure)
    };
    let stops = arguments
        .split_once(',')
        .filter(|(first, _)| !first.contains('(') && is_geometry(first))
        .map_or(&arguments[..], |(_, stops)| stops);
    let mut builder = GradientBuilder::new();
    builder
        .css(stops)
        .build::<LinearGradient>()
        .map_err(|_| Error::input("the gradient's stops must be colours, each with an optional percentage"))?;
    let positions = builder.get_positions().iter().map(|&position| f64::from(position));
    Palette::positioned(positions.zip(builder.get_colors().iter().map(opaque)).collect())
}
