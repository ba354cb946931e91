//! That editing loses nothing: tuning, undo, saving, renaming and deleting.

use std::path::{Path, PathBuf};

use crate::frame::Frame;
use crate::platform::scheme::Scheme;
use crate::scene::{NO_FILES, Palette, Scene};
use crate::settings::{KeyPath, Stored};
use crate::system::files::AtomicFile;
use crate::testing::window::*;

const LOOK: &str = "// @param a = 1 in 0 to 9\nfn look(position: vec2f) -> vec3f { return vec3(params.a); }";
const MINE: &str = "# Mine.\nlook = 'mine.wgsl' # beside it\n[[field]]\n";

impl Run {
    fn tune(&mut self, value: f64) {
        self.now += Duration::from_secs(1);
        let mut edited = self.director().current().tuned.clone();
        edited.look.params[0].value = value;
        self.direct(EditCommand::Edit(edited.into()));
    }

    pub(super) fn save_as(&mut self, name: &str, mode: Option<Mode>) {
        self.direct(EditCommand::SaveAs { scene: self.director().showing().scene, name: name.into(), mode });
    }

    fn rename(&mut self, home: &Home, from: &str, to: &str) {
        self.direct(EditCommand::Rename { file: home.file().scenes().join(from), name: to.into() });
    }

    fn shown(&self) -> (String, f64) {
        shown_by(self.director())
    }

    fn palette(&self) -> String {
        self.director().showing().scene.palette.to_string()
    }
}

fn shown_by(director: &Director) -> (String, f64) {
    let scene = director.showing().scene;
    (scene.name.clone(), scene.look.params[0].value)
}

fn dark_value(home: &Home, key: &'static Key) -> Option<Value> {
    home.file().load().unwrap().get(KeyPath::in_scheme(Scheme::Dark, key)).cloned()
}

fn home() -> Home {
    Home::new(&[("mine.toml", MINE), ("mine.wgsl", LOOK)])
}

fn files_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Writes a PNG that carries `scene`, and returns its path.
fn shared_picture(home: &Home, scene: &str) -> PathBuf {
    let (scene, path) = (std::sync::Arc::new(Scene::from_toml(scene).unwrap()), home.folder.path().join("ours.png"));
    let mut offscreen = Offscreen::new(&without_gpu(), Kind::Cpu.folded()).unwrap();
    let photo = offscreen.draw([8, 8], |view| Frame::new(scene.clone(), 0.0, view)).unwrap();
    photo.save_with(AtomicFile::new(&path).unwrap(), Some(&scene)).unwrap();
    path
}

#[test]
fn tuning_outlasts_other_scenes_a_saved_look_and_a_restart_until_it_is_reset() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(5.0);
    run.direct(EditCommand::Next);
    run.direct(EditCommand::Previous);
    assert_eq!(run.shown(), ("mine".into(), 5.0));
    home.write("mine.wgsl", &format!("{LOOK} // again"));
    run.settle();
    assert!(run.director().current().tuned.look.source.ends_with("again") && run.shown().1 == 5.0);

    let mut run = home.run(without_gpu(), showing("MINE"));
    assert_eq!(run.shown().1, 5.0);
    assert_eq!(shown_by(&home.director(Mode::Saver, showing("mine"))).1, 1.0);
    run.direct(EditCommand::Reset);
    assert_eq!([run.shown().1, home.run(without_gpu(), showing("mine")).shown().1], [1.0, 1.0]);
}

#[test]
fn undo_and_redo_go_through_scenes_palettes_and_sliders() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(2.0);
    run.tune(3.0);
    run.direct(EditCommand::Show("silk".into()));
    let own = run.palette();
    run.direct(EditCommand::Palette(Some("grey".into())));
    [1.1, 1.2, 1.3].into_iter().for_each(|zoom| run.direct(set_number(keys::ZOOM, zoom)));

    run.direct(EditCommand::Undo);
    assert_eq!((home.settings().zoom, run.palette()), (None, "#000000 #ffffff".into()));
    run.direct(EditCommand::Undo);
    assert_eq!((home.settings().palette, run.palette()), (None, own));
    for value in [2.0, 1.0] {
        run.direct(EditCommand::Undo);
        assert_eq!(run.shown(), ("mine".into(), value));
    }
    assert!(!run.controls.editor.status(0.0).state.can_undo);

    // Presses may come faster than their files are read.
    (0..3).for_each(|_| run.apply(Command::Edit(EditCommand::Redo)));
    run.finish();
    assert_eq!(
        (run.shown(), run.palette(), home.settings().zoom),
        (("mine".into(), 3.0), "#000000 #ffffff".into(), None)
    );
    run.direct(EditCommand::Redo);
    assert_eq!((home.settings().zoom, run.controls.editor.status(0.0).state.can_redo), (Some(1.3), false));
    run.direct(EditCommand::Undo);
    run.tune(7.0);
    assert!(!run.controls.editor.status(0.0).state.can_redo, "a new change ends what could be redone");
}

