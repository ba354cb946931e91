//! Joining a look's WGSL to the interface that it is written against.

use naga::Span;
use naga::common::wgsl::TypeContext;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::pass::slot;
use super::{explain, limits, names};
use crate::error::{Error, Result};
use crate::scene::wgsl::Code;
use crate::scene::{Depth, Look};

const INTERFACE: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/film.wgsl"),
    include_str!("../../shaders/look.wgsl")
);

const STRIPS: &str = include_str!("../../shaders/strips.wgsl");
const DEPTH: &str = concat!(
    include_str!("../../shaders/depth/bands.wgsl"),
    include_str!("../../shaders/depth/noise.wgsl"),
    include_str!("../../shaders/depth/cubic.wgsl"),
    include_str!("../../shaders/depth/camera.wgsl")
);
/// Two versions of the same functions: a look with depth is lit by its palette, or by the physical sky.
const PALETTE_SKY: &str = include_str!("../../shaders/sky/palette.wgsl");
const PHYSICAL_SKY: &str = concat!(
    include_str!("../../shaders/sky/light.wgsl"),
    include_str!("../../shaders/sky/clouds.wgsl"),
    include_str!("../../shaders/sky/cloud_pass.wgsl")
);
/// The physical sky and a planet both need it.
const SKY_BASICS: &str =
    concat!(include_str!("../../shaders/sky/layout.wgsl"), include_str!("../../shaders/sky/night.wgsl"));
const PLANET: &str = concat!(include_str!("../../shaders/sky/air.wgsl"), include_str!("../../shaders/sky/planet.wgsl"));
const EROSION: &str = include_str!("../../shaders/depth/erosion.wgsl");
const WATER: &str = include_str!("../../shaders/depth/water.wgsl");
/// The same for the function from which `terrain` gets its hits.
const MARCHING_APART: &str = include_str!("../../shaders/depth/march_apart.wgsl");
const MARCHING_IN_THE_LOOK: &str = "fn hits_at(position: vec2f) -> Hits { return march(position); }\n";

/// A function that our shaders call: its name, parameters and result, and how the manual writes them.
type Called = (&'static str, &'static str, &'static str, &'static str);
const LOOK: Called = ("look", "vec2<f32>", "vec3<f32>", "(position: vec2f) -> vec3f");

/// A part of the interface that calls more of a look's functions.
struct Extension {
    name: &'static str,
    source: &'static str,
    calls: &'static [Called],
}

const STREAMLINES: Extension = Extension {
    name: "strokes",
    source: include_str!("../../shaders/streamlines.wgsl"),
    calls: &[
        ("flow", "vec2<f32>", "vec2<f32>", "(position: vec2f) -> vec2f"),
        ("stroke", "vec3<f32>, f32", "vec2<f32>", "(chance: vec3f, along: f32) -> vec2f"),
    ],
};
const DRAFT: Extension = Extension {
    name: "drafted",
    source: concat!(include_str!("../../shaders/depth/draft.wgsl"), include_str!("../../shaders/depth/drafted.wgsl")),
    calls: &[("draft", "vec2<f32>", "vec4<f32>", "(position: vec2f) -> vec4f")],
};
const TERRAIN: Extension = Extension {
    name: "terrain",
    source: concat!(include_str!("../../shaders/depth/draft.wgsl"), include_str!("../../shaders/depth/terrain.wgsl")),
    calls: &[
        ("height", "vec2<f32>", "f32", "(place: vec2f) -> f32"),
        ("bounds", "f32", "vec2<f32>", "(distance: f32) -> vec2f"),
        ("surface", "vec3<f32>", "vec3<f32>", "(point: vec3f) -> vec3f"),
    ],
};

fn extension(look: &Look) -> Option<Extension> {
    match look.depth.and_then(|depth| depth.draft) {
        Some(draft) if draft.is_for_terrain => Some(TERRAIN),
        Some(_) => Some(DRAFT),
        None => look.has_streamlines.then_some(STREAMLINES),
    }
}

