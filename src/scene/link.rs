//! A scene as the part of a web address after its `#`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;

use super::Scene;
use super::resolver::NoFileAccess;
use crate::error::{Error, Result};

/// What follows is base64 of a CRC-32 and then of the deflated scene file that it covers.
const MARK: &str = "s2=";
/// Links from release 0.2 have no checksum.
const UNCHECKED_MARK: &str = "s=";
/// As for a file.
const MOST_BYTES: usize = 1 << 20;
/// A longer fragment is not a misspelt name of a scene.
const LONGEST_NAME: usize = 24;

/// Whether `text` holds a web address, perhaps in brackets or quotes.
pub fn is_link(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("http://") || text.contains("https://")
}

impl Scene {
    pub fn to_fragment(&self) -> String {
        let deflated = miniz_oxide::deflate::compress_to_vec(self.to_shared_toml().as_bytes(), 9);
        MARK.to_owned() + &URL_SAFE_NO_PAD.encode([&crc32fast::hash(&deflated).to_be_bytes()[..], &deflated].concat())
    }

    /// Nothing is fetched: the scene is all in the fragment.
    pub fn from_link(link: &str) -> Result<Self> {
        let link = without_line_breaks(link);
        let (_, fragment) = link.split_once('#').or_else(|| link.split_once("%23")).ok_or_else(|| {
            Error::input("the link has no `#` and so holds no scene; copy all of it, because nothing is fetched")
        })?;
        Self::from_fragment(fragment)
    }

    /// A built-in scene's name is a fragment too.
    pub fn from_fragment(fragment: &str) -> Result<Self> {
        let fragment = unwrapped(fragment);
        let scene = if let Some(letters) = fragment.strip_prefix(MARK) {
            let bytes = URL_SAFE_NO_PAD.decode(letters).map_err(|_| damaged())?;
            let (checksum, deflated) = bytes.split_first_chunk().ok_or_else(damaged)?;
            if u32::from_be_bytes(*checksum) != crc32fast::hash(deflated) {
                return Err(damaged());
            }
            Self::parse("link", "the link", &inflated(deflated)?, &NoFileAccess)?
        } else if let Some(letters) = fragment.strip_prefix(UNCHECKED_MARK) {
            let text = inflated(&URL_SAFE_NO_PAD.decode(letters).map_err(|_| damaged())?)?;
            Self::parse("link", "the link", &text, &NoFileAccess)
                .map_err(|cause| Error::Input(format!("the link may be damaged: {cause}")))?
        } else if fragment.len() <= LONGEST_NAME && fragment.chars().all(char::is_alphabetic) && fragment != "s" {
            return Self::built_in(&fragment);
        } else {
            return Err(damaged());
        };
        Ok(Self { is_snapshot: true, ..scene })
    }
}

fn damaged() -> Error {
    Error::input("the link is cut short or damaged; copy all of it again")
}

fn inflated(deflated: &[u8]) -> Result<String> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, MOST_BYTES).map_err(|error| {
        let is_too_large = error.status == miniz_oxide::inflate::TINFLStatus::HasMoreOutput;
        if is_too_large { Error::input("the link's scene is larger than the limit of 1 MiB") } else { damaged() }
    })?;
    String::from_utf8(bytes).map_err(|_| damaged())
}

/// Removes what mail and chat programs add: escapes, line breaks, tracking parameters and the
/// punctuation of the sentence around the link.
fn unwrapped(fragment: &str) -> String {
    let fragment = without_line_breaks(&percent_decode_str(fragment).decode_utf8_lossy());
    // Markdown repeats a link after a `]`.
    let fragment = fragment.split(['?', '&', ']']).next().unwrap_or_default();
    fragment.trim_end_matches(|letter: char| !(letter.is_alphanumeric() || letter == '-' || letter == '_')).into()
}

/// Also without the `>` that quotes a line of mail, and without invisible places for a break.
fn without_line_breaks(text: &str) -> String {
    text.replace(|letter: char| letter.is_whitespace() || matches!(letter, '>' | '\u{ad}' | '\u{200b}'), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unchecked(text: &str) -> String {
        UNCHECKED_MARK.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 1))
    }

    #[test]
    fn a_link_holds_the_whole_scene_and_is_not_trusted() {
        let scene = Scene { start: 1.0 / 3.0, ..Scene::built_in("sea").unwrap() };
        let fragment = scene.to_fragment();
        assert_eq!(Scene::from_fragment(&fragment).unwrap().to_shared_toml(), scene.to_shared_toml());
        for (fragment, expected) in [
            (fragment[..fragment.len() - 40].into(), "cut short"),
            (unchecked(&" ".repeat(MOST_BYTES + 1)), "1 MiB"),
            (unchecked("look = '/etc/a.wgsl'\n[[field]]"), "may name no file"),
            (unchecked("[[field]]\noctaves = 99"), "from 1 to 12"),
            (unchecked("[[fie\u{1}d]]"), "may be damaged"),
            ("slik".into(), "did you mean `silk`?"),
        ] {
            assert!(Scene::from_fragment(&fragment).unwrap_err().to_string().contains(expected), "{expected}");
        }
    }

    #[test]
    fn a_link_holds_no_comment() {
        let scene = Scene::from_toml("# secret\ncredit = 'Ann'\nwgsl = 'fn look() {} // secret'").unwrap();
        let opened = Scene::from_fragment(&scene.to_fragment()).unwrap().to_toml();
        assert!(!opened.contains("secret") && opened.contains("Ann"), "{opened}");
    }

    #[test]
    fn every_changed_or_missing_letter_and_every_cut_is_reported_as_damage() {
        let fragment = Scene::built_in("flat").unwrap().to_fragment();
        for at in 0..fragment.len() {
            let (before, after) = (&fragment[..at], &fragment[at + 1..]);
            let letters = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['-', '_', '.']);
            let changed = letters.map(|letter| format!("{before}{letter}{after}"));
            let cut = (at > 0).then(|| before.to_owned());
            for wrong in changed.chain([format!("{before}{after}")]).chain(cut).filter(|wrong| *wrong != fragment) {
                let error = Scene::from_fragment(&wrong).expect_err(&wrong).to_string();
                assert!(error.contains("damaged"), "{wrong}: {error}");
            }
        }
    }

    #[cfg(feature = "app")]
    #[test]
    fn links_open_as_mail_and_chat_programs_deliver_them() {
        let scene = Scene::built_in("sea").unwrap();
        for fragment in [scene.to_fragment(), unchecked(&scene.to_toml()), "sea".into()] {
            let link = format!("https://example.org/a%20b/#{fragment}");
            let (start, end) = link.split_at(link.len() - 2);
            for wrapped in [
                format!("<{link}>"),
                format!("{link}."),
                format!("({link})."),
                format!("“{link}”,"),
                format!("[a scene]({link})"),
                format!("[{link}]({link})"),
                link.replace('#', "%23"),
                link.replace('#', "%23").replace('=', "%3d"),
                link.replace('#', "?utm_source=chat#"),
                format!("{link}?utm_source=chat&utm_medium=a"),
                format!("{link}&utm_source=chat"),
                format!(" {start}\r\n  {end}\n"),
                format!("> {start}\n> {end}"),
                format!("{start}%0A{end}%3E"),
                format!("{start}\u{200b}{end}"),
            ] {
                assert!(is_link(&wrapped), "{wrapped}");
                assert_eq!(Scene::from_link(&wrapped).expect(&wrapped).to_shared_toml(), scene.to_shared_toml());
            }
        }
        assert!(Scene::from_link("https://example.org/").unwrap_err().to_string().contains("has no `#`"));
    }
}
