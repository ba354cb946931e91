//! Lists of colours, as people type, paste and export them. Lospec's `.hex` and Paint.NET's `.txt`
//! are such lists. Every line is colours, one colour with a label, a comment, or a title above them.

use super::Srgb;
use super::spelling::{self, Word};
use crate::error::{Error, Result};

struct Line<'a> {
    number: usize,
    /// Its text without any comment.
    code: &'a str,
    words: Vec<(&'a str, Word)>,
    /// It has a `:` or `=`, which only a label needs.
    has_key: bool,
    /// A style sheet's, like `--sky: teal`. Its name is not among the words.
    is_variable: bool,
}

impl<'a> Line<'a> {
    fn new(number: usize, text: &'a str) -> Self {
        let text = text.split("//").next().unwrap_or_default().split("# ").next().unwrap_or_default().trim();
        let text = if text.starts_with(';') { "" } else { text };
        let variable =
            text.split_once(':').filter(|(name, _)| ["--", "$", "@"].iter().any(|mark| name.starts_with(mark)));
        let (code, text) = (text, variable.map_or(text, |(_, value)| value));
        let mut depth = 0;
        let separates = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth <= 0 && (c.is_whitespace() || ",;|\"'“”[]{}:=".contains(c))
        };
        // Some labels put their colour in parentheses.
        let unwrapped = |word: &'a str| word.strip_prefix('(').and_then(|word| word.strip_suffix(')')).unwrap_or(word);
        let words = text.split(separates).filter(|word| word.contains(char::is_alphanumeric)).map(unwrapped);
        let has_key = text.contains([':', '=']) || (text.contains(" ;") && text.matches(';').count() == 1);
        Self {
            number,
            code,
            words: words.map(|word| (word, Word::of(word))).collect(),
            has_key,
            is_variable: variable.is_some(),
        }
    }

    fn all(&self, kind: Word) -> impl Iterator<Item = &'a str> {
        self.words.iter().filter(move |(_, its)| *its == kind).map(|(word, _)| *word)
    }

    fn count(&self, kind: Word) -> usize {
        self.all(kind).count()
    }

    /// One numbered colour, and more words.
    fn may_have_label(&self) -> bool {
        self.words.len() > 1 && self.count(Word::Numbered) == 1 && self.count(Word::Misspelt) == 0
    }

    fn has_label(&self) -> bool {
        self.may_have_label() && (self.has_key || self.all(Word::Other).any(|word| !spelling::is_near_a_name(word)))
    }

    /// With `names_are_words`, a title may contain a few colour names, because the list writes its colours as numbers.
    fn is_title(&self, names_are_words: bool) -> bool {
        let is_prose = |word: &&str| word.parse::<f64>().is_err() && !spelling::is_near_a_name(word);
        let names =
            self.count(Word::Named) + self.all(Word::Other).filter(|word| spelling::is_near_a_name(word)).count();
        self.count(Word::Numbered) + self.count(Word::Misspelt) == 0
            && !self.is_variable
            && self.numbers() < 3
            && self.all(Word::Other).any(|word| is_prose(&word))
            && 2 * names <= self.words.len()
            && (names_are_words || self.count(Word::Named) == 0)
    }

    fn numbers(&self) -> usize {
        self.words.iter().filter(|(word, _)| word.chars().all(|letter| letter.is_numeric() || letter == '.')).count()
    }

    /// False for a row with a bad cell, and for headings like `b,g,r` or `h,s,l`.
    fn may_be_column_headings(&self) -> bool {
        let letters: String = self.words.iter().map(|(word, _)| *word).filter(|word| word.len() == 1).collect();
        self.numbers() < 2 && (letters.len() < 3 || letters.to_lowercase().starts_with("rgb"))
    }

    /// The three numbers that it begins with, if no fourth follows.
    fn channels(&self) -> Option<[f64; 3]> {
        let numbers = self.words.iter().map_while(|(word, _)| {
            word.parse::<f64>().ok().filter(|_| word.contains('.') || !word.contains(char::is_alphabetic))
        });
        numbers.collect::<Vec<_>>().try_into().ok()
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).map(|(number, text)| Line::new(number, text)).filter(|line| !line.words.is_empty())
}

pub fn words(text: &str) -> Vec<&str> {
    lines(text).flat_map(|line| line.words).map(|(word, _)| word).collect()
}

