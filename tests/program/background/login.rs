//! A whole Plasma 6 or GNOME 48 desktop, run by the scripts in `tests/desktops`.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, TryLockError};

use image::RgbImage;
use rustix::process::Pid;

use super::Session;
use crate::desktop::Server;
use crate::process::{Process, children_of, copy_of_program, eventually, output_of, patiently, pause};
use crate::sandbox::Sandbox;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/desktops");

/// A desktop that draws in software needs about one core, so only two run at a time.
static TURNS: [Mutex<()>; 2] = [const { Mutex::new(()) }; 2];

pub struct Login {
    pub session: Process,
    /// Shows the desktop, and takes its input.
    pub server: Server,
    /// `home` in it is the home folder, and `bin` is `/usr/local/bin`, which holds the program.
    pub folder: Sandbox,
    desktop: &'static str,
    monitors: u32,
    monitor_size: [u32; 2],
    has_driver: bool,
    _turn: MutexGuard<'static, ()>,
}

impl Login {
    /// Logs in to `plasma` or `gnome` with an empty home folder. The monitors lie side by side.
    pub fn new(desktop: &'static str, monitors: u32) -> Self {
        Self::with_monitor_size(desktop, monitors, [800, 500])
    }

    pub fn with_monitor_size(desktop: &'static str, monitors: u32, monitor_size: [u32; 2]) -> Self {
        let _turn = wait_for_turn();
        let [width, height] = monitor_size;
        let (folder, server) = (Sandbox::new(), Server::xvfb(&format!("{}x{height}", width * monitors)));
        server.run("xset s off");
        copy_of_program(&folder, "bin/noisedrift");
        let session = start_session(desktop, monitors, monitor_size, &folder, &server);
        Self { session, server, folder, desktop, monitors, monitor_size, has_driver: true, _turn }
    }

    /// The root has Mesa's software OpenGL. This hides it from our program when a test starts that.
    pub fn without_driver(mut self) -> Self {
        self.has_driver = false;
        self
    }

    /// Logs out as the user would, and in again with the same home folder.
    pub fn log_in_again(&mut self) {
        let log_out = match self.desktop {
            "gnome" => ("gnome-session-quit", "--no-prompt"),
            _ => ("gdbus", "call --session -d org.kde.Shutdown -o /Shutdown -m org.kde.Shutdown.logout"),
        };
        // The session may end before the command does.
        let _ = self.other(log_out.0, log_out.1).output();
        self.session.ended();
        self.session = start_session(self.desktop, self.monitors, self.monitor_size, &self.folder, &self.server);
    }

    /// Any program, run as the user. `arguments` are split at spaces.
    pub fn other(&self, program: &str, arguments: &str) -> Command {
        let mut command = inside(&self.folder, &[]);
        command.arg(program).args(arguments.split_whitespace());
        command
    }

    /// Runs a shell script as the user to a successful end, and returns what it printed.
    pub fn shell(&self, script: &str) -> String {
        output_of(self.other("bash", "-ec").arg(script)).trim().into()
    }

    /// The system's files are read-only, but root can mount over them for this session.
    pub fn shell_as_root(&self, script: &str) {
        output_of(inside(&self.folder, &["--root"]).args(["bash", "-ec", script]));
    }

    pub fn home(&self, name: &str) -> PathBuf {
        self.folder.path("home").join(name)
    }

    /// What the desktop has printed since the last login.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder.path("session.log")).unwrap()).into()
    }

    /// The session's processes whose command lines, joined with spaces, contain `text`.
    pub fn processes(&self, text: &str) -> Vec<Pid> {
        let namespace = |pid: Pid| std::fs::read_link(format!("/proc/{pid}/ns/pid")).ok();
        let ours = children_of(self.session.pid()).pop().and_then(namespace);
        let has_text = |pid: Pid| {
            std::fs::read_to_string(format!("/proc/{pid}/cmdline"))
                .is_ok_and(|line| line.replace('\0', " ").contains(text))
        };
        let all = std::fs::read_dir("/proc").unwrap().flatten();
        let all = all.filter_map(|folder| Pid::from_raw(folder.file_name().to_str()?.parse().ok()?));
        all.filter(|&pid| namespace(pid) == ours && has_text(pid)).collect()
    }

    /// Sends input with xdotool's commands, such as `key super+d` or `mousemove 10 10 click 1`.
    pub fn input(&self, commands: &str) {
        self.server.run(&format!("xdotool {commands}"));
    }
}

impl Session for Login {
    fn name(&self) -> &str {
        self.desktop
    }

    fn command(&self, arguments: &str) -> Command {
        let setting = if self.has_driver { "" } else { "WGPU_BACKEND=noop" };
        self.other("env", &format!("{setting} noisedrift {arguments}"))
    }

    fn screenshot(&self) -> RgbImage {
        self.server.screenshot()
    }

    fn press(&self) {
        self.input("key Shift_L");
    }

    fn maximise(&self) {
        self.input(if self.desktop == "gnome" { "key super+Up" } else { "key super+Prior" });
    }

    fn saver_log(&self) -> String {
        self.folder.text("home/.local/state/noisedrift/saver.log")
    }
}

impl Drop for Login {
    fn drop(&mut self) {
        let kept = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.log", self.desktop));
        if std::thread::panicking() && std::fs::copy(self.folder.path("session.log"), &kept).is_ok() {
            eprintln!("the desktop's messages are in {}", kept.display());
        }
    }
}

fn wait_for_turn() -> MutexGuard<'static, ()> {
    loop {
        for turn in &TURNS {
            match turn.try_lock() {
                Ok(turn) => return turn,
                Err(TryLockError::Poisoned(after_a_failure)) => return after_a_failure.into_inner(),
                Err(TryLockError::WouldBlock) => pause(100),
            }
        }
    }
}

fn inside(folder: &Sandbox, flags: &[&str]) -> Command {
    let mut command = Command::new(format!("{SCRIPTS}/inside"));
    command.args(flags).arg(folder.path(""));
    command
}

fn start_session(
    desktop: &str,
    monitors: u32,
    [width, height]: [u32; 2],
    folder: &Sandbox,
    server: &Server,
) -> Process {
    let log = File::create(folder.path("session.log")).unwrap();
    let _ = std::fs::remove_file(folder.path("pid"));
    let mut login = Command::new(format!("{SCRIPTS}/login"));
    login.arg(desktop).arg(folder.path("")).args([format!("{width}x{height}"), monitors.to_string()]);
    let mut session = server.launch(login.stdout(log.try_clone().unwrap()).stderr(log));
    let has_started = patiently(|| {
        // Commands work once the desktop has run its autostart programs.
        let has_started = inside(folder, &[]).arg("true").output().unwrap().status.success();
        (has_started || !session.is_running()).then_some(has_started)
    });
    assert_eq!(has_started, Some(true), "{desktop} did not start: {}", folder.text("session.log"));
    if desktop == "gnome" {
        eventually("GNOME Shell", || folder.text("session.log").contains("GNOME Shell started").then_some(()));
    } else {
        output_of(inside(folder, &[]).args("gdbus wait --session --timeout 90 org.kde.plasmashell".split(' ')));
    }
    // A nested desktop ignores input until the pointer has entered it.
    server.run("xdotool mousemove 399 299 mousemove 400 300");
    session
}
