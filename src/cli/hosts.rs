//! Translates the command lines that screensaver hosts write into our own form.

use std::ffi::OsString;
use std::path::Path;

use clap::{FromArgMatches, Parser};

use super::arguments::{self, Arguments};
use crate::system::files;

pub const WINDOW_VARIABLE: &str = "XSCREENSAVER_WINDOW";

/// Exits, as clap does, on `--help` and on a bad flag.
pub fn parse(words: Vec<OsString>) -> Arguments {
    let has_window = std::env::var_os(WINDOW_VARIABLE).is_some_and(|window| !window.is_empty());
    let is_scr = words.first().is_some_and(|program| files::extension(Path::new(program)) == "scr");
    let words = if is_scr || cfg!(windows) { from_windows(words, is_scr) } else { words };
    let matches =
        arguments::command().override_help(arguments::SHORT_HELP).get_matches_from(from_x11(words, has_window));
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// XScreenSaver, MATE and xsecurelock know nothing of the word `saver`, and the older ones write
/// long flags with one dash.
fn from_x11(mut words: Vec<OsString>, has_window: bool) -> Vec<OsString> {
    for word in words.iter_mut().filter(|word| *word == "-root" || *word == "-window-id") {
        *word = format!("-{}", word.display()).into();
    }
    let names_a_window = |word: &OsString| word == "--root" || word.as_encoded_bytes().starts_with(b"--window-id");
    if !words.is_empty() && (has_window || words.iter().any(names_a_window)) {
        let as_saver = [&words[..1], &["saver".into()], &words[1..]].concat();
        let has_command = words.iter().any(|word| word == "saver")
            || Arguments::try_parse_from(&words).is_ok_and(|arguments| arguments.command.is_some());
        return if has_command { words } else { as_saver };
    }
    words
}

/// `/s` runs, `/p HWND` previews and `/c` configures, in either case, with a slash or a dash, and
/// with the window after a colon or a space. A `.scr` with no arguments configures.
fn from_windows(mut words: Vec<OsString>, is_scr: bool) -> Vec<OsString> {
    let Some(first) = words.get(1) else {
        words.extend(is_scr.then(|| "--settings".into()));
        return words;
    };
    let first = first.to_string_lossy().to_lowercase();
    let (switch, attached) = first.split_at_checked(2).unwrap_or_default();
    let is_window = |text: &str| text.parse::<i64>().is_ok();
    let attached = Some(attached.trim_start_matches([':', ' '])).filter(|window| !window.is_empty());
    if !switch.starts_with(['/', '-']) || attached.is_some_and(|window| !is_window(window)) {
        return words;
    }
    let following = words.get(2).and_then(|word| word.to_str()).filter(|word| attached.is_none() && is_window(word));
    let ours = match switch.get(1..) {
        Some("s") => vec!["saver".into()],
        Some("c") => vec!["--settings".into()],
        Some("p") => vec!["saver".into(), format!("--window-id={}", attached.or(following).unwrap_or_default()).into()],
        _ => return words,
    };
    words.splice(1..2 + usize::from(following.is_some()), ours);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(line: &str, translate: impl Fn(Vec<OsString>) -> Vec<OsString>) -> String {
        let words = translate(["noisedrift"].into_iter().chain(line.split_whitespace()).map(Into::into).collect());
        words[1..].join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn every_spelling_of_the_windows_switches_is_understood() {
        for (lines, expected) in [
            (&["/s", "/S", "-s"][..], "saver"),
            (&["", "/c", "/C", "/c:1234", "/c 1234", "-c"], "--settings"),
            (&["/p 1234", "/p:1234", "/P 1234", "-p1234"], "saver --window-id=1234"),
            (&["/s --fps 20"], "saver --fps 20"),
            (&["--scene ink"], "--scene ink"),
            (&["scenes"], "scenes"),
        ] {
            for line in lines {
                assert_eq!(translated(line, |words| from_windows(words, true)), expected, "{line}");
            }
        }
        assert_eq!(translated("", |words| from_windows(words, false)), "");
    }

    #[test]
    fn a_hack_needs_no_command_word_and_other_commands_stay_themselves() {
        for (line, has_window, expected) in [
            ("-root", false, "saver --root"),
            ("--fps 9 -window-id 0x12", false, "saver --fps 9 --window-id 0x12"),
            ("saver -root", true, "saver --root"),
            ("--scene ink", true, "saver --scene ink"),
            ("--scene ink", false, "--scene ink"),
            ("scenes", true, "scenes"),
        ] {
            assert_eq!(translated(line, |words| from_x11(words, has_window)), expected, "{line}");
        }
    }
}
