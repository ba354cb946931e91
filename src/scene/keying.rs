//! Whether a look can be drawn from key frames, as its code and its `@keyframes` line say.

use super::Depth;
use super::wgsl::Code;

/// The longest interval of a flat look that declares none, and of a flight.
const FLAT_SECONDS: f64 = 2.0;
const FLIGHT_SECONDS: f64 = 1.0;
/// The code does not say how fast `moving_noise` moves on screen. The built-in sea is fine at this interval.
const MOVING_NOISE_SECONDS: f64 = 0.125;
const KEYS_IN_A_PERIOD: f64 = 128.0;

pub(super) const SYNTAX: &str = "write `@keyframes never`, or any of `0.5 s`, `shift 0.002`, `wind -0.1`, `waves` and `draft only` with commas between";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keying {
    /// The longest interval between keys, in the scene's own time.
    pub seconds: f64,
    /// How far the fields may move between keys, in canvas heights. A fraction of a pixel is always allowed.
    pub shift: f64,
    /// How fast what a flight shows moves along z by itself.
    pub wind: f64,
    /// Its terrain rises and falls.
    pub has_waves: bool,
    /// Keys hold only the draft, and `look` runs for every frame.
    pub is_draft_only: bool,
}

/// A `@keyframes` line. The default stands for a look that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Declaration {
    is_never: bool,
    seconds: Option<f64>,
    shift: f64,
    wind: f64,
    has_waves: bool,
    is_draft_only: bool,
}

impl Declaration {
    pub const NEVER: Self =
        Self { is_never: true, seconds: None, shift: 0.0, wind: 0.0, has_waves: false, is_draft_only: false };

    pub fn parse(text: &str) -> Option<Self> {
        let number = |word: &str| word.parse::<f64>().ok().filter(|number| (1e-6..=60.0).contains(number));
        let mut declared = Self::default();
        for item in text.to_lowercase().split(',') {
            match item.split_whitespace().collect::<Vec<_>>()[..] {
                ["never"] => declared.is_never = true,
                [seconds, "s"] => declared.seconds = Some(number(seconds)?),
                ["shift", shift] => declared.shift = number(shift)?,
                ["wind", wind] => declared.wind = wind.parse().ok().filter(|wind: &f64| wind.abs() <= 10.0)?,
                ["waves"] => declared.has_waves = true,
                ["draft", "only"] => declared.is_draft_only = true,
                _ => return None,
            }
        }
        Some(declared)
    }

    /// The text that [`Self::parse`] reads as this, or `None` if it says nothing.
    pub fn to_text(self) -> Option<String> {
        let items = [
            self.is_never.then(|| "never".into()),
            self.seconds.map(|seconds| format!("{seconds} s")),
            (self.shift != 0.0).then(|| format!("shift {}", self.shift)),
            (self.wind != 0.0).then(|| format!("wind {}", self.wind)),
            self.has_waves.then(|| "waves".into()),
            self.is_draft_only.then(|| "draft only".into()),
        ];
        items.into_iter().flatten().reduce(|text, item| format!("{text}, {item}"))
    }
}

impl Keying {
    /// `None` if frames between keys could be wrong.
    pub(super) fn of(code: &Code, depth: Option<Depth>, declared: Declaration) -> Option<Self> {
        let flight = depth.filter(|depth| depth.has_camera);
        let Declaration { is_never, seconds, shift, wind, has_waves, is_draft_only } = declared;
        if is_never || code.calls_outside("strokes") || flight.is_some_and(|depth| !depth.knows_distance) {
            return None;
        }
        let seconds = match flight {
            _ if seconds.is_some() => seconds,
            Some(_) => flight_seconds(code),
            None => (depth.is_none() && !code.mentions("phase")).then_some(FLAT_SECONDS),
        }?;
        let has_own_draft = flight.and_then(|depth| depth.draft).is_some_and(|draft| !draft.is_for_terrain);
        Some(Self {
            seconds,
            shift,
            wind,
            has_waves: has_waves && !has_own_draft,
            is_draft_only: is_draft_only && has_own_draft,
        })
    }
}

/// For a flight that declares no interval.
fn flight_seconds(code: &Code) -> Option<f64> {
    let usual = if code.calls_outside("moving_noise") { MOVING_NOISE_SECONDS } else { FLIGHT_SECONDS };
    let mut periods = code.first_arguments::<f64>("phase");
    let seconds = periods.try_fold(usual, |least, period| Some(least.min(period? / KEYS_IN_A_PERIOD)))?;
    (!may_draw_in_screen_space(code)).then_some(seconds)
}

/// Whether it may draw something that is fixed to the screen, such as a border. Warping would move that with the land.
fn may_draw_in_screen_space(code: &Code) -> bool {
    let words: Vec<&str> = code.tokens.iter().map(|token| token.text).collect();
    let misuses_position = |function: &[&str]| {
        let ["look" | "draft", "(", position, body @ ..] = function else { return false };
        let mut calls = Vec::new();
        body.array_windows().any(|&[before, word, after]| {
            match word {
                "(" => calls.push(before),
                ")" => _ = calls.pop(),
                _ => {}
            }
            let is_passed_on = matches!(
                (calls.last().copied(), before, after),
                (Some("terrain" | "camera_ray"), "(", ")") | (Some("film"), ",", ")")
            );
            word == *position && !is_passed_on
        })
    };
    ["field", "slope", "field_at"].iter().any(|name| code.calls_outside(name))
        || words.split(|word| *word == "fn").any(misuses_position)
}

#[cfg(test)]
mod tests {
    use crate::scene::Look;

    fn seconds(source: &str) -> Option<f64> {
        Look::parse("mine.wgsl", source).unwrap().keying.map(|keying| keying.seconds)
    }

    #[test]
    fn a_look_that_declares_nothing_has_keys_only_where_its_code_shows_that_they_are_safe() {
        let flight = |more: &str| seconds(&format!("fn look(at: vec2f) {{ film(terrain(at).rgb {more}, at); }}"));
        assert_eq!(flight("+ sky(camera_ray(at), SUN)"), Some(1.0));
        assert_eq!(flight("* phase(32.0) * phase(500)"), Some(0.25));
        assert_eq!(flight("* moving_noise(a, b, c)"), Some(0.125));
        for unknown in ["* phase(params.period)", "* step(at.x, 0.1)", "+ border(at)", "* mix(a, b, at)"] {
            assert_eq!(flight(unknown), None, "{unknown}");
        }
        assert_eq!(seconds("field(0u)"), Some(2.0));
        assert_eq!(seconds("report_depth(2.0); camera_ray(at)"), Some(1.0));
        for unknown in ["field(0u) + phase(900.0)", "strokes()", "camera_ray(at)", "sky(a, b)"] {
            assert_eq!(seconds(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn a_declaration_is_read_in_any_order_and_a_wrong_one_gives_a_warning() {
        assert_eq!(seconds("//@KeyFrames shift 0.01 ,0.5 S\r\nphase(3.0)"), Some(0.5));
        assert_eq!(seconds("// @keyframes never\nfield(0u)"), None);
        for wrong in ["", "0.5", "0 s", "NaN s", "0,5 s", "shift -1", "sometimes"] {
            let look = Look::parse("mine.wgsl", &format!("field(0u)\n// @keyframes {wrong}")).unwrap();
            assert!(look.warnings[0].to_string().starts_with("mine.wgsl:2: "), "{wrong}");
            assert_eq!(look.keying, None, "{wrong}");
        }
    }
}
