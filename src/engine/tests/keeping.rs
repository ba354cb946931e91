//! That editing loses nothing: tuning, undo, saving, renaming and deleting.

use std::path::{Path, PathBuf};

use super::*;
use crate::frame::Frame;
use crate::scene::{NO_FILES, Palette, Scene};
use crate::settings::{Role, Settings};
use crate::system::files::AtomicFile;

const LOOK: &str = "// @param a = 1 in 0 to 9\nfn look(position: vec2f) -> vec3f { return vec3(params.a); }";
const MINE: &str = "# Mine.\nlook = 'mine.wgsl' # beside it\n[[field]]\n";

impl Run {
    fn tune(&mut self, value: f64) {
        self.now += Duration::from_secs(1);
        let mut edited = self.controls.director.written().clone();
        edited.look.params[0].value = value;
        self.direct(SceneCommand::Edit(edited.into()));
    }

    pub(super) fn save_as(&mut self, name: &str, role: Option<Role>) {
        self.direct(SceneCommand::SaveAs { scene: self.controls.director.showing().scene, name: name.into(), role });
    }

    fn rename(&mut self, home: &Home, from: &str, to: &str) {
        self.direct(SceneCommand::Rename { file: home.store().scenes().join(from), name: to.into() });
    }

    fn shown(&self) -> (String, f64) {
        let scene = self.controls.director.showing().scene;
        (scene.name.clone(), scene.look.params[0].value)
    }

    fn palette(&self) -> String {
        self.controls.director.showing().scene.palette.to_string()
    }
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

fn settings(home: &Home) -> Settings {
    home.store().load().unwrap()
}

#[test]
fn tuning_outlasts_other_scenes_a_saved_look_and_a_restart_until_it_is_reset() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(5.0);
    run.direct(SceneCommand::Next);
    run.direct(SceneCommand::Previous);
    assert_eq!(run.shown(), ("mine".into(), 5.0));
    home.write("mine.wgsl", &format!("{LOOK} // again"));
    run.settle();
    assert!(run.controls.director.written().look.source.ends_with("again") && run.shown().1 == 5.0);

    let mut run = home.run(without_gpu(), showing("MINE"));
    assert_eq!(run.shown().1, 5.0);
    let saver = Flags { saver: Some(SaverFlags::default()), ..showing("mine") };
    assert_eq!(home.run(without_gpu(), saver).shown().1, 1.0);
    run.direct(SceneCommand::Reset);
    assert_eq!([run.shown().1, home.run(without_gpu(), showing("mine")).shown().1], [1.0, 1.0]);
}

#[test]
fn undo_goes_back_through_scenes_palettes_and_dials() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(2.0);
    run.tune(3.0);
    run.direct(SceneCommand::Show("silk".into()));
    let own = run.palette();
    run.direct(SceneCommand::Palette(Some("grey".into())));
    [1.1, 1.2, 1.3].into_iter().for_each(|zoom| run.direct(SceneCommand::Turn(Dial::Zoom, Some(zoom))));

    run.direct(SceneCommand::Undo);
    assert_eq!((settings(&home).zoom, run.palette()), (None, "#000000 #ffffff".into()));
    run.direct(SceneCommand::Undo);
    assert_eq!((settings(&home).palette, run.palette()), (None, own));
    for value in [2.0, 1.0] {
        run.direct(SceneCommand::Undo);
        assert_eq!(run.shown(), ("mine".into(), value));
    }
    assert!(!run.controls.director.standing().can_undo);
}

#[test]
fn save_keeps_the_files_comments_and_save_as_makes_one_whole_file_and_selects_it() {
    let home = home();
    let text = |name: &str| std::fs::read_to_string(home.store().scenes().join(name)).unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(4.0);
    run.direct(SceneCommand::Save);
    assert_eq!(text("mine.toml"), format!("{MINE}\n[params]\na = 4.0\n"));
    assert!(!run.controls.director.standing().is_tuned && run.shown().1 == 4.0);

    run.tune(6.0);
    run.save_as("copy", None);
    assert_eq!((run.shown(), settings(&home).scene), (("copy".into(), 6.0), Some("copy".into())));
    assert_eq!(&*Scene::from_toml(&text("copy.toml")).unwrap().look.source, LOOK);
    run.direct(SceneCommand::Show("mine".into()));
    assert_eq!(run.shown().1, 4.0);
}

