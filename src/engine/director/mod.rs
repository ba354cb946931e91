//! Decides what scene is playing: the user's choice and edits, the playlist, and saved files. It
//! never waits for the disk: a thread runs its errands, and it acts on their news when it is ticked.

mod commands;
mod current;
mod disk;
mod errands;
mod flags;
mod hearing;
mod history;
mod library;
mod opening;
mod playlist;
mod preferences;
mod shelf;
mod showroom;
mod tunings;
mod unfit;
mod unsaved;

use std::ffi::OsString;
use std::time::{Duration, Instant};

pub use commands::SceneCommand;
use current::Current;
use disk::Disk;
use errands::{Cause, Errand, News};
pub use flags::{Flags, SaverFlags};
use history::History;
pub use library::Library;
use opening::Opening;
use playlist::Playlist;
use preferences::Preferences;
pub use preferences::{Choices, Dial};
use shelf::editable_file;
use showroom::Showroom;
use tunings::Tunings;
use unfit::Unfit;
use unsaved::Unsaved;

use super::{Exhibit, Overload, Showing, Standing};
use crate::error::{Error, Result};
use crate::scene::{Palette, Scene};
use crate::settings::Settings;
use crate::system::Worker;

/// Seconds of cross-fade after a key or a click, and in the playlist.
const QUICK_FADE: f64 = 0.8;
const SLOW_FADE: f64 = 5.0;
/// After a change of settings under the screensaver or the wallpaper, whose rate may be low.
const UNATTENDED_FADE: f64 = 2.5;
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub struct Director {
    flags: Flags,
    /// As last read, with the flags over them; `None` if they are not followed.
    settings: Option<Settings>,
    pub preferences: Preferences,
    /// The text of the last palette that was dropped or given as a flag. It is never saved as the `palette` setting.
    opened_palette: Option<OsString>,
    current: Current,
    playlist: Option<Playlist>,
    pub dwell: f64,
    shown_since: f64,
    /// The playlist's scenes that have failed, or been passed over, in a row.
    failures: usize,
    unfit: Unfit,
    unsaved: Unsaved,
    tunings: Tunings,
    history: History,
    /// What undo gives back to the scene that it has sent for.
    restoring: Option<Box<Scene>>,
    disk: Worker<Errand, Vec<News>>,
    last_check: Option<Instant>,
    problem: Option<Error>,
    messages: Vec<String>,
    showroom: Showroom,
}

impl Director {
    /// With `settings`, it follows their file from now on.
    pub fn new(mut flags: Flags, settings: Option<Settings>, clock: f64) -> Result<Self> {
        let (is_following, settings) = (settings.is_some(), settings.unwrap_or_default());
        flags.follow_scheme(&settings, &mut Default::default());
        let settings = flags.over(settings);
        let Opening { source, scene, seed, palette, playlist, dwell } = Opening::find(&flags, &settings)?;
        let palette_file = palette.as_ref().and_then(|chosen| chosen.file.clone());
        let opened_palette = flags.palette.as_ref().and(palette.as_ref()).map(|chosen| chosen.text.clone());
        let preferences = Preferences::new(&settings, palette);
        let scene = flags.for_director(scene)?;
        // Tuning is work in progress, and shows in the window alone.
        let store = flags.library.store.as_ref().filter(|_| is_following && flags.saver.is_none());
        let tunings = store.map(Tunings::load).unwrap_or_default();
        let settings = is_following.then_some(settings);
        let mut disk = Disk::new(flags.clone(), settings.clone(), source.clone(), &scene, palette_file);
        Ok(Self {
            flags,
            settings,
            current: Current::new(source, scene, seed, (&tunings, &preferences), 0.0, QUICK_FADE),
            preferences,
            opened_palette,
            playlist,
            dwell,
            shown_since: clock,
            failures: 0,
            unfit: Unfit::default(),
            unsaved: Unsaved::default(),
            tunings,
            history: History::default(),
            restoring: None,
            disk: Worker::start("files", move |errand| disk.run(errand))?,
            last_check: None,
            problem: None,
            messages: Vec::new(),
            showroom: Showroom::default(),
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

    pub fn standing(&self) -> Standing {
        let Current { seed, untuned, written, .. } = &self.current;
        let library = &self.flags.library;
        let is_varied = seed.is_some() || !self.flags.params.is_empty() || self.has_opened_palette();
        Standing {
            is_tuned: written != untuned,
            has_file: editable_file(written).is_some(),
            is_own: library.owns(written),
            is_as_named: library.lists(written) && written == untuned && !is_varied,
            can_undo: !self.history.is_empty(),
        }
    }

    /// Whether the palette on screen shows in this window only.
    fn has_opened_palette(&self) -> bool {
        self.preferences.palette.as_ref().is_some_and(|chosen| Some(&chosen.text) == self.opened_palette.as_ref())
    }

    pub fn kept_palettes(&self) -> &[(String, Palette)] {
        &self.showroom.palettes
    }

    pub fn library(&self) -> &Library {
        &self.flags.library
    }

    /// Why the scene's files, as last saved, cannot be used.
    pub fn problem(&self) -> Option<&Error> {
        self.problem.as_ref()
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// While it is open, [`Self::take_exhibits`] gives the scenes afresh after each change.
    pub fn open_showroom(&mut self, is_open: bool) {
        self.showroom.is_open = is_open;
        if is_open {
            self.disk.ask(Errand::ListScenes);
            self.disk.ask(Errand::ListPalettes(self.preferences.choices.palettes.clone()));
        }
    }

    pub fn take_exhibits(&mut self, now: Instant) -> Option<Vec<Exhibit>> {
        let Self { showroom, flags, tunings, preferences, .. } = self;
        showroom
            .take_exhibits(now, |scene| preferences.applied_to(&tunings.applied_to(&flags.with_params(scene.clone()))))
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
        if let Some(changes) = self.tunings.take_if_at_rest(now) {
            self.disk.ask(Errand::RememberTunings(changes));
        }
        if self.disk.is_idle()
            && self.last_check.is_none_or(|last| now.saturating_duration_since(last) >= CHECK_INTERVAL)
        {
            self.last_check = Some(now);
            self.disk.ask(Errand::Check);
        }
        had_news
    }

    /// The playlist waits while someone is at work on its scene.
    pub fn hold_playlist(&mut self, clock: f64) {
        self.shown_since = clock;
    }

    /// Moves the playlist on if the screens that show its scene have just found that they cannot do so well.
    pub fn heed(&mut self, overloads: &[Overload]) {
        if self.unfit.learn(&self.current.showing, overloads) && self.playlist.is_some() {
            // From the same moment, so the next change stays on the schedule that all directors share.
            self.play_next(self.shown_since, UNATTENDED_FADE);
        }
    }

    /// Waits until every errand is run and every choice is saved.
    pub fn finish(&mut self, now: Instant, clock: f64) {
        self.listen(now, clock, true);
        self.disk.ask(Errand::RetrySaves);
        self.save_choices();
        self.listen(now, clock, true);
    }

    fn save_choices(&mut self) {
        if let Some(changes) = self.unsaved.take() {
            self.disk.ask(Errand::Remember(changes));
        }
        if let Some(changes) = self.tunings.take() {
            self.disk.ask(Errand::RememberTunings(changes));
        }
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
        if had_news {
            self.showroom.note_change(now);
        }
        // In the window someone is at work, and wants to see each change at once.
        if had_news && self.flags.saver.is_some() {
            self.current.fade_from(&before, UNATTENDED_FADE);
        }
        had_news
    }
}
