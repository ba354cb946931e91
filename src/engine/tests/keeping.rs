//! That editing loses nothing: tuning, undo, saving, renaming and deleting.

use super::*;
use crate::frame::Frame;
use crate::scene::{NO_FILES, Palette, Scene};
use crate::settings::{Role, Settings};
use crate::system::files::Draft;

const LOOK: &str = "// @param a = 1 in 0 to 9\nfn look(position: vec2f) -> vec3f { return vec3(params.a); }";
const MINE: &str = "# Mine.\nlook = 'mine.wgsl' # beside it\n[[field]]\n";

impl Run {
    fn tune(&mut self, value: f64) {
        self.now += Duration::from_secs(1);
        let mut edited = self.controls.director.written().clone();
        edited.look.params[0].value = value;
        self.direct(SceneCommand::Edit(edited.into()));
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
    run.direct(SceneCommand::SaveAs("copy".into()));
    assert_eq!((run.shown(), settings(&home).scene), (("copy".into(), 6.0), Some("copy".into())));
    assert_eq!(&*Scene::from_toml(&text("copy.toml")).unwrap().look.source, LOOK);
    run.direct(SceneCommand::Show("mine".into()));
    assert_eq!(run.shown().1, 4.0);
}

#[test]
fn the_settings_follow_a_scene_that_is_renamed_or_deleted() {
    let home = home();
    std::fs::write(home.store().path, "playlist = ['Mine', 'silk']\n[dark]\nscene = 'scenes/mine.toml'").unwrap();
    let mut run = home.run(without_gpu(), showing("mine"));
    run.direct(SceneCommand::Pin(Role::Wallpaper, None));
    run.tune(7.0);
    run.direct(SceneCommand::Rename("silk".into()));
    assert_eq!(run.shown().0, "mine");
    run.direct(SceneCommand::Rename("ours".into()));
    let named = |settings: Settings| {
        (settings.playlist.unwrap().join(" "), settings.pinned[1].clone(), settings.schemes[1].clone().unwrap().scene)
    };
    assert_eq!(run.shown(), ("ours".into(), 7.0));
    assert_eq!(named(settings(&home)), ("ours silk".into(), Some("ours".into()), Some("ours".into())));

    run.direct(SceneCommand::Delete);
    assert_eq!((run.shown().0, named(settings(&home))), ("ink".into(), ("silk".into(), None, None)));
    run.direct(SceneCommand::Delete);
    let left: Vec<_> = home.store().scenes().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["mine.wgsl"]);
}

#[test]
fn a_pinned_scene_is_its_roles_whatever_the_window_goes_on_to() {
    let home = home();
    let mut run = home.run(without_gpu(), showing("silk"));
    run.tune(9.0);
    run.direct(SceneCommand::Pin(Role::Saver, Some("kept".into())));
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
    let scene = std::sync::Arc::new(Scene::from_toml("look = 'silk'\npalette = 'teal'\nzoom = 2\n[[field]]").unwrap());
    let mut offscreen = Offscreen::new(&without_gpu(), Kind::Cpu.folded()).unwrap();
    let photo = offscreen.draw([8, 8], |view| Frame::new(scene.clone(), 0.0, view)).unwrap();
    photo.save_with(Draft::new(&path("ours.png")).unwrap(), Some(&scene)).unwrap();
    crate::picture::Photo { size: [1, 1], rgb: vec![[1, 2, 3]] }.save(Draft::new(&path("other.png")).unwrap()).unwrap();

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
