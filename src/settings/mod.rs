//! The user's settings file, and noticing when files change. Knows nothing of GPUs or windows.

mod assignment;
mod edit;
mod names;
mod salvage;
mod saver;
mod timings;
mod watch;

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use assignment::Assignment;
pub use names::Role;
pub use saver::{AFTER, BLACK_AFTER, Monitors, SaverSettings};
pub use timings::Timings;
use toml_edit::{Item, Value};
pub use watch::Watcher;

use crate::error::{Error, Result};
use crate::platform::scheme::Scheme;
use crate::scene::table::{Source, Table, as_written};
use crate::scene::{BRIGHTNESS, SPEED, ZOOM};
use crate::system::{files, note};

const NEW_FILE: &str = "version = 1\n";
pub const FPS: RangeInclusive<f64> = 1.0..=1000.0;
pub const DWELL: RangeInclusive<f64> = 1.0..=86_400.0;
const KEYS: [&str; 15] = [
    "version",
    "scene",
    "palette",
    "speed",
    "zoom",
    "brightness",
    "fps",
    "playlist",
    "dwell",
    "timings",
    "adapter",
    "palettes",
    "page",
    "hdr",
    "sound",
];
const BACKGROUND_KEYS: [&str; 4] = ["saver_after", "wallpaper_fps", Role::KEYS[0], Role::KEYS[1]];
/// The tables for each [`Scheme`], and the keys that they may have.
pub const SCHEMES: [&str; 2] = ["light", "dark"];
const SCHEME_KEYS: [&str; 7] = ["scene", "palette", "speed", "zoom", "brightness", "playlist", "dwell"];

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
    pub timings: Option<Timings>,
    /// Those that the user has pasted, dropped or edited, for the panel to offer.
    pub palettes: Vec<String>,
    /// The scene of each [`Role`].
    pub pinned: [Option<String>; 2],
    pub adapter: Option<String>,
    /// Where the web page is served, for links.
    pub page: Option<String>,
    pub hdr: bool,
    pub sound: bool,
    pub saver: SaverSettings,
    /// Minutes without input until `idle` starts the screensaver.
    pub saver_after: Option<f64>,
    pub wallpaper_fps: Option<f64>,
    /// Those of [`SCHEMES`] that are there.
    pub schemes: [Option<Box<Self>>; 2],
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
        let mut unknown_keys = root.unread(&[&KEYS[..], &saver::KEYS, &BACKGROUND_KEYS, &SCHEMES].concat());
        let schemes = SCHEMES.map(|name| {
            let table = faults.pass(root.table(name))?;
            unknown_keys.extend(table.unread(&SCHEME_KEYS));
            Some(Self::read_picture(&table, faults).into())
        });
        Self {
            fps: faults.pass(root.number("fps", FPS)),
            timings: faults.pass(root.read("timings", Timings::WANTED, Timings::read)),
            palettes: faults.pass(root.read("palettes", "a list of palettes in quotes", texts)).unwrap_or_default(),
            pinned: Role::KEYS.map(|key| faults.pass(root.text(key)).map(String::from)),
            adapter: faults.pass(root.text("adapter")).map(String::from),
            page: faults.pass(root.read(
                "page",
                "an address in quotes, such as \"https://example.org/noise/\"",
                address,
            )),
            hdr: faults.pass(root.read("hdr", "true or false", Item::as_bool)).unwrap_or(false),
            sound: faults.pass(root.read("sound", "true or false", Item::as_bool)).unwrap_or(false),
            saver: SaverSettings::read(root, faults),
            saver_after: faults.pass(root.number("saver_after", AFTER)),
            wallpaper_fps: faults.pass(root.number("wallpaper_fps", FPS)),
            schemes,
            unknown_keys,
            ..Self::read_picture(root, faults)
        }
    }

    /// How long `idle` waits.
    #[cfg(unix)]
    pub fn after(&self) -> std::time::Duration {
        std::time::Duration::from_secs_f64(60.0 * self.saver_after.unwrap_or(5.0))
    }

    /// With that scheme's table over the other keys. Its scene or its playlist replaces both.
    pub fn in_scheme(self, scheme: Scheme) -> Self {
        let Some(table) = self.schemes[scheme as usize].clone() else { return self };
        let names_scenes = table.scene.is_some() || table.playlist.is_some();
        let (scene, playlist) = if names_scenes { (table.scene, table.playlist) } else { (self.scene, self.playlist) };
        Self {
            scene,
            playlist,
            palette: table.palette.or(self.palette),
            speed: table.speed.or(self.speed),
            zoom: table.zoom.or(self.zoom),
            brightness: table.brightness.or(self.brightness),
            dwell: table.dwell.or(self.dwell),
            ..self
        }
    }

    /// Only the [`SCHEME_KEYS`].
    fn read_picture(root: &Table, faults: &mut Faults) -> Self {
        let names = |item: &Item| match item.as_str() {
            Some(names) => Some(names.split(',').map(|name| name.trim().to_owned()).collect()),
            None => texts(item),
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
            playlist: faults.pass(root.read("playlist", "\"all\" or a list of scenes in quotes", names)),
            dwell: faults.pass(root.number("dwell", DWELL)),
            ..Self::default()
        }
    }
}

