//! Saving, renaming and deleting the user's scenes. Nothing here replaces a scene unasked.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Editor, STYLE_KEYS, When};
use crate::catalog::DiskResolver;
use crate::error::{Context, Error, Result};
use crate::mode::Mode;
use crate::playback::{SceneSource, UserFiles, tuning_key, tuning_key_of_file};
use crate::scene::table::Source;
use crate::scene::{DEFAULT_SCENE, Scene, Sky, Tuning};
use crate::settings::{Change, Value, keys};
use crate::system::{files, update_text};

impl Editor {
    pub(super) fn save(&mut self) {
        let current = self.director.current();
        let Some(file) = editable_file(&current.tuned).map(Path::to_owned) else { return };
        let tuning = Tuning::between(&current.untuned, &current.tuned);
        let (tuned, untuned) = (&current.tuned, &current.untuned);
        let changed = [
            tuned.palette != untuned.palette,
            tuned.speed != untuned.speed,
            tuned.zoom != untuned.zoom,
            tuned.sky.zip(untuned.sky).is_some_and(|(sky, own)| sky.at_time_of(own) != sky),
        ];
        self.forget_flags(changed);
        let (flags, source) = (self.director.flags.clone(), self.director.source().clone());
        let write = move || Ok((save_tuning(&file, &tuning).and_then(|()| source.read(&flags))?, file));
        self.request(write, |editor, when, (scene, file)| {
            let key = tuning_key_of_file(&file);
            let is_on_screen = key == tuning_key(&editor.director.current().tuned);
            editor.move_tuning(when, key, None);
            if is_on_screen {
                editor.director.reload(scene);
            }
            editor.report_change(format!("Saved {}", file.display()));
        });
    }

    pub(super) fn save_as(&mut self, when: When, scene: Arc<Scene>, name: String, mode: Option<Mode>) {
        let (key, current) = (tuning_key(&scene), self.director.current());
        // If it is still on screen, its files may have been reloaded since the dialog opened.
        let scene = if key == tuning_key(&current.tuned) { &current.showing.scene } else { &scene };
        let has_settings = STYLE_KEYS.into_iter().chain([keys::PALETTE]).any(|key| self.stored(key).is_some());
        let would_change = has_settings && (scene.is_snapshot || self.has_window_only_values());
        let mut saved =
            Scene { ignores_settings: scene.ignores_settings || would_change, ..scene.starting_at(when.clock) };
        // It will follow the sun again, so it keeps its own weather and not this moment's.
        if scene.sky.is_some_and(|sky| sky.real.is_some()) && !saved.ignores_settings {
            saved.sky = scene.sky.map(|sky| Sky { real: None, ..sky });
        }
        self.forget_flags([saved.ignores_settings; 4]);
        let flags = self.director.flags.clone();
        let write = move || {
            let file = place_for(&flags.files, &name)?;
            file.parent().map_or(Ok(()), files::make_folder)?;
            files::create(&file, saved.to_toml())?;
            let source = SceneSource::new(name_of(&file));
            Ok((source.read(&flags)?, source, file))
        };
        self.request(write, move |editor, later, (scene, source, file)| {
            editor.move_tuning(later, key, None);
            if let Some(own_key) = mode.and_then(|mode| keys::SCENE.in_mode(mode)) {
                editor.set(later, own_key, Some(Value::text(&source.name)));
            }
            // It starts at the picture that was saved, and so carries on without a jump.
            editor.choose_scene(When { clock: when.clock, ..later }, source, scene);
            editor.report_change(format!("Saved {}", file.display()));
        });
    }

    /// `--palette`, `--speed`, `--zoom` and `--hour` are applied to a scene that ignores the settings each time that it is read.
    /// Those that are marked here are dropped, since they would replace what is being saved.
    fn forget_flags(&mut self, marked: [bool; 4]) {
        for (key, _) in [keys::PALETTE, keys::SPEED, keys::ZOOM, keys::HOUR]
            .into_iter()
            .zip(marked)
            .filter(|(_, is_marked)| *is_marked)
        {
            self.director.flags.values.remove(key.name);
        }
    }

    /// With no name, the scene goes to the trash.
    pub(super) fn move_scene(&mut self, file: PathBuf, name: Option<String>) {
        // The settings' file must name every use of the scene before it is searched for them.
        self.director.save_settings();
        let user_files = self.director.flags.files.clone();
        let work = move || Ok((move_file(&user_files, &file, name.as_deref())?, file));
        self.request(work, |editor, when, ((moved, changes), file)| {
            let key = tuning_key_of_file(&file);
            if key == tuning_key(&editor.director.current().tuned) {
                let name = moved.as_deref().map_or(DEFAULT_SCENE.as_ref(), name_of);
                editor.load(SceneSource::new(name), Self::show_scene);
            }
            editor.move_tuning(when, key, moved.as_deref().map(tuning_key_of_file));
            changes.into_iter().for_each(|change| editor.director.live.change(when.now, change));
            editor.director.save_settings();
            editor.report_change(match moved {
                Some(moved) => format!("Renamed {} to {}", name_of(&file).display(), moved.display()),
                None => format!("Moved {} to the trash", file.display()),
            });
        });
    }

