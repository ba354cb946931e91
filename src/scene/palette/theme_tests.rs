use super::*;
use crate::scene::{NO_FILES, Texts};

const ANSI: [&str; 16] = [
    "202030", "d05060", "70b060", "e0c060", "5080e0", "b070d0", "50c0c8", "c0c0c0", "505060", "e06070", "80c070",
    "f0d070", "6090f0", "c080e0", "60d0d8", "f0f0f0",
];
const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const ARRANGED: &str = "theme(#101828 #5080e0 #b070d0 #d05060 #e0c060)";

fn read(text: &str) -> Result<String> {
    Palette::find(text, NO_FILES).map(|palette| palette.to_string())
}

/// `line` for each of these colours, with its number for N, its name for NAME and its digits for HEX.
fn each(slots: std::ops::Range<usize>, line: &str) -> String {
    let fill =
        |slot: usize| line.replace("NAME", NAMES[slot % 8]).replace("HEX", ANSI[slot]).replace('N', &slot.to_string());
    slots.map(fill).collect()
}

fn windows_terminal(background: &str, line: &str) -> String {
    let colours = each(0..8, line) + &each(8..16, &line.replace("NAME", "brightNAME"));
    format!(
        "{{{}\"selectionBackground\": \"#ffffff\",\n\"background\": \"{background}\"\n}}",
        colours.replace("magenta", "purple")
    )
}

#[test]
fn every_terminals_file_of_one_theme_gives_the_same_palette() {
    let scheme = windows_terminal("#101828", "\n\"NAME\": \"#HEX\",\n");
    for text in [
        format!(
            r##"{{"special": {{"background": "#101828"}}, "colors": {{{}"x": 1}}}}"##,
            each(0..16, r##""colorN":"#HEX","##)
        ),
        format!(
            "# mine\n#color1 #000000\nbackground  #101828\ntab_bar_background none\n{}color200 #fff",
            each(0..16, "colorN\t#HEX\n")
        ),
        format!(
            "! mine\n#define bg #101828\n*.background: bg\nXClock*background: red\n{}",
            each(0..16, "*colorN:  #HEX\r\n")
        ),
        format!("URxvt.background: [90]rgb:10/18/28\n{}", each(0..16, "URxvt*colorN: #HEX\n")),
        format!(
            "[colors.primary]\nbackground = '0x101828'\n[colors.normal]\n{}[colors.bright]\n{}[colors.dim]\n{}\
             [colors.selection]\nbackground = 'CellForeground'",
            each(0..8, "NAME = '#HEX'\n"),
            each(8..16, "NAME = \"#HEX\" # bright\n"),
            each(0..8, "NAME = '#000000'\n"),
        ),
        format!(
            "colors:\n  primary: # main\n    background: '#101828'\n  selection:\n    background: '#ffffff'\n  bright:\n{}  normal:\n{}",
            each(8..16, "    NAME: '0xHEX'\n"),
            each(0..8, "    NAME:  '#HEX'\n"),
        ),
        format!("{{\"schemes\": [{scheme}]}}"),
        format!("// with a comment\n{scheme},"),
        format!(":root {{\n  --background: #101828;\n{}}}", each(0..16, "  --colorN: #HEX;\n")),
        "scheme: \"Mine\"\nbase00: \"101828\" # ground\n".to_owned()
            + &(1..16)
                .map(|slot| format!("base{slot:02X}: \"{}\"\n", ANSI[if slot < 8 { 0 } else { slot - 7 }]))
                .collect::<String>(),
        ARRANGED.into(),
        "Theme(rgb(16, 24, 40), 5080e0, b070d0, d05060, e0c060)".into(),
    ] {
        assert_eq!(read(&text), Ok(ARRANGED.into()), "{text}");
    }
    assert!(read(&each(0..16, "colorN #HEX\n")).unwrap().starts_with("theme(#202030 "));
}

#[test]
fn lists_with_such_labels_stay_plain() {
    for text in [
        each(1..16, "$colorN: #HEX;\n"),
        each(0..8, "NAME #HEX\n"),
        each(0..10, "colorN = '#HEX'\n"),
        each(0..16, "#HEX\n"),
    ] {
        assert_eq!(read(&text).unwrap().split(' ').count(), text.lines().count(), "{text}");
    }
}

#[test]
fn a_slip_in_a_theme_and_a_file_of_several_are_refused() {
    let [one, other] =
        ["HEX", "123456"].map(|digits| windows_terminal("#101828", &format!("\"NAME\": \"#{digits}\",")));
    for (text, expected) in [
        (each(0..16, "colorN #HEX\n").replace("5080e0", "5080g0"), "`color4`: `#5080g0` is not a colour"),
        (format!("*background: bg\n{}", each(0..16, "*colorN: #HEX\n")), "`background`: `bg` is not a colour"),
        (format!("{{\"schemes\": [{one}, {other}]}}"), "more than one theme"),
        ("theme(#101828)".into(), "at least one accent"),
        ("theme(#101828 red".into(), "no closing parenthesis"),
    ] {
        assert!(read(&text).unwrap_err().to_string().contains(expected), "{text}");
    }
}

#[test]
fn a_theme_of_one_hue_runs_from_dark_to_light() {
    let lines: String =
        (0..16).map(|slot| format!("color{slot} rgb(0, {}, {})\n", 120 - 6 * slot, 240 - 12 * slot)).collect();
    let theme = Palette::find(&format!("background #000\n{lines}"), NO_FILES).unwrap();
    assert_eq!(theme.stops().map(|[_, _, blue]| blue).collect::<Vec<_>>(), [0, 72, 108, 180, 228]);
}

#[test]
fn every_built_in_theme_has_its_background_at_the_right_end() {
    let themes =
        Palette::built_in_names().skip(VERSION_1_NAMES).map(|name| (name, Palette::find(name, NO_FILES).unwrap()));
    for (name, theme) in themes {
        assert_eq!(theme.is_light_theme(), name.ends_with("-light"));
        assert_eq!(Some(levels(theme.at(f64::from(theme.is_light_theme())))), theme.background(), "{name}");
        assert!(theme.at(0.0)[0] + 0.15 < theme.at(1.0)[0], "{name}");
    }
}

#[test]
fn a_file_of_the_users_wins_over_a_new_built_in_name_only() {
    let found = |name: &str| Palette::find(name, &Texts(|_: &str| Some("red".into()))).unwrap().to_string();
    assert_eq!([found("nord"), found("grey")], ["#ff0000", "#000000 #ffffff"]);
}
