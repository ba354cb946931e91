//! Keeps each channel on the right scene as time passes and files are saved. It never waits for the disk.
//! One thread, the store, does all reading and writing and has no state. Its responses are handled in `tick`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::channel::Channel;
use super::current::{Current, Style, Tunings};
use super::flags::{Flags, in_palette_flag};
use super::follower::Follower;
use super::opening::{Opening, skipping};
use super::schedule::Turn;
use super::sources::{PaletteSource, SceneSource};
use super::too_slow::TooSlowScenes;
use crate::engine::{Overload, Showing};
use crate::error::{Error, Result};
use crate::mode::Mode;
use crate::scene::{DEFAULT_SCENE, Palette, Scene};
use crate::settings::{LiveSettings, Origin, Settings, Sources, Stored, keys};
use crate::system::{Worker, note};

/// Seconds of cross-fade after a key or a click, in the playlist, and after a change while nobody is at work.
const QUICK_FADE: f64 = 0.8;
const SLOW_FADE: f64 = 5.0;
const UNATTENDED_FADE: f64 = 2.5;
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Checks that cost more, such as asking the desktop for its colour scheme, run at every so many polls.
const POLLS_FOR_A_SLOW_CHECK: u32 = 8;

/// `None` is the main channel. The others have the id of their output.
type ChannelId = Option<u64>;

enum Response {
    Nothing,
    Turn {
        id: ChannelId,
        turn: Turn,
        choices: u64,
        source: SceneSource,
        scene: Result<Box<Scene>>,
    },
    /// The scene that the settings name. With `is_retry`, a failure has been reported before.
    SettingsScene {
        source: SceneSource,
        scene: Result<Box<Scene>>,
        is_retry: bool,
    },
    Reloaded(ChannelId, PathBuf, Result<Box<Scene>>),
    Palette {
        source: PaletteSource,
        chosen: Result<Palette>,
        is_reload: bool,
    },
    /// `names` is the setting, and `scenes` those of its scenes that exist.
    Playlist {
        names: Option<Vec<PathBuf>>,
        scenes: Vec<PathBuf>,
        missing: Vec<Error>,
        starts_now: bool,
    },
}

pub struct Director {
    pub flags: Flags,
    /// After changing it, call [`Self::apply_own_changes`].
    pub follower: Follower,
    /// The values in force, as last applied.
    settings: Settings,
    /// After changing it, call [`Self::apply_own_changes`].
    pub style: Style,
    /// Where the style's palette comes from, also while that cannot be read.
    palette: Option<PaletteSource>,
    palette_problem: Option<Error>,
    main: Channel,
    others: BTreeMap<u64, Channel>,
    /// The scene that the settings name, while it cannot be read.
    awaited: Option<SceneSource>,
    /// Whether the playlist names scenes that do not exist.
    has_missing: bool,
    /// Counts the choices of a scene or a playlist. A turn that was requested before the latest choice is dropped.
    choices: u64,
    too_slow: TooSlowScenes,
    store: Worker<Response>,
    last_poll: Option<Instant>,
    polls: u32,
    pub messages: Vec<String>,
}

