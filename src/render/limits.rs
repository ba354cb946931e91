//! Limits on a look's size and memory. A look of a few lines can otherwise take all memory, or hours, to compile.

use std::collections::HashMap;

use naga::{AddressSpace, Block, Module, Span, Statement};

use crate::scene::wgsl::{Code, Token};

/// Drivers copy a function into each place that calls it. This counts expressions after that.
const MAX_OPERATIONS: u64 = 200_000;
/// Every thread has its own variables, and a GPU runs many thousands at once.
const MAX_VARIABLE_BYTES: u64 = 16 << 10;
const MAX_ELEMENTS: u64 = 16_384;
/// The compiler writes a constant out wherever it is used, so each use counts.
const MAX_CONSTANT_VALUES: u64 = 500_000;
/// For one sample, in all the look's loops together. `shaders/look.wgsl` has the same number.
#[cfg(test)]
const MAX_LOOP_ROUNDS: u32 = 1 << 20;

/// `source` with every loop ending once the sample has used up its rounds. Every line stays where it was.
pub fn with_bounded_loops(source: &str) -> String {
    let (mut is_in_header, mut insertions) = (false, Vec::new());
    for token in Code::new(source).tokens {
        if matches!(token.text, "loop" | "for" | "while") {
            is_in_header = true;
        } else if token.text == "{" && std::mem::take(&mut is_in_header) {
            insertions.push((token.start + 1, " if is_out_of_rounds() { break; } ".into()));
        }
    }
    inserted(source, insertions)
}

/// `source` in which an array that is too long is a compile error, for which [`array_error`] has the
/// words. A length may be any constant expression, and the compiler builds the array as soon as it has that.
pub fn with_checked_arrays(source: &str) -> String {
    let tokens = Code::new(source).tokens;
    let lengths = (0..tokens.len()).filter_map(|index| ArrayType::at(&tokens[index..]));
    let ends = lengths.filter_map(|array| Some((array.length.first()?, array.length.last()?)));
    // `clamp` is an error if its lower bound is above its upper.
    let wrap = |(first, last): (&Token, &Token)| {
        [(first.start, "clamp(0, ".into()), (last.start + last.text.len(), format!(", {MAX_ELEMENTS})"))]
    };
    inserted(source, ends.flat_map(wrap).collect())
}

/// `after` is the source from where the compiler found an error.
pub fn array_error(message: &str, after: &str) -> Option<String> {
    let is_ours = message.contains("clamp") && after.starts_with("clamp(0, ");
    is_ours.then(|| format!("an array may have at most {MAX_ELEMENTS} elements"))
}

fn inserted(source: &str, mut insertions: Vec<(usize, String)>) -> String {
    insertions.sort_by_key(|(place, _)| *place);
    let (mut text, mut copied) = (String::new(), 0);
    for (place, words) in insertions {
        text += &source[copied..place];
        text += &words;
        copied = place;
    }
    text + &source[copied..]
}

/// `array<element, length>`.
struct ArrayType<'a> {
    element: &'a [Token<'a>],
    length: &'a [Token<'a>],
    token_count: usize,
}

impl<'a> ArrayType<'a> {
    /// The one with which `tokens` begin.
    fn at(tokens: &'a [Token<'a>]) -> Option<Self> {
        if [tokens.first()?.text, tokens.get(1)?.text] != ["array", "<"] {
            return None;
        }
        let (mut angles, mut brackets, mut commas) = (0, 0, Vec::new());
        for (index, token) in tokens.iter().enumerate().skip(1) {
            let is_shift =
                || [index - 1, index + 1].iter().any(|&near| tokens.get(near).is_some_and(|near| near.text == "<"));
            match token.text {
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets -= 1,
                ";" | "{" => return None,
                _ if brackets != 0 => {}
                "," if angles == 1 => commas.push(index),
                "<" if !is_shift() => angles += 1,
                ">" if angles > 1 => angles -= 1,
                ">" => {
                    let (comma, end) = (*commas.first()?, *commas.get(1).unwrap_or(&index));
                    return Some(Self {
                        element: &tokens[2..comma],
                        length: &tokens[comma + 1..end],
                        token_count: index + 1,
                    });
                }
                _ => {}
            }
        }
        None
    }
}

