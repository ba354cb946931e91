//! Editing the list of programs in `~/.xscreensaver`, and no other byte of it.
//!
//! The list is one value, continued over lines that end in a backslash. Each entry ends in the two
//! characters `\n`. XScreenSaver merges the list with the system's, so ours may be its only entry.

use std::ops::Range;

const KEY: &[u8] = b"programs:";
const END_OF_ENTRY: &[u8] = br"\n";
const LABEL: &str = "Noisedrift";
/// XScreenSaver looks for the first word as a file, and knows no quotes there. Unlike `env`,
/// `nice` takes any name for a program.
const LAUNCHER: [&str; 3] = ["nice", "-n", "0"];

/// `file` with an entry that runs `program`. Entries of ours that are there keep all but their path.
pub fn add(file: &[u8], program: &str) -> Vec<u8> {
    let word = shell_word(program);
    let command = if word == program { word } else { format!("{} {word}", LAUNCHER.join(" ")) };
    let entry = format!("\\{}  \"{LABEL}\" {command} --root \\n", line_end(file));
    let Some(list) = list(file) else {
        // In front, because the file's last line may be unfinished.
        return [KEY, entry.as_bytes(), line_end(file).as_bytes(), file].concat();
    };
    let (ours, mut edited) = (ours(file, list.clone(), program), file.to_vec());
    if ours.is_empty() {
        // At the end, because the chosen saver is stored as a position in the list.
        let last = entries(file, list.clone()).into_iter().rfind(|entry| file[..entry.end].ends_with(END_OF_ENTRY));
        let end = last.map_or(list.start, |entry| entry.end);
        edited.splice(end..end, entry.bytes());
    }
    for (_, named) in ours.into_iter().rev().filter(|(_, named)| named.text != program.as_bytes()) {
        edited.splice(named.place, command.bytes());
    }
    edited
}

/// `file` with no entry of ours.
pub fn remove(file: &[u8], program: &str) -> Vec<u8> {
    let (Some(list), mut edited) = (list(file), file.to_vec()) else { return file.into() };
    match &ours(file, list.clone(), program)[..] {
        [(only, _)] if *only == list && list.start == KEY.len() => {
            edited.drain(..(list.end + line_end(file).len()).min(file.len()));
        }
        ours => ours.iter().rev().for_each(|(entry, _)| drop(edited.drain(entry.clone()))),
    }
    edited
}

/// The program of each entry of ours.
pub fn programs(file: &[u8], program: &str) -> Vec<String> {
    let ours = list(file).map(|list| ours(file, list, program)).unwrap_or_default();
    ours.iter().map(|(_, named)| String::from_utf8_lossy(&named.text).into()).collect()
}

/// With no backslash, which XScreenSaver would take for its own.
pub fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-+".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r#"'"'"'"#)) }
}

fn line_end(file: &[u8]) -> &'static str {
    if file.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" }
}

/// The value of `programs`, without its last line end.
fn list(file: &[u8]) -> Option<Range<usize>> {
    let (mut offset, mut start, mut is_continued) = (0, None, false);
    for line in file.split_inclusive(|&byte| byte == b'\n') {
        let text = line.trim_ascii_start();
        if !is_continued && text.get(..KEY.len()).is_some_and(|key| key.eq_ignore_ascii_case(KEY)) {
            start = Some(offset + line.len() - text.len() + KEY.len());
        }
        let body = line.strip_suffix(b"\n").unwrap_or(line);
        let body = body.strip_suffix(b"\r").unwrap_or(body);
        is_continued = body.ends_with(b"\\");
        if let Some(start) = start.filter(|_| !is_continued) {
            return Some(start..offset + body.len());
        }
        offset += line.len();
    }
    start.map(|start| start..file.len())
}

fn entries(file: &[u8], list: Range<usize>) -> Vec<Range<usize>> {
    let ends = list.clone().filter(|&index| file[index..list.end].starts_with(END_OF_ENTRY)).map(|index| index + 2);
    let edges: Vec<usize> = [list.start].into_iter().chain(ends).chain([list.end]).collect();
    edges.windows(2).map(|pair| pair[0]..pair[1]).filter(|entry| !entry.is_empty()).collect()
}

struct Word {
    place: Range<usize>,
    /// Without its quotes.
    text: Vec<u8>,
}

/// A command's words, however XScreenSaver has wrapped and indented them.
fn words(file: &[u8], command: Range<usize>) -> Vec<Word> {
    let (mut words, mut quote): (Vec<Word>, Option<u8>) = (Vec::new(), None);
    for index in command {
        let byte = file[index];
        if quote.is_none() && is_gap(byte) {
            continue;
        }
        let mut word =
            words.pop_if(|word| word.place.end == index).unwrap_or(Word { place: index..index, text: vec![] });
        word.place.end += 1;
        match byte {
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.text.push(byte),
        }
        words.push(word);
    }
    words
}

fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'\\'
}