#[test]
fn the_settings_follow_a_scene_that_is_renamed() {
    let home = home();
    std::fs::write(home.store().path, "playlist = ['Mine', 'silk']\n[dark]\nscene = 'scenes/mine.toml'").unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(SceneCommand::Pin(Role::Wallpaper, "mine".into()));
    run.tune(7.0);
    run.rename(&home, "mine.toml", "silk");
    assert_eq!(run.shown().0, "mine");
    run.rename(&home, "mine.toml", "ours");
    let named = |settings: Settings| {
        (settings.playlist.unwrap().join(" "), settings.pinned[1].clone(), settings.schemes[1].clone().unwrap().scene)
    };
    assert_eq!(run.shown(), ("ours".into(), 7.0));
    assert_eq!(named(settings(&home)), ("ours silk".into(), Some("ours".into()), Some("ours".into())));

    run.rename(&home, "ours.toml", "Ours");
    assert_eq!(run.shown(), ("Ours".into(), 7.0));
    assert_eq!(named(settings(&home)), ("Ours silk".into(), Some("Ours".into()), Some("Ours".into())));
    assert_eq!(files_in(&home.store().scenes()), ["Ours.toml", "mine.wgsl"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_change_of_case_never_replaces_another_scene() {
    let home = home();
    home.write("Mine.toml", "[[field]]");
    home.run(without_gpu(), showing("mine")).rename(&home, "mine.toml", "Mine");
    assert_eq!(files_in(&home.store().scenes()), ["Mine.toml", "mine.toml", "mine.wgsl"]);
}

#[test]
fn rename_and_save_as_act_on_their_target_when_another_scene_is_on_screen() {
    let home = home();
    home.write("other.toml", MINE);
    let mut run = home.run(without_gpu(), showing("mine"));
    run.tune(7.0);
    let scene = run.controls.director.showing().scene;
    run.direct(SceneCommand::Show("other".into()));
    run.rename(&home, "mine.toml", "ours");
    assert_eq!(files_in(&home.store().scenes()), ["mine.wgsl", "other.toml", "ours.toml"]);
    assert_eq!((run.shown(), settings(&home).scene), (("other".into(), 1.0), Some("other".into())));
    run.direct(SceneCommand::SaveAs { scene, name: "copy".into(), role: None });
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
    let scenes = home.store().scenes();
    home.write("other.toml", MINE);
    std::fs::write(home.store().path, "wallpaper_scene = 'mine'\n[dark]\nplaylist = ['Mine', 'silk']").unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(SceneCommand::Show("other".into()));
    run.direct(SceneCommand::Delete(scenes.join("mine.toml")));
    assert_eq!((run.shown().0, files_in(&scenes).join(" ")), ("other".into(), "mine.wgsl other.toml".into()));
    let Settings { scene, pinned, schemes: [_, dark], .. } = settings(&home);
    assert_eq!((scene, pinned), (Some("other".into()), [None, None]));
    assert_eq!(dark.unwrap().playlist.unwrap(), ["silk"]);

    for file in [scenes.join("other.toml"), scenes.join("other.toml"), home.store().path] {
        run.direct(SceneCommand::Delete(file));
    }
    assert_eq!((run.shown().0, settings(&home).scene), ("ink".into(), None));
    assert!(home.store().path.exists());
}

#[test]
fn a_save_that_fails_is_tried_again_unless_the_file_has_a_newer_value() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    // A folder in a file's place fails every write, even for root.
    let files = [home.store().path, home.store().tunings()];
    files.iter().for_each(|file| std::fs::create_dir(file).unwrap());
    run.tune(5.0);
    run.direct(SceneCommand::Turn(Dial::Zoom, Some(2.0)));
    run.direct(SceneCommand::Turn(Dial::Speed, Some(3.0)));
    assert_eq!(run.controls.director.take_messages().len(), 3, "each failure is reported once");

    files.iter().for_each(|file| std::fs::remove_dir(file).unwrap());
    std::fs::write(home.store().path, "speed = 0.5\n").unwrap();
    run.until(|run| run.frame() && home.store().tunings().exists());
    assert_eq!((settings(&home).zoom, settings(&home).speed), (Some(2.0), Some(0.5)));
    assert_eq!(home.run(without_gpu(), showing("mine")).shown().1, 5.0);
}

#[test]
fn a_save_that_failed_is_tried_again_when_the_window_closes() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    std::fs::create_dir(home.store().tunings()).unwrap();
    run.tune(5.0);
    std::fs::remove_dir(home.store().tunings()).unwrap();
    run.controls.director.finish(run.now, 0.0);
    assert_eq!(home.run(without_gpu(), showing("mine")).shown().1, 5.0);
}

#[test]
fn what_is_dropped_never_becomes_a_setting_even_through_undo() {
    let home = home();
    std::fs::write(home.store().path, "scene = 'silk'\npalette = 'nord'\n").unwrap();
    let picture = shared_picture(&home, "look = 'silk'\n[[field]]");
    [("red.hex", "ff0000"), ("blue.hex", "0000ff")].iter().for_each(|(name, text)| home.write(name, text));
    let mut run = home.run(without_gpu(), Flags::default());
    let assert_shows = |run: &mut Run, command: SceneCommand, name: &str| {
        run.direct(command.clone());
        let Settings { scene, palette, .. } = settings(&home);
        assert_eq!((scene.unwrap(), palette.unwrap()), ("silk".into(), "nord".into()), "{command:?}");
        assert_eq!(run.shown().0, name);
    };
    let open = |name: &str| SceneCommand::Open(home.store().scenes().join(name));
    for command in [open("red.hex"), open("blue.hex"), SceneCommand::Undo] {
        assert_shows(&mut run, command, "silk");
    }
    assert_eq!(run.palette(), "#ff0000");
    assert!(!run.controls.director.standing().is_as_named, "\"Use as wallpaper\" must save these colours");
    assert_shows(&mut run, SceneCommand::Open(picture), "ours");
    run.tune(9.0);
    assert_shows(&mut run, open("mine.toml"), "mine");
    assert_shows(&mut run, open("mine.wgsl"), "mine");
    assert_shows(&mut run, SceneCommand::Undo, "ours");
}

#[test]
fn no_picture_or_link_is_brighter_than_the_users_setting() {
    let home = home();
    for (own, expected) in [(1.0, 0.25), (0.125, 0.125)] {
        std::fs::write(home.store().path, "brightness = 0.25").unwrap();
        let text = format!("palette = 'white'\nbrightness = {own}\n[[field]]");
        let link = format!("https://a.test/#{}", Scene::from_toml(&text).unwrap().to_fragment());
        let wallpaper = Some(SaverFlags { is_wallpaper: true, ..SaverFlags::default() });
        for (scene, saver) in [(shared_picture(&home, &text), wallpaper), (link.into(), None)] {
            let run = home.run(without_gpu(), Flags { scene: Some(scene), saver, ..Flags::default() });
            assert_eq!(run.state.showing.scene.brightness, expected);
        }
        let mut run = home.run(without_gpu(), Flags::default());
        run.direct(SceneCommand::Open(shared_picture(&home, &text)));
        run.direct(SceneCommand::Turn(Dial::Brightness, Some(0.9)));
        assert_eq!((run.controls.director.showing().scene.brightness, settings(&home).brightness), (0.25, Some(0.25)));
        std::fs::write(home.store().path, "brightness = 0").unwrap();
        assert_eq!(run.settle(), [0, 0, 0]);
    }
}

#[test]
fn a_pinned_scene_is_its_roles_whatever_the_window_goes_on_to() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("silk"));
    run.tune(9.0);
    run.save_as("kept", Some(Role::Saver));
    assert_eq!(run.controls.director.preferences.choices.pinned, [Some("kept".into()), None]);
    run.direct(SceneCommand::Show("mine".into()));
    let shown = |is_wallpaper| {
        let saver = Some(SaverFlags { is_wallpaper, ..SaverFlags::default() });
        home.run(without_gpu(), Flags { saver, ..Flags::default() }).shown()
    };
    assert_eq!([shown(false), shown(true)], [("kept".into(), 9.0), ("mine".into(), 1.0)]);
}

