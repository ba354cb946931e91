//! Sleeping until the display has an event, a signal arrives, another thread asks, or a timeout passes.

use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use smithay_client_toolkit::reexports::client::EventQueue;
use smithay_client_toolkit::reexports::client::backend::WaylandError;

use super::ENDED;
use crate::error::{Context, Result};
use crate::system::interrupt::{self, CANNOT_CATCH};

pub struct Waiter {
    receiver: UnixStream,
    sender: UnixStream,
}

impl Waiter {
    pub fn new() -> Result<Self> {
        let (receiver, sender) = UnixStream::pair().context(CANNOT_CATCH)?;
        receiver.set_nonblocking(true).and(sender.set_nonblocking(true)).context(CANNOT_CATCH)?;
        let waiter = Self { receiver, sender };
        interrupt::signals().try_for_each(|signal| waiter.wake_on(signal))?;
        Ok(waiter)
    }

    pub fn wake_on(&self, signal: std::ffi::c_int) -> Result<()> {
        let sender = self.sender.try_clone();
        sender.and_then(|sender| signal_hook::low_level::pipe::register(signal, sender)).map(drop).context(CANNOT_CATCH)
    }

    /// Calling it, on any thread, ends the present or the next wait.
    pub fn waker(&self) -> Result<impl Fn() + Send + Sync + use<>> {
        let sender = self.sender.try_clone().context(CANNOT_CATCH)?;
        Ok(move || drop((&sender).write(&[0])))
    }

    /// Returns whether the display can be read.
    pub fn wait(&self, display: Option<BorrowedFd>, longest: Duration) -> bool {
        let mut sources = vec![PollFd::new(&self.receiver, PollFlags::IN)];
        sources.extend(display.map(|display| PollFd::from_borrowed_fd(display, PollFlags::IN)));
        // If a signal interrupts the wait, the caller simply polls early.
        let _ = poll(&mut sources, Timespec::try_from(longest).ok().as_ref());
        let _ = (&self.receiver).read(&mut [0; 64]);
        sources.get(1).is_some_and(|display| !display.revents().is_empty())
    }

    /// Sends what is waiting, and then waits for events and reads them into the queue.
    pub fn wait_for_wayland<T>(&self, queue: &EventQueue<T>, longest: Duration) -> Result<()> {
        let unless_busy = |outcome| match outcome {
            Err(WaylandError::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => Ok(()),
            outcome => outcome.context(ENDED),
        };
        unless_busy(queue.flush())?;
        let reading = queue.prepare_read().filter(|reading| self.wait(Some(reading.connection_fd()), longest));
        reading.map_or(Ok(()), |reading| unless_busy(reading.read().map(drop)))
    }
}
