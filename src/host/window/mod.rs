//! The ordinary window: winit's events in, paced frames out.

mod assistance;
mod interface;
mod outlets;
mod placement;
mod session;

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, WindowAttributes, WindowId};

use interface::Interface;
pub use session::Session;

use super::awake::Awake;
use super::recovery::Setup;
use super::refresh::RefreshRate;
use super::screen::Screen;
use super::{desktop, monitors};
use crate::engine::{SceneCommand, State};
use crate::error::{Context, Error, Result};
use crate::frame::View;
use crate::system::interrupt;

/// A signal does not wake the event loop.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);

pub struct WindowOptions {
    pub size: Option<[u32; 2]>,
    pub fullscreen: bool,
    pub monitor: Option<String>,
    /// With the settings panel in place of the timings.
    pub opens_settings: bool,
    pub duration: Option<Duration>,
    pub setup: Setup,
}

type Finish<'a> = Box<dyn FnOnce(&State, &mut Session) -> Result<()> + 'a>;

/// Returns when the window closes. `finish` is called before that, since Cmd-Q on macOS never returns.
pub fn run(
    events: EventLoop<()>,
    state: &mut State,
    session: &mut Session,
    options: WindowOptions,
    finish: Finish,
) -> Result<()> {
    let mut app = App { state, session, options, finish: Some(finish), open: None, outcome: Ok(()) };
    let outcome =
        desktop::naming_a_lost_display(|| events.run_app(&mut app).context(desktop::ENDED).and(app.outcome.clone()));
    app.finish();
    outcome.and(app.outcome.clone())
}

struct App<'a> {
    state: &'a mut State,
    session: &'a mut Session,
    options: WindowOptions,
    finish: Option<Finish<'a>>,
    open: Option<OpenWindow>,
    outcome: Result<()>,
}

struct OpenWindow {
    // Declared first, so that its surface goes before the window.
    screen: Screen,
    _awake: Option<Awake>,
    interface: Interface,
    end: Option<Instant>,
    /// A redraw has been requested and has not come. On Wayland a hidden window's never does.
    awaiting_redraw: bool,
    is_covered: bool,
    is_minimised: bool,
    refresh: RefreshRate,
    next_look: Instant,
}

impl App<'_> {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.outcome = Err(error);
        events.exit();
    }

    fn finish(&mut self) {
        let finished = self.finish.take().map_or(Ok(()), |finish| finish(self.state, self.session));
        self.outcome = self.outcome.clone().and(finished);
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            match OpenWindow::new(events, self.state, self.session, &self.options) {
                Ok(open) => self.open = Some(open),
                Err(error) => self.fail(events, error),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw(events, self.state, self.session) {
                    self.fail(events, error);
                }
            }
            WindowEvent::Occluded(is_covered) => {
                open.is_covered = is_covered;
                open.next_look = Instant::now();
            }
            WindowEvent::DroppedFile(path) => {
                let director = &mut self.session.controls.director;
                director.obey(Instant::now(), self.state.clock.time(), SceneCommand::Open(path));
            }
            event => open.interface.hear(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        let now = Instant::now();
        if open.end.is_some_and(|end| now >= end) || interrupt::is_requested() {
            return events.exit();
        }
        open.look_round(now, self.session);
        let rests = open.is_covered || open.is_minimised;
        if rests {
            self.state.statistics.rest(now);
        } else if now >= open.screen.deadline() && open.screen.owes_a_frame() {
            if let Err(error) = open.redraw(events, self.state, self.session) {
                return self.fail(events, error);
            }
        } else if now >= open.screen.deadline() && !open.awaiting_redraw {
            open.awaiting_redraw = true;
            open.interface.window.request_redraw();
        }
        let next_frame = (!open.awaiting_redraw && !rests).then(|| open.screen.deadline());
        let next = next_frame.into_iter().chain(open.end).fold(now + LONGEST_SLEEP, Instant::min);
        events.set_control_flow(ControlFlow::WaitUntil(next));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Surfaces must go while the connection to the display is still there.
        self.open = None;
        self.finish();
    }
}

fn attributes(events: &ActiveEventLoop, options: &WindowOptions) -> Result<WindowAttributes> {
    let monitor = options.monitor.as_deref().map(|wanted| monitors::choose(events, wanted)).transpose()?;
    let asked: Option<Size> = options.size.map(|size| PhysicalSize::<u32>::from(size).into());
    // Where no window manager makes a window full screen, as in a kiosk, its size has to.
    let filled = monitor.clone().or(events.primary_monitor()).or(events.available_monitors().next());
    let filling = filled.filter(|_| options.fullscreen).map(|monitor| monitor.size().into());
    let mut attributes =
        desktop::window_attributes().with_inner_size(asked.or(filling).unwrap_or(LogicalSize::new(1280, 720).into()));
    attributes.position = monitor.as_ref().map(|monitor| monitor.position().into());
    Ok(attributes.with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(monitor))))
}

impl OpenWindow {
    fn new(
        events: &ActiveEventLoop,
        state: &mut State,
        session: &mut Session,
        options: &WindowOptions,
    ) -> Result<Self> {
        // Screen readers must be told of a window before it is shown.
        let hidden = attributes(events, options)?.with_visible(false);
        let window = Arc::new(events.create_window(hidden).context("cannot open a window")?);
        let interface = Interface::new(events, window.clone(), session, options.opens_settings);
        window.set_visible(true);
        let mut screen = Screen::new(window.clone(), options.setup.clone(), Instant::now())?;
        screen.open_graphics(state)?;
        Ok(Self {
            screen,
            _awake: session.talk.is_some().then(|| Awake::keep(&window)),
            interface,
            end: options.duration.map(|duration| Instant::now() + duration),
            awaiting_redraw: false,
            is_covered: false,
            is_minimised: false,
            refresh: RefreshRate::default(),
            next_look: Instant::now(),
        })
    }

    /// Follows what sends no event: being minimised, the monitors, and the rate of the one that it is on.
    fn look_round(&mut self, now: Instant, session: &mut Session) {
        if now >= self.next_look {
            self.interface.follow_monitors(now);
            let window = &self.interface.window;
            self.next_look = now + LONGEST_SLEEP;
            self.is_minimised = desktop::is_minimised(window);
            session.controls.refresh_hz = self.refresh.beneath(window);
        }
    }

    fn redraw(&mut self, events: &ActiveEventLoop, state: &mut State, session: &mut Session) -> Result<()> {
        // A redraw that we did not ask for means that the desktop has lost the window's contents.
        if !std::mem::take(&mut self.awaiting_redraw) {
            self.screen.expose();
        }
        let interface = &mut self.interface;
        let view = View::whole(interface.window.inner_size().into());
        self.screen.step(state, Instant::now(), view, move |state, player, due| {
            interface.run(events, session, state, player, due)
        })?;
        Ok(())
    }
}