#[test]
fn save_keeps_the_files_comments_and_save_as_makes_one_whole_file_and_selects_it() {
    let home = home();
    let text = |name: &str| std::fs::read_to_string(home.file().scenes().join(name)).unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(4.0);
    run.direct(EditCommand::Save);
    assert_eq!(text("mine.toml"), format!("{MINE}\n[params]\na = 4.0\n"));
    assert!(!run.controls.editor.status(0.0).state.is_tuned && run.shown().1 == 4.0);

    run.tune(6.0);
    run.save_as("copy", None);
    assert_eq!((run.shown(), home.settings().scene), (("copy".into(), 6.0), Some("copy".into())));
    assert_eq!(&*Scene::from_toml(&text("copy.toml")).unwrap().look.source, LOOK);
    run.direct(EditCommand::Show("mine".into()));
    assert_eq!(run.shown().1, 4.0);
}

#[test]
fn the_settings_follow_a_scene_that_is_renamed() {
    let home = home();
    std::fs::write(home.file().path, "playlist = ['Mine', 'silk']\n[dark]\nscene = 'scenes/mine.toml'").unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(EditCommand::Set(keys::WALLPAPER_SCENE, Some(Value::text("mine"))));
    run.tune(7.0);
    run.rename(&home, "mine.toml", "silk");
    assert_eq!(run.shown().0, "mine");
    run.rename(&home, "mine.toml", "ours");
    let assert_named = |name: &str| {
        assert_eq!(home.settings().playlist, Some(vec![name.into(), "silk".into()]));
        assert_eq!(
            (home.settings().wallpaper_scene, dark_value(&home, keys::SCENE)),
            (Some(name.into()), Some(Value::text(name)))
        );
    };
    assert_eq!(run.shown(), ("ours".into(), 7.0));
    assert_named("ours");

    run.rename(&home, "ours.toml", "Ours");
    assert_eq!(run.shown(), ("Ours".into(), 7.0));
    assert_named("Ours");
    assert_eq!(files_in(&home.file().scenes()), ["Ours.toml", "mine.wgsl"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_change_of_case_never_replaces_another_scene() {
    let home = home();
    home.write("Mine.toml", "[[field]]");
    home.run(without_gpu(), showing("mine")).rename(&home, "mine.toml", "Mine");
    assert_eq!(files_in(&home.file().scenes()), ["Mine.toml", "mine.toml", "mine.wgsl"]);
}

#[test]
fn rename_and_save_as_act_on_their_target_when_another_scene_is_on_screen() {
    let home = home();
    home.write("other.toml", MINE);
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(7.0);
    let scene = run.director().showing().scene;
    run.direct(EditCommand::Show("other".into()));
    run.rename(&home, "mine.toml", "ours");
    assert_eq!(files_in(&home.file().scenes()), ["mine.wgsl", "other.toml", "ours.toml"]);
    assert_eq!((run.shown(), home.settings().scene), (("other".into(), 1.0), Some("other".into())));
    run.direct(EditCommand::SaveAs { scene, name: "copy".into(), mode: None });
    assert_eq!(run.shown(), ("copy".into(), 7.0));
}

/// The trash's place comes from the environment, so the test runs itself again with a trash of its own.
#[cfg(target_os = "linux")]
#[test]
fn delete_moves_its_target_to_the_trash_and_the_settings_follow() {
    if std::env::var_os("NOISEDRIFT_TEST_HAS_TRASH").is_none() {
        let data = tempfile::tempdir().unwrap();
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.arg("delete_moves_its_target_to_the_trash").env("NOISEDRIFT_TEST_HAS_TRASH", "1");
        let output = again.env("XDG_DATA_HOME", data.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        assert_eq!(files_in(&data.path().join("Trash/files")), ["mine.toml", "other.toml"]);
        assert_eq!(std::fs::read_to_string(data.path().join("Trash/files/mine.toml")).unwrap(), MINE);
        return;
    }
    let home = home();
    let scenes = home.file().scenes();
    home.write("other.toml", MINE);
    std::fs::write(home.file().path, "wallpaper_scene = 'mine'\n[dark]\nplaylist = ['Mine', 'silk']").unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(EditCommand::Show("other".into()));
    run.direct(EditCommand::Delete(scenes.join("mine.toml")));
    assert_eq!((run.shown().0, files_in(&scenes).join(" ")), ("other".into(), "mine.wgsl other.toml".into()));
    assert_eq!((home.settings().scene, home.settings().wallpaper_scene), (Some("other".into()), None));
    assert_eq!(dark_value(&home, keys::PLAYLIST), Value::list(["silk"]));

    for file in [scenes.join("other.toml"), scenes.join("other.toml"), home.file().path] {
        run.direct(EditCommand::Delete(file));
    }
    assert_eq!((run.shown().0, home.settings().scene), ("ink".into(), None));
    assert!(home.file().path.exists());
}

#[test]
fn a_save_that_fails_is_tried_again_unless_the_file_has_a_newer_value() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    // A folder in a file's place fails every write, even for root.
    let files = [home.file().path, home.file().tunings()];
    files.iter().for_each(|file| std::fs::create_dir(file).unwrap());
    run.tune(5.0);
    run.direct(set_number(keys::ZOOM, 2.0));
    run.direct(set_number(keys::SPEED, 3.0));
    assert_eq!(run.director().messages.len(), 3, "each failure is reported once");

    files.iter().for_each(|file| std::fs::remove_dir(file).unwrap());
    std::fs::write(home.file().path, "speed = 0.5\n").unwrap();
    run.until(|run| run.frame() && home.file().tunings().exists() && home.settings().zoom.is_some());
    assert_eq!((home.settings().zoom, home.settings().speed), (Some(2.0), Some(0.5)));
    assert_eq!(home.run(without_gpu(), showing("mine")).shown().1, 5.0);
}

#[test]
fn a_save_that_failed_is_tried_again_when_the_window_closes() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    std::fs::create_dir(home.file().tunings()).unwrap();
    run.tune(5.0);
    std::fs::remove_dir(home.file().tunings()).unwrap();
    run.finish();
    assert_eq!(home.run(without_gpu(), showing("mine")).shown().1, 5.0);
}

#[test]
fn what_is_dropped_never_becomes_a_setting_even_through_undo() {
    let home = home();
    std::fs::write(home.file().path, "scene = 'silk'\npalette = 'nord'\n").unwrap();
    let picture = shared_picture(&home, "look = 'silk'\n[[field]]");
    [("red.hex", "ff0000"), ("blue.hex", "0000ff")].iter().for_each(|(name, text)| home.write(name, text));
    let mut run = home.run(without_gpu(), Flags::default());
    let assert_shows = |run: &mut Run, command: EditCommand, name: &str| {
        run.direct(command.clone());
        let Settings { scene, palette, .. } = home.settings();
        assert_eq!((scene.unwrap(), palette.unwrap()), ("silk".into(), "nord".into()), "{command:?}");
        assert_eq!(run.shown().0, name);
    };
    let open = |name: &str| EditCommand::Open(home.file().scenes().join(name));
    for command in [open("red.hex"), open("blue.hex"), EditCommand::Undo] {
        assert_shows(&mut run, command, "silk");
    }
    assert_eq!(run.palette(), "#ff0000");
    assert!(!run.controls.editor.status(0.0).state.is_as_named, "\"Use as wallpaper\" must save these colours");
    assert_shows(&mut run, EditCommand::Open(picture), "ours");
    run.tune(9.0);
    assert_shows(&mut run, open("mine.toml"), "mine");
    assert_shows(&mut run, open("mine.wgsl"), "mine");
    assert_shows(&mut run, EditCommand::Undo, "ours");
}

#[test]
fn no_picture_or_link_is_brighter_than_the_users_setting() {
    let home = home();
    for (own, expected) in [(1.0, 0.25), (0.125, 0.125)] {
        std::fs::write(home.file().path, "brightness = 0.25").unwrap();
        let text = format!("palette = 'white'\nbrightness = {own}\n[[field]]");
        let link = format!("https://a.test/#{}", Scene::from_toml(&text).unwrap().to_fragment());
        for (scene, mode) in [(shared_picture(&home, &text), Mode::Wallpaper), (link.into(), Mode::Window)] {
            assert_eq!(home.director(mode, showing(scene)).showing().scene.brightness, expected);
        }
        let mut run = home.run(without_gpu(), Flags::default());
        run.direct(EditCommand::Open(shared_picture(&home, &text)));
        run.direct(set_number(keys::BRIGHTNESS, 0.9));
        assert_eq!((run.director().showing().scene.brightness, home.settings().brightness), (0.25, Some(0.25)));
        std::fs::write(home.file().path, "brightness = 0").unwrap();
        assert_eq!(run.settle(), [0, 0, 0]);
    }
}

#[test]
fn a_mode_keeps_its_own_scene_whatever_the_window_shows_next() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("silk"));
    run.tune(9.0);
    run.save_as("kept", Some(Mode::Saver));
    assert_eq!(run.director().settings().saver_scene, Some("kept".into()));
    run.direct(EditCommand::Show("mine".into()));
    let shown = |mode| shown_by(&home.director(mode, Flags::default()));
    assert_eq!(Mode::BACKGROUND.map(shown), [("kept".into(), 9.0), ("mine".into(), 1.0)]);
}

