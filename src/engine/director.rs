//! Decides what scene is playing: the user's choice and edits, the playlist, and reloaded files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::{Dial, Library, Playlist};
use crate::error::{Error, Result};
use crate::scene::{MAX_FINEST_FREQUENCY, Scene};
use crate::settings::{SaverSettings, Watcher};

/// Seconds of cross-fade after a key or a click, and in the playlist.
const QUICK_FADE: f64 = 0.8;
const SLOW_FADE: f64 = 5.0;

/// What the user can do to the scene.
#[derive(Clone, Debug, PartialEq)]
pub enum SceneCommand {
    /// A scene's name or file.
    Show(PathBuf),
    Next,
    Previous,
    /// The scene as written, with another seed, fields or parameters.
    Edit(Box<Scene>),
    /// `None` goes back to what each scene says.
    Turn(Dial, Option<f64>),
    Palette(Option<String>),
    SaveAs(String),
    Saver(SaverSettings),
}

impl SceneCommand {
    /// A dropped file is a scene if it is TOML, and otherwise a palette.
    pub fn for_dropped(path: PathBuf) -> Self {
        if crate::system::files::extension(&path) == "toml" {
            Self::Show(path)
        } else {
            Self::Palette(Some(path.to_string_lossy().into_owned()))
        }
    }
}

/// A change of scene that the renderer has yet to fade over.
#[derive(Clone)]
pub struct Cut {
    pub leaving: Arc<Scene>,
    pub seconds: f64,
}

#[derive(Clone)]
pub struct Director {
    pub library: Library,
    source: PathBuf,
    /// Replaces the seed in the scene's file, also when that is reloaded.
    seed: Option<u32>,
    /// The scene as its file and the panel's edits have it.
    pub written: Scene,
    /// That with the user's preferences, and shifted so that no change of speed made it jump.
    pub playing: Arc<Scene>,
    /// The last of these without the shift.
    adjusted: Scene,
    pub cut: Option<Cut>,
    playlist: Option<Playlist>,
    shown_since: f64,
    watcher: Watcher,
    /// Why the scene's files, as last saved, cannot be used.
    pub problem: Option<Error>,
}

impl Director {
    /// With a playlist, `first` may be left to it.
    pub fn new(
        library: Library,
        first: Option<PathBuf>,
        seed: Option<u32>,
        mut playlist: Option<Playlist>,
        clock: f64,
    ) -> Result<Self> {
        let drawn = playlist.as_mut().filter(|_| first.is_none()).and_then(Playlist::advance);
        let (source, seed) = match drawn {
            Some((source, fresh)) => (source, seed.or(Some(fresh))),
            None => (first.unwrap_or_else(|| crate::scene::DEFAULT_SCENE.into()), seed),
        };
        let written = with_seed(library.load(&source)?, seed);
        let adjusted = library.adjust(&written);
        let mut director = Self {
            library,
            source,
            seed,
            written,
            playing: adjusted.clone().into(),
            adjusted,
            cut: None,
            playlist,
            shown_since: clock,
            watcher: Watcher::default(),
            problem: None,
        };
        director.watch();
        Ok(director)
    }

    /// A copy that shows something else: the playlist in another order, or the scene with another seed.
    pub fn varied(&self) -> Self {
        let mut varied = self.clone();
        match &mut varied.playlist {
            Some(playlist) => playlist.reshuffle(),
            None => {
                varied.playlist = Some(Playlist::new(vec![self.source.clone()], f64::INFINITY, fastrand::Rng::new()))
            }
        }
        if varied.play_next(self.shown_since, 0.0).is_ok() { Self { cut: None, ..varied } } else { self.clone() }
    }

    /// Moves the playlist on, reloads saved files, and saves changed settings.
    pub fn tick(&mut self, now: Instant, clock: f64) -> Result<()> {
        // While there is a problem, its cure may be in a file that the last good scene never named.
        if self.watcher.look(now).is_some_and(|changed| changed || self.problem.is_some()) {
            self.problem = self.reload(clock).err();
        }
        if let Some(playlist) = self.playlist.as_mut().filter(|playlist| clock - self.shown_since >= playlist.dwell) {
            // Changes fall on a fixed schedule, so that copies of one director agree however late
            // each is ticked: that keeps several monitors on one scene.
            let turns = ((clock - self.shown_since) / playlist.dwell).floor();
            let scheduled = self.shown_since + turns * playlist.dwell;
            (1..turns as u64).for_each(|_| drop(playlist.advance()));
            self.play_next(scheduled, SLOW_FADE)?;
        }
        self.library.save_when_at_rest(now)
    }

