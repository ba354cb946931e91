//! Running scripts in Plasma's shell, which is how its wallpaper is chosen.

use std::time::Duration;

use zbus::blocking::connection::Builder;

use super::bus::{Bus, Object};
use crate::error::{Context, Result};

const SHELL: Object = ["org.kde.plasmashell", "/PlasmaShell", "org.kde.PlasmaShell"];
/// The shell does not answer while it loads the desktop.
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct PlasmaShell(Bus);

impl PlasmaShell {
    /// `None` if it is not running.
    pub fn connect() -> Option<Self> {
        let connection = Builder::session().and_then(|bus| bus.method_timeout(TIMEOUT).build());
        Some(Self(Bus(connection.ok()?))).filter(|shell| shell.0.owner(SHELL[0]).is_some())
    }

    /// Returns what the script has printed.
    pub fn evaluate(&self, script: &str) -> Result<String> {
        self.0.call(SHELL, "evaluateScript", &script).context("Plasma's shell refuses a script")
    }
}