impl Director {
    /// With `stored`, it follows and saves the settings file from now on.
    pub fn new(mode: Mode, flags: Flags, stored: Option<Stored>, clock: f64) -> Result<Self> {
        let (store, file) = (Worker::start("files")?, flags.files.settings.clone().filter(|_| stored.is_some()));
        let sources = Sources { flags: flags.values.clone(), ..Sources::new(stored.unwrap_or_default(), mode) };
        let follower = Follower::new(LiveSettings::new(sources), file, store.share());
        let (settings, origin) = (follower.sources().settings(), follower.sources().resolve(keys::PALETTE).1);
        let palette = settings.palette.clone().map(|text| PaletteSource::new(text, flags.files.named_in(origin)));
        let chosen = match palette.as_ref().map(PaletteSource::read).transpose() {
            Err(cause) if origin == Origin::Flag => return Err(in_palette_flag(cause)),
            read => read.map_err(|cause| note(flags.files.in_settings(origin, &cause))).ok().flatten(),
        };
        let Settings { speed, zoom, brightness, .. } = settings;
        let style = Style { palette: chosen, speed, zoom, brightness, ..Style::default() };
        let Opening { source, scene, seed, schedule, awaited, has_missing } =
            Opening::find(&flags, follower.sources(), clock)?;
        Ok(Self {
            main: Channel::new(source, Current::new(scene, seed, &style, 0.0, QUICK_FADE), schedule),
            flags,
            follower,
            settings,
            style,
            palette,
            palette_problem: None,
            others: BTreeMap::new(),
            awaited,
            has_missing,
            choices: 0,
            too_slow: TooSlowScenes::default(),
            store,
            last_poll: None,
            polls: 0,
            messages: Vec::new(),
        })
    }

    pub fn mode(&self) -> Mode {
        self.follower.sources().mode
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Of the main channel, as are the next four.
    pub fn showing(&self) -> Showing {
        self.main.current.showing.clone()
    }

    pub fn current(&self) -> &Current {
        &self.main.current
    }

    /// After changing it, call [`Self::apply_own_changes`].
    pub fn current_mut(&mut self) -> &mut Current {
        &mut self.main.current
    }

    pub fn source(&self) -> &SceneSource {
        &self.main.source
    }

    /// Why the files of the scene or the palette, as last saved, cannot be used.
    pub fn problem(&self) -> Option<&Error> {
        self.main.problem.as_ref().or(self.palette_problem.as_ref())
    }

    pub fn palette(&self) -> Option<&PaletteSource> {
        self.palette.as_ref()
    }

    /// Another handle to the store.
    pub fn share_store<Other: Send + 'static>(&self) -> Worker<Other> {
        self.store.share()
    }

    /// Gives each of these outputs a channel of its own. All others show the main channel.
    pub fn set_separate_outputs(&mut self, outputs: &[u64]) {
        self.others.retain(|id, _| outputs.contains(id));
        for &id in outputs {
            if !self.others.contains_key(&id) {
                let mut channel = self.main.varied(&self.style, QUICK_FADE);
                let turn = channel.schedule.next(channel.schedule.since, QUICK_FADE);
                self.others.insert(id, channel);
                self.request_turn(Some(id), turn);
            }
        }
    }

    pub fn showing_on(&self, output: u64) -> Showing {
        self.others.get(&output).unwrap_or(&self.main).current.showing.clone()
    }

    /// Shows a scene on the main channel. It is at its own start when the clock shows `since`.
    pub fn show(&mut self, source: SceneSource, scene: Scene, since: f64) {
        (self.awaited, self.choices) = (None, self.choices + 1);
        self.main.show(source, scene, None, &self.style, [since, QUICK_FADE]);
    }

    /// Takes the main channel's scene as it was just read again.
    pub fn reload(&mut self, scene: Scene) {
        self.main.current.reload(scene, &self.style);
    }

    /// Call it before the first frame.
    pub fn set_tunings(&mut self, tunings: Tunings) {
        self.style.tunings = tunings;
        let Current { untuned, seed, .. } = &self.main.current;
        self.main.current = Current::new(untuned.clone(), *seed, &self.style, 0.0, QUICK_FADE);
    }

    /// Gives every scene this palette, or with `None` its own. The settings stay as they are.
    pub fn use_palette(&mut self, palette: Option<(PaletteSource, Palette)>) {
        (self.palette, self.style.palette) = palette.unzip();
        self.palette_problem = None;
    }

    /// Moves the playlist on now. Returns false if there is none.
    pub fn play_next(&mut self, clock: f64) -> bool {
        let turn = self.main.schedule.next(clock, QUICK_FADE);
        self.request_turn(None, turn.clone());
        turn.is_some()
    }

