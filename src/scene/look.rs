//! A look as data: its WGSL text and the parameters that the text declares.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::keying::{self, Declaration, Keying};
use super::palette::parse_colour;
use super::param::{ColourParam, Param};
use super::table::{is_typo_of, suggest};
use super::wgsl::Code;
use super::{Depth, Resolver, migration};
use crate::error::{Error, Result};

/// Every file in `shaders/looks`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/looks.rs"));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// A built-in's name, or the path of the file that it is in.
    pub name: String,
    /// For a look that is written inside a scene's file, the number of lines before it.
    pub lines_above: Option<usize>,
    pub source: Arc<str>,
    pub is_built_in: bool,
    pub params: Vec<Param>,
    pub colours: Vec<ColourParam>,
    pub depth: Option<Depth>,
    /// `None` if it cannot be drawn from key frames.
    pub keying: Option<Keying>,
    pub(super) declared_keys: Declaration,
    calls_sound: bool,
    /// How far from its own position it reads fields.
    pub reach: f64,
    /// Whether it may read the samples next to its own.
    pub reads_slopes: bool,
    /// Whether it reads the fields' texture or the time directly, as only a stored look can.
    pub reads_frame_state: bool,
    pub has_streamlines: bool,
    /// Whether it draws lights in the dark, which a light theme shows as dark marks on its background.
    pub glows: bool,
    /// Whether it changes with time, even over fields that stand still.
    pub is_animated: bool,
    /// Whether it reads any field, on the canvas or on the ground.
    pub(super) needs_field: bool,
    /// A bit for each index at which it may read a field.
    indices: u8,
    /// What its `@detail` line declares, which holds while every parameter is at its default.
    pub(super) declared: Option<DeclaredDetail>,
    /// The default of each of `params`.
    pub(super) defaults: Arc<[f64]>,
    /// Mistakes that do not stop it from being drawn.
    pub warnings: Vec<Error>,
}

/// The samples that a look needs: for each canvas height, and for each unit by which a field changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeclaredDetail {
    pub rows: f64,
    pub levels: f64,
}

impl Look {
    pub const MAX_PARAMS: usize = 16;
    pub const MAX_COLOURS: usize = 8;

