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

/// `line` for each of the sixteen colours, with `16,24,40` for DECIMAL and its number plus one for `+1`.
fn each_spelt_out(line: &str) -> String {
    let fill = |slot: usize| {
        let decimal = parse_colour(&format!("#{}", ANSI[slot])).unwrap().map(|level| level.to_string()).join(",");
        each(slot..slot + 1, &line.replace("DECIMAL", &decimal).replace("+1", &format!("{:02}", slot + 1)))
    };
    (0..16).map(fill).collect()
}

#[test]
fn roles_are_recognised_whatever_the_syntax_and_the_spelling_of_names() {
    let (normal, bright) = (each(0..8, "'#HEX', "), each(8..16, "'#HEX', "));
    for text in [
        format!("{}background = 101828\nselection-background = #ffffff", each(0..16, "palette = N=#HEX\n")),
        format!("[colors-dark]\ncursor=111111 eeeeee\nbackground=101828\n{}", each(0..8, "regularN=HEX\n")),
        format!("@define-color window_bg_color #101828;\n{}", each(0..16, "@define-color colorN #HEX;\n")),
        format!("set $bg #101828\n{}client.focused $bg $bg $color1", each(0..16, "set $colorN #HEX\n")),
        format!("$background = rgba(101828ee)\n{}", each(0..16, "$colorN = rgb(HEX)\n")),
        format!("$background = 0xff101828\n{}", each(0..16, "$colorN = 0xffHEX\n")),
        format!("[colors]\nbackground=101828dd\n{}", each(0..8, "NAME=HEXff\n")),
        format!("[colors]\nbackground = ${{colors.ink}}\nink = #dd101828\n{}", each(0..8, "NAME = #ffHEX\n")),
        format!(
            "[BackgroundFaint]\nColor=0,0,0\n[Background]\nColor=16,24,40\n{}",
            each_spelt_out("[ColorN]\nColor=DECIMAL\n")
        ),
        format!("BackgroundColour=16, 24, 40\n{}{}", each(0..8, "NAME=#HEX\n"), each(8..16, "BoldNAME=#HEX\n")),
        format!("---\n{}background: '#101828' # main", each_spelt_out("color_+1: '#HEX'  # a remark\n")),
        format!("export BACKGROUND_COLOR=\"#101828\"\n{}", each_spelt_out("export COLOR_+1=\"#HEX\"\n")),
        format!("[colors]\nbackground = '#101828'\nansi = [{normal}]\nbrights = [{bright}]"),
        format!("return {{\n background = '#101828', cursor_bg = '#ffffff',\n ansi = {{\n{normal}\n}},\n}}"),
        format!(
            "[[Mine]]\n  palette = \"#202030{}\"\n  background_color = \"#101828\"\n  x = None",
            each(1..16, ":#HEX")
        ),
        format!("[Scheme]\nColorBackground=#101018182828\nColorPalette={}", each(0..16, "#HEX;")),
        format!("background: '#101828'\npalette:\n{}", each(0..16, "- '#HEX'\n")),
        format!("themes {{\n mine {{\n  bg 16 24 40\n{} }}\n}}", each(0..8, "  NAME \"#HEX\"\n")),
        format!(":root{{--bg:#101828;{}}}button{{background:#fff}}", each(0..8, "--NAME:#HEX;")),
        format!(
            "* {{\nbackground-color: transparent;\nink: rgba ( 16, 24, 40, 90 % );\n{}}}\nwindow\n{{\nbackground-color: @ink;\n}}\n\
             #entry {{\nbackground: #ffffff;\n}}",
            each(0..8, "NAME: #HEX;\n")
        ),
        format!(
            "'ui.background' = {{ bg = 'ink' }}\n'ui.menu' = {{ bg = 'red' }}\n[palette]\nbackground = '#ffffff'\nink = '#101828'\n{}",
            each(0..8, "NAME = '#HEX'\n")
        ),
        format!(
            r##"{{"colors": {{{}"tab.background": "#ffffff", "terminal.background": "#101828"}}}}"##,
            each(0..8, r##""terminal.ansiNAME": "#HEX","##)
        ),
        format!("--base: #101828;\n--text: #f0f0f0;\n{}", each(1..7, "--NAME: #HEX;\n").replace("magenta", "mauve")),
        "surface #101828\non_surface #f0f0f0\nprimary #5080e0\nprimary_container #00ff00\nsecondary #b070d0\n\
         tertiary #e0c060\nerror #d05060"
            .into(),
        "page background #101828\nborder #202838\nsky #5080e0\n#b070d0 #d05060\n#e0c060 sand".into(),
        format!("#define Background_Color #101828\n{}", each(0..16, "#define Ansi_N_Color #HEX\n")),
        format!("Background=16,24,40\n{}", each_spelt_out("ColorN=DECIMAL; 1,2,3\n")),
        format!(
            "background: #ffffff20;\nbackground-color: #101828;\nbody .card {{ bg: #fff }}\n{}",
            each(0..8, "NAME: #HEX;\n")
        ),
        format!(
            "'ui.background'.bg = 'canvas.main'\n'ui.tabs.background'.bg = 'red'\n[palette]\n'canvas.main' = '#101828'\n{}",
            each(0..8, "NAME = '#HEX'\n")
        ),
        "101828 ; Background\n5080e0\nb070d0\nd05060\ne0c060".into(),
    ] {
        for text in [text.clone(), text.replace('\n', " \r\n"), text.to_uppercase()] {
            assert_eq!(read(&text), Ok(ARRANGED.into()), "{text}");
        }
    }
}

#[test]
fn a_file_that_names_a_background_is_never_a_list_and_a_refusal_names_the_formats() {
    for (text, expected) in [
        ("--card-bg: #101828;\n--menu-bg: #202030;\n--link: #5080e0;", "which colour is the main background"),
        ("[low]\nbackground = '#101828'\n[high]\nbackground = '#d05060'", "which colour is the main background"),
        ("sky #5080e0\n(#101828) | dim background", "which colour is the main background"),
        ("[dark]\nbg = '#101828'\nred = '#d05060'\n[light]\nbg = '#f0f0f0'", "more than one theme"),
        ("--color=bg:#101828\n--color=fg:#5080e0", "which colour is the main background"),
        ("inherits = 'other'\n[palette]\nbg0 = '#101828'\nred = '#d05060'", "inherits colours from another file"),
        ("inherits = 'other'\n[palette]\nink = '#101828'\nred = '#d05060'", "inherits colours from another file"),
        ("background #101828\ncursor #101828", "no other colour"),
        ("background #101828\nlink #5080g0", "`#5080g0` is not a colour"),
        ("background = #cc101828\nlink = #5080e0", "could be AARRGGBB or RRGGBBAA"),
        ("background: @a;\na: @b;\nb: @a;\nlink: #5080e0;", "is not a colour"),
        ("<dict>\n<key>Background Color</key>\n<real>0.1</real>", "is not a colour"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains("JSON, TOML, YAML, INI, CSS"), "{text}: {error}");
    }
}

#[test]
fn a_background_in_a_title_a_comment_or_a_gradient_does_not_make_a_theme() {
    for text in [
        "Background colours\n#101828\n#5080e0",
        "#101828 // background\n/* background: #ffffff */\n#5080e0",
        "background: #101828;\nbackground: linear-gradient(90deg, #101828, #5080e0);",
        "base #101828\naccent #5080e0",
    ] {
        assert_eq!(read(text), Ok("#101828 #5080e0".into()), "{text}");
    }
}

#[test]
fn deep_brackets_are_named_as_the_cause() {
    for opening in ["[", "{\"a\":", "a = [", "a {\n", "rgb(from ", "linear-gradient(", "rgb(calc("] {
        let error = read(&opening.repeat(50_000)).unwrap_err().to_string();
        assert!(error.contains("nested more than 80 deep"), "{opening}: {error}");
    }
}

#[test]
fn lists_with_such_labels_stay_plain() {
    for text in [
        each(1..16, "$colorN: #HEX;\n"),
        each(0..8, "NAME #HEX\n"),
        each(0..10, "colorN = '#HEX'\n"),
        each(0..16, "#HEX\n"),
        each(0..16, "N: #HEX\n"),
    ] {
        assert_eq!(read(&text).unwrap().split(' ').count(), text.lines().count(), "{text}");
    }
}

#[test]
fn a_typo_in_a_theme_and_a_file_of_several_are_refused() {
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
    let themes = Palette::built_in_names()
        .skip_while(|name| *name != "nord")
        .map(|name| (name, Palette::find(name, NO_FILES).unwrap()));
    for (name, theme) in themes {
        assert_eq!(theme.is_light_theme(), name.ends_with("-light"));
        assert_eq!(Some(levels(theme.at(f64::from(theme.is_light_theme())))), theme.background(), "{name}");
        assert!(theme.at(0.0)[0] + 0.15 < theme.at(1.0)[0], "{name}");
    }
}

#[test]
fn a_file_of_the_users_wins_over_a_built_in_name() {
    let found = |name: &str| Palette::find(name, &Texts(|_: &str| Some("red".into()))).unwrap().to_string();
    assert_eq!([found("nord"), found("grey")], ["#ff0000"; 2]);
}
