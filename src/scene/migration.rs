//! Opening looks that were stored when they could see more of our shaders than `docs/looks.md` lists.

use super::wgsl::Code;

/// These still mean what they did. `tests/fixtures/0.2/scenes/internals.wgsl` uses each, and `ramp`.
const HELPERS: [&str; 6] = ["encode_srgb", "decode_srgb", "defined", "scramble", "quantise", "Params"];
/// With these, a look can read any field at any place, and the time.
const FRAME_STATE: [&str; 6] = ["frame", "fields", "here", "field_sample", "sample_place", "position_of"];

pub fn stays_visible(name: &str) -> bool {
    HELPERS.contains(&name) || FRAME_STATE.contains(&name)
}

/// If so, the calls that it makes do not show what it depends on.
pub(super) fn reads_frame_state(code: &Code) -> bool {
    FRAME_STATE.iter().any(|name| !code.outside_uses(name).is_empty())
}

/// `ramp` was an array of the palette in Oklab. Each read of it becomes a call, on the same line.
pub fn with_ramp_as_palette(source: &str) -> String {
    let code = Code::new(source);
    let mut edits = Vec::new();
    for name in code.outside_uses("ramp") {
        let (rest, mut depth) = (&code.tokens[name + 1..], 0);
        let last = rest.iter().find(|token| {
            depth += i32::from(token.text == "[") - i32::from(token.text == "]");
            depth <= 0
        });
        if let Some(close) = last.filter(|token| token.text == "]" && depth == 0) {
            edits.push((code.tokens[name], "vec4"));
            edits.push((rest[0], "(palette_oklab(saturate(f32("));
            edits.push((*close, ") / 840.0)), 0.0)"));
        }
    }
    edits.sort_by_key(|(token, _)| token.start);
    let mut migrated = source.to_owned();
    for (token, text) in edits.into_iter().rev() {
        migrated.replace_range(token.start..token.start + token.text.len(), text);
    }
    migrated
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Look;

    #[test]
    fn only_reads_of_our_ramp_are_rewritten() {
        let call = |index: &str| format!("vec4(palette_oklab(saturate(f32({index}) / 840.0)), 0.0)");
        let source =
            "fn a(ramp: Table) { ramp[0]; } fn b() { { let ramp = ramp[c[1]]; ramp[2]; } d.ramp[3]; ramp[4]; }";
        let expected = source.replace("ramp[c[1]]", &call("c[1]")).replace("ramp[4]", &call("4"));
        assert_eq!(with_ramp_as_palette(source), expected);
        for unchanged in ["fn a() { ramp[0]; } const ramp = array(1);", "ramp", "ramp[", "ramp]", "ramp + a[0]"] {
            assert_eq!(with_ramp_as_palette(unchanged), unchanged);
        }
    }

    #[test]
    fn a_look_that_reads_the_frames_state_gets_every_field_and_every_frame() {
        let found = |body: &str| {
            let look = Look::parse("mine.wgsl", &format!("fn look() {{ field(0u); {body} }}")).unwrap();
            (look.reads(1, 3), look.is_animated, look.keying.is_some())
        };
        assert_eq!(found("textureLoad(fields, here, 1, 0);"), (true, true, false));
        assert_eq!(found("frame.ticks;"), (true, true, false));
        assert_eq!(found("let here = 1.0; var frame = here; frame;"), (false, false, true));
    }
}
