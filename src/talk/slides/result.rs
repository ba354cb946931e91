//! The summary card.

use egui::{Align, Rect};

use super::figure::{Figure, Style, band};
use super::{QUIET, chart, strips};
use crate::overlay::colour_of;
use crate::talk::{Findings, Rung};
use crate::timing::format_ms;

pub const HEIGHT: f32 = 660.0;

pub fn draw(figure: &mut Figure, findings: &Findings, area: Rect) {
    let (ladder, machine) = (&findings.ladder, &findings.machine);
    // Each line is a share of the height, which a long caption makes smaller.
    let line = |top: f32, height: f32| band(area, area.top() + top * area.height(), height * area.height());
    let centred = |size: f32| Style::new(size).align(Align::Center);
    let timed: Vec<(&Rung, f64)> = ladder.rungs.iter().filter_map(|rung| Some((rung, rung.field_ms()?))).collect();
    let fastest = timed.iter().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| findings.remark.is_empty());
    let [width, height] = ladder.size;
    match fastest.and_then(|&(rung, _)| Some((rung, ladder.speed_up(rung)?, ladder.baseline()?))) {
        Some((rung, speed_up, baseline)) => {
            figure.text(
                line(0.0, 0.27),
                chart::times(speed_up),
                centred(160.0).bold().colour(colour_of(rung.method.kind)),
            );
            let claim = format!(
                "{} against {}, on the fields of {} at {width}×{height}",
                rung.method.name(),
                baseline.method.name(),
                ladder.scene
            );
            figure.text(line(0.27, 0.09), claim, centred(44.0));
        }
        None => figure.text(line(0.0, 0.27), "Measuring…", centred(90.0)),
    }
    let column = area.width() / timed.len().max(findings.rungs_planned).max(1) as f32;
    for (index, &(rung, ms)) in timed.iter().enumerate() {
        let left = area.left() + index as f32 * column;
        let cell = |line: Rect| line.with_min_x(left + 8.0).with_max_x(left + column - 8.0);
        figure.text(
            cell(line(0.41, 0.08)),
            rung.method.name(),
            centred(40.0).bold().colour(colour_of(rung.method.kind)),
        );
        figure.text(cell(line(0.49, 0.11)), format!("{} ms", format_ms(ms)), centred(58.0).bold());
    }
    if let Some(error) = findings.max_error {
        figure.text(line(0.62, 0.08), format!("Against reference: {}", strips::max_error(error)), centred(38.0));
    }
    figure.text(line(0.76, 0.09), &machine.name, centred(46.0).bold());
    figure.text(line(0.85, 0.07), machine.processor(), centred(32.0).colour(QUIET));
    figure.text(line(0.92, 0.07), machine.graphics(), centred(32.0).colour(QUIET));
}