/// Without any fragment of its own.
fn address(item: &Item) -> Option<String> {
    let address = item.as_str()?.trim().split('#').next()?;
    let is_web = ["http://", "https://"].iter().any(|scheme| address.to_lowercase().starts_with(scheme));
    (is_web && !address.contains(char::is_whitespace)).then(|| address.into())
}

fn texts(item: &Item) -> Option<Vec<String>> {
    item.as_array()?.iter().map(|text| text.as_str().map(String::from)).collect()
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

    pub fn tunings(&self) -> PathBuf {
        self.path.with_extension("tuning.toml")
    }

    fn text(&self) -> Result<String> {
        if self.path.exists() { files::read_text(&self.path) } else { Ok(NEW_FILE.into()) }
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
    pub fn wait_for_turn(&self) -> Option<File> {
        let lock = File::create(self.folder().join(".noisedrift.lock")).ok()?;
        lock.lock().ok().map(|()| lock)
    }

    /// Sets or removes these keys, like `zoom` or `dark.zoom`, in the file as it is now, and leaves
    /// every other byte of it alone.
    /// Returns the settings before and after, if they have no fault.
    pub fn save(&self, changes: &[(&str, Option<Value>)]) -> Result<Option<(Settings, Settings)>> {
        files::make_folder(self.folder())?;
        let _turn = self.wait_for_turn();
        let mut original = String::new();
        let updated = files::update_text(&self.path, |text| {
            original = text.unwrap_or(NEW_FILE).into();
            self.with_changes(&original, changes)
        })?;
        let ((before, faults), (after, _)) = (self.parse(&original), self.parse(&updated));
        Ok(faults.is_empty().then_some((before, after)))
    }

    /// The text of a key's value in the file, or `None` if the key is not set or the file cannot be parsed.
    pub fn value_text(&self, key: &str) -> Option<String> {
        let document: toml_edit::DocumentMut = self.text().ok()?.parse().ok()?;
        let item = key.split('.').try_fold(document.as_item(), |item, name| {
            let table = item.as_table_like()?;
            table.get(as_written(table, name))
        })?;
        Some(item.as_value()?.clone().decorated("", "").to_string())
    }

    /// `text` with these keys set or removed.
    pub fn with_changes(&self, text: &str, changes: &[(&str, Option<Value>)]) -> Result<String> {
        let origin = self.path.display().to_string();
        let mut document = Source::parse(&origin, text)
            .map_err(|fault| Error::Input(format!("nothing was saved, because the file is not valid TOML: {fault}")))?
            .into_editable();
        for (key, value) in changes {
            let Some((scheme, key)) = key.split_once('.') else {
                edit::change(&mut document, None, key, value.clone());
                continue;
            };
            let scheme = as_written(document.as_table(), scheme).to_owned();
            if value.is_some() && !document.entry(&scheme).or_insert(toml_edit::table()).is_table_like() {
                return Err(Error::Input(format!("`{scheme}` in {} is not a table", self.path.display())));
            }
            edit::change(&mut document, Some(&scheme), key, value.clone());
        }
        Ok(document.to_string())
    }
}

#[cfg(test)]
mod tests;
