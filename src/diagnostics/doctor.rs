//! `doctor`: what this machine has, and one checked frame from each back end.

use std::fmt::Display;
use std::path::Path;
use std::process::Command;

use crate::backend::{self, Backends, Kind};
use crate::error::{Error, Result};
use crate::field::simd::InstructionSet;
use crate::field::{Job, WARPED_TOLERANCE, reference};
use crate::frame::{Frame, View};
use crate::gpu::{self, Gpu};
use crate::mode::Mode;
use crate::playback::UserFiles;
use crate::settings::{SettingsFile, Sources, Stored};
use crate::system::{guard, log, print};
use crate::{install, scene};

const CANVAS: [u32; 2] = [320, 180];

/// Each line is printed at once: if a driver then crashes, the last one says which.
fn print_line(topic: &str, finding: impl Display) -> Result<()> {
    print(format_args!("{topic:<11} {finding}\n"))
}

/// Something that is absent, such as a GPU, is no failure. A wrong frame or a broken file is one.
pub fn examine(file: Option<SettingsFile>, options: backend::Options) -> Result<()> {
    log::show_graphics_warnings();
    let mut problems = 0;
    let mut report = |topic: &str, problem: Error| {
        problems += 1;
        print_line(topic, format_args!("PROBLEM: {problem}"))
    };
    let system = sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into());
    print_line("noisedrift", format_args!("{} on {system}, {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH))?;
    for adapter in gpu::describe_adapters() {
        print_line("adapter", adapter)?;
    }
    let gpu = Gpu::open(options.request(true));
    print_line("drawing on", gpu.as_ref().map_or_else(|why| format!("the CPU alone: {why}"), Gpu::describe))?;
    let backends = Backends::new(gpu, options.clone());
    print_line("processor", backends.machine().processor())?;
    let sets: Vec<&str> = InstructionSet::available().map(|set| set.name).collect();
    print_line("SIMD", format_args!("{} (of {})", options.instructions.name, sets.join(", ")))?;

    let job = Frame::new(scene::Scene::built_in("warp")?.into(), 1.0, View::whole(CANVAS)).job;
    for kind in Kind::ALL {
        match guard(|| backends.open(kind.folded())).map(|mut backend| guard(|| verify(backend.as_mut(), &job))) {
            Ok(Ok(finding)) => print_line(kind.name(), finding)?,
            Ok(Err(problem)) => report(kind.name(), problem)?,
            Err(why) => print_line(kind.name(), format_args!("not available: {why}"))?,
        }
    }
    for monitor in crate::platform::portable::monitors::list().unwrap_or_else(|why| vec![format!("none: {why}")]) {
        print_line("monitor", monitor)?;
    }
    install::status().into_iter().try_for_each(|(topic, finding)| print_line(topic, finding))?;
    install::faults().into_iter().try_for_each(|fault| report("", fault))?;
    #[cfg(target_os = "linux")]
    examine_idling()?;
    print_line("ffmpeg", ffmpeg_version().unwrap_or("not found; install it to export video".into()))?;
    examine_files(file, |fault| report("", fault))?;
    match problems {
        0 => Ok(()),
        1 => Err(Error::failure("found a problem")),
        count => Err(Error::Failure(format!("found {count} problems"))),
    }
}

fn verify(backend: &mut dyn backend::Backend, job: &Job) -> Result<String> {
    let error = backend::compute(backend, job)?.to_memory()?.max_error(&reference::fields(job)?);
    let device = backend.device();
    if error > WARPED_TOLERANCE {
        return Err(Error::Failure(format!("{device} is off by {error:.1e}; update its driver")));
    }
    Ok(format!("ok, off by {error:.1e}: {device}"))
}

#[cfg(target_os = "linux")]
fn examine_idling() -> Result<()> {
    use crate::platform::{idle, idle_blockers, waiter::Waiter};

    match Waiter::new().and_then(|waiter| idle::open(std::time::Duration::from_secs(3600), &waiter)) {
        Ok((_, route)) => print_line("idle by", route)?,
        Err(why) => return print_line("idle by", format_args!("nothing: {why}")),
    }
    let blockers = idle_blockers::IdleBlockers::default();
    print_line(
        "held off by",
        blockers.lock().or_else(|| blockers.inhibitor()).unwrap_or("nothing that can be asked".into()),
    )
}

fn examine_files(file: Option<SettingsFile>, mut report: impl FnMut(Error) -> Result<()>) -> Result<()> {
    let exists = |path: &Path| format!("{}{}", path.display(), if path.exists() { "" } else { " (none yet)" });
    let mut settings = Stored::default();
    match &file {
        Some(file) => {
            print_line("settings", exists(&file.path))?;
            let faults;
            (settings, faults) = file.read().unwrap_or_else(|fault| (settings, vec![fault]));
            faults.into_iter().try_for_each(&mut report)?;
            settings.unknown_keys.iter().try_for_each(|key| print_line("", key))?;
            print_line("scenes", exists(&file.scenes()))?;
        }
        None => print_line("settings", "this account has no folder for them; use --config")?,
    }
    let adapter = Sources::new(settings.clone(), Mode::Window).settings().adapter;
    if let Some(Err(cause)) = adapter.as_deref().map(gpu::check_adapter) {
        report(Error::Input(format!("`adapter` in the settings: {cause}")))?;
    }
    (UserFiles { settings: file }).faults(&settings).into_iter().try_for_each(&mut report)?;
    let Some(path) = log::path() else { return Ok(()) };
    print_line("saver log", exists(&path))?;
    let text = crate::system::files::read_text(&path).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(3)..].iter().try_for_each(|line| print_line("", line))
}

fn ffmpeg_version() -> Option<String> {
    let output = Command::new("ffmpeg").arg("-version").output().ok()?;
    String::from_utf8_lossy(&output.stdout).split_whitespace().nth(2).map(String::from)
}