    /// Returns something to tell the user, if there is anything.
    pub fn follow(&mut self, now: Instant, clock: f64, command: SceneCommand) -> Result<Option<String>> {
        match command {
            SceneCommand::Next if self.playlist.is_some() => self.play_next(clock, QUICK_FADE)?,
            SceneCommand::Next | SceneCommand::Previous => {
                let mut names = self.library.showpieces();
                if command == SceneCommand::Previous {
                    names.reverse();
                }
                let place = names.iter().position(|name| *name == Path::new(&self.written.name));
                names.rotate_left(place.map_or(0, |place| place + 1));
                // A scene whose look is broken must not block the way to those beyond it.
                let next = names.into_iter().find(|name| self.library.load(name).is_ok());
                return next.map_or(Ok(None), |next| self.follow(now, clock, SceneCommand::Show(next)));
            }
            SceneCommand::Show(source) => {
                self.show(source, None, clock, QUICK_FADE)?;
                self.library.remember(now, "scene", Some(self.source.to_string_lossy().as_ref().into()));
            }
            SceneCommand::Edit(scene) => {
                if scene.fields.iter().any(|field| field.finest_frequency() > MAX_FINEST_FREQUENCY) {
                    return Err(Error::input(
                        "the finest octave would be too fine; lower the frequency or the lacunarity first",
                    ));
                }
                self.written = *scene;
            }
            SceneCommand::Turn(dial, value) => {
                self.library.dials[dial as usize] = value;
                self.library.remember(now, dial.name(), value.map(Into::into));
            }
            SceneCommand::Palette(text) => {
                self.library.set_palette(text.as_deref(), Path::new(""))?;
                let file = self.library.palette_file().map(|file| file.to_string_lossy().into_owned());
                self.library.remember(now, "palette", file.or(text).map(Into::into));
                self.watch();
            }
            SceneCommand::Saver(saver) => {
                for (key, value) in saver.changes_from(std::mem::replace(&mut self.library.saver, saver)) {
                    self.library.remember(now, key, Some(value));
                }
            }
            SceneCommand::SaveAs(name) => {
                let as_seen = Scene { start: self.playing.time_at(clock), ..Scene::clone(&self.playing) };
                return Ok(Some(format!("Saved {}", self.library.save_scene(&name, &as_seen)?.display())));
            }
        }
        self.carry_on(clock);
        Ok(None)
    }

    fn play_next(&mut self, clock: f64, fade: f64) -> Result<()> {
        // Also after a failure, so that a broken scene is tried once and not in every frame.
        self.shown_since = clock;
        let Some(playlist) = &mut self.playlist else { return Ok(()) };
        let fade = fade.min(playlist.dwell / 2.0);
        playlist.advance().map_or(Ok(()), |(source, seed)| self.show(source, Some(seed), clock, fade))
    }

    fn show(&mut self, source: PathBuf, seed: Option<u32>, clock: f64, seconds: f64) -> Result<()> {
        self.written = with_seed(self.library.load(&source)?, seed);
        self.adjusted = self.library.adjust(&self.written);
        // Each scene begins at its own start, so a saved one shows what was saved.
        let arriving = Scene { start: self.adjusted.start - self.adjusted.speed * clock, ..self.adjusted.clone() };
        self.cut = Some(Cut { leaving: std::mem::replace(&mut self.playing, arriving.into()), seconds });
        (self.source, self.seed, self.shown_since, self.problem) = (source, seed, clock, None);
        self.watch();
        Ok(())
    }

    fn reload(&mut self, clock: f64) -> Result<()> {
        self.library.reload_palette()?;
        // A built-in scene cannot have changed, and the panel's edits to it are kept.
        if !self.written.files.is_empty() {
            self.written = with_seed(self.library.load(&self.source)?, self.seed);
        }
        self.carry_on(clock);
        self.watch();
        Ok(())
    }

    fn carry_on(&mut self, clock: f64) {
        let adjusted = self.library.adjust(&self.written);
        if adjusted != self.adjusted {
            self.playing = self.playing.continued_as(&self.adjusted, &adjusted, clock).into();
            self.adjusted = adjusted;
        }
    }

    fn watch(&mut self) {
        self.watcher = Watcher::new(self.written.files.iter().cloned().chain(self.library.palette_file()));
    }
}

fn with_seed(scene: Scene, seed: Option<u32>) -> Scene {
    Scene { seed: seed.unwrap_or(scene.seed), ..scene }
}
