//! The director's errands, run on a thread of their own: watching, reading, checking and saving files.

mod retry;
mod saving;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use retry::FailedSaves;

use super::errands::{Cause, Choosing, Errand, News};
use super::library::{ChosenPalette, playable};
use super::{Flags, Library};
use crate::catalog;
use crate::error::Result;
use crate::platform::scheme::SchemeReader;
use crate::scene::{DEFAULT_SCENE, Scene};
use crate::settings::{Settings, Watcher};
use crate::system::{files, note};

/// The desktop is asked for its colour scheme at every so many checks.
const CHECKS_A_QUESTION: u32 = 8;

/// Where the scene last handed over came from.
struct Origin {
    source: PathBuf,
    files: Vec<PathBuf>,
    is_snapshot: bool,
}

impl Origin {
    fn new(source: PathBuf, scene: &Scene) -> Self {
        Self { source, files: scene.files.clone(), is_snapshot: scene.is_snapshot }
    }
}

struct FollowedSettings {
    /// With the flags over them.
    known: Settings,
    watcher: Watcher,
    /// An editor may empty or remove the file for a moment, so it is read once it has kept still.
    is_stirring: bool,
    scheme: SchemeReader,
    checks: u32,
}

pub struct Disk {
    flags: Flags,
    shown: Origin,
    palette_file: Option<PathBuf>,
    watcher: Watcher,
    has_problem: bool,
    settings: Option<FollowedSettings>,
    failed_saves: FailedSaves,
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
            shown: Origin::new(source, scene),
            palette_file,
            watcher: Watcher::default(),
            has_problem: false,
            settings: settings.map(|known| FollowedSettings {
                known,
                watcher,
                is_stirring: false,
                scheme: SchemeReader::default(),
                checks: 0,
            }),
            failed_saves: FailedSaves::default(),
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
            Errand::Open(file) => self.open(file)?,
            Errand::Palette(text, how) => self.take_choice(text, how)?,
            Errand::Check => {
                self.retry_saves_when_due();
                self.check_scene();
                self.check_settings()?;
            }
            Errand::Remember(changes) => self.remember(&changes)?,
            Errand::RememberTunings(changes) => self.remember_tunings(changes)?,
            Errand::RetrySaves => self.retry_saves(),
            Errand::Save(file, tuning) => self.save(&file, &tuning)?,
            Errand::SaveAs { name, scene, tuned, since, role } => self.save_as(&name, &scene, tuned, since, role)?,
            Errand::Move(file, name) => self.move_scene(&file, name.as_deref())?,
            Errand::ListScenes => self.list_scenes(),
            Errand::ListPalettes(texts) => {
                let file = self.library().settings_file();
                let swatch =
                    |text: String| ChosenPalette::find(text.as_ref(), file).ok().map(|chosen| (text, chosen.palette));
                self.news.push(News::Swatches(texts.into_iter().filter_map(swatch).collect()));
            }
            Errand::Write(write) => self.news.push(News::Message(write()?)),
        }
        Ok(())
    }

    fn watch(&mut self) {
        self.watcher = Watcher::new(self.shown.files.iter().chain(&self.palette_file).cloned());
    }

    fn show(&mut self, source: PathBuf, cause: Cause) {
        let loaded = self.load(&source);
        self.hand_over(source, cause, loaded);
    }

    fn load(&self, source: &Path) -> Result<Scene> {
        self.flags.for_director(self.library().load(source)?)
    }

    fn open(&mut self, file: PathBuf) -> Result<()> {
        let is_theme = || {
            ChosenPalette::find(file.as_ref(), Path::new("")).is_ok_and(|chosen| chosen.palette.background().is_some())
        };
        match files::extension(&file).as_str() {
            "wgsl" => self.show(file, Cause::Opened),
            "toml" if self.library().load(&file).is_ok() || !is_theme() => self.show(file, Cause::Opened),
            _ if catalog::has_scene(&file) => self.show(file, Cause::Opened),
            _ => self.take_choice(Some(file.into()), Choosing::ByDropping)?,
        }
        Ok(())
    }

    fn take_choice(&mut self, text: Option<OsString>, how: Choosing) -> Result<()> {
        let named_in = self.library().settings_file().to_owned();
        // A relative name that was dropped or typed is from the working folder; one that was kept, from the settings'.
        let is_here = text.as_ref().is_some_and(|text| Path::new(text).is_file());
        let named_in = if is_here { Path::new("") } else { &named_in };
        if !self.shown.is_snapshot || matches!(how, Choosing::ByUndoing { .. }) {
            return self.choose_palette(text.as_deref(), named_in, Some(how));
        }
        let chosen = text.map(|text| ChosenPalette::find(&text, named_in)).transpose()?;
        self.news.push(News::PaletteOfSnapshot(chosen.map(|chosen| chosen.palette)));
        Ok(())
    }

    fn hand_over(&mut self, source: PathBuf, cause: Cause, loaded: Result<Scene>) {
        if let Ok(scene) = &loaded {
            self.shown = Origin::new(source.clone(), scene);
            self.watch();
        }
        self.news.push(News::Scene(source, cause, loaded.map(Box::new)));
        // A problem with the last scene's files is none with this one's.
        if self.has_problem {
            self.check_scene();
        }
    }

    fn step(&mut self, is_backwards: bool) {
        let catalog = self.library().catalog();
        let (place, mut entries) = (catalog.place(&self.shown.source), catalog.entries);
        entries.rotate_left(place.map_or(0, |place| place + usize::from(!is_backwards)));
        if is_backwards {
            entries.reverse();
        }
        // A broken scene must not block the way to those beyond it.
        let mut showpieces = entries.into_iter().filter(|entry| entry.is_showpiece());
        if let Some((scene, source)) = showpieces.find_map(|entry| Some((playable(&entry).ok()?, entry.name))) {
            self.hand_over(source, Cause::User, self.flags.for_director(scene));
        }
    }

    fn choose_palette(&mut self, text: Option<&OsStr>, named_in: &Path, how: Option<Choosing>) -> Result<()> {
        let chosen = text.map(|text| ChosenPalette::find(text, named_in)).transpose()?;
        self.palette_file = chosen.as_ref().and_then(|chosen| chosen.file.clone());
        self.news.push(News::Palette(chosen, how));
        self.watch();
        Ok(())
    }

    fn list_scenes(&mut self) {
        self.news.push(News::Exhibits(self.library().exhibits().collect()));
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
            self.choose_palette(Some(file.as_ref()), Path::new(""), None)?;
        }
        // A built-in scene cannot have changed.
        if !self.shown.files.is_empty() {
            let scene = self.load(&self.shown.source)?;
            self.shown.files.clone_from(&scene.files);
            self.news.push(News::Reloaded(scene.into()));
            self.watch();
        }
        Ok(())
    }

    fn check_settings(&mut self) -> Result<()> {
        let (Some(followed), Some(store)) = (&mut self.settings, self.flags.library.store.clone()) else {
            return Ok(());
        };
        followed.checks = (followed.checks + 1) % CHECKS_A_QUESTION;
        let has_new_scheme = followed.checks == 0 && self.flags.follow_scheme(&followed.known, &mut followed.scheme);
        let was_stirring = std::mem::replace(&mut followed.is_stirring, followed.watcher.has_changed());
        if !(was_stirring || has_new_scheme) || followed.is_stirring {
            return Ok(());
        }
        // A slip in an edit leaves all as it was: a dim picture must not jump to the default.
        let (settings, faults) = store.read()?;
        self.flags.follow_scheme(&settings, &mut followed.scheme);
        faults.into_iter().next().map_or_else(|| self.adopt(settings), Err)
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
            let (names, missing) = is.playlist.as_ref().map(|names| self.library().playlist(names)).unzip();
            let blame = |cause| News::Message(self.flags.library.blame("playlist", &cause).to_string());
            self.news.extend(missing.into_iter().flatten().map(blame));
            self.news.push(News::Playlist(names));
        }
        self.news.push(News::Dwell(is.dwell));
        if is.playlist.is_none() && (has_new_playlist || was.first != is.first) {
            self.show(is.first.unwrap_or(DEFAULT_SCENE.into()), Cause::Settings);
        }
        let file = self.library().settings_file().to_owned();
        let chosen = palette.map_or(Ok(()), |text| self.choose_palette(text.as_ref().map(OsStr::new), &file, None));
        chosen.map_err(|cause| self.library().blame("palette", &cause))
    }
}
