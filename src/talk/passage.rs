//! Several lines of the speaker's words or code, as they are to stand on a slide.

use egui::Color32;

const TAB: &str = "    ";
const BULLETS: [&str; 4] = ["- ", "* ", "• ", "– "];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// How deeply it is nested.
    pub level: usize,
    pub has_bullet: bool,
    pub spans: Vec<(String, Color32)>,
}

impl Line {
    pub fn of(text: &str, colour: Color32) -> Self {
        Self { spans: vec![(text.into(), colour)], ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub lines: Vec<Line>,
    /// Code has letters of one width, and is never wrapped.
    pub is_code: bool,
    /// Of the type, in a page's units.
    pub size: f32,
}

impl Passage {
    pub fn of_text(text: &str) -> Self {
        // The indentations of the lines that the present one is nested in, and its own.
        let mut indents: Vec<usize> = Vec::new();
        let line = |written: String| {
            let words = written.trim_start();
            if words.is_empty() {
                return Line::of("", Color32::WHITE);
            }
            let indent = indentation(&written);
            indents.retain(|&outer| outer < indent);
            indents.push(indent);
            let item = BULLETS.iter().find_map(|bullet| words.strip_prefix(bullet));
            let spans = vec![(item.unwrap_or(words).trim_start().into(), Color32::WHITE)];
            Line { level: indents.len() - 1, has_bullet: item.is_some(), spans }
        };
        Self { lines: tidied(text).into_iter().map(line).collect(), is_code: false, size: 56.0 }
    }

    pub fn of_code(lines: Vec<Line>) -> Self {
        Self { lines, is_code: true, size: 40.0 }
    }

    /// Smaller type would not read from the back row.
    pub fn smallest_size(&self) -> f32 {
        if self.is_code { 20.0 } else { 28.0 }
    }

    pub fn letters(&self) -> impl Iterator<Item = char> {
        self.lines.iter().flat_map(|line| &line.spans).flat_map(|(text, _)| text.chars())
    }
}

/// The lines with spaces for tabs and other controls, and without blank ones at either end.
pub fn tidied(text: &str) -> Vec<String> {
    let line = |line: &str| line.trim_end().replace('\t', TAB).replace(char::is_control, " ");
    text.trim_end().lines().map(line).skip_while(String::is_empty).collect()
}

pub fn indentation(line: &str) -> usize {
    line.chars().take_while(|letter| letter.is_whitespace()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_bullets_and_nesting_are_kept_however_the_whole_is_indented() {
        let passage = Passage::of_text("\r\n  Plain\r\n\r\n  - one\r\n  \t*  two\r\n  • three\r\n  -1 °C\r\n  ");
        let lines: Vec<_> = passage.lines.iter().map(|line| (line.level, line.has_bullet, &*line.spans[0].0)).collect();
        let expected = [
            (0, false, "Plain"),
            (0, false, ""),
            (0, true, "one"),
            (1, true, "two"),
            (0, true, "three"),
            (0, false, "-1 °C"),
        ];
        assert_eq!(lines, expected);
    }
}