/// The passes that run nothing of a look's.
pub const AFTER_THE_LOOK: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/film.wgsl"),
    "fn has_sky() -> bool { return frame.daylight.exposure > 0.0; }\n",
    include_str!("../../shaders/enlarge.wgsl"),
    include_str!("../../shaders/bloom.wgsl")
);
const BETWEEN_KEYS: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/between.wgsl")
);
pub const ATMOSPHERE: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/sky/layout.wgsl"),
    include_str!("../../shaders/sky/air.wgsl"),
    include_str!("../../shaders/sky/tables.wgsl")
);
pub const MAKING_NOISE: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/depth/noise.wgsl")
);

/// The compiler recurses once for each link of a chain. About four times these overflow a 1 MiB stack.
const MAX_OPERATORS: usize = 500;
const MAX_ELSE_IFS: usize = 200;
/// The compiler gives up at about this depth, with a message that names no cause.
const MAX_NESTING: isize = 190;
/// Bounds the chains that run from one statement or declaration to the next, with half that margin.
const MAX_SYMBOLS: usize = 4000;

/// The look comes first, so that the compiler's line numbers are those of the look's own file.
pub fn source(look: &Look, has_sky: bool) -> String {
    parts(look, has_sky).concat()
}

pub fn between_keys(has_immediates: bool) -> String {
    match has_immediates {
        true => format!("var<immediate> between: Between;\n{BETWEEN_KEYS}"),
        false => format!("@group(0) @binding({}) var<uniform> between: Between;\n{BETWEEN_KEYS}", slot::BETWEEN),
    }
}

/// The clouds' pass is the same for every look, but is written against the whole interface.
pub fn clouds() -> String {
    let mut look = Look::plain().clone();
    look.depth = Some(Depth::default());
    source(&look, true)
}

fn depth_interface(depth: Depth, has_sky: bool) -> String {
    let parts = [
        (true, DEPTH),
        (true, if has_sky { PHYSICAL_SKY } else { PALETTE_SKY }),
        (has_sky || depth.has_planet, SKY_BASICS),
        (depth.has_planet, PLANET),
        (depth.has_erosion, EROSION),
        (depth.has_water, WATER),
    ];
    parts.into_iter().filter_map(|(is_needed, source)| is_needed.then_some(source)).collect()
}

/// The look's part of the shader, and ours.
fn parts(look: &Look, has_sky: bool) -> [String; 2] {
    let (mut members, mut values) = (String::new(), String::new());
    for (index, param) in look.params.iter().enumerate() {
        members += &format!("{}: f32, ", param.name);
        values += &format!("frame.params[{}][{}], ", index / 4, index % 4);
    }
    for (index, colour) in look.colours.iter().enumerate() {
        members += &format!("{}: vec3f, ", colour.name);
        values += &format!("frame.colours[{index}].rgb, ");
    }
    if members.is_empty() {
        // A struct may not be empty.
        members += "none: f32";
    }
    let depth = look.depth.map_or(STRIPS.into(), |depth| depth_interface(depth, has_sky));
    let extension = extension(look).map_or("", |extension| extension.source);
    let marching = match look.depth.and_then(|depth| depth.draft).filter(|draft| draft.is_for_terrain) {
        Some(draft) if draft.marches_apart => MARCHING_APART,
        Some(_) => MARCHING_IN_THE_LOOK,
        None => "",
    };
    let ours = format!(
        "\nconst HAS_STREAMLINES = {};\nstruct Params {{ {members}}}\nvar<private> params: Params;\n\
         fn load_params() {{ loop_rounds = 0u; params = Params({values}); }}\n\
         fn has_sky() -> bool {{ return {has_sky}; }}\n{INTERFACE}{depth}{extension}{marching}",
        look.has_streamlines
    );
    let theirs = names::separated(&look.source, &Code::new(&ours).declared());
    [if look.is_built_in { theirs } else { limits::with_bounded_loops(&theirs) }, ours]
}

/// Compiles the look with no device, so that its errors are the user's and not the device's.
pub fn check(look: &Look) -> Result<()> {
    check_chains(look)?;
    limits::check_constants(&look.source).map_err(|problem| Error::InvalidLook(format!("{}: {problem}", look.name)))?;
    check_lit(look, false)?;
    // The physical sky's functions are larger, and count towards the limits.
    if look.depth.is_some_and(|depth| depth.takes_daylight) { check_lit(look, true) } else { Ok(()) }
}

