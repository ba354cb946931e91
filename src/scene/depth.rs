//! Finds which of the functions for flights and skies a look uses, from its code and its `@draft` line.

use super::wgsl::Code;

const GROUND: [&str; 4] = ["ground", "ground_slope", "in_reach", "terrain"];
const CAMERA: [&str; 10] = [
    "scattered",
    "pixel_sky",
    "eye",
    "straight_eye",
    "stretched",
    "camera_ray",
    "path_at",
    "pixel_angle",
    "view_width",
    "report_depth",
];
const ANYWHERE: [&str; 6] = ["noise", "moving_noise", "sky", "haze", "sky_palette", "drafted"];
const DAYLIGHT: [&str; 8] = [
    "has_sky",
    "to_light",
    "direct_light",
    "light_hardness",
    "sky_light",
    "cloud_shadow",
    "through_air",
    "backdrop_ray",
];
const EROSION: [&str; 1] = ["gullies"];
const WATER: [&str; 3] = ["water_ripples", "water_bounce", "water_light"];
const PLANET: [&str; 5] = ["to_sun", "planet_air", "planet_sunlight", "planet_skylight", "space"];
const CANVAS: [&str; 3] = ["field", "slope", "field_at"];

const DEFAULT_DRAFT_STEP: u32 = 2;
const LARGEST_DRAFT_STEP: u32 = 16;
const TERRAIN_STEP: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Depth {
    pub has_camera: bool,
    /// Whether the scene's fields lie on the ground rather than on the canvas.
    pub reads_ground: bool,
    /// Whether it says how far away each sample is, so that key frames can be warped.
    pub knows_distance: bool,
    /// Whether a scene's `[sky]` can light it, and whether it shows that with its sun and stars.
    pub takes_daylight: bool,
    pub shows_sky: bool,
    /// These parts of the interface are compiled only for a look that calls them.
    pub has_erosion: bool,
    pub has_water: bool,
    pub has_planet: bool,
    /// Whether the sky's clouds are drawn before it, for `pixel_sky`.
    pub has_cloud_pass: bool,
    pub draft: Option<Draft>,
}

/// A pass before the look, with one sample for each square of `step` of the look's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draft {
    pub step: u32,
    /// Whether it is the built-in pass that finds where `terrain` may begin its rays, and not the look's own `draft`.
    pub is_for_terrain: bool,
    /// Whether those rays are followed in a pass of their own, which needs far fewer registers than shading does.
    pub marches_apart: bool,
}

impl Draft {
    /// `DRAFT_LAYERS` in the shaders. A key frame's own draft has a second one for its depth.
    pub fn layers(self, is_key: bool) -> u32 {
        if self.is_for_terrain { 4 } else { 1 + u32::from(is_key) }
    }
}

impl Depth {
    pub fn names() -> impl Iterator<Item = &'static str> {
        GROUND.into_iter().chain(CAMERA).chain(ANYWHERE).chain(DAYLIGHT).chain(EROSION).chain(WATER).chain(PLANET)
    }

    /// `None` if the look calls nothing of it. `declared` is what follows its `@draft`, if it has one.
    pub(super) fn of(code: &Code, declared: Option<&str>) -> Result<Option<Self>, String> {
        let called = |names: &[&'static str]| names.iter().copied().find(|name| code.calls_outside(name));
        let Some(any) = Self::names().find(|name| code.calls_outside(name)) else { return Ok(None) };
        let exclusive = [
            (called(&GROUND), called(&CANVAS), "fields lie either on the ground or on the canvas"),
            (called(&["terrain"]), called(&["drafted"]), "the terrain takes up the draft"),
            (Some(any), called(&["strokes"]), "streamlines are flat"),
        ];
        for clash in exclusive {
            if let (Some(one), Some(other), why) = clash {
                return Err(format!("a look cannot call both `{one}` and `{other}`: {why}"));
            }
        }
        let draft = if code.calls_outside("terrain") {
            Some(Draft { step: TERRAIN_STEP, is_for_terrain: true, marches_apart: marches_own_rays(code) })
        } else if code.calls_outside("drafted") {
            let step = declared.map_or(Ok(DEFAULT_DRAFT_STEP), draft_step)?;
            Some(Draft { step, is_for_terrain: false, marches_apart: false })
        } else {
            None
        };
        let reads_ground = called(&GROUND).is_some();
        Ok(Some(Self {
            has_camera: reads_ground || called(&CAMERA).is_some(),
            reads_ground,
            knows_distance: called(&["terrain", "report_depth"]).is_some(),
            takes_daylight: called(&[&DAYLIGHT[..], &WATER, &PLANET, &["pixel_sky"]].concat()).is_some(),
            shows_sky: called(&["sky", "pixel_sky", "space"]).is_some(),
            has_cloud_pass: code.calls_outside("pixel_sky"),
            has_erosion: called(&EROSION).is_some(),
            has_water: called(&WATER).is_some(),
            has_planet: called(&PLANET).is_some(),
            draft,
        }))
    }
}

