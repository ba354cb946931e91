//! What the user can do to the scene, and how the director does it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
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
    SaveAs(String),
    Rename(String),
    Delete,
    /// The scene becomes the screensaver's or the wallpaper's, saved under this name first if there is one.
    Pin(Role, Option<String>),
    Unpin(Role),
    /// With no names there is none.
    Playlist(Vec<String>),
    Dwell(f64),
    Saver(SaverSettings),
    Timings(Timings),
}

impl Director {
    pub fn obey(&mut self, now: Instant, clock: f64, command: SceneCommand) {
        let file = editable_file(&self.current.written).map(Path::to_owned);
        let own_file = file.clone().filter(|_| self.flags.library.owns(&self.current.written));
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
                if let Some(file) = file {
                    self.disk.ask(Errand::Save(file, tuning));
                }
            }
            SceneCommand::SaveAs(name) => self.save_as(clock, name, None),
            SceneCommand::Pin(role, Some(name)) => self.save_as(clock, name, Some(role)),
            SceneCommand::Pin(role, None) => self.pin(now, role, Some(self.current.written.name.clone())),
            SceneCommand::Unpin(role) => self.pin(now, role, None),
            SceneCommand::Rename(name) => self.move_scene(own_file, Some(name)),
            SceneCommand::Delete => self.move_scene(own_file, None),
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
                self.restoring = Some(scene);
                self.disk.ask(Errand::Show(source, Cause::User));
            }
            Some(Earlier::Dials(values)) => {
                Dial::ALL.into_iter().zip(values).for_each(|(dial, value)| self.set_dial(now, dial, value))
            }
            Some(Earlier::Palette(text)) => self.disk.ask(Errand::Palette(text, Choosing::ByUndoing)),
            None => self.messages.push("There is nothing to undo".into()),
        }
    }

    fn turn(&mut self, now: Instant, dial: Dial, value: Option<f64>) {
        if self.current.written.is_snapshot {
            let value = value.unwrap_or(dial.of(&self.current.untuned));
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
        if how == Choosing::Afresh {
            self.history.end_step();
        }
        if how != Choosing::ByUndoing {
            self.history.note(now, Earlier::Palette(earlier.as_ref().map(|earlier| earlier.text.clone())));
        }
        // The settings are UTF-8, and cannot name every file.
        let Ok(text) = self.preferences.palette.clone().map(|chosen| chosen.text.into_string()).transpose() else {
            return;
        };
        if let Some(text) = text.as_ref().filter(|text| !Palette::is_built_in(text)) {
            // An edit takes the place of what it was made from, unless that is a file.
            let replaced = earlier.filter(|earlier| how == Choosing::ByEditing && earlier.file.is_none());
            self.keep_palettes(now, replaced.as_ref().and_then(|earlier| earlier.text.to_str()), Some(text));
        }
        self.unsaved.remember(now, "palette", text.map(Into::into));
    }

    fn keep_palettes(&mut self, now: Instant, removed: Option<&str>, added: Option<&str>) {
        let kept = &mut self.preferences.choices.palettes;
        kept.retain(|text| Some(text.as_str()) != removed);
        kept.extend(added.filter(|added| !kept.iter().any(|text| text == added)).map(String::from));
        kept.drain(..kept.len().saturating_sub(MOST_PALETTES));
        self.unsaved.remember(now, "palettes", (!kept.is_empty()).then(|| kept.iter().collect::<Array>().into()));
        self.disk.ask(Errand::ListPalettes(kept.clone()));
    }

    fn save_as(&mut self, clock: f64, name: String, role: Option<Role>) {
        self.save_choices();
        let (scene, tuned) = (self.current.showing.scene.starting_at(clock).into(), key_of(&self.current.written));
        self.disk.ask(Errand::SaveAs { name, scene, tuned, since: clock, role });
    }

    fn pin(&mut self, now: Instant, role: Role, scene: Option<String>) {
        self.unsaved.remember(now, role.key(), scene.as_deref().map(Into::into));
        self.preferences.choices.pinned[role as usize] = scene;
        // A wallpaper that is being started must find it.
        self.save_choices();
    }

    /// With no name, deletes it.
    fn move_scene(&mut self, file: Option<PathBuf>, name: Option<String>) {
        // What the settings are about to say of it must be there to be changed.
        self.save_choices();
        if let Some(file) = file {
            self.disk.ask(Errand::Move(file, name));
        }
    }

    fn choose_playlist(&mut self, now: Instant, clock: f64, names: Vec<String>) {
        let scenes = (!names.is_empty()).then(|| names.iter().map(PathBuf::from).collect());
        self.playlist = scenes.map(|scenes| Playlist::new(scenes, fastrand::Rng::new()));
        self.shown_since = clock;
        self.unsaved.remember(now, "playlist", (!names.is_empty()).then(|| names.iter().collect::<Array>().into()));
        self.preferences.choices.playlist = names;
    }
}
