//! Decides what scene is playing: the user's choice and edits, the playlist, and saved files. It
//! never waits for the disk: a thread runs its errands, and it acts on their news when it is ticked.

mod current;
mod disk;
mod errands;
mod flags;
mod library;
mod opening;
mod playlist;
mod preferences;
mod unfit;
mod unsaved;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use current::Current;
use disk::Disk;
use errands::{Cause, Errand, News};
pub use flags::{Flags, SaverFlags};
pub use library::Library;
use opening::Opening;
use playlist::Playlist;
pub use preferences::Dial;
use preferences::Preferences;
use unfit::Unfit;
use unsaved::Unsaved;

use super::{Exhibit, Showing, Strain};
use crate::error::{Error, Result};
use crate::scene::{MAX_FINEST_FREQUENCY, Scene};
use crate::settings::{SaverSettings, Settings};
use crate::system::{Worker, note};

/// Seconds of cross-fade after a key or a click, and in the playlist.
const QUICK_FADE: f64 = 0.8;
const SLOW_FADE: f64 = 5.0;
/// After a change of settings under the screensaver or the wallpaper, whose rate may be low.
const UNATTENDED_FADE: f64 = 2.5;
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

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
    Palette(Option<OsString>),
    SaveAs(String),
    Saver(SaverSettings),
}

impl SceneCommand {
    /// A dropped file is a scene if it is TOML, and otherwise a palette.
    pub fn for_dropped(path: PathBuf) -> Self {
        if crate::system::files::extension(&path) == "toml" {
            Self::Show(path)
        } else {
            Self::Palette(Some(path.into()))
        }
    }
}

pub struct Director {
    flags: Flags,
    /// As last read, with the flags over them; `None` if they are not followed.
    settings: Option<Settings>,
    pub preferences: Preferences,
    current: Current,
    playlist: Option<Playlist>,
    dwell: f64,
    shown_since: f64,
    /// The playlist's scenes that have failed, or been passed over, in a row.
    failures: usize,
    unfit: Unfit,
    unsaved: Unsaved,
    disk: Worker<Errand, Vec<News>>,
    last_check: Option<Instant>,
    problem: Option<Error>,
    messages: Vec<String>,
    exhibits: Option<Vec<Exhibit>>,
}

impl Director {
    /// With `settings`, it follows their file from now on.
    pub fn new(mut flags: Flags, settings: Option<Settings>, clock: f64) -> Result<Self> {
        let (is_following, settings) = (settings.is_some(), settings.unwrap_or_default());
        flags.follow_scheme(&settings, &mut Default::default());
        let settings = flags.over(settings);
        let Opening { source, scene, seed, palette, playlist, dwell } = Opening::find(&flags, &settings)?;
        let palette_file = palette.as_ref().and_then(|chosen| chosen.file.clone());
        let preferences = Preferences::new(&settings, palette.map(|chosen| chosen.palette));
        let settings = is_following.then_some(settings);
        let mut disk = Disk::new(flags.clone(), settings.clone(), source, &scene, palette_file);
        Ok(Self {
            flags,
            settings,
            current: Current::new(scene, seed, &preferences, 0.0, QUICK_FADE),
            preferences,
            playlist,
            dwell,
            shown_since: clock,
            failures: 0,
            unfit: Unfit::default(),
            unsaved: Unsaved::default(),
            disk: Worker::start("files", move |errand| disk.run(errand))?,
            last_check: None,
            problem: None,
            messages: Vec::new(),
            exhibits: None,
        })
    }

    /// One that shows something else: the playlist in another order, or the scene with another seed.
    pub fn varied(&self) -> Result<Self> {
        Self::new(
            Flags { seed: Some(fastrand::u32(..)), ..self.flags.clone() },
            self.settings.clone(),
            self.shown_since,
        )
    }

    pub fn showing(&self) -> Showing {
        self.current.showing.clone()
    }

    /// The scene as its file and the panel's edits have it.
    pub fn written(&self) -> &Scene {
        &self.current.written
    }

