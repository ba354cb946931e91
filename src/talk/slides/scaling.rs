//! The chart of `scaling`: time against the number of pixels, with both axes logarithmic.

use egui::{Align, Pos2, Rect, pos2, vec2};

use super::figure::{Figure, Style};
use super::{FAINT, QUIET, YELLOW};
use crate::overlay::colour_of;
use crate::talk::conclusion::CpuAgainstGpu;
use crate::talk::experiment::{Row, Table, USUAL_OCTAVES};

const PIXEL_TICKS: [(f64, &str); 5] =
    [(1.0, "1 pixel"), (1e2, "100"), (1e4, "10,000"), (1e6, "1 million"), (7680.0 * 4320.0, "8K")];
const TIME_LABELS: f32 = 150.0;
const PIXEL_LABELS: f32 = 46.0;

pub fn draw(figure: &mut Figure, table: &Table, area: Rect) -> String {
    let plot = Rect::from_min_max(area.min + vec2(TIME_LABELS, 18.0), area.max - vec2(40.0, PIXEL_LABELS));
    let times = || {
        table
            .rows
            .iter()
            .flat_map(|row| (0..table.columns.len()).flat_map(|it| [row.ms(it), row.work_ms(it)]))
            .flatten()
    };
    // The axis covers 0.01 to 10 ms at the least, so that it seldom moves as points arrive.
    let lowest = times().map(|ms| ms.log10() - 0.1).fold(-2.1, f64::min);
    let highest = times().map(|ms| ms.log10() + 0.1).fold(1.05, f64::max);
    let widest = table.columns.last().map_or(1.0, |column| column.pixels().log10());
    let point = |pixels: f64, ms: f64| -> Pos2 {
        plot.lerp_inside(vec2((pixels.log10() / widest) as f32, ((highest - ms.log10()) / (highest - lowest)) as f32))
    };

    let style = Style::new(32.0).colour(QUIET);
    let stride = ((highest - lowest) * 44.0 / f64::from(plot.height())).ceil().max(1.0) as usize;
    for ms in (lowest.ceil() as i32..=highest.floor() as i32).step_by(stride).map(|power| 10f64.powi(power)) {
        let y = point(1.0, ms).y;
        figure.line([plot.left(), plot.right()].map(|x| pos2(x, y)), 2.5, FAINT);
        let place = Rect::from_x_y_ranges(area.left()..=plot.left() - 18.0, y - 20.0..=y + 20.0);
        figure.text(place, format!("{} ms", ms as f32), style.align(Align::Max));
    }
    for (pixels, label) in PIXEL_TICKS {
        let x = point(pixels, 1.0).x;
        figure.line([plot.top(), plot.bottom()].map(|y| pos2(x, y)), 2.5, FAINT);
        let place =
            Rect::from_center_size(pos2(x, plot.bottom() + 26.0), vec2(2.0 * (area.right() - x).min(90.0), 40.0));
        figure.text(place, label, style.align(Align::Center));
    }

    for (time_of, width) in [(Row::work_ms as fn(&Row, usize) -> Option<f64>, 3.0), (Row::ms, 8.0)] {
        for row in &table.rows {
            let columns = table.columns.iter().enumerate();
            let points: Vec<_> =
                columns.filter_map(|(it, column)| Some(point(column.pixels(), time_of(row, it)?))).collect();
            let colour = colour_of(row.method.kind);
            points.windows(2).for_each(|pair| figure.line([pair[0], pair[1]], width, colour));
            points.iter().for_each(|&point| figure.disc(point, 1.25 * width, colour));
        }
    }
    if let Some([pixels, ms]) = CpuAgainstGpu::of(table).filter(|_| table.is_whole()).and_then(|times| times.crossing) {
        let tip = point(pixels, ms) - vec2(0.0, 16.0);
        let foot = pos2(tip.x, (tip.y - 130.0).max(plot.top() + 50.0));
        figure.arrow([foot, tip], 22.0, 6.0, YELLOW);
        let right = (foot.x + 130.0).clamp(plot.left() + 270.0, plot.right());
        let place = Rect::from_x_y_ranges(right - 260.0..=right, foot.y - 50.0..=foot.y - 4.0);
        figure.text(place, "The lines cross", Style::centred(36.0).bold().colour(YELLOW));
    }
    let thin =
        if table.has_gpu() { " Thin lines: the GPU's own work, without sending the job and waiting." } else { "" };
    format!("Until {USUAL_OCTAVES} octaves are ready, median. Logarithmic axes.{thin}")
}
