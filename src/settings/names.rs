//! The settings that name scenes.

use toml_edit::{Array, Value};

use super::{SCHEMES, Settings};

/// What can have a scene of its own, whatever the window shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Saver,
    Wallpaper,
}

impl Role {
    pub const ALL: [Self; 2] = [Self::Saver, Self::Wallpaper];
    pub(super) const KEYS: [&str; 2] = ["saver_scene", "wallpaper_scene"];

    pub fn key(self) -> &'static str {
        Self::KEYS[self as usize]
    }

    pub fn name(self) -> &'static str {
        ["screensaver", "wallpaper"][self as usize]
    }
}

impl Settings {
    /// The changes after which they name `new`, or nothing, wherever `is_old` holds now.
    pub fn renaming(&self, is_old: &dyn Fn(&str) -> bool, new: Option<&str>) -> Vec<(String, Option<Value>)> {
        let single = [("scene", &self.scene)].into_iter().chain(Role::KEYS.into_iter().zip(&self.pinned));
        let single = single.filter(|(_, name)| name.as_deref().is_some_and(is_old));
        let mut changes: Vec<_> = single.map(|(key, _)| (key.to_owned(), new.map(Value::from))).collect();
        if let Some(names) = self.playlist.as_ref().filter(|names| names.iter().any(|name| is_old(name))) {
            let names: Array = names.iter().filter_map(|name| if is_old(name) { new } else { Some(name) }).collect();
            changes.push(("playlist".into(), (!names.is_empty()).then(|| names.into())));
        }
        for (scheme, table) in SCHEMES.iter().zip(&self.schemes) {
            let within = table.iter().flat_map(|table| table.renaming(is_old, new));
            changes.extend(within.map(|(key, value)| (format!("{scheme}.{key}"), value)));
        }
        changes
    }
}
