//! The screensaver in winit's windows: on Windows and macOS, and on desktops that offer nothing
//! better. Also the wallpaper on Windows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId, WindowLevel};

use super::refresh::RefreshRate;
use crate::error::{Context, Error, Result};
use crate::platform::monitor::{Monitor, MonitorName};
use crate::platform::native::NativeWindow;
use crate::platform::outputs::Outputs;
#[cfg(windows)]
use crate::platform::windows::saver as win32;
#[cfg(windows)]
use crate::platform::windows::workerw::{self, Backdrop};
use crate::platform::{Place, connection};

/// Signals, new monitors and changes to a host's window send no event, so they are polled.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The wallpaper polls less often, because it lists every window on the desktop and runs all day.
const WALLPAPER_POLL_INTERVAL: Duration = Duration::from_millis(500);

pub fn run(outputs: &mut dyn Outputs) -> Result<()> {
    let host = match outputs.place() {
        Place::Window(id) if cfg!(windows) => Some(id),
        Place::Window(_) | Place::Root => return Err(Error::input("this desktop has no such window to draw in")),
        Place::Behind if !cfg!(windows) => return Err(Error::failure("there is no wallpaper for this desktop")),
        Place::Monitors | Place::FullScreen | Place::Behind => None,
    };
    #[cfg(windows)]
    win32::watch_display();
    let events = connection::connect()?;
    let proxy = events.create_proxy();
    outputs.main_thread().wake_by(move || _ = proxy.send_event(()));
    let mut saver = Saver {
        outputs,
        host,
        covers: Vec::new(),
        #[cfg(windows)]
        backdrop: None,
        next_poll: Instant::now(),
        outcome: Ok(()),
    };
    connection::naming_a_lost_display(|| {
        events.run_app(&mut saver).context(crate::platform::ENDED).and(saver.outcome.clone())
    })
}

struct OutputWindow {
    window: Arc<Window>,
    /// `None` inside a host's window.
    monitor: Option<MonitorHandle>,
    is_occluded: bool,
    is_wayland: bool,
    refresh: RefreshRate,
}

impl OutputWindow {
    fn open(
        events: &ActiveEventLoop,
        outputs: &mut dyn Outputs,
        attributes: WindowAttributes,
        monitor: Option<MonitorHandle>,
    ) -> Result<Self> {
        let attributes = attributes.with_decorations(false).with_visible(false);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        #[cfg(windows)]
        win32::paint_black(&window);
        window.set_cursor_visible(monitor.is_none() || outputs.place() == Place::Behind);
        window.set_visible(true);
        let native = NativeWindow::of_winit(&window, true, outputs.main_thread().handle())?;
        let is_wayland = native.is_wayland();
        outputs.add(window.id().into(), native)?;
        Ok(Self { window, monitor, is_occluded: false, is_wayland, refresh: RefreshRate::default() })
    }

    fn id(&self) -> u64 {
        self.window.id().into()
    }

    fn describe(&mut self, primary: Option<&MonitorHandle>) -> Monitor {
        let pixels: [u32; 2] = self.window.inner_size().into();
        let Some(monitor) = &self.monitor else { return Monitor::unscaled([0; 2], pixels) };
        // On Wayland, winit multiplies an output's place on the desktop by that output's scale.
        let scale = if self.is_wayland { monitor.scale_factor() } else { 1.0 };
        let window_scale = if self.is_wayland { self.window.scale_factor() } else { 1.0 };
        Monitor {
            name: MonitorName::new(&monitor.name().unwrap_or_default()),
            position: monitor.position().to_logical::<i32>(scale).into(),
            extent: self.window.inner_size().to_logical::<u32>(window_scale).into(),
            pixels,
            refresh_hz: self.refresh.of(monitor),
            is_primary: Some(monitor) == primary,
        }
    }
}

struct Saver<'a> {
    outputs: &'a mut dyn Outputs,
    host: Option<u64>,
    covers: Vec<OutputWindow>,
    #[cfg(windows)]
    backdrop: Option<Backdrop>,
    next_poll: Instant,
    outcome: Result<()>,
}

