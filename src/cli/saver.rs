//! The `saver` command. Nobody is there to correct a file, so what is broken gives way to the defaults.

use super::arguments::{CommonArguments, SaverArguments};
use super::hosts::WINDOW_VARIABLE;
use super::values;
use crate::backend::Kind;
use crate::engine::{Director, Flags, SaverFlags};
use crate::error::{Error, Result};
use crate::host::saver::{self, Place, SaverOptions, Wall};
use crate::host::{Route, Setup};
use crate::settings::Settings;
use crate::system::{interrupt, log, note};

pub fn run(common: &CommonArguments, arguments: &SaverArguments) -> Result<()> {
    interrupt::catch()?;
    // xsecurelock sends it whenever the password prompt closes.
    #[cfg(unix)]
    interrupt::ignore(signal_hook::consts::SIGUSR1)?;
    log::keep();
    arguments.window.check_stats()?;
    if arguments.window.monitor.is_some() {
        return Err(Error::input("the screensaver covers every monitor; see --monitors"));
    }
    let place = place(arguments)?;
    let director = director(common, arguments)?;
    let backend = common.one_backend()?;
    let mut options = SaverOptions {
        time: common.time,
        backend,
        kernel: common.kernel,
        detail: common.detail,
        duration: common.duration,
        setup: Setup {
            low_power: true,
            may_use_cuda: backend == Some(Kind::Cuda),
            ..common.screen_setup(&arguments.window, &director)
        },
    };
    if cfg!(windows) && matches!(place, Place::Window(_)) {
        // The preview is tiny, and not every driver can present in another program's window.
        options.setup.route.get_or_insert(Route::Cpu);
    }
    let mut wall = Wall::new(options, director);
    let outcome = saver::run(&mut wall, place);
    outcome.and_then(|()| arguments.window.write_stats(|| wall.report()))
}

fn place(arguments: &SaverArguments) -> Result<Place> {
    let inherited = || {
        let text = std::env::var(WINDOW_VARIABLE).ok().filter(|text| !text.trim().is_empty())?;
        Some(values::window_id(&text).map_err(|why| Error::Input(format!("{WINDOW_VARIABLE} {why}"))))
    };
    Ok(match arguments.window_id.map(Ok).or_else(inherited).transpose()? {
        Some(id) => Place::Window(id),
        None if arguments.root => Place::Root,
        None if arguments.window.fullscreen => Place::FullScreen,
        None => Place::Monitors,
    })
}

fn director(common: &CommonArguments, arguments: &SaverArguments) -> Result<Director> {
    let settings = common.settings().unwrap_or_else(|error| {
        note(format_args!("using the default settings: {error}"));
        Settings::default()
    });
    let SaverArguments { monitors, black_after, battery_fps, .. } = *arguments;
    let flags =
        Flags { saver: Some(SaverFlags { monitors, black_after, battery_fps }), ..common.flags(&arguments.window) };
    Director::new(flags.clone(), Some(settings.clone()), common.time).or_else(|error| {
        note(format_args!("showing what the settings say: {error}"));
        Director::new(Flags { scene: None, palette: None, playlist: None, ..flags }, Some(settings), common.time)
    })
}
