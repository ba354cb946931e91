//! What the user can do to the scene, and how the director does it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use toml_edit::Array;

use super::errands::{Cause, Choosing, Errand};
use super::history::Earlier;
use super::library::ChosenPalette;
use super::playlist::Playlist;
use super::tunings::key_of;
use super::{Dial, Director, QUICK_FADE, editable_file};
use crate::scene::{MAX_FINEST_FREQUENCY, Palette, Scene, Tuning};
use crate::settings::{Role, SaverSettings, Timings};

/// The oldest of the user's palettes makes way.
const MOST_PALETTES: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum SceneCommand {
    /// A scene's name or file.
    Show(PathBuf),
    /// A dropped file: a scene or a palette, by what is in it.
    Open(PathBuf),
    Next,
    Previous,
    /// The scene as written, with another seed, fields or parameters.
    Edit(Box<Scene>),
    /// Back to the scene as its file has it.
    Reset,
    Undo,
    /// `None` goes back to what each scene says.
    Turn(Dial, Option<f64>),
    Palette(Option<OsString>),
    /// The palette in use, with other stops.
    Recolour(Palette),
    ForgetPalette(String),
    /// Writes the tuning into the scene's own file.
    Save,
    /// This and the next three commands name their target, because the scene on screen can change while a dialog is
    /// open. With a `role`, the new scene also becomes the screensaver's or the wallpaper's.
    SaveAs {
        scene: Arc<Scene>,
        name: String,
        role: Option<Role>,
    },
    Rename {
        file: PathBuf,
        name: String,
    },
    /// Moves a scene's file to the trash.
    Delete(PathBuf),
    /// The scene of this name becomes the screensaver's or the wallpaper's.
    Pin(Role, String),
    Unpin(Role),
    /// With no names there is none.
    Playlist(Vec<String>),
    Dwell(f64),
    Saver(SaverSettings),
    Timings(Timings),
}

impl Director {
    pub fn obey(&mut self, now: Instant, clock: f64, command: SceneCommand) {
        match command {
            SceneCommand::Next if self.playlist.is_some() => self.play_next(clock, QUICK_FADE),
            SceneCommand::Next => self.disk.ask(Errand::Step { is_backwards: false }),
            SceneCommand::Previous => self.disk.ask(Errand::Step { is_backwards: true }),
            SceneCommand::Show(source) => self.disk.ask(Errand::Show(source, Cause::User)),
            SceneCommand::Open(file) => self.disk.ask(Errand::Open(file)),
            SceneCommand::Edit(scene) => self.edit(now, *scene),
            SceneCommand::Reset => {
                self.history.end_step();
                self.edit(now, self.current.untuned.clone())
            }
            SceneCommand::Undo => self.undo(now),
            SceneCommand::Turn(dial, value) => self.turn(now, dial, value),
            SceneCommand::Palette(text) => self.disk.ask(Errand::Palette(text, Choosing::Afresh)),
            SceneCommand::Recolour(palette) => {
                self.disk.ask(Errand::Palette(Some(palette.to_string().into()), Choosing::ByEditing))
            }
            SceneCommand::ForgetPalette(text) => self.keep_palettes(now, Some(&text), None),
            SceneCommand::Save => {
                let tuning = Tuning::between(&self.current.untuned, &self.current.written);
                if let Some(file) = editable_file(&self.current.written) {
                    self.disk.ask(Errand::Save(file.into(), tuning));
                }
            }
            SceneCommand::SaveAs { scene, name, role } => self.save_as(clock, scene, name, role),
            SceneCommand::Pin(role, name) => self.pin(now, role, Some(name)),
            SceneCommand::Unpin(role) => self.pin(now, role, None),
            SceneCommand::Rename { file, name } => self.move_scene(file, Some(name)),
            SceneCommand::Delete(file) => self.move_scene(file, None),
            SceneCommand::Playlist(names) => self.choose_playlist(now, clock, names),
            SceneCommand::Dwell(seconds) => {
                self.dwell = seconds;
                self.shown_since = clock;
                self.unsaved.remember(now, "dwell", Some(seconds.into()));
            }
            SceneCommand::Saver(saver) => {
                for (key, value) in saver.changes_from(std::mem::replace(&mut self.preferences.saver, saver)) {
                    self.unsaved.remember(now, key, Some(value));
                }
            }
            SceneCommand::Timings(timings) => {
                self.preferences.choices.timings = timings;
                self.unsaved.remember(now, "timings", Some(timings.to_value()));
            }
        }
        self.current.carry_on(&self.preferences, clock);
        self.showroom.note_change(now);
    }

    pub(super) fn edit(&mut self, now: Instant, scene: Scene) {
        if scene.fields.iter().any(|field| field.finest_frequency() > MAX_FINEST_FREQUENCY) {
            let advice = "the finest octave would be too fine; lower the frequency or the lacunarity first";
            return self.messages.push(advice.into());
        }
        self.history.note(now, Earlier::Tuning(self.current.source.clone(), self.current.written.clone().into()));
        self.tune(now, scene);
    }

    pub(super) fn tune(&mut self, now: Instant, scene: Scene) {
        self.tunings.set(now, key_of(&scene), Tuning::between(&self.current.untuned, &scene));
        self.current.written = scene;
    }

    /// Takes only the values of `earlier`: its files may have been edited since.
    pub(super) fn restore(&mut self, now: Instant, earlier: &Scene) {
        let untuned = &self.current.untuned;
        self.tune(now, Tuning::between(untuned, earlier).applied_to(untuned));
    }

