//! WGSL as words and marks: enough to tell what a look declares and what it names.

use std::collections::HashSet;
use std::str::FromStr;

const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
const DECLARING: [&str; 6] = ["fn", "const", "var", "override", "struct", "alias"];

/// A word, a number or one mark.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Where it begins in the source.
    pub start: usize,
}

/// A source without its comments and blanks.
pub struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut tokens, mut start) = (Vec::new(), 0);
        while let Some(first) = source[start..].chars().next() {
            let rest = &source[start..];
            if rest.starts_with("//") {
                start += rest.find(LINE_ENDS).unwrap_or(rest.len());
            } else if rest.starts_with("/*") {
                start += block_comment_length(rest);
            } else if is_blank(first) {
                start += first.len_utf8();
            } else {
                let word_length = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
                let text = &rest[..word_length.max(first.len_utf8())];
                tokens.push(Token { text, start });
                start += text.len();
            }
        }
        Self { tokens }
    }

    /// The token `offset` places from `index`, or nothing.
    fn near(&self, index: usize, offset: isize) -> &'a str {
        index.checked_add_signed(offset).and_then(|index| self.tokens.get(index)).map_or("", |token| token.text)
    }

    /// The names of its functions, types, constants and variables, other than local ones.
    pub fn declared(&self) -> HashSet<&'a str> {
        let (mut names, mut depth, mut is_name_next, mut is_in_angles) = (HashSet::new(), 0, false, false);
        for token in &self.tokens {
            match token.text {
                "{" => depth += 1,
                "}" => depth -= 1,
                // As in `var<private> name`.
                "<" | ">" if is_name_next => is_in_angles = token.text == "<",
                _ if is_in_angles => {}
                word if depth == 0 && DECLARING.contains(&word) => is_name_next = true,
                word if std::mem::take(&mut is_name_next) && is_name(word) => _ = names.insert(word),
                _ => {}
            }
        }
        names
    }

    /// The indices of the words that a declaration could give a meaning: not members, attributes or
    /// address spaces.
    pub fn names(&self) -> impl Iterator<Item = usize> {
        let mut is_in_struct = false;
        (0..self.tokens.len()).filter(move |&index| {
            let word = self.tokens[index].text;
            is_in_struct = word == "struct" || (is_in_struct && word != "}");
            let is_member = self.near(index, -1) == "." || (is_in_struct && self.near(index, 1) == ":");
            let is_the_languages = matches!(
                [self.near(index, -2), self.near(index, -1)],
                [_, "@"] | ["var" | "ptr", "<"] | ["builtin", "("]
            );
            is_name(word) && !is_member && !is_the_languages
        })
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.names().any(|index| self.tokens[index].text == name)
    }

    /// The indices at which `name` stands for something that the source does not declare, even locally.
    pub fn outside_uses(&self, name: &str) -> Vec<usize> {
        let named: HashSet<usize> = self.names().filter(|&index| self.tokens[index].text == name).collect();
        if named.is_empty() || self.declared().contains(name) {
            return Vec::new();
        }
        // A local name counts from the end of its declaration, or a parameter from its function's body.
        let (mut uses, mut depth, mut is_being_declared, mut local_depth) = (Vec::new(), 0, false, None);
        for (index, token) in self.tokens.iter().enumerate() {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            local_depth.take_if(|local_depth| depth < *local_depth);
            if matches!(token.text, ";" | "{") && std::mem::take(&mut is_being_declared) {
                local_depth = local_depth.or(Some(depth));
            } else if named.contains(&index) {
                let is_declaration =
                    matches!(self.near(index, -1), "let" | "var" | "const") || self.near(index, 1) == ":";
                is_being_declared |= is_declaration;
                uses.extend((!is_declaration && local_depth.is_none()).then_some(index));
            }
        }
        uses
    }

    /// For each call of `name`, its first argument, if that is a plain number.
    pub fn first_arguments<T: FromStr>(&self, name: &str) -> impl Iterator<Item = Option<T>> {
        let calls = self.names().filter(move |&index| self.tokens[index].text == name && self.near(index, 1) == "(");
        calls.map(|index| {
            // A number such as 2.5 is three tokens.
            let words = (2..6).map(|offset| self.near(index, offset));
            let length = words.clone().position(|word| matches!(word, ")" | ","))?;
            words.take(length).collect::<String>().trim_end_matches('u').parse().ok()
        })
    }

    /// Whether it calls a function of this name that is not its own.
    pub fn calls_outside(&self, name: &str) -> bool {
        let is_call = |index: usize| self.tokens[index].text == name && self.near(index, 1) == "(";
        self.names().any(is_call) && !self.declared().contains(name)
    }
}

/// `source` with the same tokens and indentation, but no comments.
pub fn without_comments(source: &str) -> String {
    let (mut code, mut end) = (String::new(), 0);
    for token in Code::new(source).tokens {
        let gap = &source[end..token.start];
        match gap.rsplit_once(LINE_ENDS) {
            _ if code.is_empty() => {}
            Some((lines, last)) => {
                let has_blank_line = gap.lines().skip(1).take(lines.matches('\n').count()).any(str::is_empty);
                code += if has_blank_line { "\n\n" } else { "\n" };
                code.extend(last.chars().take_while(|letter| matches!(letter, ' ' | '\t')));
            }
            // A space keeps the tokens on either side of a comment apart.
            None if gap.contains('/') => code.push(' '),
            None => code += gap,
        }
        code += token.text;
        end = token.start + token.text.len();
    }
    code + "\n"
}

fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

fn is_in_word(letter: char) -> bool {
    letter == '_' || letter.is_ascii_alphanumeric() || !(letter.is_ascii() || is_blank(letter))
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit())
}

/// Block comments nest.
fn block_comment_length(text: &str) -> usize {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < text.len() {
        let change = match text.as_bytes()[length..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        depth += change;
        length += if change == 0 { 1 } else { 2 };
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_found_however_they_are_laid_out_and_never_in_comments() {
        let code = Code::new(
            "/* fn a() /* é */ fn b() */ fn/**/\n höhe() { var local = 1; const inner = 2; } // fn c()\r\
             var<private> kept: f32; struct Ray { from: f32 } alias real = f32;const PI=3.0; /* fn d(",
        );
        assert_eq!(code.declared(), ["höhe", "kept", "Ray", "real", "PI"].into());
    }

    #[test]
    fn members_attributes_and_numbers_are_not_names() {
        let code = Code::new("struct S { @size(4) x: T } var<private> v = a.x + 1.e3 + 2u;");
        let names: Vec<&str> = code.names().map(|index| code.tokens[index].text).collect();
        assert_eq!(names, ["struct", "S", "T", "var", "v", "a"]);
    }
}
