use proptest::prelude::*;

use super::*;
use crate::scene::NO_FILES;

fn read(text: &str) -> Result<Palette> {
    Palette::find(text, NO_FILES)
}

const SPELLINGS: [&str; 32] = [
    "#000080, #ff0000, #FFA500, #fff",
    "000080 FF0000 ffa500 ffffff",
    "Navy;RED;orange;White",
    "rgb(0, 0, 128) hsl(0 100% 50%)\nrgba(255,165,0,1), 0xffffff",
    "[\"#000080\", \"#ff0000\", \"#ffa500\", \"#ffffff\"]",
    "My red sunset, 2024\r\n# exported\r\n\r\n000080  \r\nff0000 // hot\r\nffa500\r\nffffff\r\n",
    "night sky #000080\nhot: #ff0000\n#ffa500 #ffffff",
    "#000080 navy\n#ff0000 tomato\n#ffa500 gold\nffffff linen",
    "ink (#000080)\nRed 500 = #ff0000\ncafe #ffa500\nwhite",
    "ff000080 ; blue\nffff0000\nffffa500\nffffffff",
    "; four\n80000080 ; one of them\nffff0000 ; bad\nffffa500\nffffffff",
    "; paint.net Palette File\n2026-01-31\n10000080\n20ff0000\n30ffa500\n40ffffff",
    "000080c0\nff0000c0\nffa500c0\nffffffc0",
    "0xFF000080, 0xFFFF0000, 0xFFFFA500, 0xFFFFFFFF",
    ":root {\n  --base00: navy; /* was #123456 */\n  --b: #f00;\n/*\n  --old: #00ff00;\n*/\n  --c: rgb(255 165 0);\n  --d: #fff\n}",
    "$a: #000080;\n$b: #ff0000;\n@c: orange;\n@d: #fff;",
    "{\n \"red\": \"#000080\",\n \"b\": \"#ff0000\",\n \"c\": \"#ffa500\",\n \"d\": \"#ffffff\"\n}",
    "r,g,b\n0,0,128\n255,0,0,red\n255,165,0\n255,255,255",
    "0 0 5.02e-01\n1 0 0\n1.0 0.647 0\n1 1 1",
    "// edited from coolors.co/111111-222222\n#000080 #ff0000 orange white",
    "/* linear-gradient(red, blue) */\n// linear-gradient(red, blue)\nlinear-gradient(navy, red, /* ! */ orange, white)",
    "radial-gradient(40px 10%, navy, red, orange, white)",
    "radial-gradient(farthest-corner, navy, red, orange, white)",
    "linear-gradient(lime -50%, navy 0%, red 33.3%, orange 66.7%, white 100%, lime 150%)",
    "https://coolors.co/palette/000080-ff0000-ffa500-ffffff?ref=x",
    "coolors.co/000080-ff0000-ffa500-ffffff/",
    "background: Linear-Gradient(to right, navy, rgb(255, 0, 0), orange, #fff);",
    "linear-gradient(\n 90deg,\n navy 0%, red 33%, orange 67%, white 100%)",
    "GIMP Palette\nName: Sunset\nColumns: 4\n# note\n  0   0 128\tnavy\n255 0 0 Untitled\n255 165 0\n255 255 255 white\n",
    "JASC-PAL\r\n0100\r\n4\r\n0 0 128\r\n255 0 0\r\n255 165 0\r\n255 255 255\r\n",
    ";paint.net Palette File\n;Colors: 4\nFF000080\nFFFF0000\nFFFFA500\nFFFFFFFF\n",
    "GIMP Gradient\nName: Sunset\n3\n0 0.166667 0.333333 0 0 0.501961 1 1 0 0 1 0 0\n\
     0.333333 0.5 0.666667 1 0 0 1 1 0.647059 0 1 0 0 0 0\n0.666667 0.833333 1 1 0.647059 0 1 1 1 1 1 0 0\n",
];

fn sunset() -> Palette {
    Palette::even(vec![[0, 0, 128], [255, 0, 0], [255, 165, 0], [255, 255, 255]]).unwrap()
}

#[test]
fn every_spelling_of_the_same_colours_is_the_same_palette() {
    for text in SPELLINGS {
        assert_eq!(read(text), Ok(sunset()), "{text}");
    }
    assert_eq!(Palette::from_words(&["FF000080", "FFFF0000", "FFFFA500", "FFFFFFFF"]), Ok(sunset()));
    assert_eq!(read("000080ff ff0000ff ffa500ff ffffffff"), Ok(sunset()));
}

#[test]
fn colours_blend_in_oklab_and_hold_beyond_the_ends() {
    for (text, expected) in
        [("black, #FFF", [0.0, 0.25, 0.5, 1.0]), ("linear-gradient(black 25%, white 75%)", [0.0, 0.0, 0.5, 1.0])]
    {
        for (position, lightness) in [-1.0, 0.25, 0.5, 2.0].into_iter().zip(expected) {
            assert!((read(text).unwrap().at(position)[0] - lightness).abs() < 1e-6, "{text} at {position}");
        }
    }
}

#[test]
fn a_gimp_segments_midpoint_is_followed() {
    let palette = read("GIMP Gradient\n1\n0 0.25 1 0 0 0 1 1 1 1 1 0 0").unwrap();
    assert!((palette.at(0.25)[0] - oklab([128; 3])[0]).abs() < 0.005);
}

