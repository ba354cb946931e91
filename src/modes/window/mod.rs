//! The ordinary window: winit's events in, paced frames out.

mod drawing;
mod input;
mod interface;
mod jobs;
mod switches;

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Fullscreen, WindowAttributes, WindowId};

use drawing::{Drawing, FrameRequest, Progress, Report, finish_saving};
use input::Input;
pub use input::Message;
use interface::Interface;

use crate::editor::Controls;
use crate::engine::State;
use crate::error::{Context, Result};
use crate::platform::main_thread::MainThreadQueue;
use crate::platform::native::NativeWindow;
use crate::platform::portable::monitors;
use crate::platform::portable::refresh::RefreshRate;
use crate::platform::{Awake, connection};
use crate::present::Setup;
use crate::system::{exit, interrupt, note};
use crate::talk::Talk;
use crate::ui::Keys;

/// A signal does not wake the event loop.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);
/// A frame that takes longer cannot be relied on to notice the key that quits, so the main thread looks for it.
const STALL: Duration = Duration::from_millis(250);
/// How long the last frame is waited for when the user quits, and when `--duration` is over.
const QUIT_TIMEOUT: Duration = Duration::from_millis(1200);
const LAST_FRAME_TIMEOUT: Duration = Duration::from_secs(600);
/// How long the user's files are waited for after that. A talk's chart takes seconds to draw on a busy machine.
const SAVING_TIMEOUT: Duration = Duration::from_secs(60);

pub struct WindowOptions {
    pub size: Option<[u32; 2]>,
    pub fullscreen: bool,
    pub monitor: Option<String>,
    /// Whether it opens with the app.
    pub opens_settings: bool,
    pub duration: Option<Duration>,
    pub setup: Setup,
}

type Finish<'a> = Box<dyn FnOnce(&State) -> Result<()> + Send + 'a>;

/// Returns when the window closes. `finish` is called before that, since Cmd-Q on macOS never returns.
/// While there is a `talk`, it decides what is drawn.
pub fn run(
    events: EventLoop<Message>,
    state: &mut State,
    mut controls: Controls,
    talk: Option<Talk>,
    options: WindowOptions,
    finish: Finish,
) -> Result<()> {
    let keys = if talk.is_some() { Keys::Talk } else { Keys::Window };
    let interface = Interface::new(&mut controls, talk, keys, options.opens_settings);
    let (controls, proxy) = (&Mutex::new(controls), events.create_proxy());
    let drawing = Some(Drawing { state, controls, interface, setup: options.setup.clone(), finish });
    std::thread::scope(|scope| {
        let mut app = App { scope, drawing, controls, options, keys, proxy, open: None, outcome: Ok(()) };
        let ran = connection::naming_a_lost_display(|| {
            events.run_app(&mut app).context(crate::platform::ENDED).and(app.outcome.clone())
        });
        app.outcome = ran;
        app.close();
        app.outcome
    })
}

struct App<'scope, 'a> {
    scope: &'scope Scope<'scope, 'a>,
    /// It is held here until its thread is started.
    drawing: Option<Drawing<'scope>>,
    controls: &'scope Mutex<Controls>,
    options: WindowOptions,
    keys: Keys,
    proxy: EventLoopProxy<Message>,
    open: Option<OpenWindow>,
    outcome: Result<()>,
}

struct OpenWindow {
    requests: Sender<FrameRequest>,
    reports: Receiver<Report>,
    main_thread: MainThreadQueue,
    progress: Progress,
    /// What has happened since the last request was sent.
    next: FrameRequest,
    /// Keeps the display on during a talk.
    _awake: Option<Awake>,
    input: Input,
    /// When `--duration` is over. It counts from when the graphics are open.
    end: Option<Instant>,
    /// A redraw has been requested and has not come. On Wayland a hidden window's never does.
    awaiting_redraw: bool,
    is_covered: bool,
    is_minimised: bool,
    refresh: RefreshRate,
    next_poll: Instant,
}