/// Whether only `look` calls `terrain`, and only with its own position, so that the rays are known before it runs.
fn marches_own_rays(code: &Code) -> bool {
    let words: Vec<&str> = code.tokens.iter().map(|token| token.text).collect();
    words.split(|word| *word == "fn").filter(|function| function.contains(&"terrain")).all(|function| {
        let ["look", "(", position, body @ ..] = function else { return false };
        body.array_windows().all(|four| match *four {
            ["terrain", "(", argument, end] => (argument, end) == (position, ")"),
            ["let" | "var" | "const", name, ..] => name != *position,
            _ => true,
        })
    })
}

fn draft_step(declared: &str) -> Result<u32, String> {
    let step = declared.split_whitespace().next().and_then(|word| word.parse().ok());
    step.filter(|step| (1..=LARGEST_DRAFT_STEP).contains(step))
        .ok_or_else(|| format!("`@draft` must be a whole number from 1 to {LARGEST_DRAFT_STEP}"))
}

#[cfg(test)]
mod tests {
    use crate::scene::Look;

    #[test]
    fn a_look_has_depth_only_by_calling_our_functions() {
        let depth = |source: &str| Look::parse("mine.wgsl", source).unwrap().depth;
        assert_eq!(
            depth("// @draft of a look\nfn noise() {} fn f() { let sky = noise(); a.ground(field(0u)); }"),
            None
        );
        let flat = depth("noise(a, 1.0) + field(0u)").unwrap();
        assert!(!flat.has_camera && !flat.reads_ground && flat.draft.is_none());
        let backdrop = depth("camera_ray(at) * field(0u)").unwrap();
        assert!(backdrop.has_camera && !backdrop.reads_ground);
        let steps = ["drafted()", "// @Draft 5 is enough\ndrafted()", "terrain(at)"];
        assert_eq!(steps.map(|source| depth(source).unwrap().draft.unwrap().step), [2, 5, 4]);
    }

    #[test]
    fn rays_are_marched_apart_only_if_they_are_the_pixels_own() {
        let is_apart = |body: &str| {
            let look = Look::parse("mine.wgsl", &format!("fn look(at: vec2f) {{ {body} return sum; }}")).unwrap();
            look.depth.unwrap().draft.unwrap().marches_apart
        };
        assert!(is_apart("let sum = terrain(at);"));
        for other in [
            "terrain(at + 1.0);",
            "terrain(at); terrain(b);",
            "{ let at = b; terrain(at); }",
            "} fn f(at) { terrain(at);",
        ] {
            assert!(!is_apart(other), "{other}");
        }
    }

    #[test]
    fn what_cannot_go_together_is_named() {
        for (source, expected) in [
            ("ground(0u, at) + field(0u)", "mine.wgsl: a look cannot call both `ground` and `field`"),
            ("terrain(at) + drafted()", "both `terrain` and `drafted`"),
            ("sky(a, b) * strokes()", "both `sky` and `strokes`"),
            ("// @draft 1.5\ndrafted()", "`@draft` must be a whole number from 1 to 16"),
        ] {
            let error = Look::parse("mine.wgsl", source).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