    fn undo(&mut self, now: Instant) {
        match self.history.take_last() {
            Some(Earlier::Tuning(_, scene)) if key_of(&scene) == key_of(&self.current.written) => {
                self.restore(now, &scene)
            }
            Some(Earlier::Tuning(source, scene)) => {
                let cause = if self.flags.library.lists(&scene) { Cause::User } else { Cause::Opened };
                self.restoring = Some(scene);
                self.disk.ask(Errand::Show(source, cause));
            }
            Some(Earlier::Dials(values)) => {
                Dial::ALL.into_iter().zip(values).for_each(|(dial, value)| self.set_dial(now, dial, value))
            }
            Some(Earlier::Palette { text, is_saved }) => {
                self.disk.ask(Errand::Palette(text, Choosing::ByUndoing { is_saved }))
            }
            None => self.messages.push("There is nothing to undo".into()),
        }
    }

    fn turn(&mut self, now: Instant, dial: Dial, value: Option<f64>) {
        if self.current.written.is_snapshot {
            let (value, limit) = (value.unwrap_or(dial.of(&self.current.untuned)), self.preferences.max_brightness());
            if dial == Dial::Brightness && value > limit {
                self.messages.push(format!("Your brightness setting limits this scene to {limit:.2}"));
            }
            return self.edit(now, dial.turned(self.current.written.clone(), value));
        }
        self.history.note(now, Earlier::Dials(self.preferences.dials));
        self.set_dial(now, dial, value);
    }

    fn set_dial(&mut self, now: Instant, dial: Dial, value: Option<f64>) {
        if std::mem::replace(&mut self.preferences.dials[dial as usize], value) != value || value.is_none() {
            self.unsaved.remember(now, dial.name(), value.map(Into::into));
        }
    }

    pub(super) fn palette_was_chosen(&mut self, now: Instant, earlier: Option<ChosenPalette>, how: Choosing) {
        if matches!(how, Choosing::Afresh | Choosing::ByDropping) {
            self.history.end_step();
        }
        if !matches!(how, Choosing::ByUndoing { .. }) {
            let text = earlier.as_ref().map(|earlier| earlier.text.clone());
            let is_saved = text.is_none() || text != self.opened_palette;
            self.history.note(now, Earlier::Palette { text, is_saved });
        }
        let is_saved = !matches!(how, Choosing::ByDropping | Choosing::ByUndoing { is_saved: false });
        let text = self.preferences.palette.as_ref().map(|chosen| chosen.text.clone());
        self.opened_palette = text.clone().filter(|_| !is_saved);
        // The settings are UTF-8, and cannot name every file.
        let Ok(text) = text.map(OsString::into_string).transpose() else {
            return;
        };
        if let Some(text) = text.as_ref().filter(|text| !Palette::is_built_in(text)) {
            // An edit takes the place of what it was made from, unless that is a file.
            let replaced = earlier.filter(|earlier| how == Choosing::ByEditing && earlier.file.is_none());
            self.keep_palettes(now, replaced.as_ref().and_then(|earlier| earlier.text.to_str()), Some(text));
        }
        if is_saved {
            self.unsaved.remember(now, "palette", text.map(Into::into));
        }
    }

    fn keep_palettes(&mut self, now: Instant, removed: Option<&str>, added: Option<&str>) {
        let kept = &mut self.preferences.choices.palettes;
        kept.retain(|text| Some(text.as_str()) != removed);
        kept.extend(added.filter(|added| !kept.iter().any(|text| text == added)).map(String::from));
        kept.drain(..kept.len().saturating_sub(MOST_PALETTES));
        self.unsaved.remember(now, "palettes", (!kept.is_empty()).then(|| kept.iter().collect::<Array>().into()));
        self.disk.ask(Errand::ListPalettes(kept.clone()));
    }

    fn save_as(&mut self, clock: f64, scene: Arc<Scene>, name: String, role: Option<Role>) {
        self.save_choices();
        // If it is still on screen, its files may have been reloaded since the dialog opened.
        let tuned = key_of(&scene);
        let scene = if tuned == key_of(&self.current.written) { &self.current.showing.scene } else { &scene };
        self.disk.ask(Errand::SaveAs { name, scene: scene.starting_at(clock).into(), tuned, since: clock, role });
    }

    fn pin(&mut self, now: Instant, role: Role, scene: Option<String>) {
        self.unsaved.remember(now, role.key(), scene.as_deref().map(Into::into));
        self.preferences.choices.pinned[role as usize] = scene;
        // A wallpaper that is being started must find it.
        self.save_choices();
    }

    /// With no name, deletes it.
    fn move_scene(&mut self, file: PathBuf, name: Option<String>) {
        // What the settings are about to say of it must be there to be changed.
        self.save_choices();
        self.disk.ask(Errand::Move(file, name));
    }

    fn choose_playlist(&mut self, now: Instant, clock: f64, names: Vec<String>) {
        let scenes = (!names.is_empty()).then(|| names.iter().map(PathBuf::from).collect());
        self.playlist = scenes.map(|scenes| Playlist::new(scenes, fastrand::Rng::new()));
        self.shown_since = clock;
        self.unsaved.remember(now, "playlist", (!names.is_empty()).then(|| names.iter().collect::<Array>().into()));
        self.preferences.choices.playlist = names;
    }
}
