//! Finding and replacing this program's path in the `Exec` command of a desktop entry.

use std::ops::Range;
use std::path::Path;

/// GLib looks for the first word as a file before it turns `%%` into `%`, and `env` takes a word with `=` for a
/// variable. So a path with either is run through `nice`, which accepts any name.
const LAUNCHER: [&str; 3] = ["nice", "-n", "0"];

/// The program that an `Exec` command runs.
pub struct Program {
    pub path: String,
    /// The bytes of the command that name it, including any [`LAUNCHER`].
    pub span: Range<usize>,
    /// GLib refuses the entry.
    pub lacks_launcher: bool,
}

/// The words that run `program`.
pub fn quoted(program: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '`' | '$' | '\\' => format!(r"\{letter}"),
        '%' => "%%".into(),
        _ => letter.into(),
    };
    let word = format!("\"{}\"", program.chars().map(escaped).collect::<String>());
    if program.contains(['%', '=']) { format!("{} {word}", LAUNCHER.join(" ")) } else { word }
}

/// Finds noisedrift in a command that runs its `subcommand`, with any wrapper or flags around it. `this_program` counts
/// as noisedrift whatever its name is.
pub fn find_program(exec: &str, subcommand: &str, this_program: &str) -> Option<Program> {
    let (spans, words): (Vec<_>, Vec<_>) = split(exec)?.into_iter().unzip();
    let subcommand = words.iter().rposition(|word| word == subcommand)?;
    let is_ours = |&index: &usize| {
        let word = &words[index];
        let is_assignment = word.split('/').next().is_some_and(|start| start.contains('='));
        let is_named = Path::new(word).file_name().is_some_and(|name| name.to_string_lossy().starts_with("noisedrift"));
        word == this_program || (is_named && !is_assignment)
    };
    let is_launched =
        |index: usize| words[..index].last_chunk().is_some_and(|before: &[String; 3]| *before == LAUNCHER);
    // A word after a flag may be that flag's value, as in `systemd-cat -t noisedrift`.
    let follows_flag = |&index: &usize| words[..index].last().is_some_and(|word| word.starts_with('-') && word != "--");
    // A copy that has been given another name is recognised in the form that `install` writes.
    let as_installed = || subcommand.checked_sub(1).filter(|&index| index == 0 || is_launched(index));
    let index = (0..subcommand).filter(is_ours).min_by_key(follows_flag).or_else(as_installed)?;
    let first = if is_launched(index) { index - LAUNCHER.len() } else { index };
    Some(Program {
        path: words[index].clone(),
        span: spans[first].start..spans[index].end,
        lacks_launcher: index == 0 && words[index].contains('%'),
    })
}

/// Each word with its place in `exec`. Desktops split the command as a shell does. `None` if a quote is not closed.
fn split(exec: &str) -> Option<Vec<(Range<usize>, String)>> {
    let (mut words, mut start) = (Vec::new(), 0);
    // shlex reports no positions, so it is given one more piece at a time until that makes a whole word.
    for end in exec.match_indices([' ', '\t', '\n']).map(|(index, _)| index).chain([exec.len()]) {
        if let Some(found) = shlex::split(&exec[start..end]) {
            words.extend(found.first().map(|word| (start..end, word.replace("%%", "%"))));
            start = end + 1;
        }
    }
    (start > exec.len()).then_some(words)
}
