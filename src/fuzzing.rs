//! Every parser that we wrote, behind one function: for the property test here, and for `tests/fuzz`.

use std::path::Path;

use crate::cli::values;
use crate::field::reference;
use crate::frame::{Frame, View};
use crate::mode::Mode;
use crate::platform::monitor::MonitorName;
use crate::platform::scheme::Scheme;
use crate::scene::{Look, NO_FILES, Palette, Scene};
use crate::settings::{KeyPath, SettingsFile, Sources, Stored, Value, keys};
use crate::talk::{Recording, Script};

/// Panics if a parser does, or accepts something that the rest of the program could not use.
pub fn read_as_every_format(text: &str) {
    if let Ok(scene) = Scene::from_toml(text) {
        let again = Scene::from_toml(&scene.to_toml()).expect("a saved scene opens");
        assert_eq!((&again.fields, again.seed, again.camera), (&scene.fields, scene.seed, scene.camera));
        scene.assert_survives_sharing();
        let opened = Scene::from_link(&format!("<https://example.org/%23{}>.", scene.to_fragment()));
        assert_eq!(opened.expect("a link opens").fields, scene.fields);
        let mut job = Frame::new(scene.into(), 1e9, View::whole([2, 2])).job;
        job.fine.grid.size = [2, 2];
        reference::fields(&job).expect("four pixels fit");
    }
    for scene in [Scene::from_link(text), Scene::from_fragment(text)].into_iter().flatten() {
        scene.assert_survives_sharing();
    }
    if let Ok(palette) = Palette::find(text, NO_FILES) {
        assert!(Palette::sampled(|at| palette.at(at)).as_flattened().iter().all(|value| value.is_finite()));
        Palette::find(&palette.to_string(), NO_FILES).expect("a saved palette opens");
    }
    if let Ok(script) = Script::parse("", text, Path::new("")) {
        assert!(!script.steps.is_empty() && script.steps.iter().all(|step| step.seconds.is_finite()));
    }
    if let Ok(findings) = Recording::parse(text) {
        let ladder = &findings.ladder;
        assert!(ladder.rungs.iter().filter_map(|rung| ladder.speed_up(rung)).all(f64::is_normal));
    }
    if let Ok(look) = Look::parse("", text) {
        // Compiling takes longer than all the other parsers together.
        if cfg!(fuzzing) && text.contains("fn look") {
            let _ = crate::render::check(&look);
        }
        assert!(look.reach.is_finite() && look.params.iter().all(|param| param.range.contains(&param.value)));
        let scene = format!("wgsl = {}\n[[field]]", toml_edit::Value::from(text));
        Scene::from_toml(&scene).expect("a look can be written into a scene").assert_survives_sharing();
    }
    let (stored, faults) = Stored::parse("", text);
    for mode in Mode::ALL {
        let settings = Sources::new(stored.clone(), mode).settings();
        assert!(settings.fps >= 1.0 && settings.dwell >= 1.0 && settings.saver_black_after.is_finite());
    }
    assert!(!faults.is_empty() || crate::scene::table::Source::parse("", text).is_ok(), "a fault went unreported");
    let changes = [
        (KeyPath::top(keys::PLAYLIST), Value::list(["ink", "silk"])),
        (KeyPath::top(keys::PALETTE), Some(Value::text("moss"))),
        (KeyPath::in_scheme(Scheme::Dark, keys::PALETTE), None),
        (KeyPath::scene_of(MonitorName::new("DP-1")), Some(Value::text("sea"))),
    ];
    if let Ok(changed) = (SettingsFile { path: "config.toml".into() }).with_changes(text, &changes) {
        changed.parse::<toml_edit::DocumentMut>().expect("saved settings are valid TOML");
    }
    assert!(!values::size(text).is_ok_and(|size| size.contains(&0)));
    #[cfg(not(windows))]
    {
        use crate::install::unix::xscreensaver::{add, remove};
        let installed = add(text.as_bytes(), "/opt/noisedrift");
        assert_eq!(add(&installed, "/opt/noisedrift"), installed);
        remove(&installed, "/opt/noisedrift");
        let daemon = crate::system::daemon::Daemon(Mode::Saver);
        if let Ok(entry) = crate::install::unix::autostart::Entry::parse(daemon, "a.desktop".as_ref(), text.into()) {
            entry.running("/opt/noisedrift");
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    const FILES: [&str; 17] = [
        include_str!("../tests/fixtures/recording.json"),
        include_str!("../tests/fixtures/slides/talk.toml"),
        include_str!("../assets/talk.toml"),
        include_str!("../assets/scenes/ink.toml"),
        include_str!("../assets/scenes/range.toml"),
        include_str!("../docs/examples/flight.wgsl"),
        include_str!("../docs/examples/ripples.wgsl"),
        include_str!("../tests/fixtures/version-1/config.toml"),
        include_str!("../tests/fixtures/0.2/config.toml"),
        include_str!("../tests/fixtures/0.2/scenes/everything.toml"),
        "palette = ['#102030', 'red']\nfield = [{name = 'a', octaves = 12}, {warp = {x = 'a', strength = 100}}]",
        "1920x1080",
        include_str!("../tests/fixtures/0.2/link.txt"),
        include_str!("../tests/fuzz/seeds/link.txt"),
        include_str!("../tests/fuzz/seeds/theme.conf"),
        include_str!("../tests/fuzz/seeds/theme.css"),
        include_str!("../tests/fuzz/seeds/theme.toml"),
    ];
    const TYPOS: [&str; 22] = [
        "{", "}", "(", "%", "/*", "//", "", "0", "-", "9999999", "nan", "inf", "e9", ",", ".", "\"", "\n", "[", "=",
        "é", "\\", "#",
    ];

    proptest! {
        #![proptest_config(crate::testing::seeded(5000))]

        #[test]
        fn a_damaged_file_is_refused_or_usable(
            file in select(&FILES[..]),
            edits in prop::collection::vec((any::<Index>(), select(&TYPOS[..])), 0..4),
        ) {
            let mut pieces: Vec<String> = file.chars().map(String::from).collect();
            edits.into_iter().for_each(|(place, slip)| *place.get_mut(&mut pieces) = slip.into());
            super::read_as_every_format(&pieces.concat());
        }
    }
}
