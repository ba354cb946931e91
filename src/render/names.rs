//! Keeping a look's names apart from ours. WGSL has one namespace, so each name that a look
//! declares gets a prefix. It then wins over any name of ours, today's or a later one, and cannot
//! take one of WGSL's own functions away from our code.

use std::collections::HashSet;

use crate::scene::wgsl::Code;
use crate::scene::{Depth, migration};

/// The shaders call a look's functions by it.
pub const PREFIX: &str = "user_";

/// What a look sees of ours, as `docs/looks.md` has it.
const INTERFACE: [&str; 20] = [
    "field",
    "field_count",
    "slope",
    "field_at",
    "palette",
    "palette_oklab",
    "soft_palette_oklab",
    "glowing_palette",
    "oklab_to_linear",
    "fit_gamut",
    "film",
    "params",
    "phase",
    "pixel_size",
    "on_screen",
    "random",
    "TAU",
    "strokes",
    "is_themed",
    "sound",
];

fn interface() -> impl Iterator<Item = &'static str> {
    INTERFACE.into_iter().chain(Depth::names())
}

/// `look` with the prefix on its own names. Those of `ours` that it may not see get it too, and so
/// mean nothing. Every line stays where it was.
pub fn separated(look: &str, ours: &HashSet<&str>) -> String {
    let code = Code::new(look);
    let own = code.declared();
    let is_hidden =
        |name: &str| ours.contains(name) && !interface().any(|seen| seen == name) && !migration::stays_visible(name);
    let (mut text, mut copied) = (String::new(), 0);
    for token in code.names().map(|index| code.tokens[index]) {
        // A name that has the prefix already gets another, so that no two names become one.
        if own.contains(token.text) || is_hidden(token.text) || token.text.starts_with(PREFIX) {
            text += &look[copied..token.start];
            text += PREFIX;
            copied = token.start;
        }
    }
    migration::with_ramp_as_palette(&(text + &look[copied..]))
}

pub fn without_prefix(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

/// A compiler's message, with the names that it quotes as the look wrote them.
pub fn as_written(message: &str) -> String {
    ['`', '\'', '"']
        .iter()
        .fold(message.into(), |text, quote| text.replace(&format!("{quote}{PREFIX}"), &quote.to_string()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interface_is_the_documented_one() {
        let manual = include_str!("../../docs/looks.md");
        for name in super::interface() {
            assert!(["(", "`", "."].iter().any(|end| manual.contains(&format!("`{name}{end}"))), "{name}");
        }
    }
}
