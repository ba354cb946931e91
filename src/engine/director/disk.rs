//! The director's errands, run on a thread of their own: watching, reading, checking and saving files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::errands::{Cause, Errand, News};
use super::library::ChosenPalette;
use super::{Flags, Library};
use crate::engine::Exhibit;
use crate::error::Result;
use crate::render;
use crate::scene::{DEFAULT_SCENE, Scene};
use crate::settings::{Settings, Watcher};
use crate::system::note;

/// The scene last handed over.
struct Shown {
    source: PathBuf,
    name: String,
    files: Vec<PathBuf>,
}

impl Shown {
    fn new(source: PathBuf, scene: &Scene) -> Self {
        Self { source, name: scene.name.clone(), files: scene.files.clone() }
    }
}

struct FollowedSettings {
    /// With the flags over them.
    known: Settings,
    watcher: Watcher,
    /// An editor may empty or remove the file for a moment, so it is read once it has kept still.
    is_stirring: bool,
}

pub struct Disk {
    flags: Flags,
    shown: Shown,
    palette_file: Option<PathBuf>,
    watcher: Watcher,
    has_problem: bool,
    settings: Option<FollowedSettings>,
    news: Vec<News>,
}

impl Disk {
    /// `settings` is `None` if they are not to be followed.
    pub fn new(
        flags: Flags,
        settings: Option<Settings>,
        source: PathBuf,
        scene: &Scene,
        palette_file: Option<PathBuf>,
    ) -> Self {
        let watcher = Watcher::new(flags.library.store.as_ref().map(|store| store.path.clone()));
        let mut disk = Self {
            flags,
            shown: Shown::new(source, scene),
            palette_file,
            watcher: Watcher::default(),
            has_problem: false,
            settings: settings.map(|known| FollowedSettings { known, watcher, is_stirring: false }),
            news: Vec::new(),
        };
        disk.watch();
        disk
    }

    pub fn run(&mut self, errand: Errand) -> Vec<News> {
        if let Err(error) = self.attempt(errand) {
            self.news.push(News::Message(error.to_string()));
        }
        std::mem::take(&mut self.news)
    }

    fn library(&self) -> &Library {
        &self.flags.library
    }

    fn attempt(&mut self, errand: Errand) -> Result<()> {
        match errand {
            Errand::Show(source, cause) => self.show(source, cause),
            Errand::Step { is_backwards } => self.step(is_backwards),
            Errand::Palette(text) => {
                self.choose_palette(text.as_deref(), Path::new(""))?;
                let file = self.palette_file.as_ref().map(|file| file.to_string_lossy().into_owned());
                self.news.push(News::PaletteChosen(file.or(text)));
            }
            Errand::Check => {
                self.check_scene();
                self.check_settings()?;
            }
            Errand::Remember(changes) => {
                let Some(store) = &self.library().store else { return Ok(()) };
                let Some((before, after)) = store.save(&changes)? else { return Ok(()) };
                // What someone else had saved is news. Our own changes are not.
                let adopted = self.adopt(before);
                if let Some(followed) = &mut self.settings {
                    followed.known = self.flags.over(after);
                }
                adopted?;
            }
            Errand::SaveAs(name, scene) => {
                let path = self.library().save_scene(&name, &scene)?;
                self.news.push(News::Message(format!("Saved {}", path.display())));
                self.list_scenes();
            }
            Errand::ListScenes => self.list_scenes(),
            Errand::Write(write) => self.news.push(News::Message(write()?)),
        }
        Ok(())
    }

    fn watch(&mut self) {
        self.watcher = Watcher::new(self.shown.files.iter().chain(&self.palette_file).cloned());
    }

    fn show(&mut self, source: PathBuf, cause: Cause) {
        let loaded = self.library().load(&source);
        self.hand_over(source, cause, loaded);
    }

