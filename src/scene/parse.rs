//! The scene file, version 1.

use std::ops::RangeInclusive;
use std::path::Path;

use super::palette::parse_colour;
use super::param::SOUND_NAMES;
use super::table::{Source, Table, suggest};
use super::{BRIGHTNESS, Camera, Look, MAX_FINEST_FREQUENCY, MAX_SECONDS, Palette, Resolver, SPEED, Scene, Sky, ZOOM};
use crate::error::Result;
use crate::field::{Field, Fractal, MAX_FIELDS, MAX_OCTAVES, Warp};

pub const VERSION: i64 = 1;
const FREQUENCY: RangeInclusive<f64> = 0.0..=10_000.0;
const LACUNARITY: RangeInclusive<f64> = 0.01..=16.0;
/// Zero would make the `noise` crate divide by zero.
const PERSISTENCE: RangeInclusive<f64> = 0.001..=4.0;
const RATE: RangeInclusive<f64> = -100.0..=100.0;
const STRETCH: RangeInclusive<f64> = -1000.0..=1000.0;
const OFFSET: RangeInclusive<f64> = -1e9..=1e9;
const REACH: RangeInclusive<f64> = 0.01..=10_000.0;
const STRENGTH: RangeInclusive<f64> = -100.0..=100.0;

impl Scene {
    /// `origin` names the text in errors.
    pub fn parse(name: &str, origin: &str, text: &str, files: &dyn Resolver) -> Result<Scene> {
        let source = Source::parse(origin, text)?;
        let root = source.root();
        root.require_version(VERSION)?;
        root.allow_only(&[
            "version",
            "credit",
            "look",
            "wgsl",
            "palette",
            "seed",
            "start",
            "speed",
            "zoom",
            "brightness",
            "ignore_settings",
            "params",
            "sound",
            "camera",
            "sky",
            "field",
        ])?;

        let look = look(&root, files)?;
        let mut fields = Vec::new();
        for table in root.tables("field")? {
            if fields.len() == MAX_FIELDS {
                return Err(
                    table.error("field", format_args!("may appear 1 to {MAX_FIELDS} times; this is one too many"))
                );
            }
            fields.push(field(&table, &fields, &look)?);
        }
        if fields.is_empty() && look.needs_field {
            let problem = format_args!("is missing: the look reads a field, so add 1 to {MAX_FIELDS} [[field]] tables");
            return Err(root.error("field", problem));
        } else if fields.is_empty() {
            // Back ends always compute at least one field.
            fields.push(Field::default());
        }

        let comment = text.lines().next().and_then(|line| line.strip_prefix('#'));
        let palette_file = root.get("palette").and_then(|item| Palette::file(item.as_str()?, files));
        Ok(Scene {
            name: name.into(),
            description: comment.unwrap_or_default().trim().into(),
            credit: root.text("credit")?.map(String::from),
            start: root.number("start", -MAX_SECONDS..=MAX_SECONDS)?.unwrap_or(0.0),
            speed: root.number("speed", SPEED)?.unwrap_or(1.0),
            zoom: root.number("zoom", ZOOM)?.unwrap_or(1.0),
            brightness: root.number("brightness", BRIGHTNESS)?.unwrap_or(1.0),
            camera: camera(&root, &look)?,
            sky: sky(&root, &look)?,
            files: look.file().map(Path::to_owned).into_iter().chain(palette_file).collect(),
            look,
            palette: palette(&root, files)?,
            seed: root.integer("seed", 0..=u32::MAX.into())?.unwrap_or(0) as u32,
            fields,
            is_snapshot: false,
            ignores_settings: root.read("ignore_settings", "true or false", |item| item.as_bool())?.unwrap_or(false),
        })
    }
}

