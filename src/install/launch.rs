//! Making an installation take effect at once.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::Change;
use crate::error::{Context, Error, Result};
use crate::system::daemon::Daemon;

/// One that cannot work on this desktop has said so by then.
const TRIAL: Duration = Duration::from_millis(1500);
const TIMEOUT: Duration = Duration::from_secs(30);

/// Ends it on every display. `None` if it is not running.
pub fn stop(daemon: Daemon) -> Option<Change> {
    (!daemon.running_copies().is_empty()).then(|| Change {
        what: format!("end `noisedrift {}`", daemon.command()),
        make: Box::new(move || daemon.stop()),
    })
}

pub fn start(daemon: Daemon, program: &Path) -> Change {
    let program = program.to_owned();
    Change {
        what: format!("start `noisedrift {}`", daemon.command()),
        make: Box::new(move || launch(daemon, &program)),
    }
}

fn launch(daemon: Daemon, program: &Path) -> Result<()> {
    let failed = format!("cannot start `noisedrift {}`", daemon.command());
    let mut command = Command::new(program);
    command.arg(daemon.command()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // It must hold on to neither this folder nor this terminal.
    command.current_dir(program.ancestors().last().unwrap_or(program));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    keep_streams_from_children();
    let (mut child, started) = (command.spawn().context(&failed)?, Instant::now());
    while started.elapsed() < TRIAL || !daemon.is_running() {
        if child.try_wait().context(&failed)?.is_some_and(|status| !status.success()) || started.elapsed() > TIMEOUT {
            return Err(Error::Failure(format!("{failed}; run that to see why")));
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

/// A child inherits our streams whatever it is given as its own, and a script that reads them would wait for its end.
#[cfg(windows)]
#[expect(unsafe_code, reason = "Win32 is a C API")]
fn keep_streams_from_children() {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for stream in
        [std::io::stdin().as_raw_handle(), std::io::stdout().as_raw_handle(), std::io::stderr().as_raw_handle()]
    {
        // SAFETY: Windows checks the handle.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
