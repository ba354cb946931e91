//! Joining a look's WGSL to the interface that it is written against.

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{self, Span};

use crate::error::{Error, Result, one_line};
use crate::scene::Look;

const INTERFACE: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/look.wgsl")
);

const BLOOM: &str = concat!(include_str!("../../shaders/spline.wgsl"), include_str!("../../shaders/bloom.wgsl"));
const STREAMLINES: &str = include_str!("../../shaders/streamlines.wgsl");

/// The compiler recurses once for each link of a chain. About four times these overflow a 1 MiB stack.
const MAX_OPERATORS: usize = 500;
const MAX_ELSE_IFS: usize = 200;
/// Bounds the chains that run from one statement or declaration to the next, with half that margin.
const MAX_SYMBOLS: usize = 4000;

/// The look comes first, so that the compiler's line numbers are those of the look's own file.
pub fn source(look: &Look) -> String {
    let members: String = look.params.iter().map(|param| format!("{}: f32, ", param.name)).collect();
    let values: String =
        (0..look.params.len()).map(|index| format!("frame.params[{}][{}], ", index / 4, index % 4)).collect();
    let bloom = if look.bloom().is_some() { BLOOM } else { "" };
    let streamlines = if look.has_streamlines() { STREAMLINES } else { "" };
    // A struct may not be empty.
    format!(
        "{}\nstruct Params {{ {members}end_of_params: f32 }}\nvar<private> params: Params;\n\
         fn load_params() {{ params = Params({values}0.0); }}\n{INTERFACE}{bloom}{streamlines}",
        look.source
    )
}

/// Compiles the look with no device, so that its errors are the user's and not the device's.
pub fn check(look: &Look) -> Result<()> {
    check_chains(look)?;
    let source = source(look);
    let is_own = |span: &Span| span.to_range().is_some_and(|range| range.start < look.source.len());
    let blame = |spans: Vec<Span>, problem: String| {
        let own = spans.into_iter().rev().find(is_own);
        Error::Input(match own {
            Some(span) => format!("{}:{}: {problem}", look.name, span.location(&source).line_number),
            None => format!("{}: {problem}; a look defines `fn look(position: vec2f) -> vec3f`", look.name),
        })
    };
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| blame(error.labels().map(|(span, _)| span).take(1).collect(), error.message().into()))?;
    // These would compile here, and then fail on the device.
    let bindings = module.global_variables.iter().filter(|(_, global)| global.space != naga::AddressSpace::Private);
    let mut spans = bindings
        .map(|(handle, _)| module.global_variables.get_span(handle))
        .chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle)));
    if let Some(span) = spans.find(is_own) {
        return Err(blame(vec![span], "a look cannot have bindings or overrides of its own; use `// @param`".into()));
    }
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
        blame(
            error.spans().map(|(span, _)| *span).collect(),
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
        )
    })?;
    Ok(())
}

fn check_chains(look: &Look) -> Result<()> {
    let code: Vec<&str> = look.source.lines().filter_map(|line| line.split("//").next()).collect();
    let code = one_line(&code.join(" "));
    let operators = |term: &str| term.matches(['+', '-', '*', '/', '%', '&', '|', '^', '!', '~', '.', '[']).count();
    let excess = if code.split([';', ',', '{', '}']).any(|term| operators(term) > MAX_OPERATORS) {
        format!("an expression has over {MAX_OPERATORS} operators; split it with `let`")
    } else if code.matches("else if").count() > MAX_ELSE_IFS {
        format!("`else if` appears over {MAX_ELSE_IFS} times; use `switch` or an array")
    } else if code.matches(|c: char| c.is_ascii_punctuation() && !".,_".contains(c)).count() > MAX_SYMBOLS {
        format!("it has over {MAX_SYMBOLS} operators, brackets and other symbols; use loops or functions")
    } else {
        return Ok(());
    };
    Err(Error::Input(format!("{}: {excess}", look.name)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::NO_FILES;

    #[test]
    fn every_look_file_is_built_in_and_compiles() {
        let files: Vec<_> = std::fs::read_dir("shaders/looks").unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!files.is_empty());
        for file in files {
            let look = Look::find(file.file_stem().unwrap().to_str().unwrap(), NO_FILES).unwrap();
            check(&look).unwrap();
        }
    }

    #[test]
    fn errors_carry_the_users_own_line() {
        for (source, expected) in [
            (
                "fn look(position: vec2f) -> vec3f {\n\n  return pallete(0.5);\n}",
                "mine.wgsl:3: no definition in scope for identifier: `pallete`",
            ),
            (
                "fn look(position: vec2f) -> vec3f {\n  return position;\n}",
                "mine.wgsl:1: Function [0] 'look' is invalid: The `return`",
            ),
            (
                "\n@group(1) @binding(0) var<uniform> mine: f32;\nfn look(at: vec2f) -> vec3f { return vec3(mine); }",
                "mine.wgsl:2: a look cannot have bindings",
            ),
            (&format!("fn look(at: vec2f) -> vec3f {{ return vec3(at.x{}); }}", " + at.x".repeat(50_000)), "split it"),
            (&format!("fn f() {{ if true {{}}{} }}", " else if true {}".repeat(50_000)), "use `switch`"),
            (&format!("fn f() {{ var a = 0.5;{} }}", " a *= a;".repeat(50_000)), "use loops"),
            ("fn colour() {}", "a look defines `fn look("),
        ] {
            let error = check(&Look::parse("mine.wgsl", source).unwrap()).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
