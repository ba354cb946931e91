//! Runs the window's logic in tests without a display, with a temporary folder of settings and a simulated clock.

pub use std::time::{Duration, Instant};

pub use crate::backend::tests::{with_gpu, without_gpu};
pub use crate::backend::{Backends, Kind};
pub use crate::editor::{Command, Controls, EditCommand, When};
pub use crate::engine::{FrameSource, Gap, Offscreen, Player, State};
pub use crate::frame::View;
pub use crate::mode::Mode;
pub use crate::picture::Pixels;
use crate::picture::tests::finished;
pub use crate::playback::{Director, Flags, UserFiles};
pub use crate::render::{Form, Kernel};
pub use crate::settings::{Key, Settings, SettingsFile, Sources, Value, keys};
pub use crate::timing::Clock;

pub const CANVAS: [u32; 2] = [320, 180];

/// A folder of settings and scenes.
pub struct Home {
    pub folder: tempfile::TempDir,
}

impl Home {
    pub fn new(scenes: &[(&str, &str)]) -> Self {
        let home = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::create_dir(home.file().scenes()).unwrap();
        scenes.iter().for_each(|(name, text)| home.write(name, text));
        home
    }

    pub fn file(&self) -> SettingsFile {
        SettingsFile { path: self.folder.path().join("config.toml") }
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.file().scenes().join(name), text).unwrap();
    }

    /// The values in the settings file, as a window with no flags would have them.
    pub fn settings(&self) -> Settings {
        Sources::new(self.file().load().unwrap(), Mode::Window).settings()
    }

    pub fn director(&self, mode: Mode, flags: Flags) -> Director {
        let flags = Flags { files: UserFiles { settings: Some(self.file()) }, ..flags };
        Director::new(mode, flags, self.file().load().ok(), Run::START).unwrap()
    }

    pub fn run(&self, backends: Backends, flags: Flags) -> Run {
        Run::directed(backends, Some(Kind::Cpu), self.director(Mode::Window, flags))
    }
}

pub fn showing(scene: impl AsRef<std::ffi::OsStr>) -> Flags {
    Flags::default().with(keys::SCENE, Some(Value::text(scene)))
}

pub fn set_number(key: &'static Key, number: f64) -> EditCommand {
    EditCommand::Set(key, Some(Value::Number(number)))
}

/// A window's frames, on a simulated clock.
pub struct Run {
    pub player: Player,
    pub controls: Controls,
    pub state: State,
    pub now: Instant,
}

impl Run {
    pub const START: f64 = 5.0;

    pub fn new(backends: Backends, wanted: Option<Kind>) -> Self {
        Self::directed(backends, wanted, Director::new(Mode::Window, showing("warp"), None, Self::START).unwrap())
    }

    pub fn directed(backends: Backends, wanted: Option<Kind>, director: Director) -> Self {
        let (policy, controls) = (director.mode().policy(), Controls::new(director));
        let state =
            State::new(policy, controls.editor.director.showing(), Clock::new(Self::START), wanted, Kernel::Folded);
        Self { player: Player::new(backends).unwrap(), controls, state, now: Instant::now() }
    }

    pub fn frame(&mut self) -> bool {
        self.now += Duration::from_micros(16_667);
        self.state.clock.tick(self.now);
        self.controls.tick(&mut self.state, &mut self.player, self.now).unwrap();
        self.advance()
    }

    pub fn advance(&mut self) -> bool {
        let is_fresh = self.player.advance(&mut self.state, self.now, View::whole(CANVAS), 0.0).unwrap();
        self.player.gpu().map(|gpu| gpu.submit());
        self.player.use_gap(&mut self.state, Gap { now: self.now, ms: 10.0, frame_ms: 1.0 }).unwrap();
        is_fresh
    }

    pub fn picture(&self) -> Pixels {
        finished(self.player.gpu(), self.player.picture().unwrap())
    }

    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn next_picture(&mut self) -> Pixels {
        self.until(Self::frame);
        self.picture()
    }

    pub fn apply(&mut self, command: Command) {
        self.controls.apply(&mut self.state, &self.player, self.now, command);
    }

    /// Waits for what the command does on the disk.
    pub fn direct(&mut self, command: EditCommand) {
        self.apply(Command::Edit(command));
        self.finish();
    }

    pub fn finish(&mut self) {
        self.controls.editor.finish(When { now: self.now, clock: self.state.clock.time() });
    }

    pub fn director(&self) -> &Director {
        &self.controls.editor.director
    }

    /// Lets saved files be noticed and compiled and fades end, and returns the middle pixel after that.
    pub fn settle(&mut self) -> [u8; 3] {
        for _ in 0..4 {
            self.now += Duration::from_secs(1);
            self.frame();
            self.finish();
        }
        self.until(|run| run.player.backends.prepare(&run.state.showing.scene, run.player.lane.pane.method).unwrap());
        for _ in 0..4 {
            self.now += Duration::from_secs(1);
            self.player.lane.pane.collect(true).unwrap();
            self.until(|run| !run.frame() || run.player.picture().unwrap().picture.form() == Form::Finished);
        }
        let pixels = self.picture();
        Pixels::unpack(pixels.values[pixels.values.len() / 2])
    }

    pub fn notice(&self) -> Option<String> {
        self.state.notice(self.now).map(String::from)
    }

    pub fn problem(&self) -> Option<String> {
        self.director().problem().map(ToString::to_string)
    }
}
