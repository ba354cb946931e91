//! Checks the manual's links, and compares the commands and flags that it names with the program's own help.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::sandbox::Sandbox;

const REFERENCE: &str = "docs/usage.md";
/// The name of the text chunk in our PNGs, which looks like a command line.
const PNG_KEYWORD: &str = "noisedrift scene";

#[derive(Default)]
struct Page {
    /// The destinations of its links and pictures.
    links: Vec<String>,
    anchors: Vec<String>,
    /// Each code span, and each line of a code block.
    code: Vec<String>,
    /// The code spans in the first column of its tables.
    table_entries: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (text, mut page) = (std::fs::read_to_string(path).unwrap(), Self::default());
        let (mut block_text, mut is_in_first_column) = (String::new(), false);
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) => block_text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&block_text)),
                Event::End(TagEnd::CodeBlock) => page.code.extend(block_text.lines().map(String::from)),
                Event::Start(Tag::TableRow) => is_in_first_column = true,
                Event::End(TagEnd::TableCell) => is_in_first_column = false,
                Event::Text(text) => block_text += &text,
                Event::Code(code) => {
                    block_text += &code;
                    page.table_entries.extend(is_in_first_column.then(|| code.to_string()));
                    page.code.push(code.into_string());
                }
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

/// The README and the pages in `docs`.
fn manual() -> Vec<PathBuf> {
    let files = Path::new("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|end| end == "md")).chain(["README.md".into()]).collect()
}

fn long_flags(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '[', ']', '=']).filter(|word| word.len() > 2 && word.starts_with("--"))
}

/// If `code` runs the program, returns its command (empty for the window) and its arguments.
fn command_line(code: &str) -> Option<(&str, &str)> {
    let arguments = code.strip_prefix("noisedrift ").filter(|_| code != PNG_KEYWORD)?.split(['#', '|', '>']).next()?;
    let command = arguments.split(' ').next().filter(|word| word.starts_with(char::is_lowercase));
    Some((command.unwrap_or_default(), arguments))
}

/// The long flags in the help of each command. The window's are under the empty name.
fn flags_by_command() -> BTreeMap<String, BTreeSet<String>> {
    let sandbox = Sandbox::without_driver();
    let flags = |help: &str| {
        // A description is indented further than a flag, and two spaces separate the two on one line.
        let entries = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
        entries.flat_map(|line| long_flags(line.trim().split("  ").next().unwrap())).map(String::from).collect()
    };
    let help = sandbox.succeed("--help-all").stdout;
    let list = help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let commands = list.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    commands
        .filter(|name| !["", "help"].contains(name))
        .map(|name| (name.into(), flags(&sandbox.succeed(&format!("{name} --help")).stdout)))
        .chain([(String::new(), flags(&help))])
        .collect()
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let (mut checked, mut broken) = (0, Vec::new());
    for path in manual().into_iter().chain(["CHANGELOG.md".into()]) {
        for link in Page::read(&path).links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(&target).anchors.contains(&anchor.into())) {
                broken.push(format!("{}: {link}", path.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 0 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_reference_lists_exactly_the_programs_commands_and_flags() {
    let (program, entries) = (flags_by_command(), Page::read(REFERENCE.as_ref()).table_entries);
    let commands = program.keys().map(String::as_str).filter(|name| !name.is_empty());
    let actual: BTreeSet<&str> = commands.chain(program.values().flatten().map(String::as_str)).collect();
    let commands = entries.iter().filter_map(|entry| Some(command_line(entry)?.0));
    let listed: BTreeSet<&str> = commands.chain(entries.iter().flat_map(|entry| long_flags(entry))).collect();
    let [missing, unknown] = [&actual - &listed, &listed - &actual];
    assert!(missing.is_empty(), "no table in {REFERENCE} has a row for {missing:?}");
    assert!(unknown.is_empty(), "{REFERENCE} lists {unknown:?}, which the program lacks");
}

#[test]
fn every_example_uses_a_real_command_with_its_own_flags() {
    let (program, mut checked, mut wrong) = (flags_by_command(), 0, Vec::new());
    for path in manual() {
        for (command, arguments) in Page::read(&path).code.iter().filter_map(|code| command_line(code)) {
            if !program.get(command).is_some_and(|flags| long_flags(arguments).all(|flag| flags.contains(flag))) {
                wrong.push(format!("{}: noisedrift {arguments}", path.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{wrong:#?}");
}