    /// `name` is a built-in look, or a `.wgsl` file.
    pub fn find(name: &str, files: &dyn Resolver) -> Result<Self> {
        if Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl")) {
            let path = files.locate(name);
            return Self::parse(&path.display().to_string(), &files.text(&path)?);
        }
        match BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((name, source)) => Ok(Self { is_built_in: true, ..Self::parse(name, source)? }),
            None => {
                let names: Vec<&str> = BUILT_IN.iter().map(|(name, _)| *name).collect();
                Err(Error::Input(format!(
                    "`{name}` is neither a built-in look nor a .wgsl file; {}",
                    suggest(name, &names)
                )))
            }
        }
    }

    /// The look that the CPU draws when there is no graphics device.
    pub fn plain() -> &'static Self {
        static PLAIN: LazyLock<Look> = LazyLock::new(|| Look {
            is_built_in: true,
            declared_keys: Declaration::NEVER,
            ..Look::of("plain", include_str!("../../shaders/looks/plain.wgsl"))
        });
        &PLAIN
    }

    pub fn is_plain(&self) -> bool {
        self.is_built_in && self.name == "plain"
    }

    /// `None` unless it has a file of its own.
    pub fn file(&self) -> Option<&Path> {
        (!self.is_built_in && self.lines_above.is_none()).then(|| Path::new(&self.name))
    }

    /// The strength of its bloom, if it has any.
    pub fn bloom(&self) -> Option<&Param> {
        self.params.iter().find(|param| param.name == "bloom")
    }

    pub fn param_names(&self) -> impl Iterator<Item = &str> {
        let numbers = self.params.iter().map(|param| param.name.as_str());
        numbers.chain(self.colours.iter().map(|colour| colour.name.as_str()))
    }

    /// `name` may be in any letter case, and `value` is as it was typed.
    pub fn set_param(&mut self, name: &str, value: &str) -> Result<()> {
        let spelt = self.param_names().find(|known| *known == name);
        let spelt = spelt.or(self.param_names().find(|known| known.eq_ignore_ascii_case(&name.replace('-', "_"))));
        let spelt = spelt.unwrap_or(name).to_owned();
        if let Some(param) = self.params.iter_mut().find(|param| param.name == spelt) {
            let (low, high) = param.range.clone().into_inner();
            let number = value.parse().ok().filter(|number| param.range.contains(number));
            let refusal = || Error::Input(format!("`{name}` must be a number from {low} to {high}, not `{value}`"));
            param.value = number.ok_or_else(refusal)?;
        } else if let Some(param) = self.colours.iter_mut().find(|param| param.name == spelt) {
            param.value = parse_colour(value)?;
        } else {
            let choices = suggest(name, &self.param_names().collect::<Vec<_>>());
            return Err(Error::Input(format!("the look `{}` has no parameter `{name}`; {choices}", self.name)));
        }
        Ok(())
    }

    pub fn reads_ground(&self) -> bool {
        self.depth.is_some_and(|depth| depth.reads_ground)
    }

    pub fn has_cloud_pass(&self) -> bool {
        self.depth.is_some_and(|depth| depth.has_cloud_pass)
    }

    pub fn has_terrain(&self) -> bool {
        self.depth.and_then(|depth| depth.draft).is_some_and(|draft| draft.is_for_terrain)
    }

    pub fn marches_apart(&self) -> bool {
        self.depth.and_then(|depth| depth.draft).is_some_and(|draft| draft.marches_apart)
    }

    /// Whether it may read this one of `count` fields. Indices past the last read the last.
    pub fn reads(&self, field: usize, count: usize) -> bool {
        if field + 1 == count { self.indices >> field != 0 } else { self.indices >> field & 1 != 0 }
    }

    pub fn follows_sound(&self) -> bool {
        self.calls_sound || self.params.iter().any(|param| param.sound_gains != [0.0; 4])
    }

    /// How many samples it needs with its parameters as they are now. `None` if it needs every pixel.
    pub fn detail(&self) -> Option<DeclaredDetail> {
        let (DeclaredDetail { rows, levels }, factor) = (self.declared?, self.sharpening());
        factor.is_finite().then_some(DeclaredDetail { rows: rows * factor, levels: levels * factor })
    }

    /// The factor by which its picture may have finer detail than with the default parameters. The effect of a
    /// parameter is not known, so one at twice or half its default is assumed to double the detail.
    pub fn sharpening(&self) -> f64 {
        let params = self.params.iter().zip(self.defaults.iter());
        let moved = params.filter(|(param, default)| param.value != **default && param.name != "bloom");
        let ratios = moved.map(|(param, default)| (param.value / default).max(0.0));
        ratios.map(|ratio| ratio.max(ratio.abs().recip())).fold(1.0, f64::max)
    }

    /// Fails if `source` is a GLSL shader, such as one from Shadertoy.
    pub fn refuse_glsl(name: &str, source: &str) -> Result<()> {
        let tokens = Code::new(source).tokens;
        if tokens
            .array_windows()
            .any(|three| matches!(three.map(|token| token.text), ["void", "main" | "mainImage", "("]))
        {
            return Err(Error::Input(format!(
                "{name}: this is GLSL, but looks are written in WGSL; port it to a .wgsl file that defines \
                 `fn look(position: vec2f) -> vec3f` (`noisedrift new NAME` writes an example)"
            )));
        }
        Ok(())
    }

    pub fn parse(name: &str, source: &str) -> Result<Self> {
        Self::parse_within(name, None, source)
    }

    pub(super) fn parse_within(name: &str, lines_above: Option<usize>, source: &str) -> Result<Self> {
        Self::refuse_glsl(name, source)?;
        let (mut look, mut draft) = (Self { lines_above, ..Self::of(name, source) }, None);
        for (number, line) in (1 + lines_above.unwrap_or(0)..).zip(source.lines()) {
            let refuse = |why: &str| Error::Input(format!("{name}:{number}: {why}"));
            let Some(directive) = line.trim().strip_prefix("//").and_then(|comment| comment.trim().strip_prefix('@'))
            else {
                continue;
            };
            let (word, rest) =
                directive.split_at(directive.find(|c: char| !c.is_alphabetic()).unwrap_or(directive.len()));
            if word.eq_ignore_ascii_case("detail") {
                match DeclaredDetail::parse(rest) {
                    Some(declared) => look.declared = Some(declared),
                    None => look.warnings.push(refuse(
                        "this `@detail` is ignored; write `@detail 540 rows` or `@detail 540 rows, 100 levels`",
                    )),
                }
            } else if word.eq_ignore_ascii_case("draft") {
                draft = Some(rest);
            } else if word.eq_ignore_ascii_case("keyframes") {
                look.declared_keys = Declaration::parse(rest).unwrap_or_else(|| {
                    look.warnings.push(refuse(&format!("this look gets no key frames; {}", keying::SYNTAX)));
                    Declaration::NEVER
                });
            }
            look.glows |= word.eq_ignore_ascii_case("glows");
            // Other words are left alone: WGSL's own attributes may be commented out.
            match ["param", "reach"].into_iter().find(|known| is_typo_of(&word.to_lowercase(), known)) {
                None => continue,
                Some(known) if !known.eq_ignore_ascii_case(word) => {
                    return Err(refuse(&format!("`@{word}` means nothing; did you mean `@{known}`?")));
                }
                Some("reach") => {
                    let distance = rest.trim().parse().ok().filter(|distance| (0.0..=0.25).contains(distance));
                    look.reach = distance.ok_or_else(|| refuse("`@reach` must be a number from 0 to 0.25"))?;
                    continue;
                }
                Some(_) => {}
            }
            look.declare_param(rest).map_err(refuse)?;
        }
        look.defaults = look.params.iter().map(|param| param.value).collect();
        let code = Code::new(source);
        look.depth = Depth::of(&code, draft).map_err(|why| Error::Input(format!("{name}: {why}")))?;
        look.keying = Keying::of(&code, look.depth, look.declared_keys);
        look.is_animated |= look.depth.is_some();
        look.needs_field |= look.has_streamlines || look.reads_ground();
        look.reads_frame_state = migration::reads_frame_state(&code);
        if look.reads_frame_state {
            (look.keying, look.is_animated, look.indices) = (None, true, u8::MAX);
            look.needs_field |= code.mentions("fields") || code.mentions("field_sample");
        }
        Ok(look)
    }

    fn declare_param(&mut self, declaration: &str) -> std::result::Result<(), &'static str> {
        match (Param::parse(declaration), ColourParam::parse(declaration)) {
            (Some(number), _) => self.params.push(number),
            (_, Some(colour)) => self.colours.push(colour),
            _ => {
                return Err(
                    "write a parameter as `// @param name = 0.5 in 0 to 1`, with the default inside the range, \
                    or as `// @param name = #c08040`",
                );
            }
        }
        let is_repeated = self.param_names().collect::<HashSet<_>>().len() < self.param_names().count();
        if is_repeated || self.params.len() > Self::MAX_PARAMS || self.colours.len() > Self::MAX_COLOURS {
            return Err(
                "a look has at most 16 parameters that are numbers and 8 that are colours, each with its own name",
            );
        }
        Ok(())
    }

    /// A look with the properties that follow from its code alone. Its `@` comments are not read.
    fn of(name: &str, source: &str) -> Self {
        let code = Code::new(source);
        Self {
            name: name.into(),
            source: source.into(),
            calls_sound: code.calls_outside("sound"),
            reads_slopes: code.mentions("slope"),
            has_streamlines: code.calls_outside("strokes"),
            is_animated: code.mentions("phase"),
            needs_field: field_indices(&code).next().is_some(),
            indices: indices_read(&code),
            ..Self::default()
        }
    }
}

