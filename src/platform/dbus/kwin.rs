//! Where KWin's windows are. It keeps its protocol for that from ordinary programs, but runs their scripts.

use std::sync::{Arc, Mutex};

use super::bus::{Bus, Object};
use crate::error::{Context, Result};
use crate::platform::monitor::Obstacle;
use crate::sync::lock;
use crate::system::files;

const SCRIPTING: Object = ["org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting"];
const NAME: &str = "noisedrift-wallpaper";

/// The script is unloaded when this is dropped.
pub struct WindowTracker {
    bus: Bus,
    obstacles: Arc<Mutex<Vec<Obstacle>>>,
    _script: tempfile::TempDir,
}

struct Recipient(Arc<Mutex<Vec<Obstacle>>>);

#[zbus::interface(name = "org.noisedrift.Wallpaper")]
impl Recipient {
    fn windows(&self, json: &str) {
        *lock(&self.0) = serde_json::from_str(json).unwrap_or_default();
    }
}

impl WindowTracker {
    pub fn start() -> Result<Self> {
        const REFUSED: &str = "KWin takes no script";
        let (bus, obstacles) = (Bus::session()?, Arc::<Mutex<_>>::default());
        bus.0.object_server().at("/", Recipient(obstacles.clone())).context(REFUSED)?;
        let folder = tempfile::tempdir_in(dirs::runtime_dir().unwrap_or_else(std::env::temp_dir)).context(REFUSED)?;
        let (path, recipient) = (folder.path().join("script.js"), serde_json::json!(bus.0.unique_name()));
        let constants = format!("const RECIPIENT = {recipient}, OWN_PROCESS = {};\n", std::process::id());
        files::write(&path, constants + include_str!("kwin.js"))?;
        // An earlier run that was killed may have left its script loaded.
        bus.call::<bool>(SCRIPTING, "unloadScript", &NAME).context(REFUSED)?;
        bus.call::<i32>(SCRIPTING, "loadScript", &(path.to_string_lossy(), NAME)).context(REFUSED)?;
        bus.call::<()>(SCRIPTING, "start", &()).context(REFUSED)?;
        Ok(Self { bus, obstacles, _script: folder })
    }

    pub fn obstacles(&self) -> Vec<Obstacle> {
        lock(&self.obstacles).clone()
    }
}

impl Drop for WindowTracker {
    fn drop(&mut self) {
        let _ = self.bus.call::<bool>(SCRIPTING, "unloadScript", &NAME);
    }
}
