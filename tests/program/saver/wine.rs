use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;
use crate::desktop::Server;
use crate::process::{Process, eventually, output_of, pause};

const DESKTOP: &str = r"HKCU\Control Panel\Desktop";

/// A Wine prefix with the unpacked zip beside it. Dropping it ends all its programs.
struct Wine<'a> {
    sandbox: &'a Sandbox,
    server: Server,
    _manager: Process,
}

impl<'a> Wine<'a> {
    fn start(sandbox: &'a Sandbox) -> Self {
        let program = std::env::var("NOISEDRIFT_WINDOWS_PROGRAM").expect("tests/run builds and names it");
        let archive = output_of(Command::new("packaging/windows-zip").arg(program).arg(sandbox.path("")));
        output_of(sandbox.other("unzip", "-q").arg(archive.trim()));
        sandbox.write("random.c", include_str!("random.c"));
        sandbox.write("host.c", include_str!("preview-host.c"));
        sandbox.write("explorer.c", include_str!("explorer.c"));
        sandbox.write("powrprof.c", include_str!("powrprof.c"));
        for arguments in [
            "-o host.exe host.c",
            "-o desktop.exe explorer.c -lgdi32",
            "-shared -o bcryptprimitives.dll random.c",
            "-shared -o powrprof.dll powrprof.c",
        ] {
            output_of(&mut sandbox.other("x86_64-w64-mingw32-gcc", arguments));
        }
        let server = Server::xvfb("640x480");
        let wine = Self { _manager: server.launch(&mut sandbox.other("openbox", "")), sandbox, server };
        assert_eq!(wine.launch("wineboot --init").ended(), Some(0));
        // For the copies that `install` makes too.
        let system = sandbox.path("prefix/drive_c/windows/system32/bcryptprimitives.dll");
        std::fs::rename(sandbox.path("bcryptprimitives.dll"), system).unwrap();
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
        assert_eq!(Process::start(command.stdout(file)).ended(), Some(0), "{command:?}");
        self.sandbox.text("stdout")
    }

    /// Runs `install` on a machine whose display goes off after that many seconds.
    fn install(&self, display_timeout: u32) -> String {
        let mut install = self.command("wine", "noisedrift.exe install");
        self.output_of(
            install.env("WINEDLLOVERRIDES", "powrprof=n").env("DISPLAY_TIMEOUT", display_timeout.to_string()),
        )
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

    let mut dialog = wine.launch(&format!("noisedrift.scr /c:1234 --size 600x400 {settings}"));
    let is_panel = |pixel: &&image::Rgb<u8>| (15..60).contains(&pixel[0]);
    let is_scene = |pixel: &&image::Rgb<u8>| pixel[0] > pixel[2].saturating_add(70);
    server.shows("the settings under Wine", |shot| {
        shot.pixels().filter(is_panel).count().min(shot.pixels().filter(is_scene).count()) > 30_000
    });
    let closed = || {
        server.run("xdotool key q");
        (!dialog.is_running()).then(|| dialog.ended())
    };
    assert_eq!(eventually("the dialog's end", closed), Some(0));

    let desktop = || wine.desktop_values("save");
    let before = desktop();
    wine.install(300);
    assert!(desktop().contains("TimeOut=150;"), "{}", desktop());
    assert!(desktop().contains(r"\noisedrift\noisedrift.scr"), "{}", desktop());
    let user =
        sandbox.path("prefix/drive_c/users").read_dir().unwrap().flatten().find(|user| user.file_name() != "Public");
    let installed = user.unwrap().path().join("AppData/Local/noisedrift/noisedrift.scr");
    assert!(is_a_gui_program(&installed));
    assert!(wine.install(300).starts_with("Nothing to change."));
    assert!(wine.install(180).contains("comes after 1m 30s"));
    wine.output("noisedrift.exe uninstall");
    assert!(desktop() == before && !installed.exists(), "{before} became {}", desktop());

    wine.install(300);
    wine.set_desktop_value("ScreenSaveTimeOut", "1200");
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
        [("", "Window Class deaf;"), ("24H2", "SHELLDLL_DefView; Window Class layered deaf; WorkerW;")]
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
        }
        if !version.is_empty() {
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
