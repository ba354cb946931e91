//! What the settings file says.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fmt::{self, Display};

use super::keys::{KEYS, Key, Scope};
use super::salvage;
use super::value::{Kind, Value};
use crate::error::{Error, Result};
use crate::platform::scheme::Scheme;
use crate::scene::table::{Source, Table, suggest};

/// A key's place in the file, such as `zoom` or `dark.zoom`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyPath {
    pub scheme: Option<Scheme>,
    pub key: &'static Key,
}

/// A new value for a key. `None` removes the key.
pub type Change = (KeyPath, Option<Value>);

impl KeyPath {
    pub fn top(key: &'static Key) -> Self {
        Self { scheme: None, key }
    }

    /// Every place at which a key may be set.
    pub fn all() -> impl Iterator<Item = Self> {
        [None, Some(Scheme::Light), Some(Scheme::Dark)].into_iter().flat_map(Self::within)
    }

    fn within(scheme: Option<Scheme>) -> impl Iterator<Item = Self> {
        let allowed = KEYS.iter().filter(move |key| scheme.is_none() || key.scope == Scope::Picture);
        allowed.map(move |key| Self { scheme, key })
    }

    /// `typed` may be in any letter case, and have dashes for underscores.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim().to_lowercase().replace('-', "_");
        Self::all().find(|path| path.to_string() == typed).ok_or_else(|| {
            let advice = match typed.split_once('.') {
                Some((table, _)) if Scheme::ALL.iter().all(|scheme| scheme.name() != table) => {
                    format!("there is no table `{table}`, only `light` and `dark`")
                }
                Some((_, name)) if KEYS.iter().any(|key| key.name == name) => {
                    format!("`{name}` cannot depend on the colour scheme")
                }
                _ => suggest(&typed, &Self::all().map(|path| path.to_string()).collect::<Vec<_>>()),
            };
            Error::Input(format!("`{typed}` is not a setting; {advice}"))
        })
    }
}

impl Display for KeyPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.scheme.map_or(Ok(()), |scheme| write!(out, "{}.", scheme.name()))?;
        out.write_str(self.key.name)
    }
}

/// The valid values in a settings file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stored {
    values: HashMap<(Option<Scheme>, &'static str), Value>,
    /// A later release may have written these keys, so they are no reason to stop.
    pub unknown_keys: Vec<Error>,
}

impl Stored {
    /// Returns all that can be read, and the faults in the rest. A key with a fault counts as not set.
    pub fn parse(origin: &str, text: &str) -> (Self, Vec<Error>) {
        let (mut stored, mut faults) = (Self::default(), Vec::new());
        let text = salvage::valid_toml(origin, text, &mut faults);
        let Ok(source) = Source::parse(origin, &text).map_err(|fault| faults.push(fault)) else {
            return (stored, faults);
        };
        let root = source.root();
        faults.extend(root.integer("version", 1..=i64::from(u16::MAX)).err());
        stored.read_table(&root, None, &mut faults);
        for scheme in Scheme::ALL {
            match root.table(scheme.name()) {
                Ok(table) => table.iter().for_each(|table| stored.read_table(table, Some(scheme), &mut faults)),
                Err(fault) => faults.push(fault),
            }
        }
        (stored, faults)
    }

    fn read_table(&mut self, table: &Table, scheme: Option<Scheme>, faults: &mut Vec<Error>) {
        let others = ["version", "light", "dark"].into_iter().filter(|_| scheme.is_none());
        let known: Vec<&str> = KeyPath::within(scheme).map(|path| path.key.name).chain(others).collect();
        self.unknown_keys.extend(table.unread(&known));
        for path in KeyPath::within(scheme) {
            match path.key.kind.read(table, path.key.name) {
                Ok(value) => self.apply((path, value)),
                Err(fault) => faults.push(fault),
            }
        }
    }

    pub fn get(&self, path: KeyPath) -> Option<&Value> {
        self.values.get(&(path.scheme, path.key.name))
    }

    pub fn apply(&mut self, (path, value): Change) {
        match value {
            Some(value) => self.values.insert((path.scheme, path.key.name), value),
            None => self.values.remove(&(path.scheme, path.key.name)),
        };
    }

    pub fn entries(&self) -> impl Iterator<Item = (KeyPath, &Value)> {
        KeyPath::all().filter_map(|path| Some((path, self.get(path)?)))
    }

    /// Whether any key is set in a `[light]` or a `[dark]` table.
    pub fn depends_on_scheme(&self) -> bool {
        self.values.keys().any(|(scheme, _)| scheme.is_some())
    }

    /// The changes that put `new`, or nothing, in place of every scene name for which `is_old` holds.
    pub fn renaming(&self, is_old: impl Fn(&OsStr) -> bool, new: Option<&OsStr>) -> Vec<Change> {
        let renamed = |(path, value): (KeyPath, &Value)| {
            let names = value.texts().iter().filter_map(|name| if is_old(name) { new } else { Some(name) });
            let changed = match path.key.kind {
                Kind::Scene => new.map(Value::text),
                Kind::Playlist => Value::list(names),
                _ => return None,
            };
            value.texts().iter().any(|name| is_old(name)).then_some((path, changed))
        };
        self.entries().filter_map(renamed).collect()
    }
}
