//! A scene as the part of a web address after its `#`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::Scene;
use super::resolver::Sealed;
use crate::error::{Error, Result};

/// Then comes the scene's file, deflated, in base64.
const MARK: &str = "s=";
/// As for a file.
const MOST_BYTES: usize = 1 << 20;

impl Scene {
    pub fn to_fragment(&self) -> String {
        MARK.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(self.to_toml().as_bytes(), 9))
    }

    /// A built-in scene's name is one too.
    pub fn from_fragment(fragment: &str) -> Result<Self> {
        let Some(letters) = fragment.trim().strip_prefix(MARK) else { return Self::built_in(fragment.trim()) };
        let damaged = || Error::input("the link is cut short or damaged, or its scene is over the limit of 1 MiB");
        let bytes = URL_SAFE_NO_PAD.decode(letters).map_err(|_| damaged())?;
        let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(&bytes, MOST_BYTES).map_err(|_| damaged())?;
        let text = String::from_utf8(bytes).map_err(|_| damaged())?;
        Self::parse("link", "the link", &text, &Sealed).map(|scene| Self { is_snapshot: true, ..scene })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_holds_the_whole_scene_and_is_not_trusted() {
        let scene = Scene { start: 1.0 / 3.0, ..Scene::built_in("sea").unwrap() };
        let fragment = scene.to_fragment();
        assert_eq!(Scene::from_fragment(&fragment).unwrap().to_toml(), scene.to_toml());
        let of = |text: &str| {
            MARK.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 1))
        };
        for (fragment, expected) in [
            (fragment[..fragment.len() - 40].into(), "cut short"),
            (of(&" ".repeat(MOST_BYTES + 1)), "1 MiB"),
            (of("look = '/etc/a.wgsl'\n[[field]]"), "may name no file"),
            (of("[[field]]\noctaves = 99"), "from 1 to 12"),
            ("slik".into(), "did you mean `silk`?"),
        ] {
            assert!(Scene::from_fragment(&fragment).unwrap_err().to_string().contains(expected), "{expected}");
        }
    }
}