    /// The playlist waits while someone is at work on its scene.
    pub fn hold_playlist(&mut self, clock: f64) {
        self.main.schedule.since = clock;
    }

    /// Moves a playlist on if the screens have just found that they cannot show its scene well.
    pub fn report_load(&mut self, overloads: &[Overload]) {
        let ids = self.channel_ids();
        let is_too_slow = |this: &mut Self, id: ChannelId| {
            let scene = this.channel(id).map(|channel| channel.current.showing.scene.clone());
            scene.is_some_and(|scene| this.too_slow.includes(&scene))
        };
        let before: Vec<bool> = ids.iter().map(|&id| is_too_slow(self, id)).collect();
        for channel in self.others.values().chain([&self.main]) {
            self.too_slow.record(&channel.current.showing, overloads);
        }
        for (id, was_too_slow) in ids.into_iter().zip(before) {
            if !was_too_slow && is_too_slow(self, id) {
                // The turn keeps its start, so that all channels still change together.
                let turn = self.channel(id).and_then(|it| it.schedule.next(it.schedule.since, UNATTENDED_FADE));
                self.request_turn(id, turn);
            }
        }
    }

    /// Handles the store's responses, moves the playlists on, and has files checked and settings saved. Returns whether
    /// anything may have changed.
    pub fn tick(&mut self, now: Instant, clock: f64) -> bool {
        let has_changed = self.handle_responses(clock, false);
        for id in self.channel_ids() {
            let turn = self.channel(id).and_then(|channel| channel.schedule.due(clock, SLOW_FADE));
            self.request_turn(id, turn);
        }
        self.follower.save_if_due(now);
        let is_due = self.last_poll.is_none_or(|last| now.saturating_duration_since(last) >= POLL_INTERVAL);
        if is_due && self.store.is_idle() && self.follower.is_idle() {
            self.last_poll = Some(now);
            self.polls = (self.polls + 1) % POLLS_FOR_A_SLOW_CHECK;
            self.poll_files(self.polls == 0);
        }
        has_changed
    }

    /// Waits until the store has done all that it was asked, and every change is saved.
    pub fn finish(&mut self, clock: f64) {
        self.follower.save();
        self.follower.retry_saves();
        self.handle_responses(clock, true);
    }

    /// Applies what the user has changed in this program. A new `scene` or `palette` is on screen already.
    pub fn apply_own_changes(&mut self, clock: f64) {
        self.apply_settings(clock, false);
        self.update_scenes(clock);
    }

    fn channel_ids(&self) -> Vec<ChannelId> {
        [None].into_iter().chain(self.others.keys().copied().map(Some)).collect()
    }

    fn channel(&mut self, id: ChannelId) -> Option<&mut Channel> {
        id.map_or(Some(&mut self.main), |id| self.others.get_mut(&id))
    }

    fn scenes_origin(&self) -> Origin {
        self.follower.sources().origin_of_scenes()
    }

    fn settings_fade(&self) -> Option<f64> {
        self.mode().policy().is_unattended.then_some(UNATTENDED_FADE)
    }

    fn request_turn(&mut self, id: ChannelId, turn: Option<Turn>) {
        let Some(turn) = turn else { return };
        let source = SceneSource::named_in(&turn.scene, self.flags.files.named_in(self.scenes_origin()));
        let (flags, choices) = (self.flags.clone(), self.choices);
        self.store.request(move || {
            Ok(Response::Turn { id, turn, choices, scene: source.read(&flags).map(Box::new), source })
        });
    }

    /// Has the playlist's scenes looked up again, as after one was added or renamed. With `starts_now` it moves on.
    pub fn list_playlist(&mut self, starts_now: bool) {
        let (files, names) = (self.flags.files.clone(), self.settings.playlist.clone());
        let named_in = files.named_in(self.scenes_origin());
        self.store.request(move || {
            let (scenes, missing) = files.playlist(names.as_deref().unwrap_or_default(), &named_in);
            Ok(Response::Playlist { names, scenes, missing, starts_now })
        });
    }