#[test]
fn a_pasted_palette_is_kept_on_one_line_and_an_edit_takes_its_place() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(EditCommand::Palette(Some("red\nblue\n".into())));
    assert_eq!(home.settings().palette.unwrap(), "#ff0000 #0000ff");
    run.direct(EditCommand::Recolour(Palette::find("red lime", NO_FILES).unwrap()));
    run.direct(EditCommand::Palette(Some("Nord\n".into())));
    assert_eq!(
        (home.settings().palette.unwrap(), home.settings().palettes),
        ("nord".into(), vec!["#ff0000 #00ff00".into()])
    );
    assert_eq!(run.controls.editor.gallery.swatches.len(), 1);
}

#[test]
fn thumbnails_have_the_palette_and_the_tuning_that_a_click_would_give() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.controls.editor.open_gallery(true);
    run.finish();
    run.frame();
    let mut built_in = run.controls.editor.gallery.entries.iter().filter(|entry| entry.scene.files.is_empty());
    assert!(built_in.clone().count() > 9 && built_in.all(|entry| entry.is_drawn && entry.thumbnail.is_some()));
    run.tune(8.0);
    run.direct(EditCommand::Palette(Some("lime".into())));
    run.now += Duration::from_secs(1);
    run.until(|run| run.frame() && run.controls.editor.gallery.entries.iter().all(|entry| entry.is_drawn));
    let crate::editor::SceneEntry { scene, thumbnail, .. } = run.controls.editor.gallery.entries.pop().unwrap();
    assert_eq!((scene.look.params[0].value, thumbnail.unwrap().rgb[99]), (8.0, [0, 255, 0]));
}

