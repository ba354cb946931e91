//! Keeping the display on by resetting the X server's idle time, which holds off DPMS and the desktops' savers alike.

use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use x11rb::protocol::xproto::{ConnectionExt, ScreenSaver};

use crate::error::{Context, Result};
use crate::system::threads;

const RESET_INTERVAL: Duration = Duration::from_secs(1);
/// XScreenSaver keeps its own idle time, of a minute at the least.
const RESETS_PER_DEACTIVATION: u32 = 30;

/// It lasts until the sender is dropped.
pub fn hold() -> Result<Sender<()>> {
    let ((server, _), (running, ended)) = (x11rb::connect(None).context("no X display")?, channel());
    let reset = move || {
        for count in 0u32.. {
            let _ = server.force_screen_saver(ScreenSaver::RESET).map(|request| request.check());
            if count.is_multiple_of(RESETS_PER_DEACTIVATION) {
                let mut command = Command::new("xscreensaver-command");
                let _ = command.arg("-deactivate").stdout(Stdio::null()).stderr(Stdio::null()).status();
            }
            if ended.recv_timeout(RESET_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    };
    threads::spawn("awake", reset)?;
    Ok(running)
}
