//! Other processes, and waiting for what they do.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::sandbox::Sandbox;

/// Only a limit for hangs: nothing here is a test of speed.
const TIMEOUT: Duration = Duration::from_secs(90);

/// Ends its process, and those that it started, when dropped.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.process_group(0).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    /// The program's own number, also if `tests/desktops/inside` runs it, as a child of `nsenter`.
    pub fn pid(&self) -> Pid {
        let started = Pid::from_child(&self.0);
        eventually("the program's start", || {
            let line = std::fs::read_to_string(format!("/proc/{started}/cmdline")).unwrap_or_default();
            match line.split('\0').collect::<Vec<_>>()[..] {
                ["nsenter", ..] => children_of(started).pop(),
                [_, script, ..] if script.ends_with("/inside") => None,
                _ => Some(started),
            }
        })
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }

    /// Waits for the end, and returns the exit code.
    pub fn ended(&mut self) -> Option<i32> {
        eventually("the program's end", || self.0.try_wait().unwrap()).code()
    }

    /// Whether a thread of this name is running, or waiting only for a core.
    pub fn has_busy_thread(&self, name: &str) -> bool {
        let mut threads = std::fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
        threads.any(|thread| {
            std::fs::read_to_string(thread.path().join("stat")).is_ok_and(|stat| stat.contains(&format!("({name}) R")))
        })
    }

    pub fn sleep_count(&self, prefix: &str) -> u64 {
        sleep_count_of(self.pid(), prefix)
    }

    pub fn children(&self) -> Vec<Pid> {
        children_of(self.pid())
    }

    /// A file of its folder in `/proc`.
    pub fn proc(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.pid())).unwrap()
    }
}

impl From<&Process> for Pid {
    fn from(process: &Process) -> Self {
        process.pid()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_running() {
            // Politely first, so that servers remove their sockets and hosts end their savers.
            let group = Pid::from_child(&self.0);
            let _ = kill_process_group(group, Signal::TERM);
            let started = Instant::now();
            while self.is_running() && started.elapsed() < Duration::from_secs(3) {
                pause(20);
            }
            if self.is_running() {
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
        let _ = self.0.wait();
    }
}

/// How often the threads whose names start so have gone to sleep.
pub fn sleep_count_of(process: Pid, prefix: &str) -> u64 {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let statuses = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("status")));
    let sleep_count = |status: String| {
        status.split_once("\nvoluntary_ctxt_switches:")?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    statuses.filter(|status| status.starts_with(&format!("Name:\t{prefix}"))).filter_map(sleep_count).sum()
}

/// The numbers of the processes that it has started.
pub fn children_of(process: Pid) -> Vec<Pid> {
    let parent = format!("\nPPid:\t{process}\n");
    let is_child = |folder: &std::fs::DirEntry| {
        std::fs::read_to_string(folder.path().join("status")).is_ok_and(|status| status.contains(&parent))
    };
    let children = std::fs::read_dir("/proc").unwrap().flatten().filter(is_child);
    children.filter_map(|folder| Pid::from_raw(folder.file_name().to_str()?.parse().ok()?)).collect()
}

pub fn pause(ms: u64) {
    std::thread::sleep(Duration::from_millis(ms));
}

pub fn patiently<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < TIMEOUT {
        if let Some(found) = probe() {
            return Some(found);
        }
        pause(50);
    }
    None
}

pub fn eventually<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    patiently(probe).unwrap_or_else(|| panic!("never saw: {what}"))
}

/// Runs it to a successful end, and returns what it printed.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {stdout}{stderr}");
    stdout
}

/// Root runs it as nobody: XScreenSaver and sway refuse root, and no folder is read-only for root.
pub fn unprivileged(sandbox: &Sandbox, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut command = sandbox.other(program, arguments);
    if rustix::process::geteuid().is_root() {
        const NOBODY: u32 = 65534;
        std::os::unix::fs::chown(sandbox.path(""), Some(NOBODY), None).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// A copy of the program that such a user can reach.
pub fn copy_of_program(sandbox: &Sandbox, name: &str) -> PathBuf {
    let copy = sandbox.path(name);
    std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
    // By another process: a file that one of our threads has open for writing cannot be run.
    output_of(Command::new("cp").arg(env!("CARGO_BIN_EXE_noisedrift")).arg(&copy));
    std::fs::set_permissions(&copy, std::fs::Permissions::from_mode(0o755)).unwrap();
    copy
}
