//! A private X server, and a window of the program on it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::sandbox::Sandbox;

/// Only a limit for hangs: nothing here is a test of speed.
const PATIENCE: Duration = Duration::from_secs(90);

/// Ends its process when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "never saw: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub struct Window {
    program: Process,
    _server: Process,
    display: String,
    id: String,
}

impl Window {
    /// Starts the program without waiting for its window.
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let flags = "-displayfd 1 -screen 0 1920x1080x24 -dpi 96 -nolisten tcp -noreset -extension GLX";
        let mut server = Command::new("Xvfb")
            .args(flags.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(Process)
            .expect("Xvfb");
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let program = sandbox
            .command(arguments)
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .spawn()
            .map(Process)
            .unwrap();
        Self { program, _server: server, display, id: String::new() }
    }

    pub fn open(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut window = Self::start(sandbox, arguments);
        window.id = eventually("the window", || {
            Some(window.xdotool("search --onlyvisible --name noisedrift")).filter(|id| !id.is_empty())
        });
        // There is no window manager to do this.
        window.xdotool(&format!("windowfocus --sync {}", window.id));
        window
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output =
            Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output().expect("xdotool");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.xdotool(&format!("windowsize {} {width} {height}", self.id));
    }

    pub fn screenshot(&self) -> RgbImage {
        let (server, _) = x11rb::connect(Some(&self.display)).unwrap();
        let id = self.id.parse().unwrap();
        let place = server.get_geometry(id).unwrap().reply().unwrap();
        let shot =
            server.get_image(ImageFormat::Z_PIXMAP, id, 0, 0, place.width, place.height, !0).unwrap().reply().unwrap();
        let rgb = shot.data.as_chunks().0.iter().flat_map(|&[blue, green, red, _]| [red, green, blue]).collect();
        RgbImage::from_raw(place.width.into(), place.height.into(), rgb).unwrap()
    }

    /// The first screenshot that `accept` likes.
    pub fn shows(&self, what: &str, mut accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        eventually(what, || Some(self.screenshot()).filter(&mut accept))
    }

    /// Waits for the program to end, and returns its exit code.
    pub fn closed(mut self) -> Option<i32> {
        eventually("the program's end", || self.program.0.try_wait().unwrap()).code()
    }
}
