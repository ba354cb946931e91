//! Whether a window under Xwayland is in view. Wayland's own windows cannot be seen from there; but
//! when the compositor stops asking for a window's frames, Xwayland slows its refresh to once a second.

use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::present::{CompleteKind, CompleteNotifyEvent, ConnectionExt as _, EventMask};
use x11rb::protocol::xproto::Window;
use x11rb::rust_connection::RustConnection;

use super::Request;

const SLOW: Duration = Duration::from_millis(700);

pub struct Pulse {
    window: Window,
    asked: Option<Instant>,
    pub is_slow: bool,
}

impl Pulse {
    pub fn new(server: &RustConnection, window: Window) -> Request<Self> {
        server.present_select_input(server.generate_id()?, window, EventMask::COMPLETE_NOTIFY)?;
        Ok(Self { window, asked: None, is_slow: false })
    }

    /// Asks to be told of the next refresh, unless that question is still open.
    pub fn take(&mut self, server: &RustConnection) -> Request<()> {
        match self.asked {
            Some(asked) => self.is_slow |= asked.elapsed() > SLOW,
            None => {
                server.present_notify_msc(self.window, 0, 0, 1, 0)?;
                server.flush()?;
                self.asked = Some(Instant::now());
            }
        }
        Ok(())
    }

    pub fn hear(&mut self, server: &RustConnection, event: &CompleteNotifyEvent) -> Request<()> {
        let is_ours = event.window == self.window && event.kind == CompleteKind::NOTIFY_MSC;
        let Some(asked) = self.asked.take_if(|_| is_ours) else { return Ok(()) };
        self.is_slow = asked.elapsed() > SLOW;
        // At once, so that the next answer takes a whole second if nothing has changed.
        if self.is_slow { self.take(server) } else { Ok(()) }
    }
}
