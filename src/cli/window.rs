//! The commands that open an ordinary window: the plain one, and `demo`.

use std::time::Duration;

use super::arguments::{Arguments, CommonArguments, DemoArguments, WindowArguments};
use super::print;
use crate::engine::talk::{BUILT_IN_TALK, Script, Talk};
use crate::engine::{Director, State};
use crate::error::{Error, Result};
use crate::host::{self, WindowOptions};
use crate::offline::bench::Bench;
use crate::system::{interrupt, note};
use crate::ui::Panels;

pub fn plain(Arguments { common, window, settings: opens_settings, .. }: &Arguments) -> Result<()> {
    let settings = common.settings()?;
    let director = common.director(window, &settings)?;
    let mut state = State::new(director, common.time, common.one_backend()?, common.kernel, common.fps(&settings));
    let mut panels = Panels::new(!opens_settings && settings.timings.unwrap_or(true));
    panels.settings = *opens_settings;
    match host::connect() {
        Err(error) if std::env::args_os().len() == 1 => compare_without_display(common, &error),
        events => show(events, common, window, &mut state, panels),
    }
}

/// The settings are not read: a talk must look on stage as it did in rehearsal.
pub fn demo(common: &CommonArguments, arguments: &DemoArguments) -> Result<()> {
    if arguments.print_talk {
        return print(BUILT_IN_TALK);
    }
    if arguments.window.playlist.is_some() {
        return Err(Error::input("a talk has one scene; use --scene, not --playlist"));
    }
    let script = match &arguments.talk {
        Some(path) => Script::load(path)?,
        None if arguments.race => Script::race(),
        None => Script::built_in()?,
    };
    let scene = common.scene.clone().or(script.scene.clone());
    let director = Director::new(common.library()?, scene, common.seed, None, common.time)?;
    let mut state = State::new(director, common.time, None, common.kernel, common.fps.unwrap_or(60.0));
    state.talk = Some(Talk::new(script, common.named_backends(), arguments.auto));
    // A size asks for a rehearsal in a window.
    let fullscreen = arguments.window.fullscreen || common.size.is_none();
    show(
        host::connect(),
        common,
        &WindowArguments { fullscreen, ..arguments.window.clone() },
        &mut state,
        Panels::default(),
    )
}

fn show(
    events: Result<host::Events>,
    common: &CommonArguments,
    window: &WindowArguments,
    state: &mut State,
    panels: Panels,
) -> Result<()> {
    common.check_memory(&state.director.playing)?;
    let events = events.map_err(|error| Error::Failure(format!("{error}; `render` and `bench` need none")))?;
    window.check_stats()?;
    interrupt::catch()?;
    let options = WindowOptions {
        size: common.size,
        fullscreen: window.fullscreen,
        monitor: window.monitor.clone(),
        panels,
        duration: common.duration,
        setup: common.screen_setup(window),
    };
    let outcome = host::run(events, state, options);
    state.director.library.save().unwrap_or_else(note);
    outcome.and(window.write_stats(|| state.report()))
}

fn compare_without_display(common: &CommonArguments, why: &Error) -> Result<()> {
    note(format_args!("{why}. Comparing the back ends instead."));
    let bench = Bench { size: [1280, 720], duration: Duration::from_millis(200), ..common.bench(&["flat"])? };
    print(format_args!("{}\nFor a picture without a display: noisedrift render -o picture.png\n", bench.run()?))
}
