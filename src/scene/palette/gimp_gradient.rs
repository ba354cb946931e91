//! GIMP's gradients, whose segments may be curved, stepped, or turn round the colour wheel.

use colorgrad::{Color, GimpGradient, Gradient};

use super::{Line, POSITION_STEPS, Palette, Stop, levels, mixed, opaque};
use crate::error::{Error, Result};

/// A curve begins as this many straight pieces. Each is halved until it is within a level.
const FEWEST_PIECES: u32 = 16;
/// Files round their positions.
const SLACK: f32 = 1e-3;
/// Two more may say that an end takes GIMP's foreground colour. The colour saved with it stands.
const COLUMNS: usize = 13;

pub fn parse(lines: &[Line]) -> Result<Palette> {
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
    let (mut stops, mut reached): (Vec<Stop>, Option<f32>) = (Vec::new(), None);
    for (number, line) in segments {
        let refuse = || Error::Input(format!("line {number}: not a gradient segment"));
        let values: Option<Vec<f32>> =
            line.split_whitespace().map(|word| word.parse().ok().filter(|value: &f32| value.is_finite())).collect();
        let values = values
            .filter(|values| values.len() >= COLUMNS && values[..3].is_sorted() && values[0] >= 0.0 && values[2] <= 1.0)
            .ok_or_else(refuse)?;
        let (left, middle, right) = (values[0], values[1], values[2]);
        if reached.replace(right).is_some_and(|reached| (left - reached).abs() > SLACK) {
            return Err(Error::Input(format!("line {number}: this segment does not begin where the last one ends")));
        }
        let end = |first: usize| opaque(&Color::new(values[first], values[first + 1], values[first + 2], 1.0).clamp());
        let ends = [(left.into(), end(3)), (right.into(), end(7))];
        stops.push(ends[0]);
        if values[11..COLUMNS] != [0.0, 0.0] || (2.0 * middle - left - right).abs() > 1e-4 {
            follow(&stretched(&values).ok_or_else(refuse)?, ends, &mut stops);
        }
        stops.push(ends[1]);
    }
    Palette::positioned(stops)
}

/// One segment over [0, 1], for the library to draw.
fn stretched(segment: &[f32]) -> Option<GimpGradient> {
    let middle = (segment[1] - segment[0]) / (segment[2] - segment[0]).max(1e-6);
    let rest: Vec<String> = segment[3..COLUMNS].iter().map(f32::to_string).collect();
    let alone = format!("GIMP Gradient\nName:\n1\n0 {middle} 1 {}", rest.join(" "));
    GimpGradient::new(alone.as_bytes(), &Color::default(), &Color::default()).ok()
}

/// Adds the stops between `left` and `right`, more of them at corners and edges.
fn follow(curve: &GimpGradient, [left, right]: [Stop; 2], stops: &mut Vec<Stop>) {
    let width = right.0 - left.0;
    let at = |share: f64| (left.0 + share * width, opaque(&curve.at(share as f32).clamp()));
    // Shares of the width that are still to be reached, the nearest last.
    let mut ahead: Vec<f64> =
        (1..=FEWEST_PIECES).rev().map(|piece| f64::from(piece) / f64::from(FEWEST_PIECES)).collect();
    let (mut share, mut last) = (0.0, left);
    while let Some(&next) = ahead.last() {
        let (middle, end) = (0.5 * (share + next), if next == 1.0 { right } else { at(next) });
        let (straight, curved) = (levels(mixed(last.1, end.1, 0.5)), at(middle).1);
        let is_off = (0..3).any(|channel| straight[channel].abs_diff(curved[channel]) > 1);
        if is_off && (next - share) * width > 1.0 / POSITION_STEPS {
            ahead.push(middle);
        } else {
            ahead.pop();
            (share, last) = (next, end);
            stops.push(end);
        }
    }
}
