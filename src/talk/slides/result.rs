//! The summary card: the speed-up from better code, and the speed-up from the GPU.

use egui::{Rect, pos2, vec2};

use super::figure::{Figure, Style, column, rows};
use super::{QUIET, card, strips};
use crate::backend::Kind;
use crate::overlay::colour_of;
use crate::talk::{Findings, LadderRow, Show};
use crate::timing::{format_ms, format_times};

pub fn draw(figure: &mut Figure, findings: &Findings, body: Rect) {
    let area = card(figure, body, 700.0);
    let [headline, claim, terms, _, chain, _, total, _, processor, graphics] =
        rows(area, [175.0, 62.0, 44.0, 34.0, 160.0, 20.0, 56.0, 40.0, 44.0, 44.0]);
    let (ladder, milestones) = (&findings.ladder, findings.ladder.milestones());
    if !findings.has_whole_ladder() {
        return figure.text(area, "Measuring…", Style::centred(90.0));
    }
    if let [.., (slow, slow_ms), (fast, fast_ms)] = milestones[..] {
        let colour = colour_of(fast.method.kind);
        figure.text(headline, format_times(slow_ms / fast_ms), Style::centred(160.0).bold().colour(colour));
        figure.text(claim, comparison(slow, fast).1, Style::centred(48.0));
    }
    let [width, height] = ladder.size;
    let absent = if milestones.iter().any(|(rung, _)| rung.is_gpu) { "" } else { " No GPU took part." };
    let words = format!("One frame of distorted noise at {width}×{height}, field and transfer.{absent}");
    figure.text(terms, words, Style::centred(32.0).colour(QUIET));
    draw_chain(figure, &milestones, chain);

    let product = match milestones[..] {
        [(_, first), _, (_, last)] => Some(format!("{} in all", format_times(first / last))),
        _ => None,
    };
    // The error must be from the same machine as the times.
    let max_error = findings.recording_of(Show::Result).map_or(findings.max_error, |recorded| recorded.max_error);
    let words: Vec<String> = product.into_iter().chain(max_error.map(strips::max_error)).collect();
    figure.text(total, words.join(", with "), Style::centred(42.0));
    figure.text(processor, findings.machine.processor(), Style::centred(32.0).colour(QUIET));
    figure.text(graphics, findings.machine.graphics(), Style::centred(32.0).colour(QUIET));
}

/// What makes the difference, in short and in full.
fn comparison(slow: &LadderRow, fast: &LadderRow) -> (&'static str, &'static str) {
    match (slow.method.kind, fast.is_gpu) {
        (_, false) => ("better code", "from better code alone, on the same processor"),
        (Kind::Cpu, true) => ("the GPU", "the GPU against our best code on the CPU"),
        (_, true) => ("code and GPU", "the GPU against plain code on the CPU"),
    }
}

fn draw_chain(figure: &mut Figure, milestones: &[(&LadderRow, f64)], area: Rect) {
    let count = (2 * milestones.len()).saturating_sub(1);
    let area = Rect::from_center_size(area.center(), vec2(area.width() * count as f32 / 5.0, area.height()));
    for (index, &(rung, ms)) in milestones.iter().enumerate() {
        let [name, time] = rows(column(area, 2 * index, count), [1.0, 1.0]);
        figure.text(name, rung.method.name(), Style::centred(46.0).bold().colour(colour_of(rung.method.kind)));
        figure.text(time, format!("{} ms", format_ms(ms)), Style::centred(58.0).bold());
        let Some(&(next, next_ms)) = milestones.get(index + 1) else { return };
        let [factor, shaft, cause] = rows(column(area, 2 * index + 1, count).shrink2(vec2(24.0, 0.0)), [7.0, 3.0, 6.0]);
        figure.text(factor, format_times(ms / next_ms), Style::centred(58.0).bold());
        figure.arrow([shaft.left(), shaft.right()].map(|x| pos2(x, shaft.center().y)), 20.0, 4.0, QUIET);
        figure.text(cause, comparison(rung, next).0, Style::centred(38.0));
    }
}
