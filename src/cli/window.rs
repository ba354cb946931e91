//! The commands that open an ordinary window: the plain one, and `demo`.

use std::time::Duration;

use super::arguments::{Arguments, DemoArguments, Shared, WindowArguments};
use super::print;
use crate::engine::talk::{BUILT_IN_TALK, Script, Talk};
use crate::engine::{Director, State};
use crate::error::{Error, Result, note};
use crate::host::{self, WindowOptions};
use crate::interrupt;
use crate::offline::bench::Bench;
use crate::ui::Panels;

pub fn plain(Arguments { shared, window, settings: opens_settings, .. }: &Arguments) -> Result<()> {
    let settings = shared.settings()?;
    let director = shared.director(window, &settings)?;
    let mut state = State::new(director, shared.time, shared.one_backend()?, shared.kernel, shared.fps(&settings));
    let mut panels = Panels::new(!opens_settings && settings.timings.unwrap_or(true));
    panels.settings = *opens_settings;
    match host::connect() {
        Err(error) if std::env::args_os().len() == 1 => compare_without_display(shared, &error),
        events => show(events, shared, window, &mut state, panels),
    }
}

/// The settings are not read: a talk must look on stage as it did in rehearsal.
pub fn demo(shared: &Shared, arguments: &DemoArguments) -> Result<()> {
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
    let scene = shared.scene.clone().or(script.scene.clone());
    let director = Director::new(shared.library()?, scene, shared.seed, None, shared.time)?;
    let mut state = State::new(director, shared.time, None, shared.kernel, shared.fps.unwrap_or(60.0));
    state.talk = Some(Talk::new(script, shared.named_backends(), arguments.auto));
    // A size asks for a rehearsal in a window.
    let fullscreen = arguments.window.fullscreen || shared.size.is_none();
    show(
        host::connect(),
        shared,
        &WindowArguments { fullscreen, ..arguments.window.clone() },
        &mut state,
        Panels::default(),
    )
}

fn show(
    events: Result<host::Events>,
    shared: &Shared,
    window: &WindowArguments,
    state: &mut State,
    panels: Panels,
) -> Result<()> {
    shared.check_memory(&state.director.playing)?;
    let events = events.map_err(|error| Error::Failure(format!("{error}; `render` and `bench` need none")))?;
    window.check_stats()?;
    interrupt::catch()?;
    let options = WindowOptions {
        size: shared.size,
        fullscreen: window.fullscreen,
        monitor: window.monitor.clone(),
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
