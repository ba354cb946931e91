//! One setting as `noisedrift set` is given it, checked by the rules of the file.

use std::path::Path;

use toml_edit::{DocumentMut, Value};

use super::{BACKGROUND_KEYS, KEYS, SCHEME_KEYS, SCHEMES, Settings, saver};
use crate::error::{Error, Result};
use crate::scene::table::suggest;
use crate::system::files;

/// What is typed for these is text, even if it looks like a number.
const TEXT_KEYS: [&str; 5] = ["scene", "palette", "playlist", "adapter", "saver_monitors"];

pub struct Assignment {
    /// Like `zoom` or `dark.zoom`.
    pub key: String,
    /// `None` removes the key.
    pub value: Option<Value>,
    /// With nothing but that value, and that at the top.
    pub alone: Settings,
}

impl Assignment {
    pub fn parse(key: &str, typed: Option<&str>) -> Result<Self> {
        let in_schemes = SCHEMES.iter().flat_map(|scheme| SCHEME_KEYS.map(|key| format!("{scheme}.{key}")));
        let at_top = [&KEYS[1..], &saver::KEYS, &BACKGROUND_KEYS].concat().into_iter().map(String::from);
        let (known, key): (Vec<String>, _) =
            (at_top.chain(in_schemes).collect(), key.trim().to_lowercase().replace('-', "_"));
        if !known.contains(&key) {
            return Err(Error::Input(format!("`{key}` is not a setting; {}", suggest(&key, &known))));
        }
        let name = key.rsplit('.').next().unwrap_or_default();
        let value = typed.map(|typed| value_of(name, typed.trim()));
        let document: DocumentMut =
            value.iter().map(|value| (name, value.clone())).collect::<toml_edit::Table>().into();
        let (alone, faults) = Settings::parse("", &document.to_string());
        match faults.first() {
            Some(fault) => Err(Error::input(fault.to_string().trim_start_matches(":1: "))),
            None => Ok(Self { key, value, alone }),
        }
    }
}

fn value_of(name: &str, typed: &str) -> Value {
    match name {
        "playlist" if !typed.eq_ignore_ascii_case("all") => {
            typed.split(',').map(str::trim).filter(|name| !name.is_empty()).map(from_here).collect()
        }
        "palettes" => [from_here(typed)].into_iter().collect(),
        "scene" | "palette" | "saver_scene" | "wallpaper_scene" => from_here(typed).into(),
        _ if TEXT_KEYS.contains(&name) => typed.into(),
        _ => {
            let number = || typed.parse::<i64>().map(Value::from).or(typed.parse::<f64>().map(Value::from)).ok();
            number().or(typed.to_lowercase().parse::<bool>().ok().map(Value::from)).unwrap_or(typed.into())
        }
    }
}

/// A file is named from the working folder here, and from the settings' folder there.
fn from_here(name: &str) -> String {
    let is_file = |path: &&Path| path.is_file() && (path.extension().is_some() || path.components().count() > 1);
    let path = files::with_home(name.as_ref());
    let whole = Some(path.as_path()).filter(is_file).and_then(|path| std::path::absolute(path).ok());
    whole.and_then(|path| path.into_os_string().into_string().ok()).unwrap_or(name.into())
}