    /// With no `to`, the tuning is in a scene's file now, or is no longer needed.
    fn move_tuning(&mut self, when: When, from: String, to: Option<String>) {
        let current = self.director.current_mut();
        if from == tuning_key(&current.tuned) {
            // A seed that the user chose in place of the playlist's stays.
            current.seed = current.seed.and(Some(current.tuned.seed));
        }
        let tuning = self.set_tuning(when, from, Tuning::default());
        if let Some(to) = to {
            self.set_tuning(when, to, tuning);
        }
    }

    fn report_change(&mut self, message: String) {
        self.show_message(message);
        self.list_scenes();
        self.director.list_playlist(false);
    }
}

/// Renames the file or moves it to the trash. Returns its new path, and the changes that the settings then need.
fn move_file(user_files: &UserFiles, file: &Path, name: Option<&str>) -> Result<(Option<PathBuf>, Vec<Change>)> {
    if !is_in_scene_folder(user_files, file) {
        return Err(Error::Input(format!("{} is not in your folder of scenes", file.display())));
    }
    let moved = name.map(|name| place_for_renamed(user_files, file, name)).transpose()?;
    // The changes are worked out first, while the settings' names still find the scene.
    let (catalog, stored) = (user_files.catalog(), user_files.settings.as_ref().map(|it| it.read()).transpose()?);
    let is_old = |name: &OsStr| {
        let entry = catalog.find(&files::file_or_name(user_files.settings_path(), name.as_ref()));
        entry.is_ok_and(|entry| entry.file.is_some_and(|found| tuning_key_of_file(&found) == tuning_key_of_file(file)))
    };
    let changes = stored.unwrap_or_default().0.renaming(is_old, moved.as_deref().map(name_of));
    match &moved {
        Some(moved) => std::fs::rename(file, moved).context(format_args!("cannot rename {}", file.display()))?,
        None => files::move_to_trash(file)?,
    }
    Ok((moved, changes))
}

fn name_of(file: &Path) -> &OsStr {
    file.file_stem().unwrap_or_default()
}

/// The file that a new scene of this name would have.
pub fn place_for(user_files: &UserFiles, name: &str) -> Result<PathBuf> {
    let (name, path) = path_of(user_files, name)?;
    if path.symlink_metadata().is_ok() || user_files.catalog().place(name.as_ref()).is_some() {
        return Err(name_is_taken(name));
    }
    Ok(path)
}

/// The file that the scene in `file` would have under this name, which may be its own name in another case.
fn place_for_renamed(user_files: &UserFiles, file: &Path, name: &str) -> Result<PathBuf> {
    let (name, path) = path_of(user_files, name)?;
    let has_name = |file: &Path| name_of(file).to_string_lossy().to_lowercase() == name.to_lowercase();
    if !has_name(file) {
        return place_for(user_files, name);
    }
    // Where the file system ignores case, `path` exists and is `file` itself, so only the listing can tell.
    let namesakes = user_files.catalog().entries.iter().filter(|it| it.file.as_deref().is_some_and(has_name)).count();
    if namesakes > 1 { Err(name_is_taken(name)) } else { Ok(path) }
}

/// Checks a name that the user has typed. Returns it without its extension, and its file.
fn path_of<'a>(user_files: &UserFiles, name: &'a str) -> Result<(&'a str, PathBuf)> {
    let name = name.trim().trim_end_matches(".toml");
    if name.is_empty() || name.starts_with('.') || name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
    {
        return Err(Error::input(r#"a scene needs a name without / \ : * ? " < > | or a leading dot"#));
    }
    let folder = user_files.scene_folder();
    let folder = folder.ok_or_else(|| Error::failure("this account has no folder for settings; use --config"))?;
    Ok((name, folder.join(format!("{name}.toml"))))
}

fn name_is_taken(name: &str) -> Error {
    Error::Input(format!("there is already a scene called `{name}`; choose another name"))
}

pub(super) fn is_in_scene_folder(user_files: &UserFiles, file: &Path) -> bool {
    let whole = |path: &Path| std::path::absolute(path).ok();
    file.parent().and_then(whole) == user_files.scene_folder().as_deref().and_then(whole)
}

/// Whether the scene is built in or in the user's folder, and so can be found by its name.
pub(super) fn is_listed(user_files: &UserFiles, scene: &Scene) -> bool {
    editable_file(scene)
        .map_or(scene.files.is_empty() && !scene.is_snapshot, |file| is_in_scene_folder(user_files, file))
}

/// The scene's own file, if that is TOML.
pub(super) fn editable_file(scene: &Scene) -> Option<&Path> {
    let is_toml = |file: &&Path| !scene.is_snapshot && files::extension(file) != "wgsl";
    scene.files.last().map(PathBuf::as_path).filter(is_toml)
}

/// Keeps the file's comments and layout.
fn save_tuning(file: &Path, tuning: &Tuning) -> Result<()> {
    let origin = file.display().to_string();
    let with_tuning = |text: Option<&str>| {
        let text = text.ok_or_else(|| Error::Input(format!("{origin} no longer exists; use \"Save as\"")))?;
        let mut document = Source::parse(&origin, text)?.into_editable();
        tuning.write_into(&mut document);
        let updated = document.to_string();
        Scene::parse("", &origin, &updated, &DiskResolver(file)).map(|_| updated)
    };
    update_text(file, with_tuning).map(drop)
}