fn look(root: &Table, files: &dyn Resolver) -> Result<Look> {
    let mut look = match (root.text("look")?, root.text("wgsl")?) {
        (Some(_), Some(_)) => return Err(root.error("wgsl", "is a look too, so remove it or `look`")),
        (None, Some(source)) => {
            let (origin, lines_above) = root.place_of_text("wgsl");
            Look::parse_within(origin, Some(lines_above), source)?
        }
        (name, None) => Look::find(name.unwrap_or("plain"), files)
            .map_err(|cause| root.error("look", format_args!("cannot be used: {cause}")))?,
    };
    if let Some(params) = root.table("params")? {
        params.allow_only(&look.param_names().collect::<Vec<_>>())?;
        for param in &mut look.params {
            param.value = params.number(&param.name, param.range.clone())?.unwrap_or(param.value);
        }
        for param in &mut look.colours {
            let colour = params.read(&param.name, "a colour in quotes", |item| parse_colour(item.as_str()?).ok())?;
            param.value = colour.unwrap_or(param.value);
        }
    }
    if let Some(bindings) = root.table("sound")? {
        bindings.allow_only(&look.params.iter().map(|param| &param.name).collect::<Vec<_>>())?;
        for param in &mut look.params {
            let Some(parts) = bindings.table(&param.name)? else { continue };
            parts.allow_only(&SOUND_NAMES)?;
            let span = param.range.end() - param.range.start();
            for (gain, name) in param.sound_gains.iter_mut().zip(SOUND_NAMES) {
                *gain = parts.number(name, -span..=span)?.unwrap_or(0.0);
            }
        }
    }
    Ok(look)
}

fn camera(root: &Table, look: &Look) -> Result<Option<Camera>> {
    let is_used = look.depth.is_some_and(|depth| depth.has_camera);
    match root.table("camera")? {
        Some(_) if !is_used => Err(root.error("camera", "would do nothing: the look calls no function of the camera")),
        Some(table) => Camera::parse(&table).map(Some),
        None => Ok(is_used.then(Camera::default)),
    }
}

fn sky(root: &Table, look: &Look) -> Result<Option<Sky>> {
    match root.table("sky")? {
        Some(_) if !look.depth.is_some_and(|depth| depth.takes_daylight) => {
            Err(root.error("sky", "would do nothing: the look calls none of the sky's functions, such as `to_light`"))
        }
        table => table.as_ref().map(Sky::parse).transpose(),
    }
}

fn palette(root: &Table, files: &dyn Resolver) -> Result<Palette> {
    let palette = root.read("palette", "a list of colours in quotes, or one string", |item| {
        if let Some(text) = item.as_str() {
            return Some(Palette::find(text, files));
        }
        let colours: Option<Vec<&str>> = item.as_array()?.iter().map(|colour| colour.as_str()).collect();
        Some(Palette::from_words(&colours?))
    })?;
    let palette = palette.unwrap_or_else(|| Palette::find(Palette::DEFAULT, super::NO_FILES));
    palette.map_err(|cause| root.error("palette", format_args!("cannot be used: {cause}")))
}

fn field(table: &Table, earlier: &[Field], look: &Look) -> Result<Field> {
    table.allow_only(&[
        "name",
        "fractal",
        "frequency",
        "octaves",
        "lacunarity",
        "persistence",
        "speed",
        "drift",
        "stretch",
        "offset",
        "warp",
        "reach",
    ])?;
    let name = table.text("name")?;
    if name.is_some() && earlier.iter().any(|field| field.name.as_deref() == name) {
        return Err(table.must_be("name", "different from the names of earlier fields"));
    }
    let fractal = table.read("fractal", "\"fbm\", \"billow\" or \"ridged\"", |item| {
        let written = item.as_str()?;
        Fractal::ALL.into_iter().find(|fractal| fractal.name().eq_ignore_ascii_case(written))
    })?;
    let default = Field::default();
    let field = Field {
        name: name.map(String::from),
        fractal: fractal.unwrap_or(default.fractal),
        frequency: table.number("frequency", FREQUENCY)?.unwrap_or(default.frequency),
        octaves: table.integer("octaves", 1..=MAX_OCTAVES as i64)?.map_or(default.octaves, |count| count as usize),
        lacunarity: table.number("lacunarity", LACUNARITY)?.unwrap_or(default.lacunarity),
        persistence: table.number("persistence", PERSISTENCE)?.unwrap_or(default.persistence),
        speed: table.number("speed", RATE)?.unwrap_or(default.speed),
        drift: table.numbers("drift", RATE)?.unwrap_or(default.drift),
        stretch: table.numbers("stretch", STRETCH)?.unwrap_or(default.stretch),
        offset: table.numbers("offset", OFFSET)?.unwrap_or(default.offset),
        warp: table.table("warp")?.map(|entries| warp(&entries, earlier)).transpose()?,
        reach: table.number("reach", REACH)?.unwrap_or(default.reach),
    };
    if table.get("reach").is_some() && !look.reads_ground() {
        return Err(table.error("reach", "would do nothing: the look reads no field on the ground"));
    }
    let mut sources = field.warp.into_iter().flat_map(|warp| warp.sources).flatten();
    if let Some(source) = sources.find(|&source| earlier[source].reach != field.reach) {
        let wanted = earlier[source].reach;
        return Err(table.error("reach", format_args!("must be {wanted}, like that of the field which warps this one")));
    }
    let finest = field.finest_frequency();
    if finest > MAX_FINEST_FREQUENCY {
        return Err(table.error(
            "octaves",
            format_args!(
                "reach a frequency of {finest:.0}, and the limit is {MAX_FINEST_FREQUENCY}; lower `octaves`, `lacunarity` or `frequency`"
            ),
        ));
    }
    Ok(field)
}