    fn hand_over(&mut self, source: PathBuf, cause: Cause, loaded: Result<Scene>) {
        if let Ok(scene) = &loaded {
            self.shown = Shown::new(source.clone(), scene);
            self.watch();
        }
        self.news.push(News::Scene(source, cause, loaded.map(Box::new)));
        // A problem with the last scene's files is none with this one's.
        if self.has_problem {
            self.check_scene();
        }
    }

    fn step(&mut self, is_backwards: bool) {
        let mut scenes: Vec<Scene> = self.library().showpieces().collect();
        if is_backwards {
            scenes.reverse();
        }
        let place = scenes.iter().position(|scene| scene.name == self.shown.name);
        scenes.rotate_left(place.map_or(0, |place| place + 1));
        // A scene whose look is broken must not block the way to those beyond it.
        if let Some(next) = scenes.into_iter().find(|scene| render::check(&scene.look).is_ok()) {
            self.hand_over(next.name.clone().into(), Cause::User, Ok(next));
        }
    }

    fn choose_palette(&mut self, text: Option<&str>, folder: &Path) -> Result<()> {
        let chosen = text.map(|text| ChosenPalette::find(text, folder)).transpose()?;
        self.palette_file = chosen.as_ref().and_then(|chosen| chosen.file.clone());
        self.news.push(News::Palette(chosen.map(|chosen| chosen.palette)));
        self.watch();
        Ok(())
    }

    fn list_scenes(&mut self) {
        let exhibit = |scene: Scene| Exhibit {
            thumbnail: render::check(&scene.look).err().map(|_| Arc::default()),
            scene: scene.into(),
        };
        self.news.push(News::Exhibits(self.library().showpieces().map(exhibit).collect()));
    }

    fn check_scene(&mut self) {
        // While there is a problem, its cure may be in a file that the last good scene never named.
        if self.watcher.has_changed() || self.has_problem {
            let problem = self.reload().err();
            self.has_problem = problem.is_some();
            self.news.push(News::Problem(problem));
        }
    }

    fn reload(&mut self) -> Result<()> {
        if let Some(file) = self.palette_file.clone() {
            self.choose_palette(Some(&file.to_string_lossy()), Path::new(""))?;
        }
        // A built-in scene cannot have changed, and the panel's edits to it are kept.
        if !self.shown.files.is_empty() {
            let scene = self.library().load(&self.shown.source)?;
            self.shown.files.clone_from(&scene.files);
            self.news.push(News::Reloaded(scene.into()));
            self.watch();
        }
        Ok(())
    }

    fn check_settings(&mut self) -> Result<()> {
        let (Some(followed), Some(store)) = (&mut self.settings, &self.flags.library.store) else { return Ok(()) };
        let was_stirring = std::mem::replace(&mut followed.is_stirring, followed.watcher.has_changed());
        if was_stirring && !followed.is_stirring { self.adopt(store.read()?) } else { Ok(()) }
    }

    /// Reports how `read` differs from the settings that we knew.
    fn adopt(&mut self, read: Settings) -> Result<()> {
        let now = self.flags.over(read);
        let Some(followed) = self.settings.as_mut().filter(|followed| followed.known != now) else { return Ok(()) };
        let earlier = std::mem::replace(&mut followed.known, now.clone());
        now.unknown_keys.iter().filter(|key| !earlier.unknown_keys.contains(key)).for_each(note);
        let [was, is] = [&earlier, &now].map(|settings| self.flags.programme(settings));
        let palette = (earlier.palette != now.palette).then(|| now.palette.clone());
        self.news.push(News::Settings { earlier: earlier.into(), now: now.into() });

        let has_new_playlist = was.playlist != is.playlist;
        if has_new_playlist {
            self.news.push(News::Playlist(is.playlist.clone().map(|names| self.library().playlist(names))));
        }
        self.news.push(News::Dwell(is.dwell));
        if is.playlist.is_none() && (has_new_playlist || was.first != is.first) {
            self.show(is.first.unwrap_or(DEFAULT_SCENE.into()), Cause::Settings);
        }
        let folder = self.flags.folder().to_owned();
        palette.map_or(Ok(()), |text| self.choose_palette(text.as_deref(), &folder))
    }
}