fn assert_near(palette: &Palette, position: f64, expected: Srgb) {
    let found = levels(palette.at(position));
    assert!((0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 2), "{found:?} at {position}");
}

#[test]
fn a_gimp_segment_keeps_its_edges_its_corners_and_its_own_colours() {
    let segment = |numbers: &str| read(&format!("GIMP Gradient\n1\n{numbers}")).unwrap();
    let stepped = segment("0 0.3 1 1 0 0 1 0 0 1 1 5 0");
    assert_near(&stepped, 0.299, [255, 0, 0]);
    assert_near(&stepped, 0.301, [0, 0, 255]);
    let wheel = segment("0 0.5 1 1 0 0 1 1 0 0 1 0 1");
    for (sixth, corner) in [(1.0, [255, 255, 0]), (2.0, [0, 255, 0]), (4.0, [0, 0, 255]), (5.0, [255, 0, 255])] {
        assert_near(&wheel, sixth / 6.0, corner);
    }
    assert_near(&segment("0 0.2 1 0 1 0 1 0 1 0 1 2 0 1 3"), 0.5, [0, 255, 0]);
}

#[test]
fn a_gradient_that_runs_past_its_ends_is_cut_there() {
    let palette = read("linear-gradient(black -100%, white 300%)").unwrap();
    assert!((palette.at(0.0)[0] - 0.25).abs() < 0.003 && (palette.at(1.0)[0] - 0.5).abs() < 0.003);
}

#[test]
fn typos_are_reported_and_never_skipped() {
    for (text, expected) in [
        ("ff00zz\n00ff00", "line 1: `ff00zz` is not a colour"),
        ("gren\nblue", "line 1: `gren` is not a colour"),
        ("#ff0000 gren\nblue", "line 1: `gren` is not a colour"),
        ("#ff0000 oops", "`oops` is not a colour"),
        ("hot #ff0000 #00ff0g\nblue", "line 1: `hot` is not a colour"),
        ("hot #ff0000\ncold #0000f\nblue", "line 2: `cold` is not a colour"),
        ("dark red\nblue", "line 1: `dark` is not a colour"),
        ("#fff\nsecond half\n#000", "line 2: `second` is not a colour"),
        ("12 40 90\n#fff", "line 1: `12` is not a colour"),
        ("--a: var(--b);\n--b: #fff;", "line 1: `var(--b)` is not a colour"),
        ("Facade\n#123456", "line 1: `Facade` could be a title or a colour"),
        ("Palette #123\n#123456", "line 1: `#123` could be a title"),
        ("Exported 20260131\n#123456", "line 1: `20260131` could be a title"),
        ("n/a,33,61\n47,102,144\n1,2,3", "line 1: expected red, green and blue"),
        ("b,g,r\n47,102,144\n1,2,3", "line 1: expected red, green and blue"),
        ("sky 20 33 61\n#fff", "line 1: `sky` is not a colour"),
        ("0 0 1\n1 0 0", "rows of three numbers"),
        ("10 20 300\n1 0 0", "rows of three numbers"),
        ("11223344 55667788", "could be either"),
        ("#ff14213d #ff2f6690", "look like #AARRGGBB"),
        ("red /* blue", "never closed"),
        ("my colours.hex", "there is no file `my colours.hex`"),
        (
            "GIMP Gradient\n2\n.5 .7 1 0 0 0 1 1 1 1 1 0 0\n0 .2 .5 0 0 0 1 1 1 1 1 0 0",
            "line 4: this segment does not begin",
        ),
        ("255 128 100", "`255` is ambiguous"),
        ("lagon", "did you mean `lagoon`?"),
        ("", "at least one colour"),
        ("JASC-PAL\n0100\n3\n1 2 3", "line 3: the count is 3, but 1 colours follow"),
        ("GIMP Palette\n1 2 300", "line 2: expected three numbers"),
        ("linear-gradient(red, blue", "no closing parenthesis"),
        ("linear-gradient(rde, red, blue)", "must be colours"),
        ("https://coolors.co/palettes/trending", "links are not fetched"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn there_are_a_dozen_built_ins_and_all_differ() {
    let palettes: std::collections::HashSet<String> =
        Palette::built_in_names().map(|name| read(name).unwrap().to_string()).collect();
    assert!(palettes.len() >= 12 && palettes.len() == BUILT_IN.lines().count());
}

proptest! {
    #![proptest_config(crate::testing::seeded(4000))]

    #[test]
    fn damaged_text_is_refused_or_reads_back_the_same(
        text in prop::sample::select(&SPELLINGS[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[-0-9a-f#%(),.;:/* \\né]{0,3}"), 0..4),
    ) {
        let mut pieces: Vec<String> = text.chars().map(String::from).collect();
        edits.into_iter().for_each(|(place, new)| *place.get_mut(&mut pieces) = new);
        if let Ok(palette) = read(&pieces.concat()) {
            prop_assert!(Palette::sampled(|at| palette.at(at)).as_flattened().iter().all(|value| value.is_finite()));
            let again = read(&palette.to_string()).unwrap();
            prop_assert!([0.013, 0.41, 0.77, 0.993].iter().all(|&at| (again.at(at)[0] - palette.at(at)[0]).abs() < 1e-9), "{palette}");
        }
    }
}
