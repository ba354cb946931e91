//! The command line: from arguments to a command, and from its outcome to an exit code.

mod arguments;
mod hosts;
mod idle;
mod inputs;
mod manual;
mod new;
mod saver;
mod set;
mod setup;
pub mod values;
mod window;

use std::process::ExitCode;

use arguments::{Arguments, BenchArguments, Command, CommonArguments, RenderArguments, WindowArguments};

use crate::diagnostics::bench::Bench;
use crate::diagnostics::doctor;
use crate::diagnostics::soak::Soak;
use crate::error::{Context, Error, Result};
use crate::export::render::Render;
use crate::frame::Detail;
use crate::mode::Mode;
use crate::playback::{Director, Flags, UserFiles};
use crate::settings::{Value, keys};
use crate::system::remote::Request;
use crate::system::{exit, files, guard, interrupt, log, machine, note, print};
use crate::talk::slides;
use crate::{install, scene};

const FULL_HD: [u32; 2] = [1920, 1080];

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    machine::heap::limit_free_memory();
    log::listen_to_libraries();
    let arguments = hosts::parse(std::env::args_os().collect());
    let code = match guard(|| run(&arguments)) {
        Ok(()) => 0,
        Err(error) => {
            note(&error);
            error.exit_code()
        }
    };
    if matches!(arguments.command, Some(Command::Saver(_) | Command::Wallpaper(_))) {
        // Its threads may be in the middle of a slow frame, and an orderly exit would run the
        // drivers' destructors under them.
        exit::now(code);
    }
    ExitCode::from(code)
}

fn run(arguments: &Arguments) -> Result<()> {
    if arguments.help_all {
        return print(arguments::command().render_help());
    }
    let common = &arguments.common;
    common.apply()?;
    match (&common.sound, matches!(arguments.command, Some(Command::Render(_)))) {
        (Some(None), true) => return Err(Error::input("`render` needs a file after --sound")),
        (Some(Some(file)), false) => {
            return Err(Error::Input(format!(
                "--sound {}: only `render` takes a file; put the command first",
                file.display()
            )));
        }
        _ => {}
    }
    inputs::check_stats(arguments)?;
    match &arguments.command {
        None => window::plain(arguments),
        Some(_) if arguments.settings || arguments.window != WindowArguments::default() => {
            Err(Error::input("a window's flags go after `saver`, `wallpaper` or `demo`, and with no other command"))
        }
        Some(Command::Render(arguments)) => render(common, arguments),
        Some(Command::Bench(arguments)) => bench(common, arguments),
        Some(Command::Demo(arguments)) => window::demo(common, arguments),
        Some(Command::Doctor) => doctor::examine(common.settings_file(), common.backend_options()),
        Some(Command::Soak { frames }) => soak(common, *frames),
        Some(Command::Scenes) => scenes(common),
        Some(Command::New(arguments)) => new::run(common, arguments),
        Some(Command::Saver(arguments)) => saver::run(common, arguments),
        Some(Command::Idle(arguments)) => idle::run(common, arguments),
        Some(Command::Wallpaper(arguments)) => saver::wallpaper(common, arguments),
        Some(Command::Pause) => saver::control_wallpaper(Request::Pause),
        Some(Command::Resume) => saver::control_wallpaper(Request::Resume),
        Some(Command::Next) => saver::control_wallpaper(Request::Next),
        Some(Command::Set(arguments)) => set::run(common, arguments),
        Some(Command::Install { arguments, lock_screen }) => {
            let mode = if arguments.wallpaper || *lock_screen { Mode::Wallpaper } else { Mode::Saver };
            install::install(install::Job { mode, installs: true, lock_screen: *lock_screen }, arguments.dry_run)
        }
        Some(Command::Uninstall { arguments, lock_screen }) => {
            let modes = if arguments.wallpaper || *lock_screen { &[Mode::Wallpaper][..] } else { &Mode::BACKGROUND };
            let job = |&mode: &Mode| install::Job { mode, installs: false, lock_screen: *lock_screen };
            install::uninstall(&modes.iter().map(job).collect::<Vec<_>>(), arguments.dry_run)
        }
        Some(Command::Generate { what }) => generate(what),
    }
}

