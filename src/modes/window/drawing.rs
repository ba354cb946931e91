//! The thread that draws a window. The main thread only passes events to it, and so can always end the
//! program, even when the graphics device has hung.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::Finish;
use super::input::WindowRequest;
use super::interface::Interface;
use crate::editor::{Controls, EditCommand, When};
use crate::engine::State;
use crate::error::Result;
use crate::frame::View;
use crate::platform::target::Target;
use crate::present::{Drawn, Screen, Setup};
use crate::sync::lock;
use crate::system::{guard, note};
use crate::talk::TalkPlayer;

/// A request for a frame, with all that has happened to the window since the last.
#[derive(Default)]
pub struct FrameRequest {
    pub input: egui::RawInput,
    pub size: [u32; 2],
    pub is_fullscreen: bool,
    /// The desktop has lost the window's contents.
    pub is_exposed: bool,
    pub refresh_hz: Option<f64>,
    pub dropped: Vec<PathBuf>,
    /// The last moment at which the window was covered or minimised, if it has been since the last frame.
    pub rested_until: Option<Instant>,
}

/// What the drawing thread is doing.
#[derive(Clone, Copy)]
pub enum Progress {
    Busy { since: Instant },
    Ready { deadline: Instant, needs_first_frame: bool },
}

pub enum Report {
    Window(WindowRequest),
    /// The thread waits for the next request. See [`Screen::needs_first_frame`].
    Progress(Progress),
    /// The last frame is over, and the thread waits for the user's files to be written.
    Saving,
    /// Everything has been saved. The thread still has to close the device.
    Finished(Result<()>),
}

pub struct Drawing<'a> {
    pub state: &'a mut State,
    /// Not locked while a frame is drawn, so that the main thread can save it if the frame never ends.
    pub controls: &'a Mutex<Controls>,
    pub interface: Interface,
    pub setup: Setup,
    pub finish: Finish<'a>,
}

impl Drawing<'_> {
    /// Draws a frame for each request, until there are no more. `report` tells the main thread.
    pub fn run(mut self, target: Arc<dyn Target>, requests: Receiver<FrameRequest>, report: &dyn Fn(Report)) {
        let mut opened = None;
        let outcome = guard(|| {
            let screen = opened.insert(Screen::new(target, self.setup.clone(), Instant::now())?);
            screen.open_graphics(self.state)?;
            loop {
                let (deadline, needs_first_frame) = (screen.deadline(), screen.needs_first_frame());
                report(Report::Progress(Progress::Ready { deadline, needs_first_frame }));
                let Ok(request) = requests.recv() else { return Ok(()) };
                self.frame(screen, request, report)?;
            }
        });
        report(Report::Saving);
        finish_saving(&mut lock(self.controls));
        self.interface.finish();
        report(Report::Finished(outcome.and((self.finish)(self.state))));
    }

    fn frame(&mut self, screen: &mut Screen<TalkPlayer>, request: FrameRequest, report: &dyn Fn(Report)) -> Result<()> {
        let Self { state, controls, interface, .. } = self;
        if request.is_exposed {
            screen.expose();
        }
        if let Some(until) = request.rested_until {
            state.statistics.rest(until);
        }
        interface.input.append(request.input);
        interface.is_fullscreen = request.is_fullscreen;
        lock(controls).refresh_hz = request.refresh_hz;
        for path in request.dropped {
            let when = When { now: Instant::now(), clock: state.clock.time() };
            lock(controls).editor.handle_command(when, EditCommand::Open(path));
        }
        let view = View::whole(request.size);
        screen.step(state, Instant::now(), view, |state, source, due, present_ms| {
            interface.run(&mut lock(controls), state, &mut source.player, due, request.size)?;
            interface.requests.drain(..).map(Report::Window).for_each(report);
            let is_fresh = source.advance(state, interface.talk.as_mut(), due, view, present_ms)?;
            let is_blank = interface.talk.as_ref().is_some_and(|talk| talk.is_blank);
            Ok(Drawn { is_fresh, overlay: Some(&interface.overlay), is_blank })
        })?;
        Ok(())
    }
}

/// Waits until the user's changes are saved, and prints any messages that the window can no longer show.
pub fn finish_saving(Controls { editor, .. }: &mut Controls) {
    editor.finish(When { now: Instant::now(), clock: 0.0 });
    editor.director.messages.drain(..).for_each(note);
}
