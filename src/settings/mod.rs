//! The user's settings file, and noticing when files change. Knows nothing of GPUs or windows.

mod salvage;
mod saver;
mod watch;

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use saver::{BLACK_AFTER, Monitors, SaverSettings};
use toml_edit::{DocumentMut, Item, Value};
pub use watch::Watcher;

use crate::error::{Error, Result};
use crate::scene::table::{Source, Table, as_written};
use crate::scene::{BRIGHTNESS, SPEED, ZOOM};
use crate::system::{files, note};

const VERSION: i64 = 1;
pub const FPS: RangeInclusive<f64> = 1.0..=1000.0;
pub const DWELL: RangeInclusive<f64> = 1.0..=86_400.0;
const KEYS: [&str; 11] =
    ["version", "scene", "palette", "speed", "zoom", "brightness", "fps", "playlist", "dwell", "timings", "adapter"];

/// `None` is a key that is not set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub scene: Option<String>,
    pub palette: Option<String>,
    pub speed: Option<f64>,
    pub zoom: Option<f64>,
    pub brightness: Option<f64>,
    pub fps: Option<f64>,
    pub playlist: Option<Vec<String>>,
    pub dwell: Option<f64>,
    pub timings: Option<bool>,
    pub adapter: Option<String>,
    pub saver: SaverSettings,
    /// A later release may have written these keys, so they are no reason to stop.
    pub unknown_keys: Vec<Error>,
}

#[derive(Default)]
struct Faults(Vec<Error>);

impl Faults {
    /// A key that cannot be read counts as not set.
    fn pass<T>(&mut self, read: Result<Option<T>>) -> Option<T> {
        read.map_err(|fault| self.0.push(fault)).ok()?
    }
}

impl Settings {
    /// All that can be read, and what is wrong with the rest.
    pub fn parse(origin: &str, text: &str) -> (Self, Vec<Error>) {
        let mut faults = Faults::default();
        let text = salvage::valid_toml(origin, text, &mut faults.0);
        let source = faults.pass(Source::parse(origin, &text).map(Some));
        (source.map(|source| Self::read(&source.root(), &mut faults)).unwrap_or_default(), faults.0)
    }

    fn read(root: &Table, faults: &mut Faults) -> Self {
        faults.pass(root.integer("version", 1..=i64::from(u16::MAX)));
        let names = |item: &Item| match item.as_str() {
            Some(names) => Some(names.split(',').map(|name| name.trim().to_owned()).collect()),
            None => item.as_array()?.iter().map(|name| name.as_str().map(String::from)).collect::<Option<Vec<_>>>(),
        };
        let palette = root.read("palette", "a list of colours in quotes, or one string", |item| {
            item.as_str().map(String::from).or_else(|| Some(names(item)?.join(", ")))
        });
        Self {
            scene: faults.pass(root.text("scene")).map(String::from),
            palette: faults.pass(palette),
            speed: faults.pass(root.number("speed", SPEED)),
            zoom: faults.pass(root.number("zoom", ZOOM)),
            brightness: faults.pass(root.number("brightness", BRIGHTNESS)),
            fps: faults.pass(root.number("fps", FPS)),
            playlist: faults.pass(root.read("playlist", "\"all\" or a list of scenes in quotes", names)),
            dwell: faults.pass(root.number("dwell", DWELL)),
            timings: faults.pass(root.read("timings", "true or false", Item::as_bool)),
            adapter: faults.pass(root.text("adapter")).map(String::from),
            saver: SaverSettings::read(root, faults),
            unknown_keys: root.unread(&[&KEYS[..], &saver::KEYS].concat()),
        }
    }
}

/// Where the settings are; the user's scenes are in `scenes` beside them.
#[derive(Clone, Debug)]
pub struct Store {
    pub path: PathBuf,
}

impl Store {
    /// `None` on an account with no home folder.
    pub fn usual() -> Option<Self> {
        Some(Self { path: dirs::config_dir()?.join("noisedrift").join("config.toml") })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn scenes(&self) -> PathBuf {
        self.folder().join("scenes")
    }

    fn text(&self) -> Result<String> {
        if self.path.exists() { files::read_text(&self.path) } else { Ok(format!("version = {VERSION}\n")) }
    }

    fn parse(&self, text: &str) -> (Settings, Vec<Error>) {
        Settings::parse(&self.path.display().to_string(), text)
    }

    /// Fails only if there is no text to read.
    pub fn read(&self) -> Result<(Settings, Vec<Error>)> {
        Ok(self.parse(&self.text()?))
    }

    /// Reads, and reports the faults and the keys that mean nothing.
    pub fn load(&self) -> Result<Settings> {
        let (settings, faults) = self.read()?;
        faults.iter().chain(&settings.unknown_keys).for_each(note);
        Ok(settings)
    }

    /// Two programs that read, change and write at once would lose one's changes. The lock is on
    /// a file of its own, because saving replaces the settings file. Not every drive has locks.
    fn wait_for_turn(&self) -> Option<File> {
        let lock = File::create(self.folder().join(".noisedrift.lock")).ok()?;
        lock.lock().ok().map(|()| lock)
    }

    /// Sets or removes these keys in the file as it is now, and leaves every other byte of it alone.
    /// Returns the settings before and after, if they have no fault.
    pub fn save(&self, changes: &[(&str, Option<Value>)]) -> Result<Option<(Settings, Settings)>> {
        files::make_folder(self.folder())?;
        let _turn = self.wait_for_turn();
        let text = self.text()?;
        let refuse =
            |what: &str| Error::Input(format!("{} is not {what}, so nothing was saved to it", self.path.display()));
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(refuse("UTF-8"));
        }
        let mut document: DocumentMut = text.parse().map_err(|_| refuse("valid TOML"))?;
        for (key, value) in changes {
            let key = &as_written(document.as_table(), key).to_owned();
            match (value.clone(), document.get_mut(key).and_then(Item::as_value_mut)) {
                (Some(mut value), Some(old)) => {
                    *value.decor_mut() = old.decor().clone();
                    *old = value;
                }
                (Some(value), None) => document[key] = Item::Value(value),
                (None, _) => remove_keeping_comments(&mut document, key),
            }
        }
        let updated = document.to_string();
        let updated = if text.contains("\r\n") { updated.replace("\r\n", "\n").replace('\n', "\r\n") } else { updated };
        files::write(&self.path, &updated)?;
        let ((before, faults), (after, _)) = (self.parse(&text), self.parse(&updated));
        Ok(faults.is_empty().then_some((before, after)))
    }
}

/// The comments above and beside a key belong to it in the parser's eyes, and would go with it.
fn remove_keeping_comments(document: &mut DocumentMut, key: &str) {
    let next = document.iter().map(|(key, _)| key.to_owned()).skip_while(|known| known != key).nth(1);
    let Some((key, item)) = document.remove_entry(key) else { return };
    let text = |raw: Option<&toml_edit::RawString>| raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned();
    let beside = text(item.as_value().and_then(|value| value.decor().suffix()));
    let comments = text(key.leaf_decor().prefix()) + beside.trim() + if beside.trim().is_empty() { "" } else { "\n" };
    match next.filter(|next| document[next].is_value()).and_then(|next| document.key_mut(&next)) {
        Some(mut next) => {
            let joined = comments + &text(next.leaf_decor().prefix());
            next.leaf_decor_mut().set_prefix(joined);
        }
        None => {
            let joined = comments + &text(Some(document.trailing()));
            document.set_trailing(joined);
        }
    }
}

#[cfg(test)]
mod tests;