#[test]
fn a_dropped_file_is_a_scene_or_a_palette_by_what_is_in_it() {
    let theme = "[colors.primary]\nbackground = '#102030'\nforeground = 'white'\n[colors.normal]\nred = 'red'\ngreen = 'lime'\nblue = 'blue'\nyellow = 'yellow'";
    let home = home();
    let path = |name: &str| home.folder.path().join(name);
    std::fs::write(path("theme.toml"), theme).unwrap();
    shared_picture(&home, "look = 'silk'\npalette = 'teal'\nzoom = 2\n[[field]]");
    crate::picture::Photo { size: [1, 1], rgb: vec![[1, 2, 3]] }
        .save(AtomicFile::new(&path("other.png")).unwrap())
        .unwrap();

    let mut run = home.run(without_gpu(), showing("mine"));
    let mut open = |name: &str| {
        run.direct(EditCommand::Open(path(name)));
        (run.shown().0, run.palette())
    };
    assert_eq!(open("other.png"), ("mine".into(), "#010203".into()));
    assert!(open("theme.toml").1.starts_with("theme(#102030 "));
    assert_eq!(open("ours.png"), ("ours".into(), "#008080".into()));
    assert_eq!(open("other.png"), ("ours".into(), "#010203".into()));
    assert!(open("scenes/mine.wgsl").1.starts_with("theme(#102030 "));

    std::fs::write(path("theme.toml"), theme.replace("102030", "fafafa")).unwrap();
    run.settle();
    assert!(run.palette().starts_with("theme(#fafafa "));
}

