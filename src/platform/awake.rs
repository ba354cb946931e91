//! Keeping the display on, and screensavers off, during a talk.

use std::sync::Arc;

use winit::window::Window;

#[cfg(not(any(target_os = "linux", windows)))]
use super::macos::awake::Hold;
#[cfg(target_os = "linux")]
use super::wayland::awake::Hold;
#[cfg(windows)]
use super::windows::awake::Hold;
use crate::system::note;

/// The display may sleep again once this is dropped.
pub struct Awake {
    _hold: Option<Hold>,
}

impl Awake {
    /// If the desktop refuses, the talk still begins, with a warning.
    pub fn keep(window: &Arc<Window>) -> Self {
        let refused = |error| note(format_args!("the display may go to sleep: {error}"));
        Self { _hold: Hold::take(window).map_err(refused).ok() }
    }
}