/// Bounds what the compiler will build of the look's constants. This goes by the text, because the
/// compiler builds them while it reads.
pub fn check_constants(source: &str) -> Result<(), String> {
    let tokens = Code::new(source).tokens;
    let mut sizes = Sizes::default();
    for (index, pair) in tokens.windows(2).enumerate() {
        let end = match pair[0].text {
            "const" | "alias" => ";",
            "struct" => "}",
            _ => continue,
        };
        let body = tokens[index + 2..].split(|token| token.text == end).next().unwrap_or_default();
        sizes.declarations.entry(pair[1].text).or_default().push(body);
    }
    let total = tokens.iter().filter_map(|token| sizes.of_name(token.text)).fold(0, u64::saturating_add);
    if total > MAX_CONSTANT_VALUES {
        return Err(format!(
            "its constants and types have over {MAX_CONSTANT_VALUES} values, counted at each use; use smaller arrays"
        ));
    }
    Ok(())
}

/// At most how many values each declared name stands for.
#[derive(Default)]
struct Sizes<'a> {
    /// Local constants in different functions may share a name.
    declarations: HashMap<&'a str, Vec<&'a [Token<'a>]>>,
    /// `None` for what is neither an array nor a struct.
    known: HashMap<&'a str, Option<u64>>,
}

impl<'a> Sizes<'a> {
    fn of_name(&mut self, name: &'a str) -> Option<u64> {
        if let Some(&size) = self.known.get(name) {
            return size;
        }
        let bodies = self.declarations.get(name)?.clone();
        // A declaration that refers to itself is the compiler's to report.
        self.known.insert(name, None);
        for body in bodies {
            let size = self.of_tokens(body).max(self.known[name]);
            self.known.insert(name, size);
        }
        self.known[name]
    }

    fn of_tokens(&mut self, mut tokens: &'a [Token<'a>]) -> Option<u64> {
        let (mut size, mut is_composite) = (0_u64, false);
        while let Some(first) = tokens.first() {
            let array = ArrayType::at(tokens);
            let part = match &array {
                Some(array) => {
                    Some(self.of_tokens(array.element).unwrap_or(1).saturating_mul(self.length(array.length)))
                }
                None => self.of_name(first.text).or(matches!(first.text, "array" | "{").then_some(1)),
            };
            is_composite |= part.is_some();
            size = size.saturating_add(part.unwrap_or(u64::from(first.text == ",")));
            tokens = &tokens[array.map_or(1, |array| array.token_count)..];
        }
        is_composite.then_some(size)
    }

    /// Exact for a number, or a constant that is one. Any other length counts as the longest.
    fn length(&self, tokens: &[Token]) -> u64 {
        let number = |token: &Token| token.text.trim_end_matches(['u', 'i']).parse::<u64>().ok();
        let constant = |name: &Token| match self.declarations.get(name.text)?[..] {
            [[.., equals, value]] if equals.text == "=" => number(value),
            _ => None,
        };
        let exact = if let [only] = tokens { number(only).or_else(|| constant(only)) } else { None };
        exact.unwrap_or(MAX_ELEMENTS).min(MAX_ELEMENTS)
    }
}

/// Fails with the place to blame, and the problem. The module must be valid.
pub fn check_module(module: &Module) -> Result<(), (Span, String)> {
    let bytes = |kind: naga::Handle<naga::Type>| u64::from(module.types[kind].inner.size(module.to_ctx()));
    let too_much_memory = || format!("its variables take over {} KiB; use smaller arrays", MAX_VARIABLE_BYTES >> 10);
    let mut private_bytes = 0;
    for (handle, global) in module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private) {
        private_bytes += bytes(global.ty);
        if private_bytes > MAX_VARIABLE_BYTES {
            return Err((module.global_variables.get_span(handle), too_much_memory()));
        }
    }
    // A function comes after all that it calls. Each cost is the operations, and the bytes in use at once.
    let mut costs: Vec<(u64, u64)> = Vec::new();
    for (handle, function) in module.functions.iter() {
        let mut called = Vec::new();
        for_each_call(&function.body, &mut |callee| called.push(costs[callee]));
        let operations = function.expressions.len() as u64 + called.iter().map(|cost| cost.0).sum::<u64>();
        let own_bytes: u64 = function.local_variables.iter().map(|(_, local)| bytes(local.ty)).sum();
        let memory = own_bytes + called.iter().map(|cost| cost.1).max().unwrap_or(0);
        let problem = if operations > MAX_OPERATIONS {
            format!("it has over {MAX_OPERATIONS} operations once every call is written out; call from a loop instead")
        } else if private_bytes + memory > MAX_VARIABLE_BYTES {
            too_much_memory()
        } else {
            costs.push((operations, memory));
            continue;
        };
        return Err((module.functions.get_span(handle), problem));
    }
    Ok(())
}

