//! Runs the program in a folder of its own, with no display and none of the user's settings.

use std::path::PathBuf;
use std::process::Command;

use image::RgbImage;

pub struct Sandbox {
    folder: tempfile::TempDir,
    environment: Vec<(&'static str, String)>,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    /// As on a machine with no graphics driver at all.
    pub fn without_driver() -> Self {
        Self::new().with("WGPU_BACKEND", "noop")
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.environment.push((name, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Empty if there is no such file.
    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&std::fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.other(env!("CARGO_BIN_EXE_noisedrift"), arguments)
    }

    /// Its messages go to the file `stderr`.
    pub fn logged(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.stderr(std::fs::File::create(self.path("stderr")).unwrap());
        command
    }

    /// Any program, in the same surroundings.
    pub fn other(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "XSCREENSAVER_WINDOW", "SWAYSOCK", "XDG_CURRENT_DESKTOP"] {
            command.env_remove(name);
        }
        for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "HOME"] {
            command.env(name, self.folder.path());
        }
        for name in ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"] {
            command.env(name, self.bus_address());
        }
        command.envs(self.environment.iter().cloned());
        command
    }

    /// Nothing is there until a test starts a bus.
    pub fn bus_address(&self) -> String {
        format!("unix:path={}", self.path("bus").display())
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(0), "{arguments}: {}", outcome.stderr);
        outcome
    }
}

/// At 1080p a reference frame of this takes several seconds.
pub const HEAVY: &str = "field = [{name = 'a', octaves = 12}, {name = 'b', octaves = 12, warp.x = 'a'}, {octaves = 12, warp.x = 'b'}, \
    {octaves = 12, warp.x = 'b'}, {octaves = 12, warp.x = 'b'}, {octaves = 12, warp.x = 'b'}, {octaves = 12, warp.x = 'b'}, {octaves = 12, warp.x = 'b'}]";

/// The largest difference in any channel of any pixel.
pub fn largest_difference(a: &RgbImage, b: &RgbImage) -> u8 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}