    fn request_settings_scene(&mut self, source: SceneSource, is_retry: bool) {
        let flags = self.flags.clone();
        self.store.request(move || {
            Ok(Response::SettingsScene { scene: source.read(&flags).map(Box::new), source, is_retry })
        });
    }

    fn poll_files(&mut self, is_slow_check: bool) {
        self.follower.poll(is_slow_check);
        for id in self.channel_ids() {
            let flags = self.flags.clone();
            let Some(Channel { source, problem, .. }) = self.channel(id) else { continue };
            // The fix for a problem may be in a file that the last good scene never named.
            let (source, problem) = (source.clone(), problem.clone());
            self.store.request(move || {
                let scene =
                    (source.watcher.has_changed() || problem.is_some()).then(|| source.read(&flags).map(Box::new));
                let is_new = |scene: &Result<_>| scene.is_ok() || scene.as_ref().err() != problem.as_ref();
                Ok(scene.filter(is_new).map_or(Response::Nothing, |scene| Response::Reloaded(id, source.name, scene)))
            });
        }
        if let Some(source) = self.palette.clone() {
            self.store.request(move || match source.watcher.has_changed() {
                true => Ok(Response::Palette { chosen: source.read(), source, is_reload: true }),
                false => Ok(Response::Nothing),
            });
        }
        if let Some(source) = self.awaited.clone().filter(|_| is_slow_check) {
            self.request_settings_scene(source, true);
        }
        if self.has_missing && is_slow_check {
            self.list_playlist(false);
        }
    }

    /// Acts on each difference between the values in force and those last applied.
    fn apply_settings(&mut self, clock: f64, is_from_outside: bool) {
        let now = self.follower.sources().settings();
        let earlier = std::mem::replace(&mut self.settings, now.clone());
        (self.style.speed, self.style.zoom, self.style.brightness) = (now.speed, now.zoom, now.brightness);
        self.others.values_mut().chain([&mut self.main]).for_each(|channel| channel.schedule.dwell = now.dwell);
        let (files, has_new_playlist) = (self.flags.files.clone(), earlier.playlist != now.playlist);
        if !is_from_outside && (has_new_playlist || earlier.dwell != now.dwell) {
            self.hold_playlist(clock);
        }
        if is_from_outside && earlier.palette != now.palette {
            let named_in = files.named_in(self.follower.sources().resolve(keys::PALETTE).1);
            self.palette = now.palette.map(|text| PaletteSource::new(text, named_in));
            match self.palette.clone() {
                Some(source) => {
                    self.store.request(|| Ok(Response::Palette { chosen: source.read(), source, is_reload: false }))
                }
                None => self.use_palette(None),
            }
        }
        let has_new_scene = is_from_outside && (has_new_playlist || earlier.scene != now.scene);
        if has_new_scene || has_new_playlist {
            (self.awaited, self.choices) = (None, self.choices + 1);
        }
        if has_new_scene && now.playlist.is_none() {
            let source =
                SceneSource::named_in(now.scene.unwrap_or(DEFAULT_SCENE.into()), files.named_in(self.scenes_origin()));
            self.request_settings_scene(source, false);
        }
        if has_new_playlist {
            // The old playlist must not take another turn while the new one is being looked up.
            self.others.values_mut().chain([&mut self.main]).for_each(|it| it.schedule.set_playlist(Vec::new()));
            self.has_missing = false;
            self.list_playlist(is_from_outside);
        }
    }

    fn update_scenes(&mut self, clock: f64) {
        let fade = self.settings_fade();
        self.others.values_mut().chain([&mut self.main]).for_each(|it| it.current.update(&self.style, clock, fade));
    }

