use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;
use crate::desktop::Server;
use crate::process::{Process, eventually, output_of, pause};

const DESKTOP: &str = r"HKCU\Control Panel\Desktop";
const DRIVE: &str = "prefix/drive_c";

/// A Wine prefix with the unpacked zip beside it. Dropping it ends all its programs.
struct Wine<'a> {
    sandbox: &'a Sandbox,
    server: Server,
    _manager: Process,
}

impl<'a> Wine<'a> {
    fn start(sandbox: &'a Sandbox) -> Self {
        let program = std::env::var("NOISEDRIFT_WINDOWS_PROGRAM").expect("tests/run builds and names it");
        // Compressing a debug build takes long.
        let archive =
            output_of(Command::new("packaging/windows-zip").arg(program).arg(sandbox.path("")).env("ZIPOPT", "-0"));
        output_of(sandbox.other("unzip", "-q").arg(archive.trim()));
        sandbox.write("random.c", include_str!("random.c"));
        sandbox.write("host.c", include_str!("preview-host.c"));
        sandbox.write("explorer.c", include_str!("explorer.c"));
        sandbox.write("powrprof.c", include_str!("powrprof.c"));
        sandbox.write("lock-screen.c", include_str!("lock-screen.c"));
        for arguments in [
            "-o host.exe host.c",
            "-o desktop.exe explorer.c -lgdi32",
            "-shared -o bcryptprimitives.dll random.c",
            "-shared -o powrprof.dll powrprof.c",
            "-shared -o windows.dll lock-screen.c -lshlwapi -lruntimeobject",
        ] {
            output_of(&mut sandbox.other("x86_64-w64-mingw32-gcc", arguments));
        }
        let server = Server::xvfb("640x480");
        let wine = Self { _manager: server.launch(&mut sandbox.other("openbox", "")), sandbox, server };
        assert_eq!(wine.launch("wineboot --init").ended(), Some(0));
        // For the copies that `install` makes too.
        for library in ["bcryptprimitives.dll", "windows.dll"] {
            std::fs::rename(sandbox.path(library), sandbox.path(DRIVE).join("windows/system32").join(library)).unwrap();
        }
        wine
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.sandbox.other(program, arguments);
        command
            .env("WINEPREFIX", self.sandbox.path("prefix"))
            .env("WINEDEBUG", "-all")
            .env("DISPLAY", &self.server.display);
        // No prompts for .NET or a browser, and no entries in the desktop's menus.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=;powrprof=b");
        command
    }

    fn launch(&self, arguments: &str) -> Process {
        Process::start(&mut self.command("wine", arguments))
    }

    fn output(&self, arguments: &str) -> String {
        self.output_of(&mut self.command("wine", arguments))
    }

    /// Through a file: Wine's services would hold a pipe open.
    fn output_of(&self, command: &mut Command) -> String {
        let file = std::fs::File::create(self.sandbox.path("stdout")).unwrap();
        let errors = std::fs::File::create(self.sandbox.path("stderr")).unwrap();
        let code = Process::start(command.stdout(file).stderr(errors)).ended();
        assert_eq!(code, Some(0), "{} {}{command:?}", self.sandbox.text("stderr"), self.sandbox.text("stdout"));
        self.sandbox.text("stdout")
    }

    /// Runs our program on a machine whose display goes off after that many seconds.
    fn with_display_timeout(&self, seconds: u32, arguments: &str) -> String {
        let mut command = self.command("wine", arguments);
        command.env("WINEDLLOVERRIDES", "powrprof=n").env("WGPU_BACKEND", "noop");
        self.output_of(command.env("DISPLAY_TIMEOUT", seconds.to_string()))
    }

    fn install(&self, display_timeout: u32) -> String {
        self.with_display_timeout(display_timeout, "noisedrift.exe install")
    }

    fn in_app_data(&self, name: &str) -> PathBuf {
        let mut users = self.sandbox.path(DRIVE).join("users").read_dir().unwrap().flatten();
        users.find(|user| user.file_name() != "Public").unwrap().path().join("AppData").join(name)
    }

