//! A talk's slides. They are laid out on a page of at least 1600 by 900 units that is scaled to the
//! window, so that type is as large from the back row on any projector.

mod chart;
mod export;
mod figure;
mod lattice;
mod load;
mod result;
mod strips;
#[cfg(test)]
mod tests;

use egui::{Align, Color32, Context, Id, Rect, Vec2, pos2, vec2};
pub use export::save_chart;
use figure::{Figure, Style};

use crate::talk::{Findings, Show, Talk};

const PAGE: Vec2 = vec2(1600.0, 900.0);
const MARGIN: f32 = 40.0;
const HEADER: f32 = 104.0;
const CAPTION: f32 = 112.0;
const FOOTNOTE: f32 = 40.0;
/// Nearly opaque, so that white type has a contrast of 12 to 1 even over a white picture.
const BACKING: Color32 = Color32::from_rgba_premultiplied(8, 9, 12, 232);
const QUIET: Color32 = Color32::from_gray(200);

pub fn show(context: &Context, talk: &Talk, notice: Option<&str>) {
    let window = context.content_rect();
    let unit = (window.size() / PAGE).min_elem().max(0.01);
    let figure = slide(talk, notice, Rect::from_min_size(pos2(0.0, 0.0), window.size() / unit));
    let area = egui::Area::new(Id::unique("talk")).fixed_pos(window.min).order(egui::Order::Background);
    area.fade_in(false).constrain(false).show(context, |ui| figure.paint(ui, unit));
}

fn slide(talk: &Talk, notice: Option<&str>, page: Rect) -> Figure {
    let (mut figure, step, findings) = (Figure::default(), talk.step(), &talk.findings);
    if talk.is_blank {
        return figure;
    }
    let has_header = !step.title.is_empty() || !findings.is_warm;
    let compares = !matches!(step.show, Show::Lattice | Show::Octaves | Show::Warp | Show::Colour);
    let footnote = notice.map(String::from).or_else(|| absences(findings).filter(|_| compares));
    let caption = if findings.is_warm { step.caption.as_str() } else { "" };
    let footer = if caption.is_empty() { 0.0 } else { CAPTION } + if footnote.is_some() { FOOTNOTE } else { 0.0 };
    let body = page.with_min_y(if has_header { HEADER } else { 0.0 }).with_max_y(page.bottom() - footer);

    match step.show {
        _ if !findings.is_warm => {}
        Show::Lattice => findings.lattice.iter().for_each(|sketch| lattice::draw(&mut figure, sketch, page)),
        Show::Octaves | Show::Warp | Show::Colour => {}
        Show::Ladder => {
            let area = card(&mut figure, body, chart::height(findings.rungs_planned));
            chart::draw(&mut figure, &findings.ladder, findings.rungs_planned, area);
        }
        Show::Race | Show::Proof | Show::Difference => strips::draw(&mut figure, &findings.strips, step.show, body),
        Show::Load => {
            let area = card(&mut figure, body, load::height(findings.loads.len()));
            load::draw(&mut figure, &findings.loads, area);
        }
        Show::Result => {
            let area = card(&mut figure, body, result::HEIGHT);
            result::draw(&mut figure, findings, area);
        }
    }

    let words = page.shrink2(vec2(MARGIN, 0.0));
    if has_header {
        figure.fill(page.with_max_y(HEADER), BACKING);
        let [title, remark, count] =
            figure::columns(words.with_min_y(12.0).with_max_y(HEADER - 12.0), [0.58, 0.33, 0.09]);
        figure.text(title, if findings.is_warm { &step.title } else { "Warming up…" }, Style::new(62.0).bold());
        figure.text(remark, &findings.remark, Style::new(40.0).align(Align::Max));
        let place = format!("{}/{}", talk.place + 1, talk.script.steps.len());
        figure.text(count, place, Style::new(28.0).colour(QUIET).align(Align::Max));
    }
    if footer > 0.0 {
        figure.fill(page.with_min_y(body.bottom()), BACKING);
        figure.text(figure::band(words, body.bottom() + 8.0, CAPTION - 16.0), caption, Style::new(38.0).wrapped());
        let line = figure::band(words, page.bottom() - FOOTNOTE, FOOTNOTE - 6.0);
        figure.text(line, footnote.unwrap_or_default(), Style::new(24.0).colour(QUIET));
    }
    figure
}

fn absences(findings: &Findings) -> Option<String> {
    let lines: Vec<String> = findings.absent.iter().map(|(kind, why)| format!("{} {why}", kind.name())).collect();
    (!lines.is_empty()).then(|| lines.join(".  "))
}

/// A backing in the middle of `body`. Returns the room inside it, which is `height` or as much as fits.
fn card(figure: &mut Figure, body: Rect, height: f32) -> Rect {
    let size = vec2(PAGE.x - MARGIN, (height + MARGIN).min(body.height() - MARGIN / 2.0));
    let card = Rect::from_center_size(body.center(), size);
    figure.fill(card, BACKING);
    card.shrink(MARGIN / 2.0)
}
