//! What the slides of `scaling`, `divergence` and `bandwidth` share: the back ends' names, the chart, a line on what
//! was timed, and the conclusion.

use egui::Rect;

use super::figure::{Figure, Style, column, rows};
use super::{QUIET, bandwidth, card, divergence, load, scaling};
use crate::overlay::colour_of;
use crate::talk::conclusion::conclusion;
use crate::talk::experiment::{Experiment, Table};

const LEGEND: f32 = 50.0;
const NOTE: f32 = 36.0;
const CONCLUSION: f32 = 120.0;

pub fn draw(figure: &mut Figure, experiment: Experiment, table: &Table, body: Rect) {
    // Each returns its line on what was timed.
    let draw_chart: fn(&mut Figure, &Table, Rect) -> String = match experiment {
        Experiment::Load => return load::draw(figure, table, body),
        Experiment::Scaling => scaling::draw,
        Experiment::Divergence => divergence::draw,
        Experiment::Bandwidth => bandwidth::draw,
    };
    let (sentence, style) = (conclusion(experiment, table), Style::new(46.0).bold().wrapped());
    if table.rows.is_empty() {
        let area = card(figure, body, CONCLUSION);
        return figure.text(area, sentence, style.align(egui::Align::Center));
    }
    let area = card(figure, body, 860.0);
    let chart_height = area.height() - LEGEND - NOTE - CONCLUSION - 24.0;
    let [legend, _, chart, _, note, _, last] = rows(area, [LEGEND, 10.0, chart_height, 6.0, NOTE, 8.0, CONCLUSION]);
    for (index, row) in table.rows.iter().enumerate() {
        let place = column(legend, index, table.rows.len().max(2));
        let (name, device) = place.split_left_right_at_x(place.left() + 116.0);
        figure.text(name, row.method.name(), Style::new(40.0).bold().colour(colour_of(row.method.kind)));
        figure.text(device.with_max_x(device.right() - 16.0), &row.device, Style::new(24.0).colour(QUIET).cut_short());
    }
    let timed = draw_chart(figure, table, chart);
    figure.text(note, timed, Style::new(25.0).colour(QUIET));
    figure.text(last, if table.is_whole() { &sentence } else { "Measuring…" }, style);
}