    /// The desktop's registry values whose names contain `part`, each as `name=value;`.
    fn desktop_values(&self, part: &str) -> String {
        let listing = self.output_of(self.command("wine", "reg query").arg(DESKTOP));
        let values = listing.lines().filter_map(|line| line.split_once("REG_SZ"));
        let values = values.filter(|(name, _)| name.to_lowercase().contains(part));
        values.map(|(name, value)| format!("{}={};", name.trim(), value.trim())).collect()
    }

    fn set_desktop_value(&self, name: &str, value: &str) {
        self.output_of(self.command("wine", "reg add").args([DESKTOP, "/f", "/v", name, "/d", value]));
    }

    /// As a script reads it: until nothing holds the pipe. Wine's services must be running already.
    fn piped(&self, arguments: &str) -> String {
        let mut program = Process::start(self.command("wine", arguments).stdout(Stdio::piped()));
        let pipe = program.0.stdout.take().unwrap();
        let reader = std::thread::spawn(move || std::io::read_to_string(pipe).unwrap());
        assert_eq!(program.ended(), Some(0), "{arguments}");
        eventually("the pipe's end", || reader.is_finished().then_some(()));
        reader.join().unwrap()
    }
}

impl Drop for Wine<'_> {
    fn drop(&mut self) {
        let _ = self.command("wineserver", "--kill").status();
    }
}

fn is_a_gui_program(file: &std::path::Path) -> bool {
    output_of(Command::new("x86_64-w64-mingw32-objdump").arg("-p").arg(file)).contains("(Windows GUI)")
}