impl Saver<'_> {
    /// Returns false once the host's window is gone.
    fn poll(&mut self, events: &ActiveEventLoop) -> Result<bool> {
        match self.host {
            #[cfg(windows)]
            None if self.outputs.place() == Place::Behind => return self.poll_wallpaper(events).map(|()| true),
            None => self.cover_monitors(events)?,
            #[cfg(windows)]
            Some(host) => match (win32::client_size(host), self.covers.first()) {
                (None, None) => return Err(Error::Input(format!("there is no window {host} to draw in"))),
                (None, Some(_)) => return Ok(false),
                (Some(size), None) => {
                    self.covers.push(OutputWindow::open(events, self.outputs, win32::child_of(host, size), None)?)
                }
                (Some(size), Some(cover)) if size != cover.window.inner_size() => {
                    _ = cover.window.request_inner_size(size)
                }
                _ => {}
            },
            #[cfg(not(windows))]
            Some(_) => return Ok(false),
        }
        self.arrange(events);
        for cover in &self.covers {
            let is_hidden = cover.is_occluded;
            #[cfg(windows)]
            let is_hidden = is_hidden || win32::is_display_off() || cover.window.is_visible() == Some(false);
            self.outputs.hide(cover.id(), is_hidden);
        }
        Ok(true)
    }

    fn arrange(&mut self, events: &ActiveEventLoop) {
        let primary = events.primary_monitor();
        self.outputs
            .arrange(self.covers.iter_mut().map(|cover| (cover.id(), cover.describe(primary.as_ref()))).collect());
    }

    fn close(&mut self, is_closing: impl Fn(&OutputWindow) -> bool) {
        for cover in self.covers.extract_if(.., |cover| is_closing(cover)) {
            cover.window.set_visible(false);
            self.outputs.remove(cover.id());
        }
    }

    /// Closes the windows of monitors that have gone, and returns the monitors that have none.
    fn monitors_without_window(&mut self, events: &ActiveEventLoop) -> Vec<MonitorHandle> {
        // Wayland announces an output before its size, and ends a client that opens an empty window.
        let has_size = |monitor: &MonitorHandle| monitor.size().width > 0 && monitor.size().height > 0;
        let mut monitors: Vec<MonitorHandle> = events.available_monitors().filter(has_size).collect();
        self.close(|cover| cover.monitor.as_ref().is_none_or(|monitor| !monitors.contains(monitor)));
        monitors.retain(|monitor| self.covers.iter().all(|cover| cover.monitor.as_ref() != Some(monitor)));
        monitors
    }

    fn cover_monitors(&mut self, events: &ActiveEventLoop) -> Result<()> {
        for monitor in self.monitors_without_window(events) {
            // On Windows, winit presses Alt to focus a window or make it full screen. That counts as input.
            let attributes = connection::window_attributes()
                .with_window_level(WindowLevel::AlwaysOnTop)
                .with_fullscreen((!cfg!(windows)).then(|| Fullscreen::Borderless(Some(monitor.clone()))))
                .with_position(monitor.position())
                .with_inner_size(monitor.size());
            let cover = OutputWindow::open(events, self.outputs, attributes, Some(monitor))?;
            #[cfg(windows)]
            win32::focus(&cover.window);
            #[cfg(not(windows))]
            cover.window.focus_window();
            self.covers.push(cover);
        }
        #[cfg(windows)]
        self.covers.iter().for_each(|cover| win32::fit(&cover.window, cover.monitor.as_ref()));
        Ok(())
    }

    /// While Explorer is starting or restarting, there is nowhere to draw.
    #[cfg(windows)]
    fn poll_wallpaper(&mut self, events: &ActiveEventLoop) -> Result<()> {
        if self.backdrop.take_if(|backdrop| !backdrop.is_there()).is_some() {
            self.close(|_| true);
        }
        let Some(backdrop) = self.backdrop.take().or_else(Backdrop::find) else { return Ok(()) };
        for monitor in self.monitors_without_window(events) {
            let attributes = win32::child_of(backdrop.parent(), monitor.size());
            match OutputWindow::open(events, self.outputs, attributes, Some(monitor)) {
                Err(_) if !backdrop.is_there() => {}
                opened => self.covers.push(opened?),
            }
        }
        let (obstacles, is_away) = (backdrop.obstacles(), win32::is_display_off() || workerw::is_desktop_away());
        for cover in &mut self.covers {
            if let Some(monitor) = &cover.monitor {
                backdrop.fit(&cover.window, monitor)?;
            }
            self.outputs.hide(cover.id(), is_away || cover.describe(None).is_hidden_by(&obstacles));
        }
        self.arrange(events);
        self.backdrop = Some(backdrop);
        Ok(())
    }
}

impl ApplicationHandler for Saver<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let (now, outputs) = (Instant::now(), &mut *self.outputs);
        let Some(cover) = self.covers.iter_mut().find(|cover| cover.window.id() == id) else { return };
        match event {
            WindowEvent::Destroyed if outputs.place() == Place::Behind => self.close(|cover| cover.window.id() == id),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested if !outputs.frame_wanted(cover.id()) => outputs.expose(cover.id()),
            WindowEvent::Occluded(is_occluded) => cover.is_occluded = is_occluded,
            _ if self.host.is_some() => {}
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                outputs.wake().press(now)
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
            | WindowEvent::Touch(_) => outputs.wake().press(now),
            WindowEvent::CursorMoved { position, .. } => {
                let corner = cover.describe(None).position;
                outputs.wake().point(now, [f64::from(corner[0]) + position.x, f64::from(corner[1]) + position.y]);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let mut outcome = Ok(!events.exiting());
        if outcome == Ok(true) && Instant::now() >= self.next_poll {
            outcome = self.poll(events);
            self.next_poll = Instant::now()
                + if self.outputs.place() == Place::Behind { WALLPAPER_POLL_INTERVAL } else { POLL_INTERVAL };
        }
        match outcome.and_then(|is_open| Ok(is_open && self.outputs.update()?)) {
            Ok(true) => events.set_control_flow(ControlFlow::WaitUntil(self.next_poll)),
            outcome => {
                self.outcome = self.outcome.clone().and(outcome.map(drop));
                events.exit();
            }
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.covers.iter().for_each(|cover| cover.window.set_visible(false));
    }
}