#[test]
fn save_as_keeps_a_picture_that_the_settings_would_change() {
    let home = home();
    let picture = shared_picture(&home, "look = 'silk'\npalette = 'teal'\nzoom = 2\n[[field]]");
    home.write("red.hex", "ff0000");
    for (name, dropped, palette, zoom) in
        [("a", picture, "#008080", 2.0), ("b", home.file().scenes().join("red.hex"), "#ff0000", 0.5)]
    {
        std::fs::write(home.file().path, "scene = 'silk'\npalette = 'lime'\nzoom = 0.5").unwrap();
        let mut run = home.run(without_gpu(), Flags::default());
        run.direct(EditCommand::Open(dropped));
        run.save_as(name, Some(Mode::Wallpaper));
        for scene in [run.director().showing().scene, home.director(Mode::Wallpaper, Flags::default()).showing().scene]
        {
            assert_eq!((&*scene.name, scene.palette.to_string(), scene.zoom), (name, palette.into(), zoom));
        }
    }
    // Any other scene goes on following the settings.
    home.run(without_gpu(), showing("silk")).save_as("c", None);
    assert!(!std::fs::read_to_string(home.file().scenes().join("c.toml")).unwrap().contains("ignore_settings"));
}

#[test]
fn a_flag_does_not_replace_what_is_saved_into_a_scene_that_ignores_the_settings() {
    let home = Home::new(&[("own.toml", "ignore_settings = true\nlook = 'silk'\n[[field]]")]);
    let flags =
        showing("own").with(keys::PALETTE, Some(Value::text("lime"))).with(keys::ZOOM, Some(Value::Number(2.0)));
    let mut run = home.run(without_gpu(), flags);
    assert_eq!(run.palette(), "#00ff00");
    run.direct(EditCommand::Palette(Some("blue".into())));
    run.direct(EditCommand::Save);
    assert_eq!((run.palette(), run.director().showing().scene.zoom), ("#0000ff".into(), 2.0));
    run.direct(set_number(keys::ZOOM, 0.5));
    run.save_as("copy", None);
    assert_eq!((run.shown().0, run.director().showing().scene.zoom), ("copy".into(), 0.5));
}

#[test]
fn a_playlist_of_all_scenes_follows_a_rename() {
    let home = home();
    std::fs::write(home.file().path, "playlist = 'all'").unwrap();
    let mut run = home.run(without_gpu(), Flags::default());
    run.rename(&home, "mine.toml", "ours");
    run.until(|run| {
        run.direct(EditCommand::Next);
        run.director().showing().scene.name == "ours"
    });
    assert!(run.director().messages.iter().all(|message| message.starts_with("Renamed")));
}

#[test]
fn the_gallery_is_filled_while_the_scene_on_screen_is_broken() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    home.write("mine.toml", "broken");
    run.settle();
    run.controls.editor.open_gallery(true);
    run.until(|run| run.frame() && !run.controls.editor.gallery.entries.is_empty());
    assert!(run.director().problem().is_some());
}

#[test]
fn tuning_of_0_2_opens() {
    let files = UserFiles { settings: Some(SettingsFile { path: "tests/fixtures/0.2/config.toml".into() }) };
    let director = Director::new(Mode::Window, Flags { files, ..showing("silk") }, Some(Stored::default()), 0.0);
    let tuned = Controls::new(director.unwrap()).editor.status(0.0).tuned;
    assert_eq!((tuned.look.params[0].value, tuned.fields[0].frequency), (12.0, 3.0));
}
