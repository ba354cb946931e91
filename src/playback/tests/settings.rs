//! Following the settings file while scenes play.

use crate::testing::window::*;

const RED: (&str, &str) = ("red.toml", "palette = 'red'\n[[field]]");
const BLUE: (&str, &str) = ("blue.toml", "palette = 'blue'\n[[field]]");

fn save(home: &Home, settings: &str) {
    std::fs::write(home.file().path, settings).unwrap();
}

#[test]
fn every_kind_of_key_takes_effect_when_the_file_is_saved() {
    let home = Home::new(&[RED, BLUE]);
    save(&home, "scene = 'red'");
    let mut run = home.run(without_gpu(), Flags::default());
    assert_eq!(run.settle(), [255, 0, 0]);
    for (settings, colour) in [
        ("scene = 'blue'", [0, 0, 255]),
        ("scene = 'blue'\npalette = 'lime'", [0, 255, 0]),
        ("scene = 'blue'\nbrightness = 0", [0, 0, 0]),
        ("scene = 'blue'\nplaylist = ['gone', 'red']", [255, 0, 0]),
        ("scene = 'blue'\nfps = 24\ntimings = false\nsaver_black_after = 9", [0, 0, 255]),
    ] {
        save(&home, settings);
        assert_eq!(run.settle(), colour, "{settings}");
        assert_eq!(std::fs::read_to_string(home.file().path).unwrap(), settings);
    }
    let Settings { timings, saver_black_after, .. } = *run.director().settings();
    assert_eq!((run.state.budget().fps, timings, saver_black_after), (24.0, crate::settings::Timings::Hidden, 9.0));
}

#[test]
fn flags_still_win_and_a_broken_file_changes_nothing() {
    let home = Home::new(&[RED, BLUE]);
    let mut run = home.run(
        without_gpu(),
        showing("red").with(keys::PALETTE, Some(Value::text("white"))).with(keys::FPS, Some(Value::Number(30.0))),
    );
    for settings in ["scene = 'blue'\npalette = 'lime'\nfps = 24\nzoom = 2", "zoom = 1,5"] {
        save(&home, settings);
        assert_eq!(run.settle(), [255; 3]);
        let scene = &run.state.showing.scene;
        assert_eq!((scene.name.as_str(), scene.zoom, run.state.budget().fps), ("red", 2.0, 30.0));
    }
    assert!(run.notice().unwrap().contains("config.toml:1: "));
}

#[test]
fn our_own_save_changes_nothing_and_does_not_hide_another_programs() {
    let home = Home::new(&[RED, BLUE]);
    let mut run = home.run(without_gpu(), Flags::default());
    save(&home, "zoom = 2");
    run.direct(EditCommand::Show("blue".into()));
    let id = run.director().showing().id;
    assert_eq!(run.settle(), [0, 0, 255]);
    assert_eq!((run.state.showing.id, run.state.showing.scene.zoom), (id, 2.0));
}

#[test]
fn a_theme_or_a_scene_that_is_missing_at_the_start_is_used_when_it_appears() {
    for (settings, name, text) in [
        ("palette = 'scenes/late.hex'", "late.hex", "00ff00"),
        ("scene = 'late'", "late.toml", "palette = 'lime'\n[[field]]"),
        ("playlist = ['late']\ndwell = 20", "late.toml", "palette = 'lime'\n[[field]]"),
        ("scene = 'themed'", "late.hex", "00ff00"),
    ] {
        let home = Home::new(&[("themed.toml", "palette = 'late.hex'\n[[field]]")]);
        save(&home, settings);
        let mut run = home.run(without_gpu(), Flags::default());
        assert_ne!(run.settle(), [0, 255, 0]);
        home.write(name, text);
        run.until(|run| run.settle() == [0, 255, 0]);
    }
}

#[test]
fn a_playlist_that_is_replaced_by_a_scene_takes_no_further_turn() {
    let home = Home::new(&[RED, BLUE]);
    save(&home, "playlist = ['red']\ndwell = 600");
    let mut run = home.run(without_gpu(), Flags::default());
    assert_eq!(run.settle(), [255, 0, 0]);
    save(&home, "scene = 'blue'\ndwell = 1");
    // Unlike `settle`, this handles the responses in the frames, as the program does.
    run.until(|run| {
        run.frame();
        run.director().settings().dwell == 1.0
    });
    assert_eq!(run.settle(), [0, 0, 255]);
}

#[test]
fn a_monitors_own_scene_follows_its_table_alone_and_gives_way_to_a_flag() {
    let home = Home::new(&[RED, BLUE]);
    let shown = |director: &Director| {
        let own = director.on_monitors().map(|(monitor, showing)| format!(" {monitor}={}", showing.scene.name));
        let mut own: Vec<String> = own.collect();
        own.sort();
        director.showing().scene.name.clone() + &own.concat()
    };
    save(&home, "scene = 'red'\nsaver_shuffle = false\nmonitor.A.scene = 'blue'");
    assert_eq!(shown(&home.director(Mode::Saver, Flags::default())), "red A=blue");
    assert_eq!(shown(&home.director(Mode::Saver, showing("ink"))), "ink");
    assert_eq!(shown(&home.director(Mode::Window, Flags::default())), "red");

    let mut run = Run::directed(without_gpu(), Some(Kind::Cpu), home.director(Mode::Wallpaper, Flags::default()));
    for (settings, expected) in [
        ("scene = 'ink'\nmonitor.A.scene = 'blue'", "ink A=blue"),
        ("playlist = ['red']\ndwell = 1\nmonitor.A.scene = 'blue'\nmonitor.B.scene = 'silk'", "red A=blue B=silk"),
        ("scene = 'ink'\nmonitor.A.scene = 'late'\nmonitor.B.scene = 'silk'", "ink B=silk"),
    ] {
        save(&home, settings);
        run.settle();
        assert_eq!(shown(run.director()), expected);
    }
    home.write("late.toml", "[[field]]");
    run.until(|run| {
        run.settle();
        shown(run.director()) == "ink A=late B=silk"
    });
    run.controls.editor.director.skip_scene(0.0);
    run.finish();
    assert_eq!(shown(run.director()), "silk A=red B=contours");
    save(&home, "scene = 'red'");
    run.settle();
    assert_eq!(shown(run.director()), "red");
}
