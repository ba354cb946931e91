//! The `saver` and `wallpaper` commands. Nobody is there to correct a file, so the defaults are used in place of
//! anything that is broken.

use super::arguments::{CommonArguments, SaverArguments, WallpaperArguments};
use super::hosts::WINDOW_VARIABLE;
use super::values;
use crate::error::{Error, Result};
use crate::mode::Mode;
use crate::modes::saver::still::{self, StillWallpaper};
use crate::modes::saver::{OutputSet, SaverOptions};
use crate::platform::Place;
use crate::playback::{Director, Flags};
use crate::present::Route;
use crate::settings::{Stored, Value, keys};
use crate::system::daemon::{Daemon, InstanceLock};
use crate::system::{exit, interrupt, log, note, quarantine};

pub fn run(common: &CommonArguments, arguments: &SaverArguments) -> Result<()> {
    interrupt::catch()?;
    // xsecurelock sends it whenever the password prompt closes.
    #[cfg(unix)]
    interrupt::ignore(signal_hook::consts::SIGUSR1)?;
    log::keep();
    check(&arguments.screens)?;
    show(common, &arguments.screens, Mode::Saver, place(arguments)?, arguments.black_after)
}

pub fn wallpaper(common: &CommonArguments, arguments: &WallpaperArguments) -> Result<()> {
    if let Some(outcome) = still::draw_if_asked() {
        return outcome;
    }
    check(arguments)?;
    #[cfg(target_os = "linux")]
    if crate::platform::gnome_extension::is_lock_screen() {
        interrupt::catch()?;
        log::keep();
        return show(common, arguments, Mode::Wallpaper, Place::FullScreen, None);
    }
    exit::restart_after_a_hang();
    let Some(instance) = lock_instance(Mode::Wallpaper)? else { return Ok(()) };
    instance.keep()?;
    show(common, arguments, Mode::Wallpaper, Place::Behind, None)
}

/// Takes the lock of the mode's daemon and starts its log. Returns `None` if another copy holds the lock.
pub fn lock_instance(mode: Mode) -> Result<Option<InstanceLock>> {
    interrupt::catch()?;
    let instance = Daemon(mode).lock_instance()?;
    match instance {
        Some(_) => log::keep(),
        None => note(format_args!("`noisedrift {}` is running already", Daemon(mode).command())),
    }
    Ok(instance)
}

pub fn check(arguments: &WallpaperArguments) -> Result<()> {
    if arguments.window.monitor.is_some() {
        return Err(Error::input("the screensaver and the wallpaper cover every monitor; see --monitors"));
    }
    arguments.window.check_stats()
}

fn show(
    common: &CommonArguments,
    arguments: &WallpaperArguments,
    mode: Mode,
    place: Place,
    black_after: Option<f64>,
) -> Result<()> {
    interrupt::enforce(0)?;
    quarantine::enable();
    let window = &arguments.window;
    let flags = common
        .flags(window)
        .with(keys::SAVER_MONITORS, arguments.monitors.map(Value::text))
        .with(keys::SAVER_BATTERY_FPS, arguments.battery_fps.map(Value::Number))
        .with(keys::SAVER_BLACK_AFTER, black_after.map(Value::Number));
    let director = director(common, mode, flags)?;
    if place == Place::Behind && director.settings().is_still() {
        let is_to_be_live = still::run(director, common.time, common.duration)?;
        return if is_to_be_live { exit::restart() } else { Ok(()) };
    }
    let mut options = SaverOptions {
        place,
        time: common.time,
        backend: common.one_backend()?,
        kernel: common.kernel,
        detail: common.detail,
        duration: common.duration,
        wants_report: window.stats.is_some(),
        setup: common.screen_setup(window, &director),
    };
    if cfg!(windows) && matches!(place, Place::Window(_)) {
        // The preview is tiny, and not every driver can present in another program's window.
        options.setup.route.get_or_insert(Route::Cpu);
    }
    let mut outputs = OutputSet::new(options, director);
    outputs.still = (place == Place::Behind).then(StillWallpaper::new).and_then(Result::ok);
    crate::platform::run(&mut outputs)?;
    if outputs.is_to_be_still() {
        // Only a new process is sure to hold no graphics device.
        drop(outputs);
        exit::restart();
    }
    window.write_stats(|| outputs.report())
}

fn place(arguments: &SaverArguments) -> Result<Place> {
    let inherited = || {
        let text = std::env::var(WINDOW_VARIABLE).ok().filter(|text| !text.trim().is_empty())?;
        Some(values::window_id(&text).map_err(|why| Error::Input(format!("{WINDOW_VARIABLE} {why}"))))
    };
    Ok(match arguments.window_id.map(Ok).or_else(inherited).transpose()? {
        Some(id) => Place::Window(id),
        None if arguments.root => Place::Root,
        None if arguments.screens.window.fullscreen => Place::FullScreen,
        None => Place::Monitors,
    })
}

fn director(common: &CommonArguments, mode: Mode, flags: Flags) -> Result<Director> {
    let stored = common.stored().unwrap_or_else(|error| {
        note(format_args!("using the default settings: {error}"));
        Stored::default()
    });
    Director::new(mode, flags.clone(), Some(stored.clone()), common.time).or_else(|error| {
        note(format_args!("showing what the settings say: {error}"));
        let flags = flags.with(keys::SCENE, None).with(keys::PALETTE, None).with(keys::PLAYLIST, None);
        Director::new(mode, Flags { params: Vec::new(), ..flags }, Some(stored), common.time)
    })
}
