//! One black X11 window to draw in.

#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::num::NonZeroU32;
use std::ops::Range;
use std::ptr::NonNull;
use std::time::Instant;

use wgpu::rwh::{XcbDisplayHandle, XcbWindowHandle};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ConfigureWindowAux, ConnectionExt, CreateGCAux, CreateWindowAux, Cursor, EventMask, MapState, PropMode,
    Rectangle, Screen, StackMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::xcb_ffi::XCBConnection;

use super::Placing;
use super::frame_probe::FrameProbe;
use super::remap::RemapTimer;
use crate::error::{Context, Error, Result};
use crate::platform::gnome_extension::Extension;
use crate::platform::main_thread::MainThreadHandle;
use crate::platform::monitor::Monitor;
use crate::platform::native::{NativeWindow, Owner};
use crate::platform::x11::Request;

pub struct OutputWindow {
    pub window: Window,
    pub is_obscured: bool,
    pub monitor: Monitor,
    /// For the wallpaper under Xwayland.
    pub frame_probe: Option<FrameProbe>,
    /// The windows that the wallpaper covered when it last asked the window manager to restack.
    pub last_covered: Vec<Window>,
    remap_timer: RemapTimer,
}

impl OutputWindow {
    pub fn new(
        server: &RustConnection,
        screen: &Screen,
        placing: &Placing,
        id: u64,
        monitor: &Monitor,
    ) -> Request<Self> {
        let (is_above, is_managed) =
            (matches!(placing, Placing::Above), placing.behind().is_some_and(|behind| behind.is_managed));
        let input = EventMask::KEY_PRESS | EventMask::BUTTON_PRESS | EventMask::POINTER_MOTION;
        let seen = EventMask::EXPOSURE | EventMask::VISIBILITY_CHANGE;
        // The window takes the root's visual, and so needs its own colormap and border. A child that inherited depth 32
        // from its host would stay black.
        let attributes = CreateWindowAux::new()
            .background_pixel(screen.black_pixel)
            .border_pixel(0)
            .colormap(screen.default_colormap)
            .override_redirect(u32::from(!is_managed))
            .event_mask(if is_above { seen | input } else { seen })
            .cursor(is_above.then(|| invisible_cursor(server, screen.root)).transpose()?);
        let (window, parent, class) =
            (server.generate_id()?, placing.host().unwrap_or(screen.root), WindowClass::INPUT_OUTPUT);
        server
            .create_window(screen.root_depth, window, parent, 0, 0, 1, 1, 0, class, screen.root_visual, &attributes)?
            .check()?;
        let title = if placing.is_copied() { Extension::window_title(id) } else { "noisedrift".into() };
        server.change_property8(PropMode::REPLACE, window, AtomEnum::WM_NAME, AtomEnum::STRING, title.as_bytes())?;
        let mut cover = Self {
            window,
            is_obscured: false,
            monitor: *monitor,
            frame_probe: None,
            last_covered: Vec::new(),
            remap_timer: RemapTimer::new(Instant::now()),
        };
        cover.place(server, placing, monitor)?;
        cover.frame_probe = placing.behind().map_or(Ok(None), |behind| behind.set_window_hints(server, window))?;
        if !is_above {
            // Under whatever else the host has there: a password prompt, or the desktop's windows.
            server.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::BELOW))?;
        }
        server.map_window(window)?.check()?;
        Ok(cover)
    }

    pub fn place(&mut self, server: &RustConnection, placing: &Placing, monitor: &Monitor) -> Request<()> {
        self.monitor = *monitor;
        let [x, y] = placing.behind().map_or(monitor.position, |behind| behind.window_position(monitor));
        let [width, height] = monitor.pixels;
        server.configure_window(self.window, &ConfigureWindowAux::new().x(x).y(y).width(width).height(height))?;
        Ok(())
    }

    /// Maps the window again from time to time, until Mutter has shown it once. See [`super::remap`].
    pub fn remap_until_seen(&mut self, server: &RustConnection, is_seen: bool) -> Request<()> {
        if self.remap_timer.is_due(is_seen, Instant::now()) {
            server.unmap_window(self.window)?;
            server.map_window(self.window)?;
            self.last_covered.clear();
            self.frame_probe.iter_mut().for_each(FrameProbe::forget_frame);
        }
        Ok(())
    }

    /// Goes above a notification or a menu, but never above what may be a screen locker. A compositing
    /// window manager sends no event for being covered, so this has to look.
    pub fn stay_on_top(&self, server: &RustConnection, root: Window) -> Request<()> {
        let place = |window: Window| {
            let attributes = server.get_window_attributes(window).ok()?.reply().ok()?;
            let shape = server.get_geometry(window).ok()?.reply().ok()?;
            let [x, y] = [shape.x, shape.y].map(i32::from);
            (attributes.map_state == MapState::VIEWABLE && attributes.class == WindowClass::INPUT_OUTPUT)
                .then_some([x..x + i32::from(shape.width), y..y + i32::from(shape.height)])
        };
        let stack = server.query_tree(root)?.reply()?.children;
        let above: Vec<Place> =
            stack.into_iter().skip_while(|&window| window != self.window).skip(1).filter_map(place).collect();
        if !above.is_empty() && place(self.window).is_some_and(|own| is_only_partly_covered(&own, &above)) {
            server.configure_window(self.window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        }
        Ok(())
    }

    /// With a connection of its own, so that its pictures never queue ahead of input or of another's.
    pub fn native(&self, screen: &Screen, main_thread: MainThreadHandle) -> Result<NativeWindow> {
        x11rb::xcb_ffi::load_libxcb().context("the display needs libxcb")?;
        let (connection, number) = XCBConnection::connect(None).context("there is no X display")?;
        let mut window = XcbWindowHandle::new(NonZeroU32::new(self.window).ok_or_else(|| Error::failure("no window"))?);
        window.visual_id = NonZeroU32::new(screen.root_visual);
        let display = XcbDisplayHandle::new(NonNull::new(connection.get_raw_xcb_connection()), number as i32);
        // SAFETY: XCB is thread-safe, and the owner holds the connection. A window is only a number.
        Ok(unsafe {
            NativeWindow::new(window.into(), display.into(), Drawable { connection, window: self.window }, main_thread)
        })
    }
}

