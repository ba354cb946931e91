//! Reads names and values from text that is neither JSON nor TOML: INI, YAML, CSS, X resources, shell
//! variables and the like. They all write a name, a separator and a value, so one tolerant reader serves.

use super::css;
use super::entry::{Entry, MAX_DEPTH};
use super::spelling::Word;

/// These words may stand before the name, as in `set $background #102030`.
const KEYWORDS: [&str; 8] = ["#define", "@define-color", "set", "export", "local", "let", "const", "return"];
/// With fewer colours than this after one name, the first is the value, as in `cursor = text background`.
const SHORTEST_LIST: usize = 6;
const QUOTES: [char; 2] = ['"', '\''];

/// An open block: in braces or brackets, or by indentation.
struct Block<'a> {
    name: &'a str,
    /// The indentation of its first line, or `None` if a closing bracket ends it.
    indent: Option<usize>,
    /// The number of unnamed colours in it so far.
    items: usize,
}

#[derive(Default)]
struct Reader<'a> {
    found: Vec<Entry>,
    heading: &'a str,
    blocks: Vec<Block<'a>>,
    /// The last name that had no value. A brace on the next line opens a block of that name.
    pending_name: &'a str,
}

/// `text` is in lower case.
pub fn entries(text: &str) -> Vec<Entry> {
    // Outside CSS, `/*` may be part of a file pattern, and is then never closed.
    let code = css::without_comments(text).unwrap_or_else(|_| text.into());
    let mut reader = Reader::default();
    code.lines().for_each(|line| reader.read_line(line));
    reader.found
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str) {
        let (indent, line) = (line.len() - line.trim_start().len(), without_comment(line.trim()));
        if line.is_empty() {
            return;
        }
        if let Some(heading) = heading(line) {
            self.heading = heading;
            self.blocks.clear();
            return;
        }
        // YAML may put a list's items at the indentation of its name.
        let (indent, line) = line.strip_prefix("- ").map_or((indent, line), |item| (indent + 1, item));
        while self.blocks.last().is_some_and(|block| block.indent.is_some_and(|outer| outer >= indent)) {
            self.blocks.pop();
        }
        for (statement, end) in split_statements(line) {
            let (name, value) = name_and_value(statement);
            match end {
                Some('{' | '[') => {
                    // A CSS selector has several words, and all of them are the block's name.
                    let name = if value.is_empty() { name } else { statement };
                    let name = if statement.is_empty() { self.pending_name } else { name };
                    self.open(name, None);
                    self.pending_name = "";
                }
                _ if statement.is_empty() => {}
                _ if is_colour(first_word(statement)) => self.add_leading_colours(statement),
                _ if value.is_empty() => {
                    self.pending_name = name;
                    self.open(name, Some(indent));
                }
                _ => self.add_named(statement, name, value),
            }
            if matches!(end, Some('}' | ']')) {
                while self.blocks.pop().is_some_and(|block| block.indent.is_some()) {}
            }
        }
    }

    fn open(&mut self, name: &'a str, indent: Option<usize>) {
        self.blocks.push(Block { name, indent, items: 0 });
    }

    fn add(&mut self, keys: &[&str], value: &str) {
        let outer = self.blocks.iter().take(MAX_DEPTH + 1).map(|block| block.name);
        let path: Vec<&str> = [self.heading].into_iter().chain(outer).chain(keys.iter().copied()).collect();
        self.found.extend(Entry::at(&path, value));
    }

    /// The items of a list, or one colour and then its label.
    fn add_leading_colours(&mut self, statement: &str) {
        let (colours, label): (Vec<&str>, Vec<&str>) = words(statement).partition(|word| is_colour(word));
        if let ([colour], [_, ..]) = (&colours[..], &label[..]) {
            return self.add(&[&label.join(" ")], colour);
        }
        for colour in colours {
            let index = self.blocks.last_mut().map(|block| {
                block.items += 1;
                (block.items - 1).to_string()
            });
            self.add(&[&index.unwrap_or_default()], colour);
        }
    }

    fn add_named(&mut self, statement: &str, name: &str, value: &str) {
        let parts: Vec<&str> = words(value).collect();
        let is_level = |word: &&str| word.parse::<u8>().is_ok();
        let is_label = !statement.contains([':', '=']) && !parts.iter().rev().skip(1).any(|word| is_colour(word));
        match (value.split_once('='), &parts[..]) {
            // `palette = 4=#5080e0`
            (Some((index, colour)), _) if is_level(&index.trim()) => self.add(&[name, index], first_word(colour)),
            // Alpha, or a second colour, may follow the three levels.
            (_, [_, _, _, ..]) if parts.iter().all(is_level) => self.add(&[name], &parts[..3].join(",")),
            _ if parts.len() >= SHORTEST_LIST && parts.iter().all(|word| is_colour(word)) => {
                parts.iter().enumerate().for_each(|(index, colour)| self.add(&[name, &index.to_string()], colour))
            }
            // `page background #102030`
            (_, [label @ .., colour]) if is_label && !label.is_empty() && is_colour(colour) => {
                self.add(&[&format!("{name} {}", label.join(" "))], colour)
            }
            // A list's title, such as `Background colours`.
            _ if is_label && statement.starts_with(name) && is_prose(value) => {}
            _ => {
                // Some INI files write alpha first and others last, so `#` must not imply the order of CSS.
                let is_unquoted_ini = statement.contains('=') && !statement.contains(QUOTES);
                let word = first_word(value);
                self.add(
                    &[name],
                    word.strip_prefix('#').filter(|hex| hex.len() == 8 && is_unquoted_ini).unwrap_or(word),
                )
            }
        }
    }
}

