//! The ordinary window: winit's events in, paced frames out.

mod interface;
mod session;

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId};

use interface::Interface;
pub use session::Session;

use super::awake::Awake;
use super::recovery::Setup;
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

/// Returns when the window closes.
pub fn run(events: EventLoop<()>, state: &mut State, session: &mut Session, options: WindowOptions) -> Result<()> {
    let mut app = App { state, session, options, open: None, outcome: Ok(()) };
    desktop::naming_a_lost_display(|| events.run_app(&mut app).context(desktop::ENDED).and(app.outcome.clone()))
}

struct App<'a> {
    state: &'a mut State,
    session: &'a mut Session,
    options: WindowOptions,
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
}

impl App<'_> {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.outcome = Err(error);
        events.exit();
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
            WindowEvent::DroppedFile(path) => {
                let director = &mut self.session.controls.director;
                director.obey(Instant::now(), self.state.clock.time(), SceneCommand::for_dropped(path));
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
        if now >= open.screen.deadline() && !open.awaiting_redraw {
            open.awaiting_redraw = true;
            open.interface.window.request_redraw();
        }
        let next_frame = (!open.awaiting_redraw).then(|| open.screen.deadline());
        let next = next_frame.into_iter().chain(open.end).fold(now + LONGEST_SLEEP, Instant::min);
        events.set_control_flow(ControlFlow::WaitUntil(next));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Surfaces must go while the connection to the display is still there.
        self.open = None;
    }
}

fn attributes(events: &ActiveEventLoop, options: &WindowOptions) -> Result<WindowAttributes> {
    let monitor = options.monitor.as_deref().map(|wanted| monitors::choose(events, wanted)).transpose()?;
    let asked: Option<Size> = options.size.map(|size| PhysicalSize::<u32>::from(size).into());
    // Where no window manager makes a window full screen, as in a kiosk, its size has to.
    let filled = monitor.clone().or(events.primary_monitor()).or(events.available_monitors().next());
    let filling = filled.filter(|_| options.fullscreen).map(|monitor| monitor.size().into());
    let mut attributes = Window::default_attributes()
        .with_title("noisedrift")
        .with_inner_size(asked.or(filling).unwrap_or(LogicalSize::new(1280, 720).into()));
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
        let window = Arc::new(events.create_window(attributes(events, options)?).context("cannot open a window")?);
        let mut screen = Screen::new(window.clone(), options.setup, Instant::now());
        screen.open_graphics(state)?;
        Ok(Self {
            screen,
            _awake: session.talk.is_some().then(|| Awake::keep(&window)),
            interface: Interface::new(window, session, options.opens_settings),
            end: options.duration.map(|duration| Instant::now() + duration),
            awaiting_redraw: false,
        })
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
