//! A private X server, and a window of the program on it.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::image::{Image, PixelLayout};
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, Screen, WindowClass};
use x11rb::rust_connection::RustConnection;
use x11rb::xcb_ffi::XCBConnection;

use crate::process::{Process, eventually};
use crate::sandbox::Sandbox;

pub struct Server {
    pub process: Process,
    pub display: String,
}

impl Server {
    pub fn xvfb(size: &str) -> Self {
        Self::xvfb_at_depth(size, 24)
    }

    pub fn xvfb_at_depth(size: &str, depth: u8) -> Self {
        let mut xvfb = Command::new("Xvfb");
        Self::start(xvfb.args(["-screen", "0", &format!("{size}x{depth}"), "-dpi", "96"]))
    }

    /// A real Xorg, with RandR outputs DUMMY0 and DUMMY1 and modes `wide` (400x240) and `tall` (200x300).
    pub fn xorg(sandbox: &Sandbox) -> Self {
        sandbox.write(
            "xorg.conf",
            "Section \"Device\"\nIdentifier \"card\"\nDriver \"dummy\"\nVideoRam 32768\nEndSection\n\
             Section \"Screen\"\nIdentifier \"screen\"\nDevice \"card\"\nDefaultDepth 24\nEndSection\n\
             Section \"ServerFlags\"\nOption \"AutoAddDevices\" \"false\"\nOption \"AutoAddGPU\" \"false\"\nEndSection\n",
        );
        let mut xorg = Command::new("/usr/lib/xorg/Xorg");
        xorg.args("-config xorg.conf -logfile xorg.log -sharevts -novtswitch".split(' ')).current_dir(sandbox.path(""));
        let server = Self::start(&mut xorg);
        server.run("xrandr --newmode wide 7.8 400 420 440 500 240 244 248 260");
        server.run("xrandr --newmode tall 7.2 200 220 240 300 300 304 308 320");
        for (output, mode) in [("DUMMY0", "wide"), ("DUMMY1", "wide"), ("DUMMY1", "tall")] {
            server.run(&format!("xrandr --addmode {output} {mode}"));
        }
        server.run("xrandr --output DUMMY0 --mode wide --pos 0x0 --primary");
        server
    }