fn check_lit(look: &Look, has_sky: bool) -> Result<()> {
    let mut parts = parts(look, has_sky);
    parts[0] = limits::with_checked_arrays(&parts[0]);
    let source = parts.concat();
    let is_own = |span: &Span| span.to_range().is_some_and(|range| range.start < parts[0].len());
    let blame = |spans: Vec<Span>, problem: String| {
        let problem = names::as_written(&problem);
        Error::InvalidLook(match spans.into_iter().rev().find(is_own) {
            Some(span) => {
                let line = span.location(&source).line_number;
                let written = look.source.lines().nth(line as usize - 1).unwrap_or_default().trim();
                let line = line as usize + look.lines_above.unwrap_or(0);
                format!("{}:{line}: {problem}, in `{written:.80}`", look.name)
            }
            None => format!("{}: {problem}; {}", look.name, what_it_must_define(look)),
        })
    };
    let module = naga::front::wgsl::parse_str(&source).map_err(|error| {
        let place = error.labels().map(|(span, _)| span).next();
        // The compiler notices a missing bracket only in our code, which follows the look's.
        if let Some(opening) = unclosed_bracket(&look.source).filter(|_| !place.as_ref().is_some_and(is_own)) {
            let line =
                crate::scene::table::line_of(&look.source, Some(opening..opening)) + look.lines_above.unwrap_or(0);
            return Error::InvalidLook(format!("{}:{line}: a bracket on this line is never closed", look.name));
        }
        let after = place.and_then(Span::to_range).and_then(|range| source.get(range.start..)).unwrap_or_default();
        let problem =
            limits::array_error(error.message(), after).unwrap_or_else(|| explain::parsing(error.message(), after));
        blame(place.into_iter().collect(), problem)
    })?;
    let called = [&[LOOK][..], extension(look).map_or(&[][..], |extension| extension.calls)].concat();
    for (handle, function) in module.functions.iter() {
        let name = function.name.as_deref().and_then(|name| name.strip_prefix(names::PREFIX));
        let Some((name, parameters, result, _)) = called.iter().find(|called| Some(called.0) == name) else { continue };
        let named = |kind| module.to_ctx().type_to_string(kind);
        let taken = function.arguments.iter().map(|argument| named(argument.ty)).collect::<Vec<_>>().join(", ");
        let given = function.result.as_ref().map_or("nothing".into(), |result| named(result.ty));
        if (taken.as_str(), given.as_str()) != (parameters, result) {
            let problem =
                format!("`{name}` must take {parameters} and return {result}, not take {taken} and return {given}");
            return Err(blame(vec![module.functions.get_span(handle)], problem));
        }
    }
    // These would compile here, and then fail on the device.
    let bindings = module.global_variables.iter().filter(|(_, global)| global.space != naga::AddressSpace::Private);
    let mut spans = bindings
        .map(|(handle, _)| module.global_variables.get_span(handle))
        .chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle)));
    if let Some(span) = spans.find(is_own) {
        return Err(blame(vec![span], "a look cannot have bindings or overrides of its own; use `// @param`".into()));
    }
    if let Some((span, problem)) = explain::fragment_only(&module) {
        return Err(blame(vec![span], problem));
    }
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let uses = outcome.map_err(|error| {
        let spans = error.spans().map(|(span, _)| *span).chain(explain::statement_at_fault(error.as_inner(), &module));
        blame(spans.collect(), explain::validation(error.as_inner(), &module))
    })?;
    if look.keying.is_some_and(|keying| keying.is_draft_only)
        && let Some((function, _)) = module.functions.iter().find(|(_, own)| own.name.as_deref() == Some("user_look"))
        && let Some((fields, _)) = module.global_variables.iter().find(|(_, own)| own.name.as_deref() == Some("fields"))
        && !uses[function][fields].is_empty()
    {
        let problem = "with `@keyframes draft only`, only `draft` can read fields, and `look` does".into();
        return Err(blame(vec![module.functions.get_span(function)], problem));
    }
    limits::check_module(&module).map_err(|(span, problem)| match is_own(&span) {
        true => blame(vec![span], problem),
        // The total passed the limit only in our code, which calls the look's.
        false => Error::InvalidLook(format!("{}: {problem}", look.name)),
    })
}