/// The label and the program of `[-] [visual:] ["label"] command`.
fn label_and_program(file: &[u8], entry: Range<usize>) -> Option<(&[u8], Word)> {
    let end = if file[entry.clone()].ends_with(END_OF_ENTRY) { entry.end - END_OF_ENTRY.len() } else { entry.end };
    let first = |from: usize, is_it: &dyn Fn(u8) -> bool| (from..end).find(|&index| is_it(file[index]));
    let mut start = first(entry.start, &|byte| !is_gap(byte) && byte != b'-')?;
    let colon = first(start, &|byte| is_gap(byte) || b":\"'/".contains(&byte)).filter(|&index| file[index] == b':');
    start = first(colon.map_or(start, |colon| colon + 1), &|byte| !is_gap(byte))?;
    let mut label: &[u8] = b"";
    if file[start] == b'"' {
        let closing = first(start + 1, &|byte| byte == b'"')?;
        label = &file[start + 1..closing];
        start = closing + 1;
    }
    let words = words(file, start..end);
    let is_launched = words.iter().map(|word| &word.text[..]).take(LAUNCHER.len()).eq(LAUNCHER.map(str::as_bytes));
    let start = words.first()?.place.start;
    let Word { place, text } = words.into_iter().nth(if is_launched { LAUNCHER.len() } else { 0 })?;
    Some((label, Word { place: start..place.end, text }))
}

/// Each entry whose program is ours, and the words that name that.
fn ours(file: &[u8], list: Range<usize>, program: &str) -> Vec<(Range<usize>, Word)> {
    let ours = |entry: Range<usize>| {
        let (label, named) = label_and_program(file, entry.clone())?;
        let name = named.text.rsplit(|&byte| byte == b'/').next()?;
        // A copy may have a version in its name. XScreenSaver drops only a label that repeats the name.
        let is_a_copy = label == LABEL.as_bytes() && name.starts_with(b"noisedrift");
        (name == b"noisedrift" || is_a_copy || named.text == program.as_bytes()).then_some((entry, named))
    };
    entries(file, list).into_iter().filter_map(ours).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PROGRAM: &str = "/opt/noisedrift";

    fn listing(entries: &[&str]) -> Vec<u8> {
        format!("programs: \\\n{}\n", entries.iter().map(|entry| format!("{entry} \\n\\\n")).collect::<String>()).into()
    }

    #[test]
    fn the_entry_goes_at_the_end_of_the_list() {
        let file = b"# caf\xe9\nprograms: \\\n\tmaze --root \\n\\\n- GL: gears \\n\\\n\n\nmode: one\n";
        let expected = b"# caf\xe9\nprograms: \\\n\tmaze --root \\n\\\n- GL: gears \\n\\\n  \"Noisedrift\" /opt/noisedrift --root \\n\\\n\n\nmode: one\n";
        assert_eq!(add(file, PROGRAM), expected);
    }

    #[test]
    fn another_programs_entry_is_left_alone_whatever_it_mentions() {
        for entry in [
            "\"Clips\" mpv --loop /srv/clips/noisedrift",
            "\"Noisedrift\" mpv noisedrift.mp4",
            "\"from /bin/noisedrift now\" glslideshow",
            "- GL: /opt/noisedrift/gears",
            "/opt/noisedrift-viewer",
            "nice -n 0 feh '/a b/noisedrift'",
        ] {
            let file = listing(&["maze", entry]);
            assert_eq!(add(&file, PROGRAM), listing(&["maze", entry, "  \"Noisedrift\" /opt/noisedrift --root"]));
            assert_eq!(remove(&file, PROGRAM), file, "{entry}");
        }
    }

    #[test]
    fn every_entry_of_ours_follows_a_move_and_keeps_the_rest() {
        let entries =
            ["-\t\"Joe's ink\" @ --root --scene ink", "maze", "-GL:@\t \\\n\t --root --fps 9", "GL: \"a: b\"@"];
        let with = |command: &str| String::from_utf8(listing(&entries)).unwrap().replace('@', command).into_bytes();
        let awkward = ("/it's new/noisedrift", r#"nice -n 0 '/it'"'"'s new/noisedrift'"#);
        for old in ["/old/noisedrift", "noisedrift", "nice -n 0 \\\n\t'/old \\\n\tplace/noisedrift'", awkward.1] {
            for (program, command) in [(PROGRAM, PROGRAM), awkward] {
                assert_eq!(add(&with(old), program), with(command), "{old}");
            }
            assert_eq!(remove(&with(old), PROGRAM), b"programs:\\\nmaze \\n\\\n\n", "{old}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn twice_is_once_and_removing_restores_every_byte(
            pieces in prop::collection::vec(
                prop::sample::select(&["programs: ", "maze", " ", "\\n", "\\\n", "\n", "\r\n", "mode: one", "#", "é", "\""][..]),
                0..12,
            ),
            program in prop::sample::select(&[PROGRAM, "/a b/renamed"][..]),
        ) {
            let file = pieces.concat().into_bytes();
            let installed = add(&file, program);
            prop_assert_eq!(ours(&installed, list(&installed).unwrap(), program).len(), 1);
            prop_assert_eq!(&add(&installed, program), &installed);
            prop_assert_eq!(remove(&installed, program), file);
        }
    }
}
