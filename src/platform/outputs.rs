//! What a desktop's event loop needs of the screensaver or the wallpaper.

use super::Place;
use super::main_thread::MainThreadQueue;
use super::monitor::Monitor;
use super::native::NativeWindow;
use super::wake::WakeDetector;
use crate::error::Result;

/// How often an event loop checks the things that send no event.
#[cfg(target_os = "linux")]
pub const POLL_INTERVAL: std::time::Duration = std::time::Duration::from_millis(250);

/// An output is one window that is drawn in, usually a monitor's. The event loop chooses each one's `id`.
pub trait Outputs {
    fn place(&self) -> Place;

    /// The output draws once [`Self::arrange`] has placed it.
    fn add(&mut self, id: u64, window: NativeWindow) -> Result<()>;

    /// The window is dropped when its current frame is done.
    fn remove(&mut self, id: u64);

    fn arrange(&mut self, monitors: Vec<(u64, Monitor)>);

    /// For desktops that say when a window is hidden. Wayland stops asking for frames instead.
    fn hide(&self, id: u64, is_hidden: bool);

    /// The desktop has lost the window's contents.
    fn expose(&self, id: u64);

    /// The desktop asks for the next frame. Returns whether the output was waiting for that.
    fn frame_wanted(&self, id: u64) -> bool;

    /// Where to report input.
    fn wake(&mut self) -> &mut WakeDetector;

    fn main_thread(&mut self) -> &mut MainThreadQueue;

    /// Call it after every batch of events, and a few times a second. Returns false when it is time to end.
    fn update(&mut self) -> Result<bool>;
}
