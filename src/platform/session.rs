//! Noticing the end of the desktop's session, in a process that has no window.

use crate::error::Result;

/// Holds a connection to the display. Windows and macOS end a session's processes themselves.
pub struct Session(Box<dyn Fn() -> Result<()>>);

impl Session {
    /// Fails where there is no display.
    #[cfg(target_os = "linux")]
    pub fn join() -> Result<Self> {
        use smithay_client_toolkit::reexports::client::backend::WaylandError;
        use x11rb::connection::Connection as _;

        use super::ENDED;
        use crate::error::Context;

        if !crate::system::display::is_wayland()? {
            let (server, _) = x11rb::connect(None).context("there is no X display")?;
            return Ok(Self(Box::new(move || server.poll_for_event().map(drop).context(ENDED))));
        }
        let compositor = smithay_client_toolkit::reexports::client::Connection::connect_to_env();
        let compositor = compositor.context("there is no Wayland display")?;
        Ok(Self(Box::new(move || match compositor.prepare_read().map(|reading| reading.read()) {
            Some(Err(WaylandError::Io(error))) if error.kind() == std::io::ErrorKind::WouldBlock => Ok(()),
            outcome => outcome.transpose().map(drop).context(ENDED),
        })))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn join() -> Result<Self> {
        Ok(Self(Box::new(|| Ok(()))))
    }

    /// Fails once the session has ended. It does not wait.
    pub fn check(&self) -> Result<()> {
        self.0()
    }
}