impl App<'_, '_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some(drawing) = self.drawing.take() else { return Ok(()) };
        // Screen readers must be told of a window before it is shown.
        let hidden = attributes(events, &self.options)?.with_visible(false);
        let window = Arc::new(events.create_window(hidden).context("cannot open a window")?);
        let input =
            Input::new(events, window.clone(), drawing.interface.context.clone(), self.keys, self.proxy.clone());
        window.set_visible(true);

        let (mut main_thread, proxy) = (MainThreadQueue::new(), self.proxy.clone());
        let wake = move || _ = proxy.send_event(None);
        main_thread.wake_by(wake.clone());
        let target = Arc::new(NativeWindow::of_winit(&window, false, main_thread.handle())?);
        let ((requests, requested), (reporter, reports)) = (channel(), channel());
        let report = move |report: Report| {
            let _ = reporter.send(report);
            wake();
        };
        let draw = move || drawing.run(target, requested, &report);
        std::thread::Builder::new()
            .name("drawing".into())
            .spawn_scoped(self.scope, draw)
            .context("cannot start a thread")?;
        let may_sleep = |error| note(format_args!("the display may go to sleep: {error}"));
        self.open = Some(OpenWindow {
            requests,
            reports,
            main_thread,
            progress: Progress::Busy { since: Instant::now() },
            next: FrameRequest::default(),
            _awake: (self.keys == Keys::Talk).then(|| Awake::keep(&window).map_err(may_sleep).ok()).flatten(),
            input,
            end: None,
            awaiting_redraw: false,
            is_covered: false,
            is_minimised: false,
            refresh: RefreshRate::default(),
            next_poll: Instant::now(),
        });
        Ok(())
    }

    /// Ends the drawing thread. If that is stuck in a frame, it ends the process instead.
    fn close(&mut self) {
        let Some(OpenWindow { requests, reports, main_thread, end, .. }) = self.open.take() else { return };
        drop((requests, main_thread));
        let now = Instant::now();
        let for_drawing = now + if end.is_some_and(|end| now >= end) { LAST_FRAME_TIMEOUT } else { QUIT_TIMEOUT };
        let mut limit = for_drawing;
        loop {
            match reports.recv_timeout(limit.saturating_duration_since(Instant::now())) {
                Ok(Report::Saving) => limit = limit.max(Instant::now() + SAVING_TIMEOUT),
                Ok(Report::Finished(outcome)) => {
                    (self.outcome, limit) = (self.outcome.clone().and(outcome), for_drawing)
                }
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        if let Ok(mut controls) = self.controls.try_lock() {
            finish_saving(&mut controls);
        }
        exit::now(self.outcome.as_ref().map_err(note).map_or(1, |()| 0));
    }
}

impl ApplicationHandler<Message> for App<'_, '_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Err(error) = self.open(events) {
            self.outcome = Err(error);
            events.exit();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        if let (Some(open), Some(event)) = (&mut self.open, message) {
            open.input.handle_screen_reader(event.window_event);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => open.redraw(),
            WindowEvent::Occluded(is_covered) => {
                open.is_covered = is_covered;
                open.next_poll = Instant::now();
            }
            WindowEvent::DroppedFile(path) => open.next.dropped.push(path),
            event => _ = open.input.state.on_window_event(&open.input.window, &event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        let now = Instant::now();
        open.main_thread.run();
        while let Ok(report) = open.reports.try_recv() {
            match report {
                Report::Window(request) => open.input.apply(events, request),
                Report::Progress(progress) => {
                    open.progress = progress;
                    open.end = open.end.or(self.options.duration.map(|duration| now + duration));
                }
                Report::Saving => {}
                Report::Finished(outcome) => {
                    self.outcome = outcome;
                    events.exit();
                }
            }
        }
        let is_stalled = matches!(open.progress, Progress::Busy { since } if now - since >= STALL);
        let is_over = open.end.is_some_and(|end| now >= end);
        if events.exiting() || is_over || interrupt::is_requested() || (is_stalled && open.input.holds_quit_key()) {
            return events.exit();
        }
        open.poll(now);
        let next = open.ask_for_frame(now).into_iter().chain(open.end).fold(now + LONGEST_SLEEP, Instant::min);
        events.set_control_flow(ControlFlow::WaitUntil(next));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Surfaces must go while the connection to the display is still there.
        self.close();
    }
}

fn attributes(events: &ActiveEventLoop, options: &WindowOptions) -> Result<WindowAttributes> {
    let monitor = options.monitor.as_deref().map(|wanted| monitors::choose(events, wanted)).transpose()?;
    let asked: Option<Size> = options.size.map(|size| PhysicalSize::<u32>::from(size).into());
    // Where no window manager makes a window full screen, as in a kiosk, its size has to.
    let filled = monitor.clone().or(events.primary_monitor()).or(events.available_monitors().next());
    let filling = filled.filter(|_| options.fullscreen).map(|monitor| monitor.size().into());
    let mut attributes = connection::window_attributes()
        .with_inner_size(asked.or(filling).unwrap_or(LogicalSize::new(1280, 720).into()));
    attributes.position = monitor.as_ref().map(|monitor| monitor.position().into());
    Ok(attributes.with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(monitor))))
}

impl OpenWindow {
    /// Polls the things that send no event: being minimised, the list of monitors, and the current monitor's refresh
    /// rate.
    fn poll(&mut self, now: Instant) {
        if now >= self.next_poll {
            self.input.follow_monitors(now);
            self.next_poll = now + LONGEST_SLEEP;
            self.is_minimised = connection::is_minimised(&self.input.window);
            self.next.refresh_hz = self.refresh.beneath(&self.input.window);
        }
    }

    /// Requests a frame if one is due. Otherwise it returns when the next will be, if that is known.
    fn ask_for_frame(&mut self, now: Instant) -> Option<Instant> {
        match self.progress {
            _ if self.is_covered || self.is_minimised => self.next.rested_until = Some(now),
            Progress::Busy { .. } => {}
            Progress::Ready { deadline, .. } if now < deadline => return Some(deadline),
            Progress::Ready { needs_first_frame: true, .. } => self.redraw(),
            Progress::Ready { .. } if self.awaiting_redraw => {}
            Progress::Ready { .. } => {
                self.awaiting_redraw = true;
                self.input.window.request_redraw();
            }
        }
        None
    }

    fn redraw(&mut self) {
        // A redraw that we did not ask for means that the desktop has lost the window's contents.
        self.next.is_exposed |= !std::mem::take(&mut self.awaiting_redraw);
        if let Progress::Ready { .. } = self.progress {
            let window = &self.input.window;
            let (size, is_fullscreen) = (window.inner_size().into(), window.fullscreen().is_some());
            let next = FrameRequest { refresh_hz: self.next.refresh_hz, ..FrameRequest::default() };
            let input = self.input.state.take_egui_input(window);
            let request = FrameRequest { input, size, is_fullscreen, ..std::mem::replace(&mut self.next, next) };
            self.progress = Progress::Busy { since: Instant::now() };
            // A thread that has ended has also reported why.
            let _ = self.requests.send(request);
        }
    }
}
