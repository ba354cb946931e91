//! The chart of `bandwidth`: a bar for each number of octaves, between the floor and the copy to main memory.

use egui::{Color32, Rect, pos2, vec2};

use super::figure::{Figure, Style, column};
use crate::overlay::colour_of;
use crate::talk::experiment::{Column, Table, Timed};
use crate::timing::format_ms;

const LABELS: f32 = 48.0;
const FIGURES: f32 = 44.0;
/// The copy's bar is cut off at this multiple of the tallest other bar, so that those can still be compared.
const TALLEST_COPY: f64 = 1.5;

pub fn draw(figure: &mut Figure, table: &Table, area: Rect) -> String {
    let (above, labels) = area.split_top_bottom_at_y(area.bottom() - LABELS);
    let plot = above.with_min_y(above.top() + FIGURES);
    let tallest = |timed: Timed| {
        let columns = table.columns.iter().enumerate().filter(|(_, column)| column.timed == timed);
        columns.flat_map(|(index, _)| table.rows.iter().filter_map(move |row| row.ms(index))).fold(0.0, f64::max)
    };
    let computing_ms = tallest(Timed::Field);
    let top_ms = tallest(Timed::Download).clamp(computing_ms, TALLEST_COPY * computing_ms).max(f64::MIN_POSITIVE);
    let y = |ms: f64| plot.bottom() - plot.height() * (ms / top_ms).min(1.0) as f32;

    for (index, work) in table.columns.iter().enumerate() {
        figure.text(column(labels, index, table.columns.len()), label(work), Style::centred(34.0));
        let group = column(plot, index, table.columns.len()).shrink2(vec2(10.0, 0.0));
        for (place, row) in table.rows.iter().enumerate() {
            let Some(ms) = row.ms(index) else { continue };
            let (bar, colour) =
                (column(group, place, table.rows.len()).shrink2(vec2(3.0, 0.0)), colour_of(row.method.kind));
            figure.fill(bar.with_min_y(y(ms)), colour);
            if let Some(floor_ms) = row.ms(0).filter(|_| work.timed == Timed::Field) {
                figure.fill(bar.with_min_y(y(floor_ms.min(ms))), Color32::from_black_alpha(130));
            }
            if ms > top_ms {
                figure.arrow(
                    [90.0, 16.0].map(|down| pos2(bar.center().x, plot.top() + down)),
                    22.0,
                    7.0,
                    Color32::BLACK,
                );
            }
            let place = bar.with_min_y(y(ms) - FIGURES).with_max_y(y(ms));
            figure.text(place, format_ms(ms), Style::centred(34.0).bold());
        }
    }
    let size = table.columns.first().map(Column::size_name).unwrap_or_default();
    let cut_off = if tallest(Timed::Download) > top_ms { " An arrow marks a bar that is cut off." } else { "" };
    format!("Milliseconds for one field at {size}, median. The dark part is the floor that writing sets.{cut_off}")
}

fn label(work: &Column) -> String {
    match (work.timed, work.kernel) {
        (Timed::Download, _) => "copy to CPU".into(),
        (_, Some(_)) => "write only".into(),
        (_, None) => format!("{} octaves", work.octaves),
    }
}