fn warp(table: &Table, earlier: &[Field]) -> Result<Warp> {
    table.allow_only(&["x", "y", "strength"])?;
    let source = |axis: &str| -> Result<Option<usize>> {
        let Some(name) = table.text(axis)? else { return Ok(None) };
        let named = |is_same: fn(&str, &str) -> bool| {
            earlier.iter().position(|field| field.name.as_deref().is_some_and(|known| is_same(known, name)))
        };
        let index = named(|known, name| known == name).or_else(|| named(str::eq_ignore_ascii_case));
        index.map(Some).ok_or_else(|| {
            let names: Vec<&String> = earlier.iter().filter_map(|field| field.name.as_ref()).collect();
            table.error(
                axis,
                format_args!("of a warp must name an earlier field, not \"{name}\"; {}", suggest(name, &names)),
            )
        })
    };
    let sources = [source("x")?, source("y")?];
    if sources == [None, None] {
        return Err(table.error("warp", "needs `x`, `y` or both, each the name of an earlier field"));
    }
    Ok(Warp { sources, strength: table.number("strength", STRENGTH)?.unwrap_or(0.5) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn an_empty_field_has_the_documented_defaults() {
        let written_out =
            "version = 1\nlook = 'plain'\nseed = 0\n[[field]]\nfractal = 'fbm'\nfrequency = 2\noctaves = 4
            lacunarity = 2\npersistence = 0.5\nspeed = 0.05\ndrift = [0, 0]\nstretch = [1, 1.0]\noffset = [0, 0, 0]";
        assert_eq!(Scene::from_toml("[[field]]").unwrap(), Scene::from_toml(written_out).unwrap());
    }

    #[test]
    fn only_a_look_that_reads_a_field_needs_one() {
        let scene = |code: &str| Scene::from_toml(&format!("wgsl = 'fn look(at: vec2f) -> vec3f {{ {code} }}'"));
        assert_eq!(scene("return palette(noise(at.xyy)); /* field(0u) */").unwrap().fields, [Field::default()]);
        for call in ["field(0u)", "slope(1u)", "field_at(i, at)", "ground(0u, at)", "strokes()"] {
            assert!(scene(call).unwrap_err().to_string().contains("the look reads a field"), "{call}");
        }
    }

    #[test]
    fn deep_nesting_is_named_as_the_cause() {
        for deep in ["[".repeat(100_000), "{a = ".repeat(100_000), format!("{{{}b = 1}}", "a.".repeat(1000))] {
            let error = Scene::from_toml(&format!("palette = {deep}")).unwrap_err().to_string();
            assert!(error.starts_with("test.toml:1: brackets or tables are nested more than 80 deep"), "{error}");
        }
    }

    #[test]
    fn warps_resolve_to_earlier_fields() {
        let scene = Scene::from_toml(
            "field = [{name = 'a'}, {name = 'b'}, {warp = {x = 'b', y = 'a', strength = 2}}, {warp.y = 'b'}]",
        );
        let warps: Vec<_> = scene.unwrap().fields.iter().map(|field| field.warp).collect();
        assert_eq!(warps[2], Some(Warp { sources: [Some(1), Some(0)], strength: 2.0 }));
        assert_eq!(warps[3], Some(Warp { sources: [None, Some(1)], strength: 0.5 }));
    }

    #[test]
    fn errors_name_the_line_the_key_and_what_is_allowed() {
        let nine = "[[field]]\n".repeat(9);
        for (text, expected) in [
            ("[[field]]\n\noctaves = 13", "3: `octaves` must be a whole number from 1 to 12, not 13"),
            ("[[field]]\nfrequency = nan", "2: `frequency` must be a number from 0 to 10000, not nan"),
            ("[[field]]\nspeed = inf", "2: `speed` must be a number from -100 to 100"),
            ("[[field]]\npersistence = 0", "2: `persistence` must be a number from 0.001 to 4"),
            ("[[field]]\ndrift = [1]", "2: `drift` must be a list of 2 numbers"),
            ("[[field]]\nfrequncy = 1", "2: `frequncy` is not a key here; did you mean `frequency`?"),
            ("[[field]]\nfractal = 'x'", "2: `fractal` must be \"fbm\", \"billow\" or \"ridged\""),
            ("[[field]]\nspeed = 0,5", "write decimals with a point"),
            ("[[field]]\nname = 'a'\nwarp = {x = 'a'}", "3: `x` of a warp must name an earlier field"),
            ("[[field]]\nwarp = {strength = 1}", "2: `warp` needs `x`, `y` or both"),
            ("field = [{name = 'a'},\n{name = 'a'}]", "2: `name` must be different"),
            ("[[field]]\nlacunarity = 16\noctaves = 12", "3: `octaves` reach a frequency of"),
            ("[field]", "1: `field` must be written as [[field]] tables"),
            ("seed = -1\n[[field]]", "1: `seed` must be a whole number from 0 to 4294967295"),
            ("version = 2\nnovelty = 1", "1: `version` must be 1 (a later one needs a newer"),
            ("version = '1'", "1: `version` must be 1, without quotes, not '1'"),
            ("look = 'clasic'\n[[field]]", "did you mean `classic`?"),
            ("palette = ['red', 'rad']\n[[field]]", "1: `palette` cannot be used: `rad` is not a colour"),
            ("look = 'classic'\n[params]\nchroma = 9\n[[field]]", "3: `chroma` must be a number from 0 to"),
            ("look = 'sea'\nparams.water = 3\n[[field]]", "2: `water` must be a colour in quotes, not 3"),
            ("look = 'sea'\nparams.water = 'tael'\n[[field]]", "2: `water` must be a colour in quotes"),
            ("look = 'sea'\ncamera.hieght = 1\n[[field]]", "2: `hieght` is not a key here; did you mean `height`?"),
            ("look = 'sea'\ncamera.speed = 11\n[[field]]", "2: `speed` must be a number from -10 to 10"),
            ("[[field]]\n[camera]", "2: `camera` would do nothing"),
            ("[[field]]\n[sky]", "2: `sky` would do nothing"),
            ("look = 'sea'\nsky.hour = 25\n[[field]]", "2: `hour` must be a number from 0 to 24"),
            ("look = 'sea'\nsky.day = 3\n[[field]]", "2: `day` must be at least 10 seconds"),
            ("[[field]]\nreach = 5", "2: `reach` would do nothing"),
            ("look = 'sea'\nfield = [{name = 'a', reach = 9},\n{warp.x = 'a'}]", "3: `reach` must be 9, like that of"),
            ("look = 'ink'\nwgsl = ''", "2: `wgsl` is a look too"),
            ("seed = 1\nwgsl = '''\n\n// @reach 9'''", "4: `@reach` must be"),
            ("seed = 1\r\nwgsl = '// @reach 9'", "2: `@reach` must be"),
            ("look = 'silk'\nsound.sheen.base = 1", "2: `base` is not a key here; did you mean `bass`?"),
            ("look = 'silk'\nsound.sheen.bass = 3", "2: `bass` must be a number from -2 to 2"),
            ("look = 'silk'\nsound.sheen = 1", "2: `sheen` must be a table"),
            ("", "1: `field` is missing"),
            (&nine, "9: `field` may appear 1 to 8 times"),
        ] {
            let Err(Error::Input(message)) = Scene::from_toml(text) else { panic!("accepted {text}") };
            assert!(message.starts_with("test.toml:") && message.contains(expected), "{message}");
        }
    }
}