fn render(common: &CommonArguments, arguments: &RenderArguments) -> Result<()> {
    let scene = common.scene()?;
    let render = Render {
        inputs: inputs::of_scene(common, &scene),
        scene: scene.into(),
        time: common.time,
        size: common.size.unwrap_or(FULL_HD),
        duration: common.duration,
        fps: common.fps,
        looped: arguments.looped,
        backend: common.one_backend()?,
        kernel: common.kernel,
        detail: common.detail.unwrap_or(Detail::Full),
        options: common.backend_options(),
        is_deep: arguments.depth == "16",
        is_hdr: common.hdr,
        field: arguments.field.clone(),
        sound: common.sound.clone().flatten(),
    };
    interrupt::catch()?;
    interrupt::enforce(1)?;
    crate::export::background::follow_parent()?;
    // A terminal's Ctrl-C reaches ffmpeg too, whose end is then not the cause.
    render.to_file(&arguments.output).or_else(|error| interrupt::check().and(Err(error)))
}

fn bench(common: &CommonArguments, arguments: &BenchArguments) -> Result<()> {
    let bench = Bench {
        baselines: arguments.baselines,
        measures_energy: arguments.energy,
        ..common.bench(&scene::BENCHMARKS)?
    };
    if let Some(folder) = &arguments.report {
        files::make_folder(folder)?;
        bench.scenes.iter().try_for_each(|scene| inputs::check_report(common, scene, folder))?;
    }
    let report = bench.run()?;
    if arguments.energy && report.results.iter().any(|row| row.joules.is_none()) {
        note("some rows have no joules: neither NVML nor RAPL can be read here, or a frame is lost in their noise");
    }
    if arguments.json { print_json(&report) } else { print(&report) }?;
    let Some(folder) = &arguments.report else { return Ok(()) };
    let view = slides::ChartView { has_details: true, is_linear: false };
    report.ladders().try_for_each(|ladder| slides::save_chart(&ladder, &report.machine, view, folder))
}

fn soak(common: &CommonArguments, frames: u64) -> Result<()> {
    interrupt::catch()?;
    // Without `--scene` it shuffles the built-in scenes, and the user's own are left out.
    let files = if common.scene.is_some() { common.user_files() } else { UserFiles::default() };
    let flags = Flags { files, ..common.flags(&WindowArguments::default()) }
        .with(keys::PLAYLIST, Value::list(["all"]).filter(|_| common.scene.is_none()));
    let director = Director::new(Mode::Window, flags, None, common.time)?;
    let mut state = common.state(&director, None);
    common.check_memory(&state.showing.scene)?;
    let (size, backends) = (common.size.unwrap_or([320, 180]), common.named_backends());
    let report = Soak { frames, size, backends, options: common.backend_options() }.run(&mut state, director)?;
    print_json(&report)?;
    report.problems.first().map_or(Ok(()), |problem| Err(Error::failure(problem)))
}

fn scenes(common: &CommonArguments) -> Result<()> {
    for entry in common.user_files().catalog().entries {
        let remark = if entry.replaces_built_in { "(yours, in place of the built-in one) " } else { "" };
        match entry.load() {
            Ok(scene) => print(format_args!("{:<10} {remark}{}\n", scene.name, scene.description))?,
            Err(error) => note(error),
        }
    }
    Ok(())
}

fn generate(what: &str) -> Result<()> {
    if what == "xscreensaver" {
        let option = |name: &str| {
            let label = name[..1].to_uppercase() + &name[1..];
            format!("    <option id=\"{name}\" _label=\"{label}\" arg-set=\"--scene {name}\"/>\n")
        };
        let options: String = scene::Scene::gallery_names().map(option).collect();
        let page = include_str!("../../assets/xscreensaver.xml");
        return print(page.replace("<!-- scenes -->", options.trim()));
    }
    let (mut command, mut text) = (arguments::command(), Vec::new());
    match what.parse::<clap_complete::Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut command, "noisedrift", &mut text),
        Err(_) => manual::write(command, &mut text).context("cannot write the manual page")?,
    }
    print(String::from_utf8_lossy(&text))
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(format_args!("{}\n", serde_json::to_string_pretty(value).context("cannot write JSON")?))
}
