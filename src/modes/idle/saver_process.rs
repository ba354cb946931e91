//! The screensaver as a child of `idle`, which kills it if it hangs.
//!
//! A desktop tells `idle` that there was input, but not what kind, and a working saver ignores a mouse that moves by a
//! few pixels. So after input `idle` pings the saver over its standard input. The saver answers from the loop that
//! handles input, and is killed if it has neither answered nor ended within a second.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::system::note;

/// Set for a saver whose standard input is a socket that carries pings.
const PING_VARIABLE: &str = "NOISEDRIFT_PINGS_ON_STDIN";
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// How long to wait for the saver's end after each of SIGTERM and SIGKILL.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// The process is ended when this is dropped.
pub struct SaverProcess {
    child: Child,
    socket: UnixStream,
    /// When the ping that has no answer yet was sent.
    pinged: Option<Instant>,
}

impl SaverProcess {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let (socket, childs_end) = UnixStream::pair()?;
        socket.set_nonblocking(true).and(childs_end.set_nonblocking(true))?;
        let child = command.env(PING_VARIABLE, "1").stdin(OwnedFd::from(childs_end)).spawn()?;
        Ok(Self { child, socket, pinged: None })
    }

    pub fn has_unanswered_ping(&self) -> bool {
        self.pinged.is_some()
    }

    /// Returns false once the saver has ended, or has been killed for not answering.
    pub fn supervise(&mut self, had_input: bool) -> bool {
        match self.child.try_wait() {
            Ok(None) => {}
            Ok(Some(status)) if !status.success() => {
                note(format_args!("the screensaver failed ({status}), and will be tried again"));
                return false;
            }
            _ => return false,
        }
        if self.socket.read(&mut [0]).is_ok_and(|count| count > 0) {
            self.pinged = None;
        }
        match self.pinged {
            Some(sent) if sent.elapsed() >= PING_TIMEOUT => {
                let _ = self.child.kill();
                note("the screensaver did not respond to input within a second, and was killed");
                return false;
            }
            None if had_input => {
                // A ping that cannot be sent gets no answer, which has the right effect.
                let _ = self.socket.write(&[0]);
                self.pinged = Some(Instant::now());
            }
            _ => {}
        }
        true
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for SaverProcess {
    /// Never waits without a limit: a process that is stuck in a driver may outlive even SIGKILL.
    fn drop(&mut self) {
        for signal in [Signal::TERM, Signal::KILL] {
            // Once it has been waited for, its process id may belong to another process.
            if self.is_running() {
                let _ = kill_process(Pid::from_child(&self.child), signal);
            }
            let sent = Instant::now();
            while self.is_running() && sent.elapsed() < EXIT_TIMEOUT {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
}

/// The saver calls this in each turn of its input loop. It does nothing unless `idle` started this process.
pub fn answer_ping() {
    static SOCKET: LazyLock<Option<UnixStream>> = LazyLock::new(|| {
        std::env::var_os(PING_VARIABLE)?;
        io::stdin().as_fd().try_clone_to_owned().ok().map(UnixStream::from)
    });
    if let Some(mut socket) = SOCKET.as_ref()
        && socket.read(&mut [0]).is_ok_and(|count| count > 0)
    {
        let _ = socket.write(&[0]);
    }
}
