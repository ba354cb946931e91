use super::*;

fn store(text: &str) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store { path: folder.path().join("config.toml") };
    std::fs::write(&store.path, text).unwrap();
    (folder, store)
}

#[test]
fn saving_keeps_comments_unknown_keys_and_line_ends() {
    let before = "# Mine.\nversion = 1\nspeed   = 2 # calm\n# Warm.\npalette = 'fire' # for now\nnovelty = true\n";
    let after = "# Mine.\nversion = 1\nspeed   = 0.5 # calm\n# Warm.\n# for now\nnovelty = true\nzoom = 1.5\n";
    for line_end in ["\n", "\r\n"] {
        let (_folder, store) = store(&before.replace('\n', line_end));
        store.save(&[("speed", Some(0.5.into())), ("palette", None), ("zoom", Some(1.5.into()))]).unwrap();
        assert_eq!(std::fs::read_to_string(&store.path).unwrap(), after.replace('\n', line_end));
        assert_eq!(
            Settings { unknown_keys: Vec::new(), ..store.load().unwrap() },
            Settings { speed: Some(0.5), zoom: Some(1.5), ..Settings::default() }
        );
    }
}

#[test]
fn comments_inside_a_list_stay_with_their_items() {
    let before =
        "playlist = [ # evenings\n  # calm\n  'Ink', # best\n  'sea', # slow\n  'silk' # new\n  # 'flow',\n] # end\n";
    let after = "playlist = [ # evenings\n  \"silk\", # new\n  \"dunes\",\n  # calm\n  \"ink\", # best\n  # slow\n  # 'flow',\n] # end\n";
    for line_end in ["\n", "\r\n"] {
        let (_folder, store) = store(&before.replace('\n', line_end));
        store.save(&[("playlist", Some(Value::from_iter(["silk", "dunes", "ink"])))]).unwrap();
        assert_eq!(std::fs::read_to_string(&store.path).unwrap(), after.replace('\n', line_end));
    }
}

#[test]
fn comments_inside_a_list_outlast_any_new_value() {
    let lists = ["[ # 1\n # 2\n 'a#b' # 3\n , # 4\n 'c', 'c', # 5\n]", "[ # 1\n# 2\n# 3\n# 4\n# 5\n]"];
    let places =
        ["[dark]\n  playlist = LIST\nzoom = 1", "dark.playlist = LIST", "dark = { playlist = LIST, zoom = 1 }"];
    let values = [None, Some("all".into()), Some(Value::from_iter(["c"])), Some(Value::from_iter([""; 0]))];
    for before in places.iter().flat_map(|place| lists.map(|list| place.replace("LIST", list))) {
        for value in &values {
            let (_folder, store) = store(&before);
            store.save(&[("dark.playlist", value.clone())]).unwrap();
            let (after, (settings, faults)) = (std::fs::read_to_string(&store.path).unwrap(), store.read().unwrap());
            assert!(faults.is_empty() && (1..=5).all(|n| after.matches(&format!("# {n}")).count() == 1), "{after}");
            assert_eq!(settings.in_scheme(Scheme::Dark).playlist.is_some(), value.is_some(), "{after}");
        }
    }
}

#[test]
fn a_broken_file_is_reported_and_never_overwritten() {
    let (_folder, store) = store("version = 1\nscene = \"in");
    assert!(store.read().unwrap().1[0].to_string().contains("config.toml:2: "));
    assert!(store.save(&[("zoom", Some(1.5.into()))]).is_err());
    assert_eq!(std::fs::read_to_string(&store.path).unwrap(), "version = 1\nscene = \"in");
}

#[test]
fn a_file_cut_short_or_from_a_newer_version_loses_nothing_in_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store { path: folder.path().join("config.toml") };
    let whole = "version = 7\nScene = 'silk' # mine\nfuture = [1, 2]\n\n[later]\nkey = 'kept'\n";
    for cut in (0..=whole.len()).map(|length| &whole[..length]) {
        std::fs::write(&store.path, cut).unwrap();
        let saved = store.save(&[("zoom", Some(2.0.into()))]);
        let text = std::fs::read_to_string(&store.path).unwrap();
        assert_eq!(saved.is_ok(), text.contains("zoom = 2.0"), "{cut}");
        assert_eq!(text.replace("zoom = 2.0\n", "").trim_end(), cut.trim_end());
    }
    store.save(&[("scene", Some("ink".into()))]).unwrap();
    assert_eq!(store.load().unwrap().scene.as_deref(), Some("ink"));
}