    fn handle_responses(&mut self, clock: f64, wait: bool) -> bool {
        let mut has_changed = self.follower.handle_responses(wait, &mut self.messages);
        if has_changed {
            self.apply_settings(clock, true);
        }
        while let Some(response) = self.store.response(wait) {
            has_changed |= !matches!(response, Ok(Response::Nothing));
            match response {
                Ok(response) => self.handle_response(clock, response),
                Err(error) => self.messages.push(error.to_string()),
            }
        }
        if has_changed {
            self.update_scenes(clock);
        }
        has_changed
    }

    fn handle_response(&mut self, clock: f64, response: Response) {
        match response {
            Response::Nothing => {}
            Response::Turn { choices, .. } if choices != self.choices => {}
            Response::Turn { id, turn, source, scene, .. } => self.take_turn(id, &turn, source, scene),
            Response::SettingsScene { is_retry: true, .. } if self.awaited.is_none() => {}
            Response::SettingsScene { source, scene: Ok(scene), .. } => {
                let fade = self.settings_fade().unwrap_or(QUICK_FADE);
                for channel in self.others.values_mut() {
                    channel.show(source.unshared(), *scene.clone(), None, &self.style, [clock, fade]);
                }
                self.awaited = None;
                self.main.show(source, *scene, None, &self.style, [clock, fade]);
            }
            Response::SettingsScene { source, scene: Err(cause), is_retry } => {
                self.messages.extend((!is_retry).then(|| cause.to_string()));
                self.awaited = Some(source);
            }
            Response::Reloaded(id, name, scene) => {
                let channel = id.map_or(Some(&mut self.main), |id| self.others.get_mut(&id));
                let Some(channel) = channel.filter(|channel| channel.source.name == name) else { return };
                let problem = scene.map(|scene| channel.current.reload(*scene, &self.style)).err();
                record_problem(&mut channel.problem, problem);
            }
            Response::Palette { source, .. } if self.palette.as_ref().is_none_or(|it| it.text != source.text) => {}
            Response::Palette { source, chosen: Ok(chosen), .. } => self.use_palette(Some((source, chosen))),
            Response::Palette { chosen: Err(cause), is_reload: true, .. } => {
                record_problem(&mut self.palette_problem, Some(cause))
            }
            Response::Palette { chosen: Err(cause), .. } => {
                let origin = self.follower.sources().resolve(keys::PALETTE).1;
                self.messages.push(self.flags.files.in_settings(origin, &cause).to_string());
            }
            Response::Playlist { names, .. } if names != self.settings.playlist => {}
            Response::Playlist { scenes, missing, starts_now, .. } => {
                if !std::mem::replace(&mut self.has_missing, !missing.is_empty()) {
                    let (files, origin) = (&self.flags.files, self.scenes_origin());
                    self.messages.extend(missing.iter().map(|cause| files.in_settings(origin, cause).to_string()));
                }
                for id in self.channel_ids() {
                    let Some(Channel { schedule, .. }) = self.channel(id) else { continue };
                    schedule.set_playlist(scenes.clone());
                    let turn = starts_now.then(|| schedule.next(clock, QUICK_FADE)).flatten();
                    self.request_turn(id, turn);
                }
            }
        }
    }

    fn take_turn(&mut self, id: ChannelId, turn: &Turn, source: SceneSource, scene: Result<Box<Scene>>) {
        let Some(channel) = id.map_or(Some(&mut self.main), |id| self.others.get_mut(&id)) else { return };
        let is_unwanted = scene.as_ref().map_or(true, |scene| self.too_slow.includes(scene));
        let instead = is_unwanted.then(|| channel.schedule.skip(turn)).flatten();
        match scene {
            // One that is too slow is still shown if there is no other.
            Ok(scene) if instead.is_none() => {
                channel.show(source, *scene, Some(turn.seed), &self.style, [turn.since, turn.fade_seconds])
            }
            Ok(_) => {}
            Err(cause) => self.messages.push(skipping(&cause)),
        }
        self.request_turn(id, instead);
    }
}

fn record_problem(known: &mut Option<Error>, problem: Option<Error>) {
    problem.iter().filter(|_| *known != problem).for_each(note);
    *known = problem;
}
