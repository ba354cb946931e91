//! The command line: from arguments to a command, and from its outcome to an exit code.

mod arguments;
mod hosts;
mod manual;
mod saver;
mod setup;
mod values;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use arguments::{Arguments, BenchArguments, Command, RenderArguments, Shared, WindowArguments};
use clap::CommandFactory;

use crate::engine::{Library, State};
use crate::error::{Context, Error, Result, guard, note};
use crate::host::{self, WindowOptions};
use crate::offline::bench::Bench;
use crate::offline::render::Render;
use crate::ui::Panels;
use crate::{install, interrupt, scene};

const FULL_HD: [u32; 2] = [1920, 1080];

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let arguments = hosts::parse(std::env::args_os().collect());
    let code = match run(&arguments) {
        Ok(()) => 0,
        Err(error) => {
            note(&error);
            if matches!(error, Error::Input(_)) { 2 } else { 1 }
        }
    };
    if matches!(arguments.command, Some(Command::Saver(_))) {
        // Its threads may be in the middle of a slow frame, and an orderly exit would run the
        // drivers' destructors under them.
        signal_hook::low_level::exit(code.into());
    }
    ExitCode::from(code)
}

fn run(arguments: &Arguments) -> Result<()> {
    let shared = &arguments.shared;
    match &arguments.command {
        None => window(arguments),
        Some(_) if arguments.settings || arguments.window != WindowArguments::default() => {
            Err(Error::input("a window's flags go after `saver` or `demo`, and with no other command"))
        }
        Some(Command::Render(arguments)) => render(shared, arguments),
        Some(Command::Bench(arguments)) => bench(shared, arguments),
        Some(Command::Scenes) => scenes(shared),
        Some(Command::Saver(arguments)) => saver::run(shared, arguments),
        Some(Command::Install(arguments)) => install::install(arguments.dry_run, &mut print),
        Some(Command::Uninstall(arguments)) => install::uninstall(arguments.dry_run, &mut print),
        Some(Command::Generate { what }) => generate(what),
    }
}

fn window(Arguments { shared, window, settings: opens_settings, .. }: &Arguments) -> Result<()> {
    let settings = shared.settings()?;
    let director = shared.director(window, &settings)?;
    let mut state = State::new(director, shared.time, shared.one_backend()?, shared.kernel, shared.fps(&settings));
    let mut panels = Panels::new(!opens_settings && settings.timings.unwrap_or(true));
    panels.settings = *opens_settings;
    match host::connect() {
        Ok(events) => show(events, shared, window, &mut state, panels),
        Err(error) if std::env::args_os().len() == 1 => compare_without_display(shared, &error),
        Err(error) => Err(Error::Failure(format!("{error}; `render` and `bench` need none"))),
    }
}

fn show(
    events: host::Events,
    shared: &Shared,
    window: &WindowArguments,
    state: &mut State,
    panels: Panels,
) -> Result<()> {
    window.check_stats()?;
    interrupt::catch()?;
    let options = WindowOptions {
        size: shared.size,
        fullscreen: window.fullscreen,
        panels,
        duration: shared.duration,
        setup: shared.screen_setup(window),
    };
    let outcome = host::run(events, state, options);
    state.director.library.save().unwrap_or_else(note);
    outcome.and(window.write_stats(|| state.report()))
}

fn compare_without_display(shared: &Shared, why: &Error) -> Result<()> {
    note(format_args!("{why}. Comparing the back ends instead."));
    let bench = Bench { size: [1280, 720], duration: Duration::from_millis(200), ..shared.bench(&["flat"])? };
    print(format_args!("{}\nFor a picture without a display: noisedrift render -o picture.png\n", bench.run()?))
}

fn render(shared: &Shared, arguments: &RenderArguments) -> Result<()> {
    let render = Render {
        scene: shared.scene()?.into(),
        time: shared.time,
        size: shared.size.unwrap_or(FULL_HD),
        duration: shared.duration,
        fps: shared.fps,
        looped: arguments.looped,
        backend: shared.one_backend()?,
        kernel: shared.kernel,
        options: shared.backend_options(),
    };
    interrupt::catch()?;
    // A terminal's Ctrl-C reaches ffmpeg too, whose end is then not the cause.
    guard(|| render.to_file(&arguments.output)).or_else(|error| interrupt::check().and(Err(error)))
}

fn bench(shared: &Shared, arguments: &BenchArguments) -> Result<()> {
    let report = Bench { baselines: arguments.baselines, ..shared.bench(&scene::BENCHMARKS)? }.run()?;
    if arguments.json {
        return print(format_args!("{}\n", serde_json::to_string_pretty(&report).context("cannot write JSON")?));
    }
    print(report)
}

fn scenes(shared: &Shared) -> Result<()> {
    for scene in Library::new(shared.store()).catalog() {
        match scene {
            Ok(scene) => print(format_args!("{:<10} {}\n", scene.name, scene.description))?,
            Err(error) => note(error),
        }
    }
    Ok(())
}

fn generate(what: &str) -> Result<()> {
    let (mut command, mut text) = (Arguments::command(), Vec::new());
    match what.parse::<clap_complete::Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut command, "noisedrift", &mut text),
        Err(_) => manual::write(command, &mut text).context("cannot write the manual page")?,
    }
    print(String::from_utf8_lossy(&text))
}

/// A reader that has seen enough, like `head`, is no error.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match write!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