    /// Why the scene's files, as last saved, cannot be used.
    pub fn problem(&self) -> Option<&Error> {
        self.problem.as_ref()
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// The answer comes from [`Self::take_exhibits`].
    pub fn list_scenes(&mut self) {
        self.disk.ask(Errand::ListScenes);
    }

    pub fn take_exhibits(&mut self) -> Option<Vec<Exhibit>> {
        self.exhibits.take()
    }

    /// Has a file written off the frame's thread. `write` returns what to tell the user.
    pub fn write(&mut self, write: impl FnOnce() -> Result<String> + Send + 'static) {
        self.disk.ask(Errand::Write(Box::new(write)));
    }

    /// Acts on the news, moves the playlist on, and has files checked and choices saved. Returns
    /// whether there was any news.
    pub fn tick(&mut self, now: Instant, clock: f64) -> bool {
        let had_news = self.listen(now, clock, false);
        let turns = ((clock - self.shown_since) / self.dwell).floor();
        if self.playlist.is_some() && turns >= 1.0 {
            // On a fixed schedule, so that the directors of several monitors change together.
            self.play_next(self.shown_since + turns * self.dwell, SLOW_FADE);
        }
        if let Some(changes) = self.unsaved.take_if_at_rest(now) {
            self.disk.ask(Errand::Remember(changes));
        }
        if self.disk.is_idle()
            && self.last_check.is_none_or(|last| now.saturating_duration_since(last) >= CHECK_INTERVAL)
        {
            self.last_check = Some(now);
            self.disk.ask(Errand::Check);
        }
        had_news
    }

    /// Moves the playlist on if the screens that show its scene have just found that they cannot do so well.
    pub fn heed(&mut self, strains: &[Strain]) {
        if self.unfit.learn(&self.current.showing, strains) && self.playlist.is_some() {
            // From the same moment, so the next change stays on the schedule that all directors share.
            self.play_next(self.shown_since, UNATTENDED_FADE);
        }
    }

    /// Waits until every errand is run and every choice is saved.
    pub fn finish(&mut self, now: Instant, clock: f64) {
        self.listen(now, clock, true);
        if let Some(changes) = self.unsaved.take() {
            self.disk.ask(Errand::Remember(changes));
            self.listen(now, clock, true);
        }
    }

    pub fn obey(&mut self, now: Instant, clock: f64, command: SceneCommand) {
        match command {
            SceneCommand::Next if self.playlist.is_some() => self.play_next(clock, QUICK_FADE),
            SceneCommand::Next => self.disk.ask(Errand::Step { is_backwards: false }),
            SceneCommand::Previous => self.disk.ask(Errand::Step { is_backwards: true }),
            SceneCommand::Show(source) => self.disk.ask(Errand::Show(source, Cause::User)),
            SceneCommand::Palette(text) => self.disk.ask(Errand::Palette(text)),
            SceneCommand::Edit(scene)
                if scene.fields.iter().any(|field| field.finest_frequency() > MAX_FINEST_FREQUENCY) =>
            {
                self.messages
                    .push("the finest octave would be too fine; lower the frequency or the lacunarity first".into())
            }
            SceneCommand::Edit(scene) => self.current.written = *scene,
            SceneCommand::Turn(dial, value) => {
                self.preferences.dials[dial as usize] = value;
                self.unsaved.remember(now, dial.name(), value.map(Into::into));
            }
            SceneCommand::Saver(saver) => {
                for (key, value) in saver.changes_from(std::mem::replace(&mut self.preferences.saver, saver)) {
                    self.unsaved.remember(now, key, Some(value));
                }
            }
            SceneCommand::SaveAs(name) => {
                let playing = &self.current.showing.scene;
                let as_seen = Scene { start: playing.time_at(clock), ..Scene::clone(playing) };
                self.disk.ask(Errand::SaveAs(name, as_seen.into()));
            }
        }
        self.current.carry_on(&self.preferences, clock);
    }

    fn play_next(&mut self, since: f64, fade_seconds: f64) {
        self.shown_since = since;
        if let Some((source, seed)) = self.playlist.as_mut().and_then(Playlist::advance) {
            let cause = Cause::Playlist { seed, since, fade_seconds: fade_seconds.min(self.dwell / 2.0) };
            self.disk.ask(Errand::Show(source, cause));
        }
    }

    /// Twice its length spans a whole round. After that, it is one try a turn.
    fn has_others_to_try(&self) -> bool {
        self.playlist.as_ref().is_some_and(|playlist| self.failures < 2 * playlist.length())
    }

    fn listen(&mut self, now: Instant, clock: f64, wait: bool) -> bool {
        let (mut had_news, before) = (false, self.showing());
        while let Some(answer) = self.disk.answer(wait) {
            for news in answer.unwrap_or_else(|error| vec![News::Message(error.to_string())]) {
                self.hear(now, clock, news);
                self.current.carry_on(&self.preferences, clock);
                had_news = true;
            }
        }
        // In the window someone is at work, and wants to see each change at once.
        if had_news && self.flags.saver.is_some() {
            self.current.fade_from(&before, UNATTENDED_FADE);
        }
        had_news
    }

    fn hear(&mut self, now: Instant, clock: f64, news: News) {
        match news {
            News::Scene(_, Cause::Playlist { since, fade_seconds, .. }, Ok(scene))
                if self.unfit.includes(&scene) && self.has_others_to_try() =>
            {
                self.failures += 1;
                self.play_next(since, fade_seconds);
            }
            News::Scene(source, cause, Ok(scene)) => {
                let (seed, since, fade_seconds) = match cause {
                    Cause::Playlist { seed, since, fade_seconds } => (Some(seed), since, fade_seconds),
                    Cause::Settings if self.flags.saver.is_some() => (None, clock, UNATTENDED_FADE),
                    Cause::User | Cause::Settings => (None, clock, QUICK_FADE),
                };
                self.current = Current::new(*scene, seed, &self.preferences, since, fade_seconds);
                self.shown_since = self.shown_since.max(since);
                self.failures = 0;
                if let Cause::User = cause {
                    self.unsaved.remember(now, "scene", Some(source.to_string_lossy().as_ref().into()));
                }
            }
            News::Scene(_, Cause::Playlist { since, fade_seconds, .. }, Err(error)) => {
                self.messages.push(opening::passed_over(&error));
                self.failures += 1;
                if self.has_others_to_try() {
                    self.play_next(since, fade_seconds);
                }
            }
            News::Scene(_, _, Err(error)) => self.messages.push(error.to_string()),
            News::Reloaded(scene) => self.current.reload(*scene),
            News::Problem(problem) => {
                problem.iter().filter(|&problem| self.problem() != Some(problem)).for_each(note);
                self.problem = problem;
            }
            News::Palette(palette) => self.preferences.palette = palette,
            News::PaletteChosen(text) => self.unsaved.remember(now, "palette", text.map(Into::into)),
            News::Settings { earlier, now } => {
                self.preferences.follow(&earlier, &now);
                self.settings = Some(*now);
            }
            News::Playlist(names) => {
                self.playlist = names.map(|names| Playlist::new(names, fastrand::Rng::new()));
                self.play_next(clock, QUICK_FADE);
            }
            News::Dwell(dwell) => self.dwell = dwell,
            News::Exhibits(exhibits) => self.exhibits = Some(exhibits),
            News::Message(message) => self.messages.push(message),
        }
    }
}
