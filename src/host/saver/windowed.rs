//! The screensaver in winit's windows: on Windows, and on desktops that offer nothing better.

#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle, RawWindowHandle};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId, WindowLevel};

use super::layout::Monitor;
use super::native::{Native, Owner};
#[cfg(windows)]
use super::win32;
use super::{Place, Wall};
use crate::error::{Context, Error, Result};
use crate::host::desktop;
use crate::host::refresh::RefreshRate;

/// Signals, new monitors and a host's window can only be looked for.
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

pub fn run(wall: &mut Wall, place: Place) -> Result<()> {
    let host = match place {
        Place::Window(id) if cfg!(windows) => Some(id),
        Place::Window(_) | Place::Root => return Err(Error::input("this desktop has no such window to draw in")),
        Place::Monitors | Place::FullScreen => None,
    };
    #[cfg(windows)]
    win32::watch_display();
    let mut saver = Saver { wall, host, covers: Vec::new(), next_look: Instant::now(), outcome: Ok(()) };
    let events = desktop::connect()?;
    desktop::naming_a_lost_display(|| events.run_app(&mut saver).context(desktop::ENDED).and(saver.outcome.clone()))
}

struct Cover {
    window: Arc<Window>,
    /// `None` inside a host's window.
    monitor: Option<MonitorHandle>,
    is_occluded: bool,
    is_wayland: bool,
    refresh: RefreshRate,
}

impl Cover {
    fn open(
        events: &ActiveEventLoop,
        wall: &mut Wall,
        attributes: WindowAttributes,
        monitor: Option<MonitorHandle>,
    ) -> Result<Self> {
        const FAILED: &str = "cannot open a window";
        let attributes = attributes.with_decorations(false).with_visible(false);
        let window = Arc::new(events.create_window(attributes).context(FAILED)?);
        let (handle, display) =
            (window.window_handle().context(FAILED)?.as_raw(), window.display_handle().context(FAILED)?.as_raw());
        #[cfg(windows)]
        win32::paint_black(handle);
        window.set_cursor_visible(monitor.is_none());
        window.set_visible(true);
        let is_wayland = matches!(handle, RawWindowHandle::Wayland(_));
        let owner = Shown { window: window.clone(), is_wayland };
        // SAFETY: the owner holds the window, which holds the display. Win32, Xlib as winit sets it
        // up, and Wayland all allow drawing from another thread.
        wall.add(window.id().into(), unsafe { Native::new(handle, display, owner) })?;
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
            position: monitor.position().to_logical::<i32>(scale).into(),
            extent: self.window.inner_size().to_logical::<u32>(window_scale).into(),
            pixels,
            refresh_hz: self.refresh.of(monitor),
            is_primary: Some(monitor) == primary,
        }
    }
}

struct Shown {
    window: Arc<Window>,
    is_wayland: bool,
}

impl Owner for Shown {
    fn ask_for_next_frame(&self) -> bool {
        if self.is_wayland {
            self.window.pre_present_notify();
            self.window.request_redraw();
        }
        self.is_wayland
    }
}

struct Saver<'a> {
    wall: &'a mut Wall,
    host: Option<u64>,
    covers: Vec<Cover>,
    next_look: Instant,
    outcome: Result<()>,
}

impl Saver<'_> {
    /// Returns false once the host's window is gone.
    fn look_round(&mut self, events: &ActiveEventLoop) -> Result<bool> {
        match self.host {
            None => self.cover_monitors(events)?,
            #[cfg(windows)]
            Some(host) => match (win32::client_size(host), self.covers.first()) {
                (None, None) => return Err(Error::Input(format!("there is no window {host} to draw in"))),
                (None, Some(_)) => return Ok(false),
                (Some(size), None) => {
                    self.covers.push(Cover::open(events, self.wall, win32::child_of(host, size), None)?)
                }
                (Some(size), Some(cover)) if size != cover.window.inner_size() => {
                    _ = cover.window.request_inner_size(size)
                }
                _ => {}
            },
            #[cfg(not(windows))]
            Some(_) => return Ok(false),
        }
        let primary = events.primary_monitor();
        self.wall.arrange(self.covers.iter_mut().map(|cover| (cover.id(), cover.describe(primary.as_ref()))).collect());
        for cover in &self.covers {
            let is_hidden = cover.is_occluded;
            #[cfg(windows)]
            let is_hidden = is_hidden || win32::is_display_off() || cover.window.is_visible() == Some(false);
            self.wall.hide(cover.id(), is_hidden);
        }
        Ok(true)
    }

    fn cover_monitors(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // Wayland announces an output before its size, and ends a client that opens an empty window.
        let has_size = |monitor: &MonitorHandle| monitor.size().width > 0 && monitor.size().height > 0;
        let monitors: Vec<Option<MonitorHandle>> = events.available_monitors().filter(has_size).map(Some).collect();
        for cover in self.covers.extract_if(.., |cover| !monitors.contains(&cover.monitor)) {
            cover.window.set_visible(false);
            self.wall.remove(cover.id());
        }
        for monitor in monitors {
            if self.covers.iter().all(|cover| cover.monitor != monitor) {
                // On Windows, winit presses Alt to focus a window or make it full screen. That counts as input.
                let mut attributes = desktop::window_attributes()
                    .with_window_level(WindowLevel::AlwaysOnTop)
                    .with_fullscreen((!cfg!(windows)).then(|| Fullscreen::Borderless(monitor.clone())));
                if let Some(monitor) = &monitor {
                    attributes = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
                }
                let cover = Cover::open(events, self.wall, attributes, monitor)?;
                #[cfg(windows)]
                win32::focus(&cover.window);
                #[cfg(not(windows))]
                cover.window.focus_window();
                self.covers.push(cover);
            }
        }
        #[cfg(windows)]
        self.covers.iter().for_each(|cover| win32::fit(&cover.window, cover.monitor.as_ref()));
        Ok(())
    }
}

impl ApplicationHandler for Saver<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let (now, wall) = (Instant::now(), &mut *self.wall);
        let Some(cover) = self.covers.iter_mut().find(|cover| cover.window.id() == id) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested if !wall.frame_wanted(cover.id()) => wall.expose(cover.id()),
            WindowEvent::Occluded(is_occluded) => cover.is_occluded = is_occluded,
            _ if self.host.is_some() => {}
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                wall.wake.press(now)
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
            | WindowEvent::Touch(_) => wall.wake.press(now),
            WindowEvent::CursorMoved { position, .. } => {
                let corner = cover.describe(None).position;
                wall.wake.point(now, [f64::from(corner[0]) + position.x, f64::from(corner[1]) + position.y]);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let mut outcome = Ok(!events.exiting());
        if outcome == Ok(true) && Instant::now() >= self.next_look {
            outcome = self.look_round(events);
            self.next_look = Instant::now() + LOOK_INTERVAL;
        }
        match outcome.and_then(|is_open| Ok(is_open && self.wall.carries_on()?)) {
            Ok(true) => events.set_control_flow(ControlFlow::WaitUntil(self.next_look)),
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
