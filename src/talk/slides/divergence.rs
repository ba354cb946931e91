//! The chart of `divergence`: for each case, a picture of the threads beside the measured times.

use egui::{Align, Color32, Rect, vec2};

use super::figure::{Figure, Style, band, column, columns, rows};
use super::{QUIET, YELLOW};
use crate::overlay::colour_of;
use crate::talk::experiment::Table;
use crate::timing::format_ms;

/// One for each branch of the kernels. They differ in brightness too.
const BRANCH_COLOURS: [Color32; 3] = [Color32::WHITE, YELLOW, Color32::from_rgb(0xd5, 0x5e, 0x00)];
const BRANCHES: usize = BRANCH_COLOURS.len();
const WAITING: Color32 = Color32::from_gray(52);
const LANES_IN_A_GROUP: usize = 6;
const CASES: [&str; 2] = ["Neighbours take the same branch", "Neighbours take different branches"];

pub fn draw(figure: &mut Figure, table: &Table, area: Rect) -> String {
    let times = table.rows.iter().flat_map(|row| [row.ms(0), row.ms(1)]).flatten();
    // While only the first case is known, this leaves room for the second.
    let longest = times.reduce(f64::max).unwrap_or(1.0) * if table.is_whole() { 1.0 } else { BRANCHES as f64 };
    let [first, _, second] = rows(area, [48.0, 4.0, 48.0]);
    for (case, (place, heading)) in [first, second].into_iter().zip(CASES).enumerate() {
        let (top, below) = place.split_top_bottom_at_y(place.top() + 52.0);
        figure.text(top, heading, Style::new(40.0));
        let [picture, _, bars, figures] = columns(below, [0.45, 0.02, 0.35, 0.18]);
        draw_lanes(figure, picture, case == 1);
        let height = (bars.height() / table.rows.len() as f32).min(90.0);
        for (index, row) in table.rows.iter().enumerate() {
            let Some(ms) = row.ms(case) else { continue };
            let top = bars.top() + index as f32 * height;
            let bar = band(bars, top, height).shrink2(vec2(0.0, 5.0));
            figure.fill(bar.with_max_x(bar.left() + bar.width() * (ms / longest) as f32), colour_of(row.method.kind));
            let style = Style::new(58.0).bold().align(Align::Max);
            figure.text(band(figures, top, height), format!("{} ms", format_ms(ms)), style);
        }
    }
    let size = table.columns.first().map(|column| column.size_name()).unwrap_or_default();
    format!(
        "Illustration: a column is a thread, a colour is a branch, and time runs down. Bars: the same work at {size}, median."
    )
}

/// Three groups of threads. A group runs one branch at a time, while its threads in the other branches wait.
fn draw_lanes(figure: &mut Figure, area: Rect, is_divergent: bool) {
    let height = area.height() / BRANCHES as f32;
    for turn in 0..if is_divergent { BRANCHES } else { 1 } {
        for group in 0..BRANCHES {
            let lanes = column(band(area, area.top() + turn as f32 * height, height), group, BRANCHES);
            let lanes = lanes.with_max_x(lanes.right() - 18.0);
            for lane in 0..LANES_IN_A_GROUP {
                let branch = if is_divergent { lane % BRANCHES } else { group };
                let colour = if is_divergent && branch != turn { WAITING } else { BRANCH_COLOURS[branch] };
                figure.fill(column(lanes, lane, LANES_IN_A_GROUP).shrink(3.0), colour);
            }
        }
    }
    if !is_divergent {
        let rest = area.with_min_y(area.top() + height);
        figure.text(rest, "Finished. Below, grey threads are waiting.", Style::new(32.0).colour(QUIET));
    }
}
