//! The command line: from arguments to a command, and from its outcome to an exit code.

mod arguments;
mod setup;
mod values;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use arguments::{Arguments, BenchArguments, Command, RenderArguments, Shared, WindowArguments};
use clap::Parser;

use crate::engine::{Library, State};
use crate::error::{Context, Error, Result, note};
use crate::files::Draft;
use crate::host::{self, WindowOptions};
use crate::offline::bench::Bench;
use crate::offline::render::Render;
use crate::scene;

const FULL_HD: [u32; 2] = [1920, 1080];

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        None => window(&arguments.shared, &arguments.window),
        Some(Command::Render(render_arguments)) => render(&arguments.shared, render_arguments),
        Some(Command::Bench(bench_arguments)) => bench(&arguments.shared, bench_arguments),
        Some(Command::Scenes) => scenes(&arguments.shared),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    note(&error);
    ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
}

fn window(shared: &Shared, arguments: &WindowArguments) -> Result<()> {
    let settings = shared.settings()?;
    let director = shared.director(arguments, &settings)?;
    let mut state = State::new(
        director,
        shared.time,
        shared.one_backend()?,
        shared.kernel,
        shared.fps.or(settings.fps).unwrap_or(60.0),
    );
    let events = match host::connect() {
        Ok(events) => events,
        Err(error) if std::env::args_os().len() == 1 => return compare_without_display(shared, &error),
        Err(error) => return Err(Error::Failure(format!("{error}; `render` and `bench` need none"))),
    };
    // A trial, so that a bad path is reported before the run and not after it.
    let stats_draft = || arguments.stats.as_deref().map(Draft::new).transpose();
    stats_draft()?;
    let options = WindowOptions {
        size: shared.size,
        fullscreen: arguments.fullscreen,
        timings: settings.timings.unwrap_or(true),
        duration: shared.duration,
        route: arguments.present,
        backends: shared.backend_options(),
    };
    let outcome = host::run(events, &mut state, options);
    state.director.library.save().unwrap_or_else(note);
    if let Some(mut stats) = stats_draft()? {
        stats.write(|file| writeln!(file, "{:#}", state.report()))?;
        stats.finish()?;
    }
    outcome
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
    render.to_file(&arguments.output)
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

/// A reader that has seen enough, like `head`, is no error.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match write!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
