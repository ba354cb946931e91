//! Laying out a passage: for the screen, and beforehand to check that it fits.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Color32, Context, FontId, Galley, Pos2, Rect, TextFormat, Vec2, vec2};
use unicode_normalization::UnicodeNormalization;

use super::{PAGE, body, content_room};
use crate::error::{Error, Result};
use crate::overlay::new_context;
use crate::talk::Step;
use crate::talk::passage::{Line, Passage};

/// The space between a passage and the edge of the dark rectangle behind it.
pub const PADDING: f32 = 32.0;
/// This is more than a slide holds. A longer passage is refused without being laid out.
const MOST_LETTERS: usize = 8000;

pub struct Block {
    pub pieces: Vec<(Vec2, Arc<Galley>)>,
    pub extent: Vec2,
    pub size: f32,
}

/// Lays the passage out in the largest font size, up to `size`, that fits into `room`.
pub fn largest(context: &Context, passage: &Passage, size: f32, room: Vec2) -> Block {
    let mut size = size.floor().max(1.0);
    loop {
        let block = set(context, passage, size, room.x);
        if size < 2.0 || (block.extent.x <= room.x && block.extent.y <= room.y) {
            return block;
        }
        size = (size * 0.96).floor();
    }
}

fn set(context: &Context, passage: &Passage, size: f32, width: f32) -> Block {
    let font = if passage.is_code { FontId::monospace(size) } else { FontId::proportional(size) };
    let (gap, width) = if passage.is_code { (0.1 * size, f32::INFINITY) } else { (0.3 * size, width - 1.0) };
    let lay_out = |line: &Line, width: f32| {
        let mut job = LayoutJob::default();
        job.wrap.max_width = width.max(size);
        line.spans.iter().for_each(|(text, colour)| job.append(text, 0.0, TextFormat::simple(font.clone(), *colour)));
        context.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let (mut pieces, mut extent, mut top) = (Vec::new(), Vec2::ZERO, 0.0);
    for line in &passage.lines {
        if line.spans.iter().all(|(text, _)| text.is_empty()) {
            top += 0.7 * size;
            continue;
        }
        let mut left = line.level as f32 * size;
        if line.has_bullet {
            let bullet = Line::of(if line.level == 0 { "•" } else { "–" }, Color32::WHITE);
            pieces.push((vec2(left, top), lay_out(&bullet, width)));
            left += 0.8 * size;
        }
        let galley = lay_out(line, width - left);
        extent = vec2(extent.x.max(left + galley.size().x), top + galley.size().y);
        pieces.push((vec2(left, top), galley));
        top = extent.y + gap;
    }
    Block { pieces, extent, size }
}

/// Checks that slides fit on the smallest page, before there is a window.
pub struct LayoutCheck(Context);

impl LayoutCheck {
    pub fn new() -> Self {
        let context = new_context();
        // There are no fonts before the first pass.
        context.run_ui(Default::default(), |_| {}).textures_delta.clear();
        Self(context)
    }

    pub fn fit(&self, step: &Step, mut passage: Passage) -> Result<Passage> {
        // Composed, because the fonts have `é` but not every accent as a letter of its own.
        passage.lines.iter_mut().flat_map(|line| &mut line.spans).for_each(|(text, _)| *text = text.nfc().collect());
        let page = Rect::from_min_size(Pos2::ZERO, PAGE);
        let room = content_room(body(page, !step.title.is_empty(), &step.caption, 0)).shrink(PADDING).size();
        let is_short = passage.letters().count() + passage.lines.len() <= MOST_LETTERS;
        match is_short.then(|| largest(&self.0, &passage, passage.size, room).size) {
            Some(size) if size >= passage.smallest_size() => Ok(Passage { size, ..passage }),
            _ if passage.is_code => Err(Error::input(
                "the code does not fit on a slide; choose fewer or shorter lines with `lines = [first, last]`",
            )),
            _ => Err(Error::input("the text does not fit on a slide; shorten it, or make two steps of it")),
        }
    }

    pub fn has_letter(&self, letter: char) -> bool {
        // Joiners and variation selectors have no shape of their own.
        let is_unseen = letter.is_whitespace() || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}');
        is_unseen || self.0.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), letter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decomposed_accents_are_set_as_letters_that_the_fonts_have() {
        let check = LayoutCheck::new();
        let passage = check.fit(&Step::default(), Passage::of_text("cafe\u{301} n\u{303}")).unwrap();
        assert_eq!(passage.letters().collect::<String>(), "caf\u{e9} \u{f1}");
        assert!(passage.letters().all(|letter| check.has_letter(letter)));
    }
}
