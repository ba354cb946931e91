//! Keeping the display on, and screensavers off, during a talk.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "macos.rs")]
mod system;

use std::sync::Arc;

use winit::window::Window;

use crate::system::note;

/// The display may sleep again once this is dropped.
pub struct Awake {
    _hold: Option<system::Hold>,
}

impl Awake {
    /// A desktop that refuses is no reason not to begin.
    pub fn keep(window: &Arc<Window>) -> Self {
        let refused = |error| note(format_args!("the display may go to sleep: {error}"));
        Self { _hold: system::Hold::take(window).map_err(refused).ok() }
    }
}