    fn start(server: &mut Command) -> Self {
        let flags = "-displayfd 1 -nolisten tcp -noreset -ac -extension GLX";
        let mut process = Process::start(server.args(flags.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(process.0.stdout.take().unwrap()).lines().next().expect("no X server").unwrap();
        Self { process, display: format!(":{number}") }
    }

    pub fn connect(&self) -> (RustConnection, Screen) {
        let (connection, screen) = x11rb::connect(Some(&self.display)).unwrap();
        let screen = connection.setup().roots[screen].clone();
        (connection, screen)
    }

    pub fn launch(&self, command: &mut Command) -> Process {
        Process::start(command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1"))
    }

    /// Returns once the window manager is ready.
    pub fn openbox(&self, sandbox: &Sandbox) -> Process {
        let manager = self.launch(sandbox.other("openbox", "--startup").arg("touch managed").stderr(Stdio::null()));
        eventually("openbox", || std::fs::remove_file(sandbox.path("managed")).ok());
        manager
    }

    /// `line` is split at spaces. Returns what it printed.
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split(' ');
        let output =
            Command::new(words.next().unwrap()).args(words).env("DISPLAY", &self.display).output().expect(line);
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn screenshot(&self) -> RgbImage {
        self.picture_of(self.connect().1.root)
    }

    fn picture_of(&self, window: u32) -> RgbImage {
        // libxcb receives a large reply much faster than x11rb's own unoptimised code does.
        let (server, screen) = XCBConnection::connect(Some(&CString::new(self.display.as_str()).unwrap())).unwrap();
        let screen = &server.setup().roots[screen];
        // The window may change its size between the two requests.
        eventually("a screenshot", || {
            let place = server.get_geometry(window).unwrap().reply().unwrap();
            let (shot, _) = Image::get(&server, window, 0, 0, place.width, place.height).ok()?;
            if place.depth == 24 {
                let mut rgb = vec![0; shot.data().len() / 4 * 3];
                copy_as_rgb(shot.data(), &mut rgb);
                return RgbImage::from_raw(place.width.into(), place.height.into(), rgb);
            }
            let visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
            let layout = PixelLayout::from_visual_type(
                *visuals.into_iter().find(|visual| visual.visual_id == screen.root_visual)?,
            )
            .ok()?;
            Some(RgbImage::from_fn(place.width.into(), place.height.into(), |x, y| {
                <[u16; 3]>::from(layout.decode(shot.get_pixel(x as u16, y as u16)))
                    .map(|level| (level >> 8) as u8)
                    .into()
            }))
        })
    }

    pub fn shows(&self, what: &str, accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        first_accepted(what, || self.screenshot(), accept)
    }

    /// A white window above all others, like a notification or a locker, until the connection is dropped.
    pub fn cover(&self, width: u16, height: u16) -> RustConnection {
        let (server, screen) = self.connect();
        let (window, look) = (
            server.generate_id().unwrap(),
            CreateWindowAux::new().background_pixel(screen.white_pixel).override_redirect(1),
        );
        server
            .create_window(0, window, screen.root, 0, 0, width, height, 0, WindowClass::INPUT_OUTPUT, 0, &look)
            .unwrap();
        server.map_window(window).unwrap().check().unwrap();
        server
    }
}

/// A plain loop, because tests poll the screen, and this build may share a dependency's unoptimised iterators.
fn copy_as_rgb(bgrx: &[u8], rgb: &mut [u8]) {
    let mut pixel = 0;
    while 4 * pixel < bgrx.len() {
        rgb[3 * pixel] = bgrx[4 * pixel + 2];
        rgb[3 * pixel + 1] = bgrx[4 * pixel + 1];
        rgb[3 * pixel + 2] = bgrx[4 * pixel];
        pixel += 1;
    }
}

/// The first screenshot that `accept` likes. The last one looked at is kept, under `what`, in `target/tmp`.
pub fn first_accepted(what: &str, take: impl Fn() -> RgbImage, mut accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
    let kept = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.png", what.replace(' ', "-")));
    let mut last = None;
    let found = crate::process::patiently(|| Some(last.insert(take()).clone()).filter(&mut accept));
    let _ = last.unwrap().save(&kept);
    found.unwrap_or_else(|| panic!("never saw: {what}; see {}", kept.display()))
}

pub struct Window {
    pub program: Process,
    pub server: Server,
    id: String,
}

impl Window {
    /// Starts the program without waiting for its window.
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let server = Server::xvfb("1920x1080");
        Self { program: server.launch(&mut sandbox.logged(arguments)), server, id: String::new() }
    }

    pub fn open(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut window = Self::start(sandbox, arguments);
        window.id = eventually("the window", || {
            Some(window.server.run("xdotool search --onlyvisible --name noisedrift")).filter(|id| !id.is_empty())
        });
        // There is no window manager to do this.
        window.server.run(&format!("xdotool windowfocus --sync {}", window.id));
        window
    }

    pub fn press(&self, keys: &str) {
        self.server.run(&format!("xdotool key {keys}"));
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.server.run(&format!("xdotool windowsize {} {width} {height}", self.id));
    }

    /// As minimising does.
    pub fn hidden(&self, meanwhile: impl FnOnce()) {
        self.server.run(&format!("xdotool windowunmap --sync {}", self.id));
        meanwhile();
        self.server.run(&format!("xdotool windowmap --sync {0} windowfocus --sync {0}", self.id));
    }

    pub fn screenshot(&self) -> RgbImage {
        self.server.picture_of(self.id.parse().unwrap())
    }

    pub fn shows(&self, what: &str, accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        first_accepted(what, || self.screenshot(), accept)
    }

    /// Waits for the program to end, and returns its exit code.
    pub fn closed(mut self) -> Option<i32> {
        self.program.ended()
    }
}
