//! The command line: from arguments to a command, and from its outcome to an exit code.

mod arguments;
mod values;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use arguments::{Arguments, BenchArguments, Command, RenderArguments, Shared, WindowArguments};
use clap::Parser;
use etcetera::BaseStrategy;

use crate::engine::State;
use crate::error::{Context, Error, Result, note};
use crate::files::Draft;
use crate::host::{self, WindowOptions};
use crate::offline::bench::Bench;
use crate::offline::render::Render;
use crate::scene::{self, Palette, Scene};
use crate::{backend, look};

const FULL_HD: [u32; 2] = [1920, 1080];

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        None => window(&arguments.shared, &arguments.window),
        Some(Command::Render(render_arguments)) => render(&arguments.shared, render_arguments),
        Some(Command::Bench(bench_arguments)) => bench(&arguments.shared, bench_arguments),
        Some(Command::Scenes) => scenes(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    note(&error);
    ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
}

fn window(shared: &Shared, arguments: &WindowArguments) -> Result<()> {
    let mut state = State::new(shared.scene()?, shared.time, shared.one_backend()?, shared.kernel, shared.fps);
    let events = match host::connect() {
        Ok(events) => events,
        Err(error) if std::env::args_os().len() == 1 => return compare_without_display(shared, &error),
        Err(error) => return Err(Error::Failure(format!("{error}; `render` and `bench` need none"))),
    };
    // Made now, so that a bad path is reported before the run and not after it.
    let stats = arguments.stats.as_deref().map(Draft::new).transpose()?;
    let options = WindowOptions {
        size: shared.size,
        fullscreen: arguments.fullscreen,
        duration: shared.duration,
        route: arguments.present,
        backends: shared.backend_options(),
    };
    let outcome = host::run(events, &mut state, options);
    if let Some(mut stats) = stats {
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
        backend: shared.one_backend()?,
        kernel: shared.kernel,
        options: shared.backend_options(),
    };
    render.to_file(&arguments.output)
}

fn bench(shared: &Shared, arguments: &BenchArguments) -> Result<()> {
    let report = Bench { baselines: arguments.baselines, ..shared.bench(&["flat", "warp"])? }.run()?;
    if arguments.json {
        return print(format_args!("{}\n", serde_json::to_string_pretty(&report).context("cannot write JSON")?));
    }
    print(report)
}

fn scenes() -> Result<()> {
    for scene in scene::catalog(user_scenes().as_deref()) {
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

fn user_scenes() -> Option<PathBuf> {
    Some(etcetera::base_strategy::choose_native_strategy().ok()?.config_dir().join("noisedrift").join("scenes"))
}

impl Shared {
    fn scene(&self) -> Result<Scene> {
        self.load(self.scene.as_deref().unwrap_or(Path::new(scene::DEFAULT_SCENE)))
    }

    fn load(&self, name: &Path) -> Result<Scene> {
        let mut scene = scene::find(name, user_scenes().as_deref())?;
        look::check(&scene.look)?;
        scene.seed = self.seed.unwrap_or(scene.seed);
        if let Some(palette) = &self.palette {
            scene.palette =
                Palette::find(palette, Path::new("")).map_err(|cause| Error::Input(format!("--palette: {cause}")))?;
        }
        Ok(scene)
    }

    fn one_backend(&self) -> Result<Option<backend::Kind>> {
        match self.backend[..] {
            [] => Ok(None),
            [choice] => Ok(choice.0),
            _ => Err(Error::input("--backend takes one name here; a list is for `bench`")),
        }
    }

    fn backend_options(&self) -> backend::Options {
        let default = backend::Options::default();
        backend::Options {
            threads: self.threads.map_or(default.threads, usize::from),
            instructions: self.simd.unwrap_or(default.instructions),
            cuda_copies: self.cuda_copy,
        }
    }

    fn bench(&self, default_scenes: &[&str]) -> Result<Bench> {
        let names: Vec<&Path> =
            self.scene.as_deref().map_or_else(|| default_scenes.iter().map(Path::new).collect(), |name| vec![name]);
        Ok(Bench {
            scenes: names.into_iter().map(|name| Ok(self.load(name)?.into())).collect::<Result<_>>()?,
            backends: self.backend.iter().map(|choice| choice.0).collect(),
            kernel: self.kernel,
            baselines: false,
            size: self.size.unwrap_or(FULL_HD),
            time: self.time,
            duration: self.duration.unwrap_or(Duration::from_secs(1)),
            options: self.backend_options(),
        })
    }
}