/// The lines that have a colour written in numbers, or set a variable to any colour, without their comments.
pub fn coloured_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_coloured = |line: &Line| line.count(Word::Numbered) > 0 || (line.is_variable && line.count(Word::Named) > 0);
    lines(text).filter(is_coloured).map(|line| line.code)
}

pub fn has_numbered_colour(text: &str) -> bool {
    lines(text).any(|line| line.count(Word::Numbered) > 0)
}

pub fn parse(text: &str, is_paint_net: bool) -> Result<Vec<Srgb>> {
    let lines: Vec<Line> = lines(text).collect();
    let is_one_line = lines.len() == 1;
    let with_line_number = |line: &Line, cause: Error| match is_one_line {
        true => cause,
        false => Error::Input(format!("line {}: {cause}", line.number)),
    };
    let below_titles = |names_are_words: bool| {
        let all_but_last = lines.iter().take(lines.len().saturating_sub(1));
        &lines[all_but_last.take_while(|line| line.is_title(names_are_words)).count()..]
    };
    if let Some(colours) = decimal_rows(below_titles(true)) {
        let titles = &lines[..lines.len() - below_titles(true).len()];
        let bad_heading = titles.iter().find(|title| !title.may_be_column_headings());
        return bad_heading.map_or(colours, |line| {
            Err(with_line_number(line, Error::input("expected red, green and blue, in that order")))
        });
    }
    let is_bare_numbers = |line: &Line| line.count(Word::Numbered) == line.words.len();
    let body = below_titles(below_titles(true).iter().all(is_bare_numbers));
    if let [first, rest @ ..] = body
        && let Some(word) = ambiguous_title_word(first, rest)
    {
        let advice = "could be a title or a colour; put a title after //, or write a colour as #RRGGBB";
        return Err(with_line_number(first, Error::Input(format!("`{word}` {advice}"))));
    }
    // Only other lines can show that in `#14213d navy`, or `#14213d ink`, the word is a label.
    let has_labels =
        !is_one_line && (body.iter().any(Line::has_label) || (body.len() > 1 && body.iter().all(Line::may_have_label)));
    let mut words = Vec::new();
    for line in body {
        let is_labelled = has_labels && line.may_have_label();
        for &(word, kind) in line.words.iter().filter(|(_, kind)| !is_labelled || *kind == Word::Numbered) {
            if matches!(kind, Word::Misspelt | Word::Other) {
                spelling::colour(word).map_err(|cause| with_line_number(line, cause))?;
            }
            words.push(word);
        }
    }
    spelling::colours(&words, is_paint_net)
}

/// A word like `Decade`, or the number in `Palette #123`, above colours that are written another way.
fn ambiguous_title_word<'a>(first: &Line<'a>, rest: &[Line]) -> Option<&'a str> {
    let has_hash = |line: &Line| line.words.iter().any(|(word, _)| word.starts_with('#'));
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_a_count =
        |word: &&str| word.trim_start_matches('#').parse::<u32>().is_ok_and(|number| word.len() != 7 && number > 0);
    match first.words[..] {
        _ if rest.is_empty() => None,
        [(word, _)] => {
            (spelling::is_wordlike(word) && (is_capitalised(word) || rest.iter().all(has_hash))).then_some(word)
        }
        _ if first.has_label() && !rest.iter().any(Line::may_have_label) => first.all(Word::Numbered).find(is_a_count),
        _ => None,
    }
}

/// Rows of red, green and blue, from 0 to 255 or from 0 to 1. `None` if the lines are something else.
fn decimal_rows(lines: &[Line]) -> Option<Result<Vec<Srgb>>> {
    let rows: Vec<[f64; 3]> = lines.iter().map(Line::channels).collect::<Option<_>>()?;
    let is_all_hex = lines.iter().all(|line| line.count(Word::Other) + line.count(Word::Misspelt) == 0);
    if rows.len() < 2 || is_all_hex {
        return None;
    }
    let has_fractions = rows.as_flattened().iter().any(|channel| channel.fract() != 0.0);
    let is_within = |most: f64| rows.as_flattened().iter().all(|channel| (0.0..=most).contains(channel));
    let scale = match (has_fractions, is_within(1.0)) {
        (true, true) => 255.0,
        (false, false) if is_within(255.0) => 1.0,
        _ => {
            return Some(Err(Error::input(
                "rows of three numbers must be whole and run to 255, or be fractions up to 1",
            )));
        }
    };
    Some(Ok(rows.iter().map(|row| row.map(|channel| (channel * scale).round() as u8)).collect()))
}
