//! One frame filling in, on four kinds of workers side by side.

use egui::{Align, Color32, Rect, Vec2, vec2};
use image::imageops::FilterType;

use super::figure::{Figure, Mark, Style, column, rows};
use super::{QUIET, card};
use crate::backend::Kind;
use crate::overlay::colour_of;
use crate::talk::Findings;
use crate::talk::slow_motion::Runner;
use crate::timing::{format_ms, format_times};

/// A cell stands for many pixels, so that a worker can be seen.
const CELLS: usize = 64;
const LANES: usize = 16;
const MOST_BANDS: usize = 16;
const UNDONE: Color32 = Color32::from_rgb(30, 32, 40);

pub fn draw(figure: &mut Figure, findings: &Findings, body: Rect) {
    let area = card(figure, body, 640.0);
    let Some(motion) = &findings.slow_motion else { return figure.text(area, "Measuring…", Style::centred(90.0)) };
    let [clock, _, panels, note] = rows(area, [70.0, 10.0, 526.0, 34.0]);
    let (left, right) = clock.split_left_right_at_fraction(0.5);
    figure.text(left, format!("{} ms", format_ms(motion.ms)), Style::new(58.0).bold());
    let slowed = format!("slowed down {}", format_times(motion.factor));
    figure.text(right, if motion.factor > 1.0 { &slowed } else { "in real time" }, Style::new(48.0).align(Align::Max));
    let words = "An illustration: the times were measured, and the order of the pixels is simplified.";
    figure.text(note, words, Style::new(25.0).colour(QUIET));

    let count = motion.runners.len();
    for (index, runner) in motion.runners.iter().enumerate() {
        let place = column(panels, index, count).shrink2(vec2(10.0, 0.0));
        let [name, picture, time, device] = rows(place, [56.0, 360.0, 60.0, 50.0]);
        let picture = Rect::from_center_size(picture.center(), Vec2::splat(picture.size().min_elem()));
        let colour = colour_of(runner.kind);
        figure.text(name, heading(runner), Style::centred(42.0).bold().colour(colour));
        figure.marks.push(Mark::Picture(picture, motion.picture.clone(), FilterType::Triangle));
        let progress = motion.ms / runner.ms;
        if progress < 1.0 {
            draw_workers(figure, runner, progress, picture.expand(1.0), colour);
            figure.text(time, format!("{:.0}%", (100.0 * progress).floor()), Style::centred(46.0).colour(QUIET));
        } else {
            figure.text(time, format!("{} ms", format_ms(runner.ms)), Style::centred(46.0).bold());
        }
        figure.text(device, &runner.device, Style::centred(21.0).colour(QUIET).wrapped());
    }
}

fn heading(&Runner { kind, threads, .. }: &Runner) -> String {
    let cores = if threads == 1 { "1 core".into() } else { format!("{threads} cores") };
    match kind {
        Kind::Reference => cores,
        Kind::Cpu => format!("{cores}, SIMD"),
        Kind::Wgpu | Kind::Cuda => "GPU threads".into(),
    }
}

/// Covers what is not done yet, and marks the cells that are being worked on.
fn draw_workers(figure: &mut Figure, runner: &Runner, progress: f64, place: Rect, colour: Color32) {
    let (bands, cells_at_once) = match runner.kind {
        Kind::Reference => (runner.threads.clamp(1, MOST_BANDS), 1),
        Kind::Cpu => (runner.threads.clamp(1, MOST_BANDS), LANES),
        Kind::Wgpu | Kind::Cuda => (MOST_BANDS, CELLS),
    };
    let corner = |x: usize, y: usize| place.lerp_inside(vec2(x as f32, y as f32) / CELLS as f32);
    for band in 0..bands {
        let [top, bottom] = [band, band + 1].map(|edge| edge * CELLS / bands);
        let done = (progress * ((bottom - top) * CELLS / cells_at_once) as f64) as usize * cells_at_once;
        let (x, y) = (done % CELLS, top + done / CELLS);
        figure.fill(Rect::from_min_max(corner(x, y), corner(CELLS, bottom)), UNDONE);
        if x > 0 && y + 1 < bottom {
            figure.fill(Rect::from_min_max(corner(0, y + 1), corner(CELLS, bottom)), UNDONE);
        }
        for x in x..x + cells_at_once {
            let cell = Rect::from_min_max(corner(x, y), corner(x + 1, y + 1));
            figure.fill(if cells_at_once == 1 { cell.expand(1.5) } else { cell.shrink(0.8) }, colour);
        }
    }
}
