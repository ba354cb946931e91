//! A talk's slides. They are laid out on a page of at least 1600 by 900 units that is scaled to the
//! window, so that type is as large from the back row on any projector.

mod axis;
mod bandwidth;
mod chart;
mod divergence;
mod experiment;
mod export;
mod figure;
mod fold;
mod lattice;
mod load;
mod paint;
mod result;
mod scaling;
mod strips;
mod svg;
#[cfg(test)]
mod tests;
mod threads;
mod typeset;

pub use chart::ChartView;
use egui::{Align, Color32, Context, Id, Order, Pos2, Rect, Vec2, vec2};
pub use export::save_chart;
use figure::{Figure, Mark, Style, band};
pub use fold::{FOLD_PANELS, FOLD_SECONDS};
use image::imageops::FilterType;
pub use typeset::LayoutCheck;

use crate::talk::{Show, Slide, Talk};

const PAGE: Vec2 = vec2(1600.0, 900.0);
const MARGIN: f32 = 40.0;
const HEADER: f32 = 104.0;
const CAPTION: f32 = 112.0;
const FOOTNOTE: f32 = 40.0;
const BACKGROUND: Color32 = Color32::from_rgb(8, 9, 12);
/// Nearly opaque, so that white type has a contrast of 12 to 1 even over a white picture.
const BACKING: Color32 = Color32::from_rgba_premultiplied(8, 9, 12, 232);
const QUIET: Color32 = Color32::from_gray(200);
const FAINT: Color32 = Color32::from_gray(80);
const YELLOW: Color32 = Color32::from_rgb(0xf0, 0xe4, 0x42);

pub fn show(context: &Context, talk: &Talk, notice: Option<&str>) {
    fill_window(context, Order::Background, |page| slide(talk, notice, page));
}

/// Shows the keys, each with what it does, in place of the slide.
pub fn show_help(context: &Context, lines: &[(String, &str)]) {
    fill_window(context, Order::Foreground, |page| {
        let (mut figure, inside) = (Figure::default(), page.shrink(MARGIN));
        figure.fill(page.expand(2.0), BACKGROUND);
        let height = inside.height() / lines.len() as f32;
        for (index, (keys, action)) in lines.iter().enumerate() {
            let line = band(inside, inside.top() + index as f32 * height, height);
            let [left, _, right] = figure::columns(line, [0.47, 0.02, 0.51]);
            figure.text(left, keys, Style::new(40.0).bold().colour(YELLOW).align(Align::Max));
            figure.text(right, action, Style::new(40.0));
        }
        figure
    });
}

fn fill_window(context: &Context, order: Order, draw: impl FnOnce(Rect) -> Figure) {
    let window = context.content_rect();
    let unit = (window.size() / PAGE).min_elem().max(0.01);
    let figure = draw(Rect::from_min_size(Pos2::ZERO, window.size() / unit));
    let area = egui::Area::new(Id::unique(("talk", order))).fixed_pos(window.min).order(order);
    area.fade_in(false).constrain(false).show(context, |ui| paint::paint(&figure, ui, unit));
}

fn slide(talk: &Talk, notice: Option<&str>, page: Rect) -> Figure {
    let (mut figure, step, findings) = (Figure::default(), talk.step(), &talk.findings);
    if talk.is_blank {
        return figure;
    }
    let header = if step.has_header() { &*step.title } else { "" };
    let (title, caption) = if findings.is_warm { (header, talk.caption()) } else { ("Warming up…", "") };
    let notice = notice.map(String::from).or_else(|| absences(talk)).filter(|_| !talk.has_speaker);
    let quiet = [strips::conditions(findings, !talk.has_speaker), notice].into_iter().flatten();
    let quiet = quiet.map(|words| (words, Style::new(25.0).colour(QUIET)));
    let footnotes: Vec<_> = quiet.chain(origin(talk).map(|words| (words, Style::new(30.0).colour(YELLOW)))).collect();
    let body = body(page, !title.is_empty(), caption, footnotes.len());
    if findings.is_warm {
        draw_step(&mut figure, talk, page, body);
    }

    let words = page.shrink2(vec2(MARGIN, 0.0));
    if !title.is_empty() {
        figure.fill(page.with_max_y(HEADER), BACKING);
        let shares = if findings.remark.is_empty() { [0.91, 0.0, 0.09] } else { [0.58, 0.33, 0.09] };
        let [left, remark, count] = figure::columns(band(words, 12.0, HEADER - 24.0), shares);
        figure.text(left, title, Style::new(62.0).bold());
        figure.text(remark, &findings.remark, Style::new(40.0).align(Align::Max));
        let place = format!("{}/{}", talk.place + 1, talk.deck.slides.len());
        figure.text(count, place, Style::new(28.0).colour(QUIET).align(Align::Max));
    }
    if body.bottom() < page.bottom() {
        figure.fill(page.with_min_y(body.bottom()), BACKING);
        figure.text(band(words, body.bottom() + 8.0, CAPTION - 16.0), caption, Style::new(38.0).wrapped());
    }
    for ((footnote, style), lines_up) in footnotes.iter().rev().zip(1..) {
        let line = band(words, page.bottom() - lines_up as f32 * FOOTNOTE, FOOTNOTE - 4.0);
        figure.text(line, footnote, *style);
    }
    figure
}