#[test]
fn a_pasted_palette_is_kept_on_one_line_and_an_edit_takes_its_place() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(SceneCommand::Palette(Some("red\nblue\n".into())));
    assert_eq!(settings(&home).palette.unwrap(), "#ff0000 #0000ff");
    run.direct(SceneCommand::Recolour(Palette::find("red lime", NO_FILES).unwrap()));
    run.direct(SceneCommand::Palette(Some("Nord\n".into())));
    assert_eq!(
        (settings(&home).palette.unwrap(), settings(&home).palettes),
        ("nord".into(), vec!["#ff0000 #00ff00".into()])
    );
    assert_eq!(run.controls.director.kept_palettes().len(), 1);
}

#[test]
fn thumbnails_have_the_palette_and_the_tuning_that_a_click_would_give() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.controls.director.open_showroom(true);
    run.tune(8.0);
    run.direct(SceneCommand::Palette(Some("lime".into())));
    run.until(|run| run.frame() && run.controls.gallery.exhibits.last().is_some_and(|last| last.is_drawn));
    let Exhibit { scene, thumbnail, .. } = run.controls.gallery.exhibits.pop().unwrap();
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
        run.direct(SceneCommand::Open(path(name)));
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
fn tuning_of_0_2_opens() {
    let library = Library { store: Some(Store { path: "tests/fixtures/0.2/config.toml".into() }) };
    let director = Director::new(Flags { library, ..showing("silk") }, Some(Settings::default()), 0.0).unwrap();
    assert_eq!((director.written().look.params[0].value, director.written().fields[0].frequency), (12.0, 3.0));
}
