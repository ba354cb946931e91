//! The ladder's chart: a bar for each back end's field and transfer.

use egui::{Align, Color32, Rect, vec2};

use super::QUIET;
use super::axis::{self, Axis};
use super::figure::{Figure, Style, band, columns};
use crate::backend::Method;
use crate::overlay::colour_of;
use crate::talk::{BUDGET_MS, Ladder};
use crate::timing::{format_ms, format_times};

const HEADINGS: f32 = 40.0;
const ROW: f32 = 104.0;
const NOTE: f32 = 34.0;
const DETAILS: [&str; 5] = ["field", "transfer", "look", "present", "joules"];

#[derive(Clone, Copy, Debug, Default)]
pub struct ChartView {
    pub has_details: bool,
    pub is_linear: bool,
}

pub fn height(rows: usize) -> f32 {
    HEADINGS + rows as f32 * ROW + axis::HEIGHT + NOTE
}

/// `work` names what was timed. Leaves room for `planned` rungs, so that nothing moves as they come.
pub fn draw(figure: &mut Figure, ladder: &Ladder, work: &str, planned: usize, view: ChartView, area: Rect) {
    let has_joules = view.has_details && ladder.rungs.iter().any(|rung| rung.joules.is_some());
    let has_present = view.has_details && ladder.rungs.iter().any(|rung| rung.stages[3].count() > 0);
    let is_shown = [view.has_details, view.has_details, view.has_details, has_present, has_joules];
    let [a, b, c, d, e] = is_shown.map(|is_shown| if is_shown { 0.067 } else { 0.0 });
    let [large, factor] = if view.has_details { [0.15, 0.1] } else { [0.21, 0.0] };
    let shares = [0.225, 0.775 - large - factor - a - b - c - d - e, large, factor, a, b, c, d, e];
    let top = area.top() + if view.has_details { HEADINGS } else { 0.0 };
    let rows = area.with_min_y(top).with_max_y(area.bottom() - axis::HEIGHT - NOTE);
    let row_height = rows.height() / planned.max(ladder.rungs.len()).max(1) as f32;

    let small = Style::new(25.0).colour(QUIET).align(Align::Max);
    let headings = columns(band(area, area.top(), HEADINGS), shares);
    for (place, heading) in headings[3..].iter().zip(["speed-up"].iter().chain(&DETAILS)) {
        figure.text(*place, if place.is_positive() { heading } else { "" }, small);
    }
    let plot = columns(rows, shares)[1];
    let axis = if view.is_linear { Axis::linear(ladder, plot) } else { Axis::logarithmic(ladder, plot) };
    axis.draw(figure);
    for (index, rung) in ladder.rungs.iter().enumerate() {
        let [name, bar, total, speed_up, details @ ..] =
            columns(band(rows, rows.top() + index as f32 * row_height, row_height), shares);
        let (colour, bar) = (colour_of(rung.method.kind), bar.shrink2(vec2(0.0, 0.2 * row_height)));
        label(figure, name, rung.method, &rung.device);
        let large = Style::new(if view.has_details { 48.0 } else { 68.0 }).bold().align(Align::Max);
        figure.text(total, rung.ms().map_or("…".into(), |ms| format!("{} ms", format_ms(ms))), large);
        if let Some(ms) = rung.ms() {
            figure.fill(bar.with_max_x(axis.x(ms).max(bar.left() + 2.0)), colour);
            let words = if axis.holds(ms) { "" } else { "off the chart »" };
            figure.text(bar.shrink2(vec2(12.0, 0.0)), words, Style::new(32.0).colour(Color32::BLACK).align(Align::Max));
        }
        let [field, transfer, look, present] = rung.medians();
        let detail = Style::new(30.0).align(Align::Max);
        for (place, value) in details.into_iter().zip([field, transfer, look, present, rung.joules]) {
            figure.text(place, value.filter(|_| place.is_positive()).map(format_ms).unwrap_or_default(), detail);
        }
        let factor = ladder.speed_up(rung).filter(|_| view.has_details).map(format_times);
        figure.text(speed_up, factor.unwrap_or_default(), Style { size: 36.0, colour, ..large });
    }
    axis.draw_budget(figure);
    let [width, height] = ladder.size;
    let note = [
        &*format!("{work}, {width}×{height}: field and transfer, median."),
        if view.is_linear { " Linear axis." } else { " Each line is ten times the last." },
        if axis.holds(BUDGET_MS) { " Red is 60 Hz." } else { "" },
        if has_joules { " Joules a frame above idle." } else { "" },
    ];
    figure.text(area.with_min_y(area.bottom() - NOTE), note.concat(), small.align(Align::Min));
}

/// A back end's name, over what it runs on.
pub fn label(figure: &mut Figure, place: Rect, method: Method, device: &str) {
    let (name, under) = place.shrink2(vec2(0.0, 2.0)).split_top_bottom_at_fraction(0.48);
    figure.text(name, method.name(), Style::new(40.0).bold().colour(colour_of(method.kind)));
    figure.text(under, device, Style::new(21.0).colour(QUIET).wrapped());
}
