//! The labels of the race's and the proof's strips.

use egui::{Color32, Rect, pos2, vec2};

use super::figure::{Figure, Style, band};
use super::{BACKING, QUIET};
use crate::overlay::colour_of;
use crate::talk::{Show, Strip};
use crate::timing::format_ms;

const NAME: f32 = 62.0;
const DEVICE: f32 = 62.0;
const FIGURE: f32 = 58.0;

pub fn draw(figure: &mut Figure, strips: &[Strip], show: Show, body: Rect) {
    let width = body.width() / strips.len() as f32;
    for (index, strip) in strips.iter().enumerate() {
        let figures = figures(strip, show);
        let (left, height) = (body.left() + index as f32 * width, NAME + DEVICE + FIGURE * figures.len() as f32 + 26.0);
        // In the proof a line would hide the very seam that it asks about.
        if index > 0 && show != Show::Proof {
            figure.line([pos2(left, body.top()), pos2(left, body.bottom())], 5.0, Color32::BLACK);
        }
        let card = Rect::from_min_size(pos2(left + 8.0, body.bottom() - height - 14.0), vec2(width - 16.0, height));
        let (colour, words) = (colour_of(strip.kind), card.shrink(14.0));
        figure.fill(card, BACKING);
        figure.fill(band(card, card.top(), 8.0), colour);
        figure.text(band(words, words.top(), NAME), strip.kind.name(), Style::new(54.0).bold().colour(colour));
        let device = match strip.stands_in_for {
            Some(failed) => format!("in place of {}, which failed; {}", failed.name(), strip.device),
            None => strip.device.clone(),
        };
        figure.text(band(words, words.top() + NAME, DEVICE), device, Style::new(25.0).colour(QUIET).wrapped());
        for (line, text) in figures.iter().enumerate() {
            figure.text(
                band(words, words.top() + NAME + DEVICE + line as f32 * FIGURE, FIGURE),
                text,
                Style::new(48.0).bold(),
            );
        }
    }
}

fn figures(strip: &Strip, show: Show) -> Vec<String> {
    let figures = match show {
        Show::Race => vec![
            strip.field_ms.map(|ms| format!("{} ms", format_ms(ms))),
            strip.fields_per_second.map(|rate| format!("{rate:.0$} fields/s", usize::from(rate < 9.95))),
        ],
        Show::Difference => vec![strip.max_error.map(max_error)],
        _ => Vec::new(),
    };
    figures.into_iter().map(|figure| figure.unwrap_or("…".into())).collect()
}

pub fn max_error(error: f32) -> String {
    if error == 0.0 { "max error 0".into() } else { format!("max error {error:.1e}") }
}