/// The part of the page that is left between the title and the caption or footnotes.
fn body(page: Rect, has_title: bool, caption: &str, footnotes: usize) -> Rect {
    let footer = if caption.is_empty() { 0.0 } else { CAPTION } + footnotes as f32 * FOOTNOTE;
    page.with_min_y(if has_title { HEADER } else { 0.0 }).with_max_y(page.bottom() - footer)
}

fn draw_step(figure: &mut Figure, talk: &Talk, page: Rect, body: Rect) {
    let (show, findings) = (talk.step().show, &talk.findings);
    match show {
        Show::Lattice => findings.lattice.iter().for_each(|sketch| lattice::draw(figure, sketch, page)),
        Show::Octaves | Show::Warp | Show::Colour => {}
        Show::Fold if talk.step().reveals_by_click => {
            fold::draw(figure, fold::seconds_after(talk.clicks, findings.seconds - talk.clicked_at), body)
        }
        Show::Fold => fold::draw(figure, findings.seconds, body),
        Show::Ladder => {
            let area = card(figure, body, chart::height(findings.rungs_planned));
            chart::draw(figure, &findings.ladder, "Distorted noise", findings.rungs_planned, talk.chart, area);
        }
        Show::Threads => threads::draw(figure, findings, body),
        Show::Race | Show::Proof | Show::Difference => strips::draw(figure, findings, show, body),
        Show::Load | Show::Scaling | Show::Divergence | Show::Bandwidth => {
            findings.table_of(show).into_iter().for_each(|(&it, table)| experiment::draw(figure, it, table, body))
        }
        Show::Result => result::draw(figure, findings, body),
        Show::Slides => {
            figure.fill(page.expand(2.0), Color32::BLACK);
            figure.marks.extend(talk.pages.shown.clone().map(|shown| Mark::Picture(page, shown, FilterType::Triangle)));
        }
        Show::Code | Show::Title | Show::Text | Show::Picture | Show::Link => {
            draw_content(figure, talk.slide(), talk.clicks, body)
        }
    }
}

fn draw_content(figure: &mut Figure, slide: &Slide, clicks: usize, body: Rect) {
    let (room, url) = (content_room(body), &slide.step.url);
    figure.marks.extend(slide.passage.clone().map(|passage| Mark::Passage(room, passage, clicks)));
    let Some(picture) = slide.picture.clone() else { return };
    if url.is_empty() {
        return figure.marks.push(Mark::Picture(room, picture, FilterType::CatmullRom));
    }
    let [above, _, below] = figure::rows(room, [87.0, 1.0, 12.0]);
    figure.marks.push(Mark::Picture(above, picture, FilterType::Nearest));
    let width = (80.0 + 23.0 * url.chars().count() as f32).min(room.width());
    let below = Rect::from_center_size(below.center(), vec2(width, below.height()));
    figure.fill(below, BACKING);
    figure.text(below.shrink2(vec2(20.0, 0.0)), url, Style::centred(44.0).cut_short());
}

fn content_room(body: Rect) -> Rect {
    body.shrink(MARGIN / 2.0)
}

/// In a talk with a recording, each step that has figures says where they come from.
fn origin(talk: &Talk) -> Option<String> {
    let (show, findings) = (talk.step().show, &talk.findings);
    let is_labelled = findings.recorded.is_some() && findings.is_warm && show.compares();
    is_labelled.then(|| findings.recording_of(show).map_or("Live on this machine".into(), |it| it.label.clone()))
}

fn absences(talk: &Talk) -> Option<String> {
    let lines: Vec<String> = talk.findings.absent.iter().map(ToString::to_string).collect();
    (!lines.is_empty()).then(|| lines.join(".  "))
}

/// Draws a dark rectangle in the middle of `body`. Returns the room inside it, which is `height` or as much as fits.
fn card(figure: &mut Figure, body: Rect, height: f32) -> Rect {
    let size = vec2(PAGE.x - MARGIN, (height + MARGIN).min(body.height() - MARGIN / 2.0));
    let card = Rect::from_center_size(body.center(), size);
    figure.fill(card, BACKING);
    card.shrink(MARGIN / 2.0)
}