/// From left to right, and from top to bottom.
type Place = [Range<i32>; 2];

fn is_only_partly_covered(own: &Place, above: &[Place]) -> bool {
    let touches =
        |other: &Place| own.iter().zip(other).all(|(own, other)| other.start < own.end && own.start < other.end);
    let covers =
        |other: &Place| own.iter().zip(other).all(|(own, other)| other.start <= own.start && own.end <= other.end);
    above.iter().any(touches) && !above.iter().any(covers)
}

struct Drawable {
    connection: XCBConnection,
    window: Window,
}

impl Owner for Drawable {
    fn flush(&self) {
        // The next frame finds out if the connection is gone.
        let _ = self.connection.flush();
    }
}

impl Drop for Drawable {
    fn drop(&mut self) {
        // The window is destroyed only here, when no driver is presenting in it. It may already have gone with its
        // parent.
        let _ = self.connection.destroy_window(self.window).map(|request| request.check());
    }
}

fn invisible_cursor(server: &RustConnection, root: Window) -> Request<Cursor> {
    let (mask, graphics_context, cursor) = (server.generate_id()?, server.generate_id()?, server.generate_id()?);
    server.create_pixmap(1, mask, root, 1, 1)?;
    server.create_gc(graphics_context, mask, &CreateGCAux::new().foreground(0))?;
    server.poly_fill_rectangle(mask, graphics_context, &[Rectangle { x: 0, y: 0, width: 1, height: 1 }])?;
    server.create_cursor(cursor, mask, mask, 0, 0, 0, 0, 0, 0, 0, 0)?;
    server.free_gc(graphics_context)?;
    server.free_pixmap(mask)?;
    Ok(cursor)
}