#[test]
fn one_bad_item_costs_only_itself_and_is_named() {
    let sound = Settings { brightness: Some(0.02), zoom: Some(2.0), ..Settings::default() };
    for (bad, said) in [
        ("speed = 9", "f:2: `speed` must be"),
        ("speed = 0,5", "in `speed = 0,5`"),
        ("scene = \"in", "in `scene = \"in`"),
        ("playlist = [\n  'ink',\n  'sil", "f:2: "),
        ("playlist = ['ink',", "in `playlist = ['ink',`"),
        ("spe", "in `spe`"),
        ("brightness = 1", "f:2: duplicate key"),
        ("saver_monitors = 'both'", "f:2: `saver_monitors`"),
        ("version = 'one'", "f:2: `version`"),
    ] {
        let (settings, faults) = Settings::parse("f", &format!("brightness = 0.02\n{bad}\nzoom = 2"));
        assert_eq!(settings, sound, "{bad}");
        assert!(faults.len() == 1 && faults[0].to_string().contains(said), "{bad}: {faults:?}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_keeps_all_that_came_before() {
    let (head, tail) =
        ("brightness = 0.02\r\n", "playlist = [\r\n  'a', # b = c\r\n]\r\npalette = \"\"\"\r\nred\"\"\"");
    for length in 0..=tail.len() {
        assert_eq!(Settings::parse("", &format!("{head}{}", &tail[..length])).0.brightness, Some(0.02), "{length}");
    }
}

#[test]
fn two_instances_saving_at_once_both_get_their_way() {
    let folder = tempfile::tempdir().unwrap();
    let store = &Store { path: folder.path().join("config.toml") };
    std::thread::scope(|scope| {
        for name in ["a", "b"] {
            scope.spawn(move || {
                (0..40).for_each(|n| drop(store.save(&[(&format!("{name}{n}"), Some(1.into()))]).unwrap()))
            });
        }
    });
    assert_eq!(std::fs::read_to_string(&store.path).unwrap().lines().count(), 81);
}

#[test]
fn only_the_screensavers_changed_keys_are_saved_and_they_read_back() {
    let saver = SaverSettings { monitors: Monitors::Clone, black_after: 20.0, ..Default::default() };
    let text: String =
        saver.changes_from(Default::default()).map(|(key, value)| format!("{key} = {value}\n")).collect();
    assert_eq!((text.lines().count(), Settings::parse("", &text).0.saver), (2, saver));
}

#[test]
fn version_1_settings_open_whole() {
    let expected = Settings {
        scene: Some("everything".into()),
        palette: Some("glacier".into()),
        speed: Some(1.5),
        zoom: Some(0.75),
        brightness: Some(0.9),
        fps: Some(48.0),
        playlist: Some(vec!["everything".into(), "silk".into()]),
        dwell: Some(90.0),
        timings: Some(Timings::Hidden),
        adapter: None,
        saver: SaverSettings { shuffle: false, monitors: Monitors::Clone, black_after: 20.0, battery_fps: 24.0 },
        ..Settings::default()
    };
    assert_eq!(Store { path: "tests/fixtures/version-1/config.toml".into() }.load(), Ok(expected));
}

#[test]
fn every_misspelt_or_doubled_key_is_named() {
    let said: Vec<String> =
        Settings::parse("f", "zom = 2\nfps = 9\nFPS = 8").0.unknown_keys.iter().map(Error::to_string).collect();
    assert!(said[0].ends_with("did you mean `zoom`?") && said[1].starts_with("f:3: `FPS` is here twice"), "{said:?}");
}

#[test]
fn letters_in_an_old_encoding_are_not_destroyed_by_a_save() {
    let (_folder, store) = store("");
    std::fs::write(&store.path, b"# caf\xe9\n").unwrap();
    assert!(store.save(&[("zoom", Some(2.0.into()))]).unwrap_err().to_string().contains("is not UTF-8"));
    assert_eq!(std::fs::read(&store.path).unwrap(), b"# caf\xe9\n");
}

#[test]
fn a_save_into_a_broken_file_names_the_line_and_changes_nothing() {
    let text = "fps = 9\nspeed\u{a0}= 2\n";
    let (_folder, store) = store(text);
    let said = store.save(&[("zoom", Some(2.0.into()))]).unwrap_err().to_string();
    assert!(said.contains("nothing was saved") && said.contains(":2: ") && said.contains("no-break space"), "{said}");
    assert_eq!(std::fs::read_to_string(&store.path).unwrap(), text);
}

#[test]
fn a_schemes_table_goes_over_the_other_keys() {
    let (settings, faults) =
        Settings::parse("f", "playlist = 'all'\nzoom = 2\nspeed = 3\n[Dark]\nscene = 'ink'\nzoom = 1\nfps = 9");
    assert!(faults.is_empty() && settings.unknown_keys[0].to_string().starts_with("f:7: `fps` is not a key here"));
    assert_eq!(settings.clone().in_scheme(Scheme::Light), settings);
    let dark = settings.in_scheme(Scheme::Dark);
    assert_eq!(
        (dark.scene.as_deref(), dark.playlist, dark.zoom, dark.speed, dark.fps),
        (Some("ink"), None, Some(1.0), Some(3.0), None)
    );
}

#[test]
fn a_broken_line_leaves_each_key_in_its_own_table_or_in_none() {
    for (middle, expected) in [("[dark]", Some(2.0)), ("[dark", None), ("[light]", None)] {
        let (settings, faults) =
            Settings::parse("", &format!("speed = 1\nfps = \n[light]\nspeed = 3\n{middle}\nspeed = 2\nzoom = 2"));
        let [light, dark] = settings.schemes.clone().map(Option::unwrap_or_default);
        assert_eq!(
            [settings.speed, settings.zoom, light.speed, light.zoom],
            [Some(1.0), None, Some(3.0), None],
            "{middle}"
        );
        assert_eq!((dark.speed, faults.len()), (expected, 1 + usize::from(expected.is_none())), "{middle}");
    }
}

#[test]
fn keys_are_saved_into_their_tables_and_above_them() {
    let (_folder, store) = store("zoom = 2\n\n[dark] # night\nzoom = 1 # near\nspeed = 1\n");
    let changes =
        [("dark.zoom", None), ("dark.speed", Some(2.into())), ("fps", Some(9.into())), ("light.zoom", Some(1.into()))];
    store.save(&changes).unwrap();
    let expected = "zoom = 2\nfps = 9\n\n[dark] # night\n# near\nspeed = 2\n\n[light]\nzoom = 1\n";
    assert_eq!(std::fs::read_to_string(&store.path).unwrap(), expected);
}

#[test]
fn settings_of_0_2_open_whole() {
    let text = |text: &str| Some(text.to_owned());
    let light = Settings {
        scene: text("hills"),
        palette: text("nord-light"),
        speed: Some(0.5),
        zoom: Some(2.0),
        ..Settings::default()
    };
    let dark = Settings {
        playlist: Some(vec!["everything".into()]),
        dwell: Some(30.0),
        brightness: Some(0.5),
        ..Settings::default()
    };
    let expected = Settings {
        timings: Some(Timings::Line),
        adapter: text("radeon"),
        palettes: vec!["theme(#2e3440 #88c0d0)".into(), "#ff0000 #0000ff".into()],
        page: text("https://example.org/noise/"),
        hdr: true,
        sound: true,
        saver_after: Some(7.0),
        pinned: [text("everything"), text("sea")],
        wallpaper_fps: Some(12.0),
        schemes: [Some(light.into()), Some(dark.into())],
        ..Settings::default()
    };
    assert_eq!(Store { path: "tests/fixtures/0.2/config.toml".into() }.read(), Ok((expected, Vec::new())));
}