fn what_it_must_define(look: &Look) -> String {
    let written = |(name, _, _, signature): &Called| format!("`fn {name}{signature}`");
    let more = extension(look).map(|Extension { name, calls, .. }| {
        format!(", and for `{name}()` also {}", calls.iter().map(written).collect::<Vec<_>>().join(" and "))
    });
    format!("a look defines {}{}", written(&LOOK), more.unwrap_or_default())
}

/// Where in the source the last such bracket is.
fn unclosed_bracket(source: &str) -> Option<usize> {
    let mut open = Vec::new();
    for token in &Code::new(source).tokens {
        match token.text {
            "(" | "[" | "{" => open.push(token.start),
            ")" | "]" | "}" => _ = open.pop(),
            _ => {}
        }
    }
    open.pop()
}

fn check_chains(look: &Look) -> Result<()> {
    let code: Vec<&str> = Code::new(&look.source).tokens.iter().map(|token| token.text).collect();
    let is_among = |token: &str, marks: &str| token.len() == 1 && marks.contains(token);
    let operators = |term: &[&str]| term.iter().filter(|token| is_among(token, "+-*/%&|^!~.[")).count();
    let is_symbol =
        |token: &&&str| token.starts_with(|first: char| first.is_ascii_punctuation() && !".,_".contains(first));
    let nest = |depth: &mut isize, token: &&str| {
        *depth += isize::from(is_among(token, "([{")) - isize::from(is_among(token, ")]}"));
        Some(*depth)
    };
    let excess = if code.split(|token| is_among(token, ";,{}")).any(|term| operators(term) > MAX_OPERATORS) {
        format!("an expression has over {MAX_OPERATORS} operators; split it with `let`")
    } else if code.iter().scan(0, nest).any(|depth| depth > MAX_NESTING) {
        format!("its brackets are nested over {MAX_NESTING} deep; split it with `let` or functions")
    } else if code.windows(2).filter(|pair| *pair == ["else", "if"]).count() > MAX_ELSE_IFS {
        format!("`else if` appears over {MAX_ELSE_IFS} times; use `switch` or an array")
    } else if code.iter().filter(is_symbol).count() > MAX_SYMBOLS {
        format!("it has over {MAX_SYMBOLS} operators, brackets and other symbols; use loops or functions")
    } else {
        return Ok(());
    };
    Err(Error::InvalidLook(format!("{}: {excess}", look.name)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::NO_FILES;

    #[test]
    fn every_look_file_is_built_in_and_compiles() {
        let files: Vec<_> = std::fs::read_dir("shaders/looks").unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!files.is_empty());
        crate::render::testing::validate(AFTER_THE_LOOK);
        crate::render::testing::validate(MAKING_NOISE);
        for file in files {
            let look = Look::find(file.file_stem().unwrap().to_str().unwrap(), NO_FILES).unwrap();
            check(&look).unwrap();
        }
    }

    /// See `sunlit` in `shaders/looks/dunes.wgsl`.
    #[test]
    fn no_built_in_look_has_the_smoothstep_that_fxc_miscompiles() {
        for file in std::fs::read_dir("shaders/looks").unwrap() {
            let source = std::fs::read_to_string(file.unwrap().path()).unwrap();
            for name in source.split("smoothstep(0.0, 1.0, ").skip(1).filter_map(|rest| rest.split(')').next()) {
                assert!(!source.contains(&format!("{name} = min({name},")), "{name} in {source}");
            }
        }
    }

    /// With streamlines, so that every shader of ours is beside it.
    #[test]
    fn a_helper_may_have_any_name_of_ours_or_of_wgsls_own() {
        let flow = Look::find("flow", NO_FILES).unwrap();
        let ours = parts(&flow, false)[1].clone();
        let used = Code::new(&flow.source);
        let others = ["show", "noise", "sky", "background", "mix", "saturate", "private", "filter", "user_look", "rgb"];
        let names = Code::new(&ours).declared().into_iter().chain(others).filter(|name| !used.mentions(name));
        let helpers: String =
            names.map(|name| format!("fn {name}(value: bool) -> bool {{ return value; }}\n")).collect();
        assert!(["fn show(", "fn frame(", "fn heading(", "fn mix("].iter().all(|helper| helpers.contains(helper)));
        check(&Look::parse("mine.wgsl", &format!("{}{helpers}", flow.source)).unwrap()).unwrap();
    }

    #[test]
    fn comments_are_not_code() {
        let banner = format!("/* {0}\n{0} fn stroke( */ // strokes()\n", "-*-".repeat(2000));
        let look =
            Look::parse("mine.wgsl", &(banner + "fn look(at: vec2f) -> vec3f { return vec3(at, 0.0); }")).unwrap();
        assert_eq!((check(&look), look.has_streamlines), (Ok(()), false));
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
                "mine.wgsl:2: `look` must return vec3<f32>, not vec2<f32>, in `return position;`",
            ),
            (
                "fn look(at: vec2f) -> vec3f {\n  return palette(at);\n}",
                "mine.wgsl:2: argument 1 of `palette` must be f32, not vec2<f32>, in `return palette(at);`",
            ),
            (
                "fn look(at: vec2f) -> vec3f {\n  return at * vec3(at.x);\n}",
                ":2: cannot apply Multiply to vec2<f32> and vec3<f32>",
            ),
            (
                "\nfn look(at: vec2f) -> vec4f { return vec4(1.0); }",
                ":2: `look` must take vec2<f32> and return vec3<f32>, not",
            ),
            (
                "\n@group(1) @binding(0) var<uniform> mine: f32;\nfn look(at: vec2f) -> vec3f { return vec3(mine); }",
                "mine.wgsl:2: a look cannot have bindings",
            ),
            (&format!("fn look(at: vec2f) -> vec3f {{ return vec3(at.x{}); }}", " + at.x".repeat(50_000)), "split it"),
            (&format!("fn f() {{ if true {{}}{} }}", " else if true {}".repeat(50_000)), "use `switch`"),
            (&format!("fn f() {{ var a = 0.5;{} }}", " a *= a;".repeat(50_000)), "use loops"),
            (&format!("fn f() {{ _ = {}1{}; }}", "(".repeat(300), ")".repeat(300)), "brackets are nested over"),
            (
                "fn look(at: vec2f) -> vec3f {\n return vec3(fwidth(at.x)); }",
                ":2: a look is a compute shader, and has no `fwidth`",
            ),
            (
                "fn look(at: vec2f) -> vec3f {\n return vec3(sin(iTime)); }",
                ":2: there is no `iTime`; use `phase(seconds)`",
            ),
            (
                "// @keyframes 1 s, draft only\nfn draft(at: vec2f) -> vec4f { report_depth(1.0); return vec4(1.0); }
                fn look(at: vec2f) -> vec3f { return drafted().rgb * ground(0u, at); }",
                ":3: with `@keyframes draft only`, only `draft` can read fields",
            ),
            ("\nfn look(at: vec2f) -> vec3f {\n return vec3(1.0);", ":2: a bracket on this line is never closed"),
            ("fn colour() {}", "a look defines `fn look("),
            ("fn look(at: vec2f) -> vec3f { return vec3(strokes()); }", "also `fn flow("),
            ("fn look(at: vec2f) -> vec3f { return terrain(at).rgb; }", "and for `terrain()` also `fn height("),
            (
                "fn draft(at: vec2f) -> f32 { return 0.0; }\nfn look(at: vec2f) -> vec3f { return drafted().rgb; }",
                ":1: `draft` must take vec2<f32> and return vec4<f32>",
            ),
            (
                "fn look(at: vec2f) -> vec3f {\n return colour_sample(vec2(0)); }",
                ":2: no definition in scope for identifier: `colour_sample`",
            ),
        ] {
            let error = check(&Look::parse("mine.wgsl", source).unwrap()).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
