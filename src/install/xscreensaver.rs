//! Editing the list of programs in `~/.xscreensaver`, and no other byte of it.
//!
//! The list is one value, continued over lines that end in a backslash. Each entry ends in the two
//! characters `\n`. XScreenSaver merges the list with the system's, so ours may be its only entry.

use std::ops::Range;

const KEY: &[u8] = b"programs:";
const END_OF_ENTRY: &[u8] = br"\n";
const LABEL: &str = "\"Noisedrift\"";

/// `file` with an entry that runs `command`, or with none of ours.
pub fn edit(file: &[u8], command: Option<&str>) -> Vec<u8> {
    let mut file = file.to_vec();
    let line_end = if file.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let entry = command.map(|command| format!("\\{line_end}  {LABEL} {command} \\n"));
    let Some(list) = list(&file) else {
        // In front, because the file's last line may be unfinished.
        let added = entry.map(|entry| format!("programs:{entry}{line_end}")).unwrap_or_default();
        return [added.as_bytes(), &file].concat();
    };
    let entries = entries(&file, list.clone());
    let ours: Vec<_> = entries.iter().filter(|entry| is_ours(&words(&file[(*entry).clone()]))).cloned().collect();
    let program = command.map(|command| words(command.trim_end_matches(" --root").as_bytes()));
    // The user may have given it options, or switched it off.
    if program.is_some_and(|program| ours.iter().any(|entry| words(&file[entry.clone()]).contains(&program))) {
        return file;
    }
    // At the end, because the chosen saver is stored as a position in the list.
    let end =
        entries.iter().rfind(|entry| file[..entry.end].ends_with(END_OF_ENTRY)).map_or(list.start, |entry| entry.end);
    let is_only_ours = ours.first() == Some(&list);
    match entry {
        Some(entry) if ours.is_empty() => drop(file.splice(end..end, entry.bytes())),
        Some(entry) => drop(file.splice(ours[0].clone(), entry.bytes())),
        None if is_only_ours && list.start == KEY.len() => {
            drop(file.drain(..(list.end + line_end.len()).min(file.len())))
        }
        None => ours.into_iter().rev().for_each(|entry| drop(file.drain(entry))),
    }
    file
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

/// An entry however XScreenSaver has wrapped and indented it.
fn words(entry: &[u8]) -> String {
    crate::error::one_line(&String::from_utf8_lossy(entry).replace("\\n", " ").replace('\\', " "))
}

/// XScreenSaver drops a label that only repeats the program's name.
fn is_ours(entry: &str) -> bool {
    entry.contains(LABEL) || entry.split(' ').any(|word| word.trim_end_matches('\'').ends_with("/noisedrift"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const COMMAND: Option<&str> = Some("/opt/noisedrift --root");

    #[test]
    fn the_entry_goes_at_the_end_of_the_list() {
        let file = b"# caf\xe9\nprograms: \\\n\tmaze --root \\n\\\n- GL: gears \\n\\\n\n\nmode: one\n";
        let expected = b"# caf\xe9\nprograms: \\\n\tmaze --root \\n\\\n- GL: gears \\n\\\n  \"Noisedrift\" /opt/noisedrift --root \\n\\\n\n\nmode: one\n";
        assert_eq!(edit(file, COMMAND), expected);
    }

    #[test]
    fn an_entry_that_xscreensaver_rewrote_is_recognised_and_a_moved_program_is_followed() {
        let file =
            b"programs: \\\n\tmaze \\n\\\n-\t\t/opt/noisedrift\t \\\n\t --root --fps 9\t\\n\\\n\tflame \\n\\\n\n";
        assert_eq!(edit(file, COMMAND), file);
        assert_eq!(edit(file, None), b"programs: \\\n\tmaze \\n\\\n\tflame \\n\\\n\n");
        let moved = String::from_utf8(edit(file, Some("/usr/bin/noisedrift --root"))).unwrap();
        assert!(moved.contains("/usr/bin/noisedrift") && !moved.contains("/opt"), "{moved}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn twice_is_once_and_removing_restores_every_byte(
            pieces in prop::collection::vec(
                prop::sample::select(&["programs: ", "maze", " ", "\\n", "\\\n", "\n", "\r\n", "mode: one", "#", "é"][..]),
                0..12,
            ),
        ) {
            let file = pieces.concat().into_bytes();
            let installed = edit(&file, COMMAND);
            prop_assert!(words(&installed[list(&installed).unwrap()]).contains("/opt/noisedrift --root"));
            prop_assert_eq!(&edit(&installed, COMMAND), &installed);
            prop_assert_eq!(edit(&installed, None), file);
        }
    }
}
