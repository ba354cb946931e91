//! The settings of GNOME and its relatives. Values are in GVariant's text format, exactly as `gsettings get` prints them.

use std::process::Command;

use crate::error::{Error, Result};
use crate::install::choice::Setting;
use crate::system::tool;

#[derive(Clone, Copy)]
pub struct GSetting {
    pub schema: &'static str,
    pub key: &'static str,
}

impl GSetting {
    /// The value in force. It is an error if the schema or the key is not installed.
    pub fn get(self) -> Result<String> {
        tool::output(&mut self.command("get"))
    }

    fn command(self, verb: &str) -> Command {
        let mut command = Command::new("gsettings");
        // In the C locale it would print `?` for each letter outside ASCII.
        command.env("LC_ALL", "C.UTF-8").args([verb, self.schema, self.key]);
        command
    }

    /// `gsettings` cannot tell a stored value from an equal default. `dconf` can, where it is installed.
    fn is_in_dconf(self) -> bool {
        let schemas = tool::output(Command::new("gsettings").args(["list-schemas", "--print-paths"]));
        let schemas = schemas.unwrap_or_default();
        let folder = schemas.lines().find_map(|line| line.strip_prefix(self.schema)?.strip_prefix(' '));
        let read = |folder: &str| tool::output(Command::new("dconf").arg("read").arg(folder.to_owned() + self.key));
        folder.is_some_and(|folder| read(folder).is_ok_and(|value| !value.is_empty()))
    }
}

impl Setting for GSetting {
    fn name(&self) -> String {
        format!("{} {}", self.schema, self.key)
    }

    fn read(&self) -> Result<Option<String>> {
        Ok(Some(self.get()?).filter(|value| self.default().as_ref() != Some(value) || self.is_in_dconf()))
    }

    fn write(&self, value: Option<&str>) -> Result<()> {
        tool::output(self.command(if value.is_some() { "set" } else { "reset" }).args(value))?;
        // With no session bus, `gsettings` stores nothing and still reports success.
        let now = self.read()?;
        if now.as_deref() == value || (now.is_none() && self.default().as_deref() == value) {
            return Ok(());
        }
        Err(Error::Failure(format!("cannot change {}; run this inside the desktop's session", self.name())))
    }

    fn default(&self) -> Option<String> {
        tool::output(self.command("get").env("GSETTINGS_BACKEND", "memory")).ok()
    }
}
