//! What the user can do to the scene and the settings.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::history::{Direction, UndoStep};
use super::palettes::Choice;
use super::{Editor, STYLE_KEYS, When, style_number};
use crate::mode::Mode;
use crate::playback::{SceneSource, tuning_key};
use crate::scene::{MAX_FINEST_FREQUENCY, Palette, Scene, Tuning};
use crate::settings::keys::{self, Scope};
use crate::settings::{Key, KeyPath, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum EditCommand {
    /// A scene's name or file.
    Show(PathBuf),
    /// A dropped file: a scene or a palette, by what is in it. It shows in this window only.
    Open(PathBuf),
    Next,
    Previous,
    /// The scene on screen, with another seed, other fields or other parameters.
    Edit(Box<Scene>),
    /// Discards the tuning, so that the scene is as its file has it.
    Reset,
    Undo,
    Redo,
    /// Stops waiting for a scene that could not be opened.
    DismissProblem,
    /// Changes a setting. `None` removes it.
    Set(&'static Key, Option<Value>),
    /// The same for a key in one of the file's tables, which only the screensaver and the wallpaper follow.
    SetAt(KeyPath, Option<Value>),
    Palette(Option<OsString>),
    /// The palette in use, with other stops.
    Recolour(Palette),
    ForgetPalette(String),
    /// Writes the tuning into the scene's own file.
    Save,
    /// This and the next two commands name their target, because the scene on screen can change while a dialog is open.
    /// With a `mode`, the new scene also becomes the screensaver's or the wallpaper's.
    SaveAs {
        scene: Arc<Scene>,
        name: String,
        mode: Option<Mode>,
    },
    Rename {
        file: PathBuf,
        name: String,
    },
    /// Moves a scene's file to the trash.
    Delete(PathBuf),
}

impl Editor {
    pub fn handle_command(&mut self, when: When, command: EditCommand) {
        match command {
            EditCommand::Next if self.director.play_next(when.clock) => {}
            EditCommand::Next | EditCommand::Previous => {
                self.steps.push_back(command == EditCommand::Previous);
                if self.steps.len() == 1 {
                    self.step();
                }
            }
            EditCommand::Show(name) => self.load(SceneSource::new(name), Self::choose_scene),
            EditCommand::Open(file) => self.open(file),
            EditCommand::Edit(scene) => self.edit(when, *scene),
            EditCommand::Reset => {
                self.history.end_step();
                self.edit(when, self.director.current().untuned.clone())
            }
            EditCommand::Undo => self.undo_or_redo(Direction::Undo),
            EditCommand::Redo => self.undo_or_redo(Direction::Redo),
            EditCommand::DismissProblem => self.director.await_scene(None),
            EditCommand::SetAt(path, value) => self.director.live.change(when.now, (path, value)),
            EditCommand::Set(key, value) if STYLE_KEYS.contains(&key) => self.set_style_value(when, key, value),
            EditCommand::Set(key, value) => self.set(when, key, value),
            EditCommand::Palette(text) => self.load_palette(text, Choice::Picked),
            EditCommand::Recolour(palette) => self.load_palette(Some(palette.to_string().into()), Choice::Edited),
            EditCommand::ForgetPalette(text) => self.change_swatches(when, Some(&text), None),
            EditCommand::Save => self.save(),
            EditCommand::SaveAs { scene, name, mode } => self.save_as(when, scene, name, mode),
            EditCommand::Rename { file, name } => self.move_scene(file, Some(name)),
            EditCommand::Delete(file) => self.move_scene(file, None),
        }
        self.director.apply_own_changes(when.clock);
        self.gallery.record_change(when.now);
    }

    pub(super) fn set(&mut self, when: When, key: &'static Key, value: Option<Value>) {
        self.director.live.choose(when.now, key, value);
        if let Scope::Replaces(..) = key.scope {
            // A wallpaper that is about to be started must find its scene.
            self.director.save_settings();
            let hiding = self.director.sources().stored.hiding(KeyPath::top(key));
            self.director.messages.extend(hiding);
        }
    }

    /// The key's value in the file, which a flag may hide.
    pub(super) fn stored(&self, key: &'static Key) -> Option<&Value> {
        self.director.sources().stored.get(KeyPath::top(key))
    }

    /// A scene that cannot be read is shown as soon as its files are corrected.
    pub(super) fn load(
        &mut self,
        source: SceneSource,
        show: impl FnOnce(&mut Self, When, SceneSource, Scene) + Send + 'static,
    ) {
        let flags = self.director.flags.clone();
        self.request(
            move || Ok((source.read(&flags), source)),
            |editor, when, (scene, source)| match scene {
                Ok(scene) => show(editor, when, source, scene),
                Err(cause) => {
                    crate::system::note(&cause);
                    editor.director.await_scene(Some((source, cause)));
                }
            },
        );
    }

    /// Shows it in this window only.
    pub(super) fn show_scene(&mut self, when: When, source: SceneSource, scene: Scene) {
        self.history.end_step();
        self.director.show(source, scene, when.clock);
    }

    /// Shows it, and makes it the `scene` setting.
    pub(super) fn choose_scene(&mut self, when: When, source: SceneSource, scene: Scene) {
        self.set(when, keys::SCENE, Some(Value::text(&source.name)));
        self.show_scene(when, source, scene);
    }

    /// Goes to the neighbour of the scene on screen, for the oldest press of an arrow key.
    fn step(&mut self) {
        let Some(&is_backwards) = self.steps.front() else { return };
        let (flags, from) = (self.director.flags.clone(), self.director.source().name.clone());
        let find = move || Ok(SceneSource::read_neighbour(&flags, &from, is_backwards));
        self.request(find, |editor, when, found| {
            found.into_iter().for_each(|(source, scene)| editor.choose_scene(when, source, scene));
            editor.steps.pop_front();
            editor.step();
        });
    }

    fn open(&mut self, file: PathBuf) {
        let files = self.director.flags.files.clone();
        self.request(
            move || Ok((files.is_scene(&file), file)),
            |editor, _, (is_scene, file)| match is_scene {
                true => editor.load(SceneSource::new(file), Self::show_scene),
                false => editor.load_palette(Some(file.into()), Choice::Dropped),
            },
        );
    }

    pub(super) fn edit(&mut self, when: When, scene: Scene) {
        if scene.fields.iter().any(|field| field.finest_frequency() > MAX_FINEST_FREQUENCY) {
            return self.show_message(
                "the finest octave would be too fine; lower the frequency or the lacunarity first".into(),
            );
        }
        self.history.record(when.now, self.present_tuning());
        self.tune(when, scene);
    }

    pub(super) fn tune(&mut self, when: When, scene: Scene) {
        self.set_tuning(when, tuning_key(&scene), Tuning::between(&self.director.current().untuned, &scene));
        self.director.current_mut().tuned = scene;
    }

    /// Changes the speed, zoom, brightness or hour setting. A scene that ignores the settings is tuned instead.
    fn set_style_value(&mut self, when: When, key: &'static Key, value: Option<Value>) {
        let current = self.director.current();
        if !current.tuned.has_own_style() {
            self.history.record(when.now, UndoStep::StyleValues(self.style_values()));
            return self.set(when, key, value);
        }
        let (mut edited, mut untuned, limit) =
            (current.tuned.clone(), current.untuned.clone(), self.director.style.max_brightness());
        match value {
            _ if key != keys::HOUR => {}
            Some(Value::Number(hour)) => edited = edited.with_hour(hour),
            _ => edited.sky = edited.sky.zip(untuned.sky).map(|(sky, own)| sky.at_time_of(own)),
        }
        if let Some((number, own)) = style_number(&mut edited, key).zip(style_number(&mut untuned, key)) {
            *number = if let Some(Value::Number(wanted)) = value { wanted } else { *own };
        }
        if key == keys::BRIGHTNESS && edited.brightness > limit {
            self.show_message(format!("Your brightness setting limits this scene to {limit:.2}"));
        }
        self.edit(when, edited);
    }
}
