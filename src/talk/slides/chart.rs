//! The ladder's chart: a bar for each back end's field time, on a logarithmic axis.

use egui::{Align, Color32, Rect, pos2, vec2};

use super::QUIET;
use super::figure::{Figure, Style, band, columns};
use crate::backend::Method;
use crate::overlay::colour_of;
use crate::talk::{BUDGET_MS, Ladder, Rung};
use crate::timing::{format_count, format_ms};

const HEADINGS: f32 = 40.0;
const ROW: f32 = 96.0;
const AXIS: f32 = 36.0;
const NOTE: f32 = 34.0;

pub fn height(rows: usize) -> f32 {
    HEADINGS + rows as f32 * ROW + AXIS + NOTE
}

/// Leaves room for `planned` rungs, so that nothing moves as they come.
pub fn draw(figure: &mut Figure, ladder: &Ladder, planned: usize, area: Rect) {
    let has_joules = ladder.rungs.iter().any(|rung| rung.joules.is_some());
    let has_present = ladder.rungs.iter().any(|rung| rung.stages[3].count() > 0);
    let optional = [has_present, has_joules].map(|is_shown| if is_shown { 0.07 } else { 0.0 });
    let shares = [0.235, 0.41 - optional[0] - optional[1], 0.115, 0.1, 0.075, 0.065, optional[0], optional[1]];
    let rows = area.with_min_y(area.top() + HEADINGS).with_max_y(area.bottom() - AXIS - NOTE);
    let row_height = rows.height() / planned.max(ladder.rungs.len()).max(1) as f32;

    let small = Style::new(25.0).colour(QUIET).align(Align::Max);
    let headings = [
        "speed-up",
        "field ms",
        "transfer",
        "look",
        if has_present { "present" } else { "" },
        if has_joules { "joules" } else { "" },
    ];
    for (place, heading) in columns(band(area, area.top(), HEADINGS), shares)[2..].iter().zip(headings) {
        figure.text(*place, heading, small);
    }
    let axis = Axis::new(ladder, columns(rows, shares)[1]);
    axis.draw(figure);
    for (index, rung) in ladder.rungs.iter().enumerate() {
        let [name, bar, speed_up, field, rest @ ..] =
            columns(band(rows, rows.top() + index as f32 * row_height, row_height), shares);
        let (colour, [field_ms, transfer, look, present]) = (colour_of(rung.method.kind), rung.medians());
        label(figure, name, rung.method, &rung.device);
        if let Some(ms) = field_ms {
            figure.fill(bar.shrink2(vec2(0.0, 0.2 * row_height)).with_max_x(axis.x(ms)), colour);
        }
        let large = Style::new(44.0).bold().align(Align::Max);
        figure.text(speed_up, ladder.speed_up(rung).map(times).unwrap_or_default(), large.colour(colour));
        figure.text(field, field_ms.map_or("…".into(), format_ms), large);
        for (place, value) in rest.into_iter().zip([transfer, look, present, rung.joules]) {
            figure.text(place, value.map(format_ms).unwrap_or_default(), Style::new(30.0).align(Align::Max));
        }
    }
    axis.draw_budget(figure);
    let [width, height] = ladder.size;
    let joules = if has_joules { " Joules a frame above idle, where measurable." } else { "" };
    let note = format!(
        "{}, {width}×{height}. Medians in ms, one back end at a time; the red line is 60 Hz.{joules}",
        ladder.scene
    );
    figure.text(area.with_min_y(area.bottom() - NOTE), note, small.align(Align::Min));
}

/// A back end's name, over what it runs on.
pub fn label(figure: &mut Figure, place: Rect, method: Method, device: &str) {
    let (name, under) = place.shrink2(vec2(0.0, 2.0)).split_top_bottom_at_fraction(0.48);
    figure.text(name, method.name(), Style::new(40.0).bold().colour(colour_of(method.kind)));
    figure.text(under, device, Style::new(21.0).colour(QUIET).wrapped());
}

pub fn times(factor: f64) -> String {
    if factor < 9.95 { format!("{factor:.1}×") } else { format!("{}×", format_count(factor)) }
}

/// Whole powers of ten, from below the fastest to above the slowest.
struct Axis {
    plot: Rect,
    powers: [i32; 2],
}

impl Axis {
    fn new(ladder: &Ladder, plot: Rect) -> Self {
        let powers = || ladder.rungs.iter().filter_map(Rung::field_ms).map(|ms| ms.max(1e-4).log10());
        // From 0.01 ms to 100 at the least, so that the axis seldom moves as faster bars arrive.
        let lowest = powers().map(|power| (power - 0.15).floor() as i32).fold(-2, i32::min);
        Self { plot, powers: [lowest, powers().map(|power| power.ceil() as i32).fold(2, i32::max)] }
    }

    fn x(&self, ms: f64) -> f32 {
        let [lowest, highest] = self.powers.map(f64::from);
        self.plot.left() + self.plot.width() * ((ms.log10() - lowest) / (highest - lowest)).clamp(0.0, 1.0) as f32
    }

    fn draw(&self, figure: &mut Figure) {
        let width = self.plot.width() / (self.powers[1] - self.powers[0]) as f32;
        let stride = (70.0 / width).ceil() as i32;
        for power in self.powers[0]..=self.powers[1] {
            let ms = 10f64.powi(power);
            self.rule(figure, ms, Color32::from_gray(80));
            if power % stride != 0 {
                continue;
            }
            let room = vec2(width * stride as f32 - 4.0, AXIS - 4.0);
            let place = Rect::from_center_size(pos2(self.x(ms), self.plot.bottom() + AXIS / 2.0), room);
            let text = format!("{ms:.0$}", (-power).max(0) as usize);
            figure.text(place, text, Style::new(25.0).colour(QUIET).align(Align::Center));
        }
    }

    fn draw_budget(&self, figure: &mut Figure) {
        self.rule(figure, BUDGET_MS, crate::overlay::BUDGET);
    }

    fn rule(&self, figure: &mut Figure, ms: f64, colour: Color32) {
        figure.line([self.plot.top(), self.plot.bottom()].map(|y| pos2(self.x(ms), y)), 2.5, colour);
    }
}
