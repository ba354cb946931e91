//! A drawing as a list of marks, which can be painted by egui or written as SVG.

use std::fmt::Write;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Align2, Color32, FontId, Galley, Label, Pos2, Rect, Stroke, Ui, vec2};

#[derive(Clone, Copy)]
pub struct Style {
    size: f32,
    colour: Color32,
    align: Align,
    is_bold: bool,
    wraps: bool,
}

impl Style {
    pub fn new(size: f32) -> Self {
        Self { size, colour: Color32::WHITE, align: Align::Min, is_bold: false, wraps: false }
    }

    pub fn colour(self, colour: Color32) -> Self {
        Self { colour, ..self }
    }

    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn wrapped(self) -> Self {
        Self { wraps: true, ..self }
    }
}

enum Mark {
    Fill(Rect, Color32),
    Line([Pos2; 2], Stroke),
    /// It shrinks until it fits its place, so no two can overlap.
    Text(Rect, String, Style),
}

#[derive(Default)]
pub struct Figure {
    marks: Vec<Mark>,
}

impl Figure {
    pub fn fill(&mut self, place: Rect, colour: Color32) {
        self.marks.push(Mark::Fill(place, colour));
    }

    pub fn line(&mut self, ends: [Pos2; 2], width: f32, colour: Color32) {
        self.marks.push(Mark::Line(ends, Stroke::new(width, colour)));
    }

    pub fn text(&mut self, place: Rect, text: impl AsRef<str>, style: Style) {
        if !text.as_ref().is_empty() {
            self.marks.push(Mark::Text(place, text.as_ref().replace(char::is_control, " "), style));
        }
    }

    /// `unit` is the points to one of the figure's units.
    pub fn paint(&self, ui: &mut Ui, unit: f32) {
        for mark in &self.marks {
            match mark {
                Mark::Fill(place, colour) => _ = ui.painter().rect_filled(*place * unit, 0.0, *colour),
                Mark::Line(ends, stroke) => {
                    ui.painter()
                        .line_segment(ends.map(|end| end * unit), Stroke::new(stroke.width * unit, stroke.color));
                }
                Mark::Text(place, text, style) => {
                    let (galley, size) = fitted(ui, text, Style { size: style.size * unit, ..*style }, *place * unit);
                    let place =
                        Align2([style.align, Align::Center]).align_size_within_rect(galley.size(), *place * unit);
                    // The one font that egui brings is light, and a projector thins it further.
                    let weight = (size * if style.is_bold { 0.04 } else { 0.02 }).max(0.5);
                    for step in 1..=weight.ceil() as u32 {
                        ui.painter().galley(place.min - vec2(step as f32, 0.0), galley.clone(), style.colour);
                    }
                    ui.place(place, Label::new(galley));
                }
            }
        }
    }

    pub fn to_svg(&self, page: Rect) -> String {
        let (width, height) = (page.width(), page.height());
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"Ubuntu, Arial, sans-serif\">\n"
        );
        let paint = |colour: Color32| {
            let [red, green, blue, alpha] = colour.to_srgba_unmultiplied();
            format!("\"#{red:02x}{green:02x}{blue:02x}\" opacity=\"{:.2}\"", f32::from(alpha) / 255.0)
        };
        for mark in &self.marks {
            // Writing to a string cannot fail.
            let _ = match mark {
                Mark::Fill(place, colour) => {
                    let (Pos2 { x, y }, width, height) = (place.min, place.width(), place.height());
                    writeln!(
                        svg,
                        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill={}/>"#,
                        paint(*colour)
                    )
                }
                Mark::Line([from, to], Stroke { width, color }) => {
                    let path = format!("M{} {}L{} {}", from.x, from.y, to.x, to.y);
                    writeln!(svg, r#"<path d="{path}" stroke-width="{width}" stroke={}/>"#, paint(*color))
                }
                Mark::Text(place, text, style) => {
                    // The reader's font is unknown; few are wider than this.
                    let size = style.size.min(place.width() / (0.54 * text.chars().count() as f32));
                    let (x, anchor) = match style.align {
                        Align::Min => (place.left(), "start"),
                        Align::Center => (place.center().x, "middle"),
                        Align::Max => (place.right(), "end"),
                    };
                    let (y, weight) = (place.center().y + 0.35 * size, if style.is_bold { "bold" } else { "normal" });
                    let text = text
                        .replace('&', "&amp;")
                        .replace('<', "&lt;")
                        .replace('>', "&gt;")
                        .replace(['\u{fffe}', '\u{ffff}'], "");
                    let font = format!(r#"font-size="{size:.1}" font-weight="{weight}" text-anchor="{anchor}""#);
                    writeln!(svg, r#"<text x="{x}" y="{y}" {font} fill={}>{text}</text>"#, paint(style.colour))
                }
            };
        }
        svg + "</svg>\n"
    }
}

/// The text at the largest size, up to the style's, at which it fits; and that size.
fn fitted(ui: &Ui, text: &str, style: Style, place: Rect) -> (Arc<Galley>, f32) {
    let mut size = style.size;
    loop {
        // Whole sizes, because each one fills more of the font's atlas.
        let (font, width) =
            (FontId::proportional(size.floor().max(1.0)), if style.wraps { place.width() } else { f32::INFINITY });
        let galley = ui.painter().layout_job(LayoutJob::simple(text.into(), font, style.colour, width));
        if size < 2.0 || (galley.size().x <= place.width() && galley.size().y <= place.height()) {
            return (galley, size);
        }
        size *= 0.92;
    }
}

/// The part of `area` from `top` down by `height`.
pub fn band(area: Rect, top: f32, height: f32) -> Rect {
    area.with_min_y(top).with_max_y(top + height)
}

/// `area` side by side in these shares, with a small gap after each.
pub fn columns<const N: usize>(area: Rect, shares: [f32; N]) -> [Rect; N] {
    let mut left = area.left();
    shares.map(|share| {
        left += share * area.width();
        area.with_min_x(left - share * area.width()).with_max_x(left - 10.0)
    })
}
