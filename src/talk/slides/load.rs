//! The load's table: which back end fits which load into a frame.

use egui::{Color32, Rect, vec2};

use super::figure::{Figure, Style, band, column};
use super::{QUIET, card, chart};
use crate::overlay::colour_of;
use crate::talk::experiment::{BUDGET_MS, Cell, Table};
use crate::timing::format_ms;

const HEADINGS: f32 = 80.0;
const ROW: f32 = 92.0;
const NOTE: f32 = 38.0;
const NAMES: f32 = 360.0;

pub fn draw(figure: &mut Figure, Table { columns, rows }: &Table, body: Rect) {
    let area = card(figure, body, HEADINGS + rows.len() as f32 * ROW + NOTE);
    let column =
        |row: Rect, load| column(row.with_min_x(row.left() + NAMES), load, columns.len()).shrink2(vec2(6.0, 5.0));
    for (index, work) in columns.iter().enumerate() {
        let (above, below) = column(band(area, area.top(), HEADINGS), index).split_top_bottom_at_fraction(0.56);
        figure.text(above, work.size_name(), Style::centred(36.0).bold());
        figure.text(below, format!("{} octaves", work.octaves), Style::centred(26.0).colour(QUIET));
    }
    let row_height = (area.height() - HEADINGS - NOTE) / rows.len().max(1) as f32;
    for (index, row) in rows.iter().enumerate() {
        let place = band(area, area.top() + HEADINGS + index as f32 * row_height, row_height);
        chart::label(figure, place.with_max_x(place.left() + NAMES), row.method, &row.device);
        for (load, &cell) in row.cells.iter().enumerate() {
            let (text, style) = match (cell.ms(), cell) {
                (Some(ms), _) if ms <= BUDGET_MS => {
                    figure.fill(column(place, load), colour_of(row.method.kind));
                    (format_ms(ms), Style::centred(44.0).bold().colour(Color32::BLACK))
                }
                (Some(ms), _) => (format_ms(ms), Style::centred(44.0)),
                (_, Cell::Measuring) => ("…".into(), Style::centred(44.0)),
                (_, Cell::TooLarge) => ("too large".into(), Style::centred(28.0).colour(QUIET)),
                _ => ("–".into(), Style::centred(44.0).colour(QUIET)),
            };
            figure.text(column(place, load), text, style);
        }
    }
    let note = format!("One field and its transfer, in ms. Filled: fits in {BUDGET_MS:.1} ms.  –: not tried.");
    figure.text(area.with_min_y(area.bottom() - NOTE), note, Style::new(25.0).colour(QUIET));
}
