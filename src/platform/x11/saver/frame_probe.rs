//! Whether a window under GNOME's Xwayland is in view. Wayland's own windows cannot be seen from
//! there; but Mutter reports on each frame that a window announces (`_NET_WM_FRAME_TIMINGS`), and
//! gives no times for one that was hidden.

use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::sync::{ConnectionExt as _, Counter, Int64};
use x11rb::protocol::xproto::{Atom, AtomEnum, ClientMessageEvent, PropMode, Window};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::platform::x11::Request;

/// Behind the lock screen no frame is drawn, and so none is reported on.
const SILENCE: Duration = Duration::from_secs(2);
const ASK_AGAIN: Duration = Duration::from_secs(10);
/// What the protocol adds to the counter for a finished frame.
const FRAME: Int64 = Int64 { hi: 0, lo: 4 };

pub struct FrameProbe {
    window: Window,
    counter: Counter,
    report: Atom,
    asked: Option<Instant>,
    pub is_hidden: bool,
    /// Unlike `!is_hidden`, this is false until the first report.
    pub is_seen: bool,
}

impl FrameProbe {
    /// Call it before `window` is mapped. The atoms name the counters' property and the report's message type.
    pub fn new(server: &RustConnection, window: Window, [property, report]: [Atom; 2]) -> Request<Self> {
        server.sync_initialize(3, 1)?.reply()?;
        // The protocol requires two counters. The first is for resizing, and is not used.
        let counters = [server.generate_id()?, server.generate_id()?];
        for counter in counters {
            server.sync_create_counter(counter, Int64::default())?;
        }
        server.change_property32(PropMode::REPLACE, window, property, AtomEnum::CARDINAL, &counters)?;
        Ok(Self { window, counter: counters[1], report, asked: None, is_hidden: false, is_seen: false })
    }

    /// Announces a frame, unless the last is still to be reported on.
    pub fn take(&mut self, server: &RustConnection) -> Request<()> {
        self.is_hidden |= self.asked.is_some_and(|asked| asked.elapsed() > SILENCE);
        if self.asked.is_none_or(|asked| asked.elapsed() > ASK_AGAIN) {
            server.sync_change_counter(self.counter, FRAME)?;
            self.asked = Some(Instant::now());
        }
        Ok(())
    }

    /// For a window that is mapped again, whose last frame will never be reported on.
    pub fn forget_frame(&mut self) {
        self.asked = None;
    }

    pub fn handle_event(&mut self, message: &ClientMessageEvent) {
        if (message.window, message.type_) == (self.window, self.report) {
            let [_, _, presented, refresh_interval, _] = message.data.as_data32();
            self.asked = None;
            self.is_hidden = presented == 0 && refresh_interval == 0;
            self.is_seen = !self.is_hidden;
        }
    }
}