fn is_colour(word: &str) -> bool {
    Word::of(word) == Word::Numbered
}

fn is_prose(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && !text.contains('(') && Word::of(first_word(text)) == Word::Other
}

/// A line that starts with `#` is a comment, unless it is a definition, a CSS selector or a colour.
fn without_comment(line: &str) -> &str {
    let code = [" # ", "\t# ", " //", " -- "].iter().fold(line, |code, mark| code.split(mark).next().unwrap_or(code));
    let code = code.trim_end();
    let is_selector = code.ends_with('{') || !code.contains(char::is_whitespace);
    let is_comment = match code.strip_prefix('#') {
        Some(rest) => !(rest.starts_with("define") || is_selector || is_colour(first_word(code))),
        None => ["!", ";", "/", "-- "].iter().any(|mark| code.starts_with(mark)),
    };
    if is_comment { "" } else { code }
}

/// The name in `[name]` or `[[name]]`.
fn heading(line: &str) -> Option<&str> {
    let (name, rest) = line.strip_prefix('[')?.trim_start_matches('[').split_once(']')?;
    (!rest.contains('=') && !name.contains(',')).then_some(name)
}

/// The statements of a line, each with the character that ends it.
fn split_statements(line: &str) -> Vec<(&str, Option<char>)> {
    let (mut statements, mut start, mut closer, mut previous) = (Vec::new(), 0, None, ' ');
    for (at, letter) in line.char_indices() {
        let rest = &line[at + letter.len_utf8()..];
        match letter {
            _ if closer.is_some() => closer = closer.filter(|&closer| closer != letter),
            '"' | '\'' if !previous.is_alphanumeric() => closer = Some(letter),
            '(' if previous.is_alphanumeric() => closer = Some(')'),
            '{' if previous == '$' => closer = Some('}'),
            // `theme[main_bg]`, and the opacity in `[90]#102030`, open no list.
            '[' if previous.is_alphanumeric() || starts_with_opacity(rest) => closer = Some(']'),
            ',' | ';' if !starts_with_assignment(rest) => {}
            '{' | '}' | '[' | ']' | ',' | ';' => {
                statements.push((line[start..at].trim(), Some(letter)));
                start = at + 1;
            }
            _ => {}
        }
        previous = letter;
    }
    statements.push((line[start..].trim(), None));
    statements
}

fn starts_with_opacity(text: &str) -> bool {
    text.trim_start_matches(|letter: char| letter.is_ascii_digit()).starts_with(']') && !text.starts_with(']')
}

fn starts_with_assignment(text: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "-_.$@\"'".contains(letter);
    text.trim_start().trim_start_matches(is_in_name).trim_start().starts_with([':', '='])
}

fn name_and_value(statement: &str) -> (&str, &str) {
    let separates = |letter: char| letter == ':' || letter == '=' || letter.is_whitespace();
    let statement = match statement.split_once(char::is_whitespace) {
        None if KEYWORDS.contains(&statement) => "",
        Some((keyword, rest)) if KEYWORDS.contains(&keyword) => rest.trim_start(),
        _ => statement,
    };
    let statement = statement.trim_start_matches(':');
    let (name, value) = statement.split_once(separates).unwrap_or((statement, ""));
    (name.trim_matches(QUOTES), value.trim_start_matches(separates).trim_end_matches([',', ';']))
}

/// Without the quotes and punctuation between them. `rgb (1, 2, 3)` and `rgb:10/20/30` are one word each.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut start) = (0, 0);
    let ends = text.char_indices().chain([(text.len(), ';')]).filter(move |&(at, letter)| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        let rest = &text[(at + letter.len_utf8()).min(text.len())..];
        let separates = match letter {
            ':' => rest.starts_with('#'),
            ' ' => !rest.starts_with('('),
            _ => letter.is_whitespace() || ",;\"'".contains(letter),
        };
        at == text.len() || (depth <= 0 && separates)
    });
    let word = move |(end, letter): (usize, char)| &text[std::mem::replace(&mut start, end + letter.len_utf8())..end];
    ends.map(word).filter(|word| !word.is_empty())
}

fn first_word(text: &str) -> &str {
    words(text).next().unwrap_or_default()
}