/// The index in each call that reads a field on the canvas, or `None` where it is not a plain number.
fn field_indices(code: &Code) -> impl Iterator<Item = Option<u32>> {
    ["field", "slope", "field_at"].into_iter().flat_map(|name| code.first_arguments(name))
}

/// A bit for each field index that the code reads, or all bits if an index is not a plain number. At least one bit is
/// set, because the texture of fields always has a layer.
fn indices_read(code: &Code) -> u8 {
    let bits = field_indices(code).map(|index| index.map_or(u8::MAX, |index| 1 << index.min(u8::BITS - 1)));
    bits.fold(0, |all, bit| all | bit).max(1)
}

impl DeclaredDetail {
    /// Reads `540 rows` or `540 rows, 100 levels`.
    fn parse(declaration: &str) -> Option<Self> {
        let number = |word: &str| word.parse::<f64>().ok().filter(|number| (1.0..=1e6).contains(number));
        match declaration.to_lowercase().replace("rows,", "rows ").split_whitespace().collect::<Vec<_>>()[..] {
            [rows, "rows"] => Some(Self { rows: number(rows)?, levels: number(rows)? }),
            [rows, "rows", levels, "levels", ..] => Some(Self { rows: number(rows)?, levels: number(levels)? }),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_come_from_the_looks_own_comments() {
        let look = Look::parse("mine.wgsl", "// @param glow = 0.5 in -1 to 2  How bright.\nfn look() {}").unwrap();
        assert_eq!(
            look.params,
            [Param {
                name: "glow".into(),
                value: 0.5,
                range: -1.0..=2.0,
                sound_gains: [0.0; 4],
                help: "How bright.".into()
            }]
        );
        let error = Look::parse("mine.wgsl", "\n// @param glow = 3 in 0 to 1").unwrap_err();
        assert!(error.to_string().starts_with("mine.wgsl:2: "), "{error}");
        for wrong in ["a = 100200", "a = #12345", "a = #10203g", "a = #fff\n// @param a = 1 in 0 to 1"] {
            assert!(Look::parse("", &format!("// @param {wrong}")).is_err(), "{wrong}");
        }
    }

    #[test]
    fn it_reads_the_fields_that_it_names_or_else_all() {
        for (code, expected) in [
            ("field(1u) + slope( 3 ).x // field(0u)", &[1, 3][..]),
            ("field_at(2u, at) + field(99u)", &[2, 4]),
            ("let slope = a.field(3u);", &[0]),
            ("field(1u + 1u)", &[0, 1, 2, 3, 4]),
            ("field(0x2u)", &[0, 1, 2, 3, 4]),
            ("field(field_count() - 1u)", &[0, 1, 2, 3, 4]),
        ] {
            let look = Look::parse("", code).unwrap();
            assert_eq!((0..5).filter(|&field| look.reads(field, 5)).collect::<Vec<_>>(), expected, "{code}");
        }
        assert_eq!(Look::plain(), &Look::find("plain", crate::scene::NO_FILES).unwrap());
    }

    #[test]
    fn detail_is_declared_in_rows_and_any_other_form_gives_a_warning() {
        let detail = |line: &str| Look::parse("", line).unwrap().detail().map(|found| (found.rows, found.levels));
        assert_eq!(detail("// @detail 540 rows"), Some((540.0, 540.0)));
        assert_eq!(detail("//@Detail 540 Rows,20 levels is plenty\r\n// @detail see above"), Some((540.0, 20.0)));
        for comment in
            ["@detail 3", "@details 3 rows", "@detail 3 rows of bricks", "@detail 0 rows", "@detail NaN rows"]
        {
            let look = Look::parse("mine.wgsl", &format!("\n// {comment}")).unwrap();
            let warns = look.warnings.iter().any(|warning| warning.to_string().starts_with("mine.wgsl:2: "));
            assert_eq!((look.detail(), warns), (None, !comment.contains("@details")), "{comment}");
        }
    }

    #[test]
    fn a_misspelt_declaration_is_named_and_other_comments_are_not() {
        assert_eq!(Look::parse("", "// @Reach 0.1\n// @compute\n// @parameters follow").unwrap().reach, 0.1);
        assert!(Look::parse("", "// @reach=0.1").is_err());
        for (typo, meant) in [("raech 0.1", "reach"), ("params glow = 1 in 0 to 1", "param")] {
            let error = Look::parse("", &format!("// @{typo}")).unwrap_err().to_string();
            assert!(error.ends_with(&format!("did you mean `@{meant}`?")), "{error}");
        }
    }
}
