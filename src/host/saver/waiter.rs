//! Sleeping until the display has something to say, a signal comes, or it is time for a look round.

use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::error::{Context, Result};
use crate::system::interrupt::{self, CANNOT_CATCH};

const LONGEST_SLEEP: Timespec = Timespec { tv_sec: 0, tv_nsec: 250_000_000 };

pub struct Waiter {
    signals: UnixStream,
}

impl Waiter {
    pub fn new() -> Result<Self> {
        let (signals, writer) = UnixStream::pair().context(CANNOT_CATCH)?;
        for signal in interrupt::signals() {
            writer
                .try_clone()
                .and_then(|writer| signal_hook::low_level::pipe::register(signal, writer))
                .context(CANNOT_CATCH)?;
        }
        Ok(Self { signals })
    }

    /// Returns whether the display can be read.
    pub fn wait(&self, display: BorrowedFd) -> bool {
        let mut sources = [PollFd::new(&display, PollFlags::IN), PollFd::new(&self.signals, PollFlags::IN)];
        // An interrupted wait is only a short one.
        let _ = poll(&mut sources, Some(&LONGEST_SLEEP));
        !sources[0].revents().is_empty()
    }
}
