use rustix::process::{Pid, Signal, kill_process_group};

use crate::desktop::Window;
use crate::process::{Process, copy_of_program, eventually, output_of, unprivileged};
use crate::sandbox::{HEAVY, Sandbox};

fn files_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

const EXPORTS: [(&str, &str); 3] = [("a.png", ""), ("a.npy", ""), ("a.mp4", "--duration 600")];

#[test]
#[ignore = "needs ffmpeg"]
fn a_full_disk_or_a_read_only_folder_leaves_the_earlier_file_and_nothing_else() {
    for (name, flags) in EXPORTS {
        let sandbox = Sandbox::without_driver();
        let (program, file) = (copy_of_program(&sandbox, "noisedrift"), format!("out/{name}"));
        sandbox.write(&file, "earlier");
        let arguments = format!("render --scene flat --size 320x180 -o {file} {flags}");
        // To a writer, a limit on a file's size is a disk that is full.
        let mut full = sandbox.other("sh", "-c");
        full.arg(format!("trap '' XFSZ; ulimit -f 8; exec ./noisedrift {arguments}"));
        let mut read_only = unprivileged(&sandbox, program, &arguments);
        for (command, mode, cause) in
            [(&mut full, "755", "File too large"), (&mut read_only, "555", "Permission denied")]
        {
            output_of(&mut sandbox.other("chmod", &format!("{mode} out")));
            let output = command.output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(1) && said.contains(cause), "{name}: {said}");
            assert_eq!((files_in(&sandbox, "out"), sandbox.text(&file)), (vec![name.into()], "earlier".into()));
        }
        output_of(&mut sandbox.other("chmod", "755 out"));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ctrl_c_or_a_closed_terminal_in_an_export_leaves_the_earlier_file_and_nothing_else() {
    for ((name, flags), signal) in EXPORTS.into_iter().flat_map(|export| [(export, Signal::INT), (export, Signal::HUP)])
    {
        let (sandbox, file) = (Sandbox::without_driver(), format!("out/{name}"));
        sandbox.write(&file, "earlier");
        sandbox.write("heavy.toml", HEAVY);
        let arguments = format!("render --scene heavy.toml --backend reference --threads 1 -o {file} {flags}");
        // The tests themselves may be running under nohup.
        let mut render = sandbox.other("env", "--default-signal=HUP");
        render.arg(env!("CARGO_BIN_EXE_noisedrift")).args(arguments.split_whitespace());
        let mut render = Process::start(render.stderr(std::fs::File::create(sandbox.path("stderr")).unwrap()));
        eventually("a temporary file", || (files_in(&sandbox, "out").len() == 2).then_some(()));
        kill_process_group(Pid::from_child(&render.0), signal).unwrap();
        assert_eq!((render.ended(), sandbox.text("stderr").as_str()), (Some(1), "noisedrift: interrupted\n"));
        assert_eq!((files_in(&sandbox, "out"), sandbox.text(&file)), (vec![name.into()], "earlier".into()));
    }
}

#[test]
fn a_temporary_file_stays_while_its_writer_lives_even_under_nohup_and_goes_after_it_is_killed() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("out/.noisedrift-mine.part", "");
    sandbox.write("heavy.toml", HEAVY);
    let mut nohup = sandbox.other("nohup", "");
    nohup.arg(env!("CARGO_BIN_EXE_noisedrift")).stdout(std::process::Stdio::null());
    let mut render = Process::start(
        nohup.args("render --scene heavy.toml --backend reference --threads 1 --size 4k -o out/a.png".split(' ')),
    );
    eventually("a temporary file", || render.has_busy_thread("field-0").then_some(()));
    render.signal(Signal::HUP);
    crate::process::pause(500);
    sandbox.succeed("render --size 8x8 -o out/b.png");
    assert!(render.is_running() && files_in(&sandbox, "out").len() == 3);
    render.signal(Signal::KILL);
    render.ended();
    sandbox.succeed("render --size 8x8 -o out/b.png");
    let mut left = files_in(&sandbox, "out");
    left.sort();
    assert_eq!(left, [".noisedrift-mine.part", "b.png"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn ctrl_c_saves_the_last_choice_and_a_save_that_fails_is_only_a_message() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("blocked", "a file where the settings' folder should be");
    for (config, file, expected) in
        [("config.toml", "config.toml", "scene = \"silk\""), ("blocked/config.toml", "stderr", "cannot make blocked")]
    {
        let window = Window::open(&sandbox, &format!("--size 480x360 --config {config}"));
        window.shows("the overlay", |shot| crate::window::title(shot).is_some());
        window.press("Right h h");
        window.shows("no overlay", |shot| crate::window::title(shot).is_none());
        window.program.signal(Signal::INT);
        assert_eq!(window.closed(), Some(0));
        assert!(sandbox.text(file).contains(expected), "{}", sandbox.text(file));
    }
}