#[test]
#[ignore = "needs Wine, MinGW and a graphics adapter"]
fn desktop_the_scr_runs_previews_configures_and_installs_under_wine() {
    let sandbox = still_sandbox(Sandbox::new());
    let (whole, small) = (still_picture(&sandbox, 640, 480), still_picture(&sandbox, 152, 112));
    let (wine, settings) = (Wine::start(&sandbox), "--config noisedrift/config.toml");
    let server = &wine.server;
    assert!(is_a_gui_program(&sandbox.path("noisedrift.scr")) && !is_a_gui_program(&sandbox.path("noisedrift.exe")));
    let resources = output_of(&mut sandbox.other("x86_64-w64-mingw32-windres", "-J coff -O rc noisedrift.scr"));
    assert!(resources.contains("1, \"Noisedrift\"") && resources.contains("ICON"));
    let program = std::fs::read(sandbox.path("noisedrift.exe")).unwrap();
    let windows_10 = b"<supportedOS Id=\"{8e0f7a12-bfb3-4fe8-b9a5-48fd50a15a9a}\"/>";
    assert!(resources.contains("RT_MANIFEST") && program.windows(windows_10.len()).any(|text| text == windows_10));

    let mut saver = wine.launch(&format!("noisedrift.scr /S --present surface {settings}"));
    server.shows("the saver under Wine", |shot| is_like(shot, &whole));
    server.run("xdotool key a");
    assert_eq!(saver.ended(), Some(0));

    let mut host = Process::start(wine.command("wine", "host.exe").stdin(Stdio::piped()).stdout(Stdio::piped()));
    let window = BufReader::new(host.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut preview = wine.launch(&format!("noisedrift.scr /p {} {settings}", window.trim()));
    server.shows("the preview under Wine", |shot| is_like(&part(shot, [0, 0, 152, 112]), &small));
    drop(host.0.stdin.take());
    assert_eq!(preview.ended(), Some(0));

    let shows_settings = |what: &str| {
        let is_panel = |pixel: &&image::Rgb<u8>| (15..60).contains(&pixel[0]);
        let is_scene = |pixel: &&image::Rgb<u8>| pixel[0] > pixel[2].saturating_add(70);
        server.shows(what, |shot| {
            shot.pixels().filter(is_panel).count().min(shot.pixels().filter(is_scene).count()) > 30_000
        });
    };
    let mut dialog = wine.launch(&format!("noisedrift.scr /c:1234 --size 600x400 {settings}"));
    shows_settings("the settings under Wine");
    let close = |window: &mut Process| {
        let closed = || {
            server.run("xdotool key q");
            (!window.is_running()).then(|| window.ended())
        };
        assert_eq!(eventually("the window's end", closed), Some(0));
    };
    close(&mut dialog);

    let desktop = || wine.desktop_values("save");
    let before = desktop();
    wine.install(300);
    assert!(desktop().contains("TimeOut=150;"), "{}", desktop());
    assert!(desktop().contains(r"\noisedrift\noisedrift.scr"), "{}", desktop());
    let installed = wine.in_app_data("Local/noisedrift/noisedrift.scr");
    let launched = wine.in_app_data("Local/noisedrift/noisedrift-settings.exe");
    assert!(is_a_gui_program(&installed) && is_a_gui_program(&launched));
    assert!(wine.install(300).starts_with("Nothing to change."));
    assert!(wine.install(180).contains("comes after 1m 30s"));
    // `--stats` waits for the drawing threads. Wine kills a process whose threads are slow to end after it has exited.
    let run_saver = |display_timeout| {
        wine.with_display_timeout(display_timeout, "noisedrift.scr /s --scene flat --duration 1 --stats stats.json");
    };
    run_saver(120);
    assert!(desktop().contains("TimeOut=60;"), "the delay follows the display's timeout: {}", desktop());
    let entry = wine.in_app_data("Roaming/Microsoft/Windows/Start Menu/Programs/Noisedrift.lnk");
    let control = entry.with_file_name("Noisedrift - Pause the wallpaper.lnk");
    assert!(control.exists());
    let mut start = wine.command("wine", "start /wait /unix");
    let mut window = Process::start(start.arg(&entry).args(format!("--size 600x400 {settings}").split(' ')));
    shows_settings("the settings from the Start menu");
    close(&mut window);
    wine.output("noisedrift.exe uninstall");
    assert_eq!(desktop(), before);
    assert!(!installed.exists() && !launched.exists() && !entry.exists() && !control.exists());

    // As release 0.2 left it.
    let record = r"reg add HKCU\Software\noisedrift\Replaced /f /v SCRNSAVE.EXE /d earlier.scr";
    wine.install(300);
    std::fs::remove_dir_all(wine.in_app_data("Local/noisedrift/replaced")).unwrap();
    wine.output(record);
    wine.output("noisedrift.exe uninstall");
    assert!(desktop().contains("SCRNSAVE.EXE=earlier.scr;"), "{}", desktop());

    wine.set_desktop_value("ScreenSaveActive", "0");
    wine.install(400);
    wine.set_desktop_value("ScreenSaverIsSecure", "1");
    run_saver(120);
    assert!(desktop().contains("TimeOut=200;"), "the time until Windows locks stays: {}", desktop());
    wine.set_desktop_value("ScreenSaverIsSecure", "0");
    wine.set_desktop_value("ScreenSaveTimeOut", "1200");
    run_saver(120);
    assert!(wine.install(300).contains("comes after 20m (WARNING"), "the user's delay stays");
    wine.output("noisedrift.exe uninstall");
    // The delay is now the time until Windows locks.
    wine.set_desktop_value("ScreenSaverIsSecure", "1");
    let locking = wine.desktop_values("screensave");
    wine.install(300);
    assert!(locking.contains("TimeOut=1200;") && wine.desktop_values("screensave") == locking, "{}", desktop());
}

#[test]
#[ignore = "needs Wine and MinGW"]
fn desktop_the_wallpaper_finds_its_place_in_either_window_tree_under_wine() {
    let sandbox = Sandbox::without_driver();
    let wine = Wine::start(&sandbox);
    for (version, tree) in
        [("", "Window Class disabled;"), ("24H2", "SHELLDLL_DefView; Window Class layered disabled; WorkerW;")]
    {
        let mut desktop = Process::start(
            wine.command("wine", &format!("desktop.exe {version}")).stdin(Stdio::piped()).stdout(Stdio::piped()),
        );
        let (mut orders, mut answers) =
            (desktop.0.stdin.take().unwrap(), BufReader::new(desktop.0.stdout.take().unwrap()).lines());
        let mut order = |order: &str| writeln!(orders, "{order}").map(|()| answers.next().unwrap().unwrap()).unwrap();
        // Its answer shows that Wine's services are running.
        order("t");
        wine.output("noisedrift.exe set scene ink");
        wine.output("noisedrift.exe set palette fire");
        assert!(wine.piped("noisedrift.exe install --wallpaper").contains("start `noisedrift wallpaper`"));
        eventually(tree, || (order("t").trim() == tree).then_some(()));
        assert!(wine.output("noisedrift.exe install --wallpaper").starts_with("Nothing to change."));
        if version.is_empty() {
            order("s");
            let is_fire = |pixel: &&image::Rgb<u8>| pixel[0] > pixel[2].saturating_add(60);
            wine.server.shows("the wallpaper under Wine", |shot| {
                shot.pixels().filter(is_fire).count() > 100_000 && shot.get_pixel(9, 9).0 == [255; 3]
            });
            the_lock_screen_gets_a_picture_and_then_its_earlier_one(&wine);
            wine.piped("noisedrift.exe install --wallpaper");
        } else {
            order("w");
            eventually("the same with a new WorkerW", || (order("t").trim() == tree).then_some(()));
            let before = wine.desktop_values("wallpaper");
            wine.output("noisedrift.exe set wallpaper_still true");
            eventually("a still wallpaper", || {
                wine.desktop_values("wallpaper").contains("noisedrift-still-").then_some(())
            });
            assert!(!order("t").contains("Window Class"));
            wine.output("noisedrift.exe set wallpaper_still false");
            eventually("the live one again", || (order("t").trim() == tree).then_some(()));
            eventually("the earlier wallpaper", || (wine.desktop_values("wallpaper") == before).then_some(()));
        }
        order("r");
        eventually("the same after a restart", || (order("t").trim() == tree).then_some(()));
        assert!(wine.output("noisedrift.exe uninstall").contains("remove HKCU"));
        eventually("the wallpaper's end", || (!order("t").contains("Window Class")).then_some(()));
        assert!(wine.output("noisedrift.exe uninstall").starts_with("Nothing to change."));

        order("m");
        pause(500);
        wine.output("noisedrift.exe wallpaper --duration 4 --stats stats.json");
        assert_eq!(sandbox.json("stats.json")["frames"], 0, "a maximised window hides it");
        order("m");
        wine.output("noisedrift.exe wallpaper --duration 4 --stats stats.json");
        assert_ne!(sandbox.json("stats.json")["frames"], 0);
    }
}

/// The live wallpaper is installed at first, and nothing is at the end.
fn the_lock_screen_gets_a_picture_and_then_its_earlier_one(wine: &Wine) {
    const EARLIER: &str = "file:///C:/my%20picture.jpg";
    let (sandbox, store) = (wine.sandbox, format!("{DRIVE}/lock-screen.txt"));
    sandbox.write(&format!("{DRIVE}/my picture.jpg"), "");
    sandbox.write(&store, EARLIER);
    // Windows spotlight is on by default.
    let switch = r"HKCU\Software\Microsoft\Windows\CurrentVersion\ContentDeliveryManager /v RotatingLockScreenEnabled";
    wine.output(&format!("reg add {switch} /f /t REG_DWORD /d 1"));
    let has_spotlight = || wine.output(&format!("reg query {switch}")).contains("0x1");

    let wallpaper = wine.desktop_values("wallpaper");
    wine.output("noisedrift.exe install --lock-screen");
    let first = sandbox.text(&store);
    let picture = wine.in_app_data(&format!("Local/{}", first.split_once("/Local/").unwrap().1));
    assert_eq!(image::image_dimensions(picture).unwrap(), (640, 480));
    assert!(!has_spotlight());
    assert!(wine.output("noisedrift.exe install --lock-screen").starts_with("Nothing to change."));
    wine.output("noisedrift.exe set zoom 2");
    // A slow `install` gets two pictures, since the wallpaper starts one before it is asked.
    let next =
        if first.ends_with("-1.png") { first.replace("-1.png", "-2.png") } else { first.replace("-2.png", "-1.png") };
    eventually("the next picture", || (sandbox.text(&store) == next).then_some(()));
    assert_eq!(wine.desktop_values("wallpaper"), wallpaper, "the desktop's own picture stays");
    for command in ["uninstall --lock-screen", "install --lock-screen", "uninstall"] {
        wine.output(&format!("noisedrift.exe {command}"));
        let is_undone = command.starts_with("un");
        assert_eq!([sandbox.text(&store) == EARLIER, has_spotlight()], [is_undone; 2], "{command}");
    }
}