fn for_each_call(block: &Block, visit: &mut dyn FnMut(usize)) {
    for statement in block.iter() {
        match statement {
            Statement::Call { function, .. } => visit(function.index()),
            Statement::Block(inner) => for_each_call(inner, visit),
            Statement::If { accept: one, reject: other, .. } | Statement::Loop { body: one, continuing: other, .. } => {
                for_each_call(one, visit);
                for_each_call(other, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| for_each_call(&case.body, visit)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::check;
    use crate::scene::Look;

    fn checked(declarations: &str, body: &str) -> Result<(), String> {
        let source = format!("{declarations}\nfn look(at: vec2f) -> vec3f {{ {body}; return vec3(at, 0.0); }}");
        check(&Look::parse("mine.wgsl", &source).unwrap()).map_err(|error| error.to_string())
    }

    /// `first`, and then `next` for each N from 1, with M as the one before.
    fn chain(first: &str, next: &str, count: u32) -> String {
        let link = |number: u32| next.replace('N', &number.to_string()).replace('M', &(number - 1).to_string());
        (1..=count).map(link).fold(first.into(), |text, link| text + " " + &link)
    }

    #[test]
    fn a_small_look_that_is_huge_once_compiled_is_refused() {
        let calls = chain("fn g0(x: f32) -> f32 { return sin(x); }", "fn gN(x: f32) -> f32 { return gM(gM(x)); }", 40);
        let structs = chain("struct S0 { a: f32 }", "struct SN { a: SM, b: SM }", 28);
        let arrays = chain("const c0 = array(1, 2);", "const cN = array(cM, cM);", 26);
        for (declarations, body, expected) in [
            (&*calls, "_ = g40(at.x)", "mine.wgsl:1: it has over 200000 operations"),
            ("", "var a: array<vec4f, 1025>", "mine.wgsl:2: its variables take over 16 KiB"),
            ("var<private> a: array<f32, 5000>;", "a[1] = at.x", "mine.wgsl:1: its variables take"),
            ("fn f() { var a: array<f32, 3000>; }", "var b: array<f32, 3000>; f()", ":2: its variables take"),
            ("const A = array<f32, 300000000>();", "_ = A[7]", "mine.wgsl:1: an array may have at most 16384"),
            ("const N = 1u << 14u;", "_ = array<f32, N * N,>()[7]", "mine.wgsl:2: an array may have at most 16384"),
            ("const A = array<array<array<f32, 9000>, 9000>, 2>()[0];", "_ = A[1][1]", "constants and types have over"),
            (&structs, "_ = S28().a", "constants and types have over"),
            ("", &arrays, "constants and types have over"),
        ] {
            let error = checked(declarations, body).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn tables_and_chains_of_ordinary_size_are_accepted() {
        let table = format!("const T: array<f32, 4000> = array<f32, 4000>({});", "0.5, ".repeat(4000));
        let squares = chain("const c0 = 1.0;", "const cN = cM * cM;", 60);
        for (declarations, body) in [
            (&*table, "_ = T[u32(at.x)] + T[u32(at.y)]"),
            (&squares, "_ = c60"),
            ("const N = 8; struct S { a: array<array<vec2<f32>, N>, N>, b: array<u32, 1 << 4> }", "var s = S()"),
            ("const N = 8;", "var a: array<array<f32, N * 2>, (N + 1) / 3>; let b = at.x < 1.0"),
        ] {
            assert_eq!(checked(declarations, body), Ok(()));
        }
    }

    #[test]
    fn every_kind_of_loop_is_bounded() {
        let bounded = with_bounded_loops("loop { if a { } } /* for { */ for (;;) { while (b) {} }");
        assert_eq!(
            bounded.replace(" if is_out_of_rounds() { break; } ", "!"),
            "loop {! if a { } } /* for { */ for (;;) {! while (b) {!} }"
        );
        assert!(include_str!("../../shaders/look.wgsl").contains(&format!("MAX_LOOP_ROUNDS = {MAX_LOOP_ROUNDS}u")));
    }
}
